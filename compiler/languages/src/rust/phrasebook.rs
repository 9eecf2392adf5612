//! Rust in prose and in examples.

use crate::Phrasebook;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    names: "Rust",
    functions: "drop",
    methods: "unwrap expect clone transmute panic todo unimplemented unreachable dbg println eprintln",
    modules: "anyhow thiserror eyre lazy_static once_cell chrono log tracing async_trait openssl",
    constructs: &[("unsafe", r#"node "unsafe_block""#, "unsafe { a() }")],
    named: &[
        ("function", "function where field.name exists", "fn NAME() {}"),
        ("method", r#"function where directly inside node "impl_item""#, "impl A { fn NAME() {} }"),
        ("type", "type-declaration", "struct NAME;"),
        ("struct", r#"node "struct_item""#, "struct NAME;"),
        ("enum", r#"node "enum_item""#, "enum NAME {}"),
        ("trait", r#"node "trait_item""#, "trait NAME {}"),
        ("variant", "variant", "enum A { NAME }"),
        ("constant", r#"node "const_item""#, "const NAME: u8 = 1;"),
        ("variable", r#"declaration where node "let_declaration""#, "fn f() { let NAME = 1; }"),
        ("parameter", "parameter", "fn f(NAME: u8) {}"),
    ],
    preamble: "",
    function: "fn f(PARAMETERS) {\n    BODY\n}",
    async_function: "async fn f() {\n    BODY\n}",
    parameter: "NAME: u8",
    variable: "a = VALUE;",
    branch: "if a {\n    BODY\n}",
    repetition: "for a in b {\n    BODY\n}",
    import: "use NAME;",
    local_import: "use crate::other::A;\n=== FOLDER/other.rs\npub struct A;\n=== lib.rs\n#[path = \"FOLDER/other.rs\"]\nmod other;\n#[path = \"FILE\"]\nmod example;\n=== Cargo.toml\n[package]\nname = \"a\"\n[lib]\npath = \"lib.rs\"",
};
