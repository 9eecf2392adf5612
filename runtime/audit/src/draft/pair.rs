//! A bad and a good example that differ in one call.

use std::collections::BTreeSet;

use super::form::{Detector, Form, nest};
use super::name::{Banned, Hint};
use super::scope::Scope;
use super::sentence::{slug, wording};
use crate::prose::Item;

/// Longer examples differ in too much for one call to be their point.
const MAX_LINES: usize = 12;

pub fn read(item: &Item) -> Option<Form> {
    let code = |is_good| {
        let shown = item.snippets.iter().filter(|snippet| snippet.is_good == Some(is_good));
        shown.map(|snippet| snippet.code.trim_end().to_owned()).collect::<Vec<_>>()
    };
    let (bad, good) = (code(false), code(true));
    let (in_bad, in_good) = (callees(&bad), callees(&good));
    let gone: Vec<_> = in_bad.difference(&in_good).collect();
    let prose =
        [&item.text].into_iter().chain(item.context.last()).cloned().collect::<Vec<_>>().join(" ");
    let is_named =
        |callee: &str| ["`", "("].iter().any(|end| prose.contains(&format!("`{callee}{end}")));
    let ([callee], Some(bad), Some(good)) = (&gone[..], bad.first(), good.first()) else {
        return None;
    };
    let (callee, bad, good) = ((*callee).clone(), bad.clone(), good.clone());
    // With no word about it, the call must be all that the examples are about.
    let is_swapped = in_bad.len() == 1
        && in_good.len() == 1
        && [&bad, &good].iter().all(|it| it.lines().count() <= 2);
    let is_declared = bad.matches(&callee).count() > 1 || good.contains(&format!(" {callee} "));
    if !(is_named(&callee) || is_swapped && !is_declared)
        || bad.lines().count().max(good.lines().count()) > MAX_LINES
    {
        return None;
    }
    let banned =
        Banned { names: vec![format!("{callee}()")], replacements: Vec::new(), hint: Hint::Call };
    Some(Form {
        id: slug(&format!("no {callee}")),
        sort: "a bad and a good example",
        scope: Scope { doubt: Some("examples show only one case"), ..Scope::default() },
        detectors: Box::new(move |target, home| {
            let whole = |code: &String| match target.parses(code) {
                true => vec![code.clone()],
                false => vec![nest(target.book.function, code)],
            };
            let shown = |it| Detector { flags: whole(&bad), passes: whole(&good), ..it };
            banned.detectors(target, home).into_iter().map(shown).collect()
        }),
    })
}

fn callees(snippets: &[String]) -> BTreeSet<String> {
    let calls = snippets
        .iter()
        .flat_map(|code| wording!(r"(\.?[a-z_][a-z0-9_.:]*!?)\(").captures_iter(code));
    calls.map(|call| call[1].to_owned()).collect()
}
