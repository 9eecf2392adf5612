//! JavaScript and TypeScript, with JSX. Their grammars share most kinds, so they share the tables.

mod exports;
mod imports;
mod modules;
mod phrasebook;
mod readable;
mod semantics;

use std::borrow::Cow;

use tree_sitter_javascript as js;
use tree_sitter_typescript as ts;

use crate::language::{collapse_spaces, unescape_quotes};
use crate::{Context, Dialect, Language, Node, Slot, Traits};

static JAVASCRIPT_DIALECTS: [Dialect; 1] = [Dialect::new(
    "javascript",
    &JAVASCRIPT,
    &["js", "jsx", "mjs", "cjs"],
    || js::LANGUAGE.into(),
    js::NODE_TYPES,
    &[js::HIGHLIGHT_QUERY, js::JSX_HIGHLIGHT_QUERY],
)];

static TYPESCRIPT_DIALECTS: [Dialect; 2] = [
    Dialect::new(
        "typescript",
        &TYPESCRIPT,
        &["ts", "mts", "cts"],
        || ts::LANGUAGE_TYPESCRIPT.into(),
        ts::TYPESCRIPT_NODE_TYPES,
        &[js::HIGHLIGHT_QUERY, ts::HIGHLIGHTS_QUERY],
    ),
    Dialect::new(
        "tsx",
        &TYPESCRIPT,
        &["tsx"],
        || ts::LANGUAGE_TSX.into(),
        ts::TSX_NODE_TYPES,
        &[js::HIGHLIGHT_QUERY, js::JSX_HIGHLIGHT_QUERY, ts::HIGHLIGHTS_QUERY],
    ),
];

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    dialects: &JAVASCRIPT_DIALECTS,
    kin: &["typescript"],
    phrasebook: Some(&phrasebook::JAVASCRIPT),
    ..SHARED
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    dialects: &TYPESCRIPT_DIALECTS,
    kin: &["javascript"],
    phrasebook: Some(&phrasebook::TYPESCRIPT),
    ..SHARED
};

