//! The scan's shortcuts change nothing on generated programs.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use noticer_change::Change;
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compilation, Compiler, Source, anchor_query};
use noticer_languages::{Tree, dialect_of};
use noticer_report::{Report, Status};
use noticer_scan::Options;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tree_sitter::{Parser, Query, QueryCursor, StreamingIterator};

/// Templates of code, in which `@` stands for an expression and `§` for statements.
struct Syntax {
    suffix: &'static str,
    file: &'static str,
    imports: &'static [&'static str],
    statements: &'static [&'static str],
    expressions: &'static [&'static str],
}

const JAVASCRIPT: Syntax = Syntax {
    suffix: "js",
    file: "async function main(x) {\n§}\n",
    imports: &[
        "import { load as get } from 'store';",
        "import * as db from \"store\";",
        "const { load: get } = require('store');",
    ],
    statements: &["let v = @;", "if (@) { @; }", "try { @; } catch (e) { @; }", "while (x) @;"],
    expressions: &["'key'", "`key`", "store?.load(@)", "(() => @)", "(await @)", "(<a b={@} />)"],
};

const SYNTAXES: [Syntax; 7] = [
    Syntax {
        suffix: "py",
        file: "@wrap\ndef main(x):\n§",
        imports: &["from store import load as get", "import store as db", "from store import *"],
        statements: &["v = @", "if @: @", "try: @\n  except E: @", "while x: @", "x # todo"],
        expressions: &["'key'", "'''key'''", "f'{x}key'", "(lambda: @)", "[@ for y in x]"],
    },
    JAVASCRIPT,
    Syntax { suffix: "tsx", ..JAVASCRIPT },
    Syntax {
        suffix: "ts",
        file: "class A { @wrap main(x: T) {\n§} }\n",
        expressions: &["'key'", "`key`", "store!.load(@)", "(() => @)", "(@ as T)", "load<T>(@)"],
        ..JAVASCRIPT
    },
    Syntax {
        suffix: "go",
        file: "func main(x T) {\n§}\n",
        imports: &["import db \"store\"", "import \"lib/store\"", "import . `store`"],
        statements: &["v := @", "if err != nil { f(@) }", "for { f(@) }", "go f(@) // todo"],
        expressions: &["`key`", "func() T { return @ }", "[]T{@}"],
    },
    Syntax {
        suffix: "rs",
        file: "#[test]\nfn main(x: T) {\n§}\n",
        imports: &["use store::load as get;", "use store as db;", "use store::{self, load};"],
        statements: &["let v = @;", "match @ { Err(e) => @, _ => x };", "loop { @; } // todo"],
        expressions: &["r\"key\"", "store::load(@)", "db::load(@)", "(|| @)", "vec![@, @]"],
    },
    Syntax {
        suffix: "java",
        file: "class A { @Test void main(T x) {\n§} }\n",
        imports: &["import static lib.store.load;", "import lib.store;", "import lib.*;"],
        statements: &["T v = @;", "try { f(@); } catch (E e) { f(@); }", "while (x) f(@); // todo"],
        expressions: &["new T(@)", "f(() -> @)", "System.exit(@)", "'k'"],
    },
];

const LEAVES: &[&str] = &["x", "1", "\"key\"", "\"KEY\"", "\"\u{212a}ey\"", "\"other\"", "load"];
const CALLS: &[&str] =
    &["load(@)", "get(@)", "db.load(@)", "store.load(@)", "store . load (@)", "save(@, @)"];
const THINGS: &[&str] = &[
    "call",
    "function",
    "string",
    "identifier",
    "loop",
    "branch",
    "import",
    "comment",
    "number",
    "catch block",
    "declaration",
    "parameter",
    "class",
    "assignment",
    "return",
    "test",
];
const PATTERNS: &[&str] = &[
    "`load($$$)`",
    "`store.load($$$)`",
    "`store::load($$$)`",
    "`save($$$)`",
    "`load(\"key\")`",
    "`get('key')`",
    "`store.load`",
    "`\"key\"`",
    "`java.lang.System.exit($$$)`",
];
const TESTS: &[&str] = &[
    "name == \"load\"",
    "name != \"load\"",
    "name in [\"get\", \"save\"]",
    "callee == \"store.load\"",
    "callee matches /store.+load$/",
    "text matches /key/i",
    "text matches /todo|sa(ve)?/",
    "text matches /(other)?/",
    "text == \"load\"",
    "name like \"lo*\"",
    "comments matches /todo/",
    "count(`load($$$)`) < 1",
    "count(`save($$$)`) > 0",
    "parent.text matches /save/",
    "path matches /sample/",
    "callee in [\"load\", \"db.save\"]",
    "name like \"ma{in,ni}\"",
    "body has `load($$$)`",
    "is (`$F($$$)` where $F in [\"get\", \"save\"])",
    "inside (file where text matches /todo/)",
    "has (line where text matches /todo/)",
    "definition known",
    "definition is function",
];

