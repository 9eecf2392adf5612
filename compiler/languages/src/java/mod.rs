//! Java.

mod imports;
mod modules;
mod phrasebook;
mod semantics;

use crate::{Context, Dialect, Language, Slot, Traits};

static DIALECTS: [Dialect; 1] = [Dialect::new(
    "java",
    &JAVA,
    &["java"],
    || tree_sitter_java::LANGUAGE.into(),
    tree_sitter_java::NODE_TYPES,
    &[tree_sitter_java::HIGHLIGHTS_QUERY],
)];

pub static JAVA: Language = Language {
    name: "java",
    phrasebook: Some(&phrasebook::PHRASEBOOK),
    dialects: &DIALECTS,
    traits: &[
        (Traits::COMMENT, "line_comment block_comment"),
        (
            Traits::BLOCK,
            "program block class_body interface_body enum_body enum_body_declarations annotation_type_body
             constructor_body switch_block switch_block_statement_group",
        ),
        (
            Traits::LIST,
            "argument_list formal_parameters inferred_parameters type_arguments type_parameters modifiers
             annotation_argument_list resource_specification",
        ),
        (
            Traits::WRAPPER,
            "expression_statement parenthesized_expression local_variable_declaration field_declaration
             constant_declaration",
        ),
        (Traits::FUNCTION, "method_declaration constructor_declaration compact_constructor_declaration lambda_expression"),
        (
            Traits::CLASS,
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
        ),
        (Traits::SCOPE, "block for_statement enhanced_for_statement catch_clause try_with_resources_statement switch_block
             switch_rule"),
        (Traits::DECORATOR, "annotation marker_annotation"),
        (Traits::TOKEN, "string_literal"),
        (Traits::PARENTHESES, "parenthesized_expression"),
        (Traits::LOOSE, "variable_declarator assignment_expression"),
        (Traits::HEADER, "for_statement"),
        (Traits::IDENTIFIER, "identifier type_identifier this super"),
        (Traits::REFERENCE, "identifier type_identifier"),
        (Traits::IMPORT, "import_declaration"),
        (Traits::KEYWORD_ARGUMENT, "element_value_pair"),
        (
            Traits::OPTIONAL,
            "annotation marker_annotation type_arguments type_parameters throws 'public' 'protected' 'private' 'static'
             'final' 'abstract' 'synchronized'",
        ),
        (Traits::SPLICED, "modifiers"),
        (Traits::CLAUSE, "catch_clause finally_clause"),
        (Traits::DECLARATOR, "variable_declarator"),
    ],
    slots: &[
        (
            Slot::VARIABLE,
            "variable_declarator.name enhanced_for_statement.name catch_formal_parameter.name resource.name
             instanceof_expression.name type_pattern._ record_pattern_component._",
        ),
        (Slot::PARAMETER, "formal_parameter.name inferred_parameters._ lambda_expression.parameters"),
        (
            Slot::DEFINES,
            "method_declaration.name class_declaration.name interface_declaration.name enum_declaration.name
             record_declaration.name annotation_type_declaration.name enum_constant.name",
        ),
        (Slot::OBJECT, "field_access.object method_invocation.object scoped_identifier.scope scoped_type_identifier._"),
        (
            Slot::PROPERTY,
            "field_access.field method_invocation.name scoped_identifier.name scoped_type_identifier._
             spread_parameter._",
        ),
        (Slot::CORE, "parenthesized_expression._ generic_type._"),
        (Slot::CALLEE, "object_creation_expression.type explicit_constructor_invocation.constructor"),
        (
            Slot::ARGUMENTS,
            "method_invocation.arguments object_creation_expression.arguments explicit_constructor_invocation.arguments",
        ),
        (Slot::BODY, "if_statement.consequence"),
        (
            Slot::NAME,
            "assignment_expression.left element_value_pair.key annotation.name marker_annotation.name
             field_declaration.declarator local_variable_declaration.declarator update_expression._
             import_declaration._",
        ),
        (Slot::VALUE, "variable_declarator.value enhanced_for_statement.value resource.value"),
        (Slot::LABEL, "element_value_pair.key"),
        (Slot::TYPE, "local_variable_declaration.type field_declaration.type constant_declaration.type formal_parameter.type
             enhanced_for_statement.type resource.type cast_expression.type object_creation_expression.type"),
        (Slot::ASSIGNED, "assignment_expression.left update_expression._"),
    ],
    keywords: &[
        ("catch", "catch_clause"),
        ("finally", "finally_clause"),
        ("try", "try_statement try_with_resources_statement"),
        ("throw", "throw_statement"),
        ("class", "class_declaration"),
        ("interface", "interface_declaration annotation_type_declaration"),
        ("enum", "enum_declaration"),
        ("record", "record_declaration"),
        ("for", "for_statement enhanced_for_statement"),
        ("while", "while_statement do_statement"),
        ("synchronized", "synchronized_statement"),
        ("return", "return_statement"),
        ("assert", "assert_statement"),
        ("new", "object_creation_expression"),
        ("import", "import_declaration"),
    ],
    contexts: &[
        Context::new("class _C { void _f() { try {} ", " } }", "catch_clause finally_clause").given("{"),
        Context::new("", "", "import_declaration package_declaration").given(" "),
        Context::new("", ";", "import_declaration package_declaration").given(" "),
        Context::new("class _C { Object _x = ", "; }", ""),
        Context::new("class _C { void _f() {\n", "\n} }", ""),
        Context::new("class _C { void _f() {\n", ";\n} }", ""),
        Context::new("class _C {\n", "\n}", ""),
        Context::new("", " class _C {}", "annotation marker_annotation"),
        Context::new("class _C { ", " _x; }", ""),
        Context::new("@_A(", ") class _C {}", "element_value_pair"),
    ],
    twins: &[
        ("local_variable_declaration", "field_declaration"),
        ("local_variable_declaration", "constant_declaration"),
    ],
    // Java requires its semicolons, so they say nothing, and a pattern may leave its own out.
    optional_semicolons: true,
    sequential: true,
    members_in_scope: true,
    receivers: &["this"],
    prelude: &[(
        "java.lang",
        "AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException
         AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException ClassLoader
         ClassNotFoundException CloneNotSupportedException Cloneable Comparable Deprecated Double Enum Error Exception
         ExceptionInInitializerError Float FunctionalInterface IllegalAccessError IllegalAccessException
         IllegalArgumentException IllegalCallerException IllegalMonitorStateException IllegalStateException
         IllegalThreadStateException IndexOutOfBoundsException InheritableThreadLocal InstantiationException Integer
         InternalError InterruptedException Iterable LinkageError Long Math Module ModuleLayer
         NegativeArraySizeException NoClassDefFoundError NoSuchFieldError NoSuchFieldException NoSuchMethodError
         NoSuchMethodException NullPointerException Number NumberFormatException Object OutOfMemoryError Override Package
         Process ProcessBuilder ProcessHandle Readable Record ReflectiveOperationException Runnable Runtime
         RuntimeException RuntimePermission SafeVarargs ScopedValue SecurityException SecurityManager Short
         StackOverflowError StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder
         StringIndexOutOfBoundsException SuppressWarnings System Thread ThreadDeath ThreadGroup ThreadLocal Throwable
         TypeNotPresentException UnsatisfiedLinkError UnsupportedOperationException VirtualMachineError Void",
    )],
    declares: |name| name.kind_name() == "identifier",
    semantics: &semantics::SEMANTICS,
    imports: imports::imports,
    module_readings: imports::module_readings,
    locate: modules::locate,
    ..Language::BLANK
};
