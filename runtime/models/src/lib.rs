//! Talks to language models: Anthropic's API, OpenAI-compatible servers and local commands. Knows nothing of leads.

mod answer;
mod anthropic;
mod command;
mod endpoint;
pub mod http;
mod model;
mod openai;
mod rejection;
mod secrets;
mod server;
mod settings;

pub use answer::{Answer, Failure, Prompt, Tokens, estimate_tokens};
pub use model::{Model, Origin};
pub use settings::{Tuning, UserSettings};

/// A mistake in the settings or in the name of a model.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// No reply that was asked for comes near this many bytes.
const REPLY_LIMIT: u64 = 4 << 20;
