//! Compiles rules to plans. The caller hands over text; nothing here does I/O.

mod anchor;
mod db;
mod diagnostic;
mod driver;
mod explain;
mod fault;
mod gate;
mod lookup;
mod lower;
mod pattern;
pub mod plan;
mod rule;
mod sieve;
mod words;

pub use diagnostic::Diagnostic;
pub use driver::{Compilation, CompiledRule, Compiler, MAX_RULE_FILE_BYTES, Source};
pub use explain::{anchor_query, explain};
pub use fault::closest;
pub use lookup::{Defined, values};
pub use lower::primitives;
