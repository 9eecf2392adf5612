//! What an import brings into a file, in terms that fit every language.

use crate::{Node, NodeId, Traits, Tree};

/// One name that is imported. A statement that imports several gives several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub node: NodeId,
    /// As written, such as `os.path`, `./store` or `std::process`.
    pub module: String,
    /// The name taken from the module, unless the module itself is what is bound.
    pub member: Option<String>,
    pub local: Local,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Local {
    /// The import binds nothing.
    None,
    /// Every name of the module.
    Star,
    /// The name that the thing has anyway.
    Plain(String),
    /// A name given in place of the thing's own, by this identifier.
    Alias(NodeId),
    /// A name for a thing that has none of its own, such as a default export.
    Chosen(NodeId),
    /// The first segment of the module, as Python's `import a.b` binds `a`.
    Root,
}

impl Import {
    pub(crate) fn new(node: Node, module: &str, member: Option<&str>, local: Local) -> Import {
        Import {
            node: node.id,
            module: module.to_owned(),
            member: member.map(str::to_owned),
            local,
        }
    }

    /// `member` of `module`, under its own name unless there is an alias.
    pub(crate) fn member(node: Node, module: &str, member: &str, alias: Option<Node>) -> Import {
        let alias = alias.filter(|alias| alias.text() != member);
        let local =
            alias.map_or_else(|| Local::Plain(member.to_owned()), |alias| Local::Alias(alias.id));
        Import::new(node, module, Some(member), local)
    }

    /// The name that it binds, and the node that gives it.
    pub(crate) fn local_name<'a>(&'a self, tree: &'a Tree) -> Option<(&'a str, NodeId)> {
        match &self.local {
            Local::None | Local::Star => None,
            Local::Plain(name) => Some((name, self.node)),
            Local::Root => {
                Some((self.module.split(tree.dialect.language.separator).next()?, self.node))
            }
            Local::Alias(name) | Local::Chosen(name) => Some((tree.node(*name).text(), *name)),
        }
    }

    /// The module and the member as one name.
    pub fn full_name(&self, separator: &str) -> String {
        match &self.member {
            None => self.module.clone(),
            Some(member) if self.module.is_empty() || self.module.ends_with(separator) => {
                format!("{}{member}", self.module)
            }
            Some(member) => format!("{}{separator}{member}", self.module),
        }
    }
}

/// A name's text without the spaces or comments in it.
pub(crate) fn compact(name: Node) -> String {
    name.tokens().map(Node::text).collect()
}

impl Tree {
    /// Each name that an import binds, with the whole name that it stands for. It needs no scopes.
    pub fn imported_names(&self) -> Vec<(String, String)> {
        let language = self.dialect.language;
        let kinds = self.dialect.kinds().filter(|(.., traits)| traits.contains(Traits::IMPORT));
        let imports = kinds
            .flat_map(|(kind, ..)| self.of_kind(kind))
            .flat_map(|&id| (language.imports)(self.node(id)));
        let names = |import: Import| {
            Some((import.local_name(self)?.0.to_owned(), import.full_name(language.separator)))
        };
        imports.filter_map(names).collect()
    }
}
