"""The reports of `stlc test`, in a public JUnit parser and in a real browser.

The browser is `chromium` on the path, or the program that `CHROMIUM` names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from playwright.sync_api import expect, sync_playwright

STLC = [os.environ["STLC"]] if "STLC" in os.environ else [sys.executable, "-m", "stlc"]

HOSTILE = "</script><img src=x onerror=alert(1)>&amp;\"]]>'"
SCRIPT = f"""signal brake: bool
signal speed: real
let runs = load("logs/*.csv", id: "run")
## The car slows soon after braking. {HOSTILE}
requirement slows = G (rise(brake) -> F[0, 2] speed < 5)
requirement lawful = G speed < 30
test(runs)
"""


def write_log(file, run, speeds, brakes_at=2):
    name = '"' + run.replace('"', '""') + '"'
    rows = [f"{name},{100 + t},{int(t == brakes_at)},{speed}" for t, speed in enumerate(speeds)]
    Path("logs").mkdir(exist_ok=True)
    Path(f"logs/{file}.csv").write_text("\n".join(["run,t,brake,speed", *rows]))


def stlc_test(*flags):
    return subprocess.run(
        [*STLC, "test", "nightly.stlc", *flags], capture_output=True, text=True, check=False
    )


@pytest.fixture
def campaign(tmp_path, monkeypatch):
    """A trace for each outcome of `slows`, and one with a name that looks like markup."""
    monkeypatch.chdir(tmp_path)
    Path("nightly.stlc").write_text(SCRIPT)
    write_log("a", "good", [20, 20, 20, 4, 4, 4])
    write_log("b", "late", [20, 20, 20, 12, 8, 4])
    write_log("c", "idle", [20, 20, 20, 20, 20, 20], brakes_at=None)
    write_log("d", "short", [20, 20], brakes_at=1)
    write_log("e", HOSTILE, [20, 35, 20, 19, 18, 4])
    Path("logs/f.csv").write_bytes(b"run,t,brake,speed\nbad,0,0,<b>\x01\n")


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install Chromium, or set CHROMIUM to a browser like it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page with no network. Any error, alert or request for another file fails the test."""
    context = browser.new_context(offline=True)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.url.endswith("report.html") or faults.append(it.url))
    yield page
    context.close()
    assert faults == []


def open_report(page, *flags):
    done = stlc_test("--html", "report.html", *flags)
    assert done.stderr == ""
    page.goto(Path("report.html").resolve().as_uri())


def results(suite):
    return {case.name: [type(result) for result in case.result] for case in suite}


def test_junit_has_a_suite_for_each_requirement_and_a_case_for_each_trace(campaign):
    assert stlc_test("--junit", "junit.xml").returncode == 2
    report = JUnitXml.fromfile("junit.xml")
    slows, lawful = report

    assert (slows.name, lawful.name) == ("slows", "lawful")
    assert results(slows) == {
        "good": [],
        "late": [Failure],
        "idle": [Skipped],
        "short": [Skipped],
        HOSTILE: [Failure],
        "bad": [Error],
    }
    failure = list(slows)[1].result[0]
    assert failure.message == "robustness -3, 1 violation, at t = 2"
    assert HOSTILE in failure.text

    written = (report.tests, report.failures, report.errors, report.skipped)
    report.update_statistics()
    assert written == (report.tests, report.failures, report.errors, report.skipped)
    assert written == (12, 3, 2, 2)


def test_a_strict_junit_report_skips_nothing(campaign):
    stlc_test("--junit", "junit.xml", "--strict")
    report = JUnitXml.fromfile("junit.xml")
    assert (report.failures, report.skipped) == (5, 0)
    assert results(next(iter(report)))["idle"] == [Failure]


def test_the_page_puts_the_worst_first_and_counts_the_triggers(campaign, page):
    open_report(page)

    rows = page.locator("#requirements tbody tr")
    expect(rows.locator("b")).to_have_text(["slows", "lawful"])
    expect(rows.locator("button")).to_have_text(["-13", "-5"])
    expect(rows.first).to_contain_text("4 times")
    expect(rows.first).to_contain_text("in 4 of 6 traces")

    traces = page.locator("#matrix tbody th")
    expect(traces).to_have_text([HOSTILE, "late", "bad", "short", "idle", "good"])
    page.select_option("#outcome", "vacuous")
    expect(traces).to_have_text(["idle"])


def test_a_failure_opens_a_plot_with_its_violation_and_why(campaign, page):
    open_report(page)
    page.get_by_label("slows on late").click()

    detail = page.locator("dialog")
    expect(detail.locator(".sentence")).to_contain_text("the lowest speed in [2, 4] was 8")
    expect(detail.locator("svg tspan")).to_have_text(["brake", "speed"])
    expect(detail.locator(".violations td")).to_have_text(["2", "2", "-3", "102"])
    expect(detail.locator(".why")).to_contain_text("F[0, 2]")

    # The trace runs from 0 to 5, so the mark is two fifths of the way across.
    frame = detail.locator(".frame").first.bounding_box()
    mark = detail.locator(".violation").first.bounding_box()
    middle = mark["x"] + mark["width"] / 2
    assert (middle - frame["x"]) / frame["width"] == pytest.approx(0.4, abs=0.01)

    page.click("#worse")
    expect(detail.locator("h3")).to_have_text(f"slows on {HOSTILE}")
    expect(detail).to_contain_text(f"braking. {HOSTILE}")
    assert page.locator("img").count() == 0
    page.keyboard.press("Escape")
    expect(detail).to_be_hidden()

    page.get_by_label("lawful on bad").click()
    expect(detail.locator(".sentence")).to_contain_text("logs/f.csv:2")


def test_the_page_shows_what_is_new(campaign, page):
    Path("yesterday.json").write_text(stlc_test("--json").stdout)
    write_log("a", "good", [20, 20, 20, 9, 9, 9])
    open_report(page, "--baseline", "yesterday.json")

    expect(page.locator("#news dd").first).to_have_text("slows: on good")
    page.select_option("#outcome", "newly")
    expect(page.locator("#matrix tbody th")).to_have_text(["good"])


def test_a_large_campaign_stays_small_and_every_cell_can_be_reached(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    for run in range(2000):
        write_log(run, f"run_{run}", [20, 20, 20 + run / 100, 4, 4, 4])
    limits = [f"requirement below_{n} = G speed < {39.5 - n / 10}" for n in range(38)]
    Path("nightly.stlc").write_text(
        SCRIPT.replace("test(runs)", "\n".join([*limits, "test(runs)"]))
    )
    open_report(page)

    assert Path("report.html").stat().st_size < 6e6
    expect(page.locator("#shown")).to_contain_text("1–50 of 2000 traces")
    assert page.locator("#matrix td button").count() == 50 * 40
    page.click("#next")
    expect(page.locator("#matrix tbody th").first).to_have_text("run_1949")

    # The last trace is the worst, at the right end of each strip.
    strip = page.locator("canvas").first
    strip.click(position={"x": strip.bounding_box()["width"] - 1, "y": 5})
    expect(page.locator("dialog h3")).to_have_text("lawful on run_1999")
    expect(page.locator("dialog svg")).to_be_visible()
    page.click("#close")

    # There are more failures than the page explains, and it says so of the mildest.
    page.fill("#search", "run_1001")
    page.get_by_label("lawful on run_1001").click()
    expect(page.locator("dialog")).to_contain_text('why(trace(runs, "run_1001"), lawful)')
