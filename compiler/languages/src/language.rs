//! What shared code needs to know about a language, as tables and a few functions.

use std::borrow::Cow;

use bitflags::bitflags;

use crate::semantics::{Semantics, lists};
use crate::{Dialect, Files, Import, Located, Node, Phrasebook, Settings};

pub struct Language {
    pub name: &'static str,
    pub dialects: &'static [Dialect],
    /// Languages whose files this one can import.
    pub kin: &'static [&'static str],
    /// Node kinds, separated by spaces. An anonymous token stands in single quotes.
    pub traits: &'static [(Traits, &'static str)],
    /// Places for a child, each `parent_kind.field`, or `parent_kind._` for children with no field.
    pub slots: &'static [(Slot, &'static str)],
    /// Text that every node of these kinds contains. Gates are made from it.
    pub keywords: &'static [(&'static str, &'static str)],
    /// Where a code pattern may stand, in the order to try. With none, the language has no patterns.
    pub contexts: &'static [Context],
    /// The kind that a pattern parses as, and a kind that the same code has in another place.
    pub twins: &'static [(&'static str, &'static str)],
    pub optional_semicolons: bool,
    /// Whether indentation alone can move a statement into or out of a block.
    pub indented: bool,
    /// Whether a local variable is visible only after its declaration.
    pub sequential: bool,
    /// Whether a method can name its class's members with no receiver.
    pub members_in_scope: bool,
    /// What a method calls its own object, where that is always the same word.
    pub receivers: &'static [&'static str],
    pub semantics: &'static Semantics,
    /// What joins the segments of a qualified name.
    pub separator: &'static str,
    /// Modules, each with the names that every file sees without importing them.
    pub prelude: &'static [(&'static str, &'static str)],
    /// For a macro's opening bracket, the code to put around its arguments so that they parse.
    /// The first entry also serves for a single argument.
    pub macro_readings: &'static [(char, &'static str, &'static str)],
    /// For files of settings. They count as text, and are parsed only for a rule that reads their nodes.
    pub settings: Option<Settings>,
    /// With none, no rule is drafted for it from prose.
    pub phrasebook: Option<&'static Phrasebook>,
    /// What the grammar is given in place of a file's text. Nothing in it may move.
    pub readable: for<'t> fn(&'t str, &Dialect) -> Cow<'t, [u8]>,
    /// A token's text with the differences that are only layout taken out.
    pub spelling: for<'t> fn(Node<'t>) -> Cow<'t, str>,
    /// Has the last word on whether an identifier in a binding slot declares a name.
    pub declares: fn(Node) -> bool,
    /// The string that names a test, where tests are calls.
    pub title: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// What a node with [`Traits::IMPORT`] imports.
    pub imports: fn(Node) -> Vec<Import>,
    /// Given a file's root, what it exports for importers to name as they please.
    pub nameless_export: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// The ways to read an import's module, the most usual first.
    pub module_readings: fn(&Import) -> Vec<String>,
    /// Given an import and what the file calls a thing that it brings, the name under which other
    /// files can import that from this one.
    pub reexport: for<'t> fn(Node<'t>, &'t str) -> Option<&'t str>,
    /// Where an import of the file at this path leads.
    pub locate: fn(&Import, &str, &dyn Files) -> Located,
}

impl Language {
    pub(crate) const BLANK: Language = Language {
        name: "",
        dialects: &[],
        kin: &[],
        traits: &[],
        slots: &[],
        keywords: &[],
        contexts: &[],
        twins: &[],
        optional_semicolons: false,
        indented: false,
        sequential: false,
        members_in_scope: false,
        receivers: &[],
        semantics: &Semantics::PLAIN,
        separator: ".",
        prelude: &[],
        macro_readings: &[],
        settings: None,
        phrasebook: None,
        readable: |text, _| Cow::Borrowed(text.as_bytes()),
        spelling: |token| Cow::Borrowed(token.text()),
        declares: |_| true,
        title: |_| None,
        imports: |_| Vec::new(),
        nameless_export: |_| None,
        reexport: |_, _| None,
        module_readings: |import| vec![import.module.clone()],
        locate: |_, _, _| Located::default(),
    };

    /// Whether its files are programs, rather than settings or plain text.
    pub fn is_code(&self) -> bool {
        !self.dialects.is_empty() && self.settings.is_none()
    }

    /// Whether a rule that names this takes the language. `text` takes all that is not code.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || name == crate::TEXT.name && !self.is_code()
    }

    pub fn keyword_of(&self, kind: &str) -> Option<&'static str> {
        find_word(self.keywords, kind)
    }

    /// The module from which `name` comes when nothing imports or declares it.
    pub fn prelude_module(&self, name: &str) -> Option<&'static str> {
        find_word(self.prelude, name)
    }
}

