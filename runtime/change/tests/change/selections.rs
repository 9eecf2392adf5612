//! Which files each selection holds, and what must make no difference to that.

use std::env;

use noticer_change::{Content, Error, Selection, Workspace};

use crate::sandbox::*;

pub const BASE: &str = r#"
    mkdir sub; echo same > sub/same; seq 20 > edited; seq 100 120 > moved; echo gone > gone
    echo run > mode; printf 'a\0b' > binary; ln -s edited link; echo file > retyped
    printf 'one\ntwo' > 'no end'; printf 'caf\351\n\nx\n' > 'é "q".py'; : > was-empty
    printf '\357\273\277a\r\nb\r\n' > windows; printf -- '-- x\n++ y\n' > dashes
    commit"#;
pub const EDIT: &str = r#"
    sed -i -e 2d -e s/18/new/ edited; mv moved 'sub/moved here'; echo 121 >> 'sub/moved here'
    rm gone was-empty; chmod +x mode; printf 'a\0c' > binary; ln -sf gone link
    ln -sf edited retyped; printf 'one\nthree' > 'no end'; printf 'y\351\n' >> 'é "q".py'
    printf '\357\273\277z\r\nb\r\n' > windows; printf -- '++ z\n++ y\n' > dashes
    echo new > 'sub/a b'; echo odd > $'bad\xff\tname'"#;

