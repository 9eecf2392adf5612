//! `noticer fmt`, and that formatting changes nothing but layout.

use noticer_compiler::plan::Plans;
use noticer_compiler::{Compiler, Source};
use noticer_grammar::{format, highlight, one_line, parse_item, split};
use noticer_rulebook::{FILES, Role};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::properties::predicate;
use crate::support::{Sandbox, project_files};

const UNTIDY: &str = "define  a =\ncall # é\n\n\n";
const TIDY: &str = "define a = call  # é\n";

#[test]
fn check_names_the_files_and_writing_keeps_their_encoding() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::repo();
    sandbox.write(".noticer/a.rules", windows(UNTIDY)).write(".noticer/b.rules", windows(TIDY));
    let named = sandbox.noticer(&["fmt", "--check"]).exits(1).stdout.replace('\\', "/");
    assert_eq!(named, "Would format .noticer/a.rules\n");
    assert_eq!(sandbox.read(".noticer/a.rules"), windows(UNTIDY).as_bytes());
    sandbox.noticer(&["fmt"]).exits(0);
    assert_eq!(sandbox.read(".noticer/a.rules"), windows(TIDY).as_bytes());
    sandbox.noticer(&["fmt", "--check"]).exits(0);
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept() {
    let sandbox = Sandbox::folder();
    sandbox.write("a.rules", UNTIDY).shell("chmod 640 a.rules && ln -s a.rules link.rules");
    sandbox.noticer(&["fmt", "link.rules"]).exits(0);
    assert_eq!(sandbox.read("a.rules"), TIDY.as_bytes());
    assert!(sandbox.shell("ls -l a.rules").starts_with("-rw-r-----"));
}

#[test]
fn what_cannot_be_formatted_is_left_and_stops_no_other_file() {
    let sandbox = Sandbox::folder();
    sandbox.noticer(&["fmt", "."]).refuses("no rule files");
    let (broken, latin) = (b"define  a = b\nrule r { mesage }", b"define  a = b # \xe9\n");
    sandbox.write("a.rules", broken).write("b.rules", latin).write("c.rules", UNTIDY);
    let errors = sandbox.noticer(&["fmt", "."]).exits(2).stderr;
    assert!(errors.contains("a.rules:2:10") && errors.contains("2 files could not"), "{errors}");
    assert_eq!(sandbox.read("a.rules"), broken);
    assert_eq!(sandbox.read("b.rules"), latin);
    assert_eq!(sandbox.read("c.rules"), TIDY.as_bytes());
}

#[test]
fn first_rules_and_drafts_are_formatted() {
    let sandbox = Sandbox::repo();
    sandbox.write("a.py", "x = 1\n").write("AGENTS.md", "- Never use `eval`.\n").commit("Start");
    sandbox.noticer(&["init"]).exits(0);
    sandbox.noticer(&["audit", "AGENTS.md", "--draft", "drafts"]).exits(0);
    sandbox.noticer(&["fmt", "--check"]).exits(0);
    sandbox.noticer(&["fmt", "--check", "drafts"]).exits(0);
}

fn comments(text: &str) -> Vec<&str> {
    highlight(text)
        .into_iter()
        .filter(|piece| piece.1 == Some("comment"))
        .map(|piece| piece.0.trim())
        .collect()
}

/// Replaces the blanks within items with `gaps` in turn, and pads punctuation with them.
fn disturb(text: &str, gaps: &[&str]) -> String {
    let (mut out, mut done, mut gaps) = (String::new(), 0, gaps.iter().cycle().enumerate());
    let mut gap = || gaps.next().map(|(n, gap)| gap.replace('N', &n.to_string())).unwrap();
    for range in split(text) {
        out += &text[done..range.start];
        let parts = highlight(&text[range.clone()]);
        for (index, &(part, name)) in parts.iter().enumerate() {
            let mut beside = parts[index.saturating_sub(1)..].iter().take(3);
            if name.is_some() || beside.any(|piece| piece.1 == Some("comment")) {
                out += part;
                continue;
            }
            for character in part.chars() {
                match character {
                    ' ' | '\n' => out += &gap(),
                    '(' | ')' | '[' | ']' | ',' => out += &format!("{}{character}{}", gap(), gap()),
                    _ => out.push(character),
                }
            }
        }
        done = range.end;
    }
    out + &text[done..]
}

