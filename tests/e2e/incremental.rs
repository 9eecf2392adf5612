//! What an edit makes the compiler plan again, by salsa's event log.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use noticer_compiler::{CompiledRule, Compiler, Source};
use noticer_rulebook::FILES;

const RULES: &str = r#"
define risky = call where name == "eval"
define very-risky = risky where arity > 1
define noisy = call where name == "print"
rule direct { tier mechanical match risky message "a" }
rule indirect { tier mechanical match very-risky message "b" }
rule other { tier mechanical match noisy message "c" }
rule wordless { tier mechanical match `exec($X)` where not $X.text == "1" message "d" }
"#;

/// The rules that are planned again after one edit, with the whole built-in rulebook beside them.
fn replanned(old: &str, new: &str) -> Vec<String> {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let mut compiler = Compiler::logging(move |query| {
        counter.fetch_add(usize::from(query.contains("plan_rule")), Ordering::Relaxed);
    });
    let mut compile = |text: &str| {
        let source = |name: &str, text: &str, builtin| Source {
            name: name.into(),
            text: text.into(),
            builtin,
        };
        let builtin = FILES.iter().map(|file| source(file.path, file.text, true));
        let sources: Vec<_> = builtin.chain([source("team.rules", text, false)]).collect();
        let compilation = compiler.compile(&sources);
        assert!(!compilation.has_errors(), "{:?}", compilation.diagnostics);
        (compilation.rules, runs.swap(0, Ordering::Relaxed))
    };
    assert!(RULES.contains(old));
    let (before, planned) = compile(RULES);
    assert_eq!(planned, before.len());
    let (after, planned) = compile(&RULES.replace(old, new));
    // The log tells how many, and the addresses of their plans tell which.
    let address = |compiled: &CompiledRule| compiled.rule.plans.values().next().map(Arc::as_ptr);
    let fresh = after.iter().filter(|new| before.iter().all(|old| address(old) != address(new)));
    let ids: Vec<_> = fresh.map(|compiled| compiled.rule.id.clone()).collect();
    assert_eq!(planned, ids.len(), "{ids:?}");
    ids
}

#[test]
fn editing_a_rule_replans_only_that_rule() {
    assert_eq!(replanned("match risky", "match risky where arity == 1"), ["direct"]);
}

#[test]
fn editing_a_word_replans_only_its_users() {
    assert_eq!(replanned("\"eval\"", "\"evaluate\""), ["direct", "indirect"]);
    assert_eq!(replanned("rule other", "extend noisy = `echo()`\nrule other"), ["other"]);
}

#[test]
fn a_comment_and_an_unused_word_replan_nothing() {
    assert!(replanned("define risky", "# New.\ndefine unused = loop\ndefine risky").is_empty());
}
