//! The model clients against a loopback server, fault by fault.

use noticer_models::{Answer, Failure, Model, Origin, Prompt, Tuning, UserSettings};
use serde_json::{Value, json};

use crate::http::serve;

const KEY: &str = "test-key-12345";

fn ask(spec: &str, status: u16, body: Value) -> Answer {
    let url = serve(move |request| {
        let sent = &request.body;
        let fits = match request.path.as_str() {
            "/v1/messages" => {
                request.headers["anthropic-version"] == "2026-10-21"
                    && sent["output_config"]["format"]["schema"].is_object()
            }
            _ => sent["response_format"]["json_schema"]["strict"] == true,
        };
        assert!(
            fits && sent["max_tokens"].is_u64()
                && sent["temperature"].is_null()
                && sent["tool_choice"].is_null()
        );
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
        (status, body.to_string())
    });
    let variable = |name: &str| Some(if name.ends_with("URL") { url.clone() } else { KEY.into() });
    let tuning = Tuning { timeout: Some(2.0), ..Tuning::default() };
    let model =
        Model::in_environment(spec, Origin::User, &UserSettings::default(), tuning, &variable)
            .unwrap();
    model.ask(&Prompt { prefix: &["a"], question: "b", schema: &json!({}), max_output_tokens: 9 })
}

#[test]
fn replies_are_read_and_masked() {
    let body = json!({"stop_reason": "end_turn", "content": [{"type": "thinking"}, {"type": "text", "text": KEY}]});
    assert_eq!(ask("anthropic:m", 200, body).reply.unwrap(), "[key]");
    let body = json!({"choices": [{"finish_reason": "stop", "message": {"content": "ok"}}]});
    assert_eq!(ask("openai:m", 200, body).reply.unwrap(), "ok");
    assert_eq!(
        ask("anthropic:m", 200, json!({"stop_reason": "max_tokens"})).reply,
        Err(Failure::Cut)
    );
    assert!(matches!(
        ask("anthropic:m", 200, json!({"stop_reason": "refusal"})).reply,
        Err(Failure::Refused(_))
    ));
}

#[test]
fn errors_are_retried_only_where_it_helps() {
    for (status, code, kind, calls) in [
        (401, KEY, "Fatal", 1),
        (429, "insufficient_quota", "Fatal", 1),
        (429, "busy", "Other", 3),
        (529, "busy", "Other", 3),
        (200, "busy", "Other", 3),
        (400, "exceed_context_size_error", "TooLong", 1),
    ] {
        let answer = ask("openai:m", status, json!({"error": {"message": code}}));
        let failure = format!("{:?}", answer.reply.unwrap_err());
        assert!(failure.starts_with(kind) && !failure.contains(KEY), "{failure}");
        assert_eq!(answer.calls, calls);
    }
}

#[test]
fn only_the_user_may_name_a_command() {
    assert_eq!(ask("command:cat", 200, json!({})).reply.unwrap(), "a\n\nb");
    assert!(
        Model::new("command:cat", Origin::Repository, &UserSettings::default(), Tuning::default())
            .is_err()
    );
}

#[test]
fn hangs_garbage_and_redirects_are_failures() {
    let timed_out = |answer: Answer| answer.reply.unwrap_err().to_string().contains("timed out");
    assert!(timed_out(ask("command:sleep 20", 200, json!({}))));
    assert!(matches!(ask("command:yes", 200, json!({})).reply, Err(Failure::Other(_))));
    assert!(matches!(ask("openai:m", 200, json!("garbage")).reply, Err(Failure::Other(_))));
    assert!(matches!(ask("openai:m", 307, json!({})).reply, Err(Failure::Fatal(_))));
}
