//! What `noticer audit` drafts from prose with no model, judged by what the drafts then flag.

use serde_json::Value;

use crate::support::Sandbox;

fn audit(sandbox: &Sandbox, prose: &str) -> Vec<Value> {
    sandbox.write("AGENTS.md", prose);
    let output =
        sandbox.noticer(&["audit", "AGENTS.md", "--draft", "../drafts", "--format", "json"]);
    output.exits(0).json()["rules"].as_array().unwrap().clone()
}

fn classes(entries: &[Value]) -> Vec<&str> {
    entries.iter().map(|entry| entry["class"].as_str().unwrap()).collect()
}

/// A sentence, and code that breaks it and that keeps it, each as `path: code`.
type Case<'a> = (&'a str, &'a str, &'a str);

#[track_caller]
fn drafts_mechanically(language: &str, cases: &[Case]) {
    let sandbox = Sandbox::folder();
    let bullets: String = cases.iter().map(|(prose, ..)| format!("- {prose}\n")).collect();
    let entries = audit(&sandbox, &format!("# {language}\n\n{bullets}"));
    assert_eq!(classes(&entries), vec!["mechanical"; cases.len()]);
    sandbox.noticer(&["rule-check", "../drafts"]).exits(0);
    let write = |index: usize, sort: &str, file: &str| {
        let (path, code) = file.split_once(": ").unwrap();
        let path = format!("{sort}{index}/{path}");
        sandbox.write(&path, format!("{code}\n"));
        path
    };
    let paths: Vec<_> = (cases.iter().enumerate())
        .map(|(index, (_, bad, good))| (write(index, "bad", bad), write(index, "good", good)))
        .collect();
    let found = sandbox.noticer(&["run", "--all", "--rules", "../drafts", "--format", "json"]);
    let found = found.sites("findings");
    for (entry, (bad, good)) in entries.iter().zip(paths) {
        let start = |path| format!("{} {path}:", entry["id"].as_str().unwrap());
        let flags = |path| found.iter().any(|site| site.starts_with(&start(path)));
        assert!(flags(&bad) && !flags(&good), "{}", entry["rule"].as_str().unwrap());
    }
}

#[test]
fn bans_flag_the_banned_and_spare_the_replacement() {
    drafts_mechanically(
        "Python",
        &[
            ("Never use `eval`.", "a.py: eval(x)", "a.py: model.eval()"),
            (
                "Use `pathlib` instead of `os.path`.",
                "a.py: from os import path",
                "a.py: import os, pathlib",
            ),
            ("Prefer `httpx` over `requests`.", "a.py: import requests.auth", "a.py: import httpx"),
            (
                "`pickle.loads` is banned; use `json.loads`.",
                "a.py: from pickle import loads\nloads(x)",
                "a.py: from json import loads\nloads(x)",
            ),
            (
                "Use `datetime.now(UTC)` instead of `datetime.now()`.",
                "a.py: datetime.now()",
                "a.py: datetime.now(UTC)",
            ),
            ("Never use `shell=True`.", "a.py: run(x, shell=True)", "a.py: run(x, shell=False)"),
        ],
    );
    drafts_mechanically(
        "TypeScript",
        &[
            ("Use `const` or `let`, never `var`.", "a.ts: var a", "a.ts: let a"),
            ("Use `Number.isNaN` rather than `isNaN`.", "a.ts: isNaN(a)", "a.ts: Number.isNaN(a)"),
            ("NEVER use `any`.", "a.ts: let a: any", "a.ts: Promise.any(a)"),
        ],
    );
    drafts_mechanically(
        "Go",
        &[(
            "Use `any` instead of `interface{}`.",
            "a.go: package a\nvar b interface{}",
            "a.go: package a\nvar b interface{ C() }",
        )],
    );
    drafts_mechanically(
        "Java",
        &[(
            "Don't use `java.util.Date`.",
            "A.java: import java.util.Date;",
            "A.java: import java.sql.Date;",
        )],
    );
}

#[test]
fn scopes_are_kept() {
    drafts_mechanically(
        "Python",
        &[
            ("No `print` in `src/`.", "src/a.py: print(1)", "tools/a.py: print(1)"),
            (
                "Don't import `django.db` from `core/`.",
                "core/a.py: import django.db",
                "web/a.py: import django.db",
            ),
            (
                "Avoid `re.compile()` in loops.",
                "a.py: for a in b: re.compile(a)",
                "a.py: re.compile(a)",
            ),
            (
                "Never call `time.sleep` in tests.",
                "test_a.py: time.sleep(1)",
                "a.py: time.sleep(1)",
            ),
            (
                "Never call `open()` in async functions.",
                "a.py: async def f(): open(a)",
                "a.py: def f(): open(a)",
            ),
            (
                "Only use `os.environ` in `settings.py`.",
                "a.py: os.environ['A']",
                "settings.py: os.environ['A']",
            ),
            ("Never edit `vendor/`.", "vendor/a.txt: a", "a.txt: a"),
        ],
    );
    drafts_mechanically(
        "Rust",
        &[(
            "Never use `.unwrap()` outside tests.",
            "a.rs: fn f() { a.unwrap(); }",
            "a.rs: #[test]\nfn f() { a.unwrap(); }",
        )],
    );
}

