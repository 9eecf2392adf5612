//! Replays past commits through the rules, to show what each would have found and cost.

mod fixes;
mod replay;

use std::collections::BTreeMap;

use noticer_change::{Error, Workspace};
use noticer_compiler::plan::{Plans, Rule};
use noticer_judge::Precedents;

use crate::model::{Audit, History};
use crate::overlap;
use replay::{Commit, Replay};

const SAMPLES: usize = 3;
/// Of fewer commits, "most" says nothing.
const MIN_COMMITS_FOR_MOST: usize = 3;

pub struct Options<'a> {
    pub commits: usize,
    pub precedents: &'a Precedents,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

pub enum Progress {
    /// A stage, with how many commits it has.
    Began(&'static str, usize),
    Advanced,
}

/// Gives the entries of the selected rules their history.
pub fn replay(
    audit: &mut Audit,
    workspace: &Workspace,
    plans: &Plans,
    options: &Options,
) -> Result<(), Error> {
    let log = workspace.log(options.commits)?;
    audit.gaps.extend(log.failure.map(|why| format!("older commits cannot be listed: {why}")));
    let replay = Replay::new(workspace, plans, options)?;
    let commits = replay.all(&log.commits, &mut audit.gaps);
    audit.commits = Some(commits.len());
    audit.gaps.extend(file_gaps(&commits));
    let fixed = fixes::count(&replay, &commits, &mut audit.gaps)?;

    let rules: BTreeMap<&str, &Rule> = plans.selected().map(|rule| (&*rule.id, rule)).collect();
    let sites = commits.iter().enumerate().flat_map(|(at, commit)| {
        // A lens matches whatever changed, so it repeats nothing.
        let found = commit.matches.iter().filter(|found| !rules[&*found.rule].is_lens);
        found.map(move |found| (&*found.rule, (at, &found.path, found.side, found.region.line)))
    });
    let mut repeats = overlap::between_rules(sites);
    for entry in &mut audit.rules {
        let rule = rules[&*entry.id];
        if overlap::reads_lints(rule) {
            entry.notes.push("not replayed, since history has no lint results".to_owned());
            continue;
        }
        let fixed = fixes::can_tell(rule).then(|| fixed.get(&*rule.id).copied().unwrap_or(0));
        let history = History { fixed, ..tally(&rule.id, &commits) };
        entry.notes.extend(frequency(&history, commits.len()));
        entry.notes.extend(repeats.remove(&*rule.id).unwrap_or_default());
        let newest = commits.iter().rev().flat_map(|commit| commit.matches_of(&rule.id));
        entry.samples = newest.take(SAMPLES).cloned().collect();
        entry.history = Some(history);
    }
    Ok(())
}

fn tally(rule: &str, commits: &[Commit]) -> History {
    let mut history = History::default();
    for commit in commits {
        let matches = commit.matches_of(rule).count();
        history.matches += matches;
        history.commits += usize::from(matches > 0);
        history.allows += commit.allows.iter().filter(|(allowed, _)| allowed == rule).count();
        history.tokens += commit.tokens.get(rule).unwrap_or(&0);
    }
    history
}

fn frequency(history: &History, commits: usize) -> Option<String> {
    if commits > 0 && history.matches + history.allows == 0 {
        return Some("never fires".to_owned());
    }
    (commits >= MIN_COMMITS_FOR_MOST && history.commits * 2 > commits)
        .then(|| format!("fires on most commits ({} of {commits})", history.commits))
}

/// A file that stays broken is named once, with the last commit that it spoils.
fn file_gaps(commits: &[Commit]) -> Vec<String> {
    let mut spoiled: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for commit in commits {
        for gap in &commit.gaps {
            spoiled.entry((&gap.path, &gap.reason)).or_default().push(short(commit.id));
        }
    }
    let describe = |((path, reason), ids): (_, Vec<&str>)| match ids[..] {
        [ref earlier @ .., last] if !earlier.is_empty() => {
            format!("{path} in commit {last} and {} more: {reason}", earlier.len())
        }
        _ => format!("{path} in commit {}: {reason}", ids[0]),
    };
    spoiled.into_iter().map(describe).collect()
}

fn short(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}
