//! Which deleted and added files are paired.

use noticer_change::Change;

use crate::sandbox::{names, text};

fn change(base: &[(&str, &str)], head: &[(&str, &str)]) -> Change {
    let side = |files: &[(&str, &str)]| {
        files.iter().map(|(path, text)| (path.to_string(), text.replace('|', "\n"))).collect()
    };
    Change::in_memory(side(base), side(head))
}

#[test]
fn equal_files_are_in_the_snapshots_only_and_a_copy_is_new() {
    let change = change(&[("a", "1")], &[("a", "1"), ("b", "1")]);
    assert_eq!(names(&change), ["+b"]);
    assert_eq!(change.base.read("a", true), text("1"));
    assert_eq!(change.head.paths().unwrap(), ["a", "b"]);
}

#[test]
fn half_of_the_bytes_must_be_in_equal_lines() {
    let base = [("old", "a = 1|bbb")];
    assert_eq!(names(&change(&base, &[("new", "\ta=1||ccc")])), ["old -> new"]);
    assert_eq!(names(&change(&base, &[("new", "a = 1|cccc")])), ["+new", "-old"]);
}

#[test]
fn equal_content_beats_the_same_name_which_beats_likeness() {
    let head = [("new/x", "1|2|3|4")];
    let pairs = |other| names(&change(&[("a", other), ("old/x", "1|2|8|9")], &head));
    assert_eq!(pairs("1|2|3|4"), ["a -> new/x", "-old/x"]);
    assert_eq!(pairs("1|2|3|5"), ["-a", "old/x -> new/x"]);
    let twins = change(&[("a/x", "1"), ("b/y", "1")], &[("c/y", "1"), ("d/x", "1")]);
    assert_eq!(names(&twins), ["b/y -> c/y", "a/x -> d/x"]);
}

#[test]
fn ten_thousand_files_with_one_header_find_their_own_partners() {
    let side = |side: &str| {
        let file = |n| (format!("{side}{n}"), format!("the licence of them all\nid {n}\n{side}\n"));
        (0..10_000).map(file).collect()
    };
    let change = Change::in_memory(side("a"), side("b"));
    assert_eq!(change.files.len(), 10_000);
    for file in change.files {
        assert_eq!(file.base.unwrap()[1..], file.head.unwrap()[1..]);
    }
}
