//! Reads `import`, re-exports, `require` and `import()`.

use super::contents;
use crate::{Import, Local, Node};

pub fn imports(node: Node) -> Vec<Import> {
    let Some(source) = source(node) else { return Vec::new() };
    let module = contents(source);
    let module = module.strip_prefix("node:").unwrap_or(module);
    let mut found = match node.kind_name() {
        "import_statement" => declared(node, module),
        "export_statement" => reexported(node, module),
        _ => required(node, module),
    };
    if found.is_empty() {
        found.push(Import::new(node, module, None, Local::None));
    }
    found
}

/// Whether the module is written with `node:`, which [`Import::module`] leaves out.
pub fn is_builtin(node: Node) -> bool {
    source(node).is_some_and(|source| contents(source).starts_with("node:"))
}

pub fn is_require(node: Node) -> bool {
    node.field("function").is_some_and(|function| function.text() == "require")
        || node.child_of_kind("import_require_clause").is_some()
}

/// The string that names the module.
fn source(node: Node<'_>) -> Option<Node<'_>> {
    if node.kind_name() != "call_expression" {
        return node.child_of_kind("import_require_clause").unwrap_or(node).field("source");
    }
    if !matches!(node.field("function")?.text(), "require" | "import") {
        return None;
    }
    let first = node.field("arguments")?.code_children().next()?;
    let is_fixed = first.child_of_kind("template_substitution").is_none();
    (matches!(first.kind_name(), "string" | "template_string") && is_fixed).then_some(first)
}

fn declared(statement: Node, module: &str) -> Vec<Import> {
    let import = |part: Node| match part.kind_name() {
        "import_specifier" => {
            let name = part.field("name")?.text();
            Some(match part.field("alias") {
                Some(alias) if name == "default" => {
                    Import::new(statement, module, None, Local::Chosen(alias.id))
                }
                alias => Import::member(statement, module, name, alias),
            })
        }
        "import_clause" | "namespace_import" | "import_require_clause" => Some(Import::new(
            statement,
            module,
            None,
            Local::Chosen(part.child_of_kind("identifier")?.id),
        )),
        _ => None,
    };
    statement.subtree().filter_map(import).collect()
}

fn reexported(statement: Node, module: &str) -> Vec<Import> {
    let specifiers = statement.subtree().filter(|part| part.kind_name() == "export_specifier");
    let names = specifiers.filter_map(|specifier| specifier.field("name"));
    names.map(|name| Import::new(statement, module, Some(name.text()), Local::None)).collect()
}

/// What `const … = require("…")` binds, also through `await` and one `.member`.
fn required(call: Node, module: &str) -> Vec<Import> {
    let is_wrapper =
        |node: &Node| matches!(node.kind_name(), "await_expression" | "parenthesized_expression");
    let Some(mut holder) = call.lineage().skip(1).find(|node| !is_wrapper(node)) else {
        return Vec::new();
    };
    let member = holder.property().map(Node::text);
    if member.is_some() {
        holder = holder.parent().unwrap_or(holder);
    }
    let Some(bound) = holder.field("name").filter(|_| holder.kind_name() == "variable_declarator")
    else {
        return Vec::new();
    };
    let property = |part: Node| match part.kind_name() {
        "shorthand_property_identifier_pattern" => {
            Some(Import::member(call, module, part.text(), None))
        }
        "pair_pattern" => {
            let alias = part.field("value").filter(|value| value.kind_name() == "identifier")?;
            Some(Import::member(call, module, part.field("key")?.text(), Some(alias)))
        }
        _ => None,
    };
    match (bound.kind_name(), member) {
        ("identifier", None | Some("default")) => {
            vec![Import::new(call, module, None, Local::Chosen(bound.id))]
        }
        ("identifier", Some(member)) => vec![Import::member(call, module, member, Some(bound))],
        ("object_pattern", None) => bound.children().filter_map(property).collect(),
        _ => Vec::new(),
    }
}

/// What `export default` or `module.exports =` gives, or the declaration that it names.
pub fn default_export(root: Node<'_>) -> Option<Node<'_>> {
    let exported = root.code_children().find_map(|statement| {
        if statement.children().any(|token| token.is_token("default")) {
            return statement.field("declaration").or_else(|| statement.field("value"));
        }
        let assignment = statement.only_code_child()?;
        assignment.field("right").filter(|_| {
            assignment.field("left").is_some_and(|left| left.text() == "module.exports")
        })
    })?;
    let binding = exported
        .is_reference()
        .then(|| root.tree.scopes().lookup(exported.text(), exported))
        .flatten();
    Some(binding.map_or(exported, |binding| root.tree.node(binding.declaration)))
}