#[test]
fn all_selections_agree_whatever_git_is_set_to() {
    let settings = "echo edited > ../order; echo '* -diff' > .git/info/attributes
        for pair in diff.noprefix=true color.ui=always diff.external=false diff.renames=copies \
            diff.orderFile=../order diff.relative=true core.quotePath=false core.abbrev=4
        do git config ${pair%=*} ${pair#*=}; done";
    let repo = Sandbox::git(&[BASE, settings, EDIT].join("\n"));
    let change = repo.change_in("sub", WORKING_TREE).unwrap();
    assert_eq!(
        names(&change).join(", "),
        "+bad\u{FFFD}FF\tname, binary, dashes, edited, -gone, link, mode, no end, retyped, \
         +sub/a b, moved -> sub/moved here, -was-empty, windows, é \"q\".py"
    );
    assert_eq!(change.head.read("bad\u{FFFD}FF\tname", true), text("odd\n"));
    assert_eq!(change.base.read("windows", true), text("a\nb\n"));
    assert_eq!(change.base.read("sub/a b", true), Content::Missing);
    let expected = everything(&change);
    repo.sh("git add -A");
    assert_eq!(everything(&repo.change_in("sub", STAGED).unwrap()), expected);
    assert_eq!(everything(&repo.change(WORKING_TREE)), expected);
    repo.sh("commit");
    assert_eq!(everything(&repo.change_in("sub", commits("HEAD~", "HEAD")).unwrap()), expected);
}

#[test]
fn touched_files_are_unchanged_and_the_repository_is_not_written() {
    let repo = Sandbox::git(
        "seq 3 > a; seq 3 > crlf; ln -s a link; truncate -s 17M huge; commit
        git config core.autocrlf true; rm crlf; git checkout -q crlf
        touch -h -t 200101010000 a crlf link huge",
    );
    let state = || repo.sh("find .git -type f | sort | xargs cksum");
    let before = state();
    assert_eq!(repo.change(WORKING_TREE).files, []);
    assert_eq!(state(), before);
}

#[test]
fn a_file_removed_only_from_the_index_is_one_entry() {
    let repo = Sandbox::git("echo a > a; commit; git rm -q --cached a; echo b > a");
    let change = repo.change(WORKING_TREE);
    assert_eq!(names(&change), ["a"]);
    assert_eq!(change.base.read("a", true), text("a\n"));
}

#[test]
fn staged_reads_the_index() {
    let repo = Sandbox::git("commit; echo 1 > a; git add a; echo 2 > a; echo 3 > b; git add -N b");
    let change = repo.change(STAGED);
    assert_eq!(names(&change), ["+a"]);
    assert_eq!(change.head.read("a", true), text("1\n"));
    assert_eq!(names(&repo.change(WORKING_TREE)), ["+a", "+b"]);
}

#[test]
fn a_conflict_stops_staged_but_not_the_working_tree() {
    let repo = Sandbox::git(
        "echo 0 > a; commit; git checkout -qb other; echo 1 > a; commit
        git checkout -q main; echo 2 > a; commit; git merge other || echo merged > a",
    );
    assert_eq!(repo.error_in(".", STAGED), Error::Unmerged("a".into()));
    let change = repo.change(WORKING_TREE);
    assert_eq!(names(&change), ["a"]);
    assert_eq!(change.head.read("a", true), text("merged\n"));
    assert_eq!(change.head.paths().unwrap(), ["a"]);
}

#[test]
fn submodules_and_nested_repositories_are_single_entries() {
    let repo = Sandbox::git(
        "for name in dirty moved; do git init -q $name; (cd $name; echo 1 > f; commit); done
        commit; git config diff.ignoreSubmodules all
        echo 2 > dirty/f; (cd moved; commit); git init -q nested; echo 1 > nested/f",
    );
    let change = repo.change(WORKING_TREE);
    assert_eq!(names(&change), ["moved", "+nested"]);
    assert_eq!(change.base.read("moved", true), Content::Submodule);
    assert_eq!(change.head.read("nested", true), Content::Submodule);
    repo.sh("git add moved; git clone -q . ../clone");
    assert_eq!(names(&repo.change(STAGED)), ["moved"]);
    assert_eq!(
        repo.change_in("../clone", ALL).unwrap().head.read("moved", true),
        Content::Submodule
    );
}

#[test]
fn sparse_checkouts_partial_clones_and_linked_worktrees_change_nothing() {
    let repo = Sandbox::git(
        "mkdir in out; echo 1 > in/a; echo 2 > out/b; echo 3 > out/c; commit; git tag base
        echo 4 > in/a; echo 5 > out/b; commit; git config uploadpack.allowFilter true
        git clone -q --filter=blob:none file://$PWD ../partial; git worktree add -q ../linked
        git clone -q . ../sparse; git -C ../sparse sparse-checkout set --sparse-index in",
    );
    let selection = Selection::WorkingTree { base: Some("base".into()) };
    let expected = everything(&repo.change(selection.clone()));
    assert_eq!(expected.0, ["in/a", "out/b"]);
    for folder in ["../partial", "../linked/in", "../sparse"] {
        assert_eq!(everything(&repo.change_in(folder, selection.clone()).unwrap()), expected);
    }
}

/// Runs itself again as the hook.
#[test]
fn a_commit_hook_sees_what_is_being_committed() {
    if let Some(report) = env::var_os("HOOK_REPORT") {
        let change = Workspace::discover(".".as_ref()).unwrap().change(STAGED).unwrap();
        return std::fs::write(report, names(&change).join(" ")).unwrap();
    }
    let repo = Sandbox::git(&format!(
        r#"mkdir sub; echo 1 > a; echo 2 > sub/b; commit; git worktree add -q ../linked
        printf '#!/bin/sh\ncd sub && "{}" a_commit_hook_sees\n' > .git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit"#,
        env::current_exe().unwrap().display()
    ));
    let seen = |script| {
        let output = repo.sh(&format!("export HOOK_REPORT=$PWD/../seen; {script}; cat ../seen"));
        String::from_utf8(output).unwrap()
    };
    assert_eq!(seen("echo 3 > a; commit"), "a");
    assert_eq!(seen("echo 4 | tee a > sub/b; git add a; git commit -qm only sub/b"), "sub/b");
    assert_eq!(seen("cd ../linked; echo 5 > a; git commit -qam linked"), "a");
    let relative = "export GIT_DIR=.git GIT_INDEX_FILE=.git/other; git read-tree HEAD
        git rm -q --cached sub/b; .git/hooks/pre-commit > /dev/null";
    assert_eq!(seen(relative), "-sub/b");
}

#[test]
fn all_lists_the_same_files_with_and_without_git() {
    let folder = Sandbox::plain(
        "mkdir -p .noticer sub/deep; echo ignored > .gitignore; echo a > .ignore; mkfifo pipe
        touch a ignored sub/ignored sub/.hidden; ln -s sub link",
    );
    let expected = ["+.gitignore", "+.ignore", "+a", "+link", "+sub/.hidden"];
    assert_eq!(names(&folder.change_in("sub/deep", ALL).unwrap()), expected);
    assert_eq!(folder.error_in(".", STAGED), Error::NoRepository(folder.root.clone()));
    folder.sh("git init -q; touch deleted; git add a deleted; git commit -qm a; rm deleted");
    assert_eq!(names(&folder.change(ALL)), expected);
    let committed = folder.change(Selection::All { head: Some("HEAD".into()) });
    assert_eq!(names(&committed), ["+a", "+deleted"]);
    assert!(committed.base.paths().unwrap().is_empty());
}

#[test]
fn a_folder_that_cannot_be_listed_is_an_error() {
    // A path too long to open stops even root, whom permissions do not.
    let folder = Sandbox::plain(
        "name=$(printf %0200d 0); for _ in $(seq 25); do mkdir $name; cd $name; done; touch a",
    );
    assert!(matches!(folder.error_in(".", ALL), Error::UnreadableFolder(_)));
    folder.sh("git init -q");
    assert!(matches!(folder.error_in(".", ALL), Error::UnreadableFolder(_)));
}

#[test]
fn a_damaged_repository_is_an_error() {
    for damage in
        ["echo junk > .git/HEAD", "echo junk > .git/refs/heads/main", "rm -r .git/objects/??"]
    {
        let repo = Sandbox::git(&format!("echo a > a; commit; {damage}"));
        assert!(matches!(repo.error_in(".", WORKING_TREE), Error::Git { .. }), "{damage}");
    }
}
