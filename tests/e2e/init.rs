//! `noticer init` and `noticer completions`.

use std::path::Path;

use crate::support::{BINARY, Output, Sandbox};

/// Runs a bash script that finds the binary by name, as hooks and jobs do.
fn script(sandbox: &Sandbox, text: &str) -> Output {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    sandbox.write("../script.sh", text);
    Output::of(sandbox.command("bash").args(["-e", "../script.sh"]).env("PATH", path))
}

#[test]
fn the_first_rule_passes_its_examples_and_reviews_a_change() {
    let sandbox = Sandbox::repo();
    sandbox.write("src/app.py", "x = 1\n");
    script(&sandbox, "cd src && noticer init --github --gitlab").exits(0);
    sandbox.noticer(&["rule-check"]).exits(0);
    assert_eq!(sandbox.run(&[]).exits(0).sites("findings"), [""; 0]);
    sandbox.commit("Start").write("src/app.py", "x = 1  # TODO: two\n");
    assert_eq!(sandbox.run(&[]).exits(0).sites("findings"), ["todo-without-ticket src/app.py:1"]);
}

#[test]
fn nothing_is_overwritten_and_what_is_left_to_do_is_an_error() {
    let sandbox = Sandbox::repo();
    let files = [
        "noticer.toml",
        ".noticer/ours.rules",
        ".github/workflows/noticer.yml",
        ".gitlab/noticer.yml",
        ".gitlab-ci.yml",
        ".git/hooks/pre-commit",
    ];
    let ours = "# noticer run, .gitlab/noticer.yml\n";
    files.iter().for_each(|file| _ = sandbox.write(file, ours));
    sandbox.noticer(&["init", "--github"]).exits(0);
    sandbox.noticer(&["init", "--gitlab"]).refuses("under `include:` in .gitlab-ci.yml");
    sandbox.noticer(&["init", "--hook"]).refuses("|| exit` to .git/hooks/pre-commit");
    files.iter().for_each(|file| assert_eq!(sandbox.read(file), ours.as_bytes(), "{file}"));
    assert!(!sandbox.path(".noticer/team.rules").exists());
}

#[test]
fn a_second_run_changes_nothing() {
    let sandbox = Sandbox::repo();
    let init = || sandbox.noticer(&["init", "--github", "--gitlab", "--hook"]).exits(0).stderr;
    assert_eq!(init().matches("Wrote").count(), 6);
    assert_eq!(init().matches("Kept").count(), 6);
}

#[test]
fn the_hook_blocks_a_commit_wherever_git_keeps_hooks() {
    let linked = "git worktree add -q ../linked; cd ../linked";
    for (setup, hook) in [
        ("", ".git/hooks/pre-commit"),
        ("git config core.hooksPath 'our hooks'", "our hooks/pre-commit"),
        ("git config core.hooksPath '~/hooks'", "../hooks/pre-commit"),
        (linked, ".git/hooks/pre-commit"),
        (&format!("{linked}; git config core.hooksPath hooks"), "../linked/hooks/pre-commit"),
    ] {
        let sandbox = Sandbox::repo();
        sandbox.commit("Start");
        let steps = "mkdir src; cd src; noticer init --hook
            echo 'x = 1' > app.py; git add app.py; git commit -qm Clean
            echo 'breakpoint()' > app.py; git commit -qam Faulty";
        sandbox.write("noticer.toml", "[severity]\ndebugger-statement = 'error'\n").commit("Gate");
        let output = script(&sandbox, &format!("{setup}\n{steps}")).exits(1);
        assert!(output.stderr.contains("debugger-statement"), "{setup}: {output:?}");
        assert!(sandbox.path(hook).exists(), "{setup}");
        assert_eq!(sandbox.git(&["log", "--all", "--format=%s"]).lines().count(), 3, "{setup}");
    }
}

#[test]
fn only_the_hook_needs_git() {
    let sandbox = Sandbox::folder();
    sandbox.noticer(&["init", "--hook"]).refuses("git");
    assert!(!sandbox.path("noticer.toml").exists());
    sandbox.noticer(&["init"]).exits(0);
    sandbox.noticer(&["rule-check"]).exits(0);
}

#[test]
fn completions_complete_even_in_a_broken_repository() {
    let sandbox = Sandbox::folder();
    sandbox.write(".git", "gitdir: gone\n");
    let steps = "noticer completions bash > ../completions; source ../completions
        COMP_WORDS=(noticer init --ho); COMP_CWORD=2; _noticer noticer --ho init; echo $COMPREPLY";
    assert_eq!(script(&sandbox, steps).exits(0).stdout, "--hook\n");
}

/// The `|` blocks of a job, and its one-line commands, as one script.
fn shell_steps(job: &str) -> String {
    let (mut steps, mut block) = (String::new(), None);
    for line in job.lines() {
        let (text, depth) = (line.trim_start(), line.len() - line.trim_start().len());
        block = block.filter(|opener| depth > *opener);
        if block.is_some() {
            steps += &format!("{text}\n");
        } else if text.ends_with(" |") {
            block = Some(depth);
        } else if text.starts_with("- noticer ") || text.starts_with("- if [[") {
            steps += &format!("{}\n", &text[2..]);
        }
    }
    steps
}

#[test]
fn the_jobs_fail_until_set_up_and_then_gate_with_the_rules_of_the_base() {
    let github = "export GITHUB_ACTIONS=true GITHUB_BASE_REF=main RUNNER_TEMP=$HOME
        export GITHUB_PATH=$HOME/path NOTICER_CACHE_DIR=$HOME/verdicts; cached=$HOME/noticer";
    let gitlab =
        "export GITLAB_CI=true CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_PROJECT_DIR=$PWD
        cached=.noticer-cache/program/$NOTICER_REV";
    for (file, variables, report) in [
        (".github/workflows/noticer.yml", github, "../noticer.json"),
        (".gitlab/noticer.yml", gitlab, "gl-code-quality-report.json"),
    ] {
        let sandbox = Sandbox::repo();
        sandbox.noticer(&["init", "--github", "--gitlab"]).exits(0);
        let job = String::from_utf8(sandbox.read(file)).unwrap();
        let steps = shell_steps(job.split("\n  post:").next().unwrap());
        let unset = script(&sandbox, &format!("{variables}\n{steps}")).exits(2);
        assert!(unset.stdout.contains("Set NOTICER_SOURCE"), "{unset:?}");

        let review = format!(
            "NOTICER_SOURCE=unused NOTICER_REV={}; {variables}
            mkdir -p $cached/bin; ln -sf $(command -v noticer) $cached/bin\n{steps}",
            "a".repeat(40)
        );
        sandbox.write("noticer.toml", "[severity]\ntodo-without-ticket = 'error'\n");
        sandbox.commit("Start").git(&["switch", "-qc", "work"]);
        sandbox.write("app.py", "x = 1\n").commit("Clean");
        script(&sandbox, &review).exits(0);
        sandbox.write("app.py", "# TODO: later\n").write("noticer.toml", "").commit("Weaken");
        script(&sandbox, &review).exits(1);
        assert!(String::from_utf8(sandbox.read(report)).unwrap().contains("todo-without-ticket"));
    }
}
