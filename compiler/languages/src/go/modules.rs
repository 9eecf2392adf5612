//! Finds a package's files through `go.mod` and `go.work`.

use std::sync::Arc;

use crate::modules::{below, directly_in, files_above, folder_of, join, name_of};
use crate::{Files, Import, Located, remember};

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let folder = match import.module.starts_with('.') {
        true => Some(join(folder_of(path), &import.module)),
        false => folder_of_package(&import.module, path, files),
    };
    let paths = folder.map(|folder| sources(&folder, files).to_vec());
    Located::new(paths.unwrap_or_default(), import.member.as_slice())
}

fn folder_of_package(package: &str, path: &str, files: &dyn Files) -> Option<String> {
    let own = files_above(files, path, "go.mod").next()?;
    let modules = remember(files, &own, || local_modules(&own, files));
    modules.iter().find_map(|(name, root)| {
        let folder = join(root, below(name, package)?);
        // A nested module's folders are no part of the one around it.
        let owner = files_above(files, &join(&folder, "_"), "go.mod").next()?;
        (folder_of(&owner) == root && !sources(&folder, files).is_empty()).then_some(folder)
    })
}

/// The name and folder of each module that a build reads from the repository, longest name first.
fn local_modules(own: &str, files: &dyn Files) -> Vec<(String, String)> {
    let read = |path: &str, verb| directives(files.text(path).unwrap_or_default(), verb);
    let mut manifests = vec![own.to_owned()];
    if let Some(work) = files_above(files, own, "go.work").next() {
        let manifest = |words: &Vec<&str>| join(&join(folder_of(&work), words[0]), "go.mod");
        let used: Vec<_> = read(&work, "use").iter().map(manifest).collect();
        if used.contains(&manifests[0]) {
            manifests = std::iter::once(work).chain(used).collect();
        }
    }
    let (mut modules, mut replaced) = (Vec::new(), Vec::new());
    for manifest in &manifests {
        let folder = folder_of(manifest);
        let named = read(manifest, "module");
        modules.extend(named.iter().map(|words| (words[0].to_owned(), folder.to_owned())));
        replaced.extend(read(manifest, "replace").iter().filter_map(|words| match words[..] {
            [name, .., "=>", to] if to.starts_with('.') => {
                Some((name.to_owned(), join(folder, to)))
            }
            _ => None,
        }));
    }
    modules.append(&mut replaced);
    modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    modules
}

/// The words, at least one, of each directive with this verb, alone or in a block.
fn directives<'t>(text: &'t str, verb: &str) -> Vec<Vec<&'t str>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line).trim();
        let words = code.split([' ', '\t', '"', '`', '(', ')']).filter(|word| !word.is_empty());
        let words: Vec<_> = block.into_iter().chain(words).collect();
        if code.ends_with(['(', ')']) {
            block = words.first().copied().filter(|_| code.ends_with('('));
        }
        if words.len() > 1 && words[0] == verb {
            found.push(words[1..].to_vec());
        }
    }
    found
}

/// The files that an importer gets on some platform.
fn sources(folder: &str, files: &dyn Files) -> Arc<Vec<String>> {
    let is_built = |path: &&String| {
        let lines = || files.text(path).unwrap_or_default().lines().map(str::trim);
        let mut header =
            std::iter::once_with(lines).flatten().take_while(|line| !line.starts_with("package "));
        !path.ends_with("_test.go")
            && !name_of(path).starts_with(['_', '.'])
            && !header.any(|line| matches!(line, "//go:build ignore" | "// +build ignore"))
    };
    remember(files, ("go", folder), || {
        directly_in(files, folder, ".go").filter(is_built).cloned().collect()
    })
}
