//! Feeds each parser damaged copies of real input. `NOTICER_FUZZ=N` runs N times as many.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastrand::Rng;
use noticer_audit::draft;
use noticer_change::{Change, Selection, Workspace};
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compiler, Source};
use noticer_judge::{Case, Precedents};
use noticer_report::Remarks;
use noticer_rulebook::{FILES, Role};
use noticer_scan::{Options, STACK_BYTES, examples, scan};
use serde_json::json;

use crate::support::{Sandbox, project, project_files, resealed};

/// An input that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(60);
const SPICE: &str = "\n|\r\n|\t| |\0|é|İ|😀|\u{feff}|\u{a0}|\u{2028}|\\|\"|\"\"\"|`|```|'|(|)|{|}|[|]|\
    $|$$$|#|*|/|..|-|+|:|,|%|<!--|\n---\n|\n- |\n> |\\u{|\\777";
const NUMBERS: [&str; 7] =
    ["0", "1", "-1", "99", "4294967295", "9223372036854775807", "18446744073709551615"];

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>, donor: &[u8]) {
    let at = rng.usize(..=bytes.len());
    let end = bytes.len().min(at + rng.usize(..24));
    let run = |is_in: fn(&u8) -> bool| {
        let start = at + bytes[at..].iter().take_while(|byte| !is_in(byte)).count();
        start..start + bytes[start..].iter().take_while(|byte| is_in(byte)).count()
    };
    let piece = |rng: &mut Rng, separator: u8| {
        let pieces: Vec<_> = donor.split(|&byte| byte == separator).collect();
        rng.choice(pieces).unwrap().to_vec()
    };
    let (range, new) = match rng.u8(..9) {
        0 => (at..end, Vec::new()),
        1 => (at..bytes.len(), Vec::new()),
        2 => (at..end.min(at + 1), vec![rng.u8(..)]),
        3 => (at..end.min(at + 1), vec![rng.u8(..8)]),
        4 => (at..at, bytes[at..end].repeat(rng.usize(1..80))),
        5 => (run(u8::is_ascii_digit), rng.choice(NUMBERS).unwrap().into()),
        6 => (run(u8::is_ascii_graphic), piece(rng, b' ')),
        7 => (run(|&byte| byte != b'\n'), piece(rng, b'\n')),
        _ => (at..at, rng.choice(Vec::from_iter(SPICE.split('|'))).unwrap().into()),
    };
    bytes.splice(range, new);
}

