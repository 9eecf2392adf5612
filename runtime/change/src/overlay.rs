//! A snapshot of files held in memory, laid over the working tree or over nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::content::load;
use crate::working_tree::WorkingTree;
use crate::{Content, Error, Snapshot};

#[derive(Default)]
pub(crate) struct Overlay {
    /// `None` hides the file underneath.
    files: BTreeMap<String, Option<Body>>,
    under: Option<Arc<WorkingTree>>,
    paths: OnceLock<Result<Vec<String>, Error>>,
}

pub(crate) enum Body {
    Bytes(Vec<u8>),
    Symlink,
    Submodule,
    /// Could not be loaded from this path underneath, and is refused for the same reason.
    Refused(String),
    /// A patch says only that it differs from a binary head. As source it is empty, so that all
    /// of the head is new.
    ReplacedBinary,
    /// A patch says only that it was deleted.
    DeletedBinary,
}

impl Overlay {
    pub fn new(files: BTreeMap<String, Option<Body>>, under: Arc<WorkingTree>) -> Overlay {
        Overlay { files, under: Some(under), paths: OnceLock::new() }
    }

    pub fn of_texts(texts: BTreeMap<String, String>) -> Overlay {
        let files = texts.into_iter().map(|(path, text)| (path, Some(Body::Bytes(text.into()))));
        Overlay { files: files.collect(), ..Overlay::default() }
    }

    fn read_under(&self, path: &str, is_source: bool) -> Content {
        self.under.as_ref().map_or(Content::Missing, |under| under.read(path, is_source))
    }

    fn list(&self) -> Result<Vec<String>, Error> {
        let under = self.under.as_ref().map(|under| under.paths()).transpose()?.unwrap_or_default();
        let uncovered = under.iter().filter(|path| !self.files.contains_key(*path));
        let own = self.files.iter().filter(|(_, body)| body.is_some()).map(|(path, _)| path);
        let mut paths: Vec<_> = uncovered.chain(own).cloned().collect();
        paths.sort();
        Ok(paths)
    }
}

impl Snapshot for Overlay {
    fn read(&self, path: &str, is_source: bool) -> Content {
        let Some(body) = self.files.get(path) else { return self.read_under(path, is_source) };
        match body {
            None => Content::Missing,
            Some(Body::Bytes(bytes)) => {
                Content::of(load(&bytes[..], bytes.len() as u64, is_source))
            }
            Some(Body::Symlink) => Content::Symlink,
            Some(Body::Submodule) => Content::Submodule,
            Some(Body::Refused(path)) => self.read_under(path, is_source),
            Some(Body::ReplacedBinary | Body::DeletedBinary) if !is_source => Content::Binary,
            Some(Body::ReplacedBinary) => Content::Text(String::new()),
            Some(Body::DeletedBinary) => {
                Content::Unreadable("the patch leaves out its text; make it with `--text`".into())
            }
        }
    }

    fn paths(&self) -> Result<&[String], Error> {
        self.paths.get_or_init(|| self.list()).as_deref().map_err(Error::clone)
    }
}
