"""How long `stlc lsp` takes to answer on a script of 1,000 lines, just after each change to it.

python tests/bench/editor.py target/release/stlc
"""

import json
import statistics
import subprocess
import sys
import time
from typing import Any

DOCUMENT = {"uri": "file:///bench/long.stlc"}
ROUNDS = 30


def script() -> str:
    lines = ["use std.control", 'let runs = load("runs.csv", id: "run")']
    for index in range(1000 // 8):
        lines += [
            f"signal x{index}, r{index}: real",
            f"# Block {index}.",
            f"template t{index}(a, tau) = F (rise(x{index} > 0) and",
            f"    G[0, tau] abs(x{index} - r{index}) < a)",
            f"requirement q{index} = G (x{index} > 1 -> F[0, 5] r{index} < 2)",
            f"let p{index} = project(runs, [t{index} as own, ringing(x{index}, r{index}) as ring])",
            f"cluster(p{index}, gmm(k: 3))",
            f"monitor(runs, q{index} and t{index}(a: 1, tau: 2))",
        ]
    return "\n".join(lines) + "\n"


class Server:
    def __init__(self, binary: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([binary, "lsp"], stdin=pipe, stdout=pipe)

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def ask(self, method: str, parameters: Any) -> Any:
        self.send(id=1, method=method, params=parameters)
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def change(self, text: str) -> None:
        parameters = {"textDocument": DOCUMENT, "contentChanges": [{"text": text}]}
        self.send(method="textDocument/didChange", params=parameters)


def report(name: str, seconds: list[float]) -> None:
    print(
        f"{name:16} median {statistics.median(seconds) * 1e3:5.1f} ms, worst {max(seconds) * 1e3:5.1f}"
    )


def main() -> None:
    server = Server(sys.argv[1])
    server.ask("initialize", {"capabilities": {}})
    server.send(method="initialized", params={})
    text = script()

    unknown = "".join(line for line in text.splitlines(True) if not line.startswith("signal"))
    for name, written in [("errors: none", text), ("errors: many", unknown)]:
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            server.change(written)
            problems = server.receive()["params"]["diagnostics"]
            seconds.append(time.perf_counter() - start)
        assert bool(problems) == (written is unknown), problems[:1]
        report(name, seconds)

    position = {"line": text.count("\n") - 1, "character": 14}
    question = {"textDocument": DOCUMENT, "position": position, "newName": "renamed"}
    for method in ["hover", "completion", "definition", "documentSymbol", "formatting", "rename"]:
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            server.change(text + " ")
            assert server.ask(f"textDocument/{method}", question), method
            seconds.append(time.perf_counter() - start)
        report(method, seconds)

    server.ask("shutdown", None)
    server.send(method="exit")
    server.process.wait()


if __name__ == "__main__":
    main()
