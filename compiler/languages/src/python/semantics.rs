//! How Python binds names and states types.

use crate::resolver::MAX_DEPTH;
use crate::semantics::{Modules, Receiver, Semantics, has_token, lists};
use crate::{Node, Origin, Slot, Sort, Traits, origin};

pub static SEMANTICS: Semantics = Semantics {
    builtins: "abs all any bool bytes callable dict dir enumerate eval exec filter float frozenset getattr hasattr hash id
               int isinstance issubclass iter len list map max min next object open print range repr reversed round set
               setattr sorted str sum super tuple type zip Exception KeyError TypeError ValueError",
    null: "None",
    modules: Modules::Nested,
    class_body_is_scope: true,
    open_objects: true,
    home,
    is_before_scope,
    refers: |name| name.parent().is_none_or(|parent| parent.kind_name() != "keyword_pattern"),
    is_signature: |function| decorators(function).any(|name| name == "overload"),
    is_getter: |function| decorators(function).any(|name| name.ends_with("property")),
    receiver,
    bases,
    star_takes,
    stated: |node| annotation(node.child_in(Slot::TYPE)?).filter(|_| !is_splat(node)),
    aliased: without_none,
    literal,
    result,
    constructs,
    ..Semantics::PLAIN
};

/// `:=` in a comprehension binds outside it.
fn home<'t>(name: Node<'t>, open: &[Node<'t>]) -> Option<Node<'t>> {
    name.parent().filter(|parent| parent.kind_name() == "named_expression")?;
    open.iter().rfind(|scope| !scope.is(Traits::SCOPE)).copied()
}

/// The second `x` of `[x for x in x]` is the loop's, and the third is not.
fn is_before_scope(node: Node, scope: Node) -> bool {
    let first = scope.is(Traits::SCOPE).then(|| scope.child_of_kind("for_in_clause")).flatten();
    first.and_then(|clause| clause.field("right")).is_some_and(|source| source.contains(node.id))
}

fn decorators(function: Node<'_>) -> impl Iterator<Item = &str> {
    let decorators =
        function.children().take_while(|child| child.is(Traits::DECORATOR | Traits::COMMENT));
    decorators
        .filter(|child| child.is_code())
        .map(|decorator| decorator.name().map_or("", Node::text))
}

/// The class of which a function is a method.
fn owner(function: Node<'_>) -> Option<Node<'_>> {
    let mut around = function.lineage().skip(1).take(MAX_DEPTH);
    around.find(|node| node.is(Traits::DEFINITION)).filter(|node| node.is(Traits::CLASS))
}

fn receiver(node: Node<'_>) -> Option<Receiver<'_>> {
    if node.kind_name() == "call" && node.text() == "super()" {
        let method = node.lineage().take(MAX_DEPTH).find(|node| node.is(Traits::FUNCTION))?;
        return owner(method).map(Receiver::Super);
    }
    if !node.is_reference() || !matches!(node.text(), "self" | "cls") {
        return None;
    }
    let scopes = node.tree.scopes();
    let binding = scopes.lookup(node.text(), node).filter(|found| found.sort == Sort::Parameter)?;
    let method = node.tree.node(binding.scope);
    let is_first = method.field("parameters")?.code_children().next()?.id == binding.declaration;
    let class = owner(method)
        .filter(|_| is_first && decorators(method).all(|name| name != "staticmethod"))?;
    match node.text() {
        "self" => Some(Receiver::Instance(class)),
        // In a metaclass, `cls` is an instance.
        _ => decorators(method).any(|name| name == "classmethod").then_some(Receiver::Class(class)),
    }
}

fn bases(class: Node<'_>) -> Vec<Node<'_>> {
    let listed = class.field("superclasses").into_iter().flat_map(Node::code_children);
    let adds_members = |base: &Node| {
        let name = base.name().map_or("", Node::text);
        base.kind_name() != "keyword_argument" && !lists("object ABC Generic Protocol", name)
    };
    listed.map(|base| base.child_in(Slot::INDEXED).unwrap_or(base)).filter(adds_members).collect()
}

fn star_takes(root: Node, name: &str) -> Option<bool> {
    let scopes = root.tree.scopes();
    let Some(all) = scopes.declared_in(0, "__all__").next() else {
        return Some(!name.starts_with('_'));
    };
    let list = root.tree.node(all.declaration).child_in(Slot::VALUE)?;
    let is_listed =
        list.subtree().any(|part| part.kind_name() == "string_content" && part.text() == name);
    let is_whole = list.code_children().all(|item| matches!(item.kind_name(), "string"))
        && root.text().matches("__all__").nth(1).is_none();
    (is_listed || is_whole).then_some(is_listed)
}

fn is_splat(parameter: Node) -> bool {
    parameter.code_children().next().is_some_and(|name| name.kind_name().ends_with("splat_pattern"))
}

/// A quoted annotation is not read, and some only qualify a type.
fn annotation(written: Node<'_>) -> Option<Node<'_>> {
    let inner = written.only_code_child()?;
    let name = inner
        .child_in(Slot::POINTEE | Slot::INDEXED)
        .unwrap_or(inner)
        .name()
        .map_or("", Node::text);
    let is_vague = lists("Annotated Any AnyStr ClassVar Final Self TypeAlias", name);
    (inner.kind_name() != "string" && !is_vague).then_some(inner)
}

/// `T` in `T | None` and `Optional[T]`.
fn without_none(written: Node<'_>) -> Option<Node<'_>> {
    written.parent().filter(|parent| parent.kind_name() == "type")?;
    let mut parts = written.code_children();
    let (first, second) = parts.next().zip(parts.next())?;
    match written.kind_name() {
        "binary_operator" | "union_type" => (second.text() == "None").then_some(first),
        "generic_type" if first.text() == "Optional" => second.only_code_child(),
        _ => None,
    }
}

fn literal(node: Node) -> Option<&'static str> {
    Some(match node.kind_name() {
        "string" | "concatenated_string" => {
            let prefix = node.text().split(['"', '\'']).next()?;
            if prefix.contains(['b', 'B']) { "bytes" } else { "str" }
        }
        "integer" | "float" if node.text().ends_with(['j', 'J']) => "complex",
        "integer" => "int",
        "float" => "float",
        "true" | "false" => "bool",
        "none" => "None",
        "list" | "list_comprehension" => "list",
        "dictionary" | "dictionary_comprehension" => "dict",
        "set" | "set_comprehension" => "set",
        "tuple" => "tuple",
        _ => return None,
    })
}

/// Any other decorator may change what a function returns.
fn result(function: Node<'_>, is_awaited: bool) -> Option<Node<'_>> {
    let harmless =
        "staticmethod classmethod abstractmethod override final property cached_property";
    let is_plain = decorators(function).all(|name| lists(harmless, name));
    annotation(
        function
            .field("return_type")
            .filter(|_| is_plain && has_token(function, "async") == is_awaited)?,
    )
}

/// A builtin type, or an imported name that is written as classes are.
fn constructs(call: Node<'_>) -> Option<Node<'_>> {
    let path = call.callee_path()?;
    let imported = call.tree.scopes().resolve(&path).imported;
    let name = imported.as_deref().unwrap_or(path.last()?.text()).rsplit('.').next()?;
    let is_class = match origin(path[0])? {
        Origin::Builtin => {
            path.len() == 1 && lists("bool bytes dict float frozenset int list set str tuple", name)
        }
        Origin::Import => name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase),
        Origin::Declaration => false,
    };
    call.child_in(Slot::CALLEE).filter(|_| is_class)
}
