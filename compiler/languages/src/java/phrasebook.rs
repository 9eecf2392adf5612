//! Java in prose and in examples.

use crate::Phrasebook;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    names: "Java JUnit",
    functions: "",
    methods: "printStackTrace",
    modules: "lombok java.util.logging org.apache.log4j junit.framework",
    constructs: &[
        ("var", r#"node "type_identifier" where text == "var""#, "var a = 1;"),
        ("assert", r#"node "assert_statement""#, "assert a;"),
        ("synchronized", r#"node "synchronized""#, "synchronized (a) {}"),
        ("import *", r#"import where has node "asterisk""#, "import a.*;"),
    ],
    named: &[
        ("function", r#"node "method_declaration""#, "class A { void NAME() {} }"),
        ("method", r#"node "method_declaration""#, "class A { void NAME() {} }"),
        ("class", "class", "class NAME {}"),
        ("type", "class", "class NAME {}"),
        ("interface", r#"node "interface_declaration""#, "interface NAME {}"),
        ("enum", r#"node "enum_declaration""#, "enum NAME {}"),
        ("variant", "variant", "enum A { NAME }"),
        (
            "constant",
            r#"field where parent directly has node "static" and parent directly has node "final" and value is (number or string)"#,
            "class A { static final int NAME = 1; }",
        ),
        ("variable", "declaration", "class A { int NAME; }"),
        ("parameter", "parameter", "class A { void f(int NAME) {} }"),
    ],
    preamble: "",
    function: "class A { void f(PARAMETERS) {\n  BODY\n} }",
    async_function: "",
    parameter: "int NAME",
    variable: "a = VALUE;",
    branch: "if (a) {\n  BODY\n}",
    repetition: "for (A a : b) {\n  BODY\n}",
    import: "import NAME;",
    local_import: "import DOTTED.Other;\n=== FOLDER/Other.java\npackage DOTTED;\npublic class Other {}",
};
