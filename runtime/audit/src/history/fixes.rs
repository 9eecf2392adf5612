//! Finds the matches that a later commit fixed.
//!
//! What a commit removed is what its reverse would introduce, so layout, renames and moves fix
//! nothing. Only the files in which a match is gone today are scanned that way.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use noticer_change::{Change, Error, Selection};
use noticer_compiler::plan::{Needs, Plans, Rule};
use noticer_grammar::Mode;
use noticer_report::Finding;
use noticer_scan::{Memory, Options, scan};

use super::replay::{Commit, Replay, matches};

/// Stands for a file under all of its names.
type FileId = usize;

/// A match, with the index of the commit that introduced it.
type Introduced<'a> = (usize, &'a Finding);

/// By file and rule, oldest first.
type Open<'a> = BTreeMap<(FileId, &'a str), Vec<Introduced<'a>>>;

/// A commit's change to a file that it neither added nor deleted.
struct Edit<'a> {
    file: FileId,
    base: &'a str,
    head: &'a str,
}

/// A match that describes a change, and not the code, has nothing to outlive.
pub fn can_tell(rule: &Rule) -> bool {
    let of_change = Needs::HUNKS | Needs::BEFORE | Needs::CHANGE;
    rule.mode == Mode::Introduced
        && rule.plans.values().all(|plan| !plan.needs.intersects(of_change))
}

/// By rule.
pub fn count<'a>(
    replay: &Replay,
    commits: &'a [Commit],
    gaps: &mut Vec<String>,
) -> Result<BTreeMap<&'a str, usize>, Error> {
    let (mut open, edits) = follow(replay.plans, commits);
    drop_survivors(replay, &mut open)?;
    let mut since: HashMap<FileId, usize> = HashMap::new();
    for ((file, _), matches) in &open {
        since.entry(*file).and_modify(|at| *at = matches[0].0.min(*at)).or_insert(matches[0].0);
    }
    let suspects = edits.into_iter().enumerate().filter_map(|(at, mut edits)| {
        // Where a file does not parse, a match may only seem to be gone.
        let unsure: HashSet<_> = commits[at].gaps.iter().map(|gap| &*gap.path).collect();
        edits.retain(|edit| {
            since.get(&edit.file).is_some_and(|since| *since < at) && !unsure.contains(edit.head)
        });
        (!edits.is_empty()).then_some((at, edits))
    });
    let plans = narrowed(replay.plans, &open);
    let undo = |(at, edits): (usize, Vec<Edit<'a>>), change: Change, memory: &Memory| {
        let paths: Vec<_> = edits.iter().map(|edit| edit.base.to_owned()).collect();
        let options = Options { paths: &paths, memory: Some(memory), ..Options::default() };
        (at, edits, matches(scan(&plans, &change.reversed(), &options)))
    };
    let undone = replay.each(
        "Seeking fixes",
        &plans,
        suspects.collect(),
        |job| commits[job.0].id,
        undo,
        gaps,
    );

    let mut fixed = BTreeMap::new();
    for (at, edits, removed) in &undone {
        let edits: HashMap<_, _> = edits.iter().map(|edit| (edit.base, edit)).collect();
        for removed in removed.chunk_by(|a, b| (&a.rule, &a.path) == (&b.rule, &b.path)) {
            let Some(edit) = edits.get(&*removed[0].path) else { continue };
            let mut of_file = open.range_mut((edit.file, "")..(edit.file + 1, ""));
            let Some((&(_, rule), waiting)) = of_file.find(|(key, _)| key.1 == removed[0].rule)
            else {
                continue;
            };
            let closed = removed.iter().filter(|gone| close(waiting, *at, gone)).count();
            // A match that was edited into another, or excused, is not fixed.
            let commit = &commits[*at];
            let kept = commit.matches_of(rule).filter(|found| found.path == edit.head).count()
                + commit.allows.iter().filter(|it| it.0 == rule && it.1 == edit.head).count();
            *fixed.entry(rule).or_default() += closed.min(removed.len().saturating_sub(kept));
        }
    }
    Ok(fixed)
}

/// Follows files through renames. Gives the matches that could be fixed, and each commit's edits.
fn follow<'a>(plans: &Plans, commits: &'a [Commit]) -> (Open<'a>, Vec<Vec<Edit<'a>>>) {
    let rules: HashSet<_> = plans.selected().filter(|it| can_tell(it)).map(|it| &it.id).collect();
    let (mut ids, mut fresh) = (HashMap::<&str, FileId>::new(), 0..);
    let mut fresh = || fresh.next().expect("the range has no end");
    let (mut open, mut all) = (Open::new(), Vec::new());
    for (at, commit) in commits.iter().enumerate() {
        let (mut edits, mut names) = (Vec::new(), Vec::new());
        for changed in &commit.files {
            let (base, Some(head)) = (changed.base.as_deref(), changed.head.as_deref()) else {
                continue;
            };
            let file = base.and_then(|base| ids.get(base).copied()).unwrap_or_else(&mut fresh);
            edits.extend(base.map(|base| Edit { file, base, head }));
            names.push((head, file));
        }
        ids.extend(names);
        for found in commit.matches.iter().filter(|found| rules.contains(&found.rule)) {
            let file = *ids.entry(&found.path).or_insert_with(&mut fresh);
            open.entry((file, &found.rule)).or_default().push((at, found));
        }
        all.push(edits);
    }
    (open, all)
}

/// Most matches are still there at `HEAD`, and their files need no second look.
fn drop_survivors(replay: &Replay, open: &mut Open) -> Result<(), Error> {
    if open.is_empty() {
        return Ok(());
    }
    let paths: HashSet<_> = open.values().flatten().map(|(_, found)| &*found.path).collect();
    let mut today = replay.workspace.change(Selection::All { head: Some("HEAD".to_owned()) })?;
    today.files.retain(|file| paths.contains(file.path()));
    let today = matches(scan(&narrowed(replay.plans, open), &today, &Options::default()));
    let mut standing: HashSet<_> = today.iter().map(|found| &found.fingerprint).collect();
    for matches in open.values_mut() {
        // Of a match that came twice, it is the later that stands.
        matches.reverse();
        matches.retain(|(_, found)| !standing.remove(&found.fingerprint));
        matches.reverse();
    }
    open.retain(|_, matches| !matches.is_empty());
    Ok(())
}

fn narrowed(plans: &Plans, open: &Open) -> Plans {
    let (mut plans, rules) = (plans.clone(), BTreeSet::from_iter(open.keys().map(|key| key.1)));
    plans.narrow(|rule| rules.contains(&*rule.id));
    plans
}

/// Takes out the earlier match that commit `at` removed, if it is among these.
fn close(waiting: &mut Vec<Introduced>, at: usize, gone: &Finding) -> bool {
    let earlier = &waiting[..waiting.partition_point(|(since, _)| *since < at)];
    // A fingerprint changes with the name of the file or function, but the code does not.
    let same_code = |(_, found): &Introduced| {
        found.excerpt.text.split_whitespace().eq(gone.excerpt.text.split_whitespace())
    };
    let found = (earlier.iter().position(|(_, found)| found.fingerprint == gone.fingerprint))
        .or_else(|| earlier.iter().position(same_code));
    found.map(|index| waiting.remove(index)).is_some()
}
