//! Gates, name sieves and settled sites must change no result on real history.

use noticer_change::{Selection, Workspace};
use noticer_compiler::plan::Plans;
use noticer_rulebook::{PLANS, Role, group};
use noticer_scan::{Options, scan};

const COMMITS: usize = 30;

#[test]
#[ignore = "needs a checkout with history, named by NOTICER_CHECKOUT"]
fn shortcuts_change_no_result() {
    let checkout = std::env::var_os("NOTICER_CHECKOUT").expect("NOTICER_CHECKOUT is set");
    let workspace = Workspace::discover(checkout.as_ref()).unwrap();
    let mut plans = Plans::from_bytes(PLANS).unwrap();
    plans.narrow(|rule| rule.builtin.as_deref().and_then(group).unwrap().role == Role::Default);
    let mut matches = 0;
    for back in 0..COMMITS {
        let (base, head) = (Some(format!("HEAD~{}", back + 1)), format!("HEAD~{back}"));
        let change = workspace.change(Selection::Commits { base, head }).unwrap();
        let [fast, slow] = [true, false].map(|use_shortcuts| {
            let report = scan(&plans, &change, &Options { use_shortcuts, ..Options::default() });
            [report.findings, report.leads].concat()
        });
        assert_eq!(fast, slow, "at HEAD~{back}");
        matches += fast.len();
    }
    println!("{matches} matches in {COMMITS} commits");
    assert!(matches > 0, "nothing was compared");
}
