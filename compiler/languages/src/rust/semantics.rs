//! How Rust binds names and states types.

use crate::resolver::MAX_DEPTH;
use crate::semantics::{
    Extension, Modules, Receiver, Semantics, Use, before_each, has_token, lists, siblings,
};
use crate::{Files, Node, Placed, Slot, Traits};

pub static SEMANTICS: Semantics = Semantics {
    builtins: "Some None Ok Err std core alloc Send Sync Sized Copy Drop Fn FnMut FnOnce",
    modules: Modules::Declared,
    redeclares: true,
    home,
    is_sealed: |node| node.kind_name() == "mod_item",
    is_class: |node| node.is(Traits::CLASS) && node.kind_name() != "impl_item",
    refers,
    fits,
    receiver,
    extends: Some(|method| {
        let block = method.parent()?.parent().filter(|block| block.kind_name() == "impl_item")?;
        Some(Extension { of: block.field("type")?, serves: block.field("trait") })
    }),
    neighbours,
    relative_module,
    stated,
    aliased: |node| node.field("type").filter(|_| node.kind_name() == "type_item"),
    literal,
    result,
    constructs,
    ..Semantics::PLAIN
};

/// What `if let` binds is not seen in its `else`, and a variant's fields are not its enum's.
fn home<'t>(name: Node<'t>, _: &[Node<'t>]) -> Option<Node<'t>> {
    let (declaration, _) = name.declared()?;
    match declaration.kind_name() {
        "let_condition" => declaration.parent()?.field("consequence"),
        "field_declaration" => {
            declaration.parent()?.parent().filter(|holder| !holder.is(Traits::CLASS))
        }
        _ => None,
    }
}

/// Tokens that did not parse, lifetimes, labels and attributes name nothing in scope.
fn refers(name: Node) -> bool {
    let Some(parent) = name.parent() else { return true };
    let is_joined = |token: Option<Node>| {
        token.is_some_and(|token| matches!(token.text(), "." | "::" | ":" | "'" | "="))
    };
    match parent.kind_name() {
        "lifetime" | "label" => false,
        "type_binding" => name.role() != "name",
        "token_tree" => {
            parent.fills(Slot::MACRO_ARGUMENTS)
                && !is_joined(name.previous_sibling())
                && !is_joined(name.next_sibling())
        }
        _ => true,
    }
}

/// Macros, types and modules, values, fields and methods each have names of their own.
fn fits(declaration: Node, usage: Use) -> bool {
    let kind = declaration.kind_name();
    let is_type = declaration.is(Traits::CLASS | Traits::NAMESPACE) || kind == "type_item";
    let Some(node) = usage.node else { return if usage.is_qualifier { is_type } else { true } };
    let whole = node.access().unwrap_or(node);
    let next =
        whole.next_sibling().map_or("", |next| if next.is_code() { "" } else { next.text() });
    if whole.role() == "macro" || kind == "macro_definition" {
        return whole.role() == "macro" && kind == "macro_definition";
    }
    match node.kind_name() {
        "field_identifier" if usage.call().is_some() && !whole.parent_is(Traits::PARENTHESES) => {
            declaration.field("parameters").is_some_and(|all| {
                all.code_children().next().is_some_and(|first| {
                    first.subtree().take(6).any(|part| part.kind_name() == "self")
                })
            })
        }
        "field_identifier" => kind == "field_declaration",
        "type_identifier" => {
            is_type && kind != "mod_item"
                || kind == "enum_variant"
                || whole.fills(Slot::OBJECT) && is_type
        }
        _ if next == "::" && whole.fills(Slot::OBJECT) => is_type,
        _ => kind != "field_declaration" && (!is_type || kind == "struct_item"),
    }
}

fn receiver(node: Node<'_>) -> Option<Receiver<'_>> {
    let is_value = node.kind_name() == "self"
        && !node.next_sibling().is_some_and(|next| next.is_token("::"))
        || node.kind_name() == "self_parameter";
    if !(is_value || node.is(Traits::IDENTIFIER) && node.text() == "Self") {
        return None;
    }
    let around = || node.lineage().take(MAX_DEPTH);
    let block = around().find(|node| node.is(Traits::CLASS))?;
    let class = if block.kind_name() == "impl_item" { block.field("type")? } else { block };
    if !is_value {
        return (!class.contains(node.id) || class == block).then_some(Receiver::Class(class));
    }
    // With `self: Pin<&mut Self>`, the wrapper's methods come first.
    let method = around()
        .find(|node| matches!(node.kind_name(), "function_item" | "function_signature_item"))?;
    method.field("parameters")?.child_of_kind("self_parameter").map(|_| Receiver::Instance(class))
}

fn neighbours(file: Placed, name: &str, files: &dyn Files) -> Vec<String> {
    let declares = |text: &str| {
        before_each(text, name).any(|before| before.ends_with("fn ") || before.ends_with("const "))
    };
    siblings(file, ".rs", files)
        .filter(|path| files.text(path).is_some_and(declares))
        .cloned()
        .collect()
}

fn relative_module<'t>(word: &str, at: Node<'t>) -> Option<Option<Node<'t>>> {
    let is_module = |node: &Node| node.id == 0 || node.kind_name() == "mod_item";
    let mut modules = at.lineage().filter(is_module);
    match word {
        "self" if !at.is(Traits::IDENTIFIER) || at.next_sibling()?.is_token("::") => {
            Some(modules.next())
        }
        "super" => Some(modules.nth(1)),
        "crate" => Some(None),
        _ => None,
    }
}

