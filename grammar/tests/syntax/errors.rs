//! What a rule's author reads about each mistake.

use noticer_grammar::parse_item;

/// Each item with its error's span between `«` and `»`, and the error below it.
fn check(items: &[&str]) -> String {
    let explain = |text: &&str| {
        let error = parse_item(text).expect_err(text);
        let mut marked = text.to_string();
        marked.insert(error.span.end, '»');
        marked.insert(error.span.start, '«');
        let help = error.help.map(|help| format!("  help: {help}\n")).unwrap_or_default();
        format!("{marked}\n  {:?}: {}\n{help}", error.kind, error.message)
    };
    items.iter().map(explain).collect::<Vec<_>>().join("\n")
}

#[test]
fn misspellings() {
    insta::assert_snapshot!(check(&[
        "rul r {}",
        r#"rule r { match call mesage "m" }"#,
        "rule r { banana }",
        "rule r { tier judgement }",
        "rule r { tier judgment dep }",
        "rule r { severity warn }",
        "rule r { severity Error }",
        "rule r { match call wehre async }",
        "define w = locally insde loop",
    ]));
}

#[test]
fn missing_parts() {
    insta::assert_snapshot!(check(&[
        "rule {}",
        "rule r tier",
        "rule r { shadow",
        r#"rule r { match call where message "m" }"#,
        "rule r { languages go, match call }",
        "rule r { flags }",
        "define has = a",
        "define w call",
        "define w = (a",
        "define w = a b",
        "define w = neither a, b",
        "define w = $X",
        "define w = count(a)",
        "define w = a. == 1",
        "define w = a ==",
        "define w = a in []",
        "define w = has and",
    ]));
}

#[test]
fn habits_from_other_languages() {
    insta::assert_snapshot!(check(&[
        "define w = a and b or c",
        "define w = a && b",
        "define w = !a",
        "define w = name = 1",
        "define w = name == 'a'",
        "define w = name not in [1]",
        "define w = a where b where c",
        "define w = a as $x",
        r#"define w = name matches "a""#,
        r#"rule r { fix "a" }"#,
        "// a comment",
        "define w = a\u{a0}",
    ]));
}

#[test]
fn broken_literals() {
    insta::assert_snapshot!(check(&[
        "rule r { ask \"why?\n}",
        r#"rule r { ask """why?" }"#,
        "rule r { match `f( }",
        "rule r { match ``f(` }",
        "rule r { match `f(\n fix `g()` }",
        "define w = text matches /[a/",
        "define w = text matches /a/g",
        r#"rule r { ask "é\d" }"#,
        r#"rule r { ask "\u{d800}" }"#,
    ]));
}

#[test]
fn too_deep() {
    insta::assert_snapshot!(check(&[&format!("define w = {}a", "(".repeat(66))]));
}
