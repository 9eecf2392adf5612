//! Decodes strings, code patterns, regexes and numbers.

use std::borrow::Cow;

use crate::error::unexpected;
use crate::format::INDENT;
use crate::syntax::{Kind, Pair, span};
use crate::{Literal, Regex, Span, Spanned, SyntaxError, Text};

pub(crate) fn literal(pair: Pair) -> Result<Spanned<Literal>, SyntaxError> {
    let span = span(&pair);
    let value = match pair.as_rule() {
        Kind::number => Literal::Number(pair.as_str().to_owned()),
        _ => Literal::Text(string(pair)?.value),
    };
    Ok(Spanned { value, span })
}

pub(crate) fn string(pair: Pair) -> Result<Text, SyntaxError> {
    let (text, span) = (pair.as_str(), span(&pair));
    let value = if text.starts_with(r#"""""#) {
        dedent(within(text, 3))
    } else {
        unescape(within(text, 1), span.start + 1)?
    };
    Ok(Spanned { value, span })
}

pub(crate) fn code(pair: Pair) -> Text {
    let text = pair.as_str();
    let body = within(text, if text.starts_with("``") { 2 } else { 1 });
    Spanned { value: dedent(body).trim().to_owned(), span: span(&pair) }
}

pub(crate) fn regex(pair: Pair) -> Result<Spanned<Regex>, SyntaxError> {
    let span = span(&pair);
    let (body, flags) = pair.as_str()[1..].rsplit_once('/').expect("a regex has two slashes");
    if !matches!(flags, "" | "i") {
        return Err(unexpected(
            format!("unknown regex flag `{flags}`"),
            Span { start: span.end - flags.len(), end: span.end },
            Some(r"the only flag is `i`; for a slash inside the regex, write `\/`".to_owned()),
        ));
    }
    // In `[\\/]` the second backslash is itself escaped, and so does not escape the slash.
    let pieces: Vec<String> = body.split(r"\\").map(|piece| piece.replace(r"\/", "/")).collect();
    Ok(Spanned { value: Regex { pattern: pieces.join(r"\\"), ignore_case: flags == "i" }, span })
}

/// A token. A string or pattern of several lines becomes a block at `indent` that decodes the same.
pub(crate) fn indented(token: &str, indent: usize) -> Cow<'_, str> {
    let marks = [r#"""""#, "``", "`"].into_iter().find(|marks| token.starts_with(marks));
    let Some(marks) = marks.filter(|_| token.contains('\n')) else { return token.into() };
    let body = dedent(within(token, marks.len()));
    // Blank lines alone would keep the margin, and marks that end the body would close it early.
    if body.trim().is_empty() || body.contains(marks) {
        return token.into();
    }
    let margin = " ".repeat(indent);
    let inside = " ".repeat(indent + INDENT);
    let lines =
        body.split('\n').flat_map(|line| ["\n", if line.is_empty() { "" } else { &inside }, line]);
    [marks].into_iter().chain(lines).chain(["\n", &margin, marks]).collect::<String>().into()
}

fn within(text: &str, delimiter_len: usize) -> &str {
    &text[delimiter_len..text.len() - delimiter_len]
}

/// `offset` is where `body` starts in the item.
fn unescape(body: &str, offset: usize) -> Result<String, SyntaxError> {
    let mut decoded = String::with_capacity(body.len());
    let mut rest = body;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let letter = escaped.chars().next().expect("a backslash never ends a string");
        let len = match letter {
            'u' if escaped.starts_with("u{") => escaped.find('}').map_or(2, |brace| brace + 1),
            _ => letter.len_utf8(),
        };
        let escape = &escaped[..len];
        let Some(character) = character(escape) else {
            let end = offset + body.len() - escaped.len() + len;
            return Err(bad_escape(escape, Span { start: end - len - 1, end }));
        };
        decoded.push_str(plain);
        decoded.push(character);
        rest = &escaped[len..];
    }
    Ok(decoded + rest)
}

fn character(escape: &str) -> Option<char> {
    Some(match escape {
        "n" => '\n',
        "t" => '\t',
        "r" => '\r',
        "0" => '\0',
        "\"" => '"',
        "\\" => '\\',
        _ => {
            let digits = escape.strip_prefix("u{")?.strip_suffix('}')?;
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
            char::from_u32(code)?
        }
    })
}

fn bad_escape(escape: &str, span: Span) -> SyntaxError {
    let (message, help) = if escape.starts_with('u') {
        ("invalid Unicode escape".to_owned(), r"write a code point in hex, such as `\u{e9}`")
    } else {
        (
            format!("unknown escape `\\{}`", crate::error::visible(escape)),
            r#"write `\\` for a backslash, or use a `"""` string, which has no escapes"#,
        )
    };
    unexpected(message, span, Some(help.to_owned()))
}

/// Drops a blank first and last line, and the indentation that all non-blank lines share.
fn dedent(body: &str) -> String {
    let is_blank = |line: &&str| indentation(line).len() == line.len();
    let mut lines: Vec<&str> = body.split('\n').collect();
    if lines.len() > 1 && is_blank(&lines[0]) {
        lines.remove(0);
    }
    lines.pop_if(|line| is_blank(line));

    let shared = lines
        .iter()
        .filter(|line| !is_blank(line))
        .map(|line| indentation(line))
        .reduce(|shared, other| {
            &shared[..shared.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()]
        })
        .map_or(0, str::len);
    lines.iter().map(|line| &line[shared.min(line.len())..]).collect::<Vec<_>>().join("\n")
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
