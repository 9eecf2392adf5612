#!/usr/bin/env python3
"""Check that Noticer and ast-grep find the same sites with twin rules, then time them.

Prints Markdown tables, and on standard error each site that only one tool finds.
Exits with 1 if there is such a site. docs/performance.md gives the method.
"""

import argparse
import json
import os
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

Row = dict[str, str]

MORE_BANS = 900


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

    def run(self, command: Command, passing: tuple[int, ...] = (0,), given: bytes = b"") -> bytes:
        settings = {
            "NOTICER_CACHE_DIR": str(self.scratch / "cache"),
            "RAYON_NUM_THREADS": str(self.options.jobs),
        }
        done = subprocess.run(
            command, cwd=self.checkout, capture_output=True, input=given, env=os.environ | settings
        )
        if done.returncode not in passing:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr.decode()}")
        return done.stdout

    def noticer(self, *arguments: str | Path, cached: bool = False) -> bytes:
        flags = ["--format", "json", "-j", str(self.options.jobs), *["--no-cache"] * (not cached)]
        # 3 is a gap: real projects hold files that a grammar cannot parse.
        return self.run([self.options.noticer, "run", *flags, *arguments], passing=(0, 1, 3))

    def compile(self, name: str, twins: Twins) -> Path:
        rules, plan = self.write_noticer_rules(twins), self.scratch / name
        self.run([self.options.noticer, "compile", "--rules", rules, "-o", plan])
        return plan

    def bare_parse(self, *globs: str) -> Callable[[], bytes]:
        """Parsing the source files among these, with the listing done beforehand."""
        listed = self.run(["git", "ls-files", "-z", "--", *globs]).decode().split("\0")
        paths = "".join(f"{path}\0" for path in listed if (self.checkout / path).is_file())
        program = self.options.noticer.parent / "examples" / "parse"
        return lambda: self.run([program], given=paths.encode())

    def semgrep(self, bans: list[str]) -> bytes:
        shared = {"languages": [self.language], "severity": "WARNING", "message": "banned"}
        rules = [
            {"id": f"ban-{at}", "pattern": ban_pattern(name).replace("$$$", "..."), **shared}
            for at, name in enumerate(bans)
        ]
        path = self.scratch / "semgrep.yml"
        path.write_text(json.dumps({"rules": rules}))
        # Semgrep skips folders of tests unless it finds an ignore file, so it does less work here.
        flags = ["--metrics", "off", "--disable-version-check", "--json", "-j", str(self.options.jobs)]
        return self.run([self.options.semgrep, "scan", "--config", path, *flags], passing=(0, 2))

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

    def commits(self, *globs: str) -> list[str]:
        return self.run([
            "git", "log", "--no-merges", "--min-parents=1", "--format=%H",
            f"--max-count={self.options.commits}", "--", *globs,
        ]).decode().split()

    def time_commit(self, head: str) -> float:
        review = lambda: self.noticer("--base", f"{head}^", "--head", head)
        return median(seconds(review) for _ in range(self.options.runs))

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
    parser.add_argument("--semgrep", type=program, help="also time this, once")
    parser.add_argument("--gigabyte", action="store_true", help="also measure memory, which is slow")
    parser.add_argument("--jobs", type=int, default=2, help="threads for each tool")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command")
    parser.add_argument("--commits", type=int, default=30, help="recent commits to time")
    options = parser.parse_args()
    checkouts = [argument.partition("=")[::2] for argument in options.checkouts]
    for language, path in checkouts:
        if language not in languages or not path or not Path(path).is_dir():
            parser.error(f"expected one of {', '.join(languages)}, then = and a folder")

    peers, alone = [], []
    for language, path in checkouts:
        table = languages[language]
        globs = [f"*.{suffix}" for suffix in table["suffixes"]]
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(options, language, globs, Path(path).resolve(), Path(scratch))
            everyday = {name: twin(rule, table) for name, rule in table["rules"].items()}
            bans = table["bans"].split()
            hundred = everyday | banning(bans, table)
            peers.append(against_peers(bench, everyday, hundred, bans))
            alone.append(on_its_own(bench, hundred, table))
    print_table(peers)
    print_table(alone)
    if options.gigabyte:
        print(f"1 GB of source: {peak_megabytes(options, languages, checkouts):.0f} MB")
    return 1 if any(row["Different"] != "0" for row in peers) else 0


