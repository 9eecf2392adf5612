#!/usr/bin/env python3
"""Plant faults in real files and reverse real fixes, then count what the scan surfaces.

Prints Markdown tables, and on standard error each plant that is missed and each fix.
Exits with 1 if under 95% of the plants surface. docs/recall.md gives the method.
"""

import argparse
import json
import re
import string
import subprocess
import sys
import tempfile
import textwrap
import tomllib
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import sqrt
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from bench import Command, Json, program

Lines = dict[tuple[str, str], set[int]]  # by path and side

TARGET = 0.95
PLANTS = {"add": 1, "edit": 1, "remove": 3}  # of each template in each checkout
YAML = (".yml", ".yaml")
TEST = re.compile(r"(^|/)(tests?|__tests__)/|[._](test|spec)\.")
ASIDE = re.compile(r"(^|/)(docs?|examples?|bench\w*|playground|fixtures|testdata|template-.*)/")
FIX = re.compile(r"\bfix(es|ed)?\b", re.I)
NO_BUG = re.compile(
    r"\b(typos?|spell\w*|\w*docs?|document\w*|comments?|tests?|flaky|lint\w*|clippy|warnings?"
    r"|ci|build|chore|deps|style|format\w*|types?|typing|mypy|pyright|revert)\b", re.I
)
PARSE = 'rule parse {\n  tier mechanical\n  match comment\n  message "parsed"\n}\n'


class Plant(NamedTuple):
    path: str
    text: str
    lines: Lines


class Planted(NamedTuple):
    language: str
    change: str
    scan: bool
    line_filter: bool
    needs_base: bool


