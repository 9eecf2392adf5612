//! Runs the manual's `rules` blocks. Each must pass `rule-check`, unless its info string goes on to
//! name a diagnostic code: then it must fail with that code.

use std::fs;
use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

#[test]
fn rules_blocks_do_what_the_manual_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md"), root.join("rulebook/guide.md")]);
    let (mut checked, mut failures) = (0, Vec::new());
    for page in pages.filter(|page| page.extension().is_some_and(|suffix| suffix == "md")) {
        for block in blocks(&fs::read_to_string(&page).unwrap()) {
            checked += 1;
            failures.extend(
                check(&block).map(|why| format!("{}:{}\n{why}", page.display(), block.line)),
            );
        }
    }
    assert!(checked > 0, "the manual has no `rules` block");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

struct Block {
    line: usize,
    expected_code: Option<String>,
    rules: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let mut words = info.split_whitespace();
        if words.next() == Some("rules") {
            let texts = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push(Block {
                line: page[..range.start].matches('\n').count() + 1,
                expected_code: words.next().map(str::to_owned),
                rules: texts.collect(),
            });
        }
    }
    blocks
}

/// What `rule-check` printed, if it is not what the block promises.
fn check(block: &Block) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("block.rules"), &block.rules).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_noticer"))
        .args(["rule-check", "block.rules"])
        .current_dir(folder.path())
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    let is_as_promised = match &block.expected_code {
        None => output.status.success(),
        Some(code) => {
            output.status.code() == Some(1) && printed.lines().any(|line| line.trim() == code)
        }
    };
    (!is_as_promised).then_some(printed)
}
