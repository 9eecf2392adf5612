//! Respells valid code that the grammars reject, so that it is checked rather than left as a gap.

use std::borrow::Cow;

use memchr::memmem::find_iter;

use crate::Dialect;

pub fn readable<'t>(text: &'t str, dialect: &Dialect) -> Cow<'t, [u8]> {
    let mut readable = Cow::Borrowed(text.as_bytes());
    let found =
        |needle: &'static str| find_iter(text.as_bytes(), needle).map(move |at| at + needle.len());
    if dialect.name == "javascript" {
        // A JSX attribute named `class` or `for`.
        found(" class=").chain(found(" for=")).for_each(|end| readable.to_mut()[end - 2] = b'_');
        return readable;
    }
    found("export type *").for_each(|end| readable.to_mut()[end - 6..end - 2].fill(b' '));
    // As a call's type argument, `import("…")` becomes one long name.
    for end in found("<typeof import(") {
        let path = text[end..]
            .bytes()
            .take(256)
            .take_while(|byte| *byte != b'\n')
            .position(|byte| byte == b')');
        path.into_iter().for_each(|length| readable.to_mut()[end - 1..=end + length].fill(b'_'));
    }
    if dialect.name != "tsx" {
        let starts = found(" <").chain(found("\t<")).map(|end| end - 1);
        starts
            .filter(|&start| opens_signature(text, start))
            .for_each(|start| readable.to_mut()[start - 1] = b';');
    }
    readable
}

/// Whether the `<` at `start` begins a line after a member that has no `;` to end it.
fn opens_signature(text: &str, start: usize) -> bool {
    let Some(above) = text[..start].trim_end_matches([' ', '\t']).strip_suffix('\n') else {
        return false;
    };
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['*', '/']);
    let ends_type = |line: &str| {
        line.ends_with(|c: char| c.is_alphanumeric() || "_)]}>'\"".contains(c))
            && !line.ends_with("=>")
    };
    !text[start + 1..].starts_with([' ', '=', '<'])
        && above.rsplit('\n').take(256).map(str::trim).find(is_code).is_some_and(ends_type)
}
