//! The rule language: its grammar and its syntax tree. This crate knows no target language.

mod ast;

pub use ast::*;
