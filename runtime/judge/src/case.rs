//! One lead with all that a model is told about it.

use std::collections::{BTreeMap, HashMap};

use noticer_models::Model;
use noticer_report::{Dossier, Finding, Line, Passage, Precedent, Side};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use crate::prompt;

/// By rule.
pub type Precedents = BTreeMap<String, Vec<Precedent>>;

pub struct Case<'a> {
    pub lead: &'a Finding,
    pub dossier: &'a Dossier,
    pub precedents: &'a [Precedent],
    /// For a lens: the rules that already report a line of the site, and the line's index.
    pub reported: Vec<(&'a str, usize)>,
}

impl<'a> Case<'a> {
    /// `neighbours` are the findings and leads of the same file. Without a dossier there is no case.
    pub fn new(
        lead: &'a Finding,
        precedents: &'a Precedents,
        neighbours: &[&'a Finding],
    ) -> Option<Case<'a>> {
        let dossier = lead.dossier.as_ref()?;
        let place = |other: &&'a Finding| {
            let is_there = |line| number(line, other.side) == Some(other.region.line);
            Some((other.rule.as_str(), dossier.site.lines.iter().position(is_there)?))
        };
        let reported =
            if dossier.is_lens { neighbours.iter().filter_map(place).collect() } else { vec![] };
        let precedents = precedents.get(&lead.rule).map_or(&[][..], Vec::as_slice);
        Some(Case { lead, dossier, precedents, reported })
    }

    /// By file, what a lens need not report again.
    pub fn neighbours(
        findings: &'a [Finding],
        leads: &'a [Finding],
    ) -> HashMap<&'a str, Vec<&'a Finding>> {
        let mut by_file: HashMap<&str, Vec<&Finding>> = HashMap::new();
        let plain = leads.iter().filter(|lead| !lead.dossier.as_ref().is_some_and(|d| d.is_lens));
        for known in findings.iter().chain(plain) {
            by_file.entry(&known.path).or_default().push(known);
        }
        by_file
    }

    /// The site comes first.
    pub(crate) fn passages(&self) -> impl Iterator<Item = &'a Passage> + use<'a> {
        std::iter::once(&self.dossier.site).chain(&self.dossier.related)
    }

    fn covers(&self, line: &Line) -> bool {
        let region = self.lead.region;
        number(line, self.lead.side).is_some_and(|n| (region.line..=region.end_line).contains(&n))
    }

    /// Whether a lens may report this line of the site: a changed line of the lead's region, a line
    /// removed there, or the line at which something was only removed.
    pub(crate) fn owns(&self, index: usize) -> bool {
        let lines = &self.dossier.site.lines;
        let Some(line) = lines.get(index) else { return false };
        let is_absent = |line: &&Line| number(line, self.lead.side).is_none();
        let before = || lines[..index].iter().rev();
        let after = || lines[index + 1..].iter();
        if is_absent(&line) {
            let ends = [before().find(|l| !is_absent(l)), after().find(|l| !is_absent(l))];
            return ends.into_iter().flatten().any(|line| self.covers(line));
        }
        let is_changed = |line: &Line| line.base.is_none() || line.head.is_none();
        let has_changes = || lines.iter().any(|line| self.covers(line) && is_changed(line));
        let at_removal = || before().take(1).chain(after().take(1)).any(|line| is_absent(&line));
        self.covers(line) && (is_changed(line) || at_removal() && !has_changes())
    }

    /// Names the question without any line number, so that a shift asks nothing new.
    pub fn key(&self, model: &Model, look: usize) -> u128 {
        let bare = |passage: &'a Passage| {
            let line = |line: &'a Line| (line.base.is_some(), line.head.is_some(), &line.text);
            (&passage.path, passage.lines.iter().map(line).collect::<Vec<_>>())
        };
        let (lead, lines) = (self.lead, &self.dossier.site.lines);
        let covered: Vec<_> = (0..lines.len()).filter(|&at| self.covers(&lines[at])).collect();
        let question = json!([
            [prompt::INSTRUCTIONS, prompt::VERSION],
            (model.identity(), look),
            (&lead.rule, &lead.description, &lead.ask, self.precedents, self.dossier.is_lens),
            self.passages().map(bare).collect::<Vec<_>>(),
            (lead.side, covered, lead.region.column, lead.region.end_column, &self.reported),
        ]);
        xxh3_128(question.to_string().as_bytes())
    }
}

pub(crate) fn number(line: &Line, side: Side) -> Option<u32> {
    if side == Side::Head { line.head } else { line.base }
}

/// The number by which a model knows a line. That of a removed line is negative.
pub(crate) fn label(line: &Line) -> i64 {
    line.head.map_or_else(|| -i64::from(line.base.unwrap_or(0)), i64::from)
}
