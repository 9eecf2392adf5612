//! What a language needs in order to say which files an import means.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::Arc;

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Import, Node, Tree};

pub type Remembered = Arc<dyn Any + Send + Sync>;

/// One revision of the repository under review. Paths are relative to its root, with `/`.
pub trait Files {
    /// Every file, sorted.
    fn paths(&self) -> &[String];
    fn text(&self, path: &str) -> Option<&str>;
    fn tree(&self, path: &str) -> Option<&Tree>;
    /// What `work` gives, worked out about once for each key. See [`remember`].
    fn remembered(&self, key: u128, work: &dyn Fn() -> Remembered) -> Remembered;

    /// Is told each name and import that a question leads through.
    fn note(&self, _name: &str) {}

    fn exists(&self, path: &str) -> bool {
        self.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }
}

/// Keeps what a resolver has read, such as a manifest, for the other imports of the revision.
pub fn remember<T: Any + Send + Sync>(
    files: &dyn Files,
    key: impl Hash,
    work: impl Fn() -> T,
) -> Arc<T> {
    let mut hasher = Xxh3Default::new();
    (TypeId::of::<T>(), key).hash(&mut hasher);
    files
        .remembered(hasher.digest128(), &|| Arc::new(work()))
        .downcast()
        .expect("the key names the type")
}

/// The file that an import names, or each file of its package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Located {
    /// Empty if the import is of something outside the repository, or cannot be told.
    pub paths: Vec<String>,
    /// The segments of the imported name that are still to be looked up inside those files.
    pub rest: Vec<String>,
}

impl Located {
    pub(crate) fn new(paths: Vec<String>, rest: &[impl AsRef<str>]) -> Located {
        match paths.is_empty() {
            true => Located::default(),
            false => {
                Located { paths, rest: rest.iter().map(|name| name.as_ref().into()).collect() }
            }
        }
    }
}

/// Where an import stands in the file at `path`.
pub(crate) fn node_of<'f>(import: &Import, path: &str, files: &'f dyn Files) -> Option<Node<'f>> {
    let tree = files.tree(path)?;
    ((import.node as usize) < tree.nodes().len()).then(|| tree.node(import.node))
}

/// The repository's root is the empty folder.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders that hold `path`, nearest first.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(folder_of(path)), |at| (!at.is_empty()).then(|| folder_of(at)))
}

/// A path that leaves the repository keeps its leading `..` or `/`, and so names no file.
pub(crate) fn join(folder: &str, relative: &str) -> String {
    if relative.starts_with('/') {
        return relative.to_owned();
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// What is left of `path` below `folder`, if it is that or lies in it.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The files in a folder, at any depth.
pub(crate) fn under<'f>(files: &'f dyn Files, folder: &str) -> &'f [String] {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let from = &files.paths()[files.paths().partition_point(|path| *path < prefix)..];
    &from[..from.partition_point(|path| path.starts_with(&prefix))]
}

/// The files with this suffix that stand in the folder itself.
pub(crate) fn directly_in<'f>(
    files: &'f dyn Files,
    folder: &'f str,
    suffix: &'f str,
) -> impl Iterator<Item = &'f String> {
    under(files, folder)
        .iter()
        .filter(move |path| path.ends_with(suffix) && folder_of(path) == folder)
}

/// The files of this name in the folders that hold `path`, nearest first.
pub(crate) fn files_above<'a>(
    files: &'a dyn Files,
    path: &'a str,
    name: &'a str,
) -> impl Iterator<Item = String> {
    folders_above(path).map(|folder| join(folder, name)).filter(|path| files.exists(path))
}

/// A TOML file, or JSON that may have comments. One that is missing or broken is null.
pub(crate) fn manifest(files: &dyn Files, path: &str) -> Arc<Value> {
    remember(files, path, || {
        let parse = |text| match path.ends_with(".toml") {
            true => toml::from_str(text).ok(),
            false => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok(),
        };
        files.text(path).and_then(parse).unwrap_or(Value::Null)
    })
}

/// A manifest's string, or the strings of its list.
pub(crate) fn strings(value: &Value) -> impl DoubleEndedIterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
