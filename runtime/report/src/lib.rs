//! The report of a run, and its output formats. This crate only renders.

mod dossier;
mod json;
mod model;
mod printable;
mod snippet;
mod summary;
mod text;
mod verdict;

pub use dossier::*;
pub use json::json;
pub use model::*;
pub use printable::printable;
pub use text::{TextOptions, text};
pub use verdict::*;
