//! The bar that every draft must clear, whoever wrote it.

use std::cell::RefCell;

use noticer_compiler::{CompiledRule, Compiler, Source};
use noticer_grammar::{Example, Expectation};
use noticer_scan::examples::{self, Failure};

use super::Context;

thread_local! {
    /// Kept so that the vocabulary is planned once, and not for each draft.
    static COMPILER: RefCell<Compiler> = RefCell::default();
}

/// The one rule of `text`, if `rule-check` would pass it. Otherwise what is wrong, a line each.
pub fn verify(text: &str, context: &Context) -> Result<CompiledRule, String> {
    let compiled = compile(text, context)?;
    let has = |passing: bool| {
        compiled.examples.iter().any(|it| (it.expectation == Expectation::Passes) == passing)
    };
    if !(has(true) && has(false)) {
        return Err("a rule needs a `flags` example and a `passes` example".to_owned());
    }
    let faults: Vec<_> = compiled.examples.iter().filter_map(|it| fault(&compiled, it)).collect();
    if faults.is_empty() { Ok(compiled) } else { Err(faults.join("\n")) }
}

fn compile(text: &str, context: &Context) -> Result<CompiledRule, String> {
    // `rule-check DIR` knows no word but those of the vocabulary.
    let is_vocabulary = |source: &&Source| source.builtin && source.name.contains("vocabulary/");
    let mut sources: Vec<_> = context.sources.iter().filter(is_vocabulary).cloned().collect();
    sources.push(Source { name: "draft.rules".to_owned(), text: text.into(), builtin: false });
    let (mut compilation, _) = COMPILER.with_borrow_mut(|compiler| compiler.compile_own(&sources));
    let faults: Vec<_> = (compilation.diagnostics.iter())
        .map(|fault| format!("{fault}, at `{}`", text.get(fault.range.clone()).unwrap_or_default()))
        .collect();
    if !faults.is_empty() {
        return Err(faults.join("\n"));
    }
    // A `define` beside it would change what other rules mean.
    let is_alone = noticer_grammar::split(text).len() == 1;
    let rule = compilation.rules.pop().filter(|_| is_alone);
    rule.ok_or_else(|| "a draft is one rule, with no `define` or `extend`".to_owned())
}

fn fault(compiled: &CompiledRule, example: &Example) -> Option<String> {
    let what = match examples::check(compiled, example)? {
        Failure::Miss(None) => "does not match".to_owned(),
        Failure::Miss(Some(why)) => format!("does not match: {why}"),
        Failure::FalseMatch(found) => format!("matches, on line {}", found.region.line),
        Failure::Malformed(why) => format!("is not valid: {why}"),
    };
    Some(format!("the `{}` example {:?} {what}", example.expectation, example.text.value))
}
