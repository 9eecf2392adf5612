//! The output formats, as their readers see them.

use insta::assert_snapshot;
use noticer_grammar::{Severity, Tier};
use noticer_report::*;

const PLAIN: TextOptions = TextOptions { color: false, verbose: false };
const VERBOSE: TextOptions = TextOptions { color: false, verbose: true };

fn render(report: &Report, options: TextOptions) -> String {
    let mut out = Vec::new();
    text(report, &options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn render_json(report: &Report) -> String {
    let mut out = Vec::new();
    json(report, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn finding(source: &str, [line, column, end_line, end_column]: [u32; 4]) -> Finding {
    Finding {
        rule: "no-eval".into(),
        tier: Tier::Mechanical,
        severity: Severity::Warning,
        path: "app.py".into(),
        side: Side::Head,
        region: Region { line, column, end_line, end_column },
        message: "This runs its input.".into(),
        fingerprint: "f00d".into(),
        description: String::new(),
        ask: None,
        fix: None,
        excerpt: Excerpt { column: 1, text: source.into(), byte_columns: None },
        dossier: None,
        verdict: None,
        related: Vec::new(),
    }
}

fn eval() -> Finding {
    finding("x = eval(data)", [3, 5, 3, 15])
}

fn entry(path: &str, status: Status) -> LedgerEntry {
    LedgerEntry { path: path.into(), status, reason: None, unknown_sites: 0 }
}

fn report(findings: Vec<Finding>) -> Report {
    Report {
        lenses_off: false,
        version: VERSION,
        complete: true,
        findings,
        leads: vec![],
        dismissed: vec![],
        shadow: vec![],
        gaps: vec![],
        unused_allows: vec![],
        ledger: vec![entry("app.py", Status::Scanned)],
        usage: Usage::default(),
        ..Report::default()
    }
}

fn full_report() -> Report {
    let error = Finding {
        severity: Severity::Error,
        description: "Input can be hostile.\n\nA second paragraph.".into(),
        fix: Some("literal_eval(data)".into()),
        ..eval()
    };
    let removed = Finding { side: Side::Base, severity: Severity::Note, ..eval() };
    Report {
        complete: false,
        leads: vec![Finding { ask: Some("Is the input\n  trusted?".into()), ..error.clone() }],
        dismissed: vec![eval()],
        shadow: vec![Finding { rule: "on-trial".into(), ..eval() }],
        gaps: vec![
            Gap { path: "big.py".into(), line: None, reason: "over the size limit".into() },
            Gap { path: "bad.py".into(), line: Some(7), reason: "syntax error".into() },
        ],
        unused_allows: vec![UnusedAllow {
            path: "app.py".into(),
            line: 9,
            rule: "no-eval".into(),
            reason: "a constant".into(),
        }],
        ledger: vec![
            LedgerEntry { unknown_sites: 2, ..entry("app.py", Status::Scanned) },
            entry("bad.py", Status::Gap),
            entry("big.py", Status::Gap),
            entry("lib.py", Status::Gated),
            entry("notes.txt", Status::NoRule),
            LedgerEntry { reason: Some("generated".into()), ..entry("pb.py", Status::Excluded) },
        ],
        ..report(vec![error, removed])
    }
}

/// Has `text` in every field that the author of a change or a rule controls.
fn report_quoting(text: &str) -> Report {
    let quote = || text.to_owned();
    let site = Finding {
        rule: quote(),
        path: quote(),
        message: quote(),
        description: quote(),
        ask: Some(quote()),
        fix: Some(quote()),
        ..finding(text, [1, 2, 2, 3])
    };
    Report {
        leads: vec![site.clone()],
        gaps: vec![Gap { path: quote(), line: None, reason: quote() }],
        unused_allows: vec![UnusedAllow { path: quote(), line: 1, rule: quote(), reason: quote() }],
        ledger: vec![LedgerEntry { reason: Some(quote()), ..entry(text, Status::Gap) }],
        ..report(vec![site])
    }
}

#[test]
fn every_section() {
    assert_snapshot!(render(&full_report(), VERBOSE));
}

#[test]
fn the_ledger_is_listed_only_on_request() {
    assert!(!render(&full_report(), PLAIN).contains("notes.txt"));
}

#[test]
fn color_changes_no_text() {
    let colored = render(&full_report(), TextOptions { color: true, ..PLAIN });
    let between_escapes = colored.split('\x1b').skip(1).map(|run| run.split_once('m').unwrap().1);
    assert_eq!(between_escapes.collect::<String>(), render(&full_report(), PLAIN));
}

#[test]
fn excerpts() {
    let case = |message: &str, finding| Finding { message: message.into(), ..finding };
    let mid_line = Excerpt { column: 4001, text: "a;eval(b);c".into(), byte_columns: None };
    let findings = vec![
        case("wide characters", finding("\t名 = eval(é)", [1, 6, 1, 13])),
        case("stand-ins", finding("\x1b\u{202e}\r; eval(a)", [1, 6, 1, 13])),
        case("mid-line", Finding { excerpt: mid_line, ..finding("", [1, 4003, 1, 4010]) }),
        case("CRLF", finding("x = eval(\r\n  a)\r\n", [99, 5, 100, 5])),
        case("cut short", finding("def f():\n    a()", [10, 1, 40, 9])),
        case("with its line end", finding("eval(a)\n", [2, 1, 3, 1])),
        case("empty file", finding("", [1, 1, 1, 1])),
        case("long fix", Finding { fix: Some("::a(\n    b)".into()), ..eval() }),
        case("empty fix", Finding { fix: Some(String::new()), ..eval() }),
    ];
    assert_snapshot!(render(&report(findings), PLAIN));
}

#[test]
fn only_a_checked_change_reads_like_a_pass() {
    let check = |report: Report, last_line: &str| {
        assert_eq!(render(&report, PLAIN).lines().last(), Some(last_line));
    };
    check(report(vec![]), "1 file: 1 scanned");
    check(
        Report { ledger: vec![], ..report(vec![]) },
        "The change is empty, so nothing was checked.",
    );
    check(
        Report { ledger: vec![entry("a.txt", Status::NoRule)], ..report(vec![]) },
        "No rule applies to these files, so nothing was checked.",
    );
    check(
        Report { gaps: full_report().gaps, ledger: vec![], ..report(vec![]) },
        "The review is incomplete: part of this change was not checked.",
    );
}

#[test]
fn untrusted_text_commands_neither_terminal_nor_ci() {
    let texts = [
        ":",
        " ::error::a",
        "a\n::error::b\n\t::c",
        "a\r::b",
        "##[error]",
        "\x1b[2J\u{9b}\u{202e}",
    ];
    for text in texts {
        let report = report_quoting(text);
        for output in [render(&report, VERBOSE), render_json(&report)] {
            for line in output.split('\n') {
                assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line:?}");
                assert!(!line.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{line:?}");
            }
        }
    }
}

#[test]
fn stand_ins() {
    assert_eq!(printable("\0\x1b\r\n\x7f\u{85}\u{2066}"), "␀␛␍␊␡��");
    assert_eq!(printable("  ::a::b ###[c]"), "  ∶∶a::b ###⟦c]");
    assert!(matches!(printable("\t#[a] b::c é"), std::borrow::Cow::Borrowed(_)));
}

#[test]
fn json_format() {
    assert_snapshot!(render_json(&report(vec![eval()])));
}

#[test]
fn json_loses_nothing() {
    for report in [full_report(), report_quoting("\\##[\x1b\x7f\u{202e}\u{e0041}\n")] {
        assert_eq!(serde_json::from_str::<Report>(&render_json(&report)).unwrap(), report);
    }
}

#[test]
fn only_findings_block() {
    let report = Report { findings: vec![eval()], shadow: full_report().findings, ..full_report() };
    let blocks = [Severity::Note, Severity::Warning, Severity::Error].map(|at| report.blocks(at));
    assert_eq!(blocks, [true, true, false]);
}

#[test]
fn a_failed_write_is_an_error() {
    for result in [
        text(&full_report(), &PLAIN, &mut [0; 8].as_mut_slice()),
        json(&full_report(), &mut [0; 8].as_mut_slice()),
    ] {
        assert_eq!(result.unwrap_err().kind(), std::io::ErrorKind::WriteZero);
    }
}

#[test]
fn thousands_of_findings_are_all_shown() {
    let output = render(&report(vec![eval(); 5_000]), PLAIN);
    assert_eq!(output.matches("app.py:3:5").count(), 5_000);
}