/// Fails with the inputs on which `target` panics or hangs. It says whether it accepted its input,
/// since a fuzzer whose every input is refused tests little.
fn fuzz(
    rounds: u64,
    seeds: &[impl AsRef<[u8]>],
    mut target: impl FnMut(&[u8]) -> bool + Send + 'static,
) {
    let scale = std::env::var("NOTICER_FUZZ").map_or(1, |it| it.parse().expect("a whole number"));
    let ((ask, inputs), (answer, answers)) = (channel::<Vec<u8>>(), channel());

    let work = move || {
        for input in inputs {
            _ = answer.send(catch_unwind(AssertUnwindSafe(|| target(&input))).ok());
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap();
    let (mut rng, mut accepted, mut failures) = (Rng::with_seed(scale), 0, Vec::new());
    for _ in 0..rounds * scale {
        let mut input = rng.choice(seeds).unwrap().as_ref().to_vec();
        for _ in 0..rng.u8(1..4) {
            let donor = rng.choice(seeds).unwrap();
            mutate(&mut rng, &mut input, donor.as_ref());
        }
        ask.send(input.clone()).unwrap();
        match answers.recv_timeout(PATIENCE) {
            Ok(Some(is_accepted)) => accepted += u64::from(is_accepted),
            Ok(None) => failures.push(input),
            Err(RecvTimeoutError::Timeout) => panic!("hung on b\"{}\"", input.escape_ascii()),
            Err(error) => panic!("{error}"),
        }
    }
    if let Some(shortest) = failures.iter().min_by_key(|input| input.len()) {
        panic!("{} inputs failed, such as b\"{}\"", failures.len(), shortest.escape_ascii());
    }
    assert!(accepted > 0, "every input was refused");
}

fn source(name: &str, text: &str, builtin: bool) -> Source {
    Source { name: name.into(), text: text.replace('\r', "").into(), builtin }
}

fn with_vocabulary(text: &str) -> Vec<Source> {
    let vocabulary = FILES.iter().filter(|file| file.role == Role::Vocabulary);
    let sources = vocabulary.map(|file| source(file.path, file.text, true));
    sources.chain([source("r.rules", text, false)]).collect()
}

fn plans_of(rules: &str) -> Plans {
    let compilation = Compiler::default().compile_team(&with_vocabulary(rules));
    assert!(!compilation.has_errors());
    Plans::from_iter(&compilation.rules)
}

fn change() -> Change {
    let side = |text: &str| BTreeMap::from([("a.py".to_owned(), text.to_owned())]);
    Change::in_memory(
        side("def f(user):\n    old()\n"),
        side("def f(user):\n    send(user, 'é')\n"),
    )
}

#[test]
fn rules() {
    let files = project_files("tests/cases/rules", "rules");
    let texts: Vec<_> = files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let seeds: Vec<_> = texts.iter().flat_map(|text| text.split_inclusive("\n}\n")).collect();
    let mut compiler = Compiler::default();
    fuzz(150, &seeds, move |bytes| {
        let text = String::from_utf8_lossy(bytes).replace('\r', "");
        if let Ok(formatted) = noticer_grammar::format(&text) {
            assert_eq!(noticer_grammar::format(&formatted).ok(), Some(formatted));
        }
        let compilation = compiler.compile_team(&with_vocabulary(&text));
        for diagnostic in &compilation.diagnostics {
            let handler = miette::GraphicalReportHandler::new();
            handler.render_report(&mut String::new(), diagnostic).unwrap();
        }
        for rule in &compilation.rules {
            assert!(noticer_compiler::explain(rule).contains(&rule.rule.id));
            rule.examples.iter().take(2).for_each(|example| _ = examples::check(rule, example));
        }
        !compilation.rules.is_empty()
    });
}

#[test]
fn patches() {
    let repo = Sandbox::repo();
    repo.shell(
        r"seq 30 > a; seq 40 60 > 'é b'; echo x > gone; printf '\0a' > bin; git add -A; git commit -qm 1
        sed -i '3d;20s/$/x/' a; printf end >> a; mv 'é b' c; echo 61 >> c; rm gone; echo y > new
        printf '\0b' > bin; ln -s a link; git add -A; git commit -qm 2",
    );
    let forms =
        ["diff HEAD~", "diff -U0 --no-prefix HEAD~", "diff HEAD~ a", "format-patch --stdout -1"];
    let seeds = forms.map(|form| repo.git(&Vec::from_iter(form.split(' '))));
    let workspace = Workspace::discover(&repo.path("")).unwrap();
    fuzz(2000, &seeds, move |bytes| {
        let Ok(change) = workspace.change(Selection::Patch(bytes.into())) else { return false };
        let paths = change.files.iter().flat_map(|file| [&file.base, &file.head]).flatten();
        for path in paths {
            assert!(!path.starts_with('/') && path.split('/').all(|part| part != ".."), "{path}");
            change.base.read(path, false);
        }
        true
    });
}

#[test]
fn plan_files() {
    let rules = r#"rule r { tier mechanical languages python files "*.py" message "m {$X}" fix `f($X)`
        match `send($X, $$$)` where inside (function where name matches /^f/) and count(call) < 9 }"#;
    let sound = plans_of(rules).to_bytes();
    let seeds = [sound.clone()];
    fuzz(1500, &seeds, move |bytes| {
        assert_eq!(Plans::from_bytes(bytes).is_ok(), bytes == sound);
        let Ok(plans) = Plans::from_bytes(&resealed(bytes)) else { return false };
        // Behind a checksum that holds, damage may panic, which `failures.rs` shows to be no pass.
        // It must not hang or abort.
        catch_unwind(AssertUnwindSafe(|| scan(&plans, &change(), &Options::default()))).is_ok()
    });
}

#[test]
fn prose_rulebooks() {
    let guide = std::fs::read_to_string(project("README.md")).unwrap();
    let mut seeds: Vec<_> = guide.split("\n#").collect();
    seeds.extend([
        "---\nglobs: [\"src/**/*.ts\", lib]\ndescription: Style\n---\n# Python\nNever use:\n- `eval`\n  - unless in tests\n1. Keep functions under 50 lines. Don't call `print()`.\n",
        "## Errors (`*.go`)\n**Avoid** `panic`, e.g. in handlers.\n\nBad:\n```go\n// ❌ bad\npanic(1)\n// ✅ good\nreturn err\n```\n| Don't | Do |\n| - | - |\n| `a` | `b` |\n",
        "reviews:\n  path_instructions:\n    - path: \"**/*.{js,ts}\"\n      instructions: |\n        - Never use `var`.\n        Prefer `const`.\n    - {path: a, instructions: 'No ''x''.'}\n",
    ]);
    let (sources, tree, mut round) = (with_vocabulary(""), change(), 0);
    fuzz(600, &seeds, move |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let read = |path| noticer_audit::prose::read(path, &text).unwrap_or_default();
        let items = ["src/AGENTS.md", ".coderabbit.yaml"].map(read).concat();
        assert!(items.iter().all(|item| item.line > 0));
        round += 1;
        // Drafting costs far more than reading.
        if round % 20 == 0 {
            let context =
                draft::Context { sources: &sources, rules: &[], tree: &tree, drafter: None };
            assert_eq!(draft::audit(&items, &context).len(), items.len());
        }
        !items.is_empty()
    });
}

