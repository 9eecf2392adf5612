//! Which file holds which module, going by `mod` items and `#[path]`.

use std::sync::Arc;

use super::cargo;
use crate::modules::{directly_in, folder_of, folders_above, join, name_of, under};
use crate::{Files, Node, Sort, Tree, remember};

/// Ends a circle of `#[path]` attributes.
const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub struct Module {
    /// None if the repository lacks it.
    pub file: Option<String>,
    /// The `mod name { … }` blocks that lead to it in that file.
    pub inline: Vec<String>,
    /// Where the files of its children are.
    folder: String,
}

/// A `mod` item.
struct Declaration {
    inline: Vec<String>,
    name: String,
    has_body: bool,
    /// From `#[path]`. `None` is the usual place, which `cfg_attr` leaves open.
    paths: Vec<Option<String>>,
    /// Whether a function or `use` beside it has the same name, as in `pub use spawn::spawn`.
    has_namesake: bool,
}

impl Module {
    /// A file whose children stand beside it.
    pub fn root(file: &str) -> Module {
        Module {
            file: Some(file.to_owned()),
            inline: Vec::new(),
            folder: folder_of(file).to_owned(),
        }
    }

    /// The module whose children are in `folder`.
    fn usual(folder: String, files: &dyn Files) -> Module {
        let file = [format!("{folder}.rs"), join(&folder, "mod.rs")]
            .into_iter()
            .find(|path| files.exists(path));
        Module { file, inline: Vec::new(), folder }
    }

    fn block(&self, name: &str, folder: String) -> Module {
        let inline = self.inline.iter().cloned().chain([name.to_owned()]).collect();
        Module { file: self.file.clone(), inline, folder }
    }

    fn text<'f>(&self, files: &'f dyn Files) -> &'f str {
        self.file.as_ref().and_then(|file| files.text(file)).unwrap_or_default()
    }

    /// Parses the file only if its text could declare `name`.
    fn declared<T>(
        &self,
        name: &str,
        files: &dyn Files,
        read: impl Fn(&Declaration) -> T,
    ) -> Vec<T> {
        let is_named = |file: &&String| mentioned(file, files).iter().any(|known| known == name);
        let Some(file) = self.file.as_ref().filter(is_named) else { return Vec::new() };
        let all = declarations(file, files);
        all.iter()
            .filter(|item| item.name == name && item.inline == self.inline)
            .map(read)
            .collect()
    }

    /// Whether its file may have `mod` items.
    pub fn is_parent(&self, files: &dyn Files) -> bool {
        self.file.as_ref().is_some_and(|file| !mentioned(file, files).is_empty())
    }

    /// Its block in the tree of its file, or the root.
    pub fn node<'t>(&self, tree: &'t Tree) -> Option<Node<'t>> {
        self.inline.iter().try_fold(tree.root(), |outer, name| {
            let bindings = tree.scopes().declared_in(outer.id, name);
            bindings
                .map(|binding| tree.node(binding.declaration))
                .find(|item| item.kind_name() == "mod_item")
        })
    }

    pub fn declares(&self, name: &str, files: &dyn Files) -> bool {
        !self.declared(name, files, |_| ()).is_empty()
    }

    pub fn children(&self, name: &str, may_be_item: bool, files: &dyn Files) -> Vec<Module> {
        let declared = self.declared(name, files, |item| match may_be_item && item.has_namesake {
            true => Vec::new(),
            false => self.open(item, files),
        });
        // A macro may write the `mod` item.
        let folder = join(&self.folder, name);
        let is_there =
            || files.exists(&format!("{folder}.rs")) || !under(files, &folder).is_empty();
        match declared.is_empty() && is_there() && !self.text(files).contains(name) {
            true => vec![Module::usual(folder, files)],
            false => declared.concat(),
        }
    }

    fn open(&self, item: &Declaration, files: &dyn Files) -> Vec<Module> {
        let base = match &self.file {
            Some(file) if self.inline.is_empty() => folder_of(file),
            _ => &self.folder,
        };
        let module = |path: &Option<String>| match (
            path.as_ref().map(|path| join(base, path)),
            item.has_body,
        ) {
            (path, true) => {
                self.block(&item.name, path.unwrap_or_else(|| join(&self.folder, &item.name)))
            }
            (None, false) => Module::usual(join(&self.folder, &item.name), files),
            (Some(path), false) => {
                Module { file: files.exists(&path).then(|| path.clone()), ..Module::root(&path) }
            }
        };
        item.paths.iter().map(module).collect()
    }

    /// Adds the blocks of this file that `names` lead through.
    fn enter(chain: &mut Vec<Module>, names: &[String], files: &dyn Files) {
        for name in names {
            let outer = &chain[chain.len() - 1];
            let mut declared = outer.children(name, false, files).into_iter();
            let block = declared.find(|inner| inner.file == outer.file && !inner.inline.is_empty());
            chain.push(block.unwrap_or_else(|| outer.block(name, join(&outer.folder, name))));
        }
    }
}

/// The modules around a node, from the crate's root inward.
pub fn around(node: Node, path: &str, files: &dyn Files) -> Vec<Module> {
    let mut chain = chain_to(path, files, 0).to_vec();
    Module::enter(&mut chain, &blocks_around(node), files);
    chain
}

