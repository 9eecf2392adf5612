//! How Go binds names and states types.

use crate::semantics::{Extension, Modules, Semantics, before_each, has_type_parameter, siblings};
use crate::{Files, Node, Origin, Placed, Slot, Traits, origin};

pub static SEMANTICS: Semantics = Semantics {
    builtins: "any append bool byte cap clear close comparable complex complex128 complex64 copy delete error false float32
               float64 imag int int16 int32 int64 int8 iota len make max min new nil panic print println real recover rune
               string true uint uint16 uint32 uint64 uint8 uintptr",
    modules: Modules::Folders,
    home: |name, _| name.parent().filter(|_| name.fills(Slot::MEMBER)).and_then(unnamed_type),
    is_class: |node| node.is(Traits::CLASS) || matches!(node.kind_name(), "struct_type" | "interface_type") && !node.parent_is(Traits::CLASS),
    refers,
    bases: embedded,
    bases_agree: |class| class.field("type").unwrap_or(class).kind_name() == "interface_type",
    extends: Some(|method| {
        let of = method.field("receiver")?.only_code_child()?.field("type")?;
        Some(Extension { of, serves: None })
    }),
    neighbours,
    may_declare,
    stated,
    aliased: |node| node.field("type").filter(|_| node.kind_name() == "type_alias"),
    literal,
    result: |function, _| function.field("result"),
    constructs,
    is_generic_over,
    ..Semantics::PLAIN
};

/// The struct or interface that holds a member, if no declaration names it.
fn unnamed_type(member: Node<'_>) -> Option<Node<'_>> {
    let holder = member
        .lineage()
        .take(3)
        .find(|node| matches!(node.kind_name(), "struct_type" | "interface_type"))?;
    (!holder.parent_is(Traits::CLASS)).then_some(holder)
}

/// The key in `T{Key: value}` may be a field.
fn refers(name: Node) -> bool {
    name.parent().is_none_or(|element| element.role() != "key")
}

fn embedded(class: Node<'_>) -> Vec<Node<'_>> {
    let body = class.field("type").unwrap_or(class);
    let members = body.child_of_kind("field_declaration_list").unwrap_or(body).code_children();
    let embedded = members.filter_map(|member| match member.kind_name() {
        "field_declaration" if member.field("name").is_none() => member.field("type"),
        "type_elem" => member.only_code_child(),
        _ => None,
    });
    embedded.collect()
}

/// Whether the name stands where a declaration at the top level, or in a group, would put it.
fn may_declare(text: &str, name: &str) -> bool {
    before_each(text, name).any(|before| {
        let is_list = before.chars().all(|c| c.is_alphanumeric() || "_, \t\u{feff}".contains(c));
        is_list
            || before.contains("func") && before.trim_end().ends_with(')')
            || before.ends_with("(")
                && ["var", "const", "type"].iter().any(|word| before.starts_with(word))
    })
}

fn neighbours(file: Placed, name: &str, files: &dyn Files) -> Vec<String> {
    let package = |root: Node| {
        Some(root.child_of_kind("package_clause")?.only_code_child()?.text().to_owned())
    };
    let is_test = |path: &str| path.ends_with("_test.go");
    let shares = |path: &&String| {
        (is_test(file.path) || !is_test(path))
            && files.text(path).is_some_and(|text| may_declare(text, name))
            && files.tree(path).is_some_and(|tree| package(tree.root()) == package(file.node))
    };
    siblings(file, ".go", files).filter(shares).cloned().collect()
}

fn stated(node: Node<'_>) -> Option<Node<'_>> {
    let is_address = node.kind_name() == "unary_expression" && node.text().starts_with('&');
    let literal = is_address.then(|| node.child_of_kind("composite_literal")).flatten();
    literal.unwrap_or(node).child_in(Slot::TYPE)
}

fn literal(node: Node) -> Option<&'static str> {
    Some(match node.kind_name() {
        "interpreted_string_literal" | "raw_string_literal" => "string",
        "int_literal" => "int",
        "float_literal" => "float64",
        "rune_literal" => "rune",
        "true" | "false" => "bool",
        "nil" => "nil",
        _ => return None,
    })
}

fn constructs(call: Node<'_>) -> Option<Node<'_>> {
    let callee =
        call.field("function").filter(|callee| origin(*callee) == Some(Origin::Builtin))?;
    match callee.text() {
        "new" | "make" => call.field("arguments")?.code_children().next(),
        "string" | "byte" | "rune" => Some(callee),
        name => {
            ["int", "uint", "float"].iter().any(|number| name.starts_with(number)).then_some(callee)
        }
    }
}

/// A method takes its type parameters from its receiver.
fn is_generic_over(definition: Node, name: &str) -> bool {
    let is_method = definition.kind_name() == "method_declaration";
    let receiver = is_method.then(|| definition.field("receiver")).flatten();
    let mut arguments =
        receiver.into_iter().flat_map(Node::subtree).filter(|part| part.kind_name() == "type_elem");
    arguments.any(|argument| argument.text() == name) || has_type_parameter(definition, name)
}
