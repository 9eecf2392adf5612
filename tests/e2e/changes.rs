//! Runs the cases in `tests/cases/changes`: a base tree, a change to it, and what that introduces.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{BINARY, Output, Sandbox, project_files};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    rulebook: String,
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    /// Every mode, unless some are named.
    modes: Option<Vec<Mode>>,
    encoding: Encoding,
    base: BTreeMap<String, String>,
    delete: Vec<String>,
    head: BTreeMap<String, String>,
    /// A script that is part of the change.
    edit: String,
    /// A script to run once the change is made.
    setup: String,
    cwd: String,
    only: Vec<String>,
    args: Vec<String>,
    exit: i32,
    /// Findings and leads, as `rule path:line`.
    expect: Vec<String>,
    gaps: BTreeSet<String>,
    /// Words of the error, if the exit code is 2.
    says: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Commits,
    Worktree,
    Staged,
    Patch,
}

const MODES: [Mode; 4] = [Mode::Commits, Mode::Worktree, Mode::Staged, Mode::Patch];

#[derive(Clone, Copy, Default, Deserialize)]
enum Encoding {
    #[default]
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-8-sig")]
    Utf8WithMark,
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "latin-1")]
    Latin1,
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithMark => marked.into(),
            Encoding::Utf16 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Latin1 => text.chars().map(|letter| letter.try_into().unwrap()).collect(),
        }
    }
}

/// Set `CASE` to run only the cases with that text in their name or their file's name.
#[test]
fn every_case_in_every_mode() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let files = project_files("tests/cases/changes", "toml").into_iter().map(|path| {
        let name = path.file_name().unwrap().display().to_string();
        let cases = toml::from_str::<Cases>(&std::fs::read_to_string(path).unwrap());
        (cases.unwrap_or_else(|error| panic!("{name}: {error}")), name)
    });
    let (files, mut runs): (Vec<_>, _) = (files.collect(), Vec::new());
    for (cases, file) in &files {
        for case in &cases.case {
            for &mode in case.modes.as_deref().unwrap_or(&MODES) {
                runs.push((format!("{file}: {} ({mode:?})", case.name), cases, case, mode));
            }
        }
    }
    runs.retain(|(name, ..)| name.contains(&wanted));
    assert!(!runs.is_empty(), "no case is named {wanted:?}");
    let failures = runs.par_iter().filter_map(|(name, cases, case, mode)| {
        let panic = catch_unwind(|| check(&cases.rulebook, case, *mode)).err()?;
        Some(format!("{name}: {}", panic.downcast::<String>().unwrap_or_default()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

fn check(rulebook: &str, case: &Case, mode: Mode) {
    let sandbox = Sandbox::repo();
    let write = |files: &BTreeMap<String, String>| {
        files.iter().for_each(|(path, text)| _ = sandbox.write(path, case.encoding.encode(text)))
    };
    sandbox.write("../cases.rules", rulebook);
    write(&case.base);
    sandbox.commit("base").git(&["tag", "base"]);
    case.delete.iter().for_each(|path| std::fs::remove_file(sandbox.path(path)).unwrap());
    write(&case.head);
    sandbox.shell(&case.edit);

    let patch = sandbox.path("../change.patch");
    let (prepare, selection): (_, &[&str]) = match mode {
        Mode::Commits => (
            "git add -A; git commit -q --allow-empty -m head",
            &["--base", "base", "--head", "HEAD"],
        ),
        Mode::Worktree => ("", &["--base", "base"]),
        Mode::Staged => ("git add -A", &["--staged"]),
        Mode::Patch => (
            "git add -A; git diff --cached --text -M > ../change.patch",
            &["--diff", patch.to_str().unwrap()],
        ),
    };
    sandbox.shell(&format!("{prepare}\n{}", case.setup));

    let mut command = sandbox.command(BINARY);
    command.current_dir(sandbox.path(&case.cwd));
    command.args(["run", "--format", "json", "--rules"]).arg(sandbox.path("../cases.rules"));
    command.args(selection).args(&case.args);
    command.args(case.only.iter().flat_map(|rule| ["--only", rule]));
    let output = Output::of(&mut command);
    if case.exit == 2 {
        return output.refuses(case.says.as_ref().expect("an error case needs `says`"));
    }

    let mut found = [output.sites("findings"), output.sites("leads")].concat();
    let mut expected = case.expect.clone();
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "the matches");
    let report = output.exits(case.exit).json();
    let gaps = report["gaps"].as_array().unwrap().iter();
    let gaps: BTreeSet<_> = gaps.map(|gap| gap["path"].as_str().unwrap().to_owned()).collect();
    assert_eq!(gaps, case.gaps, "the gaps");
    assert_eq!(report["complete"], gaps.is_empty(), "`complete`");
}
