//! Keeps each file's outcome from one whole-tree scan to the next. Whatever goes wrong here is a miss.

mod file;

use std::path::Path;

use noticer_change::{Change, Content};
use noticer_compiler::plan::{Needs, Plans};
use noticer_languages::language_of;
use noticer_report::Status;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub use self::file::CacheFile;
use crate::outcome::Outcome;

pub struct Cache {
    file: CacheFile,
    /// Of every path and content, for outcomes that may rest on other files.
    tree: u128,
    /// For each file of the change.
    versions: Vec<Option<Version>>,
    known: Vec<Option<Outcome>>,
    is_stale: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Version {
    stamp: Option<u128>,
    content: u128,
}

/// Outcomes are JSON, since findings are.
#[derive(Default, Serialize, Deserialize)]
struct Stored<'a> {
    tree: u128,
    #[serde(borrow)]
    files: Vec<(&'a str, Version, &'a str)>,
}

impl Cache {
    pub fn open(folder: &Path, plans: &Plans, change: &Change, dossiers: bool) -> Cache {
        let file = CacheFile::new(folder, &[plans.to_bytes(), vec![dossiers.into()]].concat());
        let bytes = file.read().unwrap_or_default();
        let stored: Stored = postcard::from_bytes(&bytes).unwrap_or_default();
        let by_path: FxHashMap<_, _> = stored
            .files
            .iter()
            .map(|(path, version, outcome)| (*path, (*version, *outcome)))
            .collect();

        let reads_any = plans.needs().intersects(Needs::PROJECT | Needs::CHANGE);
        let ruled: FxHashSet<&str> =
            plans.selected().flat_map(|rule| rule.plans.keys()).map(String::as_str).collect();
        let version = |path: &str| {
            let (stamp, language) = (change.head.stamp(path), language_of(path));
            let is_read = reads_any || ruled.contains(language.name);
            match by_path.get(path).filter(|(old, _)| stamp.is_some() && old.stamp == stamp) {
                _ if !is_read => Some(Version { stamp: None, content: 0 }),
                Some((old, _)) => Some(*old),
                None => match change.head.read(path, !language.dialects.is_empty()) {
                    Content::Text(text) => {
                        Some(Version { stamp, content: xxh3_128(text.as_bytes()) })
                    }
                    Content::Missing | Content::Unreadable(_) => None,
                    other => {
                        Some(Version { stamp, content: !xxh3_128(format!("{other:?}").as_bytes()) })
                    }
                },
            }
        };
        let versions: Vec<_> = change.files.par_iter().map(|file| version(file.path())).collect();
        let mut tree = Xxh3::new();
        for (file, version) in change.files.iter().zip(&versions) {
            tree.update(file.path().as_bytes());
            tree.update(&version.map_or(0, |version| version.content).to_le_bytes());
        }
        let tree = tree.digest128();
        let recall = |(file, version): (&noticer_change::ChangedFile, &Option<Version>)| {
            let (_, outcome) = by_path
                .get(file.path())
                .filter(|(old, _)| Some(old.content) == version.map(|new| new.content))?;
            serde_json::from_str(outcome)
                .ok()
                .filter(|outcome: &Outcome| !outcome.looks_out || stored.tree == tree)
        };
        let known: Vec<_> = change.files.par_iter().zip(&versions).map(recall).collect();
        let is_stale = known.iter().any(Option::is_none)
            || !stored.files.iter().map(|(_, old, _)| Some(*old)).eq(versions.iter().copied());
        Cache { file, tree, versions, known, is_stale }
    }

    pub fn take(&mut self, file: usize) -> Option<Outcome> {
        self.known[file].take()
    }

    /// `outcomes` are in the order of the change's files.
    pub fn store(self, outcomes: &[Outcome], change: &Change) -> Option<()> {
        // Only a syntax error is a gap that would surely come again.
        let is_lasting = |outcome: &Outcome| {
            outcome.entry.status != Status::Gap
                || outcome.gap.as_ref().is_some_and(|gap| gap.line.is_some())
        };
        // A file that was edited while it was scanned may have given another text's outcome.
        let is_steady = |(file, version): (&noticer_change::ChangedFile, &Option<Version>)| {
            let is_same = |version: &Version| match change
                .head
                .read(file.path(), !language_of(file.path()).dialects.is_empty())
            {
                Content::Text(text) => xxh3_128(text.as_bytes()) == version.content,
                _ => true,
            };
            version
                .filter(|version| version.stamp.is_none() && version.content != 0)
                .as_ref()
                .is_none_or(is_same)
        };
        if !self.is_stale || !change.files.par_iter().zip(&self.versions).all(is_steady) {
            return None;
        }
        let texts: Vec<_> = outcomes
            .par_iter()
            .map(|outcome| serde_json::to_string(outcome).ok().filter(|_| is_lasting(outcome)))
            .collect();
        let files = outcomes.iter().zip(self.versions).zip(&texts);
        let files = files.filter_map(|((outcome, version), text)| {
            Some((outcome.entry.path.as_str(), version?, text.as_deref()?))
        });
        let stored = Stored { tree: self.tree, files: files.collect() };
        self.file.write(&postcard::to_stdvec(&stored).ok()?)
    }
}
