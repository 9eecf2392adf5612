#!/usr/bin/env python3
"""Check that Noticer and ast-grep find the same sites with twin rules, then time them.

Prints a Markdown table, and on standard error each site that only one tool finds.
Exits with 1 if there is such a site. docs/performance.md gives the method.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Json = dict[str, Any]
Twins = dict[str, tuple[str, Json]]
Command = list[str | Path]
Times = tuple[float, float]  # Noticer's and ast-grep's, in seconds

HEADER = """\
| Project | Work | Same sites | In macros | Different | Noticer | ast-grep | Times as fast |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |"""


class Site(NamedTuple):
    path: str
    line: int
    column: int
    rule: str


@dataclass
class Bench:
    """Both tools, set up for one checkout."""

    options: argparse.Namespace
    language: str
    globs: list[str]
    checkout: Path
    scratch: Path

    def run(self, command: Command, passing: tuple[int, ...] = (0,)) -> bytes:
        done = subprocess.run(command, cwd=self.checkout, capture_output=True)
        if done.returncode not in passing:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr.decode()}")
        return done.stdout

    def noticer(self, *arguments: str | Path) -> bytes:
        flags = ["--no-cache", "--format", "json", "-j", str(self.options.jobs)]
        # 3 is a gap: real projects hold files that a grammar cannot parse.
        return self.run([self.options.noticer, "run", *flags, *arguments], passing=(0, 3))

    def ast_grep(self, rules: Path, *paths: Path) -> bytes:
        flags = ["--json=stream", "--no-ignore", "hidden", "-j", str(self.options.jobs)]
        return self.run([self.options.ast_grep, "scan", "--rule", rules, *flags, *paths])

    def write_noticer_rules(self, twins: Twins) -> Path:
        files = ", ".join(map(json.dumps, self.globs))
        path = self.scratch / "twins.rules"
        path.write_text("".join(
            f"rule {name} {{\n  tier mechanical\n  languages {self.language}\n  files {files}\n"
            f'  match {predicate}\n  message "{name}"\n}}\n'
            for name, (predicate, _) in twins.items()
        ))
        return path

    def write_ast_grep_rules(self, stem: str, rules: dict[str, Json]) -> Path:
        shared = {"language": self.language, "severity": "warning"}
        path = self.scratch / f"{stem}.yml"
        # JSON is YAML.
        path.write_text("\n---\n".join(
            json.dumps({"id": name, "message": name, "rule": rule, **shared})
            for name, rule in rules.items()
        ))
        return path

    def compare(self, ours: Path, theirs: Path) -> tuple[int, int, int]:
        """Count the sites that both find, that lie in macro arguments, and that differ."""
        noticer = Counter(
            Site(finding["path"], finding["line"], finding["column"], finding["rule"])
            for finding in json.loads(self.noticer("--all", "--rules", ours))["findings"]
        )
        ast_grep = Counter(
            Site(match["file"], *position(match, "start"), match["ruleId"])
            for match in map(json.loads, self.ast_grep(theirs).splitlines())
        )
        in_macros = self.in_macro_arguments(noticer - ast_grep)
        alone = {"Noticer": noticer - ast_grep - in_macros, "ast-grep": ast_grep - noticer}
        for tool, sites in alone.items():
            for path, line, column, rule in sorted(sites.elements()):
                location = f"{self.checkout / path}:{line}:{column}"
                print(f"only {tool}: {location} {rule}", file=sys.stderr)
        different = sum(sites.total() for sites in alone.values())
        return (noticer & ast_grep).total(), in_macros.total(), different

    def in_macro_arguments(self, sites: Counter[Site]) -> Counter[Site]:
        """Keep the sites that ast-grep itself places in a macro's flat arguments."""
        if self.language != "rust":
            return Counter()
        rule = {"kind": "token_tree", "inside": {"kind": "macro_invocation"}}
        found = self.ast_grep(self.write_ast_grep_rules("macros", {"arguments": rule}))
        spans: dict[str, list[tuple[tuple[int, int], tuple[int, int]]]] = {}
        for match in map(json.loads, found.splitlines()):
            span = position(match, "start"), position(match, "end")
            spans.setdefault(match["file"], []).append(span)
        return Counter(
            site for site in sites.elements()
            if any(low < (site.line, site.column) < high for low, high in spans.get(site.path, []))
        )

    def race(self, ours: Callable[[], object], theirs: Callable[[], object]) -> Times:
        """Run the two in turn, so that a busy spell slows both, and give each one's median."""
        return medians([(seconds(ours), seconds(theirs)) for _ in range(self.options.runs)])

    def race_tree(self, ours: Path, theirs: Path) -> Times:
        return self.race(
            lambda: self.noticer("--all", "--rules", ours), lambda: self.ast_grep(theirs)
        )

    def race_commits(self, ours: Path, theirs: Path) -> Times:
        plan = self.scratch / "twins.plan"
        self.run([self.options.noticer, "compile", "--rules", ours, "-o", plan])
        commits = self.run([
            "git", "log", "--no-merges", "--min-parents=1", "--format=%H",
            f"--max-count={self.options.commits}", "--", *self.globs,
        ])
        return medians([self.race_commit(head, plan, theirs) for head in commits.decode().split()])

    def race_commit(self, head: str, plan: Path, theirs: Path) -> Times:
        base = f"{head}^"
        listing: Command = ["git", "diff", "--name-only", "--no-renames", "-z", base, head]
        # ast-grep reads only files on disk. Writing them is not timed, which favours it.
        sides = self.scratch / head
        for side, revision, absent in ("base", base, "a"), ("head", head, "d"):
            paths = self.run([*listing, f"--diff-filter={absent}", "--", *self.globs])
            for path in paths.decode().split("\0")[:-1]:
                copy = sides / side / path
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(self.run(["git", "cat-file", "blob", f"{revision}:{path}"]))
        return self.race(
            lambda: self.noticer("--plan", plan, "--base", base, "--head", head),
            lambda: (self.run(listing), self.ast_grep(theirs, sides)),
        )