@dataclass
class Project:
    """A clone that borrows a checkout's objects, so that the checkout is only read."""

    options: argparse.Namespace
    name: str
    scratch: Path

    def run(self, command: Command, given: str = "", passing: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            command, cwd=self.scratch / "clone", input=given.encode(errors="surrogateescape"),
            capture_output=True,
        )
        if done.returncode not in passing:
            sys.exit(f"{command} exited with {done.returncode}:\n{done.stderr.decode()}")
        return done.stdout.decode(errors="surrogateescape")

    def git(self, *arguments: str, given: str = "") -> str:
        author = ["-c", "user.name=recall", "-c", "user.email=recall@example.invalid"]
        return self.run(["git", *author, *arguments], given)

    def noticer(self, *arguments: str | Path) -> Json:
        command = [self.options.noticer, "run", "--no-cache", "--no-judge", "--format", "json"]
        return dict(json.loads(self.run([*command, *arguments], passing=(0, 1, 3))))

    def review(self, base: str, head: str, *flags: str | Path) -> list[Json]:
        rules = [part for path in self.options.rules for part in ("--rules", path)]
        report = self.noticer("--base", base, "--head", head, *rules, *flags)
        return [*report["findings"], *report["leads"]]

    def commit(self, parent: str, files: dict[str, str | None]) -> str:
        self.git("read-tree", parent)
        for path, text in files.items():
            if text is None:
                self.git("update-index", "--force-remove", path)
            else:
                blob = self.git("hash-object", "-w", "--stdin", given=text).strip()
                self.git("update-index", "--add", "--cacheinfo", "100644", blob, path)
        tree = self.git("write-tree", "--missing-ok").strip()
        return self.git("commit-tree", tree, "-p", parent, "-m", "fault").strip()

    def changed(self, base: str, head: str, path: str, around: bool) -> Lines:
        """The changed lines; with `around`, also the two between which lines were deleted."""
        lines: Lines = {(path, "base"): set(), (path, "head"): set()}
        diff = self.git("diff-tree", "-p", "-U0", base, head, "--", path)
        for hunk in re.findall(r"^@@ -(\d+),?(\d*) \+(\d+),?(\d*)", diff, re.M):
            for side, first, count in ("base", *hunk[:2]), ("head", *hunk[2:]):
                length = int(count or 1) or (2 if around and side == "head" else 0)
                lines[path, side].update(range(int(first), int(first) + length))
        return lines

    @cached_property
    def files(self) -> dict[str, str]:
        paths = self.git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
        return {
            path: self.git("cat-file", "blob", f"HEAD:{path}") for path in paths
            if path.endswith(self.options.suffixes) and not ASIDE.search(path)
        }

    def parses(self, path: str, text: str) -> bool:
        if path.endswith(".py"):
            try:
                compile(text, path, "exec", dont_inherit=True)
            except SyntaxError:
                return False
            return True
        copy = self.scratch / "clone" / f"probe{Path(path).suffix}"
        copy.write_text(text, errors="surrogateescape")
        complete = self.noticer("--all", "--rules", self.scratch / "parse.rules", copy.name)["complete"]
        copy.unlink()
        return bool(complete)

    def plants(self, table: Json, fault: Json, random: Random) -> Iterator[Plant]:
        """Plant the fault at each of its sites, in random order."""
        pattern = re.compile(fault.get("find") or table["places"][fault["at"]], re.M)
        in_test = fault.get("test", fault.get("at") in ("test", "tests"))
        sites = [
            (path, site) for path, text in self.files.items()
            if path.rpartition(".")[2] in table["suffixes"] and bool(TEST.search(path)) == in_test
            # Rust keeps unit tests at the end of a source file.
            for site in pattern.finditer(text, 0, len(text.partition("#[cfg(test)]\nmod ")[0]))
        ]
        random.shuffle(sites)
        for path, site in sites:
            plant = planted(path, site, table, fault, random)
            # Where stray brackets parse, the site is in a comment or a string.
            broken = f"{site.string[:site.start()]})]}} {site.string[site.start():]}"
            if plant and (
                path.endswith(YAML) or self.parses(path, plant.text) and not self.parses(path, broken)
            ):
                yield plant

    def measure(self, plant: Plant, rules: list[str]) -> tuple[bool, bool]:
        """Whether the scan surfaces the plant, and whether a changed-lines filter does."""
        def at_fault(matches: list[Json]) -> list[Json]:
            return [match for match in touching(matches, plant.lines) if match["rule"] in rules]

        head = self.commit("HEAD", {plant.path: plant.text})
        # Against a base that lacks the file, all its matches are new, and other files still give facts.
        without = self.commit("HEAD", {plant.path: None})
        whole = self.review(without, self.commit(without, {plant.path: plant.text}))
        kept = touching(at_fault(whole), self.changed("HEAD", head, plant.path, around=False))
        return bool(at_fault(self.review("HEAD", head))), bool(kept)

    def fixes(self) -> Iterator[tuple[str, str, list[str]]]:
        """The small bug fixes, newest first, each with its subject and source files."""
        for entry in self.git("log", "--no-merges", "--min-parents=1", "--format=%h %s").splitlines():
            fix, _, subject = entry.partition(" ")
            if not FIX.search(subject) or NO_BUG.search(subject):
                continue
            edits = self.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", f"{fix}^", fix)
            paths = [
                path for path in edits.split("\0")
                if path.endswith(self.options.suffixes) and not path.endswith(YAML)
                and not TEST.search(path) and not ASIDE.search(path)
            ]
            if 1 <= len(paths) <= 3:
                counts = self.git("diff-tree", "-r", "--numstat", f"{fix}^", fix, "--", *paths)
                if sum(int(n) for row in counts.splitlines() for n in row.split()[:2]) <= 40:
                    yield fix, subject, paths

    def reverse(self, fix: str, paths: list[str]) -> set[str]:
        """The rules that match on the faulty lines when the fix is undone."""
        head = self.commit(fix, {path: self.git("cat-file", "blob", f"{fix}^:{path}") for path in paths})
        lines = {k: v for path in paths for k, v in self.changed(fix, head, path, around=True).items()}
        # Writing the leads turns the lenses on.
        matches = self.review(fix, head, "--leads", self.scratch / "leads.json")
        return {match["rule"] for match in touching(matches, lines)}


def planted(path: str, site: re.Match[str], table: Json, fault: Json, random: Random) -> Plant | None:
    """The file with the fault in it, or nothing if it has no place for the fault's import."""
    def noise(length: re.Match[str]) -> str:
        return "".join(random.choices(string.ascii_letters + string.digits, k=int(length[1])))

    if "code" in fault:
        start = end = site.start(1)
        new = textwrap.indent(re.sub(r"@(\d+)@", noise, fault["code"]), site[1]) + "\n"
    else:
        (start, end), new = site.span(), site.expand(fault["to"])
    before, after = site.string[:start], site.string[end:]
    base = span(before, site.string[start:end])
    if "import" in fault and not re.search(f"^{re.escape(fault['import'])}$", before, re.M):
        place = re.search(table["places"]["import"], before, re.M)
        if not place:
            return None
        before = f"{before[:place.start()]}{fault['import']}\n{before[place.start():]}"
    return Plant(path, before + new + after, {(path, "base"): base, (path, "head"): span(before, new)})


def span(before: str, text: str) -> set[int]:
    first = before.count("\n") + 1
    return set(range(first, first + text.rstrip("\n").count("\n") + 1))


