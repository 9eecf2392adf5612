//! What `Cargo.toml` says of a package's crates and of those that it can name.

use rustc_hash::FxHashMap;

use crate::modules::{below, entries, files_above, folder_of, join, manifest, name_of};
use crate::{Files, remember};

const DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

fn nearest(path: &str, files: &dyn Files) -> Option<String> {
    files_above(files, path, "Cargo.toml").next()
}

pub fn package_folder(path: &str, files: &dyn Files) -> String {
    nearest(path, files).map(|path| folder_of(&path).to_owned()).unwrap_or_default()
}

/// In that edition a `use` starts from the crate's root.
pub fn is_2015(path: &str, files: &dyn Files) -> bool {
    nearest(path, files).is_some_and(|path| {
        let edition = &manifest(files, &path)["package"]["edition"];
        edition.is_null() || edition == "2015"
    })
}

pub fn is_root(path: &str, files: &dyn Files) -> bool {
    let folder = package_folder(path, files);
    let cargo = manifest(files, &join(&folder, "Cargo.toml"));
    let lists =
        ["bin", "test", "example", "bench"].iter().filter_map(|kind| cargo[kind].as_array());
    let mut named =
        lists.flatten().chain([&cargo["lib"]]).filter_map(|target| target["path"].as_str());
    let place = below(&folder, path).unwrap_or(path);
    matches!(name_of(path), "lib.rs" | "main.rs")
        || place == "build.rs"
        || matches!(folder_of(place), "src/bin" | "tests" | "examples" | "benches")
            && name_of(path) != "mod.rs"
        || named.any(|named| join(&folder, named) == path)
}

/// The root file of the library that the file at `path` knows by this name.
pub fn library(name: &str, path: &str, files: &dyn Files) -> Option<String> {
    let own = nearest(path, files)?;
    remember(files, ("cargo", &own), || libraries(&own, files)).get(name).cloned()
}

fn libraries(own: &str, files: &dyn Files) -> FxHashMap<String, String> {
    let cargo = manifest(files, own);
    let is_workspace = |path: &String| !manifest(files, path)["workspace"].is_null();
    let top = files_above(files, own, "Cargo.toml").find(is_workspace).unwrap_or(own.to_owned());
    let workspace = manifest(files, &top);
    let platforms = entries(&cargo["target"]).map(|(_, tables)| tables).chain([&*cargo]);
    let dependencies =
        platforms.flat_map(|tables| DEPENDENCIES.iter().flat_map(|list| entries(&tables[list])));
    let local = dependencies.filter_map(|(key, dependency)| {
        let (from, dependency) = match dependency["workspace"] == true {
            true => (top.as_str(), &workspace["workspace"]["dependencies"][key]),
            false => (own, dependency),
        };
        let renamed = dependency["package"].as_str();
        let patch = &workspace["patch"]["crates-io"][renamed.unwrap_or(key)];
        let folder = match dependency["path"].as_str() {
            Some(path) => join(folder_of(from), path),
            None if dependency["git"].is_null() => join(folder_of(&top), patch["path"].as_str()?),
            None => return None,
        };
        let (name, root) = library_in(&folder, files)?;
        Some((if renamed.is_some() { key.replace('-', "_") } else { name }, root))
    });
    local.chain(library_in(folder_of(own), files)).collect()
}

/// Its name and root file.
fn library_in(folder: &str, files: &dyn Files) -> Option<(String, String)> {
    let cargo = manifest(files, &join(folder, "Cargo.toml"));
    let name = cargo["lib"]["name"].as_str().or(cargo["package"]["name"].as_str())?;
    let root = join(folder, cargo["lib"]["path"].as_str().unwrap_or("src/lib.rs"));
    files.exists(&root).then(|| (name.replace('-', "_"), root))
}
