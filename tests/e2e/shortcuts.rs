//! Gates, reused trees and settled sites must change no result on real history.

use std::sync::Arc;

use noticer_change::{Change, Content, Selection, Workspace};
use noticer_compiler::plan::Plans;
use noticer_languages::{Tree, dialect_of};
use noticer_rulebook::{PLANS, Role, group};
use noticer_scan::{Options, scan};

use crate::properties::outline;

const COMMITS: usize = 100;

#[test]
#[ignore = "needs a checkout with history, named by NOTICER_CHECKOUT"]
fn shortcuts_change_no_result() {
    let checkout = std::env::var_os("NOTICER_CHECKOUT").expect("NOTICER_CHECKOUT is set");
    let workspace = Workspace::discover(checkout.as_ref()).unwrap();
    let mut plans = Plans::from_bytes(PLANS).unwrap();
    plans.narrow(|rule| rule.builtin.as_deref().and_then(group).unwrap().role == Role::Default);
    let (mut matches, mut trees) = (0, 0);
    for back in 0..COMMITS {
        let (base, head) = (Some(format!("HEAD~{}", back + 1)), format!("HEAD~{back}"));
        let change = workspace.change(Selection::Commits { base, head }).unwrap();
        let [fast, slow] = [true, false].map(|use_shortcuts| {
            let report = scan(&plans, &change, &Options { use_shortcuts, ..Options::default() });
            [report.findings, report.leads].concat()
        });
        assert_eq!(fast, slow, "at HEAD~{back}");
        matches += fast.len();
        trees += compare_reused_trees(&change);
    }
    println!("{matches} matches and {trees} trees in {COMMITS} commits");
    assert!(matches > 0, "nothing was compared");
}

fn compare_reused_trees(change: &Change) -> usize {
    let compare = |file: &noticer_change::ChangedFile| {
        let dialect = dialect_of(file.path()).filter(|dialect| dialect.language.is_code())?;
        let (head, base) = (file.head.as_ref()?, file.base.as_ref()?);
        let (Content::Text(new), Content::Text(old)) =
            (change.head.read(head, true), change.base.read(base, true))
        else {
            return None;
        };
        let reused = Tree::parse_versions(dialect, Arc::new(new), Arc::new(old.clone())).1?;
        let fresh = Tree::parse(dialect, Arc::new(old), false);
        assert!(outline(&reused) == outline(&fresh), "{base} at {:?}", change.base_commit);
        Some(())
    };
    change.files.iter().filter_map(compare).count()
}
