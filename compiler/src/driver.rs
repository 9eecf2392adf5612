//! The compiler's front door: rule files in, plans and diagnostics out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use noticer_grammar::{Clause, Example, Item, Outline, Span};
use noticer_languages::language_named;
use rayon::prelude::*;
use salsa::Setter;

use crate::Diagnostic;
use crate::db::{ItemText, RuleFile, Rulebook, all_definitions, items, parse};
use crate::fault::{Fault, Problem};
use crate::plan::{Lazy, Plans, Predicate, Rule};
use crate::rule::plan_rule;
use crate::words::{self, Vocabulary};

pub const MAX_RULE_FILE_BYTES: usize = 1 << 20;

/// A rule file, with no byte order mark and with LF line ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// A team's rule or `define` replaces a built-in one of the same name.
    pub builtin: bool,
}

pub struct Compilation {
    /// The rules that compiled, in the order written.
    pub rules: Vec<CompiledRule>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct CompiledRule {
    pub rule: Rule,
    pub source: Source,
    /// Where the rule's item starts in its file. Its examples' spans count from here.
    pub offset: usize,
    /// Where the item ends.
    pub end: usize,
    /// Where its id stands in its file.
    pub id_range: Range<usize>,
    pub examples: Vec<Example>,
    /// Why each other language has no plan.
    pub misfits: Arc<BTreeMap<&'static str, String>>,
    words: Arc<[Linked]>,
}

/// A language, a word, and what it means there.
type Linked = (&'static str, String, Arc<Lazy<Predicate>>);

/// Keeps what it has worked out, so that compiling again redoes only what an edit affects.
#[salsa::db]
#[derive(Clone, Default)]
pub struct Compiler {
    storage: salsa::Storage<Self>,
    pub(crate) rulebook: Option<Rulebook>,
    files: BTreeMap<(bool, String), RuleFile>,
}

#[salsa::db]
impl salsa::Database for Compiler {}

impl Compiler {
    /// A compiler that tells `log` of each query that it has to run.
    pub fn logging(log: impl Fn(String) + Send + Sync + 'static) -> Compiler {
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log(format!("{database_key:?}"));
            }
        })));
        Compiler { storage, ..Compiler::default() }
    }

    pub fn compile(&mut self, sources: &[Source]) -> Compilation {
        let rulebook = self.update(sources);
        self.plan(rulebook, sources, true)
    }

    /// Leaves the built-in rules out, unless a team's word changes what they mean. With the rules
    /// comes whether it did: then their plans from a rulebook with no such word still hold.
    pub fn compile_own(&mut self, sources: &[Source]) -> (Compilation, bool) {
        let rulebook = self.update(sources);
        let is_shared = |items: &Vec<ItemText>| {
            items.iter().any(|item| item.builtin(self))
                && items.iter().any(|item| !item.builtin(self))
        };
        let is_apart = !all_definitions(self, rulebook).values().any(is_shared);
        (self.plan(rulebook, sources, !is_apart), is_apart)
    }

    /// Leaves the built-in rules out, whatever a team's words do to them.
    pub fn compile_team(&mut self, sources: &[Source]) -> Compilation {
        let rulebook = self.update(sources);
        self.plan(rulebook, sources, false)
    }

    /// A rule of the last compilation as another text would plan it, if that compiles. It has no
    /// examples of its own.
    pub fn variant(&self, of: &CompiledRule, text: &str) -> Option<CompiledRule> {
        let rulebook = self.rulebook?;
        let item = ItemText::new(self, text, of.source.builtin);
        let planned = plan_rule(self, rulebook, item);
        Some(CompiledRule {
            rule: planned.rule.clone()?,
            source: of.source.clone(),
            id_range: of.id_range.clone(),
            examples: Vec::new(),
            misfits: planned.misfits.clone(),
            words: link(self, rulebook, item).clone(),
            ..*of
        })
    }

    fn plan(&self, rulebook: Rulebook, sources: &[Source], with_builtin: bool) -> Compilation {
        let mut compilation = Compilation { rules: Vec::new(), diagnostics: Vec::new() };
        let mut firsts = BTreeMap::new();
        self.plan_in_parallel(rulebook, with_builtin);
        for (source, file) in sources.iter().zip(rulebook.files(self)) {
            if source.builtin && !with_builtin {
                continue;
            }
            if source.text.len() > MAX_RULE_FILE_BYTES {
                let fault = Fault::TooLarge(format!(
                    "{} is over the limit of 1 MiB for a rule file",
                    source.name
                ));
                compilation.diagnostics.push(Diagnostic::new(
                    fault,
                    &Source { text: "".into(), ..source.clone() },
                    0..0,
                ));
            }
            let earlier = compilation.diagnostics.len();
            for &(offset, item) in items(self, *file) {
                let place = |span: Span| offset + span.start..offset + span.end;
                let report = |problem: &Problem| {
                    Diagnostic::new(problem.fault.clone(), source, place(problem.span))
                };
                let parsed = match parse(self, item) {
                    Ok(parsed) => parsed,
                    Err(error) => {
                        compilation.diagnostics.push(report(&error.into()));
                        continue;
                    }
                };
                for (key, repeated) in claims(parsed) {
                    if let Some((first, range)) =
                        firsts.insert((source.builtin, key), (source, place(repeated.span)))
                    {
                        compilation.diagnostics.push(report(&repeated).repeating(first, range));
                        break;
                    }
                }
                let Item::Rule(written) = parsed else {
                    // The built-in vocabulary is checked by its own tests, not on every run.
                    let problems =
                        if source.builtin { &[] } else { words::check(self, rulebook, item) };
                    compilation.diagnostics.extend(problems.iter().map(report));
                    continue;
                };
                let planned = plan_rule(self, rulebook, item);
                compilation.diagnostics.extend(planned.problems.iter().map(report));
                let example = |clause: &Clause| {
                    if let Clause::Example(example) = clause { Some(example.clone()) } else { None }
                };
                compilation.rules.extend(
                    planned.rule.clone().map(|rule| CompiledRule {
                        rule: Rule { builtin: source.builtin.then(|| source.name.clone()), ..rule },
                        source: source.clone(),
                        offset,
                        end: offset + item.text(self).len(),
                        id_range: place(written.id.span),
                        examples: written
                            .clauses
                            .iter()
                            .filter_map(|clause| example(&clause.value))
                            .collect(),
                        misfits: planned.misfits.clone(),
                        words: link(self, rulebook, item).clone(),
                    }),
                );
            }
            compilation.diagnostics[earlier..].sort_by_key(|diagnostic| diagnostic.range.start);
        }
        let is_replaced = |id: &String| firsts.contains_key(&(false, Claim::Rule(id.clone())));
        compilation
            .rules
            .retain(|compiled| !(compiled.source.builtin && is_replaced(&compiled.rule.id)));
        compilation
    }

    /// Salsa remembers the plans, for the pass that takes them in order.
    fn plan_in_parallel(&self, rulebook: Rulebook, with_builtin: bool) {
        let files = rulebook.files(self).iter().filter(|file| with_builtin || !file.builtin(self));
        let places = files.flat_map(|&file| (0..items(self, file).len()).map(move |at| (file, at)));
        Vec::from_iter(places).into_par_iter().for_each_with(self.clone(), |db, (file, at)| {
            let (_, item) = items(db, file)[at];
            if let Ok(Item::Rule(_)) = parse(db, item) {
                link(db, rulebook, item);
            }
        });
    }

    fn update(&mut self, sources: &[Source]) -> Rulebook {
        let mut files = Vec::new();
        for source in sources {
            let text = if source.text.len() > MAX_RULE_FILE_BYTES {
                "".into()
            } else {
                source.text.clone()
            };
            let key = (source.builtin, source.name.clone());
            let file = self.files.get(&key).copied().unwrap_or_else(|| {
                RuleFile::new(self, text.clone(), Outline::new(&text), source.builtin)
            });
            if *file.text(self) != text {
                let outline = file.outline(self).edited(file.text(self), &text);
                file.set_outline(self).to(outline);
                file.set_text(self).to(text);
            }
            self.files.insert(key, file);
            files.push(file);
        }
        let rulebook = self.rulebook.unwrap_or_else(|| Rulebook::new(self, files.clone()));
        if *rulebook.files(self) != files {
            rulebook.set_files(self).to(files);
        }
        *self.rulebook.insert(rulebook)
    }
}

