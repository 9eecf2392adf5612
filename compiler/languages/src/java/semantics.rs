//! How Java binds names and states types.

use crate::imports::compact;
use crate::modules::{folder_of, join};
use crate::resolver::MAX_DEPTH;
use crate::semantics::{Modules, Receiver, Semantics, Use};
use crate::{Files, Import, Local, Node, Placed, Slot, Traits};

pub static SEMANTICS: Semantics = Semantics {
    given_members: "clone equals getClass hashCode notify notifyAll toString wait name ordinal valueOf values",
    modules: Modules::Qualified,
    redeclares: true,
    overloads: true,
    home,
    is_class,
    refers,
    fits,
    receiver,
    bases,
    neighbours,
    stated,
    literal,
    result: |method, _| method.field("type").filter(|_| method.field("dimensions").is_none()),
    ..Semantics::PLAIN
};

/// An anonymous class is known by its body.
fn is_class(node: Node) -> bool {
    node.is(Traits::CLASS) || node.kind_name() == "class_body" && !node.parent_is(Traits::CLASS)
}

fn home<'t>(name: Node<'t>, _: &[Node<'t>]) -> Option<Node<'t>> {
    let (declaration, _) = name.declared()?;
    let holder = declaration.lineage().skip(1).find(|node| !node.is(Traits::WRAPPER))?;
    (holder.kind_name() == "class_body" && is_class(holder)).then_some(holder)
}

/// Labels, the name after `::` and an enum's constant after `case` are not looked up in scope.
fn refers(name: Node) -> bool {
    let in_package =
        || name.lineage().take(16).any(|node| node.kind_name() == "package_declaration");
    match name.parent().map_or("", Node::kind_name) {
        "labeled_statement" | "break_statement" | "continue_statement" | "switch_label" => false,
        "constructor_declaration" | "annotation_type_element_declaration" => name.role() != "name",
        "method_reference" => name.previous_sibling().is_none(),
        _ => !in_package(),
    }
}

/// Methods, types and variables have names of their own, and a method must take that many arguments.
fn fits(declaration: Node, usage: Use) -> bool {
    let Some(node) = usage.node else {
        return !usage.is_qualifier || declaration.is(Traits::CLASS);
    };
    let is_method = declaration.kind_name() == "method_declaration";
    if node.kind_name() == "type_identifier" {
        return declaration.is(Traits::CLASS);
    }
    let Some(call) = usage.call() else { return !is_method };
    let count = |list: Option<Node>| list.map_or(0, |list| list.code_children().count());
    let parameters = declaration.field("parameters").filter(|_| is_method);
    let (given, taken) = (count(call.field("arguments")), count(parameters));
    let is_open = parameters.is_some_and(|all| all.child_of_kind("spread_parameter").is_some());
    is_method && (given == taken || is_open && given + 1 >= taken)
}

fn receiver(node: Node<'_>) -> Option<Receiver<'_>> {
    if !matches!(node.kind_name(), "this" | "super") || node.access().is_some() {
        return None;
    }
    let class = node.lineage().take(MAX_DEPTH).find(|node| is_class(*node))?;
    Some(if node.kind_name() == "this" {
        Receiver::Instance(class)
    } else {
        Receiver::Super(class)
    })
}

fn bases(class: Node<'_>) -> Vec<Node<'_>> {
    if !class.is(Traits::CLASS) {
        let constant_of = || class.lineage().find(|node| node.is(Traits::CLASS));
        return class
            .parent()
            .and_then(|made| made.field("type"))
            .or_else(constant_of)
            .into_iter()
            .collect();
    }
    let is_clause = |node: &Node| {
        matches!(node.kind_name(), "superclass" | "super_interfaces" | "extends_interfaces")
    };
    let clauses = class.children().filter(is_clause);
    let listed = clauses
        .flat_map(|clause| clause.child_of_kind("type_list").unwrap_or(clause).code_children());
    listed.filter(|base| !matches!(base.text(), "Serializable" | "Cloneable")).collect()
}

/// A type of the same package has a file of its name, here or under another source root.
fn neighbours(file: Placed, name: &str, files: &dyn Files) -> Vec<String> {
    if !name.starts_with(char::is_uppercase) {
        return Vec::new();
    }
    let beside = join(folder_of(file.path), &format!("{name}.java"));
    if files.exists(&beside) {
        return vec![beside];
    }
    let package =
        file.node.child_of_kind("package_declaration").and_then(|node| node.code_children().last());
    let import =
        package.map(|package| Import::new(file.node, &compact(package), Some(name), Local::None));
    import
        .map(|import| (file.node.language().locate)(&import, file.path, files).paths)
        .unwrap_or_default()
}

fn stated(node: Node<'_>) -> Option<Node<'_>> {
    let stated = match node.kind_name() {
        _ if node.is(Traits::DEFINITION | Traits::BLOCK) || node.field("dimensions").is_some() => {
            None
        }
        "variable_declarator" => node.parent()?.child_in(Slot::TYPE),
        "catch_formal_parameter" => node.child_of_kind("catch_type")?.only_code_child(),
        "instanceof_expression" => node.field("right"),
        "type_pattern" | "record_pattern_component" => node.code_children().next(),
        _ => node.child_in(Slot::TYPE),
    };
    stated.filter(|stated| stated.text() != "var")
}

fn literal(node: Node) -> Option<&'static str> {
    let is_string = |operand: Node| operand.kind_name() == "string_literal";
    let ends_with = |suffix: char| node.text().ends_with([suffix, suffix.to_ascii_uppercase()]);
    Some(match node.kind_name() {
        "string_literal" => "String",
        "binary_expression"
            if node.field("operator")?.text() == "+" && node.children().any(is_string) =>
        {
            "String"
        }
        "character_literal" => "char",
        "true" | "false" | "instanceof_expression" => "boolean",
        "null_literal" => "null",
        kind if kind.ends_with("integer_literal") => {
            if ends_with('l') {
                "long"
            } else {
                "int"
            }
        }
        kind if kind.ends_with("floating_point_literal") => {
            if ends_with('f') {
                "float"
            } else {
                "double"
            }
        }
        _ => return None,
    })
}
