//! A stand-in for Anthropic and OpenAI on the loopback interface. It enforces their documented request rules,
//! records each call, and answers as a test's script says.

use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::http::{Request, Response, serve};

/// The server accepts any key that starts with this.
pub const KEY: &str = "test-key-4f9a27c1";

pub struct Server {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Server {
    pub fn new<R: Into<Response>>(script: impl Fn(&Call) -> R + Send + Sync + 'static) -> Server {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let log = calls.clone();
        let url = serve(move |request| {
            let call = {
                let mut log = log.lock().unwrap();
                let call = Call { number: log.len(), request: request.clone() };
                log.push(call.clone());
                call
            };
            match (call.broken_rule(), call.key()) {
                (Some(rule), _) => error(400, &format!("invalid request: needs {rule}")),
                (_, Some(key)) if !key.starts_with(KEY) => error(401, &format!("bad key {key}")),
                _ if call.model() == "reasoner" && call.request.body["max_tokens"].is_u64() => {
                    error(400, "max_tokens is not supported; use max_completion_tokens")
                }
                _ => script(&call).into(),
            }
        });
        Server { url, calls }
    }

    /// Gives each lead the verdict that `verdict` makes.
    pub fn judging(verdict: impl Fn(&Call, &Lead) -> Value + Send + Sync + 'static) -> Server {
        Server::new(move |call| call.verdicts(|lead| verdict(call, lead)))
    }

    pub fn confirming() -> Server {
        Server::judging(|_, lead| lead.confirm())
    }

    /// Points both built-in providers here.
    pub fn serves<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("ANTHROPIC_BASE_URL", &self.url)
            .env("OPENAI_BASE_URL", format!("{}/v1", self.url))
            .envs([("ANTHROPIC_API_KEY", KEY), ("OPENAI_API_KEY", KEY)])
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// The model of each call, in order.
    pub fn models(&self) -> Vec<String> {
        self.calls().iter().map(|call| call.model().to_owned()).collect()
    }
}

/// A test that expects a gap must not get it from a bad request.
impl Drop for Server {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.calls().iter().find_map(Call::broken_rule), None);
        }
    }
}

/// An error that asks for next to no wait.
pub fn error(status: u16, message: &str) -> Response {
    let body = json!({"type": "error", "error": {"message": message}});
    Response::from((status, body.to_string())).header("retry-after-ms", "1")
}

#[derive(Clone)]
pub struct Call {
    /// Counts from 0.
    pub number: usize,
    pub request: Request,
}

impl Call {
    pub fn is_anthropic(&self) -> bool {
        self.request.path == "/v1/messages"
    }

    pub fn model(&self) -> &str {
        self.request.body["model"].as_str().unwrap_or_default()
    }

    pub fn key(&self) -> Option<&str> {
        self.request.headers.get("authorization")?.strip_prefix("Bearer ")
    }

    fn messages(&self) -> &[Value] {
        list(&self.request.body["messages"])
    }

    pub fn system(&self) -> String {
        let blocks = list(&self.request.body["system"]).iter().map(|block| &block["text"]);
        let messages = self.messages().iter().filter(|message| message["role"] == "system");
        blocks
            .chain(messages.map(|message| &message["content"]))
            .filter_map(Value::as_str)
            .collect()
    }

    pub fn question(&self) -> &str {
        self.messages().last().and_then(|last| last["content"].as_str()).unwrap_or_default()
    }

