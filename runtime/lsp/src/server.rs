//! The open buffers, and which check or answer each calls for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use noticer_change::Workspace;
use noticer_compiler::{Defined, MAX_RULE_FILE_BYTES, Source};
use serde_json::{Value, json};

use crate::assist::Cursor;
use crate::book::Book;
use crate::review::{Fix, Reviewer};
use crate::text::{Level, Text};
use crate::{Host, guarded, notify, uri};

struct Buffer {
    uri: String,
    version: Value,
    text: Text,
    is_stale: bool,
    fixes: Vec<Fix>,
}

/// The rules and settings as they were last read.
#[derive(Default)]
struct Saved {
    /// Each of the team's is named by its real path.
    sources: Vec<Source>,
    settings: Option<Vec<u8>>,
    failure: Option<String>,
    reviewer: Option<Result<Reviewer>>,
}

pub struct Server<'a> {
    host: &'a Host,
    workspace: Workspace,
    saved: Saved,
    buffers: BTreeMap<PathBuf, Buffer>,
    /// The team's under `None`, and one for each rule file that is open elsewhere.
    books: BTreeMap<Option<PathBuf>, Book>,
}

fn is_rules(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("rules"))
}

impl<'a> Server<'a> {
    pub fn new(host: &'a Host, params: &Value) -> Result<Server<'a>> {
        let root = params["rootUri"].as_str().or(params["workspaceFolders"][0]["uri"].as_str());
        let workspace = Workspace::discover(&root.and_then(uri::path).unwrap_or(".".into()))?;
        let (buffers, books) = Default::default();
        Ok(Server { host, workspace, saved: Saved::default(), buffers, books })
    }

    pub fn capabilities() -> Value {
        json!({
            "serverInfo": { "name": "noticer", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": 1, "save": true },
                "completionProvider": { "triggerCharacters": [".", "\""] },
                "hoverProvider": true,
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "codeActionProvider": true,
            },
        })
    }

    pub fn notice(&mut self, method: &str, params: &Value) -> Result<()> {
        let document = &params["textDocument"];
        let uri = || document["uri"].as_str().context("the document is missing");
        let text = match method {
            "textDocument/didOpen" => &document["text"],
            "textDocument/didChange" => {
                let change = params["contentChanges"].as_array().and_then(|all| all.last());
                let change = change.context("the changes are missing")?;
                ensure!(change["range"].is_null(), "a change must hold the whole text");
                &change["text"]
            }
            "textDocument/didClose" => {
                if let Some(path) = uri::path(uri()?) {
                    self.buffers.remove(&path);
                    self.touch(&path);
                    self.books.remove(&Some(path));
                }
                let cleared = json!({ "uri": uri()?, "diagnostics": [] });
                notify("textDocument/publishDiagnostics", cleared);
                return Ok(());
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.reload();
                self.buffers.values_mut().for_each(|buffer| buffer.is_stale = true);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some(path) = uri::path(uri()?) else { return Ok(()) };
        let text = Text::new(text.as_str().context("the text is missing")?);
        if !self.buffers.contains_key(&path) {
            self.reload();
        }
        self.touch(&path);
        let (uri, version) = (uri()?.to_owned(), document["version"].clone());
        self.buffers.insert(path, Buffer { uri, version, text, is_stale: true, fixes: Vec::new() });
        Ok(())
    }

    /// A word in one rule file matters to the others.
    fn touch(&mut self, edited: &Path) {
        for (path, buffer) in &mut self.buffers {
            buffer.is_stale |= is_rules(edited) && is_rules(path);
        }
    }

    fn reload(&mut self) {
        let (mut sources, failure) = match (self.host.sources)(&self.workspace) {
            Ok(sources) => (sources, None),
            Err(why) => (Vec::new(), Some(format!("{why:#}"))),
        };
        for source in sources.iter_mut().filter(|source| !source.builtin) {
            source.name = uri::real(Path::new(&source.name)).display().to_string();
        }
        let settings = std::fs::read(self.workspace.root.join(self.host.settings)).ok();
        if (&sources, &settings, &failure)
            != (&self.saved.sources, &self.saved.settings, &self.saved.failure)
        {
            self.saved = Saved { sources, settings, failure, reviewer: None };
            self.buffers.values_mut().for_each(|buffer| buffer.is_stale = true);
        }
    }

    fn book_of(&self, path: &Path) -> Option<PathBuf> {
        let is_teams = path.starts_with(self.workspace.root.join(self.host.folder))
            || self.saved.sources.iter().any(|source| Path::new(&source.name) == path);
        (!is_teams).then(|| path.to_owned())
    }

    /// Checks each buffer that an edit may have affected.
    pub fn publish(&mut self) {
        let stale = self.buffers.iter().filter(|(_, buffer)| buffer.is_stale);
        let mut compiled = Vec::new();
        for path in Vec::from_iter(stale.map(|(path, _)| path.clone())) {
            let checked = guarded(|| match is_rules(&path) {
                true => Ok((self.check_rules(&path, &mut compiled)?, Vec::new())),
                false => self.check_code(&path),
            });
            let Some(buffer) = self.buffers.get_mut(&path) else { continue };
            let (diagnostics, fixes) = checked.unwrap_or_else(|why| {
                let message = format!("Not checked: {why:#}");
                (vec![buffer.text.diagnostic(0..0, Level::Warning, "gap", &message)], Vec::new())
            });
            (buffer.is_stale, buffer.fixes) = (false, fixes);
            notify(
                "textDocument/publishDiagnostics",
                json!({ "uri": buffer.uri, "version": buffer.version, "diagnostics": diagnostics }),
            );
        }
    }

    fn check_rules(&mut self, path: &Path, done: &mut Vec<Option<PathBuf>>) -> Result<Vec<Value>> {
        let key = self.book_of(path);
        // It is put back only if nothing panics.
        let mut book = self.books.remove(&key).unwrap_or_default();
        if let Some(why) = &self.saved.failure {
            return Err(anyhow!("{why}"));
        }
        if !done.contains(&key) || book.sources.is_empty() {
            let saved = self.saved.sources.iter().filter(|it| it.builtin || key.is_none());
            let mut sources = Vec::from_iter(saved.cloned());
            let is_member = |path: &Path| is_rules(path) && self.book_of(path) == key;
            for (path, buffer) in self.buffers.iter().filter(|(path, _)| is_member(path)) {
                let (name, text) = (path.display().to_string(), buffer.text.plain.clone());
                match sources.iter_mut().find(|source| source.name == name) {
                    Some(source) => source.text = text,
                    None => sources.push(Source { name, text, builtin: false }),
                }
            }
            book.compile(sources);
            done.push(key.clone());
        }
        let diagnostics = book.diagnostics(&path.display().to_string(), &self.buffers[path].text);
        self.books.insert(key, book);
        Ok(diagnostics)
    }

    fn check_code(&mut self, path: &Path) -> Result<(Vec<Value>, Vec<Fix>)> {
        let within = |path: &Path| {
            let parts = path.strip_prefix(&self.workspace.root).ok()?.iter();
            Some(Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"))
        };
        let Some(name) = within(path) else { return Ok(Default::default()) };
        let plans = || (self.host.plans)(&self.workspace).map(Reviewer::new);
        let reviewer = self.saved.reviewer.get_or_insert_with(plans);
        let reviewer = reviewer.as_ref().map_err(|why| anyhow!("{why:#}"))?;
        let unsaved = (self.buffers.iter())
            .filter_map(|(path, buffer)| Some((within(path)?, buffer.text.plain.to_string())));
        Ok(reviewer.review(&self.workspace, (&name, &self.buffers[path].text), unsaved.collect()))
    }

    /// Nothing, for a method that this server does not have.
    pub fn answer(&self, method: &str, params: &Value) -> Result<Option<Value>> {
        let method = method.strip_prefix("textDocument/").unwrap_or_default();
        if !["codeAction", "formatting", "completion", "hover", "definition"].contains(&method) {
            return Ok(None);
        }
        let uri = params["textDocument"]["uri"].as_str().context("the document is missing")?;
        let open = uri::path(uri).and_then(|path| self.buffers.get_key_value(&path));
        let Some((path, Buffer { text, fixes, .. })) = open else { return Ok(Some(Value::Null)) };
        Ok(Some(match method {
            "codeAction" => {
                let range = &params["range"];
                let selection = text.offset(&range["start"])?..text.offset(&range["end"])?;
                fixes.iter().filter_map(|fix| fix.action(uri, text, &selection)).collect()
            }
            _ if !is_rules(path) || text.plain.len() > MAX_RULE_FILE_BYTES => Value::Null,
            "formatting" => {
                let formatted = noticer_grammar::format(&text.plain)
                    .map_err(|_| anyhow!("a file with a syntax error cannot be formatted"))?;
                let edit = || text.edit(0..text.plain.len(), &formatted);
                (*formatted != *text.plain).then(edit).into_iter().collect()
            }
            _ => {
                let book = self.books.get(&self.book_of(path)).context("the rules are unread")?;
                let source = book.sources.iter().position(|it| Path::new(&it.name) == path);
                let source = source.context("the file is in no rulebook")?;
                let cursor = Cursor::new(book, source, text, text.offset(&params["position"])?);
                match method {
                    "completion" => cursor.completions(),
                    "hover" => cursor.hover(),
                    _ => (cursor.definitions().iter())
                        .map(|defined| self.location(&book.sources[defined.source], defined))
                        .collect::<Result<_>>()?,
                }
            }
        }))
    }

    fn location(&self, source: &Source, defined: &Defined) -> Result<Value> {
        let mut path = PathBuf::from(&source.name);
        if source.builtin {
            path = self.host.copies.as_ref().context("there is no cache folder")?.join(path);
            if !std::fs::read(&path).is_ok_and(|copy| copy == source.text.as_bytes()) {
                (path.parent().map_or(Ok(()), std::fs::create_dir_all))
                    .and_then(|()| std::fs::write(&path, &*source.text))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        let (start, word) = (defined.item.start, defined.definition.word.span);
        let bytes = start + word.start..start + word.end;
        Ok(match self.buffers.get(&path) {
            Some(buffer) => json!({ "uri": buffer.uri, "range": buffer.text.range(bytes) }),
            None => json!({ "uri": uri::of(&path), "range": Text::new(&source.text).range(bytes) }),
        })
    }
}
