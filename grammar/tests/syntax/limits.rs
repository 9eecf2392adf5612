//! Input that is deep, huge or arbitrary. A parser that is not linear would hang on these.

use noticer_grammar::*;
use proptest::prelude::*;

const NESTINGS: [(&str, &str); 7] = [
    ("(", ")"),
    ("has (a where b and ", ")"),
    ("count(", ") > 1"),
    ("a == count(", ")"),
    ("not ", ""),
    ("neither a nor ", ""),
    ("neither ", " nor a"),
];

#[track_caller]
fn check(predicate: &str, expected: Result<(), SyntaxErrorKind>) {
    let result = parse_item(&format!("define w = {predicate}"));
    assert_eq!(result.map(drop).map_err(|error| error.kind), expected, "{predicate:.80}");
}

#[test]
fn nesting_stops_at_the_limit() {
    for (open, close) in NESTINGS {
        let nest = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        check(&nest(MAX_DEPTH), Ok(()));
        check(&format!("{0} and {0}", nest(MAX_DEPTH)), Ok(()));
        check(&nest(MAX_DEPTH + 1), Err(SyntaxErrorKind::TooDeep));
        check(&nest(100_000), Err(SyntaxErrorKind::TooDeep));
    }
}

#[test]
fn a_deep_mistake_does_not_backtrack() {
    for (open, _) in NESTINGS {
        check(&format!("{}?", open.repeat(MAX_DEPTH)), Err(SyntaxErrorKind::Unexpected));
    }
}

#[test]
fn length_is_not_depth() {
    check(&["not (a)"; 2_000].join(" or "), Ok(()));
}

#[test]
fn junk_is_one_error() {
    for piece in ["{", "/[", "/[[:a", "\"\\", "`\n", "$", "/\n", "## a\n.", "a "] {
        let source = piece.repeat(100_000 / piece.len());
        let ranges = split(&source);
        assert_eq!(ranges.len(), 1, "{piece:?}");
        let error = parse_item(&source[ranges[0].clone()]).unwrap_err();
        assert_eq!(error.kind, SyntaxErrorKind::Unexpected);
    }
}

proptest! {
    #[test]
    fn ranges_and_errors_stay_inside_the_text(
        source in r#"(rule r \{|define w =|match|ask|not|a|has|matches|\$X|##|"""|\\u\{|\\|[ \n"`/(){}\[\],.é]| ){0,24}"#
    ) {
        let mut end = 0;
        for range in split(&source) {
            prop_assert!(end <= range.start && range.start < range.end);
            end = range.end;
            let text = &source[range];
            if let Err(SyntaxError { span, .. }) = parse_item(text) {
                prop_assert!(text.get(span.start..span.end).is_some());
            }
        }
    }
}
