//! The model stage: decides leads from their dossiers, and knows nothing of git or the scan.
//!
//! [`Session::poll`] gets one model's vote on each lead, and [`Ladder`] says what votes settle.

mod budget;
mod cache;
mod case;
mod estimate;
mod ladder;
mod poll;
mod prompt;
mod reply;
mod review;

pub use case::{Case, Precedents};
pub use estimate::estimate;
pub use ladder::{Ballot, Ladder, Outcome};
pub use poll::{Bill, Progress, Session, was_declined};
pub use reply::{read as read_reply, sole_object};
pub use review::{Seats, judge};
