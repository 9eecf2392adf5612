//! Changes given as patches, mostly checked against what git says of the same change.

use noticer_change::{Content, Error, Selection};

use crate::sandbox::*;
use crate::selections::{BASE, EDIT};

fn patch(text: &str) -> Selection {
    Selection::Patch(text.into())
}

#[test]
fn every_form_of_a_git_patch_gives_the_staged_change() {
    let repo = Sandbox::git(&[BASE, EDIT, "git add -A"].join("\n"));
    let expected = everything(&repo.change(STAGED));
    for command in [
        "git diff --cached",
        "git diff --cached -U0",
        "git diff --cached --binary --stat",
        "git diff --cached --text --no-renames",
        "git diff --cached --no-prefix",
        "git diff --cached --src-prefix=old/tree/ --dst-prefix=new/",
        "git -c diff.mnemonicPrefix=true -c core.quotePath=false diff --cached",
        "git -c diff.suppressBlankEmpty=true diff --cached",
        r"git diff --cached | sed 's/$/\r/'",
        r"printf '\357\273\277'; git diff --cached | head -c -1",
    ] {
        let change = repo.change_in("sub", Selection::Patch(repo.sh(command)));
        let change = change.unwrap_or_else(|error| panic!("{command}: {error}"));
        assert_eq!(everything(&change), expected, "{command}");
    }
}

#[test]
fn a_series_of_mails_is_undone_from_its_end() {
    let repo = Sandbox::git(
        r"seq 30 > a; echo back > again; commit; git tag base
        sed -i 3d a; echo brief > brief; rm again; commit $'quotes\n\n--- a/x\n+++ b/x\n@@ -1 +1 @@'
        mv a b; echo 31 >> b; rm brief; commit
        sed -i 4d b; echo other > a; echo forth > again; commit",
    );
    let change = repo.change(Selection::Patch(repo.sh("git format-patch --stdout base")));
    assert_eq!(names(&change), ["+a", "again", "a -> b"]);
    assert_eq!(everything(&change).1, everything(&repo.change(commits("base", "HEAD"))).1);
}

#[test]
fn stated_renames_are_kept_and_copies_are_new() {
    let repo = Sandbox::git(
        "seq 100 > a; seq 200 300 > b; commit; (seq 30; seq 900 950) > c; rm a; cp b d; git add -A",
    );
    let change = repo.change(Selection::Patch(repo.sh("git diff --cached -C10% -C10%")));
    assert_eq!(names(&change), ["a -> c", "+d"]);
}

#[test]
fn plain_diffs_need_no_git() {
    let folder = Sandbox::plain(
        r"mkdir sub; seq 9 > 'sub/a b'; echo gone > gone; printf '\0a' > binary; cp -r . ../old
        sed -i 5d 'sub/a b'; rm gone; echo new > sub/new; printf '\0b' > binary",
    );
    let change = folder.change(Selection::Patch(folder.sh("cd ..; diff -ruN old project || :")));
    assert_eq!(names(&change), ["binary", "-gone", "sub/a b", "+sub/new"]);
    assert_eq!(change.base.read("gone", true), text("gone\n"));
    for command in
        ["diff -u '../old/sub/a b' './sub/a b'", "diff -u - 'sub/a b' < '../old/sub/a b'"]
    {
        let change = folder.change(Selection::Patch(folder.sh(&format!("{command} || :"))));
        assert_eq!(names(&change), ["sub/a b"]);
        assert_eq!(change.base.read("sub/a b", true), text("1\n2\n3\n4\n5\n6\n7\n8\n9\n"));
    }
}

#[test]
fn a_utf16_patch_fits_a_crlf_file_at_an_offset() {
    let folder = Sandbox::plain(r"printf 'extra\r\n1\r\né\r\n3\r\n' > a");
    let saved = "\u{FEFF}--- a/a\r\n+++ b/a\r\n@@ -1,3 +1,3 @@\r\n 1\r\n-2\r\n+é\r\n 3\r\n";
    let saved = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        folder.change(Selection::Patch(saved)).base.read("a", true),
        text("extra\n1\n2\n3\n")
    );
}

#[test]
fn text_that_git_called_binary_is_new() {
    let repo = Sandbox::git("echo '* -diff' > .git/info/attributes; seq 2 > a; commit; seq 3 > a");
    let change = repo.change(Selection::Patch(repo.sh("git diff")));
    assert_eq!(names(&change), ["+a"]);
    assert_eq!(change.base.read("a", true), Content::Missing);
}

#[test]
fn a_submodule_need_not_be_checked_out_and_a_huge_file_is_not_loaded() {
    let folder = Sandbox::plain("mkdir lib; yes | head -c 17M > huge");
    let change = folder.change(patch(
        "diff --git a/lib b/lib\nindex 1..2 160000\n--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n\
         -Subproject commit 1\n+Subproject commit 2\n--- a/huge\n+++ b/huge\n@@ -1 +1 @@\n-n\n+y\n",
    ));
    assert_eq!(names(&change), ["huge", "lib"]);
    for side in [change.base, change.head] {
        assert_eq!(side.read("lib", true), Content::Submodule);
        assert_eq!(side.read("huge", true), Content::TooLarge);
    }
}

#[test]
fn a_patch_that_is_not_applied_is_refused_by_file_and_line() {
    let folder =
        Sandbox::plain("seq 4 > a; mkdir ../outside; seq 1 > ../outside/a; ln -s ../outside link");
    for (text, path, line) in [
        ("--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n", "a", 2),
        ("--- a/a\n+++ b/a\n@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n", "a", 1),
        ("--- a/a\n+++ b/a\n@@ -1,4 +1,3 @@\n 1\n 2\n 3\n-4\n", "a", 4),
        ("--- a/a\n+++ b/a\n@@ -9 +8,0 @@\n-9\n", "a", 9),
        ("--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+1\n", "a", 2),
        ("--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n", "a", 1),
        ("--- /dev/null\n+++ b/absent\n@@ -0,0 +1 @@\n+1\n", "absent", 1),
        ("diff --git a/link/a b/link/a\nold mode 100644\nnew mode 100755\n", "link/a", 1),
    ] {
        let expected = Error::PatchNotApplied { path: path.into(), line };
        assert_eq!(folder.error_in(".", patch(text)), expected, "{text}");
    }
}

#[test]
fn input_that_is_no_usable_patch_is_refused() {
    let folder = Sandbox::plain("seq 4 > a");
    assert_eq!(folder.change(patch("")).files, []);
    assert_eq!(folder.change(patch(" \n")).files, []);
    for (text, says) in [
        ("hello\n", "names no file"),
        ("diff --cc a\n", "line 1 of the patch is a combined diff"),
        (
            "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n 1\n",
            "line 3 of the patch starts a hunk that is trunc",
        ),
        ("--- a/a\n+++ b/a\n", "should be a hunk header"),
        ("--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+1\n+2\n", "beyond its hunk's count"),
        ("Only in new: b\n", "diff -ruN"),
        ("--- a/../a\n+++ b/../a\n@@ -0,0 +1 @@\n+1\n", "../a, which is outside the root"),
        ("--- /dev/null\n+++ /a\n@@ -0,0 +1 @@\n+1\n", "/a, which is outside the root"),
    ] {
        let message = folder.error_in(".", patch(text)).to_string();
        assert!(message.contains(says), "{message}");
    }
}
