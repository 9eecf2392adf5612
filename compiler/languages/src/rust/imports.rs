//! Reads `use` trees and `extern crate`.

use crate::imports::compact;
use crate::{Import, Local, Node};

pub fn imports(declaration: Node) -> Vec<Import> {
    let mut found = Vec::new();
    let mut trees = vec![(String::new(), declaration.field("argument").unwrap_or(declaration))];
    while let Some((prefix, tree)) = trees.pop() {
        let below = |path: Option<Node>| {
            let path = path.map(compact).unwrap_or_default();
            let path = path.trim_start_matches("::");
            if prefix.is_empty() || path.is_empty() {
                format!("{prefix}{path}")
            } else {
                format!("{prefix}::{path}")
            }
        };
        match tree.kind_name() {
            "scoped_use_list" => {
                trees.extend(tree.field("list").map(|list| (below(tree.field("path")), list)))
            }
            "use_list" => {
                let start = trees.len();
                trees.extend(tree.code_children().map(|item| (prefix.clone(), item)));
                trees[start..].reverse();
            }
            "use_wildcard" => found.push(Import::new(
                declaration,
                &below(tree.only_code_child()),
                None,
                Local::Star,
            )),
            kind => {
                let path = below(match kind {
                    "use_as_clause" => tree.field("path"),
                    "extern_crate_declaration" => tree.field("name"),
                    _ => Some(tree),
                });
                let path = path.strip_suffix("::self").unwrap_or(&path);
                let (module, member) = path.rsplit_once("::").unwrap_or(("", path));
                found.push(Import::member(declaration, module, member, tree.field("alias")));
            }
        }
    }
    found
}

/// Syntax does not say whether a path's last segment is a module or an item in one.
pub fn module_readings(import: &Import) -> Vec<String> {
    let outer =
        (import.member.is_some() && !import.module.is_empty()).then(|| import.module.clone());
    std::iter::once(import.full_name("::")).chain(outer).collect()
}
