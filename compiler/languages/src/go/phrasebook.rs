//! Go in prose and in examples.

use crate::Phrasebook;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    names: "Go Golang",
    functions: "panic recover print println new make",
    methods: "",
    modules: "io/ioutil unsafe reflect log log/slog math/rand crypto/rand crypto/md5 crypto/sha1 sync/atomic",
    constructs: &[
        (
            "init, init(), func init()",
            r#"node "function_declaration" where name == "init""#,
            "func init() {}",
        ),
        ("interface{}", "`interface{}`", "var a interface{}"),
        ("any", r#"node "type_identifier" where text == "any""#, "var a any"),
        ("goto", r#"node "goto_statement""#, "goto end"),
        ("defer", r#"node "defer_statement""#, "defer a()"),
        ("ioutil", r#"import where module == "io/ioutil""#, "import \"io/ioutil\""),
    ],
    // A name's first letter says whether it is exported, so the usual styles don't apply.
    named: &[],
    preamble: "package p\n",
    function: "func f(PARAMETERS) {\n\tBODY\n}",
    async_function: "",
    parameter: "NAME int",
    variable: "a = VALUE",
    branch: "if a {\n\tBODY\n}",
    repetition: "for range b {\n\tBODY\n}",
    import: "import \"NAME\"",
    local_import: "import \"m/FOLDER\"\n=== FOLDER/other.go\npackage other\n=== go.mod\nmodule m",
};
