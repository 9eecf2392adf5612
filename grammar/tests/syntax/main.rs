//! The rule language through the crate's public functions.

mod errors;
mod formatting;
mod limits;
mod messages;
mod outline;
mod splitting;
mod trees;
