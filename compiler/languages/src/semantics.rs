//! How a language binds names and states types, where its tables cannot say.

use crate::modules::{directly_in, folder_of};
use crate::{Files, Import, Node, Placed, Slot, Traits};

pub struct Semantics {
    /// Names that need no import, and that are never sought in other files.
    pub builtins: &'static str,
    /// Members that a class has without declaring them.
    pub given_members: &'static str,
    /// The type of the literal for no value, which says nothing about a variable that starts with it.
    pub null: &'static str,
    pub modules: Modules,
    /// Whether a class's body, outside its methods, sees what it has declared so far.
    pub class_body_is_scope: bool,
    /// Whether a parameter's default value sees the other parameters.
    pub defaults_see_parameters: bool,
    /// Whether declaring a local again makes a new variable.
    pub redeclares: bool,
    /// Whether assigning can add a member or replace a method.
    pub open_objects: bool,
    /// Whether a method may have overloads in a base class.
    pub overloads: bool,
    /// Given a declared name or an import, and the scopes open there, outermost first: the scope
    /// that it belongs to, if not the nearest.
    pub home: for<'t> fn(Node<'t>, &[Node<'t>]) -> Option<Node<'t>>,
    /// Whether a node, though it stands in a scope, is evaluated in the one around it.
    pub is_before_scope: fn(Node, Node) -> bool,
    /// Whether a scope sees nothing of those around it.
    pub is_sealed: fn(Node) -> bool,
    /// Whether a node has members.
    pub is_class: fn(Node) -> bool,
    /// Has the last word on whether an identifier is to be looked up in scope.
    pub refers: fn(Node) -> bool,
    /// Whether a declaration is of the sort that a use could mean.
    pub fits: fn(Node, Use) -> bool,
    /// Whether a function only announces one that may follow.
    pub is_signature: fn(Node) -> bool,
    /// Whether a function is read like a field.
    pub is_getter: fn(Node) -> bool,
    /// What `this`, `super` and the like stand for.
    pub receiver: for<'t> fn(Node<'t>) -> Option<Receiver<'t>>,
    /// The types that a class inherits from, in the order of precedence.
    pub bases: for<'t> fn(Node<'t>) -> Vec<Node<'t>>,
    /// Whether all bases of a class that have a member must mean the same by it.
    pub bases_agree: fn(Node) -> bool,
    /// The type that a method is declared for, if it stands outside that type.
    pub extends: Option<for<'t> fn(Node<'t>) -> Option<Extension<'t>>>,
    /// The values of a member that no scope holds, such as a key of an object literal.
    pub literal_members: for<'t> fn(Node<'t>, &str) -> Option<Vec<Node<'t>>>,
    /// The files that may share a name with this one, with no import.
    pub neighbours: fn(Placed, &str, &dyn Files) -> Vec<String>,
    /// False if a file with this text surely neither declares the name nor passes it on.
    pub may_declare: fn(&str, &str) -> bool,
    /// Given a file's root, the ways in which it may export a name, where that takes saying.
    pub exports: Option<for<'t> fn(Node<'t>, &str) -> Vec<Export<'t>>>,
    /// Whether a star import of the file with this root takes the name, if that can be told.
    pub star_takes: fn(Node, &str) -> Option<bool>,
    /// What an import really takes from its module, if it does not say so itself.
    pub implied_member: fn(&Import, Node) -> Option<&'static str>,
    /// If a word such as `super` means a module here: its node, unless another file holds it.
    pub relative_module: for<'t> fn(&str, Node<'t>) -> Option<Option<Node<'t>>>,
    /// The value and the key from which a destructured name is taken.
    pub destructured: for<'t> fn(Node<'t>) -> Option<(Node<'t>, Node<'t>)>,
    /// The type that a declaration, cast or constructor states.
    pub stated: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// The type whose members an alias or a nullable type has.
    pub aliased: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// The name of a literal's type.
    pub literal: fn(Node) -> Option<&'static str>,
    /// The type of a call to a function, given whether it is awaited.
    pub result: for<'t> fn(Node<'t>, bool) -> Option<Node<'t>>,
    /// The type that a call to something outside the repository is known to make.
    pub constructs: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// Whether a definition has a type parameter of this name.
    pub is_generic_over: fn(Node, &str) -> bool,
}

