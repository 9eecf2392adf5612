//! The language server: rules as they are typed, and the findings of unsaved code. It knows no model.

mod assist;
mod book;
mod review;
mod server;
mod text;
mod uri;

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use anyhow::{Result, anyhow};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use noticer_change::Workspace;
use noticer_compiler::Source;
use noticer_compiler::plan::Plans;
use serde_json::{Value, json};

use crate::server::Server;

/// Where a project's rules and settings are, and how to read them from disk.
pub struct Host {
    /// The folder of the team's rules and the file of settings, from the root.
    pub folder: &'static str,
    pub settings: &'static str,
    /// The built-in rule files, then the team's. A relative name of the team's counts from the current folder.
    pub sources: fn(&Workspace) -> Result<Vec<Source>>,
    pub plans: fn(&Workspace) -> Result<Plans>,
    /// Where built-in files are written for an editor to open.
    pub copies: Option<PathBuf>,
}

/// Serves one client on standard input and output. Says whether it asked to shut down before it left.
pub fn serve(host: &Host) -> bool {
    let (messages, mut server, mut is_shut_down) = (listen(), None::<Server>, false);
    loop {
        // Edits that arrive while one is checked are checked together.
        let waiting = messages.try_recv().ok().or_else(|| {
            server.iter_mut().for_each(Server::publish);
            messages.recv().ok()
        });
        match waiting {
            None => return is_shut_down,
            Some(Err(why)) => {
                tell(&format!("skipped a message: {why:.200}", why = why.to_string()))
            }
            Some(Ok(Message::Response(_))) => {}
            Some(Ok(Message::Notification(Notification { method, params }))) => match &mut server {
                _ if method == "exit" => return is_shut_down,
                Some(server) => guarded(|| server.notice(&method, &params))
                    .unwrap_or_else(|why| tell(&format!("{method}: {why:#}"))),
                None => {}
            },
            Some(Ok(Message::Request(Request { id, method, params }))) => {
                let failed = |why| (ErrorCode::RequestFailed, format!("{why:#}"));
                let answer = match (&mut server, method.as_str()) {
                    _ if is_shut_down => Err((ErrorCode::InvalidRequest, "shut down".to_owned())),
                    (None, "initialize") => guarded(|| {
                        server = Some(Server::new(host, &params)?);
                        Ok(Server::capabilities())
                    })
                    .map_err(failed),
                    (None, _) => Err((ErrorCode::ServerNotInitialized, "not initialized".into())),
                    (Some(_), "shutdown") => {
                        (server, is_shut_down) = (None, true);
                        Ok(Value::Null)
                    }
                    (Some(server), _) => {
                        server.publish();
                        let unknown = || (ErrorCode::MethodNotFound, format!("no method {method}"));
                        guarded(|| server.answer(&method, &params))
                            .map_err(failed)
                            .and_then(|answer| answer.ok_or_else(unknown))
                    }
                };
                send(match answer {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, why)) => Response::new_err(id, code as i32, why),
                });
            }
        }
    }
}

/// Unlike the library's own reader, this one goes on after a message that it cannot read.
fn listen() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = Message::read(&mut input).transpose() {
            let is_over = message.as_ref().is_err_and(|why| why.kind() != ErrorKind::InvalidData);
            if is_over || sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let panicked = |_| Err(anyhow!("Noticer failed; the server's log says where"));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked)
}

/// A client that has gone also closes the input, which ends the server.
fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

fn notify(method: &str, params: Value) {
    send(Notification { method: method.to_owned(), params });
}

fn tell(problem: &str) {
    notify("window/showMessage", json!({ "type": 1, "message": format!("noticer: {problem}") }));
}
