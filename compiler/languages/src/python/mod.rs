//! Python.

mod imports;
mod modules;
mod phrasebook;
mod semantics;

use std::borrow::Cow;

use crate::language::{collapse_spaces, unescape_quotes};
use crate::{Context, Dialect, Language, Node, Slot, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "python",
    &PYTHON,
    &["py", "pyi", "pyw"],
    || tree_sitter_python::LANGUAGE.into(),
    tree_sitter_python::NODE_TYPES,
    &[tree_sitter_python::HIGHLIGHTS_QUERY],
)];

pub static PYTHON: Language = Language {
    name: "python",
    phrasebook: Some(&phrasebook::PHRASEBOOK),
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "comment"),
        (Traits::LAYOUT, "line_continuation"),
        (Traits::BLOCK, "module block"),
        (Traits::LIST, "argument_list parameters lambda_parameters expression_list pattern_list with_clause"),
        (Traits::WRAPPER, "expression_statement decorated_definition parenthesized_expression"),
        (Traits::FUNCTION, "function_definition lambda"),
        (Traits::CLASS, "class_definition"),
        (Traits::SCOPE, "list_comprehension set_comprehension dictionary_comprehension generator_expression"),
        (Traits::DECORATOR, "decorator"),
        (Traits::TOKEN, "string_content format_specifier"),
        (Traits::CLOSING_QUOTE, "string_end"),
        (Traits::PARENTHESES, "parenthesized_expression"),
        (Traits::LOOSE, "assignment augmented_assignment keyword_argument default_parameter pair list elif_clause"),
        (Traits::BARE, "import_from_statement with_clause"),
        (Traits::TUPLE, "tuple expression_list pattern_list tuple_pattern subscript expression_statement"),
        (Traits::IDENTIFIER.union(Traits::REFERENCE), "identifier"),
        (Traits::IMPORT, "import_statement import_from_statement future_import_statement"),
        (Traits::KEYWORD_ARGUMENT, "keyword_argument pair"),
        (Traits::OPTIONAL, "decorator 'async' '->'"),
        (Traits::SOLE_ARGUMENT, "generator_expression"),
        (Traits::CLAUSE, "except_clause finally_clause else_clause elif_clause"),
        (Traits::DECLARATOR, "assignment"),
    ],
    slots: &[
        (
            Slot::VARIABLE,
            "assignment.left for_statement.left for_in_clause.left named_expression.name as_pattern.alias
             except_clause.alias case_pattern._ keyword_pattern._ splat_pattern._",
        ),
        (
            Slot::PARAMETER,
            "parameters._ lambda_parameters._ default_parameter.name typed_default_parameter.name typed_parameter._",
        ),
        (Slot::DEFINES, "function_definition.name class_definition.name"),
        (
            Slot::DESTRUCTURES,
            "pattern_list._ tuple_pattern._ list_pattern._ list_splat_pattern._ dictionary_splat_pattern._
             as_pattern_target._ tuple._ dotted_name._",
        ),
        (Slot::OBJECT, "attribute.object"),
        (Slot::PROPERTY, "attribute.attribute"),
        (Slot::CORE, "parenthesized_expression._ type._"),
        (Slot::CALLEE, "call.function"),
        (Slot::ARGUMENTS, "call.arguments"),
        (Slot::BODY, "if_statement.consequence"),
        (Slot::NAME, "decorator._ augmented_assignment.left pair.key type_alias_statement.left"),
        (
            Slot::VALUE,
            "assignment.right named_expression.value default_parameter.value typed_default_parameter.value",
        ),
        (Slot::LABEL, "keyword_argument.name dotted_name._ aliased_import.alias"),
        (Slot::OPTIONAL, "function_definition.return_type function_definition.type_parameters"),
        (Slot::TYPE, "assignment.type typed_parameter.type typed_default_parameter.type"),
        (Slot::POINTEE, "generic_type._"),
        (Slot::INDEXED, "subscript.value"),
        (Slot::ASSIGNED, "assignment.left augmented_assignment.left delete_statement._"),
        (Slot::AWAITED, "await._"),
        (Slot::GLOBAL, "global_statement._"),
        (Slot::NONLOCAL, "nonlocal_statement._"),
    ],
    keywords: &[
        ("except", "except_clause"),
        ("finally", "finally_clause"),
        ("try", "try_statement"),
        ("raise", "raise_statement"),
        ("def", "function_definition"),
        ("lambda", "lambda"),
        ("class", "class_definition"),
        ("for", "for_statement for_in_clause list_comprehension set_comprehension dictionary_comprehension generator_expression"),
        ("while", "while_statement"),
        ("with", "with_statement"),
        ("return", "return_statement"),
        ("yield", "yield"),
        ("await", "await"),
        ("assert", "assert_statement"),
        ("global", "global_statement"),
        ("import", "import_statement import_from_statement future_import_statement"),
        ("#", "comment"),
    ],
    contexts: &[
        Context::new("", "", ""),
        Context::new("try: pass\n", "", "except_clause finally_clause"),
        Context::new("if _: pass\n", "", "elif_clause else_clause"),
        Context::new("", "\ndef _(): pass", "decorator"),
        Context::new("{", "}", "pair"),
        Context::new("_(", ")", "keyword_argument"),
    ],
    optional_semicolons: true,
    indented: true,
    receivers: &["self", "cls"],
    spelling,
    declares,
    semantics: &semantics::SEMANTICS,
    imports: imports::imports,
    reexport: |_, name| Some(name),
    locate: modules::locate,
    ..Language::BLANK
};

fn spelling(token: Node<'_>) -> Cow<'_, str> {
    let is_docstring =
        || token.lineage().nth(2).is_some_and(|node| node.kind_name() == "expression_statement");
    match token.kind_name() {
        "string_start" | "string_end" => {
            Cow::Owned(token.text().trim_end_matches(['"', '\'']).to_lowercase() + "\"")
        }
        // Formatters indent docstrings along with the code.
        "string_content" if is_docstring() => collapse_spaces(token.text()),
        "string_content" => unescape_quotes(token.text()),
        _ => Cow::Borrowed(token.text()),
    }
}

/// In a `case`, a dotted name is a constant, and the `a` of `a=b` is an attribute.
fn declares(name: Node) -> bool {
    name.parent().is_none_or(|parent| match parent.kind_name() {
        "dotted_name" => parent.only_code_child().is_some(),
        kind => kind != "keyword_pattern",
    })
}
