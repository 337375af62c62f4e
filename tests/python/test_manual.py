"""The manual's Python runs and prints what it shows, and the package has what it promises."""

import importlib
import inspect
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import stlc


@pytest.mark.parametrize("page", ["python.md", "falsifying.md"])
def test_the_page_runs(repository, page):
    text = (repository / "docs" / page).read_text()
    blocks = re.findall(r"^```(\w[^\n]*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    shutil.copytree(repository / "examples/data", "examples/data")
    code = "".join(text for tag, text in blocks if tag == "python")
    # With no file of its own, as in a notebook, it is not run again by each worker.
    Path("page.txt").write_text(code)
    command = [sys.executable, "-c", "exec(open('page.txt').read())"]
    printed = subprocess.check_output(command, text=True)
    assert printed == "".join(text for tag, text in blocks if tag == "output") != ""


def described(name, thing):
    """A line for a function or a class, and one for each public member of a class."""

    def call(function):
        signature = inspect.signature(function)
        plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        plain = [each for each in plain if each.name != "self"]
        return str(signature.replace(parameters=plain, return_annotation=signature.empty))

    if not inspect.isclass(thing):
        return [name + call(thing)]
    own = [kind for kind in thing.__mro__ if kind.__module__.startswith("stlc")]
    bases = [base for kind in own for base in kind.__bases__ if base is not object]
    shown = [base.__name__ for base in thing.__mro__ if base in bases and base.__name__[0] != "_"]
    members = {}
    for kind in reversed(own):
        members |= dict.fromkeys(inspect.get_annotations(kind)) | dict(vars(kind))
    protocols = ("__init__", "__len__", "_repr_html_", "_repr_svg_")
    return [f"{name}: {', '.join(shown) or 'object'}"] + [
        f"{name}.{member}{call(value) if callable(value) else ''}"
        for member, value in sorted(members.items())
        if member[0] != "_" or member in protocols
    ]


def test_the_public_surface_is_as_listed():
    """Whatever is in surface.txt stays. Add to it only what is meant to stay too."""
    inner = [each.name for each in pkgutil.iter_modules(stlc.__path__) if each.name[0] != "_"]
    lines = []
    for module in [stlc, *(importlib.import_module(f"stlc.{name}") for name in inner)]:
        for name in module.__all__:
            lines += described(f"{module.__name__}.{name}", getattr(module, name))
    frames, files = stlc._arguments.Options, stlc._arguments.FileOptions
    lines.append(f"options of traces: {', '.join(frames.__annotations__)}")
    lines.append(f"options of project: {', '.join(files.__annotations__)}")
    assert lines == Path(__file__).with_name("surface.txt").read_text().splitlines()
    assert {name for name in vars(stlc) if name[0] != "_"} <= {*stlc.__all__, *inner}


def test_the_types_ship_and_match_the_native_module():
    Path("user.py").write_text('import stlc\nstlc.Session().traces("runs", {}, dt="1")\n')
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"], check=False, capture_output=True, text=True
    )
    assert 'Argument "dt" to "traces"' in checked.stdout and "1 error" in checked.stdout
    Path("mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    stubtest = ["mypy.stubtest", "stlc._native", "--mypy-config-file", "mypy.ini"]
    subprocess.run([sys.executable, "-m", *stubtest], check=True)
