//! Which commit a change is measured from.

use noticer_change::{Error, Selection, Workspace};

use crate::sandbox::*;

const DIVERGED: &str = "echo 1 > a; commit first; git checkout -qb topic; echo 2 > b; commit
    git checkout -q main; echo 3 > c; commit; git tag -am tag tip; git checkout -q topic";

#[test]
fn the_base_is_the_merge_base() {
    let repo = Sandbox::git(DIVERGED);
    let staged = Selection::Staged { base: Some("main".into()) };
    for selection in [WORKING_TREE, staged, commits("tip", "topic"), commits(":/first", "HEAD")] {
        assert_eq!(names(&repo.change(selection)), ["+b"]);
    }
    let tip = Workspace::discover(&repo.root).unwrap().snapshot("tip").unwrap();
    assert_eq!(tip.read("c", true), text("3\n"));
}

#[test]
fn the_default_branch_is_the_first_of_these_that_exists() {
    let repo =
        Sandbox::git("git checkout -qb topic; for n in $(seq 8); do seq $n > n; commit; done");
    let remote_head = |remote| {
        format!(
            "git update-ref refs/remotes/{remote}/dev $at
            git symbolic-ref refs/remotes/{remote}/HEAD refs/remotes/{remote}/dev"
        )
    };
    let rising = [
        "git branch develop $at".into(),
        "git branch trunk $at".into(),
        "git branch master $at".into(),
        "git branch main $at".into(),
        "git update-ref refs/remotes/origin/master $at".into(),
        "git update-ref refs/remotes/origin/main $at".into(),
        remote_head("fork"),
        remote_head("origin"),
    ];
    for (age, script) in rising.iter().enumerate() {
        let expected = repo.sh(&format!("at=HEAD~{age}; {script}; git show $at:n"));
        let base = repo.change(WORKING_TREE).base.read("n", true);
        assert_eq!(base, text(str::from_utf8(&expected).unwrap()), "{script}");
    }
}

#[test]
fn a_branch_of_another_name_is_the_default_only_when_it_is_alone() {
    let repo = Sandbox::git("git checkout -qb stable; echo 1 > a; commit; echo 2 > a");
    assert_eq!(names(&repo.change(WORKING_TREE)), ["a"]);
    repo.sh("git branch other");
    assert!(repo.error_in(".", WORKING_TREE).to_string().contains("--base"));
}

#[test]
fn before_the_first_commit_everything_is_new() {
    for format in ["sha1", "sha256"] {
        let repo =
            Sandbox::plain(&format!("git init -q --object-format={format}; touch a b; git add a"));
        assert_eq!(names(&repo.change(STAGED)), ["+a"]);
        let change = repo.change(WORKING_TREE);
        assert_eq!(names(&change), ["+a", "+b"]);
        assert!(change.base.paths().unwrap().is_empty());
    }
}

#[test]
fn a_revision_that_does_not_exist_is_named() {
    let repo = Sandbox::git("touch a; commit");
    for name in ["nowhere", "--all", "HEAD:a", "HEAD\nHEAD", "", "@{upstream}", "blob 12"] {
        for (side, selection) in [("base", commits(name, "HEAD")), ("head", commits("HEAD", name))]
        {
            let message = repo.error_in(".", selection).to_string();
            assert!(message.contains(&format!("{side} `{name}`")), "{message}");
        }
    }
}

#[test]
fn a_shallow_clone_names_a_fetch_that_helps() {
    for options in ["--no-single-branch", "--single-branch"] {
        let repo = Sandbox::git(&format!(
            "{DIVERGED}; git clone -q --depth 1 {options} file://$PWD ../clone
            git -C ../clone remote set-head origin -d"
        ));
        let named = repo.error_in("../clone", commits("origin/main", "HEAD"));
        assert!(matches!(named, Error::Shallow { .. }), "{named}");
        let message = repo.error_in("../clone", WORKING_TREE).to_string();
        let fetch = message.split('`').find(|part| part.starts_with("git fetch")).unwrap();
        repo.sh(&format!("cd ../clone; {fetch}"));
        let change = repo.change_in("../clone", commits("origin/main", "HEAD")).unwrap();
        assert_eq!(names(&change), ["+b"]);
    }
}

#[test]
fn unrelated_histories_are_an_error() {
    let repo = Sandbox::git("commit one; git checkout -q --orphan other; commit two");
    assert_eq!(
        repo.error_in(".", commits("main", "HEAD")),
        Error::UnrelatedHistories("main".into())
    );
}