/// The words that a rule's plans use.
#[salsa::tracked]
fn link<'db>(
    db: &'db dyn salsa::Database,
    rulebook: Rulebook,
    item: ItemText<'db>,
) -> Arc<[Linked]> {
    let link = |(name, word): &(&'static str, String)| {
        let vocabulary = Vocabulary { db, rulebook, language: language_named(name)? };
        Some((*name, word.clone(), vocabulary.word(word)?.predicate.clone()))
    };
    plan_rule(db, rulebook, item).words.iter().filter_map(link).collect()
}

/// A name that only one item may have.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Rule(String),
    Word(String, Option<String>),
}

/// Each with the problem of making it a second time.
fn claims(item: &Item) -> Vec<(Claim, Problem)> {
    match item {
        Item::Rule(rule) => vec![(
            Claim::Rule(rule.id.value.clone()),
            Fault::RepeatedId(rule.id.value.clone()).at(rule.id.span),
        )],
        Item::Definition(definition) if definition.extends => Vec::new(),
        Item::Definition(definition) => {
            let word = &definition.word;
            let named = definition.languages.iter().map(|language| Some(language.value.clone()));
            let languages = named.chain(definition.languages.is_empty().then_some(None));
            let repeated = Fault::RepeatedDefinition(word.value.clone()).at(word.span);
            languages
                .map(|language| (Claim::Word(word.value.clone(), language), repeated.clone()))
                .collect()
        }
    }
}