/// Fills a template's holes in turn. An `@` before a letter is a decorator.
fn fill(template: &str, parts: &[String]) -> String {
    let (mut pieces, mut parts) = (template.split('@'), parts.iter().cycle());
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| text + parts.next().unwrap() + piece)
}

/// A file in each syntax.
fn files() -> impl Strategy<Value = BTreeMap<String, String>> {
    let file = |syntax: &'static Syntax| {
        let pair = |inner| prop::collection::vec(inner, 2);
        let expression =
            select(LEAVES).prop_map(String::from).prop_recursive(3, 8, 2, move |inner| {
                (select([CALLS, syntax.expressions].concat()), pair(inner))
                    .prop_map(|(template, parts)| fill(template, &parts))
            });
        let statement = (select(syntax.statements), pair(expression.boxed()))
            .prop_map(|(template, parts)| format!("  {}\n", fill(template, &parts)));
        let import = select([syntax.imports, &[""]].concat());
        (import, prop::collection::vec(statement, 1..4)).prop_map(|(import, statements)| {
            let body = syntax.file.replace('§', &statements.concat());
            (format!("sample.{}", syntax.suffix), format!("{import}\n{body}"))
        })
    };
    Vec::from_iter(SYNTAXES.iter().map(file)).prop_map(BTreeMap::from_iter)
}

fn atom() -> impl Strategy<Value = String> {
    prop_oneof![select(THINGS), select(PATTERNS)].prop_map(String::from)
}

pub fn predicate() -> impl Strategy<Value = String> {
    let relation = select(&["has", "inside", "directly has", "follows", "precedes"][..]);
    let leaf = prop_oneof![
        select(TESTS).prop_map(String::from),
        (relation, atom()).prop_map(|(relation, atom)| format!("{relation} {atom}")),
    ];
    let forms =
        &["not (@)", "(@) or (@)", "(@) and (@)", "has (call where @)", "neither (@) nor (@)"];
    let filter = leaf.prop_recursive(2, 4, 2, |inner| {
        (select(&forms[..]), prop::collection::vec(inner, 2))
            .prop_map(|(form, parts)| fill(form, &parts))
    });
    prop_oneof![
        1 => atom(),
        4 => (atom(), filter).prop_map(|(atom, filter)| format!("{atom} where {filter}")),
    ]
}

/// One rule for each predicate, of the judgment tier, which lets the most through.
fn compile(compiler: &mut Compiler, predicates: &[&str]) -> Compilation {
    let rule = |(at, predicate)| {
        format!("rule r{at} {{ tier judgment match {predicate} message \"m\" ask \"a\" }}\n")
    };
    let text: String = predicates.iter().enumerate().map(rule).collect();
    let source =
        |name: &str, text: &str, builtin| Source { name: name.into(), text: text.into(), builtin };
    let words = noticer_rulebook::FILES
        .iter()
        .filter(|file| file.role == noticer_rulebook::Role::Vocabulary)
        .map(|file| source(file.path, file.text, true));
    compiler.compile(&Vec::from_iter(words.chain([source("generated", &text, false)])))
}

fn scan(plans: &Plans, files: &BTreeMap<String, String>, use_shortcuts: bool) -> Report {
    let change = Change::in_memory(BTreeMap::new(), files.clone());
    noticer_scan::scan(plans, &change, &Options { use_shortcuts, ..Options::default() })
}

fn runner(cases: u32) -> TestRunner {
    let rng_seed = RngSeed::Fixed(1);
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, ..Config::default() })
}

/// Every node, as far as a rule can tell them apart.
pub fn outline(tree: &Tree) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    tree.nodes().map(|node| (node.kind(), node.role(), node.range(), node.inner())).collect()
}

