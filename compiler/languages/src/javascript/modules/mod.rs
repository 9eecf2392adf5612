//! Finds a module as TypeScript and Node.js do: by its path, `tsconfig.json` or `package.json`.

mod exports;
mod packages;
mod tsconfig;

use super::imports::{is_builtin, is_require};
use crate::modules::{folder_of, join, manifest, node_of};
use crate::{Files, Import, Located, language_of};

/// What a written suffix may stand for. TypeScript's come first.
const SOURCES: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".d.ts", ".js", ".jsx"]),
    (".jsx", &[".tsx", ".ts", ".d.ts", ".jsx"]),
    (".mjs", &[".mts", ".d.mts", ".mjs"]),
    (".cjs", &[".cts", ".d.cts", ".cjs"]),
];
const TYPED_SUFFIXES: [&str; 8] = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".json"];
const PLAIN_SUFFIXES: [&str; 8] = [".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".json", ".d.ts"];

struct Resolver<'a> {
    files: &'a dyn Files,
    importer: &'a str,
    /// TypeScript takes a declaration file where JavaScript takes the code that it describes.
    is_typed: bool,
    is_require: bool,
}

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let node = node_of(import, path, files);
    if node.is_some_and(is_builtin) {
        return Located::default();
    }
    let resolver = Resolver {
        files,
        importer: path,
        is_typed: *language_of(path) == super::TYPESCRIPT,
        is_require: node.is_some_and(is_require),
    };
    // Bundlers take options after a `?`.
    let module = import.module.split('?').next().unwrap_or_default();
    Located::new(resolver.module(module).into_iter().collect(), import.member.as_slice())
}

impl Resolver<'_> {
    fn module(&self, module: &str) -> Option<String> {
        match module.split('/').next()? {
            "" => None,
            "." | ".." => {
                let path = join(folder_of(self.importer), module);
                match module.rsplit('/').next()? {
                    "" | "." | ".." => self.folder(&path),
                    _ => self.path(&path),
                }
            }
            _ => self.mapped(module).or_else(|| match module.starts_with('#') {
                true => self.private(module),
                false => self.package(module),
            }),
        }
    }

    fn path(&self, path: &str) -> Option<String> {
        self.file(path).or_else(|| self.folder(path))
    }

    fn file(&self, path: &str) -> Option<String> {
        let suffixes = if self.is_typed { &TYPED_SUFFIXES } else { &PLAIN_SUFFIXES };
        self.written(path).or_else(|| self.first(path, suffixes))
    }

    /// The file for a path that has its suffix.
    fn written(&self, path: &str) -> Option<String> {
        let exact = || self.first(path, &[""]);
        let source = || {
            SOURCES
                .iter()
                .find_map(|(suffix, sources)| self.first(path.strip_suffix(suffix)?, sources))
        };
        if self.is_typed { source().or_else(exact) } else { exact().or_else(source) }
    }

    fn first(&self, stem: &str, suffixes: &[&str]) -> Option<String> {
        suffixes.iter().map(|suffix| format!("{stem}{suffix}")).find(|path| self.files.exists(path))
    }

    fn folder(&self, folder: &str) -> Option<String> {
        let index = |folder: &str| self.file(&join(folder, "index"));
        let package = join(folder, "package.json");
        if !self.files.exists(&package) {
            return index(folder);
        }
        let package = manifest(self.files, &package);
        let entry = |field: &&str| {
            let path = join(folder, package[field].as_str()?);
            self.file(&path).or_else(|| index(&path)).or_else(|| self.unbuilt(folder, &path))
        };
        let fields = ["types", "typings", "main", "module", "source"];
        let fields = &fields[if self.is_typed { 0 } else { 2 }..];
        fields.iter().find_map(entry).or_else(|| index(folder))
    }
}

/// Of keys that may each hold a `*`, the one that fits most closely, with what its `*` stands for.
fn closest<K: AsRef<str>, V>(table: impl Iterator<Item = (K, V)>, name: &str) -> Option<(V, &str)> {
    let fit = |(key, value): (K, V)| match key.as_ref().split_once('*') {
        None => (key.as_ref() == name).then_some(((usize::MAX, 0), value, "")),
        Some((before, after)) => {
            let star = name.strip_prefix(before)?.strip_suffix(after)?;
            Some(((before.len(), after.len()), value, star))
        }
    };
    table.filter_map(fit).max_by_key(|(rank, ..)| *rank).map(|(_, value, star)| (value, star))
}
