//! The rule language: its grammar, syntax tree and formatter. This crate knows no target language.
//!
//! A file is [`split`] into items, and each goes through [`parse_item`] alone. So one mistake hides
//! no other, and an item's tree depends on nothing but its own text.

mod ast;
mod error;
mod format;
mod highlight;
mod item;
mod literal;
mod message;
mod outline;
mod predicate;
mod spelling;
mod split;
mod syntax;

pub use ast::*;
pub use format::{format, one_line};
pub use highlight::highlight;
pub use item::parse_item;
pub use message::parse_message;
pub use outline::Outline;
pub use split::{defined_word, split};

/// How deep parentheses, `count(`, `not` and `neither` may nest, taken together.
/// `budget` in `rules.pest` enforces it.
pub const MAX_DEPTH: usize = 64;