#[test]
fn model_replies() {
    let plans = plans_of(
        r#"rule site { tier judgment languages python match `send($$$)` message "m" ask "?" }
        rule lens { tier judgment languages python match hunk message "m" ask "?" }"#,
    );
    let leads = scan(&plans, &change(), &Options { dossiers: true, ..Options::default() }).leads;
    let verdict = |id: u8, verdict: &str, line: i8, quote: &str| {
        let evidence = json!([{"line": line, "quote": quote, "message": "m"}]);
        json!({"id": id, "verdict": verdict, "confident": true, "explanation": "e", "evidence": evidence})
    };
    let seeds = [
        json!({"verdicts": [verdict(1, "confirmed", 2, "send(user, 'é')"), verdict(2, "dismissed", 1, "")]}),
        json!({"verdicts": [verdict(1, "confirmed", -2, "old()"), verdict(2, "confirmed", 1, "f(user):\nsend")]}),
    ];
    fuzz(3000, &seeds.map(|reply| format!("Here:\n```json\n{reply:#}\n```")), move |bytes| {
        let precedents = Precedents::new();
        let cases: Vec<_> =
            leads.iter().flat_map(|lead| Case::new(lead, &precedents, &[])).collect();
        let reply =
            noticer_judge::read_reply(&String::from_utf8_lossy(bytes), &Vec::from_iter(&cases));
        let opinions = reply.into_iter().flatten().zip(&cases);
        let votes = opinions.filter_map(|(opinion, case)| opinion.ok()?.vote(case, "m").ok());
        let confirmed: Vec<_> = votes.filter(|vote| vote.confirmed).collect();
        assert!(confirmed.iter().all(|vote| !vote.evidence.is_empty()));
        assert!(confirmed.iter().flat_map(|vote| &vote.evidence).all(|cited| cited.end_line <= 2));
        !confirmed.is_empty()
    });
}

#[test]
fn sarif() {
    let result = |artifact, region| {
        let place = json!({"physicalLocation": {"artifactLocation": artifact, "region": region}});
        json!({"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, "locations": [place]})
    };
    let region = json!({"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 18});
    let run = json!({
        "tool": {"driver": {"name": "t", "rules": [{"id": "A", "messageStrings": {"m": {"text": "{0} {{a}} [b](1)"}}}]}},
        "originalUriBaseIds": {"SRC": {"uri": "file:///C:/a%20b/"}},
        "artifacts": [{"location": {"uri": "a.py"}}],
        "results": [
            result(json!({"uri": "a.py"}), region),
            result(json!({"index": 0}), json!({"startLine": 2})),
            result(json!({"uri": "../a.py", "uriBaseId": "SRC"}), json!({})),
        ],
    });
    let plans = plans_of(r#"rule r { tier mechanical match lint message "m" }"#);
    fuzz(2000, &[format!("{:#}", json!({"version": "2.1.0", "runs": [run]}))], move |bytes| {
        let Ok(remarks) = Remarks::from_sarif(&String::from_utf8_lossy(bytes)) else {
            return false;
        };
        let options = Options { lints: &remarks.results, ..Options::default() };
        let report = scan(&plans, &change(), &options);
        assert!(report.gaps.iter().all(|gap| !gap.reason.contains("failed")), "{:?}", report.gaps);
        !report.findings.is_empty()
    });
}
