//! JavaScript and TypeScript in prose and in examples.

use crate::Phrasebook;

pub static JAVASCRIPT: Phrasebook = Phrasebook {
    names: "JavaScript JS JSX Node.js React Vue",
    functions: "eval alert confirm prompt fetch require setTimeout setInterval isNaN isFinite parseInt parseFloat",
    methods: "forEach then substr",
    modules: "lodash lodash-es underscore moment dayjs date-fns luxon axios node-fetch jquery request bluebird
              chalk enzyme styled-components child_process fs",
    constructs: &[
        ("var", r#"node "variable_declaration""#, "var a = 1"),
        ("let", r#"node "lexical_declaration" where kind == "let""#, "let a = 1"),
        ("debugger", r#"node "debugger_statement""#, "debugger"),
        ("==", "`$_ == $_`", "a == b"),
        ("!=", "`$_ != $_`", "a != b"),
        ("arguments", r#"identifier where text == "arguments" and role != "property""#, "f(arguments)"),
        ("for...in, for..in, for-in", r#"node "for_in_statement" where operator == "in""#, "for (a in b) {}"),
        ("export default", r#"node "export_statement" where directly has node "default""#, "export default a"),
        ("innerHTML, .innerHTML", "`$_.innerHTML`", "a.innerHTML = b"),
        ("eslint-disable, // eslint-disable", "comment where text matches /eslint-disable/", "// eslint-disable-line"),
        ("any", r#"node "predefined_type" where text == "any""#, "let a: any"),
        ("as any", "`$_ as any`", "f(a as any)"),
        ("enum", r#"node "enum_declaration""#, "enum A {}"),
        ("namespace", r#"node "internal_module""#, "namespace A {}"),
        ("@ts-ignore, // @ts-ignore", "comment where text matches /@ts-ignore/", "// @ts-ignore"),
        ("@ts-nocheck, // @ts-nocheck", "comment where text matches /@ts-nocheck/", "// @ts-nocheck"),
    ],
    // In JSX, a capital marks a component.
    named: &[
        ("function", r#"node "function_declaration" where (name matches /^[^A-Z]/ or not path matches /sx$/)"#, "function NAME() {}"),
        ("method", "function where directly inside class and field.name is identifier", "class A { NAME() {} }"),
        ("class", "class", "class NAME {}"),
        ("type", "type-declaration", "class NAME {}"),
        ("interface", r#"node "interface_declaration""#, "interface NAME {}"),
        ("enum", r#"node "enum_declaration""#, "enum NAME {}"),
        ("variant", "variant", "enum A { NAME = 1 }"),
        ("variable", r#"node "variable_declarator" where field.name is identifier and (name matches /^[^A-Z]/ or not path matches /sx$/)"#, "let NAME = 1"),
        ("parameter", "parameter", "function f(NAME) {}"),
    ],
    preamble: "",
    function: "function f(PARAMETERS) {\n  BODY\n}",
    async_function: "async function f() {\n  BODY\n}",
    parameter: "NAME",
    variable: "a = VALUE",
    branch: "if (a) {\n  BODY\n}",
    repetition: "for (const a of b) {\n  BODY\n}",
    import: "import a from 'NAME'",
    local_import: "import a from './UPFOLDER/other.js'\n=== FOLDER/other.js\nexport default 1",
};

pub static TYPESCRIPT: Phrasebook =
    Phrasebook { names: "TypeScript TS TSX Node.js React Vue Angular NestJS", ..JAVASCRIPT };
