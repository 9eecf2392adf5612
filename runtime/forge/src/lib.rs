//! Posts a report on a GitHub pull request. The report is untrusted: it says what, and never where.

mod api;
mod bodies;
mod diff;
mod mark;
mod plan;
mod post;
mod summary;
mod target;

use std::time::Duration;

pub use api::Api;
pub use post::{Posted, post};
pub use target::{Event, Target};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A failure that may pass, with the wait that GitHub asks for.
    #[error("{why}")]
    Transient { why: String, wait: Option<Duration> },
    #[error("{0}; posting needs a token with `pull-requests: write`")]
    Forbidden(String),
    /// Status 422, with which one comment outside the diff fails a whole review.
    #[error("{0}")]
    Unprocessable(String),
    #[error("{0}")]
    Other(String),
}

type Result<T> = std::result::Result<T, Error>;
