//! Requests and replies of Anthropic's Messages API.

use serde_json::{Value, json};

use crate::{Failure, Prompt, Tokens};

pub(crate) const VERSION: &str = "2026-10-21";
const CACHE_MARKS: usize = 4;

/// Sets no sampling parameter, forces no tool and prefills nothing: each of those is rejected.
pub(crate) fn request(model: &str, prompt: &Prompt, effort: Option<&str>, cap: u32) -> Value {
    let mut system: Vec<Value> = prompt
        .prefix
        .iter()
        .filter(|text| !text.trim().is_empty())
        .map(|text| json!({"type": "text", "text": text}))
        .collect();
    if let Some((last, earlier)) = system.split_last_mut() {
        for block in earlier.iter_mut().take(CACHE_MARKS - 1).chain([last]) {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
    }
    let mut body = json!({
        "model": model,
        "max_tokens": cap,
        "messages": [{"role": "user", "content": prompt.question}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt.schema}},
    });
    if !system.is_empty() {
        body["system"] = system.into();
    }
    if let Some(effort) = effort {
        body["output_config"]["effort"] = effort.into();
    }
    body
}

pub(crate) fn reply(body: &Value) -> Result<String, Failure> {
    match body["stop_reason"].as_str() {
        Some("end_turn" | "stop_sequence") => {
            let blocks = body["content"].as_array().into_iter().flatten();
            Ok(blocks
                .filter(|block| block["type"] == "text")
                .filter_map(|block| block["text"].as_str())
                .collect())
        }
        Some("max_tokens") => Err(Failure::Cut),
        Some("model_context_window_exceeded") => Err(Failure::TooLong),
        Some("refusal") => Err(Failure::Refused(
            body["stop_details"]["category"].as_str().unwrap_or("no reason given").into(),
        )),
        Some(reason) => Err(Failure::Other(format!("the reply stopped with `{reason}`"))),
        None => Err(Failure::Other("the server's answer is not a finished message".into())),
    }
}

pub(crate) fn tokens(usage: &Value) -> Tokens {
    let cached = Tokens::count(&usage["cache_read_input_tokens"]);
    let cache_written = Tokens::count(&usage["cache_creation_input_tokens"]);
    let input = Tokens::count(&usage["input_tokens"]) + cached + cache_written;
    Tokens { input, cached, cache_written, output: Tokens::count(&usage["output_tokens"]) }
}
