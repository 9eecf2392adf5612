//! The report for services and coding agents.

mod github;
mod gitlab;
mod notice;
mod page;
mod rdjson;
mod sarif;

pub use github::{MAX_SUMMARY_BYTES, github};
pub use gitlab::gitlab;
pub use page::{agent, markdown};
pub use rdjson::rdjson;
pub use sarif::{sarif, sarif_overflow};
