//! Keeps keys out of everything that leaves this crate.

use std::cmp::Reverse;

use crate::Failure;

/// Local servers take placeholders such as `none` for a key, and masking those would damage replies.
const SHORTEST_KEY: usize = 8;
const MESSAGE_CHARS: usize = 400;

pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(mut keys: Vec<String>) -> Self {
        keys.retain(|key| key.len() >= SHORTEST_KEY);
        // One key may contain another.
        keys.sort_by_key(|key| Reverse(key.len()));
        Self(keys)
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, "[key]"))
    }

    pub fn mask_reply(&self, reply: Result<String, Failure>) -> Result<String, Failure> {
        reply.map(|text| self.mask(&text)).map_err(|failure| match failure {
            Failure::Fatal(text) => Failure::Fatal(self.message(&text)),
            Failure::Refused(text) => Failure::Refused(self.message(&text)),
            Failure::Other(text) => Failure::Other(self.message(&text)),
            Failure::TooLong | Failure::Cut => failure,
        })
    }

    /// One short line. It is masked before it is cut, so that no half of a key survives.
    pub fn message(&self, text: &str) -> String {
        let masked = self.mask(text);
        let words = masked
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ").chars().take(MESSAGE_CHARS).collect()
    }
}
