"""Prints how long the language server takes to answer an edit in a rulebook of 500 rules.

Usage: python3 tests/bench/lsp.py target/release/noticer
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RULES = 500
EDITS = 100
MATCHES = [
    "`NAME($$$)` where not inside test",
    'call where name == "NAME" and not locally inside loop',
    "call where name matches /^NAME$/ and not inside catch block",
]


def rule(number: int, name: str) -> str:
    """It names no language, so it is planned for all that fit."""
    return f"""## Calls of this function were replaced.
rule rule-{number} {{
  tier mechanical
  match {MATCHES[number % len(MATCHES)].replace("NAME", name)}
  message "Do not call this."

  flags python "old_{number}(1)"
  passes python "new_{number}(1)"
}}
"""


class Client:
    def __init__(self, binary: Path, root: Path) -> None:
        self.server = subprocess.Popen(
            [binary, "lsp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def exchange(self, method: str, params: Any, **more: int) -> tuple[float, Any]:
        """The next message from the server, and the milliseconds until it came."""
        assert self.server.stdin and self.server.stdout
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        start = time.perf_counter()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        answer = json.loads(self.server.stdout.read(length))
        return (time.perf_counter() - start) * 1000, answer


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rules = [rule(number, f"old_{number}") for number in range(RULES)]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        path = root / ".noticer" / "team.rules"
        path.parent.mkdir()
        path.write_text("\n".join(rules))
        client = Client(Path(sys.argv[1]).resolve(), root)
        client.exchange("initialize", {"rootUri": root.as_uri()}, id=1)
        document = {"uri": path.as_uri(), "version": 0, "text": "\n".join(rules)}
        opening, answer = client.exchange("textDocument/didOpen", {"textDocument": document})
        assert answer["params"]["diagnostics"] == [], answer
        times: list[float] = []
        for edit in range(1, EDITS + 1):
            # Each edit changes one more rule's match, so that its example fails.
            number = edit * 37 % RULES
            rules[number] = rule(number, f"other_{edit}")
            change = {
                "textDocument": {"uri": path.as_uri(), "version": edit},
                "contentChanges": [{"text": "\n".join(rules)}],
            }
            taken, answer = client.exchange("textDocument/didChange", change)
            assert [it["code"] for it in answer["params"]["diagnostics"]] == ["miss"] * edit, answer
            times.append(taken)
        client.exchange("shutdown", None, id=2)
        client.server.communicate()
    print(f"{RULES} rules in one file: opened in {opening:.0f} ms")
    print(f"{EDITS} edits: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


if __name__ == "__main__":
    main()