/// Each item's tree, without its spans.
fn trees(text: &str) -> Vec<String> {
    let tree = |range: std::ops::Range<usize>| {
        let tree = format!("{:?}", parse_item(&text[range]).unwrap());
        let mut parts = tree.split("span: Span { start");
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |tree, part| tree + part.split_once('}').unwrap().1)
    };
    split(text).into_iter().map(tree).collect()
}

fn plans(compiler: &mut Compiler, text: &str) -> Plans {
    let words = FILES.iter().filter(|file| file.role == Role::Vocabulary);
    let words = words.map(|file| (file.path, file.text, true));
    let sources = words.chain([("own.rules", text, false)]);
    let source = |(name, text, builtin): (&str, &str, bool)| Source {
        name: name.into(),
        text: text.into(),
        builtin,
    };
    Plans::from_iter(&compiler.compile(&Vec::from_iter(sources.map(source))).rules)
}

/// Returns how many rules it compared the plans of.
fn keeps_all_but_layout(texts: impl Strategy<Value = String>, cases: u32) -> usize {
    let blanks = || select(&[" ", " ", "  ", "\t", "\n", "\n\n   "][..]);
    let remarks = select(&[" # N \"`\n", "\n## N\n", "#N\n\n# N\n"][..]);
    let gaps = prop_oneof![4 => blanks(), 1 => remarks];
    let inputs = (texts, prop::collection::vec(blanks(), 1..9), prop::collection::vec(gaps, 1..23));
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let state = std::cell::RefCell::new((Compiler::default(), 0));
    let outcome = TestRunner::new(config).run(&inputs, |(text, blanks, gaps)| {
        let (compiler, compared) = &mut *state.borrow_mut();
        let tidy = format(&text).unwrap();
        assert_eq!(format(&disturb(&text, &blanks)).unwrap(), tidy);
        let remarked = disturb(&text, &gaps);
        let formatted = format(&remarked).unwrap();
        for (before, after) in [(&text, &tidy), (&remarked, &formatted)] {
            assert_eq!(&format(after).unwrap(), after);
            assert_eq!(comments(before), comments(after));
            assert_eq!(one_line(before), one_line(after));
            assert_eq!(trees(before), trees(after));
        }
        let expected = plans(compiler, &text);
        assert!(plans(compiler, &formatted).to_bytes() == expected.to_bytes(), "{formatted}");
        *compared += expected.rules.len();
        Ok(())
    });
    outcome.unwrap();
    state.into_inner().1
}

#[test]
fn the_projects_rules_keep_their_meaning_in_any_layout() {
    let folders =
        ["rulebook/rules", "rulebook/optional", "rulebook/vocabulary", "tests/cases/rules"];
    let files = folders.into_iter().flat_map(|folder| project_files(folder, "rules"));
    let texts = files.map(|path| noticer_change::decode(&std::fs::read(path).unwrap()));
    let compared: usize = texts.map(|text| keeps_all_but_layout(Just(text), 1)).sum();
    assert!(compared > 100, "{compared}");
}

#[test]
fn generated_rules_keep_their_meaning_in_any_layout() {
    let example =
        prop::collection::vec(select(&["a", " ", "\t", "\n", "\n  ", "#", "\\", "\"x"][..]), 0..9);
    let quotes = select(&["", "\"", "\"\"\""][..]);
    let parts = (prop::collection::vec(predicate(), 1..4), example, quotes);
    let texts = parts.prop_map(|(predicates, example, quotes)| {
        let (predicate, example) = (predicates.join(") or ("), example.concat());
        format!(
            "## Why.\nrule r {{ tier mechanical languages python match ({predicate}) message \"m\" \
             flags python \"\"\"{example}{quotes}\"\"\" fix `{example}x` }}\ndefine w = ({predicate})"
        )
    });
    assert!(keeps_all_but_layout(texts, 60) > 10);
}
