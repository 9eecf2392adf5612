//! Reads what a module exports, with `export` or through `module.exports`.

use super::contents;
use crate::semantics::{Export, has_token};
use crate::{Import, Local, Node, Sort};

pub fn exports<'t>(root: Node<'t>, name: &str) -> Vec<Export<'t>> {
    let mut found = Vec::new();
    for statement in root.code_children() {
        match statement.kind_name() {
            "export_statement" => found.extend(declared(statement, name)),
            "expression_statement" => found.extend(assigned(statement, name)),
            _ => {}
        }
    }
    let own = root.tree.scopes().declared_in(0, name);
    let own = own.filter(|binding| !matches!(binding.sort, Sort::Import(_)));
    let is_exported = |name: &Node| {
        let statement = name.lineage().find(|node| node.parent() == Some(root));
        statement.is_some_and(|node| {
            node.kind_name() == "export_statement" && !has_token(node, "default")
        })
    };
    found.extend(
        own.map(|binding| root.tree.node(binding.name)).find(is_exported).map(Export::Value),
    );
    found
}

fn declared<'t>(statement: Node<'t>, name: &str) -> Option<Export<'t>> {
    let module = statement.field("source").map(contents);
    let import = |member, local| Some(Import::new(statement, module?, member, local));
    if has_token(statement, "default") {
        let value = statement.field("declaration").or_else(|| statement.field("value"))?;
        let is_declared = value.role() == "declaration";
        let own_name = value.field("name").filter(|_| is_declared);
        return (name == "default").then(|| Export::Value(own_name.unwrap_or(value)));
    }
    if has_token(statement, "=") {
        return statement.only_code_child().map(Export::Members);
    }
    if has_token(statement, "*") {
        return import(None, Local::Star).map(Export::Star);
    }
    if let Some(namespace) = statement.child_of_kind("namespace_export") {
        namespace.only_code_child().filter(|alias| alias.text() == name)?;
        return import(None, Local::None).map(Export::Import);
    }
    let outer_name =
        |specifier: &Node<'t>| specifier.field("alias").or_else(|| specifier.field("name"));
    let mut specifiers = statement.child_of_kind("export_clause")?.code_children();
    let specifier =
        specifiers.find(|each| outer_name(each).is_some_and(|outer| outer.text() == name))?;
    let inner = specifier.field("name")?;
    Some(import(Some(inner.text()), Local::None).map_or(Export::Value(inner), Export::Import))
}

fn assigned<'t>(statement: Node<'t>, name: &str) -> Option<Export<'t>> {
    let assignment =
        statement.only_code_child().filter(|node| node.kind_name() == "assignment_expression")?;
    let (target, value) = (assignment.field("left")?.text(), assignment.field("right")?);
    if target == "module.exports" {
        return Some(Export::Members(value));
    }
    let key = target.strip_prefix("module.").unwrap_or(target).strip_prefix("exports.")?;
    (key == name).then_some(Export::Value(value))
}

/// `default`, unless the import binds the module itself.
pub fn implied_member(import: &Import, statement: Node) -> Option<&'static str> {
    let Local::Chosen(name) = import.local else { return None };
    let is_default = matches!(
        statement.tree.node(name).parent()?.kind_name(),
        "import_clause" | "import_specifier"
    ) || statement.parent()?.property().is_some();
    is_default.then_some("default")
}
