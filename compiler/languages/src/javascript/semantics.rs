//! How JavaScript and TypeScript bind names and state types.

use super::exports;
use crate::resolver::MAX_DEPTH;
use crate::semantics::{Receiver, Semantics, Use, has_token};
use crate::{Node, Slot, Traits};

/// A larger object literal is data, and searching it for each use would cost its square.
const MAX_KEYS: usize = 128;

pub static SEMANTICS: Semantics = Semantics {
    defaults_see_parameters: true,
    open_objects: true,
    home,
    is_class: |node| node.is(Traits::CLASS) || matches!(node.kind_name(), "object" | "object_type"),
    refers,
    fits,
    is_signature: |node| matches!(node.kind_name(), "function_signature" | "method_signature"),
    is_getter: |node| {
        node.is(Traits::FUNCTION) && (has_token(node, "get") || has_token(node, "set"))
    },
    receiver,
    bases,
    literal_members,
    may_declare: |text, name| {
        name == "default" || [name, "*", "module.exports"].iter().any(|sign| text.contains(sign))
    },
    exports: Some(exports::exports),
    implied_member: exports::implied_member,
    destructured,
    stated,
    aliased,
    literal,
    result,
    ..Semantics::PLAIN
};

/// `var` belongs to its function, a function expression's name to itself, and a property to its type.
fn home<'t>(name: Node<'t>, open: &[Node<'t>]) -> Option<Node<'t>> {
    let declaration = name.declared().map_or(name, |(declaration, _)| declaration);
    let parent = declaration.parent()?;
    if matches!(declaration.kind_name(), "function_expression" | "generator_function") {
        return Some(declaration);
    }
    if parent.kind_name() == "object_type" {
        return Some(parent);
    }
    let declarator = if declaration.is_call() { parent } else { declaration };
    let is_var =
        has_token(declarator, "var") || declarator.parent()?.kind_name() == "variable_declaration";
    let function = open
        .iter()
        .rfind(|scope| scope.id == 0 || scope.is(Traits::DEFINITION))
        .filter(|_| is_var)?;
    function.field("body").or(Some(*function))
}

/// `<div>` names an element.
fn refers(name: Node) -> bool {
    let is_tag = name.parent().is_some_and(|parent| parent.kind_name().starts_with("jsx_"))
        && name.role() == "name";
    !(is_tag && name.text().starts_with(char::is_lowercase))
}

/// Types and values have names of their own, and so have a class and its instances.
fn fits(declaration: Node, usage: Use) -> bool {
    let is_member = declaration.parent().is_some_and(|parent| parent.kind_name() == "class_body");
    if is_member {
        return has_token(declaration, "static") == usage.on_class;
    }
    let is_type =
        matches!(declaration.kind_name(), "interface_declaration" | "type_alias_declaration");
    match usage.node.filter(|node| {
        node.parent().is_some_and(|parent| !parent.kind_name().starts_with("export_"))
    }) {
        Some(node) if node.kind_name() == "type_identifier" => declaration.is(Traits::CLASS),
        Some(_) => !is_type,
        None => true,
    }
}

fn receiver(node: Node<'_>) -> Option<Receiver<'_>> {
    if !matches!(node.kind_name(), "this" | "super" | "this_type") {
        return None;
    }
    let rebinds = |node: &Node| {
        node.is(Traits::FUNCTION) && node.kind_name() != "arrow_function"
            || node.parent().is_some_and(|parent| parent.kind_name() == "class_body")
    };
    let member = node.lineage().take(MAX_DEPTH).find(rebinds)?;
    let class = member.parent().filter(|body| body.kind_name() == "class_body")?.parent()?;
    let is_static = has_token(member, "static");
    match node.kind_name() {
        "super" => (!is_static).then_some(Receiver::Super(class)),
        _ if is_static => Some(Receiver::Class(class)),
        _ => Some(Receiver::Instance(class)),
    }
}

fn bases(class: Node<'_>) -> Vec<Node<'_>> {
    if !class.is(Traits::CLASS) {
        return Vec::new();
    }
    if let Some(clause) = class.child_of_kind("extends_type_clause") {
        return clause.code_children().collect();
    }
    let heritage = class.child_of_kind("class_heritage").and_then(|all| all.code_children().next());
    let base = heritage.filter(|first| first.kind_name() != "implements_clause");
    base.map(|base| {
        if base.kind_name() == "extends_clause" {
            base.field("value").unwrap_or(base)
        } else {
            base
        }
    })
    .into_iter()
    .collect()
}

/// The values that an object literal may give a key, and a class's parameter property.
fn literal_members<'t>(holder: Node<'t>, name: &str) -> Option<Vec<Node<'t>>> {
    let is_named =
        |node: &Node| node.name().is_some_and(|own| own.text().trim_matches(['"', '\'']) == name);
    if holder.kind_name() != "object" {
        let constructor = holder.tree.scopes().declared_in(holder.id, "constructor").last()?;
        let mut parameters =
            holder.tree.node(constructor.declaration).field("parameters")?.code_children();
        let is_property = |node: &Node| {
            node.child_of_kind("accessibility_modifier").is_some() || has_token(*node, "readonly")
        };
        return Some(vec![parameters.find(|node| is_named(node) && is_property(node))?.name()?]);
    }
    let mut values = Vec::new();
    let is_data = holder.code_children().nth(MAX_KEYS).is_some();
    for entry in holder.code_children().take_while(|_| !is_data) {
        match entry.kind_name() {
            // It means nothing that can be followed, so it casts doubt on what came before.
            "spread_element" => values = vec![entry],
            _ if is_named(&entry) => values = vec![entry.field("value").unwrap_or(entry)],
            _ => {}
        }
    }
    Some(values)
}

fn destructured(name: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let entry = if name.is(Traits::SHORTHAND) { name } else { name.parent()? };
    let key = entry.field("key").unwrap_or(entry);
    let pattern = entry.parent().filter(|pattern| pattern.kind_name() == "object_pattern")?;
    let declarator =
        pattern.parent().filter(|parent| parent.kind_name() == "variable_declarator")?;
    Some((declarator.field("value")?, key)).filter(|_| key.is(Traits::IDENTIFIER))
}

fn stated(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind_name() {
        "as_expression" => node.code_children().nth(1),
        "new_expression" => node.field("constructor").filter(|class| class.path().is_some()),
        _ => node.child_in(Slot::TYPE)?.only_code_child(),
    }
}

fn aliased(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind_name() {
        "type_alias_declaration" => node.field("value"),
        "union_type" => {
            let mut kept =
                node.code_children().filter(|arm| !matches!(arm.text(), "null" | "undefined"));
            kept.next().filter(|_| kept.next().is_none())
        }
        _ => None,
    }
}

fn literal(node: Node) -> Option<&'static str> {
    Some(match node.kind_name() {
        "string" | "template_string" => "string",
        "number" if node.text().ends_with('n') => "bigint",
        "number" => "number",
        "true" | "false" => "boolean",
        "null" => "null",
        "regex" => "RegExp",
        "array" => "Array",
        _ => return None,
    })
}

/// The implementation of overloads states only what they have in common.
fn result(function: Node<'_>, is_awaited: bool) -> Option<Node<'_>> {
    let annotation =
        function.field("return_type").filter(|stated| stated.kind_name() == "type_annotation")?;
    let stated = annotation.only_code_child()?;
    let before = function.with_wrappers().earlier_siblings().find(|node| node.is_code());
    let signature = before.map(|before| before.field("declaration").unwrap_or(before));
    let name = |function: Node<'_>| function.name().map(|name| name.text().to_owned());
    if signature.is_some_and(|signature| {
        signature.is(Traits::FUNCTION) && name(signature) == name(function)
    }) {
        return None;
    }
    match is_awaited {
        true => stated
            .field("type_arguments")
            .filter(|_| stated.text().starts_with("Promise<"))?
            .only_code_child(),
        false => Some(stated),
    }
}
