//! What reading a file gives.

use noticer_change::{Content, MAX_SOURCE_BYTES, decode};
use rayon::prelude::*;

use crate::sandbox::*;

#[test]
fn decoding_follows_the_mark_and_keeps_a_lone_carriage_return() {
    assert_eq!(decode(b"\xEF\xBB\xBFa\r\nb\rc\xE9"), "a\nb\rc\u{FFFD}");
    assert_eq!(decode(b"\xFF\xFEa\0\r\0\n\0"), "a\n");
    assert_eq!(decode(b"\xFE\xFF\0a"), "a");
}

#[test]
fn disk_and_git_classify_files_alike() {
    let repo = Sandbox::git(&format!(
        r"printf 'a\0' > nul; printf '\377\376a\0' > utf16; ln -s nul link
        (yes | head -c 8192; printf '\0') > late-nul; truncate -s 17M huge-binary
        yes | head -c {MAX_SOURCE_BYTES} > largest; (cat largest; echo) > huge; git add -A"
    ));
    for selection in [WORKING_TREE, STAGED] {
        let head = repo.change(selection).head;
        assert_eq!(head.read("huge", false), Content::TooLarge);
        assert_eq!(head.read("huge-binary", false), Content::Binary);
        assert_eq!(head.read("huge-binary", true), Content::TooLarge);
        assert_eq!(head.read("nul", false), Content::Binary);
        assert_eq!(head.read("nul", true), text("a\0"));
        assert_eq!(head.read("utf16", false), text("a"));
        assert_eq!(head.read("link", true), Content::Symlink);
        assert_eq!(head.read("absent", true), Content::Missing);
        assert!(matches!(head.read("late-nul", false), Content::Text(_)));
        assert!(matches!(head.read("largest", false), Content::Text(_)));
    }
}

#[test]
fn only_regular_files_below_the_root_are_opened() {
    let repo = Sandbox::git(
        "mkdir sub; echo 1 > sub/a; echo 2 > pipe; commit
        mv sub ../outside; ln -s ../outside sub; rm pipe; mkfifo pipe",
    );
    let change = repo.change(WORKING_TREE);
    assert_eq!(names(&change), ["pipe", "+sub", "-sub/a"]);
    assert!(matches!(change.head.read("pipe", true), Content::Unreadable(_)));
    assert_eq!(change.head.read("sub/a", true), Content::Missing);
    assert_eq!(change.head.read("../outside/a", true), Content::Missing);
}

#[test]
fn a_changed_file_that_is_lost_is_unreadable() {
    let repo = Sandbox::git("echo 1 > a; commit; echo 2 > a");
    let change = repo.change(WORKING_TREE);
    repo.sh("rm a .git/objects/$(git rev-parse HEAD:a | sed 's,..,&/,')");
    assert!(matches!(change.head.read("a", true), Content::Unreadable(_)));
    assert!(matches!(change.base.read("a", true), Content::Unreadable(_)));
}

#[test]
fn threads_share_a_snapshot() {
    let repo = Sandbox::git("for n in $(seq 200); do echo $n > $n; done; git add -A");
    let change = repo.change(STAGED);
    assert_eq!(change.files.len(), 200);
    change.files.par_iter().for_each(|file| {
        assert_eq!(change.head.read(file.path(), true), text(&format!("{}\n", file.path())));
    });
}
