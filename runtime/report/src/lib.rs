//! The report of a run, and its output formats. This crate only renders.

mod model;

pub use model::*;