#[test]
fn a_version_parses_the_same_from_the_tree_of_another() {
    let reused = Cell::new(0);
    let outcome = runner(60).run(&(files(), files(), any::<[bool; 2]>()), |(old, new, has_end)| {
        for ((path, old), new) in old.iter().zip(new.values()) {
            let text = |text: &str, has_end| {
                Arc::new(if has_end { text } else { text.trim_end() }.to_owned())
            };
            let (dialect, old) = (dialect_of(path).unwrap(), text(old, has_end[0]));
            if let (_, Some(tree)) =
                Tree::parse_versions(dialect, text(new, has_end[1]), old.clone())
            {
                prop_assert_eq!(outline(&tree), outline(&Tree::parse(dialect, old, false)));
                reused.update(|sum| sum + 1);
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(reused.get() > 200, "too few cases bite: {reused:?}");
}

#[test]
fn the_gate_never_changes_the_matches() {
    let compiler = RefCell::new(Compiler::default());
    let (matched, gated) = (Cell::new(0), Cell::new(0));
    let outcome = runner(150).run(&(predicate(), files()), |(predicate, files)| {
        let compilation = compile(&mut compiler.borrow_mut(), &[&predicate]);
        // Two patterns may have no language in common.
        prop_assume!(!compilation.has_errors());
        let plans = Plans::from_iter(&compilation.rules);
        let (with, without) = (scan(&plans, &files, true), scan(&plans, &files, false));
        matched.update(|sum| sum + with.leads.len());
        gated.update(|sum| {
            sum + with.ledger.iter().filter(|file| file.status == Status::Gated).count()
        });
        prop_assert_eq!(with.leads, without.leads);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(matched.get() > 100 && gated.get() > 100, "too few cases bite: {matched:?} {gated:?}");
}

type Found = BTreeSet<(usize, usize, String)>;

/// What tree-sitter alone captures, in a tree of its own making.
fn captured(query: &Query, grammar: &tree_sitter::Language, text: &str) -> Found {
    let mut parser = Parser::new();
    parser.set_language(grammar).unwrap();
    let (tree, mut cursor) = (parser.parse(text, None).unwrap(), QueryCursor::new());
    // Our trees give a name to named kinds only.
    let name = |node: tree_sitter::Node| {
        if node.is_named() { node.kind().to_owned() } else { String::new() }
    };
    let mut found = Found::new();
    cursor.matches(query, tree.root_node(), text.as_bytes()).for_each(|matched| {
        let nodes = matched.captures().iter().map(|capture| capture.node);
        found.extend(nodes.map(|node| (node.start_byte(), node.end_byte(), name(node))));
    });
    found
}

#[test]
fn the_walk_finds_what_tree_sitter_finds_for_the_printed_query() {
    let compilation = compile(&mut Compiler::default(), &[THINGS, PATTERNS].concat());
    assert!(!compilation.has_errors());
    let plans = Plans::from_iter(&compilation.rules);
    let mut queries = Vec::new();
    for syntax in &SYNTAXES {
        let path = format!("sample.{}", syntax.suffix);
        let dialect = dialect_of(&path).unwrap();
        let plans = plans.rules.iter().filter_map(|rule| rule.plans.get(dialect.language.name));
        let anchors = plans.map(|plan| (anchor_query(&plan.anchor, dialect), &plan.anchor));
        let compiled = BTreeMap::from_iter(anchors).into_iter().map(|(printed, anchor)| {
            (Query::new(dialect.grammar(), &printed).unwrap(), printed, anchor)
        });
        queries.push((path, dialect, Vec::from_iter(compiled)));
    }
    let compared = Cell::new(0);
    let outcome = runner(40).run(&files(), |files| {
        for (path, dialect, queries) in &queries {
            let text = &files[path];
            let tree = Tree::parse(dialect, Arc::new(text.clone()), true);
            let describe = |&id: &u32| {
                let node = tree.node(id);
                (node.range().start, node.range().end, node.kind_name().to_owned())
            };
            for (query, printed, anchor) in queries {
                let walked = anchor.kinds.iter().flat_map(|&kind| tree.of_kind(kind));
                let raw = anchor.queries.iter().filter_map(|raw| raw.get(dialect).ok());
                let queried: Vec<_> = raw.flat_map(|raw| tree.query(raw)).collect();
                let walked: Found = walked.chain(&queried).map(describe).collect();
                // A macro's arguments are a tree of their own, on which the engine runs in turn.
                let expected = match text.contains("vec![") {
                    true => tree.query(query).iter().map(describe).collect(),
                    false => captured(query, dialect.grammar(), text),
                };
                compared.update(|sum| sum + expected.len());
                prop_assert_eq!(walked, expected, "{} in {}", printed, path);
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(compared.get() > 1000, "too few nodes were compared: {compared:?}");
}
