//! The files of one revision that rules look into, each loaded when first asked for.

use std::sync::{Mutex, OnceLock};

use noticer_change::Snapshot;
use noticer_languages::{Files, Remembered, Tree};
use noticer_report::Side;
use rustc_hash::FxHashMap;

use crate::document::Document;
use crate::memory::Memory;
use crate::world::World;

/// Holds the documents that are no part of the change.
pub struct Shelf<'a> {
    side: Side,
    snapshot: &'a dyn Snapshot,
    memory: &'a Memory,
    /// By the place of each path in the snapshot's list.
    documents: OnceLock<Vec<OnceLock<Box<Document<'a>>>>>,
    remembered: Mutex<FxHashMap<u128, Remembered>>,
    /// Why the files could not be listed, if they were wanted.
    pub failure: OnceLock<String>,
}

/// A [`Shelf`] with its lifetime hidden, so that a [`World`] can be borrowed for less than it lives.
pub trait Shelved: Sync {
    fn paths(&self) -> &[String];
    fn document(&self, path: &str) -> Option<&Document<'_>>;
    fn memory(&self) -> &Mutex<FxHashMap<u128, Remembered>>;
}

impl<'a> Shelf<'a> {
    pub fn new(side: Side, snapshot: &'a dyn Snapshot, memory: &'a Memory) -> Self {
        let (documents, remembered, failure) = Default::default();
        Shelf { side, snapshot, memory, documents, remembered, failure }
    }

    fn list(&self) -> &'a [String] {
        let paths = self.snapshot.paths();
        paths.inspect_err(|why| _ = self.failure.set(why.to_string())).unwrap_or_default()
    }
}

impl Shelved for Shelf<'_> {
    fn paths(&self) -> &[String] {
        self.list()
    }

    fn document(&self, path: &str) -> Option<&Document<'_>> {
        let paths = self.list();
        let at = paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?;
        let documents =
            self.documents.get_or_init(|| paths.iter().map(|_| OnceLock::new()).collect());
        let load = || Box::new(Document::new(&paths[at], self.side, self.snapshot, self.memory));
        Some(documents[at].get_or_init(load))
    }

    fn memory(&self) -> &Mutex<FxHashMap<u128, Remembered>> {
        &self.remembered
    }
}

/// Every file of one side of the change.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub world: &'a World<'a>,
    pub side: Side,
}

impl<'a> Project<'a> {
    fn shelf(self) -> &'a dyn Shelved {
        self.world.shelves[self.side as usize]
    }

    /// Sorted.
    pub fn list(self) -> &'a [String] {
        self.shelf().paths()
    }

    pub fn document(self, path: &str) -> Option<&'a Document<'a>> {
        match self.world.index_of(self.side, path) {
            Some(index) => self.world.files[index].side(self.side),
            None => self.shelf().document(path),
        }
    }
}

impl Files for Project<'_> {
    fn paths(&self) -> &[String] {
        self.list()
    }

    fn text(&self, path: &str) -> Option<&str> {
        self.document(path)?.content().ok().map(|text| text.as_str())
    }

    fn tree(&self, path: &str) -> Option<&Tree> {
        self.document(path)?.code()
    }

    fn remembered(&self, key: u128, work: &dyn Fn() -> Remembered) -> Remembered {
        let memory = || self.shelf().memory().lock().expect("no panic holds it");
        // The lock is let go for the work, which may remember other things.
        let known = memory().get(&key).cloned();
        known.unwrap_or_else(|| {
            let worked = work();
            memory().entry(key).or_insert(worked).clone()
        })
    }
}
