//! Where a file's items start and end.

use noticer_grammar::split;

/// `marked` is the file with each expected range between `«` and `»`.
#[track_caller]
fn check(marked: &str) {
    let mut source = marked.replace(['«', '»'], "");
    for range in split(&source).into_iter().rev() {
        source.insert(range.end, '»');
        source.insert(range.start, '«');
    }
    assert_eq!(source, marked);
}

#[test]
fn items_end_at_their_last_token() {
    check("");
    check("# only a comment");
    check("«rule a {}» # x\n«define b =\n # y\n c» # z\n\n«extend d = e»\n");
    check("«rule a {}» «define b = c» «rule d {}»«rule e {}»");
}

#[test]
fn only_descriptions_directly_above_belong() {
    check("«## a\n  ## b\n  rule r {}»");
    check("## a\n\n# b\n«## c\ndefine d = e»\n«## f\nrule r {}»");
    check("## a\n# b\n«rule r {}»");
    check("«rule q {}» ## trailing\n«rule r {}»");
}

#[test]
fn literals_hide_keywords_and_braces() {
    check("«rule a { ask \"\\\"} rule b\" ask \"\"\"\nrule c {\n\"\"\"\" }» «rule d {}»");
    check("«define a = `\nrule b {` or ``\nrule ` c`` or x matches /[/] rule \"{/» «rule d {}»");
    check("«rule a { # } rule b {\n}»");
}

#[test]
fn keywords_as_names_start_nothing() {
    check("«rule rule {}» «rule define { match extend }» «define a = $X.rule exists»");
    check("«define a = rule-like or rules»");
}

#[test]
fn a_broken_item_spares_the_next() {
    check("«rule a { tier»\n«## b\nrule b {}» «rule c {}»");
    check("«rule a { ask \"oops }»\n«rule b { ask \"\"\" }»\n«rule c { match ` }»\n«rule d {}»");
    check("«rule»\n«rule b {}»");
}

#[test]
fn stray_text_gets_a_range() {
    check("«rul a { tier } x» «rule b {}» «} é»\n«define c = d»");
}