def touching(matches: list[Json], lines: Lines) -> list[Json]:
    return [
        match for match in matches
        if any(match["line"] <= n <= match["end_line"] for n in lines.get((match["path"], match["side"]), ()))
    ]


def plant_all(project: Project, languages: Json, language: str) -> Iterator[Planted]:
    for name in language, "text":
        for change, count in PLANTS.items():
            for index, fault in enumerate(languages[name].get(change, [])):
                random = Random(f"{project.options.seed} {project.name} {name} {change} {index}")
                rules = fault["rules"].split()
                plants = list(islice(project.plants(languages[name], fault, random), count))
                if not plants:
                    print(f"no site: {project.name} {rules[0]}", file=sys.stderr)
                for plant in plants:
                    scan, line_filter = project.measure(plant, rules)
                    if not scan:
                        place = f"{project.name}/{plant.path}:{min(plant.lines[plant.path, 'base'])}"
                        print(f"missed: {rules[0]} ({change}) {place}", file=sys.stderr)
                    yield Planted(name, change, scan, line_filter, rules[0].startswith("removed-"))


def reverse_all(project: Project) -> Iterator[set[str]]:
    for fix, subject, paths in islice(project.fixes(), project.options.fixes):
        rules = project.reverse(fix, paths)
        print(f"fix: {project.name} {fix} {subject!r} {sorted(rules)}", file=sys.stderr)
        yield rules


def share(hits: list[bool]) -> str:
    """The count and share, with Wilson's 95% interval."""
    k, n, z = sum(hits), len(hits), 1.96
    middle, half = (k + z * z / 2) / (n + z * z), z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return f"{k} ({k / n:.1%}; {abs(middle - half):.0%} to {middle + half:.0%})"


def print_plants(plants: list[Planted]) -> None:
    groups: dict[str, Callable[[Planted], bool]] = {
        "Additions and edits": lambda plant: plant.change != "remove",
        "Removals, for `removed-` rules": lambda plant: plant.needs_base,
        "Other removals": lambda plant: plant.change == "remove" and not plant.needs_base,
        "**All**": lambda plant: True,
    }
    rows = {name: [p for p in plants if p.language == name] for name in sorted({p.language for p in plants})}
    rows |= {name: list(filter(test, plants)) for name, test in groups.items()}
    print("| Faults | Planted | The scan | Changed-lines filter |\n| --- | ---: | ---: | ---: |")
    for name, row in rows.items():
        if row:
            scan, line_filter = share([p.scan for p in row]), share([p.line_filter for p in row])
            print(f"| {name} | {len(row)} | {scan} | {line_filter} |")


def print_fixes(fixes: list[set[str]]) -> None:
    rows = {
        "Without lenses": [{rule for rule in rules if not rule.endswith("-lens")} for rules in fixes],
        "With lenses other than `discovery-lens`": [rules - {"discovery-lens"} for rules in fixes],
        "With all lenses": fixes,
    }
    print("\n| Rules | Fixes reversed | A lead or finding on the faulty lines |\n| --- | ---: | ---: |")
    for name, row in rows.items():
        print(f"| {name} | {len(row)} | {share(list(map(bool, row)))} |")


def main() -> int:
    languages: dict[str, Any] = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noticer", type=program)
    parser.add_argument("checkouts", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--seed", type=int, default=1, help="chooses the sites")
    parser.add_argument("--fixes", type=int, default=5, help="fixes to reverse in each checkout")
    parser.add_argument(
        "--rules", action="append", default=[], type=lambda path: Path(path).resolve(),
        help="rules in place of the built-in ones",
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)  # Python itself remarks on some plants
    options.suffixes = tuple(f".{end}" for table in languages.values() for end in table["suffixes"])
    checkouts = [argument.partition("=")[::2] for argument in options.checkouts]
    for language, path in checkouts:
        if language not in languages.keys() - {"text"} or not path or not Path(path, ".git").exists():
            parser.error("expected a language of faults.toml, then = and a git checkout")

    plants: list[Planted] = []
    fixes: list[set[str]] = []
    for language, path in checkouts:
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["git", "clone", "-qsn", "--", path, Path(scratch, "clone")], check=True)
            Path(scratch, "parse.rules").write_text(PARSE)
            project = Project(options, Path(path).resolve().name, Path(scratch))
            plants += plant_all(project, languages, language)
            fixes += reverse_all(project)
    print_plants(plants)
    if fixes:
        print_fixes(fixes)
    return 0 if plants and sum(plant.scan for plant in plants) >= TARGET * len(plants) else 1


if __name__ == "__main__":
    sys.exit(main())
