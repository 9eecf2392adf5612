//! Other tools' results as `lint` sites: where they stand, and which of them are said twice.

use std::ops::Range;
use std::sync::Arc;

use noticer_grammar::Tier;
use noticer_report::{Remark, Side, Span};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::Document;
use crate::identity::LineDiff;
use crate::matching::Match;
use crate::site::{Site, Spot};
use crate::world::World;

/// The rule that posts the results that no other rule takes.
pub const FALLBACK_RULE: &str = "lint-result";

pub struct Lint<'a> {
    pub remark: &'a Remark,
    pub range: Range<usize>,
    /// The tool named no column, so it may mean anything on the line.
    is_vague: bool,
    /// The furthest end of this one and those before it.
    reach: usize,
}

/// Gives each changed file the remarks that touch its changed lines, in source order.
pub fn attach<'a>(world: &mut World<'a>, remarks: &'a [Remark]) {
    let mut by_file: FxHashMap<Option<usize>, Vec<&Remark>> = FxHashMap::default();
    for remark in remarks {
        by_file.entry(world.index_of(Side::Head, &remark.path)).or_default().push(remark);
    }
    world.files.par_iter_mut().enumerate().for_each(|(index, file)| {
        if let (Some(head), Some(remarks)) = (&mut file.head, by_file.get(&Some(index))) {
            head.lints = place(file.base.as_ref(), &head.scratch(), remarks);
        }
    });
}

fn place<'a>(base: Option<&Document>, head: &Document, remarks: &[&'a Remark]) -> Arc<[Lint<'a>]> {
    let diff = base.map(|base| LineDiff::new(Some(base), Some(head)));
    let lint = |remark: &&'a Remark| {
        let range = remark.span.map_or_else(|| head.bytes_of(0..1), |span| bytes(head, span));
        let is_changed = diff.as_ref().is_none_or(|diff| match remark.span {
            Some(_) => diff.touches(&head.lines_of(range.clone())),
            None => !diff.runs.is_empty(),
        });
        let is_vague = remark.span.is_some_and(|span| span.column.is_none());
        is_changed.then_some(Lint { remark, range, is_vague, reach: 0 })
    };
    let mut lints: Vec<_> = remarks.iter().filter_map(lint).collect();
    lints.sort_by_key(|lint| (lint.range.start, !lint.is_vague, lint.remark));
    lints.dedup_by_key(|lint| lint.remark);
    let mut reach = 0;
    for lint in &mut lints {
        reach = reach.max(lint.range.end);
        lint.reach = reach;
    }
    lints.into()
}

/// A position past the end of its line or file is taken for that end.
fn bytes(document: &Document, span: Span) -> Range<usize> {
    let line = |number: u32| {
        let line = number.min(document.line_count()).saturating_sub(1);
        document.bytes_of(line..line + 1)
    };
    let offset = |line: Range<usize>, column: u32| {
        let mut units = 0;
        let found = document.text()[line.clone()].char_indices().find(|(_, character)| {
            units += span.unit.width(*character);
            units >= column as usize
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    };
    let (first, last) = (line(span.line), line(span.end_line));
    let start = span.column.map_or(first.start, |column| offset(first, column));
    let column = span.end_column.filter(|_| span.end_line <= document.line_count());
    start..column.map_or(last.end, |column| offset(last, column)).max(start)
}

impl<'a> Document<'a> {
    /// Those that start in a range of bytes, or name its first line and no column.
    pub fn lints_in(&self, range: Range<usize>) -> impl Iterator<Item = Spot> {
        let from = |offset| self.lints.partition_point(|lint| lint.range.start < offset);
        let (line, first) = (self.line_of(range.start), from(range.start));
        let vague = (from(self.bytes_of(line..line + 1).start)..first)
            .take_while(|&index| self.lints[index].is_vague);
        // One may point just past the last character of a line.
        let ends_line = self.text()[range.end..].bytes().next().is_none_or(|byte| byte == b'\n');
        let within = first..from(range.end + usize::from(ends_line));
        vague.chain(within).map(|index| Spot::Lint(index as u32))
    }

    /// Those that cover an offset.
    pub fn lints_over(&self, offset: usize) -> impl Iterator<Item = Spot> {
        let earlier = 0..self.lints.partition_point(|lint| lint.range.start <= offset);
        let near = earlier.rev().take_while(move |&index| self.lints[index].reach > offset);
        near.filter(move |&index| self.lints[index].range.end > offset)
            .map(|index| Spot::Lint(index as u32))
    }
}

impl<'a> Site<'a> {
    pub fn lint(self) -> Option<&'a Lint<'a>> {
        let Spot::Lint(index) = self.spot else { return None };
        Some(&self.document.lints[index as usize])
    }
}

/// Where a result coincides with a certain finding of ours, keeps ours unless it is less severe.
pub fn drop_repeats(world: &World, document: &Document, matches: &mut Vec<Match>) {
    if document.lints.is_empty() {
        return;
    }
    let rule = |found: &Match| &world.plans.rules[found.rule];
    let mut results: FxHashMap<Spot, Vec<&Match>> = FxHashMap::default();
    let shown = matches.iter().filter(|found| !rule(found).shadow);
    for found in shown.clone().filter(|found| matches!(found.spot, Spot::Lint(_))) {
        results.entry(found.spot).or_default().push(found);
    }
    let mut repeats = FxHashSet::default();
    for ours in shown.filter(|found| rule(found).tier == Tier::Mechanical) {
        let site = document.site(ours.spot);
        let place = match ours.spot {
            Spot::Line(_) => site.range(),
            Spot::Node(_) => site.range().start..site.range().start + 1,
            _ => continue,
        };
        let place = place.start..document.text().ceil_char_boundary(place.end);
        for theirs in document.lints_in(place).filter_map(|spot| results.get(&spot)).flatten() {
            if rule(theirs).severity <= rule(ours).severity {
                repeats.insert((theirs.rule, theirs.spot));
            } else if rule(theirs).tier == Tier::Mechanical {
                repeats.insert((ours.rule, ours.spot));
            }
        }
    }
    matches.retain(|found| !repeats.contains(&(found.rule, found.spot)));
}
