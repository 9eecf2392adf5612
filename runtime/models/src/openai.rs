//! Requests and replies of OpenAI's chat API, and of the servers that imitate it.

use serde_json::{Value, json};

use crate::{Failure, Prompt, Tokens, estimate_tokens};

/// OpenAI's name for the output cap. Ollama ignores it, and knows only `max_tokens`.
pub(crate) const COMPLETION_CAP: &str = "max_completion_tokens";
/// No server cuts a prompt to fewer tokens than this.
const SMALLEST_CONTEXT: u64 = 1000;

pub(crate) fn request(model: &str, prompt: &Prompt, effort: Option<&str>) -> Value {
    // Many chat templates take only one system message.
    let system = (!prompt.prefix.is_empty())
        .then(|| json!({"role": "system", "content": prompt.prefix.join("\n\n")}));
    let messages: Vec<Value> =
        system.into_iter().chain([json!({"role": "user", "content": prompt.question})]).collect();
    let mut body = json!({
        "model": model,
        "messages": messages,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": true, "schema": prompt.schema},
        },
    });
    if let Some(effort) = effort {
        body["reasoning_effort"] = effort.into();
    }
    body
}

pub(crate) fn reply(body: &Value, prompt: &Prompt) -> Result<String, Failure> {
    let choice = &body["choices"][0];
    if let Some(refusal) = choice["message"]["refusal"].as_str().filter(|text| !text.is_empty()) {
        return Err(Failure::Refused(refusal.into()));
    }
    if was_cut(&prompt.text(), tokens(&body["usage"]).input) {
        return Err(Failure::TooLong);
    }
    match choice["finish_reason"].as_str() {
        Some("stop") => Ok(choice["message"]["content"].as_str().unwrap_or_default().into()),
        Some("length") => Err(Failure::Cut),
        Some("content_filter") => Err(Failure::Refused("content filter".into())),
        Some(reason) => Err(Failure::Other(format!("the reply stopped with `{reason}`"))),
        None => Err(Failure::Other("the server's answer is not a finished chat completion".into())),
    }
}

pub(crate) fn tokens(usage: &Value) -> Tokens {
    let input = Tokens::count(&usage["prompt_tokens"]);
    let cached = Tokens::count(&usage["prompt_tokens_details"]["cached_tokens"]).min(input);
    Tokens { input, cached, cache_written: 0, output: Tokens::count(&usage["completion_tokens"]) }
}

/// Ollama drops what does not fit and says nothing. The count gives it away: far fewer tokens than the prompt has
/// words, or exactly a context's worth when more were expected.
fn was_cut(prompt: &str, counted: u64) -> bool {
    let words =
        prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() as u64;
    let expected = estimate_tokens(prompt);
    let fills_context = counted > 2 * SMALLEST_CONTEXT
        && (counted.is_power_of_two() || (counted + 1).is_power_of_two());
    counted >= SMALLEST_CONTEXT
        && (counted < words.min(expected) * 3 / 4 || fills_context && counted < expected)
}
