//! Scores both sides' findings as leads of one neutral rule, so that nothing tells whose they are.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use noticer_change::{Selection, Workspace};
use noticer_eval::compare::Review;
use noticer_eval::{Answer, Jury, Sample};
use noticer_models::Model;
use noticer_report::{Remark, Side, Span, Unit};
use noticer_scan::Options;

use crate::rulebook::{self, Rulebook};

const ID: &str = "reported-line";
const RULE: &str = r#"
## A reviewer reported a problem in the code that starts on this line.
rule reported-line {
  tier judgment
  match lint
  message "A reviewer reported this."
  ask "Is there a real problem here that the author should fix?"
}
"#;

/// Sets `confirmed` on the findings at the head, and gives the gaps. `is_live` says that the
/// working tree is the code of a review that names no commit.
pub fn score(
    workspace: &Workspace,
    pairs: &mut [[Review; 2]],
    is_live: bool,
    jury: &Jury,
    judge: &Model,
) -> Result<Vec<String>> {
    // The team's rules come along, to mask its secrets.
    let mut rulebook = Rulebook::find(workspace, &[])?;
    rulebook.sources.push(rulebook::own(format!("{ID}.rules"), RULE));
    let (plans, mut gaps) = (rulebook.plans(&[ID.to_owned()])?, Vec::new());
    for pair in pairs {
        let head = pair.iter().find_map(|review| review.commit.clone());
        let mut claims: Vec<_> = pair.iter_mut().flat_map(|review| &mut review.claims).collect();
        claims.retain(|claim| claim.side == Side::Head);
        // A rule, a message, a column or an extent could each give the reviewer away.
        let places: BTreeSet<_> = claims.iter().map(|it| (it.path.clone(), it.line)).collect();
        if places.is_empty() {
            continue;
        } else if head.is_none() && !is_live {
            gaps.push("a recorded head is no commit, so the judge cannot see its code".to_owned());
            continue;
        }
        let lints: Vec<_> = places.iter().map(remark).collect();
        let mut paths: Vec<_> = places.iter().map(|(path, _)| path.clone()).collect();
        paths.dedup();
        let options =
            Options { paths: &paths, lints: &lints, dossiers: true, ..Options::default() };
        let tree = workspace.change(Selection::All { head })?;
        let leads = noticer_scan::scan(&plans, &tree, &options).leads;
        let samples = [Sample { leads, ..Sample::default() }];
        let answers = jury.ask(judge, 0, &samples).context(super::UNSAVED)?;
        gaps.extend(Answer::gaps(judge, &answers));
        let verdicts: BTreeMap<_, _> = (Sample::cases(&samples).iter().zip(&answers))
            .map(|((case, _), it)| ((case.lead.path.clone(), case.lead.region.line), it.confirms()))
            .collect();
        let unseen = places.iter().filter(|place| !verdicts.contains_key(place));
        gaps.extend(unseen.map(|(path, line)| format!("the judge cannot be shown {path}:{line}")));
        for claim in claims {
            claim.confirmed = verdicts.get(&(claim.path.clone(), claim.line)).copied().flatten();
        }
    }
    Ok(gaps)
}

fn remark((path, line): &(String, u32)) -> Remark {
    let (line, unit) = (*line, Unit::CodePoints);
    Remark {
        path: path.clone(),
        span: Some(Span { line, column: None, end_line: line, end_column: None, unit }),
        tool: "reviewer".to_owned(),
        name: "finding".to_owned(),
        level: "warning".to_owned(),
        message: String::new(),
    }
}