fn chain_to(path: &str, files: &dyn Files, depth: usize) -> Arc<Vec<Module>> {
    remember(files, path, || match cargo::is_root(path, files) || depth > MAX_DEPTH {
        true => vec![Module::root(path)],
        false => declared_chain(path, files, depth).unwrap_or_else(|| usual_chain(path, files)),
    })
}

/// The folder that has a module's name, whether or not it exists.
fn own_folder(path: &str) -> &str {
    path.strip_suffix("/mod.rs").or(path.strip_suffix(".rs")).unwrap_or(path)
}

/// Looks for the `mod` item in the usual files, and then in every file of the folders above.
fn declared_chain(path: &str, files: &dyn Files, depth: usize) -> Option<Vec<Module>> {
    let (name, package) = (name_of(own_folder(path)), cargo::package_folder(path, files));
    let folders =
        folders_above(own_folder(path)).take_while(|folder| folder.len() >= package.len());
    let usual = folders.clone().flat_map(|folder| {
        [
            join(folder, "mod.rs"),
            format!("{folder}.rs"),
            join(folder, "lib.rs"),
            join(folder, "main.rs"),
        ]
    });
    let others = folders_above(path).take_while(|folder| folder.len() >= package.len());
    let others = others.flat_map(|folder| directly_in(files, folder, ".rs")).cloned();
    let is_named = |written: &String| [name, name_of(path)].contains(&name_of(written));
    usual.chain(others).filter(|parent| parent != path && files.exists(parent)).find_map(|parent| {
        mentioned(&parent, files).iter().find(|written| is_named(written))?;
        let items = declarations(&parent, files);
        let mut items = items.iter().filter(|item| {
            !item.has_body && (item.name == name || item.paths.iter().flatten().any(is_named))
        });
        items.find_map(|item| {
            let mut chain = chain_to(&parent, files, depth + 1).to_vec();
            Module::enter(&mut chain, &item.inline, files);
            let opened = chain.last()?.open(item, files);
            chain.push(opened.into_iter().find(|module| module.file.as_deref() == Some(path))?);
            Some(chain)
        })
    })
}

/// For a file that nothing is seen to declare: its place below `src`.
fn usual_chain(path: &str, files: &dyn Files) -> Vec<Module> {
    let own = Module { folder: own_folder(path).to_owned(), ..Module::root(path) };
    let mut chain = vec![own];
    for folder in folders_above(own_folder(path)) {
        let root = ["lib.rs", "main.rs"]
            .map(|name| join(folder, name))
            .into_iter()
            .find(|path| files.exists(path));
        if root.is_some() || name_of(folder) == "src" {
            chain.push(Module { file: root, inline: Vec::new(), folder: folder.to_owned() });
            chain.reverse();
            return chain;
        }
        chain.push(Module::usual(folder.to_owned(), files));
    }
    vec![Module::root(path)]
}

/// Each word after `mod` and each string after `path =`, found without a parse.
fn mentioned(path: &str, files: &dyn Files) -> Arc<Vec<String>> {
    remember(files, ("rust", path), || {
        let text = files.text(path).unwrap_or_default();
        let after = |word: &'static str| {
            text.match_indices(word).map(move |(at, _)| &text[at + word.len()..])
        };
        let names =
            after("mod").filter(|rest| rest.starts_with(char::is_whitespace)).filter_map(|rest| {
                let name = rest.trim_start().trim_start_matches("r#");
                name.split(|c: char| !c.is_alphanumeric() && c != '_').next()
            });
        let paths = after("path").filter_map(|rest| {
            rest.trim_start().strip_prefix('=')?.trim_start().strip_prefix('"')?.split('"').next()
        });
        names.chain(paths).map(str::to_owned).collect()
    })
}

fn declarations(path: &str, files: &dyn Files) -> Arc<Vec<Declaration>> {
    remember(files, path, || {
        let nodes = files.tree(path).into_iter().flat_map(|tree| tree.nodes());
        nodes.filter(|node| node.kind_name() == "mod_item").filter_map(declaration).collect()
    })
}

fn declaration(item: Node) -> Option<Declaration> {
    let (name, mut paths, mut is_moved) = (name(item)?, Vec::new(), false);
    for attribute in item.children().filter(|child| child.kind_name() == "attribute_item") {
        let tokens: Vec<_> = attribute.tokens().map(Node::text).collect();
        for (at, window) in
            tokens.windows(3).enumerate().filter(|(_, window)| window[..2] == ["path", "="])
        {
            paths.push(Some(window[2].trim_matches('"').to_owned()));
            is_moved |= tokens[..at] == ["#", "["];
        }
    }
    paths.extend((!is_moved).then_some(None));
    let scope = item.lineage().skip(1).find(|node| node.kind_name() == "mod_item");
    let scopes = item.tree.scopes();
    let has_namesake =
        scopes.declared_in(scope.map_or(0, |scope| scope.id), &name).any(|binding| {
            matches!(binding.sort, Sort::Import(_))
                || item.tree.node(binding.declaration).kind_name() == "function_item"
        });
    let has_body = item.field("body").is_some();
    Some(Declaration { inline: blocks_around(item), name, has_body, paths, has_namesake })
}

fn name(item: Node) -> Option<String> {
    Some(item.field("name")?.text().trim_start_matches("r#").to_owned())
}

/// Outermost first.
fn blocks_around(node: Node) -> Vec<String> {
    let blocks = node.lineage().skip(1).filter(|node| node.kind_name() == "mod_item");
    let mut names: Vec<_> = blocks.filter_map(name).collect();
    names.reverse();
    names
}
