//! The report of a run, and its output formats. It also reads what other tools report.

mod dossier;
mod json;
mod model;
mod printable;
mod remarks;
mod snippet;
mod summary;
mod text;
mod verdict;

pub use dossier::*;
pub use json::json;
pub use model::*;
pub use printable::printable;
pub use remarks::{Remark, Remarks, Span, Unit, is_absolute};
pub use text::{TextOptions, text};
pub use verdict::*;
