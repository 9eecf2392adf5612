//! The layout itself. That it keeps meaning is a property, tested end to end.

use noticer_grammar::{format, one_line};

#[track_caller]
fn formats(text: &str, expected: &str) {
    assert_eq!(format(text).unwrap(), expected);
    assert_eq!(format(expected).unwrap(), expected);
}

#[test]
fn a_clause_has_a_line_and_examples_a_paragraph() {
    formats(
        "rule a{tier\nmechanical\n\n\nmatch call where count ( loop )>-1 and $X . name in[1,2,]flags\"x\"}",
        "rule a {\n  tier mechanical\n  match call where count(loop) > -1 and $X.name in [1, 2]\n\n  flags \"x\"\n}\n",
    );
    formats(" \n", "");
}

#[test]
fn long_predicates_break_from_the_outside_in_and_lists_fill() {
    let (a, b) = ("a".repeat(50), format!("\"{}\"", "é".repeat(50)));
    formats(
        &format!("define w = x or (y where {a} and {a} and name in [{b}, {b}, {b}])"),
        &format!(
            "define w =\n  x\n  or (y\n    where {a}\n      and {a}\n      and name in [\n        {b}, {b},\n        {b}])\n"
        ),
    );
    let full = "a".repeat(120 - "define w = ".len());
    formats(&format!("define w =\n{full}"), &format!("define w = {full}\n"));
    formats(&format!("define w = {full}a"), &format!("define w =\n  {full}a\n"));
}

#[test]
fn comments_stay_with_what_they_are_about() {
    formats(
        "# File.\n\n\n## Loose.\n\n ## Word.\ndefine w = a or # A.\n# B.\nb # Last.\n# or c\n\nrule r { # R.\nmatch name in [1, 2 # Two.\n, 3]\n# End.\n} ## No description.\nrule s {}\n# Bye.",
        "# File.\n\n## Loose.\n\n## Word.\ndefine w =\n  a  # A.\n  # B.\n  or b  # Last.\n# or c\n\nrule r {  # R.\n  match name in [\n    1,\n    2,  # Two.\n    3]\n  # End.\n}  ## No description.\n\nrule s {\n}\n# Bye.\n",
    );
}

#[test]
fn short_definitions_share_a_paragraph_by_word_or_by_language() {
    formats(
        "define a = x\n\ndefine b = x define c for go = x\n## D.\ndefine d = x extend d = y define e = x",
        "define a = x\ndefine b = x\n\ndefine c for go = x\n\n## D.\ndefine d = x\nextend d = y\n\ndefine e = x\n",
    );
}

#[test]
fn a_literal_of_several_lines_moves_as_a_block() {
    formats(
        "rule r { flags \"\"\"\nif a:\n\tb  \n\n  \n# c\"\"\" }",
        "rule r {\n  flags \"\"\"\n    if a:\n    \tb  \n\n      \n    # c\n  \"\"\"\n}\n",
    );
}

#[test]
fn an_error_is_placed_in_the_file() {
    let text = "define a = b\nrule r { mesage \"x\" }";
    let span = format(text).unwrap_err().span;
    assert_eq!(&text[span.start..span.end], "mesage");
}

#[test]
fn one_line_drops_comments_and_layout() {
    assert_eq!(one_line("count ( a # b\n)in[ -1.5 ,\"#\", ]"), "count(a) in [-1.5, \"#\"]");
}
