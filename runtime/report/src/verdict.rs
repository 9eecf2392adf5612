//! What models said about a lead, and what it cost.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Side;

/// The explanation and evidence are those of the deciding vote. An undecided lead has only votes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub explanation: String,
    pub evidence: Vec<Citation>,
    pub votes: Vec<Vote>,
}

/// One model's validated answer about one lead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub model: String,
    pub confirmed: bool,
    pub confident: bool,
    pub explanation: String,
    /// For a lens, each citation is a finding.
    pub evidence: Vec<Citation>,
    pub from_cache: bool,
    /// This lead's share of the calls that it took part in.
    pub spent: Spending,
}

/// Whole lines of code as they were shown, in which a model's quote was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
    pub code: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub model_calls: u64,
    /// Those that the provider did not read from its own cache.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Of the models whose prices are set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// Summed over calls, which overlap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub milliseconds: u64,
}

impl Spending {
    pub fn tokens(&self) -> u64 {
        self.input_tokens + self.cached_tokens + self.output_tokens
    }

    /// One of several nearly equal parts that add up to the whole.
    pub fn share(&self, index: usize, parts: usize) -> Spending {
        let (index, parts) = (index as u64, parts as u64);
        let part = |whole: u64| whole / parts + u64::from(index < whole % parts);
        Spending {
            model_calls: part(self.model_calls),
            input_tokens: part(self.input_tokens),
            cached_tokens: part(self.cached_tokens),
            output_tokens: part(self.output_tokens),
            cost: self.cost.map(|cost| cost / parts as f64),
            milliseconds: part(self.milliseconds),
        }
    }
}

impl std::iter::Sum for Spending {
    fn sum<I: Iterator<Item = Spending>>(parts: I) -> Spending {
        let mut whole = Spending::default();
        parts.for_each(|part| whole += part);
        whole
    }
}

impl AddAssign for Spending {
    fn add_assign(&mut self, other: Spending) {
        self.model_calls += other.model_calls;
        self.input_tokens += other.input_tokens;
        self.cached_tokens += other.cached_tokens;
        self.output_tokens += other.output_tokens;
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|a, b| a + b);
        self.milliseconds += other.milliseconds;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    #[serde(flatten)]
    pub total: Spending,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cached_votes: u64,
    /// Nothing was called, and the figures are a forecast.
    #[serde(default, skip_serializing_if = "is_default")]
    pub estimated: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_model: BTreeMap<String, Spending>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_rule: BTreeMap<String, Spending>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
