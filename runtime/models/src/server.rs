//! Asks a model over HTTP, with bounded retries.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use ureq::Timeout;
use ureq::http::Request;

use crate::endpoint::{Api, Endpoint, Environment};
use crate::http::Address;
use crate::rejection::Rejection;
use crate::{Answer, Failure, Prompt, REPLY_LIMIT, Tokens, Tuning, anthropic, openai};

const RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const TOTAL_WAIT: Duration = Duration::from_secs(60);
/// Thinking is on by default for many hosted models, and counts against the output cap.
const HOSTED_THINKING: u32 = 8192;
/// Other servers may have a small context, which the cap must fit into.
const COMPATIBLE_THINKING: u32 = 2048;

pub(crate) struct Server {
    api: Api,
    address: Address,
    model: String,
    /// The key if one is to be sent, or why none can be.
    key: Result<Option<String>, Failure>,
    /// Whether the server is known to be OpenAI's own, or a gateway to it.
    is_openai: AtomicBool,
}

impl Server {
    pub fn new(endpoint: &Endpoint, address: Address, model: &str, variable: Environment) -> Self {
        let is_openai = address.host() == "api.openai.com";
        let key = match endpoint.key_env.as_deref().map(|name| (name, variable(name))) {
            Some((name, Some(key))) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Failure::Fatal(format!("{name} holds characters that no key has")))
            }
            Some((_, Some(key))) => Ok(Some(key)),
            // A local server behind OPENAI_BASE_URL usually needs none.
            Some((crate::endpoint::OPENAI_KEY, None)) if !is_openai => Ok(None),
            Some((name, None)) => Err(Failure::Fatal(format!("no key: {name} is not set"))),
            None => Ok(None),
        };
        Self { api: endpoint.api, address, model: model.into(), key, is_openai: is_openai.into() }
    }

    pub fn ask(&self, prompt: &Prompt, tuning: &Tuning, limit: u32, timeout: Duration) -> Answer {
        let key = match &self.key {
            Ok(key) => key.as_deref(),
            Err(failure) => return Answer::failed(failure.clone(), 0),
        };
        let (mut calls, mut waited) = (0, Duration::ZERO);
        loop {
            calls += 1;
            let is_openai = self.is_openai.load(Ordering::Relaxed);
            let request = self.request(prompt, tuning, limit, is_openai);
            let rejection = match self.send(&request, key, timeout) {
                Ok(body) => return self.answer(&body, prompt, calls),
                Err(rejection) => rejection,
            };
            if !is_openai
                && matches!(&rejection.failure, Failure::Other(why) if why.contains(openai::COMPLETION_CAP))
            {
                self.is_openai.store(true, Ordering::Relaxed);
                continue;
            }
            let backoff =
                || (FIRST_WAIT * 2u32.pow(calls - 1)).mul_f64(1.0 - fastrand::f64() / 4.0);
            let wait = rejection.wait.unwrap_or_else(backoff);
            waited = waited.saturating_add(wait);
            if !rejection.retry || calls > RETRIES || waited > TOTAL_WAIT {
                return Answer::failed(rejection.failure, calls);
            }
            thread::sleep(wait);
        }
    }

    pub fn output_cap(&self, prompt: &Prompt, tuning: &Tuning) -> u32 {
        let is_hosted = self.api == Api::Anthropic || self.is_openai.load(Ordering::Relaxed);
        let usual = if is_hosted { HOSTED_THINKING } else { COMPATIBLE_THINKING };
        let room = tuning.thinking_room().unwrap_or(usual);
        tuning.max_output_tokens.unwrap_or(prompt.max_output_tokens.saturating_add(room))
    }

    fn request(&self, prompt: &Prompt, tuning: &Tuning, limit: u32, is_openai: bool) -> Value {
        let cap = self.output_cap(prompt, tuning).min(limit);
        let effort = tuning.effort.as_deref();
        match self.api {
            Api::Anthropic => anthropic::request(&self.model, prompt, effort, cap),
            Api::OpenAi => {
                let mut body = openai::request(&self.model, prompt, effort);
                body[if is_openai { openai::COMPLETION_CAP } else { "max_tokens" }] = cap.into();
                body
            }
        }
    }

    fn answer(&self, body: &Value, prompt: &Prompt, calls: u32) -> Answer {
        let (reply, tokens): (_, Tokens) = match self.api {
            Api::Anthropic => (anthropic::reply(body), anthropic::tokens(&body["usage"])),
            Api::OpenAi => (openai::reply(body, prompt), openai::tokens(&body["usage"])),
        };
        Answer {
            tokens: tokens.or_estimated(prompt, reply.as_deref().unwrap_or_default()),
            reply,
            calls,
        }
    }

    fn send(&self, body: &Value, key: Option<&str>, timeout: Duration) -> Result<Value, Rejection> {
        let mut request = Request::builder().method("POST");
        if let Some(key) = key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", anthropic::VERSION);
        }
        let response = self.address.send(request, Some(body.to_string()), timeout, REPLY_LIMIT);
        let response = response.map_err(|error| self.broken(&error, timeout))?;
        let text = String::from_utf8_lossy(response.body());
        let body = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or(Value::Null);
        match Rejection::find(response.status().as_u16(), response.headers(), &body, &text) {
            Some(rejection) => Err(rejection),
            None if body.is_null() => Err(Rejection::last(Failure::Other(format!(
                "the server's answer is not JSON: {text}"
            )))),
            None => Ok(body),
        }
    }

    fn broken(&self, error: &ureq::Error, timeout: Duration) -> Rejection {
        let dropped = |kind| {
            use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
            matches!(kind, BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        };
        match error {
            // The server may still be working on it, and charging for it.
            ureq::Error::Timeout(phase)
                if !matches!(phase, Timeout::Connect | Timeout::Resolve) =>
            {
                Rejection::last(Failure::Other(format!(
                    "timed out after {} s",
                    timeout.as_secs_f64()
                )))
            }
            ureq::Error::BodyExceedsLimit(_) => {
                Rejection::last(Failure::Other("the reply is too large".into()))
            }
            ureq::Error::Io(cause) if dropped(cause.kind()) => {
                Rejection::transient(Failure::Other(format!("the connection broke: {cause}")))
            }
            _ => Rejection::transient(Failure::Fatal(format!(
                "cannot reach {}: {error}",
                self.address
            ))),
        }
    }
}
