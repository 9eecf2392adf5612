//! What one scan can leave for the next with the same plans: the gates' searchers, and trees.

use std::sync::{Arc, OnceLock};

use noticer_change::Memo;
use noticer_compiler::plan::{Needs, Plans};
use noticer_languages::{Dialect, LANGUAGES, Tree};
use xxhash_rust::xxh3::xxh3_128;

use crate::gate::Gates;

/// Of source. Its trees take many times as much.
const REMEMBERED_BYTES: usize = 3 << 20;

pub struct Memory {
    /// In the order of `LANGUAGES`.
    pub(crate) gates: Vec<OnceLock<Gates>>,
    for_queries: bool,
    /// By dialect and the hash of the text.
    trees: Option<Memo<(&'static str, u128), Arc<Tree>>>,
}

impl Memory {
    /// For many scans with these plans, and with no others.
    pub fn new(plans: &Plans) -> Memory {
        Memory { trees: Some(Memo::new(REMEMBERED_BYTES)), ..Memory::for_one_scan(plans) }
    }

    pub(crate) fn for_one_scan(plans: &Plans) -> Memory {
        Memory {
            gates: LANGUAGES.iter().map(|_| OnceLock::new()).collect(),
            for_queries: plans.needs().contains(Needs::QUERIES),
            trees: None,
        }
    }

    pub(crate) fn parse(&self, dialect: &'static Dialect, text: &Arc<String>) -> Arc<Tree> {
        let parse = || Arc::new(Tree::parse(dialect, text.clone(), self.for_queries));
        let Some(trees) = &self.trees else { return parse() };
        let key = (dialect.name, xxh3_128(text.as_bytes()));
        trees.get(&key).unwrap_or_else(|| {
            let tree = parse();
            trees.put(&key, &tree, text.len());
            tree
        })
    }
}