def against_peers(bench: Bench, everyday: Twins, hundred: Twins, bans: list[str]) -> Row:
    row = {"Project": bench.checkout.name}
    for twins in everyday, hundred:
        ours = bench.write_noticer_rules(twins)
        theirs = bench.write_ast_grep_rules("twins", {id: pair[1] for id, pair in twins.items()})
        row[f"{len(twins)} rules"] = faster(bench.race_tree(ours, theirs))
    cached = lambda: bench.noticer("--all", "--rules", ours, cached=True)
    if cached() != bench.noticer("--all", "--rules", ours) or cached() != cached():
        sys.exit(f"the cache changes the report of {bench.checkout}")
    row["Cached"] = faster(bench.race(cached, lambda: bench.ast_grep(theirs)))
    plan = bench.compile("twins.plan", hundred)
    commits = bench.commits(*bench.globs)
    row["A commit"] = faster(medians([bench.race_commit(head, plan, theirs) for head in commits]))
    parse = bench.bare_parse(*bench.globs)
    row["Bare parse"] = milliseconds(median(seconds(parse) for _ in range(bench.options.runs)))
    if bench.options.semgrep:
        row["Semgrep"] = f"{seconds(lambda: bench.semgrep(bans)):.1f} s"
    return row | dict(zip(("Same sites", "In macros", "Different"), map(str, bench.compare(ours, theirs))))


def on_its_own(bench: Bench, hundred: Twins, table: Json) -> Row:
    # Variants of the real bans, so that the gates' literals overlap as those of a real list would.
    bans = table["bans"].split()
    more = [f"{bans[at % len(bans)]}V{at // len(bans)}" for at in range(MORE_BANS)]
    few, many = bench.compile("few", hundred), bench.compile("many", hundred | banning(more, table))
    scan = lambda plan: lambda: bench.noticer("--all", "--plan", plan)
    return {
        "Project": bench.checkout.name,
        "900 more bans, against 100 rules": slower(bench.race(scan(many), scan(few))),
        "Default rulebook, against the bare parse": slower(
            bench.race(lambda: bench.noticer("--all"), bench.bare_parse())
        ),
        "A commit, default rulebook": milliseconds(median(map(bench.time_commit, bench.commits()))),
    }


def peak_megabytes(options: argparse.Namespace, languages: Json, checkouts: list[Any]) -> float:
    """Scan copies of the checkouts' source with the default rulebook."""
    with tempfile.TemporaryDirectory() as scratch:
        first, size = Path(scratch) / "0", 0
        for language, checkout in checkouts:
            for suffix in languages[language]["suffixes"]:
                for file in filter(Path.is_file, Path(checkout).rglob(f"*.{suffix}")):
                    copy = first / Path(checkout).name / file.relative_to(checkout)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    size += copy.write_bytes(file.read_bytes())
        for number in range(1, 10**9 // size + 1):
            shutil.copytree(first, first.with_name(str(number)), copy_function=os.link)
        command = [options.noticer, "run", "--all", "--no-cache", "-j", str(options.jobs)]
        scan = subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(scan.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            sys.exit(f"{command} failed")
        return usage.ru_maxrss * 1024 / 10**6


def banning(names: list[str], table: Json) -> Twins:
    return {ban_id(name): twin(ban_pattern(name), table) for name in names}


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


def milliseconds(duration: float) -> str:
    return f"{duration * 1000:.0f} ms"


def faster(times: Times) -> str:
    return f"{times[1] / times[0]:.1f}× ({times[0] * 1000:.0f} / {times[1] * 1000:.0f})"


def slower(times: Times) -> str:
    return f"{times[0] / times[1]:.2f}× ({times[0] * 1000:.0f} / {times[1] * 1000:.0f})"


def print_table(rows: list[Row]) -> None:
    rule = ["---"] + ["---:"] * (len(rows[0]) - 1)
    for cells in [list(rows[0]), rule, *(list(row.values()) for row in rows)]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def program(name: str) -> Path:
    """Make the path absolute, since the tools run inside each checkout."""
    if found := shutil.which(name):
        return Path(found).absolute()
    raise argparse.ArgumentTypeError(f"{name} is not a program")


if __name__ == "__main__":
    sys.exit(main())
