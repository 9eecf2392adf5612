//! Runs plans over a change and says what it introduced. This crate knows no model.

mod allow;
mod cache;
mod document;
mod dossier;
mod eval;
pub mod examples;
pub mod explain;
mod finding;
mod flaws;
mod gate;
mod identity;
mod introduced;
mod ledger;
mod lints;
mod matching;
mod memory;
mod outcome;
mod project;
mod quoted;
mod ripple;
mod scan;
mod secrets;
mod settled;
mod shapes;
mod site;
mod world;

pub use cache::CacheFile;
pub use flaws::{Flaw, flaws};
pub use lints::FALLBACK_RULE;
pub use memory::Memory;
pub use scan::{Options, scan};

/// Rules are matched by recursion, to a depth that the limits on rules bound.
pub const STACK_BYTES: usize = 64 << 20;
