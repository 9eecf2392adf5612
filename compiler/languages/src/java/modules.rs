//! Finds a class by its file's name and `package` line, and a package by its folder.

use rustc_hash::FxHashMap;

use crate::modules::{folder_of, name_of};
use crate::{Files, Import, Located, remember};

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let name = import.full_name(".");
    let segments: Vec<_> = name.split('.').collect();
    // No class loader takes these from an application.
    if segments[0] == "java" {
        return Located::default();
    }
    let index = remember(files, "", || Index::new(files));
    let in_package = |places: Option<&Vec<usize>>, package: &[&str]| -> Vec<&str> {
        let paths = places.into_iter().flatten().map(|&at| files.paths()[at].as_str());
        let package = package.join(".");
        paths
            .filter(|found| is_test(path) || !is_test(found))
            .filter(|found| package_of(found, files) == Some(&package))
            .collect()
    };
    // A class in no package cannot be imported, so only a plain name may mean one.
    for at in usize::from(!import.module.is_empty())..segments.len() {
        let found = in_package(index.classes.get(segments[at]), &segments[..at]);
        if !found.is_empty() {
            return Located::new(nearest(found, path), &segments[at..]);
        }
    }
    if import.member.is_some() {
        return Located::default();
    }
    // Tests add to the package that they test.
    let found = in_package(index.folders.get(segments[segments.len() - 1]), &segments);
    let (tests, main): (Vec<_>, _) = found.into_iter().partition(|found| is_test(found));
    let mut paths = nearest(main, path);
    let is_beside = |found: &&str| paths.is_empty() || project_of(found) == project_of(path);
    paths.extend(nearest(tests.into_iter().filter(is_beside).collect(), path));
    Located { paths, rest: Vec::new() }
}

/// Places in the list of paths.
#[derive(Default)]
struct Index {
    classes: FxHashMap<String, Vec<usize>>,
    /// By the last segment of the folder.
    folders: FxHashMap<String, Vec<usize>>,
}

impl Index {
    fn new(files: &dyn Files) -> Index {
        let mut index = Index::default();
        for (at, path) in files.paths().iter().enumerate() {
            // `package-info` and `module-info` are no classes.
            let class = name_of(path).strip_suffix(".java").filter(|name| !name.contains('-'));
            if let Some(class) = class {
                index.classes.entry(class.to_owned()).or_default().push(at);
                index.folders.entry(name_of(folder_of(path)).to_owned()).or_default().push(at);
            }
        }
        index
    }
}

/// Read without a parse, since most imported files are needed for nothing else.
fn package_of<'f>(path: &str, files: &'f dyn Files) -> Option<&'f str> {
    let mut text = files.text(path)?.trim_start();
    while let Some((open, close)) =
        [("//", "\n"), ("/*", "*/")].iter().find(|(open, _)| text.starts_with(open))
    {
        text = text[open.len()..].split_once(close)?.1.trim_start();
    }
    let declared = text.strip_prefix("package").and_then(|rest| rest.split_once(';'));
    Some(declared.map_or("", |(name, _)| name.trim()))
}

fn is_test(path: &str) -> bool {
    let source_set = path.split('/').skip_while(|part| *part != "src").nth(1);
    source_set.is_some_and(|set| set.starts_with("test") || set.ends_with("Test") || set == "it")
}

/// What stands before `src/`.
fn project_of(path: &str) -> &str {
    path.split("src/").next().unwrap_or(path)
}

/// Those in the folder that shares most of its path with the importer, or none if folders tie.
fn nearest(mut found: Vec<&str>, importer: &str) -> Vec<String> {
    let shared = |path: &str| {
        folder_of(path).split('/').zip(importer.split('/')).take_while(|(a, b)| a == b).count()
    };
    let most = found.iter().map(|path| shared(path)).max();
    found.retain(|path| Some(shared(path)) == most);
    let is_certain = found.iter().all(|path| folder_of(path) == folder_of(found[0]));
    found.into_iter().filter(|_| is_certain).map(str::to_owned).collect()
}