impl Semantics {
    pub(crate) const PLAIN: Semantics = Semantics {
        builtins: "",
        given_members: "",
        null: "null",
        modules: Modules::Flat,
        class_body_is_scope: false,
        defaults_see_parameters: false,
        redeclares: false,
        open_objects: false,
        overloads: false,
        home: |_, _| None,
        is_before_scope: |_, _| false,
        is_sealed: |_| false,
        is_class: |node| node.is(Traits::CLASS),
        refers: |_| true,
        fits: |_, _| true,
        is_signature: |_| false,
        is_getter: |_| false,
        receiver: |_| None,
        bases: |_| Vec::new(),
        bases_agree: |_| false,
        extends: None,
        literal_members: |_, _| None,
        neighbours: |_, _, _| Vec::new(),
        may_declare: |_, _| true,
        exports: None,
        star_takes: |_, _| Some(true),
        implied_member: |_, _| None,
        relative_module: |_, _| None,
        destructured: |_| None,
        stated: |node| node.child_in(Slot::TYPE),
        aliased: |_| None,
        literal: |_| None,
        result: |_, _| None,
        constructs: |_| None,
        is_generic_over: has_type_parameter,
    };
}

/// How a qualified name leads through modules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modules {
    /// An import names a module outright, and all else is a member of it.
    Flat,
    /// As `Flat`, and the files of one folder share their names.
    Folders,
    /// A name that a module does not bind may be a module inside it. The last star import wins.
    Nested,
    /// A module declares those inside it, and an import starts with a name in scope.
    Declared,
    /// Only a type's whole name leads to a file, and the files of one package share their names.
    Qualified,
}

/// How a name is used where its declaration is sought.
#[derive(Clone, Copy)]
pub struct Use<'t> {
    /// The identifier in the code. There is none for a segment of an import.
    pub node: Option<Node<'t>>,
    /// Whether more segments of an import follow.
    pub is_qualifier: bool,
    /// Whether it is a member of a class itself, rather than of an instance.
    pub on_class: bool,
}

impl<'t> Use<'t> {
    pub(crate) const ANY: Self = Use { node: None, is_qualifier: false, on_class: false };
    pub(crate) const QUALIFIER: Self = Use { is_qualifier: true, ..Use::ANY };

    pub(crate) fn of(node: Node<'t>) -> Self {
        Use { node: Some(node), ..Use::ANY }
    }

    /// The call that calls the name.
    pub(crate) fn call(self) -> Option<Node<'t>> {
        let mut node = self.node?;
        while let Some(parent) = node.parent() {
            let is_last = node.fills(Slot::PROPERTY) && parent.property() == Some(node);
            if node.fills(Slot::CALLEE) || is_last && parent.is_call() {
                return Some(parent);
            }
            if !is_last && (!node.fills(Slot::CORE) || parent.child_in(Slot::CORE) != Some(node)) {
                break;
            }
            node = parent;
        }
        None
    }
}

/// Each holds a class, or the name of one.
pub enum Receiver<'t> {
    Instance(Node<'t>),
    Class(Node<'t>),
    /// An instance, seen as one of the class's bases.
    Super(Node<'t>),
}

pub struct Extension<'t> {
    pub of: Node<'t>,
    /// The interface that it serves. A method of the type's own comes first.
    pub serves: Option<Node<'t>>,
}

pub enum Export<'t> {
    /// A definition, a declared name or an expression.
    Value(Node<'t>),
    /// A value whose members are all exported.
    Members(Node<'t>),
    Import(Import),
    Star(Import),
}

pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

pub(crate) fn has_type_parameter(definition: Node, name: &str) -> bool {
    let declares = |parameter: Node| {
        let first = parameter.subtree().find(|part| part.is(Traits::IDENTIFIER));
        let more = parameter.children().filter(|part| part.role() == "name");
        first.into_iter().chain(more).any(|part| part.text() == name)
    };
    // They stand early, and a node with a great many children has none.
    let mut early = definition.children().take(32);
    early
        .find(|child| child.role() == "type_parameters")
        .is_some_and(|list| list.code_children().any(declares))
}

pub(crate) fn has_token(node: Node, token: &str) -> bool {
    node.children().any(|child| child.is_token(token))
}

/// For each time that `word` stands whole in `text`, the end of what precedes it on its line.
pub(crate) fn before_each<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = &'t str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter(move |&at| {
            !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
        })
        .map(|at| {
            let line = text[..at].char_indices().rev().take(200).take_while(|(_, c)| *c != '\n');
            &text[line.last().map_or(at, |(start, _)| start)..at]
        })
}

/// The other files of a file's folder that have this suffix.
pub(crate) fn siblings<'f>(
    file: Placed<'f>,
    suffix: &'f str,
    files: &'f dyn Files,
) -> impl Iterator<Item = &'f String> {
    directly_in(files, folder_of(file.path), suffix).filter(move |path| *path != file.path)
}
