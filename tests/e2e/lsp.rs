//! The language server, through standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

const RULES: &str = ".noticer/é b.rules";
const RULE: &str = "rule no-dump {\n  tier mechanical\n  languages python\n  match `dump($X)` where not inside test\n  message \"No dump.\"\n  fix `show($X)`\n  flags \"dump(1)\"\n  passes \"show(1)\"\n}\n";

struct Client {
    sandbox: Sandbox,
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Client {
    fn start(sandbox: Sandbox) -> Client {
        let mut command = sandbox.command(BINARY);
        command.arg("lsp").env("NOTICER_MODEL", "command:touch asked");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut client = Client { sandbox, server, output };
        let answer = client.ask("initialize", json!({ "rootUri": client.uri("") }));
        assert_eq!(answer["result"]["capabilities"]["hoverProvider"], true);
        client
    }

    fn uri(&self, path: &str) -> String {
        let path = path.replace(' ', "%20").replace('é', "%C3%A9");
        format!("file://{}", self.sandbox.path(&path).display())
    }

    fn send(&mut self, body: impl ToString) {
        let (body, input) = (body.to_string(), self.server.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
            let mut body = vec![0; header["Content-Length:".len()..].trim().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.until(|message| message["id"] == 1)
    }

    fn at(&mut self, method: &str, path: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let params = json!({
            "textDocument": { "uri": self.uri(path) },
            "position": position,
            "range": { "start": position, "end": position },
        });
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn diagnostics(&mut self, path: &str) -> Value {
        let uri = self.uri(path);
        self.until(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }

    fn type_in(&mut self, path: &str, text: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "contentChanges": [{ "text": text }] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.diagnostics(path)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.wait();
    }
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn errors_and_failing_examples_follow_each_edit() {
    let mut client = Client::start(Sandbox::repo());
    assert_eq!(client.type_in(RULES, RULE), json!([]));
    let misspelt = RULE.replace("$X)` where not inside test", "$X, '😀')` where not inside tset");
    let found = client.type_in(RULES, &misspelt.replace('\n', "\r\n"));
    assert_eq!(found[0]["range"], range(3, 42, 46));
    assert!(each(&found, "message")[0].contains("did you mean `test`"), "{found}");
    let failing = RULE.replace("show(1)", "dump(2)");
    assert_eq!(each(&client.type_in(RULES, &failing), "code"), ["false-match"]);
    assert_eq!(client.type_in(RULES, &format!("\n{failing}"))[0]["range"], range(8, 9, 18));

    let word = ".noticer/words.rules";
    assert_eq!(client.type_in(RULES, RULE), json!([]));
    client.type_in(word, "extend test for python = node \"module\"\n");
    assert_eq!(each(&client.diagnostics(RULES), "code"), ["miss"]);
}

#[test]
fn names_are_completed_explained_and_found() {
    let mut client = Client::start(Sandbox::repo());
    for (typed, offered, left_out) in [
        ("node \"exc", "except_clause", "catch_clause"),
        ("call where parent.", "superclasses", "call"),
        ("call where ", "rethrows", "except_clause"),
        ("call where ", "arity", "operand"),
    ] {
        client.type_in(RULES, &format!("rule a {{\n  languages python\n  match {typed}\n}}\n"));
        let items = client.at("completion", RULES, 2, 99);
        let labels = each(&items, "label");
        assert!(labels.contains(&offered) && !labels.contains(&left_out), "{typed}: {labels:?}");
    }
    client.type_in(RULES, RULE);
    assert_eq!(client.at("completion", RULES, 4, 13), json!([]));
    assert!(client.at("hover", RULES, 3, 38).to_string().contains("define test for python"));
    let place = &client.at("definition", RULES, 3, 38)[0];
    let copy = std::fs::read_to_string(&place["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    let line = copy.lines().nth(place["range"]["start"]["line"].as_u64().unwrap() as usize);
    assert!(line.unwrap().starts_with("define test for python"));

    client.type_in(RULES, "define   a=call\r\n");
    assert_eq!(each(&client.at("formatting", RULES, 0, 0), "newText"), ["define a = call\r\n"]);
}

#[test]
fn unsaved_code_has_findings_with_fixes_and_leads_as_hints() {
    let sandbox = Sandbox::repo();
    let lead = "rule risky { tier judgment match `risk()` message \"Risk.\" ask \"Is it?\" }\n";
    sandbox.write(RULES, format!("{RULE}{lead}")).write("é a.py", "pass\n");
    let mut client = Client::start(sandbox);
    let found = client.type_in("é a.py", "risk()\r\nx = '😀'; dump(x)\r\n");
    assert_eq!(each(&found, "message"), ["No dump.", "Lead, not judged: Risk.\nIs it?"]);
    assert_eq!(found[1]["severity"], 4);
    let fix = &client.at("codeAction", "é a.py", 1, 12)[0]["edit"]["changes"][client.uri("é a.py")];
    assert_eq!(*fix, json!([{ "range": range(1, 10, 17), "newText": "show(x)" }]));
    assert!(!client.sandbox.path("asked").exists());

    client.sandbox.write(RULES, "rule {");
    client.send(json!({ "method": "textDocument/didSave" }));
    assert!(each(&client.diagnostics("é a.py"), "message")[0].starts_with("Not checked: "));
}

#[test]
fn a_bad_message_does_not_end_the_server() {
    let mut client = Client::start(Sandbox::folder());
    client.send("{ no json");
    client.send(json!({ "method": "textDocument/didOpen", "params": 3 }));
    assert_eq!(client.ask("textDocument/hover", json!({}))["error"]["code"], -32803);
    assert_eq!(client.ask("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.type_in("loose.rules", RULE), json!([]));
    client.ask("shutdown", Value::Null);
    client.send(json!({ "method": "exit" }));
    assert!(client.server.wait().unwrap().success());
}