fn stated(node: Node<'_>) -> Option<Node<'_>> {
    let is_borrow = node.kind_name() == "reference_expression";
    let node = if is_borrow { node.child_of_kind("struct_expression")? } else { node };
    if node.kind_name() != "struct_expression" {
        return node.child_in(Slot::TYPE).filter(|stated| stated.text() != "_");
    }
    // `Shape::Circle { … }` makes a `Shape`.
    let name = node.field("name")?;
    let is_type =
        |owner: &Node| owner.name().is_some_and(|name| name.text().starts_with(char::is_uppercase));
    name.object().filter(is_type).or(Some(name))
}

/// A number's type is inferred, unless a suffix states it.
fn literal(node: Node) -> Option<&'static str> {
    match node.kind_name() {
        "string_literal" | "raw_string_literal" => {
            (!node.text().starts_with(['b', 'c'])).then_some("str")
        }
        "char_literal" => Some(if node.text().starts_with('b') { "u8" } else { "char" }),
        "boolean_literal" => Some("bool"),
        "integer_literal" | "float_literal" => {
            let mut suffixes =
                "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64".split(' ');
            let is_hex = node.text().starts_with("0x");
            suffixes.find(|suffix| {
                node.text().ends_with(suffix) && !(is_hex && suffix.starts_with('f'))
            })
        }
        "macro_invocation" => match node.field("macro")?.text() {
            "vec" => Some("Vec"),
            "format" => Some("String"),
            _ => None,
        },
        _ => None,
    }
}

/// In a trait, `Self` and its associated types are whatever implements it.
fn result(function: Node<'_>, is_awaited: bool) -> Option<Node<'_>> {
    let is_async =
        function.child_of_kind("function_modifiers").is_some_and(|all| has_token(all, "async"));
    let stated = function.field("return_type").filter(|_| is_async == is_awaited)?;
    let in_trait =
        function.parent()?.parent().is_some_and(|holder| holder.kind_name() == "trait_item");
    let name = stated.text().trim_start_matches("&mut ").trim_start_matches('&');
    (!(name.starts_with("Self::") || in_trait && name == "Self")).then_some(stated)
}

/// Elsewhere `new` may well return a `Result`.
fn constructs(call: Node<'_>) -> Option<Node<'_>> {
    let callee = call.field("function")?;
    let (owner, name) = (callee.object()?, callee.property()?.text());
    let path = owner.path()?;
    let full =
        owner.tree.scopes().resolve(&path).imported.unwrap_or_else(|| owner.text().to_owned());
    let known = "Arc BTreeMap BTreeSet Box Cell HashMap HashSet Mutex PathBuf Rc RefCell RwLock String Vec VecDeque";
    let is_known = full.starts_with("std::") && lists(known, path.last()?.text());
    (is_known && lists("new from default with_capacity", name)).then_some(owner)
}
