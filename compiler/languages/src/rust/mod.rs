//! Rust.

mod imports;
mod modules;
mod phrasebook;
mod semantics;

use std::borrow::Cow;

use crate::{Context, Dialect, Language, Node, Slot, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "rust",
    &RUST,
    &["rs"],
    || tree_sitter_rust::LANGUAGE.into(),
    tree_sitter_rust::NODE_TYPES,
    &[tree_sitter_rust::HIGHLIGHTS_QUERY],
)];

pub static RUST: Language = Language {
    name: "rust",
    phrasebook: Some(&phrasebook::PHRASEBOOK),
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "line_comment block_comment"),
        (Traits::BLOCK, "source_file block declaration_list match_block field_declaration_list enum_variant_list"),
        (Traits::LIST, "arguments parameters closure_parameters type_arguments type_parameters token_tree function_modifiers"),
        (Traits::WRAPPER, "expression_statement parenthesized_expression"),
        (Traits::FUNCTION, "function_item function_signature_item closure_expression"),
        (Traits::CLASS, "struct_item enum_item union_item trait_item impl_item"),
        (Traits::NAMESPACE, "mod_item"),
        (Traits::SCOPE, "block match_arm for_expression if_expression while_expression"),
        (Traits::DECORATOR.union(Traits::OPTIONAL), "attribute_item"),
        (Traits::TOKEN, "string_literal raw_string_literal token_repetition token_repetition_pattern"),
        (Traits::PARENTHESES, "parenthesized_expression"),
        (Traits::LOOSE, "let_declaration assignment_expression return_expression"),
        (Traits::TUPLE, "tuple_expression tuple_pattern tuple_type"),
        (
            Traits::IDENTIFIER,
            "identifier field_identifier type_identifier shorthand_field_identifier primitive_type self super crate",
        ),
        (Traits::REFERENCE, "identifier type_identifier"),
        (Traits::SHORTHAND, "shorthand_field_identifier"),
        (Traits::IMPORT, "use_declaration extern_crate_declaration"),
        (Traits::KEYWORD_ARGUMENT, "field_initializer"),
        (Traits::OPTIONAL, "visibility_modifier function_modifiers type_parameters where_clause '->'"),
        (Traits::DECLARATOR, "let_declaration const_item static_item field_declaration enum_variant"),
    ],
    slots: &[
        (
            Slot::VARIABLE,
            "let_declaration.pattern let_condition.pattern for_expression.pattern match_arm.pattern const_item.name
             static_item.name",
        ),
        (Slot::PARAMETER, "parameter.pattern closure_parameters._"),
        (
            Slot::DEFINES,
            "function_item.name function_signature_item.name struct_item.name enum_item.name union_item.name
             trait_item.name type_item.name mod_item.name macro_definition.name",
        ),
        (Slot::MEMBER, "field_declaration.name enum_variant.name"),
        (
            Slot::DESTRUCTURES,
            "match_pattern._ tuple_pattern._ tuple_struct_pattern._ struct_pattern._ slice_pattern._ or_pattern._
             mut_pattern._ ref_pattern._ reference_pattern._ captured_pattern._ field_pattern.pattern field_pattern.name",
        ),
        (Slot::OBJECT, "field_expression.value scoped_identifier.path scoped_type_identifier.path"),
        (Slot::PROPERTY, "field_expression.field scoped_identifier.name scoped_type_identifier.name"),
        (
            Slot::CORE,
            "parenthesized_expression._ generic_function.function generic_type.type generic_type_with_turbofish.type",
        ),
        (Slot::CALLEE, "call_expression.function macro_invocation.macro"),
        (Slot::ARGUMENTS, "call_expression.arguments macro_invocation._"),
        (Slot::MACRO_ARGUMENTS, "macro_invocation._"),
        (Slot::BODY, "if_expression.consequence match_arm.value"),
        (
            Slot::NAME,
            "impl_item.type attribute_item._ inner_attribute_item._ attribute._ assignment_expression.left
             compound_assignment_expr.left field_initializer.field use_declaration.argument",
        ),
        (Slot::VALUE, "let_declaration.value let_condition.value for_expression.value const_item.value static_item.value"),
        (Slot::QUALIFIER, "impl_item.trait"),
        (Slot::OPTIONAL, "function_item.return_type function_signature_item.return_type"),
        (Slot::TYPE, "let_declaration.type const_item.type static_item.type field_declaration.type parameter.type
             type_cast_expression.type"),
        (Slot::POINTEE, "reference_type.type"),
        (Slot::ASSIGNED, "assignment_expression.left compound_assignment_expr.left"),
        (Slot::AWAITED, "await_expression._"),
    ],
    keywords: &[
        ("fn", "function_item function_signature_item"),
        ("struct", "struct_item"),
        ("enum", "enum_item"),
        ("trait", "trait_item"),
        ("impl", "impl_item"),
        ("union", "union_item"),
        ("unsafe", "unsafe_block"),
        ("match", "match_expression match_arm"),
        ("for", "for_expression"),
        ("while", "while_expression"),
        ("loop", "loop_expression"),
        ("return", "return_expression"),
        ("await", "await_expression"),
        ("let", "let_declaration let_condition"),
        ("use", "use_declaration"),
        ("extern", "extern_crate_declaration"),
    ],
    contexts: &[
        Context::new("fn _f() {\n", "\n}", ""),
        Context::new("fn _f() {\n", ";\n}", ""),
        Context::new("", "\nfn _f() {}", "attribute_item"),
        Context::new("fn _f() { match _x {\n", "\n} }", "match_arm"),
        Context::new("type _T = ", ";", ""),
        Context::new("fn _f() { let ", " = _x; }", ""),
    ],
    sequential: true,
    receivers: &["self", "Self"],
    separator: "::",
    prelude: &[
        ("std::boxed", "Box"),
        ("std::string", "String ToString"),
        ("std::vec", "Vec"),
        ("std::option", "Option"),
        ("std::result", "Result"),
        ("std::mem", "drop size_of size_of_val align_of"),
        ("std::default", "Default"),
        ("std::clone", "Clone"),
        ("std::convert", "From Into TryFrom TryInto AsRef AsMut"),
        ("std::iter", "Iterator IntoIterator FromIterator"),
    ],
    macro_readings: &[('(', "f(", ");"), ('[', "[", "];"), ('{', "{", "}")],
    spelling,
    declares,
    semantics: &semantics::SEMANTICS,
    imports: imports::imports,
    reexport: |import, name| import.child_of_kind("visibility_modifier").map(|_| name),
    module_readings: imports::module_readings,
    locate: modules::locate,
    ..Language::BLANK
};

/// A macro cannot tell which brackets it was called with.
fn spelling(token: Node<'_>) -> Cow<'_, str> {
    let is_of_macro = || token.parent().is_some_and(|list| list.fills(Slot::MACRO_ARGUMENTS));
    Cow::Borrowed(match token.text() {
        "[" | "{" if is_of_macro() && token.earlier_siblings().next().is_none() => "(",
        "]" | "}" if is_of_macro() && token.later_siblings().next().is_none() => ")",
        text => text,
    })
}

/// In a pattern, a capitalised name is a constant or variant, and the `a` of `a: b` is a field.
fn declares(name: Node) -> bool {
    let is_pattern = name.role() != "name" && name.text().starts_with(char::is_uppercase);
    !is_pattern && (name.kind_name() != "field_identifier" || name.fills(Slot::MEMBER))
}