impl CompiledRule {
    /// Whether the examples of the two are the same, and must fare the same.
    pub fn tests_like(&self, other: &CompiledRule) -> bool {
        fn same<T: PartialEq + ?Sized>(a: &Arc<T>, b: &Arc<T>) -> bool {
            Arc::ptr_eq(a, b) || a == b
        }
        fn gist(it: &Example) -> impl PartialEq {
            (it.expectation, it.language.as_ref().map(|name| &name.value), it.diff, &it.text.value)
        }
        let (a, b) = (&self.rule, &other.rule);
        (&a.id, a.tier, a.mode, a.secret, &a.files) == (&b.id, b.tier, b.mode, b.secret, &b.files)
            && a.plans.keys().eq(b.plans.keys())
            && a.plans.values().zip(b.plans.values()).all(|(a, b)| same(a, b))
            && same(&self.words, &other.words)
            && same(&self.misfits, &other.misfits)
            && self.examples.iter().map(gist).eq(other.examples.iter().map(gist))
    }

    /// The rule as it is written.
    pub fn text(&self) -> &str {
        &self.source.text[self.offset..self.end]
    }
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl<'a> FromIterator<&'a CompiledRule> for Plans {
    fn from_iter<I: IntoIterator<Item = &'a CompiledRule>>(rules: I) -> Plans {
        let mut plans = Plans::default();
        plans.extend(rules);
        plans
    }
}

impl<'a> Extend<&'a CompiledRule> for Plans {
    /// A team's rule replaces a built-in one with its id.
    fn extend<I: IntoIterator<Item = &'a CompiledRule>>(&mut self, rules: I) {
        let rules = Vec::from_iter(rules);
        let ids: BTreeSet<_> = rules.iter().map(|compiled| &compiled.rule.id).collect();
        self.rules.retain(|rule| !ids.contains(&rule.id));
        for compiled in rules {
            self.rules.push(compiled.rule.clone());
            for (language, word, predicate) in &*compiled.words {
                self.words
                    .entry((*language).to_owned())
                    .or_default()
                    .insert(word.clone(), predicate.clone());
            }
        }
    }
}
