//! Reads a model's reply, and believes only what the dossier bears out.

use noticer_report::{Citation, Line, Side, Spending, Vote};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::case::{Case, label, number};

const MAX_TEXT_CHARS: usize = 600;
const MAX_EVIDENCE: usize = 50;
/// How many opening braces of a reply are tried as the start of its JSON.
const MAX_STARTS: usize = 64;
const UNPROVEN: &str = "the model's confirmation did not quote the code at the lines that it cited";

#[derive(Deserialize)]
struct Reply {
    verdicts: Vec<Value>,
}

#[derive(Deserialize)]
struct Claim {
    verdict: String,
    confident: bool,
    explanation: String,
    #[serde(default)]
    evidence: Vec<Quote>,
}

#[derive(Deserialize)]
struct Quote {
    line: i64,
    quote: String,
    #[serde(default)]
    message: String,
}

/// A vote that holds no line number, as the cache keeps it.
#[derive(Serialize, Deserialize)]
pub struct Opinion {
    confirmed: bool,
    confident: bool,
    explanation: String,
    evidence: Vec<Anchor>,
}

#[derive(Serialize, Deserialize)]
struct Anchor {
    passage: usize,
    index: usize,
    quote: String,
    message: String,
}

/// One result for each case, unless the whole reply is malformed.
pub fn read(text: &str, cases: &[&Case]) -> Option<Vec<Result<Opinion, String>>> {
    let reply: Reply = sole_object(text)?;
    let answer = |(index, case): (usize, &&Case)| {
        let mut own = reply.verdicts.iter().filter(|verdict| verdict["id"] == index + 1);
        match (own.next(), own.next()) {
            (Some(verdict), None) => opinion(verdict, case).map_err(str::to_owned),
            _ => Err("the model did not give it exactly one verdict".to_owned()),
        }
    };
    Some(cases.iter().enumerate().map(answer).collect())
}

/// A command may wrap its JSON in prose. Two replies in one, as when it echoes code, are none.
pub fn sole_object<T: DeserializeOwned>(text: &str) -> Option<T> {
    let mut replies = text.match_indices('{').take(MAX_STARTS).filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&text[start..]).into_iter::<T>().next()?.ok()
    });
    replies.next().filter(|_| replies.next().is_none())
}

fn opinion(verdict: &Value, case: &Case) -> Result<Opinion, &'static str> {
    let malformed = "the model's verdict was malformed";
    // noticer: allow lost-cause -- serde's message would repeat the untrusted reply
    let claim = Claim::deserialize(verdict).map_err(|_| malformed)?;
    let confirmed = match claim.verdict.trim().to_lowercase().as_str() {
        "confirmed" => true,
        "dismissed" => false,
        _ => return Err(malformed),
    };
    if claim.explanation.trim().is_empty() || claim.evidence.len() > MAX_EVIDENCE {
        return Err(malformed);
    }
    let anchor = |quote: &Quote| {
        case.passages().enumerate().find_map(|(passage, shown)| {
            let index = shown.lines.iter().position(|line| label(line) == quote.line)?;
            let message = capped(&quote.message);
            let anchor = Anchor { passage, index, quote: quote.quote.clone(), message };
            anchor.citation(case).map(|_| anchor)
        })
    };
    let evidence: Option<_> = claim.evidence.iter().filter(|_| confirmed).map(anchor).collect();
    let (confident, explanation) = (claim.confident, capped(&claim.explanation));
    Ok(Opinion { confirmed, confident, explanation, evidence: evidence.ok_or(UNPROVEN)? })
}

impl Opinion {
    /// The citation gate, which fresh and cached opinions both pass.
    pub fn vote(&self, case: &Case, model: &str) -> Result<Vote, String> {
        let evidence: Option<Vec<_>> = self.evidence.iter().map(|at| at.citation(case)).collect();
        Ok(Vote {
            model: model.to_owned(),
            confirmed: self.confirmed,
            confident: self.confident,
            explanation: capped(&self.explanation),
            evidence: evidence.filter(|all| all.is_empty() != self.confirmed).ok_or(UNPROVEN)?,
            from_cache: false,
            spent: Spending::default(),
        })
    }
}

impl Anchor {
    /// The quote must start on its line, and may run on over the next ones.
    fn citation(&self, case: &Case) -> Option<Citation> {
        let passage = case.passages().nth(self.passage)?;
        let first = passage.lines.get(self.index)?;
        if case.dossier.is_lens && (self.passage != 0 || !case.owns(self.index)) {
            return None;
        }
        let (quote, opening) = (squeezed(&self.quote), squeezed(&first.text));
        let is_telling = quote.chars().count() >= 4 || quote == opening;
        if !is_telling || !quote.chars().any(char::is_alphanumeric) {
            return None;
        }
        let side = if first.head.is_some() { Side::Head } else { Side::Base };
        let line = number(first, side)?;
        let numbered =
            passage.lines[self.index..].iter().filter_map(|l| Some((number(l, side)?, l)));
        let (mut text, mut code) = (String::new(), Vec::new());
        for (offset, (end_line, Line { text: next, .. })) in numbered.enumerate() {
            if end_line.checked_sub(line) != Some(offset as u32) {
                break;
            }
            text += &squeezed(next);
            code.push(next.as_str());
            if let Some(start) = text.find(&quote) {
                return (start < opening.len()).then(|| Citation {
                    path: passage.path.clone(),
                    side,
                    line,
                    end_line,
                    code: code.join("\n"),
                    message: capped(&self.message),
                });
            }
        }
        None
    }
}

pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn capped(text: &str) -> String {
    text.trim().chars().take(MAX_TEXT_CHARS).collect()
}
