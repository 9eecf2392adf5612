//! Sentences that keep changes out of some files.

use super::ban::{NEVER, OPENING};
use super::scope::{PLACES, Scope, glob, is_path, sample_path};
use super::sentence::{Spans, slug, wording};
use super::write::Draft;

/// `blank` as a rule against editing or adding the files, with what is left in doubt.
pub fn read(sentence: &str, spans: &Spans, blank: &Draft, tree: &[&str]) -> Option<(Draft, Scope)> {
    let found = wording!(
        r"{OPENING}{NEVER}~(?P<by_hand>manually~|hand-)?
        (?:(?P<edit>edit|modify|change|touch)(?:ing)?|add|create|commit)~(?:new~|any~|a~|generated~)?(?:files?~(?:named|called|to)~)?
        {PLACES}(?P<manually>~(?:by~hand|manually|directly))?(?P<after>.*)"
    )
    .captures(sentence)?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let (paths, is_edit) = (spans.within(part("places")), !part("edit").is_empty());
    let mut scope = Scope::read(part("before"), part("after"), spans)?;
    let is_confined =
        !scope.within.is_empty() || !scope.outside.is_empty() || scope.tests.is_some();
    // One also adds a name to a file, as in "add `a.ts` to the index".
    let is_elsewhere = !is_edit && scope.doubt.is_some();
    if is_confined
        || is_elsewhere
        || !blank.files.is_empty()
        || !paths.iter().all(|path| is_path(path))
    {
        return None;
    }
    let is_by_hand = !part("by_hand").is_empty() || !part("manually").is_empty();
    let is_generated = wording!(r"generat|\brun\b|lock").is_match(&blank.description);
    scope.doubt_if(is_edit && (is_by_hand || is_generated), "a tool may change these files");
    let files: Vec<_> = paths.iter().map(|path| glob(path, tree)).collect();
    let diff = |path: &str, lines: &str| vec![(Some("diff"), format!("=== {path}\n{lines}"))];
    let path = sample_path(&files[0], "txt");
    let draft = Draft {
        id: slug(&format!("no {} {}", if is_edit { "edits" } else { "new" }, paths.join(" "))),
        predicate: if is_edit { "changed file" } else { "file" }.to_owned(),
        flags: diff(&path, if path.ends_with(".txt") { "+a" } else { "+" }),
        passes: diff("other.cfg", "+a"),
        files,
        ..blank.clone()
    };
    Some((draft, scope))
}
