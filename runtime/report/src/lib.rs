//! The report of a run, and its output formats. It also reads what other tools report.

mod dossier;
pub mod formats;
mod highlight;
mod json;
pub mod markdown;
mod model;
mod printable;
mod remarks;
mod snippet;
mod summary;
mod text;
mod trust;
mod verdict;

pub use dossier::*;
pub use highlight::Highlighter;
pub use json::json;
pub use model::*;
pub use printable::printable;
pub use remarks::{Remark, Remarks, Span, Unit, is_absolute};
pub use snippet::Snippet;
pub use summary::{caveat, counted, counts, coverage, provenance, usage_line};
pub use text::{TextOptions, text};
pub use trust::*;
pub use verdict::*;
