#!/usr/bin/env python3
"""Time every command and format on a generated project, small and a hundred times as large.

Usage: tests/bench/commands.py target/release/noticer [WORD]

With WORD, only the commands that hold it run. docs/performance.md gives the method.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lsp import rule

# Each is a number of findings. There are a tenth as many leads, rules and items of prose.
SIZES = 200, 20_000
FINDINGS_IN_A_FILE = 50
RULES = """
rule no-eval { tier mechanical languages python match `eval($X)` message "No." fix `parse($X)` }
rule dropped { tier judgment languages python match catch block message "Dropped." ask "Is it?" }
"""
RUN = "run --base HEAD~ --rules ../two.rules --no-cache"
MODEL = "--no-cache --budget 100000000 --model openai:small"
FORMATS = "text json sarif github gitlab rdjson markdown agent".split()
SET_UP = [
    f"{RUN} --format json=../report.json --format sarif=../lint.sarif --leads ../leads.json",
    f"{RUN} --budget 100000000 --model openai:small --record ../records",
]
COMMANDS = [
    *(f"{RUN} --format {name}" for name in FORMATS),
    f"{RUN} --verbose (terminal)",
    "run --base HEAD~ --no-cache",
    "run --base HEAD~ --no-cache --lint ../lint.sarif",
    "run --diff ../change.patch --no-cache",
    "run --all --no-cache --rules ../many.rules",
    "compile --rules ../many.rules -o ../many.plan",
    "run --all --no-cache --plan ../many.plan",
    f"judge ../leads.json {MODEL}",
    f"judge ../leads.json {MODEL} --estimate",
    "eval compare ../report.json ../lint.sarif",
    "eval rules ../records",
    f"eval models ../records {MODEL} --model openai:large",
    f"eval ladder ../records {MODEL} --deep-model openai:large",
    "rule-check ../many.rules",
    "rule-check --mutate ../many.rules",
    "fmt --check ../many.rules",
    *(f"audit --rules ../many.rules --format {name}" for name in "text markdown html json".split()),
    "audit --rules ../many.rules --history 2",
    "audit ../prose.md",
    "explain rule-0 --rules ../many.rules",
    "explain no-eval src/m0.py:3 --base HEAD~ --rules ../two.rules",
    "search '`eval($$$)`' (terminal)",
    "tree src/m0.py:3",
    f"{RUN} --fix",
]


class Model(BaseHTTPRequestHandler):
    """Dismisses every lead at once."""

    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers["Content-Length"])).decode()
        answer = {"verdict": "dismissed", "confident": True, "explanation": "Fine.", "evidence": []}
        verdicts = [{"id": int(id), **answer} for id in re.findall(r"\\nLead (\d+):", asked)]
        message = {"content": json.dumps({"verdicts": verdicts})}
        body = json.dumps({"choices": [{"finish_reason": "stop", "message": message}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def function(number: int, is_edited: bool) -> str:
    result = f"eval(text + '{number}')" if is_edited else "text"
    handler = "    try: save(text)\n    except OSError: pass\n" * (is_edited and number % 10 == 0)
    return f"def load_{number}(text):\n    check(text)\n    value = {result}\n{handler}    return value\n\n"


def generate(root: Path, size: int) -> None:
    """A quarter of the findings stand in one file."""
    (root / "src").mkdir(parents=True)
    git = "git -c user.name=bench -c user.email=bench@example.com -c gc.auto=0"
    starts = [0, *range(size // 4, size, FINDINGS_IN_A_FILE), size]
    for is_edited in False, True:
        for number, bounds in enumerate(zip(starts, starts[1:])):
            text = "".join(function(at, is_edited) for at in range(*bounds))
            (root / "src" / f"m{number}.py").write_text(text)
        subprocess.run(f"git init -q && git add . && {git} commit -qm .", shell=True, cwd=root, check=True)
    subprocess.run("git diff HEAD~ > ../change.patch", shell=True, cwd=root, check=True)
    tenth = range(size // 10)
    (root.parent / "two.rules").write_text(RULES)
    (root.parent / "many.rules").write_text("\n".join(rule(at, f"old_{at}") for at in tenth))
    items = ["Never call `old_{}()` in Python code.", "Keep the retries of job {} idempotent."]
    (root.parent / "prose.md").write_text("".join(f"- {items[at % 2].format(at)}\n" for at in tenth))


def milliseconds(noticer: Path, command: str, root: Path, port: int) -> float:
    command, terminal, _ = command.partition(" (terminal)")
    reader, writer = os.openpty() if terminal else os.pipe()
    settings = {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}", "NOTICER_CONFIG": os.devnull}
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            [noticer, *shlex.split(command)], cwd=root, stdout=writer, stderr=errors,
            env={"PATH": os.environ["PATH"], **settings},
        )
        os.close(writer)
        subprocess.run("cat", stdin=reader, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(reader)
        # An estimate leaves gaps, and so exits with 3.
        if child.wait() not in (0, 1, 3 * ("--estimate" in command)):
            errors.seek(0)
            sys.exit(f"{command} exited with {child.returncode}:\n{errors.read().decode()}")
    return (time.perf_counter() - start) * 1000


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    noticer, word = Path(sys.argv[1]).resolve(), "".join(sys.argv[2:])
    server = Server(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        roots = [Path(scratch) / str(size) / "project" for size in SIZES]
        for root, size in zip(roots, SIZES):
            generate(root, size)
            for command in SET_UP:
                milliseconds(noticer, command, root, server.server_port)
        print("| Command | Small | Large |\n| --- | ---: | ---: |")
        for command in filter(lambda command: word in command, COMMANDS):
            small, large = (milliseconds(noticer, command, root, server.server_port) for root in roots)
            shown = command.replace(RUN, "run").replace(MODEL, "--model …").replace("../", "")
            print(f"| `` {shown} `` | {small:.0f} ms | {large:.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
