//! Says which rules are mechanically detectable: compiled ones from their plans, prose by drafting it.

pub mod compiled;

pub mod draft;

pub mod history;

pub mod model;

pub mod overlap;

pub mod prose;

pub mod render;
