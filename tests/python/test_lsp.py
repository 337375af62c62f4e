"""`stlc lsp`, through the client of pygls."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

COMMAND = [os.environ["STLC"]] if "STLC" in os.environ else [sys.executable, "-m", "stlc"]

SCRIPT = """use std.control

# How fast, in m/s. See [this](x) or `a_b`.
signal größe, 速度: real
let note = "😀 é"
template peak(a, tau) = F[0, tau] 速度 > a
let runs = load("läufe.csv", id: "run")
project(runs, peak(a in [0, 1]) by lex(tau, a))
project(runs, spike(größe, width: 1))
"""


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    lines = text.splitlines(keepends=True) + [""]
    line = lines[position.line].encode("utf-16-le")[: 2 * position.character]
    return len("".join(lines[: position.line]) + line.decode("utf-16-le"))


def covered(text, span):
    return text[offset(text, span.start) : offset(text, span.end)]


def edited(text, edits):
    for edit in sorted(edits, key=lambda it: offset(text, it.range.start), reverse=True):
        start, end = offset(text, edit.range.start), offset(text, edit.range.end)
        text = text[:start] + edit.new_text + text[end:]
    return text


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.texts = {}
        self.version = 0
        self.published = {}
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("tests", "1")

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(parameters):
            self.published[parameters.uri] = parameters

        self.wait(self.client.start_io(*COMMAND, "lsp"))
        self.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities()))
        self.client.initialized(lsp.InitializedParams())

    def wait(self, coroutine):
        return self.loop.run_until_complete(asyncio.wait_for(coroutine, 60))

    def ask(self, method, parameters):
        async def request():
            return await self.client.protocol.send_request_async(method, parameters)

        return self.wait(request())

    def tell(self, method, parameters):
        async def notify():
            self.client.protocol.notify(method, parameters)

        self.wait(notify())

    def uri(self, name):
        return (self.folder / name).as_uri()

    def write(self, text, name="ein skript é.stlc"):
        """Opens or changes a document, which is then the one that questions are about."""
        uri = self.uri(name)
        self.version += 1
        self.published.clear()
        if name in self.texts:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            document = lsp.VersionedTextDocumentIdentifier(self.version, uri)
            self.tell("textDocument/didChange", lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(uri, "stlc", self.version, text)
            self.tell("textDocument/didOpen", lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = self.text = text
        self.document = lsp.TextDocumentIdentifier(uri)

    def problems(self, name=None):
        uri = self.uri(name) if name else self.document.uri

        async def published():
            while uri not in self.published:
                await asyncio.sleep(0.002)
            return list(self.published[uri].diagnostics)

        return self.wait(published())

    def at(self, marked):
        """The position of the bar in some of the text."""
        before, after = marked.split("|")
        lines = (self.text[: self.text.index(before + after)] + before).split("\n")
        return lsp.Position(len(lines) - 1, units(lines[-1]))

    def hover(self, marked):
        found = self.ask("textDocument/hover", lsp.HoverParams(self.document, self.at(marked)))
        return found and found.contents.value

    def complete(self, text):
        self.write(text.replace("|", ""))
        parameters = lsp.CompletionParams(self.document, self.at(text))
        return [item.label for item in self.ask("textDocument/completion", parameters)]

    def definition(self, marked):
        parameters = lsp.DefinitionParams(self.document, self.at(marked))
        return self.ask("textDocument/definition", parameters)

    def rename(self, marked, name):
        """The new text of each file that changes."""
        parameters = lsp.RenameParams(
            text_document=self.document, position=self.at(marked), new_name=name
        )
        texts = {}
        for uri, edits in self.ask("textDocument/rename", parameters).changes.items():
            path = Path(to_fs_path(uri))
            texts[path.name] = edited(self.texts.get(path.name) or path.read_text(), edits)
        return texts

    def close(self):
        self.ask("shutdown", None)
        self.tell("exit", None)
        self.wait(self.client.stop())
        self.loop.close()


@pytest.fixture
def editor(tmp_path):
    (tmp_path / "läufe.csv").write_text("run,t,größe,v (m/s)\na,0,1,2\n")
    editor = Editor(tmp_path)
    yield editor
    editor.close()


def test_errors_come_as_one_types_and_point_at_the_right_characters(editor):
    editor.write(SCRIPT)
    assert editor.problems() == []

    text = SCRIPT + 'let half = G (größe >\r\nlet both = ["😀😀", 速渡]\r\nhalf\r\n'
    editor.write(text)
    unfinished, misspelt = editor.problems()
    assert unfinished.range.start.line == SCRIPT.count("\n")
    assert covered(text, misspelt.range) == "速渡"
    assert "is not defined" in misspelt.message


def test_every_prefix_of_a_script_can_be_asked_about(editor):
    text = SCRIPT + "model m(k = 1) {\n  species A = 1\n  A -> 0 @ k\n}\n"
    for end in range(0, len(text), 3):
        editor.complete(text[:end] + "|")
        editor.hover(text[:end] + "|")
        editor.ask("textDocument/documentSymbol", lsp.DocumentSymbolParams(editor.document))
    editor.write(text)
    assert editor.problems() == []


def test_hover_gives_types_comments_and_polarities(editor):
    editor.write(SCRIPT)
    assert "template peak(-a: value, +tau: time)" in editor.hover("runs, pe|ak")
    assert "+tau: time" in editor.hover("F[0, t|au]")
    assert "A lesser value" in editor.hover("peak(|a in")
    assert "runs: traces" in editor.hover("project(r|uns")
    assert "load(path" in editor.hover("lo|ad(")
    assert "rises faster" in editor.hover("sp|ike")
    assert r"See \[this\](x) or `a_b`." in editor.hover("] 速|度 > a")
    assert editor.hover("F[0|, tau]") is None


def test_completion_offers_what_is_in_reach(editor):
    assert editor.complete(SCRIPT + "monitor(runs, G grö|") == ["größe"]
    assert editor.complete(SCRIPT + "peak(a: 1,\n    tau|") == ["tau:"]
    assert editor.complete(SCRIPT + "overs|\nlet oversight = 1") == ["overshoot"]
    assert editor.complete("template t(heave, heft) = F hea|") == ["head", "heave"]
    assert editor.complete('gmm(covariance: "f|")') == ["full"]
    assert editor.complete('load("lä|') == ["läufe.csv"]

    columns = ["größe", "run", "t", "v (m/s)"]
    assert editor.complete('load("läufe.csv", id: "|') == columns
    assert editor.complete('signal v: real from "|"\n' + SCRIPT) == columns
    assert editor.complete('let data = "läufe.csv"\nsignal gr|\nload(data)') == ["größe"]


def test_definitions_lead_into_other_files_and_the_library(editor, tmp_path):
    shared = "# 😀\nlet `the limit` = 3\n"
    (tmp_path / "shared.stlc").write_text(shared)
    editor.write(SCRIPT + 'use "shared.stlc"\n(`the limit`)')

    own = editor.definition("] 速|度 > a")
    assert (own.uri, own.range.start) == (editor.document.uri, editor.at("größe, |速度:"))
    used = editor.definition("`the l|imit`")
    assert (used.uri, covered(shared, used.range)) == (editor.uri("shared.stlc"), "`the limit`")

    for marked, name in [("sp|ike", "spike"), ("wi|dth", "width")]:
        library = editor.definition(marked)
        assert covered(Path(to_fs_path(library.uri)).read_text(), library.range) == name
    assert editor.definition("lo|ad(") is None


def test_a_script_follows_the_unsaved_text_of_one_that_it_uses(editor):
    editor.write("let limit = 3", "shared.stlc")
    editor.write('use "shared.stlc"\nlimit', "main.stlc")
    assert editor.problems() == []

    editor.write("let limit = ", "shared.stlc")
    (problem,) = editor.problems("main.stlc")
    assert covered(editor.texts["main.stlc"], problem.range) == 'use "shared.stlc"'


def test_nothing_is_run_and_no_pipe_is_read(editor, tmp_path):
    os.mkfifo(tmp_path / "pipe.stlc")
    editor.write(SCRIPT + 'save(summary(runs), "out.csv")\nload("absent.csv")\nuse "pipe.stlc"')
    (problem,) = editor.problems()

    assert "not a plain file" in problem.message
    assert not (tmp_path / "out.csv").exists()


def test_renaming_keeps_the_meaning(editor):
    editor.write(SCRIPT)
    (text,) = editor.rename("F[0, t|au]", "within").values()
    assert text == SCRIPT.replace("tau", "within")
    (text,) = editor.rename("peak(|a in", "F").values()
    assert "peak(`F`, tau) = F[0, tau] 速度 > `F`" in text and "lex(tau, `F`)" in text

    (text,) = editor.rename("] 速|度 > a", "speed").values()
    assert 'signal speed: real from "速度"\nsignal größe: real\n' in text

    model = "model m() {\n species A = 1\n 2 A -> A @ A\n at 1: A += 1\n}\nprobability(m, F[0, 1] A > 0)"
    editor.write(model)
    assert list(editor.rename("2 |A", "B").values()) == [model.replace("A", "B")]


def test_renaming_reaches_the_scripts_that_use_a_file(editor, tmp_path):
    (tmp_path / "shared.stlc").write_text("signal x: real\n")
    (tmp_path / "other.stlc").write_text('use "shared.stlc"\nG x > 0\n')
    (tmp_path / "apart.stlc").write_text("let x = 1\n")
    editor.write('use "shared.stlc"\nF x > 1\n', "main.stlc")

    assert editor.rename("F |x", "y") == {
        "shared.stlc": 'signal y: real from "x"\n',
        "other.stlc": 'use "shared.stlc"\nG y > 0\n',
        "main.stlc": 'use "shared.stlc"\nF y > 1\n',
    }


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ("let a = 1\nlet |b = 2\na + b", "a", "already means something else"),
        ("let |b = 2\ntemplate t(a) = a > b", "a", "already means something else"),
        ("let |b = 2\nf(b)", "c", "mend the error first"),
        ("signal x: real\ntemplate |t(a) = x > a\nt(abs(1))", "abs", "error"),
        ("use std.control\n|spike", "peak", "standard library"),
        ("|abs(1)", "size", "not defined by a script"),
        ('template t(|a) = a > 1\nvalue(table("t.csv"), "a")', "b", "may name it too"),
    ],
)
def test_a_rename_that_could_change_the_meaning_is_refused(editor, text, name, reason):
    editor.write(text.replace("|", ""))
    with pytest.raises(JsonRpcException, match=reason):
        editor.rename(text, name)


def test_symbols_references_and_formatting(editor):
    editor.write(SCRIPT.replace(" = ", "=") + "let broken = (")
    symbols = editor.ask("textDocument/documentSymbol", lsp.DocumentSymbolParams(editor.document))
    assert [it.name for it in symbols] == ["größe", "速度", "note", "peak", "runs", "broken"]
    assert [it.name for it in symbols[3].children] == ["a", "tau"]

    parameters = lsp.ReferenceParams(
        lsp.ReferenceContext(False), editor.document, editor.at("let r|uns")
    )
    assert [it.range.start.line for it in editor.ask("textDocument/references", parameters)] == [
        7,
        8,
    ]

    request = lsp.DocumentFormattingParams(editor.document, lsp.FormattingOptions(4, True))
    assert not editor.ask("textDocument/formatting", request)
    editor.write(SCRIPT.replace(" = ", "="))
    assert edited(editor.text, editor.ask("textDocument/formatting", request)) == SCRIPT


@pytest.mark.parametrize("said", [b"", b"hello\n", b"Content-Length: 2\r\n\r\n{}"])
def test_what_is_no_protocol_ends_the_server_with_a_message(said):
    ended = subprocess.run(
        [*COMMAND, "lsp"], input=said, capture_output=True, timeout=60, check=False
    )
    assert ended.returncode == 2
    assert b"the language server has stopped" in ended.stderr