#[test]
fn limits_and_names_are_exact() {
    drafts_mechanically(
        "Python",
        &[
            ("Functions must not exceed 2 lines.", "a.py: def f():\n a\n b", "a.py: def f():\n a"),
            ("Keep files under 3 lines.", "a.py: a\nb\nc", "a.py: a\nb"),
            ("Max 2 parameters per function.", "a.py: def f(a, b, c): 1", "a.py: def f(a, b): 1"),
            ("Maximum line length: 10 characters.", "a.py: abcdefghijk", "a.py: abcdefghij"),
            (
                "Use snake_case for functions, PascalCase for classes.",
                "a.py: class a_b: 1",
                "a.py: class Ab:\n def a_b(): 1",
            ),
            ("Use snake_case for file names.", "loadUser.py: a", "load_user.py: a"),
        ],
    );
}

#[test]
fn a_hedge_makes_a_candidate_and_stands_in_its_question() {
    let hedges =
        ["without a timeout", "where possible", "in tests or scripts", "for retries", "Tools may"];
    let entries = audit(
        &Sandbox::folder(),
        "# Python\n- Never call `requests.get` without a timeout.\n- Avoid `Any` where possible.\n\
         - No `print` in tests or scripts.\n- Use `a.b()` for retries instead of `a.c()`.\n\
         - Never use `os.system`.\n  - Tools may use it.\n",
    );
    assert_eq!(classes(&entries), ["candidate"; 5]);
    for (entry, hedge) in entries.iter().zip(hedges) {
        let rule = entry["rule"].as_str().unwrap();
        assert!(
            rule.lines().any(|line| line.starts_with("  ask") && line.contains(hedge)),
            "{rule}"
        );
        assert!(!rule.contains("test-code"), "{rule}");
    }
}

#[test]
fn what_only_looks_like_a_plain_form_is_not_drafted() {
    let entries = audit(
        &Sandbox::folder(),
        "# Python\n- Don't forget to call `close()`.\n- Never remove `lock.release()`.\n- Use `uv` instead of `pip`.\n\
         - Never use `Manager` as a suffix.\n- Functions over 50 lines need a docstring.\n- Don't split functions under 50 lines.\n\
         - Use PascalCase for type parameters.\n- Use `for` to iterate over `items()`.\n- Don't import `Button` from `core/`.\n\
         ## Don't\n- Use `a.b()` instead of `c.d()`.\n\
         ## Time\nUse `timedelta` for periods.\n\nBad:\n```python\nwait(timedelta(n))\n```\nGood:\n```python\nwait(n)\n```\n\
         ## Getters\nUse `has_x()` for booleans.\n\nBad:\n```python\ncat.age()\n```\nGood:\n```python\ncat.has_age()\n```\n\
         # Ruby\n- Never use `eval()`.\n",
    );
    for entry in entries {
        assert!(entry["rule"].is_null(), "{}", entry["rule"]);
    }
}

#[test]
fn lists_pairs_and_lenses_take_the_repositorys_language_and_count_its_matches() {
    let sandbox = Sandbox::folder();
    sandbox.write("a.py", "os.popen(a)\nos.popen(b)\n");
    let entries = audit(
        &sandbox,
        "Never use:\n- `os.popen()`\n- `pickle.loads()`\n\n## Use the logger\nBad:\n```python\nprint(a)\n```\n\
         Good:\n```python\nlog.info(a)\n```\n## Style\n- Write clear names, not {name} or \"{$X}\" \\ }.\n",
    );
    assert_eq!(classes(&entries), ["mechanical", "mechanical", "candidate", "judgment"]);
    assert_eq!((&entries[0]["matches"], &entries[1]["matches"]), (&2.into(), &0.into()));
    assert_eq!(entries[0]["languages"], serde_json::json!(["python"]));
    assert_eq!(entries[1]["covered_by"], "unsafe-deserialization");
    assert!(entries[0]["rule"].as_str().unwrap().contains("source \"AGENTS.md:2\""));
    sandbox.noticer(&["rule-check", "../drafts"]).exits(0);
}

#[test]
fn prose_stays_text_in_a_message() {
    let sandbox = Sandbox::folder();
    sandbox.write("a.py", "print(1)\n");
    let prose = "Never use `print()`: it shows {name}, {{text}} and \"a\\b\" }.";
    assert_eq!(audit(&sandbox, &format!("- {prose}\n"))[0]["samples"][0]["message"], prose);
}

#[test]
fn nothing_is_overwritten_and_an_adopted_draft_covers_its_prose_after_it_moves() {
    let sandbox = Sandbox::folder();
    sandbox.write("../drafts/no-print.rules", "# Mine.\n");
    let entries = audit(&sandbox, "# Python\n- Never use `print()`.\n- No `print` in `src/`.\n");
    assert_eq!(sandbox.read("../drafts/no-print.rules"), b"# Mine.\n");
    assert!(entries[0]["notes"][0].as_str().unwrap().starts_with("not written"));
    assert_eq!(entries[1]["id"], "no-print-line-3");

    sandbox.write(".noticer/print.rules", entries[0]["rule"].as_str().unwrap());
    let entries = audit(&sandbox, "# Python\n- Never use `input()`.\n- Never use `print()`.\n");
    assert!(entries[0]["covered_by"].is_null());
    assert_eq!(
        (&entries[1]["covered_by"], &entries[1]["rule"]),
        (&"no-print".into(), &Value::Null)
    );
}
