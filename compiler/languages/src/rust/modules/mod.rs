//! Follows a path through the modules of a crate.

mod cargo;
mod layout;

use layout::Module;

use crate::modules::node_of;
use crate::{Files, Import, Located, Node, Sort};

/// How many `use` declarations of one file a path may lead through. It also ends a circle of them.
const MAX_ALIASES: usize = 8;

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let Some(node) = node_of(import, path, files) else { return Located::default() };
    let ends_in_item = import.member.is_some();
    follow(&import.full_name("::"), ends_in_item, node, path, files, 0).unwrap_or_default()
}

fn follow(
    name: &str,
    ends_in_item: bool,
    at: Node,
    path: &str,
    files: &dyn Files,
    aliases: usize,
) -> Option<Located> {
    let segments: Vec<_> =
        name.split("::").map(|segment| segment.trim_start_matches("r#")).collect();
    let from =
        |start: Module, taken: usize| descend(start, &segments[taken..], ends_in_item, files);
    let in_crate = || from(Module::root(&cargo::library(segments[0], path, files)?), 1);
    let is_global = at.kind_name() == "extern_crate_declaration"
        || at.kind_name() == "use_declaration" && at.field("argument")?.text().starts_with("::");
    if is_global {
        return in_crate();
    }
    let around = || layout::around(at, path, files);
    if segments[0] == "crate" {
        return from(around().into_iter().next()?, 1);
    }
    let steps = segments.iter().take_while(|segment| matches!(**segment, "self" | "super"));
    if let taken @ 1.. = steps.clone().count() {
        let ups = steps.filter(|segment| **segment == "super").count();
        return from(around().into_iter().nth_back(ups)?, taken);
    }
    // A module sees none of the names of the module around it.
    let scopes = at.tree.scopes();
    let module = at.lineage().find(|node| node.kind_name() == "mod_item").map_or(0, |node| node.id);
    let outward = at.lineage().take_while(|scope| scope.id >= module);
    let mut bindings = outward.flat_map(|scope| scopes.declared_in(scope.id, segments[0]));
    let is_prefix =
        |kind| ["mod_item", "enum_item", "struct_item", "trait_item", "type_item"].contains(&kind);
    let bound = bindings.find(|binding| match binding.sort {
        Sort::Import(index) => {
            let import = &scopes.imports[index as usize];
            // `use log::log` takes its prefix from elsewhere.
            import.full_name("::").split("::").next() != Some(segments[0])
        }
        _ => is_prefix(at.tree.node(binding.declaration).kind_name()),
    });
    let own = around().pop()?;
    match bound.map(|binding| binding.sort) {
        _ if own.declares(segments[0], files) => from(own, 0),
        Some(Sort::Import(index)) if aliases < MAX_ALIASES => in_crate().or_else(|| {
            let import = &scopes.imports[index as usize];
            let whole = import.full_name("::") + name.find("::").map_or("", |at| &name[at..]);
            follow(&whole, ends_in_item, at.tree.node(import.node), path, files, aliases + 1)
        }),
        Some(Sort::Import(_)) => None,
        Some(_) => from(own, 0),
        None => in_crate().or_else(|| {
            let root = around().into_iter().next()?;
            let is_old_style = cargo::is_2015(path, files) && root.declares(segments[0], files);
            is_old_style.then(|| from(root, 0))?
        }),
    }
}

/// A module may have a file for each platform, so several are followed at once.
fn descend(
    start: Module,
    mut rest: &[&str],
    ends_in_item: bool,
    files: &dyn Files,
) -> Option<Located> {
    let mut modules = vec![start];
    while let [name, after @ ..] = rest {
        let may_be_item = ends_in_item && after.is_empty();
        let inner: Vec<_> =
            modules.iter().flat_map(|module| module.children(name, may_be_item, files)).collect();
        if inner.is_empty() {
            break;
        }
        (modules, rest) = (inner, after);
    }
    let inline = &modules.iter().find(|module| module.file.is_some())?.inline;
    let alike = modules.iter().filter(|module| module.inline == *inline);
    let mut paths: Vec<_> = alike.filter_map(|module| module.file.clone()).collect();
    paths.sort();
    paths.dedup();
    let rest: Vec<_> = inline.iter().map(String::as_str).chain(rest.iter().copied()).collect();
    Some(Located::new(paths, &rest))
}
