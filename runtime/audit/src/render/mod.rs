//! An audit's output formats. Prose, paths and code are users' text, and stay text in each.

mod html;
mod markdown;
mod table;
mod text;

pub use html::html;
pub use markdown::markdown;
pub use noticer_report::json;
pub use text::text;
