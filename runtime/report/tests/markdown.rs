//! Reads escaped text back with a Markdown parser.

use noticer_report::markdown::{block, code, text};
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const PIECES: &[&str] = &[
    " ",
    " ",
    "\n",
    "\r",
    "\t",
    "`",
    "``",
    "```",
    "|",
    "\\",
    "*",
    "_",
    "~",
    "-",
    "+",
    "=",
    "1.",
    "1)",
    "#",
    "#12",
    "@team",
    "a",
    "é",
    "<b>",
    "<!--",
    "&amp;",
    "[a]",
    "(b)",
    "!",
    ":",
    "::",
    "##[",
    "[",
    "https://a.example",
    "www.a.example",
    "a@b.example",
    "$",
    ".",
    ",",
    ">",
    "\x1b",
    "/close",
];

fn untrusted() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..10).prop_map(|pieces| pieces.concat())
}

/// The text outside code, all of the text, and how many table cells there are.
fn read(page: &str) -> (String, String, usize) {
    let (mut plain, mut all, mut cells) = (String::new(), String::new(), 0);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    for event in Parser::new_ext(page, options) {
        match event {
            Event::Text(text) => (plain, all) = (plain + &text, all + &text),
            Event::Code(text) => (plain, all) = (plain + " ", all + &text),
            Event::End(TagEnd::TableCell) => cells += 1,
            Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::TableHead | Tag::TableCell)
            | Event::End(_) => {}
            other => panic!("{other:?} in {page:?}"),
        }
    }
    (plain, all, cells)
}

fn has_command(page: &str) -> bool {
    page.contains("##[") || page.lines().any(|line| line.trim_start().starts_with("::"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn text_stays_text(source in untrusted()) {
        for escaped in [text(&source), code(&source)] {
            let (plain, all, _) = read(&escaped);
            for active in ["@", "://", "www.", "#1"] {
                prop_assert!(!plain.contains(active), "{escaped}");
            }
            prop_assert!(!has_command(&escaped) && !escaped.starts_with('/'), "{escaped}");
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            prop_assert_eq!(letters(&all), letters(&source));
            prop_assert_eq!(read(&format!("| {escaped} | z |\n| - | - |")).2, 2);
        }
    }

    #[test]
    fn a_block_holds_all_of_its_code(source in untrusted()) {
        let page = block("", &source);
        let mut starts = Parser::new(&page).filter(|event| matches!(event, Event::Start(_)));
        prop_assert!(matches!(starts.next(), Some(Event::Start(Tag::CodeBlock(_)))));
        prop_assert!(starts.next().is_none() && !has_command(&page), "{page}");
    }
}

#[test]
fn prose_stays_readable() {
    assert_eq!(text("Use `a || b`, e.g. in tests."), r"Use ` a  `\|\|`  b `, e.g. in tests.");
    assert_eq!(text("Ask @ann about #12,\nor see GH-3."), "Ask `@ann` about `#12`, or see `GH-3`.");
    assert_eq!(text("1. <b> in 0a8dfd3"), r"1\. \<b\> in `0a8dfd3`");
    assert_eq!(code("`a`"), "`` `a` ``");
}
