//! End-to-end tests, through the binary.

mod changes;
mod examples;
mod support;
