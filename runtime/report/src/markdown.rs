//! Writes untrusted text into Markdown, where it stays text.
//!
//! Forges find mentions, references and bare links after they have undone the escapes, and leave
//! only code alone. So a word that could be one of those is written as code.

use crate::printable::{printable, printable_mid_line};

/// `prose` on one line, for a paragraph, heading, list item or table cell. Its code spans are kept.
/// No link, image, mention, reference, HTML, table break or workflow command can come from it.
pub fn text(prose: &str) -> String {
    let line = prose.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut out, mut pending) = (String::new(), String::new());
    for (piece, is_code) in spans(&line) {
        if is_code {
            pending += piece;
            continue;
        }
        for word in piece.split_inclusive(' ') {
            let bare = word.trim_end_matches([' ', '.', ',', ';']);
            let active = if is_active(bare) { bare } else { "" };
            pending += active;
            // Code spans that touch would run their backticks together.
            if active.len() < word.len() {
                out += &code(&std::mem::take(&mut pending));
                escape(&word[active.len()..], &mut out);
            }
        }
    }
    printable(&(out + &code(&pending))).into_owned()
}

/// `text` as a code span on one line, safe wherever [`text`] is.
pub fn code(text: &str) -> String {
    let span = |part: &str| {
        let fence = "`".repeat(longest_run(part) + 1);
        let is_tight = part.starts_with(['`', ' ']) || part.ends_with(['`', ' ']);
        let pad = if is_tight && !part.trim_matches(' ').is_empty() { " " } else { "" };
        if part.is_empty() { String::new() } else { format!("{fence}{pad}{part}{pad}{fence}") }
    };
    // Inside a span, a table would end its cell at a bar and a paragraph would show its escape.
    printable_mid_line(text).split('|').map(span).collect::<Vec<_>>().join(r"\|")
}

/// `code` as a block that starts at the margin. The caller vouches for `language`.
pub fn block(language: &str, code: &str) -> String {
    fenced(language, &code.lines().map(printable).collect::<Vec<_>>().join("\n"))
}

/// A block with its characters unchanged, for a prompt. Nothing inside can close it.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// Cuts `text` into pieces, each with whether it stood between equal runs of backticks.
pub fn spans(text: &str) -> Vec<(&str, bool)> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut later = std::collections::HashMap::new();
    let mut closers: Vec<_> = runs.iter().rev().map(|run| later.insert(run.len(), run)).collect();
    closers.reverse();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (open, close) in runs.iter().zip(closers) {
        if let Some(close) = close.filter(|_| open.start >= done) {
            pieces.push((&text[done..open.start], false));
            pieces.push((text[open.end..close.start].trim(), true));
            done = close.end;
        }
    }
    pieces.push((&text[done..], false));
    pieces
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Whether a forge might take a word for a mention, reference, address, emoji or quick action.
fn is_active(word: &str) -> bool {
    let is_marked = |bytes: &[u8]| match bytes {
        [b'#' | b'!' | b'%' | b'&' | b'~' | b'$', next, ..] => {
            next.is_ascii_alphanumeric() || *next == b'"'
        }
        [b'.', a, b, ..] => a.is_ascii_alphabetic() && b.is_ascii_alphabetic(),
        [b':', next, ..] => next.is_ascii_alphanumeric() || b"/+-".contains(next),
        [b'g', b'h', b'-', digit, ..] => digit.is_ascii_digit(),
        [b'w', b'w', b'w', b'.', ..] | [b'@', ..] => true,
        _ => false,
    };
    let is_commit = |part: &str| part.len() >= 7 && part.bytes().all(|b| b.is_ascii_hexdigit());
    let lower = word.to_ascii_lowercase();
    word.starts_with('/')
        || (0..lower.len()).any(|at| is_marked(&lower.as_bytes()[at..]))
        || word.split(|c: char| !c.is_alphanumeric()).any(is_commit)
}

fn escape(word: &str, out: &mut String) {
    for character in word.chars() {
        let opens_list = match character {
            '-' | '+' | '=' | ':' => out.trim_start().is_empty(),
            '.' | ')' => out.len() < 10 && out.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        if opens_list || r"\`*_[]<>&|~#!${}".contains(character) {
            out.push('\\');
        }
        out.push(character);
    }
}