const SHARED: Language = Language {
    traits: &[
        (Traits::COMMENT, "comment html_comment"),
        (
            Traits::BLOCK,
            "program statement_block class_body interface_body object_type switch_body switch_case switch_default",
        ),
        (Traits::LIST, "arguments formal_parameters type_arguments type_parameters enum_body named_imports export_clause"),
        (
            Traits::WRAPPER,
            "expression_statement export_statement parenthesized_expression lexical_declaration variable_declaration
             ambient_declaration",
        ),
        (
            Traits::FUNCTION,
            "function_declaration function_expression arrow_function method_definition generator_function
             generator_function_declaration function_signature method_signature abstract_method_signature",
        ),
        (
            Traits::CLASS,
            "class_declaration class abstract_class_declaration interface_declaration enum_declaration
             type_alias_declaration",
        ),
        (Traits::NAMESPACE, "internal_module module"),
        (Traits::SCOPE, "statement_block for_statement for_in_statement catch_clause switch_body function_type object
             constructor_type call_signature construct_signature"),
        (Traits::DECORATOR, "decorator"),
        (Traits::TOKEN, "string regex"),
        (Traits::PARENTHESES, "parenthesized_expression"),
        (
            Traits::LOOSE,
            "variable_declarator assignment_expression pair array arrow_function jsx_expression template_substitution",
        ),
        (Traits::BARE, "formal_parameters"),
        (Traits::HEADER, "for_statement empty_statement"),
        (
            Traits::IDENTIFIER,
            "identifier property_identifier private_property_identifier type_identifier this super
             shorthand_property_identifier shorthand_property_identifier_pattern",
        ),
        (Traits::REFERENCE, "identifier type_identifier shorthand_property_identifier"),
        (Traits::SHORTHAND, "shorthand_property_identifier shorthand_property_identifier_pattern"),
        (Traits::IMPORT, "import_statement export_statement call_expression"),
        (Traits::KEYWORD_ARGUMENT, "pair jsx_attribute"),
        (
            Traits::OPTIONAL,
            "decorator type_annotation type_arguments type_parameters accessibility_modifier override_modifier 'async'",
        ),
        (Traits::SEPARATOR, "optional_chain '?.' '.'"),
        (Traits::CLAUSE, "catch_clause finally_clause else_clause"),
        (Traits::DECLARATOR, "variable_declarator field_definition public_field_definition property_signature enum_assignment
             assignment_expression"),
    ],
    slots: &[
        (
            Slot::VARIABLE,
            "variable_declarator.name for_in_statement.left catch_clause.parameter field_definition.property
             public_field_definition.name",
        ),
        (
            Slot::PARAMETER,
            "formal_parameters._ arrow_function.parameter required_parameter.pattern optional_parameter.pattern",
        ),
        (
            Slot::DEFINES,
            "function_declaration.name generator_function_declaration.name function_signature.name
             class_declaration.name abstract_class_declaration.name interface_declaration.name enum_declaration.name
             type_alias_declaration.name internal_module.name function_expression.name generator_function.name",
        ),
        (
            Slot::MEMBER,
            "method_definition.name method_signature.name abstract_method_signature.name property_signature.name
             enum_body.name enum_assignment.name",
        ),
        (
            Slot::DESTRUCTURES,
            "object_pattern._ array_pattern._ rest_pattern._ pair_pattern.value assignment_pattern.left
             object_assignment_pattern.left",
        ),
        (Slot::OBJECT, "member_expression.object nested_identifier.object nested_type_identifier.module"),
        (Slot::PROPERTY, "member_expression.property nested_identifier.property nested_type_identifier.name"),
        (Slot::CORE, "parenthesized_expression._ non_null_expression._ generic_type.name type_annotation._"),
        (Slot::CALLEE, "call_expression.function new_expression.constructor"),
        (Slot::ARGUMENTS, "call_expression.arguments new_expression.arguments"),
        (Slot::BODY, "if_statement.consequence"),
        (
            Slot::NAME,
            "decorator._ pair.key assignment_expression.left augmented_assignment_expression.left jsx_attribute._
             jsx_element.open_tag assignment_pattern.left update_expression.argument",
        ),
        (
            Slot::VALUE,
            "variable_declarator.value field_definition.value public_field_definition.value pair.value
             assignment_expression.right",
        ),
        (Slot::LABEL, "import_specifier.name import_specifier.alias export_specifier.alias"),
        (Slot::TYPE, "variable_declarator.type public_field_definition.type property_signature.type required_parameter.type
             optional_parameter.type"),
        (Slot::ASSIGNED, "assignment_expression.left augmented_assignment_expression.left update_expression.argument
             for_in_statement.left"),
        (Slot::AWAITED, "await_expression._"),
    ],
    keywords: &[
        ("catch", "catch_clause"),
        ("finally", "finally_clause"),
        ("try", "try_statement"),
        ("throw", "throw_statement"),
        ("function", "function_declaration function_expression generator_function generator_function_declaration"),
        ("=>", "arrow_function"),
        ("class", "class_declaration class abstract_class_declaration"),
        ("interface", "interface_declaration"),
        ("enum", "enum_declaration"),
        ("for", "for_statement for_in_statement"),
        ("while", "while_statement do_statement"),
        ("switch", "switch_statement"),
        ("return", "return_statement"),
        ("await", "await_expression"),
        ("new", "new_expression"),
        ("debugger", "debugger_statement"),
        ("import", "import_statement import"),
        ("export", "export_statement"),
    ],
    contexts: &[
        Context::new("(", ")", "object").given("{"),
        Context::new("({", "})", "pair").given(":"),
        Context::new("try {} ", "", "catch_clause finally_clause").given("{"),
        Context::new("", "", ""),
        Context::new("class _ {", "}", "method_definition field_definition public_field_definition"),
        Context::new("", " class _ {}", "decorator"),
        Context::new("switch (_) {", "}", "switch_case switch_default"),
        Context::new("let _: ", "", ""),
        Context::new("<_ ", " />", "jsx_attribute"),
    ],
    twins: &[
        ("function_declaration", "function_expression"),
        ("function_expression", "function_declaration"),
        ("class_declaration", "class"),
        ("class", "class_declaration"),
        ("instantiation_expression", "generic_type"),
    ],
    optional_semicolons: true,
    receivers: &["this"],
    spelling,
    declares,
    title,
    semantics: &semantics::SEMANTICS,
    imports: imports::imports,
    readable: readable::readable,
    reexport,
    locate: modules::locate,
    nameless_export: imports::default_export,
    ..Language::BLANK
};

fn spelling(token: Node<'_>) -> Cow<'_, str> {
    match token.kind_name() {
        "string" => Cow::Owned(format!("\"{}\"", unescape_quotes(contents(token)))),
        "jsx_text" => collapse_spaces(token.text()),
        _ => Cow::Borrowed(token.text()),
    }
}

fn contents(string: Node<'_>) -> &str {
    let text = string.text();
    text.get(1..text.len().saturating_sub(1)).unwrap_or_default()
}

/// `for (x of xs)` assigns a variable that is declared elsewhere.
fn declares(name: Node) -> bool {
    let holder = name.lineage().find(|node| !node.fills(Slot::DESTRUCTURES)).and_then(Node::parent);
    holder.is_none_or(|holder| {
        holder.kind_name() != "for_in_statement" || holder.field("kind").is_some()
    })
}

/// By `export … from`, or by an import and a separate `export { name }`.
fn reexport<'t>(import: Node<'t>, name: &'t str) -> Option<&'t str> {
    let listed = |statement: Node<'t>| {
        let mut specifiers = statement.child_of_kind("export_clause")?.code_children();
        let own = specifiers.find(|one| one.field("name").is_some_and(|own| own.text() == name))?;
        Some(own.field("alias").map_or(name, Node::text))
    };
    if import.kind_name() != "export_statement" {
        let statements = import.tree.root().code_children();
        return statements.filter(|statement| statement.field("source").is_none()).find_map(listed);
    }
    let is_star = |part: Node| part.is_token("*") || part.kind_name() == "namespace_export";
    if import.children().any(is_star) { Some(name) } else { listed(import) }
}

/// The title in `it("…", …)`, `describe.skip("…", …)`, `test.each(rows)("…", …)` and the like.
fn title(call: Node<'_>) -> Option<Node<'_>> {
    if call.kind_name() != "call_expression" {
        return None;
    }
    let first = call.field("arguments")?.code_children().next()?;
    if !matches!(first.kind_name(), "string" | "template_string") {
        return None;
    }
    let mut inward =
        std::iter::successors(Some(call), |node| node.field("function").or_else(|| node.object()));
    let runner = inward.by_ref().take(6).find(|node| node.is(Traits::IDENTIFIER))?;
    let runners = [
        "it",
        "test",
        "specify",
        "describe",
        "suite",
        "context",
        "fit",
        "xit",
        "xtest",
        "fdescribe",
        "xdescribe",
    ];
    let is_planned = call.name().is_some_and(|name| name.text() == "todo");
    (runners.contains(&runner.text()) && (is_planned || first.later_siblings().any(Node::is_code)))
        .then_some(first)
}
