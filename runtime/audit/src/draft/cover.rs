//! Finds the rule that already says what an item says.

use noticer_change::Change;
use noticer_compiler::CompiledRule;
use noticer_compiler::plan::Plans;
use noticer_grammar::{Example, Expectation};
use noticer_report::printable;
use noticer_scan::{Options, examples, scan};

use crate::prose::Item;

/// The rule that quotes the item, or whose `source` points at it.
pub fn by_source<'r>(
    item: &Item,
    items: &[Item],
    rules: &'r [CompiledRule],
) -> Option<&'r CompiledRule> {
    let quotes =
        |compiled: &CompiledRule, item: &Item| compiled.rule.description == printable(&item.text);
    let line = |compiled: &CompiledRule| {
        let source = compiled.rule.source.as_deref()?.trim_start_matches("./");
        let rest = source.strip_prefix(item.path.trim_start_matches("./"))?;
        rest.strip_prefix(':').or(rest.strip_prefix("#L"))?.parse::<u32>().ok()
    };
    let from_here = || rules.iter().filter(|compiled| line(compiled).is_some());
    let points_here = |compiled: &&CompiledRule| line(compiled) == Some(item.line);
    // Lines shift, so a rule that quotes an item belongs to that one, wherever it points.
    let is_taken = |compiled: &&CompiledRule| {
        items
            .iter()
            .any(|other| other.line == line(compiled).unwrap_or(0) && quotes(compiled, other))
    };
    from_here().find(|it| quotes(it, item) && (points_here(it) || !is_taken(it))).or_else(|| {
        from_here().filter(points_here).find(|it| !items.iter().any(|other| quotes(it, other)))
    })
}

/// The rules that can stand in for a draft. A lens flags anything.
pub fn detectors(rules: &[CompiledRule]) -> Plans {
    rules.iter().filter(|compiled| !compiled.rule.is_lens && !compiled.rule.shadow).collect()
}

/// A rule that flags each of the draft's bad examples and none of its good ones.
pub fn by_examples(draft: &CompiledRule, plans: &Plans) -> Option<String> {
    let flagging = |example: &Example| {
        let files = examples::files(draft, example).unwrap_or_default();
        let head = files.into_iter().filter_map(|file| Some((file.path, file.head?))).collect();
        let report = scan(plans, &Change::in_memory([].into(), head), &Options::default());
        report.findings.into_iter().chain(report.leads).map(|found| found.rule).collect::<Vec<_>>()
    };
    let is_bad = |example: &Example| example.expectation != Expectation::Passes;
    let mut rules = flagging(draft.examples.iter().find(|example| is_bad(example))?);
    for example in &draft.examples {
        if !rules.is_empty() {
            let flagging = flagging(example);
            rules.retain(|rule| flagging.contains(rule) == is_bad(example));
        }
    }
    rules.into_iter().next()
}