def main() -> int:
    languages = tomllib.loads(Path(__file__).with_name("twins.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noticer", type=program)
    parser.add_argument("ast_grep", type=program)
    parser.add_argument("checkouts", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--jobs", type=int, default=2, help="threads for each tool")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command")
    parser.add_argument("--commits", type=int, default=30, help="recent commits to time")
    options = parser.parse_args()
    checkouts = [argument.partition("=")[::2] for argument in options.checkouts]
    for language, path in checkouts:
        if language not in languages or not path or not Path(path).is_dir():
            parser.error(f"expected one of {', '.join(languages)}, then = and a folder")

    print(HEADER)
    differences = 0
    for language, path in checkouts:
        table = languages[language]
        globs = [f"*.{suffix}" for suffix in table["suffixes"]]
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(options, language, globs, Path(path).resolve(), Path(scratch))
            differences += measure(bench, table)
    return 1 if differences else 0


def measure(bench: Bench, table: Json) -> int:
    """Print one checkout's rows, and count the sites on which the tools differ."""
    project = f"{bench.checkout.name} ({bench.language})"
    everyday = {name: twin(rule, table) for name, rule in table["rules"].items()}
    bans = {ban_id(name): twin(ban_pattern(name), table) for name in table["bans"].split()}
    differences = 0
    for twins in everyday, everyday | bans:
        ours = bench.write_noticer_rules(twins)
        theirs = bench.write_ast_grep_rules("twins", {id: pair[1] for id, pair in twins.items()})
        counts = bench.compare(ours, theirs)
        differences += counts[-1]
        print_row(project, f"Whole tree, {len(twins)} rules", counts, bench.race_tree(ours, theirs))
    work = f"A real commit, {len(twins)} rules, compiled plan"
    print_row(project, work, ("", "", ""), bench.race_commits(ours, theirs))
    return differences


def twin(rule: str | list[Any], table: Json) -> tuple[str, Json]:
    if not isinstance(rule, str):
        return rule[0], rule[1]
    if call := table.get("call"):
        return f"`{rule}`", {"pattern": call | {"context": call["context"].replace("CALL", rule)}}
    return f"`{rule}`", {"pattern": rule}


def ban_id(name: str) -> str:
    return "ban-" + name.replace("::", "-").replace(".", "-")


def ban_pattern(name: str) -> str:
    return f"$RECEIVER{name}($$$)" if name.startswith(".") else f"{name}($$$)"


def position(match: Json, edge: str) -> tuple[int, int]:
    """ast-grep counts from 0, and Noticer from 1."""
    point = match["range"][edge]
    return point["line"] + 1, point["column"] + 1


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(pairs: list[Times]) -> Times:
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def print_row(project: str, work: str, counts: tuple[object, ...], times: Times) -> None:
    durations = [f"{duration * 1000:.0f} ms" for duration in times]
    cells = [project, work, *map(str, counts), *durations, f"{times[1] / times[0]:.1f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def program(name: str) -> Path:
    """Make the path absolute, since the tools run inside each checkout."""
    if found := shutil.which(name):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{name} is not a program")


if __name__ == "__main__":
    sys.exit(main())
