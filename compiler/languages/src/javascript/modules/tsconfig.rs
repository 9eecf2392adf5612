//! What `tsconfig.json` and `jsconfig.json` say of where modules are.

use std::sync::Arc;

use serde_json::Value;

use super::{Resolver, closest};
use crate::modules::{below, entries, folder_of, folders_above, join, manifest, strings};
use crate::remember;

/// How many files one configuration may be made of. It also ends a circle of `extends`.
const MAX_LAYERS: usize = 16;

/// A file and those that it extends, each with its folder. The first to set an option wins.
struct Config(Vec<(String, Arc<Value>)>);

impl Config {
    fn get(&self, pointer: &str) -> Option<(&str, &Value)> {
        self.0.iter().find_map(|(folder, json)| Some((folder.as_str(), json.pointer(pointer)?)))
    }

    fn join(&self, folder: &str, path: &str) -> String {
        match path.strip_prefix("${configDir}") {
            Some(rest) => join(&self.0[0].0, rest.trim_start_matches('/')),
            None => join(folder, path),
        }
    }

    fn paths(&self, pointer: &str) -> Vec<String> {
        let Some((folder, value)) = self.get(pointer) else { return Vec::new() };
        strings(value).map(|path| self.join(folder, path)).collect()
    }

    fn folder(&self, option: &str) -> Option<String> {
        self.paths(&format!("/compilerOptions/{option}")).pop()
    }

    /// The files and folders that it compiles, each cut off at its first wildcard.
    fn inputs(&self) -> Vec<String> {
        if self.get("/include").or(self.get("/files")).is_none() {
            return vec![self.0[0].0.clone()];
        }
        let fixed = |glob: String| match glob.split_once('*') {
            Some((start, _)) => folder_of(start).to_owned(),
            None => glob,
        };
        self.paths("/include").into_iter().chain(self.paths("/files")).map(fixed).collect()
    }

    /// How closely it names a file as one of its own.
    fn claim(&self, path: &str) -> Option<usize> {
        let holds = |folder: &&String| below(folder, path).is_some();
        let is_excluded = self.paths("/exclude").iter().any(|folder| holds(&folder));
        self.inputs().iter().filter(holds).map(String::len).max().filter(|_| !is_excluded)
    }
}

impl Resolver<'_> {
    /// Through `paths` or `baseUrl`.
    pub(super) fn mapped(&self, module: &str) -> Option<String> {
        let config = remember(self.files, self.importer, || self.own_config());
        let config = config.as_deref()?;
        let base = config.folder("baseUrl");
        let aliased = config.get("/compilerOptions/paths").and_then(|(folder, paths)| {
            let (targets, star) = closest(entries(paths), module)?;
            let folder = base.as_deref().unwrap_or(folder);
            let path = |target: &str| self.path(&config.join(folder, &target.replace('*', star)));
            Some(strings(targets).find_map(path))
        });
        aliased.unwrap_or_else(|| self.path(&join(&base?, module)))
    }

    /// The source from which a package's build would make `output`.
    pub(super) fn unbuilt(&self, package: &str, output: &str) -> Option<String> {
        let source = |name: &&str| {
            let config = self.config(&join(package, name));
            let folders = ["outDir", "declarationDir"].map(|option| config.folder(option));
            let built = folders.iter().flatten().find_map(|folder| below(folder, output))?;
            let root = config.folder("rootDir").or_else(|| {
                let is_composite =
                    config.get("/compilerOptions/composite").is_some_and(|(_, on)| on == true);
                let inputs = if is_composite { vec![package.to_owned()] } else { config.inputs() };
                <[String; 1]>::try_from(inputs).ok().map(|[only]| only)
            })?;
            let declared = [(".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")];
            let code = declared
                .iter()
                .find_map(|(types, code)| Some(built.strip_suffix(types)?.to_owned() + code));
            self.file(&join(&root, code.as_deref().unwrap_or(built)))
        };
        ["tsconfig.build.json", "tsconfig.json"].iter().find_map(source)
    }

    /// The nearest configuration, or the one among its `references` that claims the importer.
    fn own_config(&self) -> Option<Arc<Config>> {
        let path = folders_above(self.importer)
            .flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| join(folder, name)))
            .find(|path| self.files.exists(path))?;
        let nearest = self.config(&path);
        let references = nearest.0[0].1["references"].as_array().into_iter().flatten();
        let referenced = references.filter_map(|reference| {
            self.config_file(&join(folder_of(&path), reference["path"].as_str()?))
        });
        let claims = (referenced.map(|path| self.config(&path)).chain([nearest.clone()]))
            .filter_map(|config| Some((config.claim(self.importer)?, config)));
        let closest = claims.min_by_key(|(claim, _)| std::cmp::Reverse(*claim));
        Some(closest.map_or_else(|| nearest.clone(), |(_, config)| config))
    }

    fn config_file(&self, path: &str) -> Option<String> {
        self.first(path, &["", ".json"]).or_else(|| self.first(&join(path, "tsconfig.json"), &[""]))
    }

    fn config(&self, path: &str) -> Arc<Config> {
        remember(self.files, path, || {
            let (mut layers, mut open) = (Vec::new(), vec![path.to_owned()]);
            while let Some(path) = open.pop().filter(|_| layers.len() < MAX_LAYERS) {
                let json = manifest(self.files, &path);
                open.extend(strings(&json["extends"]).filter_map(|base| {
                    if base.starts_with('.') {
                        return self.config_file(&join(folder_of(&path), base));
                    }
                    let (package, subpath) =
                        Resolver { importer: &path, ..*self }.installed(base)?;
                    self.config_file(&join(&package, subpath))
                }));
                layers.push((folder_of(&path).to_owned(), json));
            }
            Config(layers)
        })
    }
}
