//! Finds the placeholders in a rule's `message`.

use crate::syntax::{Kind, Pair, PairsExt, name, parse_flat, span};
use crate::{MessagePart, Span, Spanned, Text, Value, ValueKind};

/// Only `{word.word}` and `{$VAR.word}` are placeholders, so a message may quote code such as
/// `interface{}` as it is. `{{name}}` gives the text `{name}`.
pub fn parse_message(message: &Text) -> Vec<MessagePart> {
    let mut parts = Vec::new();
    for piece in parse_flat(Kind::message, &message.value) {
        let text = match (piece.as_rule(), piece.as_str()) {
            (Kind::shown, _) => {
                parts.push(MessagePart::Value(placeholder(piece, message)));
                continue;
            }
            (Kind::escaped, text) => &text[1..text.len() - 1],
            (_, text) => text,
        };
        match parts.last_mut() {
            Some(MessagePart::Text(before)) => before.push_str(text),
            _ => parts.push(MessagePart::Text(text.to_owned())),
        }
    }
    parts
}

fn placeholder(pair: Pair, message: &Text) -> Value {
    let locate = |text: Text| Spanned { span: in_item(text.span, message), ..text };
    let span = in_item(span(&pair), message);
    let mut parts = pair.into_inner();
    let variable = parts.take_if(Kind::variable).map(name).map(locate);
    let steps = parts.map(name).map(locate).collect();
    Spanned { value: ValueKind::Path { variable, steps }, span }
}

/// Offsets in the decoded text carry over only if decoding took off nothing but two quotes.
fn in_item(span: Span, message: &Text) -> Span {
    let Span { start, end } = message.span;
    if end == start + message.value.len() + 2 {
        Span { start: start + 1 + span.start, end: start + 1 + span.end }
    } else {
        message.span
    }
}
