//! `eval rules`: what became of each rule's matches, and what to do about it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use noticer_report::{Finding, Spending};
use serde::Serialize;

use crate::record::identity;
use crate::text::{cost, table};
use crate::{Measure, Rate, Record};

/// A suggestion needs the whole interval of the dismissal rate beyond its mark.
const PROMOTE_BELOW: f64 = 0.1;
const TIGHTEN_ABOVE: f64 = 0.8;
/// How often a lens must find one thing before a detector is worth writing.
const RECURRENCES: usize = 3;

#[derive(Serialize)]
pub struct Rules {
    records: usize,
    rules: Vec<Row>,
    gaps: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    rule: String,
    findings: usize,
    /// Of the leads that were decided.
    dismissed: Rate,
    /// Of the findings whose change has a later record.
    fixed: Rate,
    spent: Spending,
    suggestion: Option<String>,
}

/// A lead or finding counts once, however many records have it.
#[derive(Default)]
struct Tally<'a> {
    is_lens: bool,
    findings: HashMap<(&'a str, &'a str), &'a Finding>,
    dismissed: HashMap<(&'a str, &'a str), bool>,
    fixed: HashMap<(&'a str, &'a str), bool>,
    spent: Spending,
}

/// A shadow match stays in one list whatever becomes of it, so its verdict must tell.
fn shadow_stands(found: &Finding) -> Option<bool> {
    let verdict = found.verdict.as_ref().filter(|verdict| !verdict.explanation.is_empty());
    verdict.map(|verdict| !verdict.evidence.is_empty()).or(found.ask.is_none().then_some(true))
}

/// A record's matches by outcome, shadow ones included.
struct Outcomes<'a> {
    record: &'a Record,
    findings: HashMap<(&'a str, &'a str), &'a Finding>,
    dismissed: HashMap<(&'a str, &'a str), &'a Finding>,
    undecided: HashMap<(&'a str, &'a str), &'a Finding>,
    /// The rule and file of each undecided lead.
    open: HashSet<(&'a str, &'a str)>,
    files: HashSet<&'a str>,
}

impl<'a> Outcomes<'a> {
    fn new(record: &'a Record) -> Outcomes<'a> {
        let report = &record.report;
        let with_shadow = |list: &'a [Finding], outcome| {
            let shadow = report.shadow.iter().filter(|found| shadow_stands(found) == outcome);
            list.iter().chain(shadow).map(|found| (identity(found), found)).collect()
        };
        let undecided: HashMap<_, &Finding> = with_shadow(&report.leads, None);
        Outcomes {
            record,
            findings: with_shadow(&report.findings, Some(true)),
            dismissed: with_shadow(&report.dismissed, Some(false)),
            open: undecided.values().map(|&lead| (&*lead.rule, &*lead.path)).collect(),
            undecided,
            files: report.ledger.iter().map(|entry| entry.path.as_str()).collect(),
        }
    }

    /// Nothing is known if the rule did not run here, or left a lead of the file undecided.
    fn lacks(&self, finding: &Finding) -> Option<bool> {
        let is_known = self.record.rules.contains(&finding.rule)
            && !self.open.contains(&(&finding.rule, &finding.path));
        match self.findings.contains_key(&identity(finding)) {
            true => Some(false),
            false => is_known.then_some(true),
        }
    }
}

/// The records are in the order in which they were made.
pub fn measure(records: &[Record]) -> Rules {
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    let mut by_base: HashMap<_, Vec<Outcomes>> = HashMap::new();
    for record in records.iter().rev() {
        let now = Outcomes::new(record);
        let later = by_base.entry((&record.report.base, &record.model, &record.paths)).or_default();
        let sequels: Vec<_> = (later.iter())
            .filter(|next| next.record.report.complete && !next.files.is_disjoint(&now.files))
            .collect();
        for (&key, &finding) in &now.findings {
            let tally = tallies.entry(&finding.rule).or_default();
            tally.findings.insert(key, finding);
            if let Some(is_gone) = sequels.iter().filter_map(|next| next.lacks(finding)).max() {
                *tally.fixed.entry(key).or_default() |= is_gone;
            }
        }
        for lead in &record.leads {
            let (tally, key) = (tallies.entry(&lead.rule).or_default(), identity(lead));
            tally.is_lens |= lead.dossier.as_ref().is_some_and(|dossier| dossier.is_lens);
            if !now.undecided.contains_key(&key) {
                tally.dismissed.entry(key).or_insert(now.dismissed.contains_key(&key));
            }
        }
        for (rule, spent) in &record.report.usage.by_rule {
            tallies.entry(rule).or_default().spent += *spent;
        }
        later.push(now);
    }
    let row = |(rule, tally): (&str, Tally)| {
        let dismissed = Rate::of(tally.dismissed.values().copied());
        Row {
            rule: rule.to_owned(),
            findings: tally.findings.len(),
            dismissed,
            fixed: Rate::of(tally.fixed.values().copied()),
            spent: tally.spent,
            suggestion: if tally.is_lens { detector(&tally) } else { retuning(dismissed) },
        }
    };
    let gaps = records.iter().filter(|record| !record.report.complete);
    let gaps = gaps.map(|record| format!("the review in {} has a gap", record.file_name()));
    let rules = tallies.into_iter().map(row).collect();
    Rules { records: records.len(), rules, gaps: gaps.collect() }
}

fn retuning(dismissed: Rate) -> Option<String> {
    let [low, high] = dismissed.interval?;
    if dismissed.count == 0 && high < PROMOTE_BELOW {
        return Some("promote it to mechanical: its leads are always confirmed".to_owned());
    }
    (low > TIGHTEN_ABOVE).then(|| "tighten its match: nearly all leads are dismissed".to_owned())
}

/// What a lens's findings most often share: their message, or a call on their line.
fn detector(lens: &Tally) -> Option<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for finding in lens.findings.values() {
        let openings =
            finding.excerpt.text.split_inclusive('(').filter_map(|it| it.strip_suffix('('));
        let names =
            openings.filter_map(|it| it.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        let calls = names.filter(|name| !name.is_empty()).map(|name| format!("call `{name}`"));
        let marks: BTreeSet<_> = calls.chain([format!("say {:?}", finding.message)]).collect();
        marks.into_iter().for_each(|mark| *counts.entry(mark).or_default() += 1);
    }
    let (mark, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    (count >= RECURRENCES).then(|| format!("write a detector: {count} of its findings {mark}"))
}

impl Measure for Rules {
    fn lines(&self) -> Vec<String> {
        let row = |it: &Row| {
            let (dismissed, fixed) = (it.dismissed.to_string(), it.fixed.to_string());
            vec![it.rule.clone(), it.findings.to_string(), dismissed, fixed, cost(&it.spent)]
        };
        let titles = ["Rule", "Findings", "Dismissed", "Fixed", "Cost"];
        let advice = |it: &Row| Some(format!("{}: {}", it.rule, it.suggestion.as_ref()?));
        let mut lines = table(&titles, self.rules.iter().map(row));
        lines.extend(self.rules.iter().filter_map(advice));
        lines
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }
}
