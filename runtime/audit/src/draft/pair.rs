//! A bad and a good example that differ in one call.

use std::collections::BTreeSet;

use super::ban::NEVER;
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
    let ([callee], [bad, ..], [good, ..]) = (&gone[..], &bad[..], &good[..]) else { return None };
    let (callee, bad, good) = ((*callee).clone(), bad.clone(), good.clone());
    // A bad example may also misuse the very thing that the prose recommends.
    let mentions: Vec<_> = item.text.match_indices(&format!("`{callee}")).collect();
    let is_refused = |(at, _): &(usize, &str)| {
        wording!(r"(?:{NEVER}|instead~of|rather~than|\bno)~(?:us\w+~|call\w*~)?(?:the~)?$")
            .is_match(&item.text[..*at])
    };
    // With no word about it, the call must be all in which the examples differ.
    let is_swapped = || {
        let around = |code: &str, callee: &str| {
            let lines = code
                .lines()
                .filter(|line| !wording!(r"^\s*(?:\#|//|$|(?:import|from|use)~)").is_match(line));
            lines.collect::<String>().replace(&format!("{callee}("), "(")
        };
        // Prose that names other code uses the examples' names only as stand-ins.
        let is_meant =
            |other: &str| !item.text.contains('`') || item.text.contains(&format!("`{other}"));
        in_good
            .difference(&in_bad)
            .any(|other| is_meant(other) && around(&bad, &callee) == around(&good, other))
            && !wording!(r"\b(?:names?|naming|named|\w+case)\b")
                .is_match(&[&item.context[..], std::slice::from_ref(&item.text)].concat().join(" "))
    };
    let is_the_point =
        if mentions.is_empty() { is_swapped() } else { mentions.iter().all(is_refused) };
    if !is_the_point || bad.lines().count().max(good.lines().count()) > MAX_LINES {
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
