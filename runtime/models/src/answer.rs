//! What goes to a model, and what comes back.

use std::ops::AddAssign;

/// One question, asked in a fresh context.
#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    /// System blocks that providers may cache, the most stable first.
    pub prefix: &'a [&'a str],
    pub question: &'a str,
    /// The reply's JSON schema. Not every model is shown it, so the prefix must describe the reply too.
    pub schema: &'a serde_json::Value,
    /// The cap on the visible reply. Room for thinking is added to it.
    pub max_output_tokens: u32,
}

impl Prompt<'_> {
    pub(crate) fn text(&self) -> String {
        [self.prefix, &[self.question]].concat().join("\n\n")
    }
}

/// The outcome of a question. A failure may have cost tokens too.
#[derive(Debug, Clone)]
pub struct Answer {
    pub reply: Result<String, Failure>,
    pub tokens: Tokens,
    /// Requests sent, retries included.
    pub calls: u32,
}

impl Answer {
    pub(crate) fn failed(failure: Failure, calls: u32) -> Self {
        Self { reply: Err(failure), tokens: Tokens::default(), calls }
    }
}

/// Tokens used, as the server counted them, or else estimated from length.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tokens {
    /// All input, including what was read from or written to the provider's cache.
    pub input: u64,
    pub cached: u64,
    pub cache_written: u64,
    pub output: u64,
}

impl Tokens {
    /// Fills in the counts that nobody gave.
    pub(crate) fn or_estimated(mut self, prompt: &Prompt, reply: &str) -> Self {
        if self.input == 0 {
            self.input = estimate_tokens(&prompt.text());
        }
        if self.output == 0 {
            self.output = estimate_tokens(reply);
        }
        self
    }

    /// Reads a server's count. The bound keeps sums from overflowing, whatever the server claims.
    pub(crate) fn count(value: &serde_json::Value) -> u64 {
        value.as_u64().unwrap_or(0).min(u32::MAX.into())
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached += other.cached;
        self.cache_written += other.cache_written;
        self.output += other.output;
    }
}

/// Why there is no reply.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// No other question would fare better, so the model fails later ones at once.
    #[error("{0}")]
    Fatal(String),
    #[error("the prompt does not fit the model's context")]
    TooLong,
    #[error("the reply was cut at the output limit")]
    Cut,
    #[error("the model refused: {0}")]
    Refused(String),
    #[error("{0}")]
    Other(String),
}

/// A rough count for code and prose, which needs no tokenizer.
pub fn estimate_tokens(text: &str) -> u64 {
    (text.len() as u64 * 2).div_ceil(7)
}
