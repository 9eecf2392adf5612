//! Makes untrusted text safe to print to a terminal or a CI log.
//!
//! Every stand-in is one code point for one, so columns stay where they were.

use std::borrow::Cow;

/// `text` as one line that a terminal shows as it is and GitHub Actions does not obey.
///
/// Control characters other than tab get visible stand-ins, line ends included. So do invisible
/// and direction-changing characters, the `[` of `##[`, and a `::` that opens the line. Pass a
/// whole line rather than its pieces, which could join into a command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let text = printable_mid_line(text);
    if text.trim_start().starts_with("::") { text.replacen("::", "∶∶", 1).into() } else { text }
}

/// For text that has a gutter before it, where a leading `::` is harmless and likely to be code.
pub(crate) fn printable_mid_line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hazard) && !text.contains("##[") {
        return text.into();
    }
    text.replace("##[", "##⟦").chars().map(stand_in).collect()
}

pub(crate) fn is_hazard(character: char) -> bool {
    match character {
        '\t' => false,
        // Marks, embeddings, overrides and isolates of direction.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            true
        }
        // Line and paragraph separators.
        '\u{2028}' | '\u{2029}' => true,
        // Invisible characters that no script needs for its spelling.
        '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    }
}

fn stand_in(character: char) -> char {
    match character {
        _ if !is_hazard(character) => character,
        // Unicode's Control Pictures, in ASCII's order.
        '\0'..='\x1f' => char::from_u32(u32::from('␀') + u32::from(character)).unwrap_or('�'),
        '\x7f' => '␡',
        _ => '�',
    }
}
