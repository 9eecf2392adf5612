//! Python in prose and in examples.

use crate::Phrasebook;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    names: "Python Django Flask FastAPI",
    functions: "print eval exec compile open input breakpoint exit quit getattr setattr hasattr globals locals
                map filter type isinstance __import__",
    methods: "",
    modules: "requests httpx urllib urllib2 urllib3 aiohttp pickle marshal os.path pathlib subprocess logging
              structlog loguru unittest unittest.mock mock pytz zoneinfo pandas polars numpy optparse argparse
              distutils imp pkg_resources json orjson random secrets threading multiprocessing pdb",
    constructs: &[
        ("assert", r#"node "assert_statement""#, "assert a"),
        ("global", r#"node "global_statement""#, "global a"),
        ("lambda", r#"function where node "lambda""#, "a = lambda: 1"),
        ("except:", r#"catch block where text matches /^except\s*:/"#, "try: a()\nexcept: b()"),
        (
            "import *, from x import *, from module import *, from ... import *",
            r#"import where has node "wildcard_import""#,
            "from a import *",
        ),
        ("# type: ignore, type: ignore", r"comment where text matches /#\s*type:\s*ignore/", "a = 1  # type: ignore"),
        ("# noqa, noqa", r"comment where text matches /#\s*noqa/", "a = 1  # noqa"),
    ],
    named: &[
        ("function", "function where field.name exists", "def NAME(): pass"),
        ("method", "function where field.name exists and directly inside class", "class A:\n    def NAME(self): pass"),
        ("class", "class", "class NAME: pass"),
        ("type", "type-declaration", "class NAME: pass"),
        ("variable", "declaration", "NAME = 1"),
        ("parameter", "parameter", "def f(NAME): pass"),
    ],
    preamble: "",
    function: "def f(PARAMETERS):\n    BODY",
    async_function: "async def f():\n    BODY",
    parameter: "NAME",
    variable: "a = VALUE",
    branch: "if a:\n    BODY",
    repetition: "for a in b:\n    BODY",
    import: "import NAME",
    local_import: "from DOTTED import other\n=== FOLDER/other.py\na = 1\n=== pyproject.toml\n[project]",
};
