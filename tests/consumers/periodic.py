"""Holds the monitors of `--period` to the general ones, on random formulas and evenly sampled traces.

    python3 tests/consumers/periodic.py STLC --formulas 200 --seed 7 --targets cortex-m --float

Other options go to `stlc build`. Values are halves, so a `float` gives the same answers as a `double`.
"""

import argparse
import importlib
import json
import random
import sys
import tempfile
from array import array
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from replay import double
from targets import TARGETS, call, run

PERIOD = 0.1
UNWRITTEN = 12345
PARAMETER = 0.5
ATOMS = "x > 0|y >= 0.5|b|x < 1|x == y|abs(x - y) <= 1|x > initial(y)|x > a|true|b and y != 0"
BOUNDS = [0, 0.1, 0.1, 0.2, 0.3, 0.5, 1.7]
BETWEEN_SAMPLES = [0.05, 0.15, 0.03, 0.27, 0.112]
# Each signal of a plain formula stands once, with no `not`, so the best and the worst futures are known.
PLAIN_SIGNALS = [f"s{index}" for index in range(8)]
PLAIN_HORIZON = 12


def interval(bounds, may_be_endless):
    low, high = sorted([random.choice([0, random.choice(bounds)]), random.choice(bounds)])
    if may_be_endless and random.random() < 0.3:
        return f"{random.choice('[[(')}{low}, inf)"
    opening, closing = "[]" if low == high else (random.choice("[[("), random.choice("]])"))
    return f"{opening}{low}, {high}{closing}"


def formula(depth, bounds):
    if depth == 0:
        return f"({random.choice(ATOMS.split('|'))})"

    sides = [formula(depth - 1, bounds), formula(random.randrange(depth), bounds)]
    p, q = random.sample(sides, 2)
    ahead, back = interval(bounds, False), interval(bounds, True)
    forms = [f"F{ahead} {p}", f"G{ahead} {p}", f"{p} U{ahead} {q}", f"{p} U{ahead} {q}"]
    forms += [f"once{back} {p}", f"historically{back} {p}", f"{p} since{back} {q}"]
    forms += [f"{p} {random.choice(['and', 'or', '->'])} {q}"] * 2
    forms += [f"{random.choice(['not', 'rise', 'fall', 'whole', 'clipped'])}({sides[0]})"] * 2
    return f"({random.choice(forms)})"


def whole_formula():
    bounds = BOUNDS + random.sample(BETWEEN_SAMPLES, random.choice([0, 0, 1, 2]))
    outer = random.choice(["G", "G", "F", "not G", "", f"G{interval(bounds, True)}"])
    return f"{outer} {formula(random.choice([1, 2, 2, 3]), bounds)}"


def plain_formula(depth, signals):
    if depth == 0:
        return signals.pop()

    low, high = sorted(random.choices([0, 0, 0.1, 0.2, 0.4], k=2))
    form = random.choice(["F{} {}", "G{} {}", "{2} U{0} {1}", "{1} and {2}", "{1} or {2}"])
    # The left of an until is read up to an open end, so one that looks ahead may wait a sample more.
    other_depth = 0 if "U" in form else random.randrange(depth)
    sides = [plain_formula(each, signals) for each in (depth - 1, other_depth)]
    return f"({form.format(f'[{low}, {high}]', *sides)})"


def trace():
    rows = random.choice([1, 2, 5, 20, 60])
    columns = {"t": [row / 10 for row in range(rows)]}
    for name in ["x", "y", "b", *PLAIN_SIGNALS]:
        values = [-1, -0.5, 0, 0.5, 1, 2] if name in ("x", "y") else [0, 1]
        restlessness = random.choice([0.1, 0.4, 1])
        column = columns[name] = [random.choice(values)]
        while len(column) < rows:
            column.append(random.choice(values) if random.random() < restlessness else column[-1])
    return columns


class Step(NamedTuple):
    holds: bool
    decided: bool
    ago: int
    robustness: float
    # For each sample within the delay, from the latest back.
    verdicts: list[int]
    margins: list[float]


def parsed(line):
    holds, decided, ago, robustness, *rest = line.split()
    verdicts = [int(word) for word in rest[::2]]
    margins = [double(word) for word in rest[1::2]]
    return Step(holds == "1", decided == "1", int(ago), double(robustness), verdicts, margins)


def general(export, columns):
    """The general stream after its end, and each of its verdicts."""
    stream = export.stream(dict.fromkeys(export.parameters, PARAMETER), rate=1 / PERIOD)
    verdicts = []
    for row, time in enumerate(columns["t"]):
        verdicts += stream.push(time, {name: column[row] for name, column in columns.items()})
    return stream, verdicts + stream.finish()


def overlaps(verdict, start, end):
    """Whether it has a moment from one time up to, but not at, another."""
    return verdict.start < end and (verdict.end, not verdict.end_open) > (start, False)


def verdict_at(verdicts, time):
    covering = (each for each in verdicts if overlaps(each, time, time + 1e-9))
    return next((each for each in covering if each.start < time or not each.start_open), None)


