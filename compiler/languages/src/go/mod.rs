//! Go.

mod imports;
mod modules;
mod phrasebook;
mod semantics;

use crate::{Context, Dialect, Language, Node, Slot, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "go",
    &GO,
    &["go"],
    || tree_sitter_go::LANGUAGE.into(),
    tree_sitter_go::NODE_TYPES,
    &[tree_sitter_go::HIGHLIGHTS_QUERY],
)];

pub static GO: Language = Language {
    name: "go",
    phrasebook: Some(&phrasebook::PHRASEBOOK),
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "comment"),
        (Traits::BLOCK, "source_file block statement_list field_declaration_list import_spec_list var_spec_list"),
        (Traits::LIST, "argument_list parameter_list expression_list type_arguments type_parameter_list"),
        (
            Traits::WRAPPER,
            "expression_statement parenthesized_expression type_declaration var_declaration const_declaration
             import_declaration literal_element",
        ),
        (Traits::FUNCTION, "function_declaration method_declaration func_literal method_elem"),
        (Traits::CLASS, "type_spec type_alias"),
        (
            Traits::SCOPE,
            "block if_statement for_statement expression_switch_statement type_switch_statement expression_case
             type_case default_case communication_case function_type",
        ),
        (Traits::TOKEN, "interpreted_string_literal raw_string_literal"),
        (Traits::PARENTHESES, "parenthesized_expression"),
        (Traits::HEADER, "for_clause"),
        (Traits::IDENTIFIER, "identifier field_identifier type_identifier package_identifier"),
        (Traits::REFERENCE, "identifier type_identifier package_identifier"),
        (Traits::IMPORT, "import_spec"),
        (Traits::KEYWORD_ARGUMENT, "keyed_element"),
        (Traits::OPTIONAL, "type_arguments type_parameter_list"),
        (Traits::SPLICED, "statement_list expression_list"),
        (Traits::CLAUSE, "expression_case type_case default_case communication_case const_spec type_spec method_elem"),
        (Traits::DECLARATOR, "var_spec const_spec field_declaration short_var_declaration"),
    ],
    slots: &[
        (
            Slot::VARIABLE,
            "short_var_declaration.left var_spec.name const_spec.name range_clause.left receive_statement.left
             type_switch_statement.alias",
        ),
        (Slot::PARAMETER, "parameter_declaration.name variadic_parameter_declaration.name"),
        (Slot::DEFINES, "function_declaration.name type_spec.name type_alias.name"),
        (Slot::MEMBER, "method_declaration.name method_elem.name field_declaration.name"),
        (Slot::DESTRUCTURES, "expression_list._"),
        (Slot::OBJECT, "selector_expression.operand qualified_type.package"),
        (Slot::PROPERTY, "selector_expression.field qualified_type.name"),
        (Slot::CORE, "parenthesized_expression._ generic_type.type"),
        (Slot::CALLEE, "call_expression.function"),
        (Slot::ARGUMENTS, "call_expression.arguments"),
        (Slot::BODY, "if_statement.consequence type_spec.type"),
        (Slot::NAME, "assignment_statement.left keyed_element.key literal_element._ inc_statement._ dec_statement._"),
        (
            Slot::VALUE,
            "short_var_declaration.right var_spec.value const_spec.value range_clause.right type_switch_statement.value",
        ),
        (Slot::QUALIFIER, "method_declaration.receiver"),
        (Slot::LABEL, "import_spec.name package_clause._"),
        (Slot::OPTIONAL, "function_declaration.result method_declaration.result func_literal.result"),
        (Slot::TYPE, "var_spec.type const_spec.type field_declaration.type parameter_declaration.type composite_literal.type
             type_assertion_expression.type type_conversion_expression.type"),
        (Slot::POINTEE, "pointer_type._"),
        (Slot::ASSIGNED, "assignment_statement.left inc_statement._ dec_statement._ range_clause.left receive_statement.left"),
    ],
    keywords: &[
        ("func", "function_declaration method_declaration func_literal"),
        ("type", "type_spec type_alias type_declaration"),
        ("struct", "struct_type"),
        ("if", "if_statement"),
        ("for", "for_statement"),
        ("go", "go_statement"),
        ("defer", "defer_statement"),
        ("select", "select_statement"),
        ("chan", "channel_type"),
        ("return", "return_statement"),
        ("import", "import_spec import_declaration"),
    ],
    contexts: &[
        Context::new("func _() {\n", "\n}\n", ""),
        Context::new("", "\n", ""),
        Context::new("var _ ", "\n", ""),
        Context::new("var _ = T{", "}\n", "keyed_element"),
    ],
    optional_semicolons: true,
    sequential: true,
    declares,
    semantics: &semantics::SEMANTICS,
    imports: imports::imports,
    locate: modules::locate,
    ..Language::BLANK
};

/// `_` names nothing, and `range` with `=` assigns variables that are declared elsewhere.
fn declares(name: Node) -> bool {
    let may_assign = |node: &Node| matches!(node.kind_name(), "range_clause" | "receive_statement");
    let assigns = name
        .lineage()
        .nth(2)
        .filter(may_assign)
        .is_some_and(|node| node.children().any(|c| c.is_token("=")));
    name.text() != "_" && !assigns
}
