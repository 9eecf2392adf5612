//! Accounts for what kept a file, or part of one, from being checked.

use std::cell::LazyCell;

use noticer_change::{Content, MAX_SOURCE_BYTES};
use noticer_compiler::plan::Needs;
use noticer_grammar::Mode;
use noticer_report::{Gap, NewAllow, Status, UnusedAllow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::allow::{self, Allow};
use crate::document::Document;
use crate::identity::LineDiff;
use crate::quoted::Quotes;
use crate::world::World;

/// What it means for a file that it has no text.
pub fn without_text(content: &Content) -> (Status, String) {
    match content {
        Content::Binary => (Status::Excluded, "a binary file".to_owned()),
        Content::Symlink => (Status::Excluded, "a symbolic link".to_owned()),
        Content::Submodule => (Status::Excluded, "a submodule".to_owned()),
        Content::TooLarge => (
            Status::Gap,
            format!("the file is over the size limit of {} MiB", MAX_SOURCE_BYTES >> 20),
        ),
        Content::Unreadable(why) => (Status::Gap, format!("the file cannot be read: {why}")),
        Content::Missing | Content::Text(_) => (Status::Gap, "the file is gone".to_owned()),
    }
}

/// The first syntax error that touches a changed line or is new in this change.
pub fn syntax_gap(base: Option<&Document>, head: &Document) -> Option<Gap> {
    let diff = LazyCell::new(|| LineDiff::new(base, Some(head)));
    let old_errors = LazyCell::new(|| -> FxHashSet<u32> {
        let lines = |base: &Document| {
            Some(base.tree()?.errors().flat_map(|error| base.lines_of(error.range())).collect())
        };
        base.and_then(lines).unwrap_or_default()
    });
    let lines = head.tree()?.errors().map(|error| head.lines_of(error.range())).find(|lines| {
        let is_old =
            |line| diff.at_base(head.side, line).is_some_and(|line| old_errors.contains(&line));
        base.is_none() || diff.touches(lines) || !is_old(lines.start) || !is_old(lines.end - 1)
    })?;
    let reason = format!(
        "this does not parse as {}, so rules may have missed code here",
        head.language().name
    );
    Some(Gap { path: head.path.to_owned(), line: Some(lines.start + 1), reason })
}

pub fn unused_allows(
    world: &World,
    base: Option<&Document>,
    head: &Document,
    allows: &[Allow],
) -> Vec<UnusedAllow> {
    let diff = LazyCell::new(|| LineDiff::new(base, Some(head)));
    let quotes = LazyCell::new(|| Quotes::of(head));
    let unused = |allow: &Allow| {
        let rule = world.plans.rules.iter().find(|rule| rule.id == allow.rule);
        let reason = match rule {
            _ if allow.is_used || world.plans.idle.contains(&allow.rule) => return None,
            _ if quotes.cover(allow.at) => return None,
            None => "there is no such rule",
            Some(_) if !allow.has_reason => "it gives no reason after `--`",
            // Such a rule can match here in another change, so only a new comment is suspect.
            Some(rule) if rule.mode == Mode::Removed => return None,
            Some(rule)
                if rule
                    .plans
                    .values()
                    .any(|plan| plan.needs.intersects(Needs::HUNKS | Needs::CHANGE)) =>
            {
                Some("the rule does not match there")
                    .filter(|_| diff.touches(&(allow.line..allow.line + 1)))?
            }
            Some(_) => "the rule does not match there",
        };
        Some(UnusedAllow {
            path: head.path.to_owned(),
            line: allow.line + 1,
            rule: allow.rule.clone(),
            reason: reason.to_owned(),
        })
    };
    allows.iter().filter_map(unused).collect()
}

/// Those that excuse a match, beyond as many with the same rule and reason as the base had.
pub fn new_allows(base: Option<&Document>, head: &Document, allows: &[Allow]) -> Vec<NewAllow> {
    if !allows.iter().any(|allow| allow.is_used) {
        return Vec::new();
    }
    let earlier = base.map(allow::allows).unwrap_or_default();
    let mut left: FxHashMap<(&str, &str), usize> = FxHashMap::default();
    for allow in &earlier {
        *left.entry((&allow.rule, &allow.reason)).or_default() += 1;
    }
    // Among equals, those on unchanged lines are the old ones.
    let mut allows: Vec<_> = allows.iter().collect();
    if !earlier.is_empty() {
        let diff = LineDiff::new(base, Some(head));
        allows.sort_by_key(|allow| diff.at_base(head.side, allow.line).is_none());
    }
    let mut new = Vec::new();
    for Allow { rule, reason, line, is_used, .. } in allows {
        match left.get_mut(&(rule.as_str(), reason.as_str())) {
            Some(left @ 1..) => *left -= 1,
            _ if *is_used => new.push(NewAllow {
                path: head.path.to_owned(),
                line: line + 1,
                rule: rule.clone(),
                reason: reason.clone(),
            }),
            _ => {}
        }
    }
    new.sort();
    new
}