def check_answers(export, outer, columns, steps):
    stream, verdicts = general(export, columns)
    holds, robustness = stream.answer
    assert (steps[-1].holds, steps[-1].decided) == (holds, True), "the answer"
    assert steps[-1].robustness == (robustness if has_robustness else UNWRITTEN), "the robustness"
    assert all(step.holds == holds for step in steps if step.decided), "a decision"

    rows = len(columns["t"])
    expected = [verdict_at(verdicts, time) for time in columns["t"]]
    for number, step in enumerate(steps):
        latest = min(number, rows - 1)
        for ago, (verdict, margin) in enumerate(zip(step.verdicts, step.margins)):
            is_final = ago == len(step.verdicts) - 1 or number == rows
            if ago > latest:
                assert verdict == -1, "a verdict before the start"
            elif right := expected[latest - ago]:
                assert verdict == right.holds or (verdict == -1 and not is_final), "a verdict"
                if has_robustness and (is_final or margin != UNWRITTEN):
                    assert margin == right.robustness, "a margin"
                counts["verdicts"] += 1

    # An alarm names the earliest of the periods that it stands for, and none is named twice.
    alarming = [each for each in verdicts if each.holds == (outer == "F")]
    periods = [
        row
        for row in range(rows)
        if any(overlaps(each, row / 10, (row + 1) / 10) for each in alarming)
    ]
    named = [min(number, rows - 1) - it.ago for number, it in enumerate(steps) if it.ago >= 0]
    assert len(set(named)) == len(named) and set(named) <= set(periods), "an alarm"
    assert set(periods[:1]) <= set(named), "the first alarm"


def check_earliness(export, columns, steps):
    """A verdict is given as soon as the best and the worst futures of every length agree on it."""
    for latest, step in enumerate(steps[:-1][:8]):
        outcomes = [set() for _ in range(latest + 1)]
        for length in range(PLAIN_HORIZON + 2):
            for value in (0, 1):
                longer = {name: columns[name][: latest + 1] + [value] * length for name in columns}
                longer["t"] = [row / 10 for row in range(latest + 1 + length)]
                _, verdicts = general(export, longer)
                for row, seen in enumerate(outcomes):
                    seen.add(verdict_at(verdicts, row / 10).holds)

        for verdict, seen in zip(step.verdicts, reversed(outcomes)):
            assert verdict == (seen.pop() if len(seen) == 1 else -1), f"earliness at {latest}"
            counts["early"] += verdict != -1


def script(formulas):
    lines = [f"signal x, y: real\nsignal b, {', '.join(PLAIN_SIGNALS)}: bool"]
    for index, text in enumerate(formulas):
        head = f"template p{index}(a)" if "> a)" in text else f"let p{index}"
        lines.append(f"{head} = {text}\nexport p{index}")
    return "\n".join(lines)


def stepped(folder, exports, requests):
    """The lines of steps.c, which are the same on every target."""
    numbers = [len(requests)]
    for index, columns in requests:
        read = [columns[signal["name"]] for signal in exports[index]["signals"]]
        numbers += [index, len(columns["t"]), PARAMETER, *(it for row in zip(*read) for it in row)]
    (folder / "requests.bin").write_bytes(array("d", numbers))
    (folder / "exports.h").write_text("".join(f"EXPORT({it['name']})\n" for it in exports))

    flags = [f"-O{options.level}", f"-DREAL={exports[0]['periodic']['real']}"]
    flags += ["-DHAS_ROBUSTNESS"] if has_robustness else []
    first, *others = (
        run(target, folder, "steps.c", "library.c", flags) for target in options.targets
    )
    assert all(other == first for other in others), "the targets differ"
    return iter(first)


def main(folder):
    formulas = [whole_formula() for _ in range(options.formulas)]
    plain = [f"G {plain_formula(2, PLAIN_SIGNALS[:])}" for _ in range(options.formulas // 10)]
    formulas += plain
    (folder / "library.stlc").write_text(script(formulas))

    build = [options.stlc.resolve(), "build", "library.stlc", "--out"]
    call([*build, "general"], folder)
    call([*build, ".", "--period", str(PERIOD), *build_options], folder)
    sys.path.insert(0, str(folder / "general"))
    library = importlib.import_module("library")
    exports = json.loads((folder / "library.json").read_text())["exports"]

    requests = [(index, trace()) for index in range(len(formulas)) for _ in range(4)]
    lines = stepped(folder, exports, requests)
    for index, columns in requests:
        export = getattr(library, f"p{index}")
        steps = [parsed(next(lines)) for _ in range(len(columns["t"]) + 1)]
        try:
            check_answers(export, exports[index]["stream"]["outer"], columns, steps)
            if formulas[index] in plain:
                check_earliness(export, columns, steps)
        except AssertionError as error:
            read = {name: columns[name] for name in export.signals}
            sys.exit(f"{error} is wrong for {formulas[index]} on {read}")
    print(f"{counts['verdicts']} verdicts agree, and {counts['early']} come as early as they can")


parser = argparse.ArgumentParser()
parser.add_argument("stlc", type=Path)
parser.add_argument("--formulas", type=int, default=20)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--level", default="0", help="of the C compiler's optimisation")
parser.add_argument("--targets", nargs="+", choices=TARGETS, default=["cc"])
options, build_options = parser.parse_known_args()
has_robustness = "--no-robustness" not in build_options
counts = Counter()

random.seed(options.seed)
with tempfile.TemporaryDirectory() as name:
    main(Path(name))
