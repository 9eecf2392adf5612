//! Follows a path through the modules of a crate.

mod cargo;
mod layout;

use layout::Module;

use crate::modules::node_of;
use crate::{Binding, Files, Import, Local, Located, Node, Sort};

/// How many `use` declarations are tried for one path. It also ends a circle of them.
const MAX_DETOURS: usize = 32;

/// The last module of a path, once for each platform that has its own, and the segments after it.
type End = (Vec<Module>, Vec<String>);

struct Walk<'f> {
    files: &'f dyn Files,
    detours: usize,
}

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let located = node_of(import, path, files).and_then(|node| {
        let mut walk = Walk { files, detours: 0 };
        let (modules, rest) =
            walk.follow(&import.full_name("::"), import.member.is_some(), node, path)?;
        let inline = &modules.iter().find(|module| module.file.is_some())?.inline;
        let alike = modules.iter().filter(|module| module.inline == *inline);
        let mut paths: Vec<_> = alike.filter_map(|module| module.file.clone()).collect();
        paths.sort();
        paths.dedup();
        Some(Located { paths, rest: [inline.clone(), rest].concat() })
    });
    located.unwrap_or_default()
}

impl Walk<'_> {
    fn follow(&mut self, name: &str, ends_in_item: bool, at: Node, path: &str) -> Option<End> {
        let files = self.files;
        let segments: Vec<_> =
            name.split("::").map(|segment| segment.trim_start_matches("r#")).collect();
        let (first, around) = (segments[0], || layout::around(at, path, files).into_iter());
        let library = || Some((Module::root(&cargo::library(first, path, files)?), 1));
        let is_global = at.kind_name() == "extern_crate_declaration"
            || at.kind_name() == "use_declaration"
                && at.field("argument")?.text().starts_with("::");
        let (start, taken) = match first {
            _ if is_global => library()?,
            "crate" => (around().next()?, 1),
            "self" | "super" => {
                let steps = segments.iter().take_while(|step| matches!(**step, "self" | "super"));
                let ups = steps.clone().filter(|step| **step == "super").count();
                (around().nth_back(ups)?, steps.count())
            }
            _ => match (around().next_back()?, prefix_binding(first, at)) {
                (own, _) if own.declares(first, files) => (own, 0),
                (_, Some(Sort::Import(index))) => match library() {
                    Some(library) => library,
                    None => {
                        let import = &at.tree.scopes().imports[index as usize];
                        let rest = name.find("::").map_or("", |at| &name[at..]);
                        return self.detour(import, rest, ends_in_item, path);
                    }
                },
                (own, Some(_)) => (own, 0),
                (_, None) => library().or_else(|| {
                    let root = around().next().filter(|_| cargo::is_2015(path, files))?;
                    root.declares(first, files).then_some((root, 0))
                })?,
            },
        };
        Some(self.descend(start, &segments[taken..], ends_in_item))
    }

    /// Follows what an import of the file at `path` names, with `rest` added.
    fn detour(
        &mut self,
        import: &Import,
        rest: &str,
        ends_in_item: bool,
        path: &str,
    ) -> Option<End> {
        self.detours += 1;
        let at = node_of(import, path, self.files).filter(|_| self.detours <= MAX_DETOURS)?;
        self.follow(&(import.full_name("::") + rest), ends_in_item, at, path)
    }

    fn descend(&mut self, start: Module, mut rest: &[&str], ends_in_item: bool) -> End {
        let mut modules = vec![start];
        while let [name, after @ ..] = rest {
            let (may_be_item, mut inner) = (ends_in_item && after.is_empty(), Vec::new());
            for module in &modules {
                let children = module.children(name, may_be_item, self.files);
                // A file with no children is not parsed just to learn that a name is a function.
                let may_be_module = !name.starts_with(char::is_uppercase)
                    && (!may_be_item || module.is_parent(self.files));
                inner.extend(match children.is_empty() && may_be_module {
                    true => self.borrowed(module, name, may_be_item).unwrap_or_default(),
                    false => children,
                });
            }
            if inner.is_empty() {
                break;
            }
            (modules, rest) = (inner, after);
        }
        (modules, rest.iter().map(|name| (*name).to_owned()).collect())
    }

    /// The modules that `module` has under this name through `use`.
    fn borrowed(&mut self, module: &Module, name: &str, may_be_item: bool) -> Option<Vec<Module>> {
        let path = module.file.as_ref()?;
        let tree = self.files.tree(path)?;
        let (scopes, own) = (tree.scopes(), module.node(tree)?);
        let bindings: Vec<_> = scopes.declared_in(own.id, name).collect();
        let mut ends = Vec::new();
        for binding in &bindings {
            let Sort::Import(index) = binding.sort else { return None };
            ends.extend(self.detour(&scopes.imports[index as usize], "", may_be_item, path));
        }
        let is_star = |import: &&Import| {
            import.local == Local::Star && module_of(tree.node(import.node)) == own
        };
        for star in scopes.imports.iter().filter(|_| bindings.is_empty()).filter(is_star) {
            ends.extend(self.detour(star, &format!("::{name}"), may_be_item, path));
        }
        Some(
            ends.into_iter()
                .filter(|(_, rest)| rest.is_empty())
                .flat_map(|(found, _)| found)
                .collect(),
        )
    }
}

/// The `mod` block around a node, or else the file.
fn module_of(node: Node<'_>) -> Node<'_> {
    node.lineage().find(|node| node.kind_name() == "mod_item").unwrap_or(node.tree.root())
}

/// How the first segment of a path is bound. A module sees no names of the module around it.
fn prefix_binding(name: &str, at: Node) -> Option<Sort> {
    let (scopes, module) = (at.tree.scopes(), module_of(at));
    let is_prefix = |binding: &&Binding| match binding.sort {
        // `use log::log` takes its prefix from elsewhere.
        Sort::Import(index) => {
            scopes.imports[index as usize].full_name("::").split("::").next() != Some(name)
        }
        _ => matches!(
            at.tree.node(binding.declaration).kind_name(),
            "mod_item" | "enum_item" | "struct_item" | "trait_item" | "type_item"
        ),
    };
    let outward = at.lineage().take_while(|scope| scope.id >= module.id);
    Some(outward.flat_map(|scope| scopes.declared_in(scope.id, name)).find(is_prefix)?.sort)
}
