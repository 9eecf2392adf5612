//! Keeps the ranges of a file's items up to date, reading again only those around an edit.

use std::ops::Range;

use crate::split::split_tokens;
use crate::syntax::{Kind, tokens};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// As [`split`](crate::split) gives them.
    pub items: Vec<Range<usize>>,
    /// Whether a quote is open that an edit on any later line could close.
    is_open: bool,
}

impl Outline {
    pub fn new(text: &str) -> Outline {
        let mut is_open = false;
        let tokens = tokens(text).inspect(|token| {
            is_open |= token.kind == Kind::unterminated
                && (token.text.starts_with('`') || token.text.starts_with("\"\"\""));
        });
        Outline { items: split_tokens(text, tokens), is_open }
    }

    /// The outline of `new`, where this is that of `old`.
    #[must_use]
    pub fn edited(&self, old: &str, new: &str) -> Outline {
        self.patched(old, new).unwrap_or_else(|| Outline::new(new))
    }

    fn patched(&self, old: &str, new: &str) -> Option<Outline> {
        let prefix = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let tails =
            old.as_bytes()[prefix..].iter().rev().zip(new.as_bytes()[prefix..].iter().rev());
        let edit_end = old.len() - tails.take_while(|(a, b)| a == b).count();
        let moved = |item: &Range<usize>| {
            item.start + new.len() - old.len()..item.end + new.len() - old.len()
        };
        // Whether a keyword starts an item depends on the next token, so two are read before the edit.
        let first = self.items.partition_point(|item| item.end < prefix).saturating_sub(2);
        let start = if first == 0 { 0 } else { self.items[first].start };
        let last = self.items.partition_point(|item| item.start <= edit_end) + 1;
        let guard = self.items.get(last).map(moved);
        let window = Outline::new(&new[start..guard.as_ref().map_or(new.len(), |item| item.end)]);
        let mut items = self.items[..first].to_vec();
        items.extend(window.items.iter().map(|item| start + item.start..start + item.end));
        // Once an item after the edit comes out as it was, so will all the rest.
        if self.is_open || window.is_open || guard.is_some() && items.last() != guard.as_ref() {
            return None;
        }
        items.extend(self.items.iter().skip(last + 1).map(moved));
        Some(Outline { items, is_open: false })
    }
}

#[test]
fn an_edit_anywhere_gives_the_outline_of_a_fresh_reading() {
    let old = "## é\nrule a { match `x` }\ndefine b = c\nstray\n## d\nrule d {\n flags \"\"\"\n x\"\"\" }\n"
        .repeat(3);
    let outline = Outline::new(&old);
    for (at, character) in old.char_indices() {
        for typed in ["", "`", "\"", "\"\"\"", "{", "}", "#", "/", ".", "\nrule ", "è"] {
            let new = format!("{}{typed}{}", &old[..at], &old[at + character.len_utf8()..]);
            let fresh = Outline::new(&new);
            assert_eq!(outline.edited(&old, &new), fresh, "{new}");
            assert_eq!(fresh.edited(&new, &old), outline, "{new}");
        }
    }
}
