//! Tests of the public API against real repositories.
#![cfg(unix)]

mod bases;
mod contents;
mod edits;
mod patches;
mod renames;
mod sandbox;
mod selections;
