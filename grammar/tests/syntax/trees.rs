//! What well-formed items parse to.

use noticer_grammar::*;

use crate::outline;

#[track_caller]
fn check_item(text: &str, expected: &str) {
    assert_eq!(outline::item(&parse_item(text).unwrap()), expected);
}

#[track_caller]
fn check(predicate: &str, expected: &str) {
    check_item(&format!("define w = {predicate}"), &format!("define w [] {expected}"));
}

#[track_caller]
fn check_string(literal: &str, expected: &str) {
    check_item(&format!("rule r {{ ask {literal} }}"), &format!("rule r: ask {expected}"));
}

fn rule(text: &str) -> Rule {
    let Ok(Item::Rule(rule)) = parse_item(text) else { panic!("not a rule: {text}") };
    rule
}

#[test]
fn clauses() {
    check_item(
        "rule r { tier mechanical tier judgment tier judgment deep severity note shadow }",
        "rule r: tier mechanical; tier judgment; tier judgment deep; severity note; shadow",
    );
    check_item(
        r#"rule r { languages go, rust files "a", "!b" message "m" source "s" fix `f($X)` }"#,
        "rule r: languages go rust; files a !b; message m; source s; fix f($X)",
    );
    check_item(
        "rule r { match changed file match removed test match changed-thing }",
        "rule r: Changed file; Removed test; Introduced changed-thing",
    );
    check_item(
        r#"rule r { flags go "a" passes diff "b" confirms go diff "c" dismisses "d" }"#,
        "rule r: flags [go] diff=false a; passes [] diff=true b; confirms [go] diff=true c; \
         dismisses [] diff=false d",
    );
}

#[test]
fn any_word_names_a_rule() {
    for id in ["rule", "not", "match", "2fa-bypass", "_x"] {
        check_item(&format!("rule {id} {{}}"), &format!("rule {id}: "));
    }
}

#[test]
fn definitions() {
    check_item("extend catch block for go, rust = call", "extend catch [go rust] call");
    check_item("define block = block block", "define block [] block");
}

#[test]
fn structure() {
    check("a and not b and (c or d)", "(and a (not b) (or c d))");
    check("catch block neither a, b nor c", "(refine catch (neither a b c))");
    check("a or b as $F where c and d", "(refine (or a b) as F (and c d))");
    check("a as $$$ALL", "(refine a as ALL)");
    check("neither neither a nor b nor c and d", "(and (neither (neither a b) c) d)");
    check(r#"node "k" or query "(q) @match""#, "(or node:k query:(q) @match)");
}

#[test]
fn relations() {
    check("locally has a", "(has/Locally a)");
    check("not directly precedes `f()`", "(not (precedes/Directly <f()>))");
    check("$A.parent is (a where b)", "($A.parent is/Anywhere (refine a b))");
    check("inside a or body follows b", "(or (inside/Anywhere a) (.body follows/Anywhere b))");
}

#[test]
fn comparisons() {
    for operator in ["==", "!=", "<", "<=", ">", ">="] {
        check(&format!("arity{operator}-0.5"), &format!("(.arity {operator} -0.5)"));
    }
    check("count(a where b) > count(c)", "(count[(refine a b)] > count[c])");
    check("callee == $F.name", "(.callee == $F.name)");
    check(r#"name in ["a", 2,]"#, r#"(.name in "a" 2)"#);
    check(r#"target.path like "ui/**""#, "(.target.path like ui/**)");
    check("before exists and type known", "(and (.before exists) (.type known))");
}

#[test]
fn words_that_resemble_keywords() {
    check("is-async or notable or insider or index", "(or is-async notable insider index)");
    check("count or node or query or source", "(or count node query source)");
    check(r#"message == "a" and count > node"#, r#"(and (.message == "a") (.count > .node))"#);
    check("field.in.not exists", "(.field.in.not exists)");
}

#[test]
fn regexes() {
    check(r"text matches /a\/b#\d/i", r"(.text ~i a/b#\d)");
    check(r"text matches /[\\/]\\/", r"(.text ~ [\\/]\\)");
    check("text matches /[[:alpha:]/][]/]/", "(.text ~ [[:alpha:]/][]/])");
}

#[test]
fn code_patterns() {
    check("``tag`x` ``", "<tag`x`>");
    check("``tag`x```", "<tag`x`>");
    check("`\n    if $X:\n        pass # no\n  `", "<if $X:\n    pass # no>");
}

#[test]
fn escapes() {
    check_string(r#""\n\t\r\"\\\0\u{e9}#""#, "\n\t\r\"\\\0é#");
    check_string(r#""""#, "");
}

#[test]
fn raw_strings() {
    check_string(r#""""f("\d")""""#, r#"f("\d")"#);
    check_string(r#"""""a" == "b"""""#, r#""a" == "b""#);
    check_string(r#""""""""#, "");
    check_string("\"\"\"\n     try:\n    -    raise\n  \"\"\"", " try:\n-    raise");
    check_string("\"\"\"\n    a\n\n  \n     \n    b\n\n\"\"\"", "a\n\n\n \nb\n");
    check_string("\"\"\"\n \ta\n  b\n\"\"\"", "\ta\n b");
}

#[test]
fn descriptions() {
    let text = "## Not this.\n\n## One\n  ## two.\n##\n##\n## Three.\nrule r {\n ## Nor this.\n}";
    assert_eq!(rule(text).description, "One two.\n\nThree.");
}

#[test]
fn spans_leave_out_layout_and_enclosing_parentheses() {
    let text = "rule r { tier judgment # a\n match ( has (call) # b\n ) as $X # c\n }";
    let at = |span: Span| &text[span.start..span.end];
    let rule = rule(text);
    assert_eq!(at(rule.id.span), "r");
    assert_eq!(at(rule.clauses[0].span), "tier judgment");
    let Clause::Match(_, whole) = &rule.clauses[1].value else { panic!() };
    assert_eq!(at(whole.span), "( has (call) # b\n ) as $X");
    let PredicateKind::Refined { subject, binding: Some(binding), .. } = &whole.value else {
        panic!()
    };
    assert_eq!(at(subject.span), "has (call)");
    assert_eq!(at(binding.span.to(subject.span)), "has (call) # b\n ) as $X");
}

#[test]
fn severities_read_back() {
    for severity in [Severity::Note, Severity::Warning, Severity::Error] {
        assert_eq!(severity.to_string().parse(), Ok(severity));
    }
    let error = "fatal".parse::<Severity>().unwrap_err();
    assert_eq!(error, "expected `error`, `warning` or `note`, found `fatal`");
}
