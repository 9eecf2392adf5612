//! Placeholders in messages.

use noticer_grammar::*;

use crate::outline;

/// A placeholder shows as `<value@the text at its span>`, and `|` stands between parts.
#[track_caller]
fn check(literal: &str, expected: &str) {
    let text = format!("rule r {{ message {literal} }}");
    let Ok(Item::Rule(rule)) = parse_item(&text) else { panic!("not a rule: {text}") };
    let Clause::Message(message) = &rule.clauses[0].value else { panic!("not a message") };
    let parts = parse_message(message).into_iter().map(|part| match part {
        MessagePart::Text(text) => text,
        MessagePart::Value(value) => {
            format!("<{}@{}>", outline::value(&value), &text[value.span.start..value.span.end])
        }
    });
    assert_eq!(parts.collect::<Vec<_>>().join("|"), expected);
}

#[test]
fn values_and_variables() {
    check(r#""é {name} {$X.type}{$$$XS}""#, "é |<.name@name>| |<$X.type@$X.type>|<$XS@$$$XS>");
    check(r#"" # {target.path}""#, " # |<.target.path@target.path>");
    check(r#""""#, "");
}

#[test]
fn other_braces_are_text() {
    check(
        r#""interface{} { a } {a b} {$x} {a.} {{}} {""#,
        "interface{} { a } {a b} {$x} {a.} {{}} {",
    );
    check(r#""a {{name}} b""#, "a {name} b");
    check(r#""{{name}""#, "{|<.name@name>");
}

#[test]
fn escapes_widen_the_span_to_the_string() {
    check(r#""\t{name}""#, "\t|<.name@\"\\t{name}\">");
}
