//! Names the rules whose sites another rule, or a linter, reports too.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use noticer_change::Change;
use noticer_compiler::plan::{Needs, Plans, Rule};
use noticer_languages::language_of;
use noticer_report::Remark;

use crate::model::Audit;

/// One shared site may be chance.
const MIN_SHARED: usize = 2;
const MIN_PERCENT: usize = 90;

/// Notes by rule.
type Notes<'a> = BTreeMap<&'a str, Vec<String>>;

/// Who reports each site.
type Reporters<S, R> = BTreeMap<S, BTreeSet<R>>;

pub(crate) fn reads_lints(rule: &Rule) -> bool {
    rule.plans.values().any(|plan| plan.needs.contains(Needs::LINTS))
}

pub(crate) fn between_rules<'a, S: Ord>(sites: impl Iterator<Item = (&'a str, S)>) -> Notes<'a> {
    let ours = reporters(sites);
    let mut notes = Notes::new();
    for (rule, other, share) in repeats(&ours, &ours).filter(|(rule, other, _)| rule != other) {
        notes.entry(rule).or_default().push(format!("duplicates `{other}` ({share})"));
    }
    notes
}

/// Compares the rules' matches in the `tree` with what linters say of it.
pub fn with_linters(audit: &mut Audit, plans: &Plans, tree: &mut Change, remarks: &[Remark]) {
    // A linter of one language says nothing about a rule's matches in another.
    let linted: HashSet<_> = remarks.iter().map(|remark| language_of(&remark.path).name).collect();
    tree.files.retain(|file| linted.contains(language_of(file.path()).name));
    let mut plans = plans.clone();
    plans.narrow(|rule| !rule.is_lens && !reads_lints(rule));
    let report = noticer_scan::scan(&plans, tree, &Default::default());
    audit.gaps.extend(report.gaps.iter().map(|gap| format!("{}: {}", gap.path, gap.reason)));
    let matches = report.findings.iter().chain(&report.leads).chain(&report.shadow);
    for language in BTreeSet::from_iter(linted) {
        let matches = matches.clone().filter(|found| language_of(&found.path).name == language);
        let ours = reporters(matches.map(|it| (&*it.rule, (&*it.path, it.region.line))));
        let theirs = reporters(remarks.iter().filter_map(|remark| {
            Some(((&*remark.tool, &*remark.name), (&*remark.path, remark.span?.line)))
        }));
        for (rule, (tool, name), share) in repeats(&ours, &theirs) {
            let entry = audit.rules.iter_mut().find(|entry| entry.id == rule);
            let notes = &mut entry.expect("each selected rule has one").notes;
            notes.push(format!("duplicates {tool} {name} in {language} ({share})"));
        }
    }
}

fn reporters<S: Ord, R: Ord>(sites: impl Iterator<Item = (R, S)>) -> Reporters<S, R> {
    let mut all = Reporters::<S, R>::new();
    sites.for_each(|(reporter, site)| _ = all.entry(site).or_default().insert(reporter));
    all
}

/// Each of our rules with whoever reports nearly all of its sites, and the figures.
fn repeats<'a, S: Ord, R: Ord + Copy>(
    ours: &Reporters<S, &'a str>,
    theirs: &Reporters<S, R>,
) -> impl Iterator<Item = (&'a str, R, String)> + use<'a, S, R> {
    let (mut totals, mut shared) = (BTreeMap::new(), BTreeMap::new());
    for (site, rules) in ours {
        for &rule in rules {
            *totals.entry(rule).or_insert(0) += 1;
            for &other in theirs.get(site).into_iter().flatten() {
                *shared.entry((rule, other)).or_insert(0) += 1;
            }
        }
    }
    shared.into_iter().filter_map(move |((rule, other), shared): (_, usize)| {
        let sites = format!("{shared} of {} sites", totals[rule]);
        (shared >= MIN_SHARED && shared * 100 >= totals[rule] * MIN_PERCENT)
            .then_some((rule, other, sites))
    })
}
