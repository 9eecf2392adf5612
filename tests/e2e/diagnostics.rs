//! What a rule's author reads after each mistake. A snapshot has the source above the output.

use crate::support::Sandbox;

/// What `rule-check` says of a file, which must include a diagnostic with this code.
fn output(source: &str, code: &str) -> String {
    let output =
        Sandbox::folder().write("team.rules", source).noticer(&["rule-check", "team.rules"]);
    assert!(output.stderr.lines().any(|line| line == code), "no {code} in:\n{}", output.stderr);
    format!("{}{}exit {}", output.stderr, output.stdout, output.code)
}

/// A Python rule that is complete but for its `match` and its examples.
fn rule(clauses: &str) -> String {
    format!(
        "rule r {{\n  tier mechanical\n  languages python\n  {clauses}\n  message \"Found.\"\n}}\n"
    )
}

macro_rules! mistakes {
    ($($name:ident, $code:literal: $source:expr;)*) => {$(
        #[test]
        fn $name() {
            let source: &str = &$source;
            let snapshot = format!("{source}\n----\n{}", output(source, $code));
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(snapshot) });
        }
    )*};
}

mistakes! {
    misspelt_clause, "syntax": rule("mach call");
    and_mixed_with_or, "mixed-operators": rule("match call where async and empty or logs");
    misspelt_word, "unknown-word": rule("match function where asinc");
    unfinished_definition_of_a_used_word, "syntax":
        format!("define risky = call where name ==\n{}", rule("match risky"));
    word_of_another_language, "word-not-in-language":
        format!("define spawn for go = node \"go_statement\"\n{}", rule("match spawn"));
    suffix_for_a_language, "unknown-language": rule("match call").replace("python", "py");
    unsupported_language, "unknown-language": rule("match call").replace("python", "cobol");
    misspelt_node_kind, "unknown-kind": rule("match node \"if_statment\"");
    misspelt_value, "unknown-value": rule("match call where nmae == \"f\"");
    misspelt_field, "unknown-value": rule("match branch where field.conditon has call");
    unfinished_pattern, "bad-pattern": rule("match `eval($$$`");
    pattern_of_no_language, "bad-pattern":
        rule("match `eval($$$ ]`").replace("  languages python\n", "");
    misspelt_kind_in_query, "bad-query": rule("match query \"(cal) @match\"");
    misspelt_field_in_query, "bad-query": rule("match query \"(call functon: (_)) @match\"");
    query_without_match, "bad-query": rule("match query \"(call) @site\"");
    unclosed_regex_group, "bad-regex": rule("match call where name matches /(get|set/");
    unclosed_glob_braces, "bad-glob": rule("files \"*.{py,pyi\"\n  match call");
    words_in_a_cycle, "cyclic-definition":
        "define risky = call where has unsafe\ndefine unsafe = call where inside risky\n";
    misspelt_variable, "unbound-variable": rule("match `eval($CODE)` where $CDOE is string");
    variable_bound_under_not, "unbound-variable":
        rule("match call where not has `f($X)` and $X is string");
    variable_bound_in_one_arm, "partly-bound-variable":
        rule("match (`f($X)` or `g()`) where $X is string");
    number_compared_with_string, "wrong-type": rule("match function where lines == \"long\"");
    strings_put_in_order, "wrong-type": rule("match function where name < \"m\"");
    number_matched_as_text, "wrong-type": rule("match function where lines matches /1/");
    step_from_a_number, "wrong-type": rule("match function where lines.name == \"f\"");
    change_used_as_a_value, "wrong-type": rule("match function where change == \"f\"");
    two_rules_with_one_id, "repeated-id": rule("match call") + &rule("match loop");
    word_defined_twice, "repeated-definition": "define risky = call\ndefine risky = loop\n";
    builtin_word_defined, "reserved-word": "define hunk = call\n";
    second_match, "repeated-clause": rule("match call\n  match loop");
    no_tier, "missing-clause": rule("match call").replace("  tier mechanical\n", "");
    ask_on_mechanical_rule, "tier-conflict": rule("match call\n  ask \"Is it bad?\"");
    verdict_on_mechanical_rule, "tier-conflict": rule("match call\n  confirms \"f()\"");
    judgment_without_ask, "tier-conflict": rule("match call").replace("mechanical", "judgment");
    fix_of_removed_code, "bad-fix": rule("match removed call\n  fix `f()`");
    match_of_a_negation, "no-anchor": rule("match not call");
    two_things_at_once, "never-matches": rule("match call and loop");
    negated_value_that_may_be_absent, "absent-under-not": rule(
        "match function where not name == \"f\"\n  flags \"def g(): pass\"\n  passes \"def f(): pass\""
    ).replace("python", "javascript").replace("def ", "function ").replace(": pass", " {}");
    several_mistakes_in_one_file, "unknown-word": [
        rule("match cal"),
        rule("mach call").replace("rule r", "rule s"),
        rule("match node \"lop\" where name matches /(/").replace("rule r", "rule t"),
    ].concat();
    example_missed, "miss": rule("match `eval($$$)`\n  flags \"exec(x)\"\n  passes \"f(x)\"");
    example_in_a_language_left_out, "miss":
        rule("match `eval($$$)`\n  flags javascript \"eval(x)\"\n  passes \"f(x)\"");
    example_matched_falsely, "false-match":
        rule("match `eval($$$)`\n  flags \"eval(x)\"\n  passes \"y = eval('1')\"");
    example_that_does_not_parse, "bad-example":
        rule("match `eval($$$)`\n  flags \"eval(x\"\n  passes \"f(x)\"");
    diff_example_without_signs, "bad-example":
        rule("match `eval($$$)`\n  flags diff \"eval(x)\"\n  passes \"f(x)\"");
    no_examples, "missing-example": rule("match call");
}

const EXAMPLES: &str = "flags \"f()\"\n  passes \"x\"";

fn passes(source: &str) {
    Sandbox::folder().write("team.rules", source).noticer(&["rule-check", "team.rules"]).exits(0);
}

#[test]
fn rule_file_over_one_mebibyte() {
    let rule = rule(&format!("match call\n  {EXAMPLES}"));
    let padded = |size: usize| format!("{rule}#{}", "-".repeat(size - rule.len() - 1));
    passes(&padded(1 << 20));
    insta::assert_snapshot!(output(&padded((1 << 20) + 1), "too-large"));
}

#[test]
fn predicate_nested_too_deep() {
    let nested = |depth: usize| {
        rule(&format!("match {}call{}\n  {EXAMPLES}", "(\n".repeat(depth), ")".repeat(depth)))
    };
    passes(&nested(60));
    insta::assert_snapshot!(output(&nested(65), "too-deep"));
    assert!(output(&nested(10_000), "too-deep").ends_with("exit 1"));
}

#[test]
fn words_chained_too_deep() {
    let chain = |depth: usize| {
        let links = (0..depth).map(|at| format!("define w{at} = w{}\n", at + 1));
        let rule = rule(&format!("match w0\n  {EXAMPLES}"));
        format!("{}define w{depth} = node \"call\"\n{rule}", links.collect::<String>())
    };
    passes(&chain(60));
    insta::assert_snapshot!(output(&chain(65), "too-deep"));
}
