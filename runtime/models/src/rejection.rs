//! Reads a server's error: what it means, whether to try again, and when.

use std::time::Duration;

use serde_json::Value;
use ureq::http::HeaderMap;

use crate::Failure;
use crate::http::retry_after;

const OVERFLOW: [&str; 6] = [
    "context_length_exceeded",
    "exceed_context_size_error",
    "prompt is too long",
    "maximum context length",
    "context window",
    "request_too_large",
];
const NO_MONEY: [&str; 3] =
    ["enforced_spend_limit_reached", "insufficient_quota", "credit balance"];

/// A request that brought no reply.
pub(crate) struct Rejection {
    pub failure: Failure,
    pub retry: bool,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
}

impl Rejection {
    /// The error in a response, if any. OpenRouter sends errors with status 200, and their real status as `code`.
    pub fn find(status: u16, headers: &HeaderMap, body: &Value, text: &str) -> Option<Self> {
        let error = [&body["error"], &body["choices"][0]["error"]]
            .into_iter()
            .find(|error| !error.is_null());
        let status = match status {
            200..300 => inner_status(error?),
            _ => status,
        };
        let error = error.unwrap_or(body);
        let detail = error["message"].as_str().or(error.as_str()).unwrap_or(text);
        let message = format!("the server reported error {status}: {detail}");
        let lowercase = text.to_lowercase();
        let mentions = |signs: &[&str]| signs.iter().any(|sign| lowercase.contains(sign));
        if mentions(&NO_MONEY) {
            return Some(Self::last(Failure::Fatal(message)));
        }
        let failure = match status {
            300..400 => Failure::Fatal(format!(
                "the server redirects ({status}): set the base URL to the final address"
            )),
            // OpenRouter's moderation rejects one prompt, not the key.
            403 if mentions(&["flagged"]) => Failure::Refused(message),
            401..=405 => Failure::Fatal(message),
            400 if mentions(&["model_not_found", "not a valid model"]) => Failure::Fatal(message),
            413 => Failure::TooLong,
            400 | 422 if mentions(&OVERFLOW) => Failure::TooLong,
            _ => Failure::Other(message),
        };
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let retry = header("x-should-retry").and_then(|value| value.parse().ok());
        let retry = retry.unwrap_or(matches!(status, 408 | 409 | 429 | 500..));
        Some(Self { failure, retry, wait: retry_after(headers) })
    }

    /// A rejection that another attempt would not change.
    pub fn last(failure: Failure) -> Self {
        Self { failure, retry: false, wait: None }
    }

    pub fn transient(failure: Failure) -> Self {
        Self { failure, retry: true, wait: None }
    }
}

fn inner_status(error: &Value) -> u16 {
    let code = error["code"]
        .as_u64()
        .and_then(|code| u16::try_from(code).ok())
        .filter(|code| (400..600).contains(code));
    code.unwrap_or(match error["type"].as_str() {
        Some("authentication_error") => 401,
        Some("invalid_request_error") => 400,
        _ => 500,
    })
}
