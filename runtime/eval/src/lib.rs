//! Records of runs, and the measures of a review's quality. It knows nothing of git or the scan.

pub mod compare;
mod jury;
pub mod ladder;
pub mod models;
mod pairing;
mod rate;
mod record;
pub mod rules;
mod text;

pub use jury::{Answer, Jury, Sample};
pub use rate::Rate;
pub use record::{RECORD_VERSION, Record};
pub use text::Measure;
