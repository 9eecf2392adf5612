//! What every file's scan shares: the plans by language, and both sides of each changed file.

use std::sync::{Mutex, OnceLock};

use noticer_change::Change;
use noticer_compiler::plan::{Needs, Plan, Plans, Predicate, Rule};
use noticer_languages::{LANGUAGES, Language};
use noticer_report::Side;
use rustc_hash::FxHashMap;

use crate::document::Document;
use crate::eval::Truth;
use crate::gate::Gates;

pub struct World<'a> {
    pub plans: &'a Plans,
    pub files: Vec<File<'a>>,
    /// What any plan needs.
    pub needs: Needs,
    /// In the order of `LANGUAGES`.
    programs: Vec<Program<'a>>,
    use_gates: bool,
    /// The answers to each `change has …` that reads no variable, by its address.
    pub change_answers: Mutex<FxHashMap<usize, Truth>>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub head: Option<Document<'a>>,
    pub base: Option<Document<'a>>,
}

/// The plans for one language.
struct Program<'a> {
    /// Each with the index of its rule.
    plans: Vec<(usize, &'a Plan)>,
    words: FxHashMap<&'a str, &'a Predicate>,
    gates: OnceLock<Gates>,
}

impl<'a> File<'a> {
    pub fn side(&self, side: Side) -> Option<&Document<'a>> {
        match side {
            Side::Head => self.head.as_ref(),
            Side::Base => self.base.as_ref(),
        }
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document<'a>> {
        self.base.iter().chain(&self.head)
    }
}

impl<'a> World<'a> {
    pub fn new(plans: &'a Plans, change: &'a Change, use_gates: bool) -> Self {
        let all = plans.rules.iter().flat_map(|rule| rule.plans.values());
        let needs = all.fold(Needs::empty(), |needs, plan| needs | plan.needs);
        let for_queries = needs.contains(Needs::QUERIES);
        let files = change.files.iter().map(|file| File {
            path: file.path(),
            head: file
                .head
                .as_ref()
                .map(|path| Document::new(path, Side::Head, &*change.head, for_queries)),
            base: file
                .base
                .as_ref()
                .map(|path| Document::new(path, Side::Base, &*change.base, for_queries)),
        });
        let program = |language: &&Language| Program {
            plans: (0..)
                .zip(&plans.rules)
                .filter_map(|(index, rule)| Some((index, &**rule.plans.get(language.name)?)))
                .collect(),
            words: plans
                .words
                .get(language.name)
                .into_iter()
                .flatten()
                .map(|(word, meaning)| (&**word, &**meaning))
                .collect(),
            gates: OnceLock::new(),
        };
        let programs = LANGUAGES.iter().map(program).collect();
        World {
            plans,
            files: files.collect(),
            needs,
            programs,
            use_gates,
            change_answers: Mutex::default(),
        }
    }

    fn program(&self, language: &Language) -> &Program<'a> {
        &self.programs[LANGUAGES
            .iter()
            .position(|known| std::ptr::eq(*known, language))
            .expect("every language is listed")]
    }

    pub fn word(&self, language: &Language, word: &str) -> Option<&'a Predicate> {
        self.program(language).words.get(word).copied()
    }

    /// The `wanted` rules whose languages and globs take a document, whatever it holds.
    pub fn applying(
        &self,
        document: &Document,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, usize, &'a Plan)> {
        let is_excluded = self.plans.exclude.matches(document.path);
        let takes = move |rule: usize| {
            let Rule { files, only_masks, .. } = &self.plans.rules[rule];
            !is_excluded
                && !only_masks
                && wanted(rule)
                && (files.sources.is_empty() || files.matches(document.path))
        };
        let plans = self.program(document.language()).plans.iter().enumerate();
        plans
            .filter(move |(_, (rule, _))| takes(*rule))
            .map(|(gate, (rule, plan))| (gate, *rule, *plan))
    }

    /// Those of [`World::applying`] whose gates the document passes.
    pub fn admitted(
        &self,
        document: &Document,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, &'a Plan)> {
        self.through_gates(document, self.applying(document, wanted))
    }

    /// The plans of `secret` rules that may match. A secret is one whatever the globs say.
    pub fn masking(&self, document: &Document) -> impl Iterator<Item = &'a Plan> {
        let plans = self.program(document.language()).plans.iter().enumerate();
        let secret = plans
            .map(|(gate, (rule, plan))| (gate, *rule, *plan))
            .filter(|(_, rule, _)| self.plans.rules[*rule].secret);
        self.through_gates(document, secret).into_iter().map(|(_, plan)| plan)
    }

    fn through_gates(
        &self,
        document: &Document,
        plans: impl Iterator<Item = (usize, usize, &'a Plan)>,
    ) -> Vec<(usize, &'a Plan)> {
        let mut plans = plans.peekable();
        if plans.peek().is_none() {
            return Vec::new();
        }
        let program = self.program(document.language());
        let gates = program
            .gates
            .get_or_init(|| Gates::new(program.plans.iter().map(|(_, plan)| &plan.gate)));
        let found = gates.search(document.text());
        plans
            .filter(|(gate, ..)| !self.use_gates || gates.passes(*gate, &found))
            .map(|(_, rule, plan)| (rule, plan))
            .collect()
    }
}