    fn broken_rule(&self) -> Option<&'static str> {
        let Request { path, headers, body, .. } = &self.request;
        let header = |name: &str, value: &str| headers.get(name).is_some_and(|sent| sent == value);
        let lacks = |fields: &[&str]| fields.iter().all(|field| body.get(field).is_none());
        let mut rules = vec![
            ("JSON", header("content-type", "application/json")),
            ("a model", !self.model().is_empty()),
            ("the user to speak last", self.messages().last().is_some_and(|m| m["role"] == "user")),
            ("no sampling", lacks(&["temperature", "top_p", "top_k"])),
            ("no tools", lacks(&["tools", "tool_choice"])),
        ];
        if self.is_anthropic() {
            let (format, system) = (&body["output_config"]["format"], list(&body["system"]));
            let marks = system.iter().filter(|block| block["cache_control"].is_object());
            let efforts = ["low", "medium", "high", "xhigh", "max"];
            let effort = body["output_config"]["effort"].as_str();
            rules.extend([
                ("the version", header("anthropic-version", "2026-10-21")),
                ("a key", self.key().is_some()),
                ("max_tokens", body["max_tokens"].as_u64() > Some(0)),
                ("a top-level system", self.messages().iter().all(|m| m["role"] != "system")),
                ("at most four cache marks", marks.count() <= 4),
                ("a known effort", effort.is_none_or(|effort| efforts.contains(&effort))),
                (
                    "a strict schema",
                    format["type"] == "json_schema" && is_strict(&format["schema"]),
                ),
            ]);
        } else {
            let format = &body["response_format"]["json_schema"];
            rules.extend([
                ("a known path", path == "/v1/chat/completions"),
                ("one output cap", lacks(&["max_tokens"]) != lacks(&["max_completion_tokens"])),
                ("a named schema", format["name"].is_string()),
                ("a strict schema", format["strict"] == true && is_strict(&format["schema"])),
            ]);
        }
        rules.into_iter().find(|(_, holds)| !holds).map(|(rule, _)| rule)
    }

    pub fn leads(&self) -> Vec<Lead> {
        let code = self.question().lines().filter_map(|line| {
            let (label, text) = line.split_once('|')?;
            Some((label.trim_end_matches(['+', ' ']).parse().ok()?, text.to_owned()))
        });
        let code: Vec<_> = code.collect();
        let lead = |line: &str| {
            let (id, rest) = line.strip_prefix("Lead ")?.split_once(": rule ")?;
            let line = rest.rsplit_once('"')?.1.split(' ').find_map(|word| word.parse().ok())?;
            Some(Lead { id: id.parse().ok()?, line, code: code.clone() })
        };
        self.question().lines().filter_map(lead).collect()
    }

    pub fn verdicts(&self, verdict: impl Fn(&Lead) -> Value) -> Value {
        self.says(
            &json!({"verdicts": Vec::from_iter(self.leads().iter().map(verdict))}).to_string(),
        )
    }

    /// A finished reply, which took 100 fresh and 40 cached tokens in, and 20 out.
    pub fn says(&self, text: &str) -> Value {
        self.stops(text, "end_turn", "stop")
    }

    /// A reply with each provider's word for why it ended.
    pub fn stops(&self, text: &str, anthropic: &str, openai: &str) -> Value {
        if self.is_anthropic() {
            json!({
                "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
                "stop_reason": anthropic,
                "usage": {"input_tokens": 100, "cache_read_input_tokens": 40, "cache_creation_input_tokens": null, "output_tokens": 20},
            })
        } else {
            json!({
                "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": openai}],
                "usage": {"prompt_tokens": 140, "prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens": 20},
            })
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// What both providers accept, with no field that invites a refusal.
fn is_strict(schema: &Value) -> bool {
    let is_sound = |(name, field): (&String, &Value)| {
        !["reasoning", "thinking"].contains(&name.as_str())
            && list(&schema["required"]).contains(&json!(name))
            && is_strict(field)
    };
    let unsupported = ["minimum", "maximum", "minLength", "maxLength", "$ref"];
    unsupported.iter().all(|word| schema.get(word).is_none())
        && match schema["properties"].as_object() {
            Some(fields) => schema["additionalProperties"] == false && fields.iter().all(is_sound),
            None => schema.get("type").is_some() && schema.get("items").is_none_or(is_strict),
        }
}

/// A lead as a model reads it.
pub struct Lead {
    pub id: u64,
    pub line: i64,
    /// Each line shown in the call, by its number.
    code: Vec<(i64, String)>,
}

impl Lead {
    pub fn text(&self, line: i64) -> &str {
        self.code.iter().find(|(number, _)| *number == line).expect("a shown line").1.trim()
    }

    pub fn confirm(&self) -> Value {
        self.cite(&[(self.line, self.text(self.line))])
    }

    /// Confirms with these lines and quotes, true or not.
    pub fn cite(&self, quotes: &[(i64, &str)]) -> Value {
        let item = |(line, quote): &(i64, &str)| json!({"line": line, "quote": quote, "message": format!("Mind {quote}.")});
        let evidence = Vec::from_iter(quotes.iter().map(item));
        json!({"id": self.id, "explanation": "It is real.", "verdict": "confirmed", "confident": true, "evidence": evidence})
    }

    pub fn dismiss(&self) -> Value {
        json!({"id": self.id, "explanation": "It is harmless.", "verdict": "dismissed", "confident": true, "evidence": []})
    }
}

pub fn unsure(mut verdict: Value) -> Value {
    verdict["confident"] = false.into();
    verdict
}
