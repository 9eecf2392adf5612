//! Runs the examples of the rules in `tests/cases/rules` and of the built-in rules.

use std::path::Path;

use rayon::prelude::*;

use crate::support::{Sandbox, project, project_files};

fn failure(path: &Path) -> Option<String> {
    let output = Sandbox::folder().noticer(&["rule-check", path.to_str().unwrap()]);
    (output.code != 0).then(|| format!("{}:\n{}{}", path.display(), output.stderr, output.stdout))
}

/// Each file runs alone, since its `define` and `extend` would reach into the others.
#[test]
fn every_rule_file_passes() {
    let files = project_files("tests/cases/rules", "rules");
    let failures: Vec<_> = files.par_iter().filter_map(|path| failure(path)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_rulebook_passes() {
    if let Some(failure) = failure(&project("rulebook")) {
        panic!("{failure}");
    }
}