fn find_word(table: &[(&'static str, &str)], word: &str) -> Option<&'static str> {
    table.iter().find(|(_, words)| lists(words, word)).map(|(key, _)| *key)
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Code to put around a pattern so that it parses.
pub struct Context {
    pub before: &'static str,
    pub after: &'static str,
    /// The kinds that the pattern may turn out to be here. Empty allows any.
    pub kinds: &'static str,
    /// Text that a pattern must hold to fit here. A parse that fails is slow.
    pub sign: &'static str,
}

impl Context {
    pub(crate) const fn new(
        before: &'static str,
        after: &'static str,
        kinds: &'static str,
    ) -> Self {
        Context { before, after, kinds, sign: "" }
    }

    pub(crate) const fn given(self, sign: &'static str) -> Self {
        Context { sign, ..self }
    }
}

bitflags! {
    /// What a kind of node is, whatever the language.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// Set from the grammar: not punctuation or a keyword.
        const NAMED = 1 << 0;
        /// Set from the grammar: a kind whose name ends in `_statement`.
        const STATEMENT = 1 << 1;
        const COMMENT = 1 << 2;
        /// Holds statements or members.
        const BLOCK = 1 << 3;
        /// Holds arguments, parameters or the like.
        const LIST = 1 << 4;
        /// Adds nothing that `directly` should stop at.
        const WRAPPER = 1 << 5;
        const FUNCTION = 1 << 6;
        /// A definition whose declarations are its members.
        const CLASS = 1 << 7;
        /// A definition whose declarations are visible by their plain names.
        const NAMESPACE = 1 << 8;
        const SCOPE = 1 << 9;
        /// Becomes a child of the definition that it stands before.
        const DECORATOR = 1 << 10;
        /// Counts as one token, whatever children the grammar gives it.
        const TOKEN = 1 << 11;
        /// Never changes the meaning.
        const LAYOUT = 1 << 12;
        /// An expression in parentheses.
        const PARENTHESES = 1 << 13;
        /// Parentheses around a child of this change nothing.
        const LOOSE = 1 << 14;
        /// Its own parentheses may be left out.
        const BARE = 1 << 15;
        /// With one element, its trailing comma matters.
        const TUPLE = 1 << 16;
        /// Its semicolons matter.
        const HEADER = 1 << 17;
        /// A segment of a name.
        const IDENTIFIER = 1 << 18;
        /// An identifier that can refer to a declaration in scope.
        const REFERENCE = 1 << 19;
        /// Names a property as well as a variable, so changing it is no rename.
        const SHORTHAND = 1 << 20;
        const IMPORT = 1 << 21;
        /// Patterns match these in any order among their siblings.
        const KEYWORD_ARGUMENT = 1 << 22;
        /// A pattern that leaves this out still matches.
        const OPTIONAL = 1 << 23;
        /// Patterns never look at it.
        const SEPARATOR = 1 << 24;
        /// Patterns see its children in its place.
        const SPLICED = 1 << 25;
        /// May stand where an argument list would, as the only argument.
        const SOLE_ARGUMENT = 1 << 26;
        /// A `catch` or `else`: part of a statement, which an allow comment can excuse alone.
        const CLAUSE = 1 << 27;
        /// Ends a string whose contents are nodes of their own.
        const CLOSING_QUOTE = 1 << 31;
        /// Gives the name that it declares a first value.
        const DECLARATOR = 1 << 28;

        const TRANSPARENT = Self::BLOCK.bits() | Self::LIST.bits() | Self::WRAPPER.bits();
        const DEFINITION = Self::FUNCTION.bits() | Self::CLASS.bits() | Self::NAMESPACE.bits();
    }

    /// What a node is to its parent.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Slot: u32 {
        const VARIABLE = 1 << 0;
        const PARAMETER = 1 << 1;
        /// The name of a function or type, which belongs to the scope around the parent.
        const DEFINES = 1 << 2;
        /// A name that is reached only through a receiver.
        const MEMBER = 1 << 3;
        /// Part of a destructuring pattern: it binds if the parent does.
        const DESTRUCTURES = 1 << 4;
        /// `a` in `a.b`.
        const OBJECT = 1 << 5;
        /// `b` in `a.b`.
        const PROPERTY = 1 << 6;
        /// The name inside type arguments, parentheses or the like.
        const CORE = 1 << 7;
        const CALLEE = 1 << 8;
        const ARGUMENTS = 1 << 9;
        /// The parent's `body`, where the field has another name.
        const BODY = 1 << 10;
        /// The parent's `name`, where the field has another name.
        const NAME = 1 << 11;
        /// What the parent's name is bound to.
        const VALUE = 1 << 12;
        /// Tells the parent from others of its name, as a method's receiver does.
        const QUALIFIER = 1 << 13;
        /// A name that refers to nothing in scope, such as a keyword argument's.
        const LABEL = 1 << 14;
        /// A pattern that leaves this out still matches.
        const OPTIONAL = 1 << 15;
        /// A macro's arguments, which the grammar leaves flat.
        const MACRO_ARGUMENTS = 1 << 16;
        /// The type that the parent declares, casts to or constructs.
        const TYPE = 1 << 24;
        /// The type that a pointer, a reference or a generic type is known by.
        const POINTEE = 1 << 25;
        /// `a` in `a[b]`, where that may be a generic type.
        const INDEXED = 1 << 26;
        /// What an assignment changes.
        const ASSIGNED = 1 << 27;
        const AWAITED = 1 << 28;
        /// A name that this function binds in the file's scope.
        const GLOBAL = 1 << 29;
        /// A name that this function binds in one around it.
        const NONLOCAL = 1 << 30;

        const BINDS = Self::VARIABLE.bits() | Self::PARAMETER.bits() | Self::DEFINES.bits() | Self::MEMBER.bits();
    }
}

/// Takes the backslash off each escaped quote, which a change of quotes adds or removes.
pub(crate) fn unescape_quotes(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let pieces = text.split("\\\\").map(|piece| piece.replace("\\'", "'").replace("\\\"", "\""));
    Cow::Owned(pieces.collect::<Vec<_>>().join("\\\\"))
}

pub(crate) fn collapse_spaces(text: &str) -> Cow<'_, str> {
    Cow::Owned(text.split_whitespace().collect::<Vec<_>>().join(" "))
}
