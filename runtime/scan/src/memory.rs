//! Parses for a scan, and can keep the trees for the next with the same plans.

use std::sync::Arc;

use noticer_change::Memo;
use noticer_compiler::plan::{Needs, Plans};
use noticer_languages::{Dialect, Tree};
use xxhash_rust::xxh3::xxh3_128;

/// Of source. Its trees take many times as much.
const REMEMBERED_BYTES: usize = 3 << 20;

pub struct Memory {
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
        Memory { for_queries: plans.needs().contains(Needs::QUERIES), trees: None }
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

    /// Whether two versions of a file are best parsed together. In a replay, one is mostly known.
    pub(crate) fn parses_pairs(&self) -> bool {
        !self.for_queries && self.trees.is_none()
    }
}
