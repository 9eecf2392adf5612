//! What every file's scan shares: the plans by language, and both sides of each changed file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use noticer_change::Change;
use noticer_compiler::plan::{Globs, Lazy, Needs, Place, Plan, Plans, Predicate};
use noticer_languages::{LANGUAGES, Language};
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::document::Document;
use crate::eval::Answer;
use crate::identity::{Correspondence, LineDiff};
use crate::memory::Memory;
use crate::project::{Project, Shelved};
use crate::ripple::Stirred;
use crate::shapes::Sketch;

pub struct World<'a> {
    pub plans: &'a Plans,
    pub files: Vec<File<'a>>,
    /// The other files of each side.
    pub shelves: [&'a dyn Shelved; 2],
    /// For each side, the index in `files` of each path.
    indexes: [FxHashMap<&'a str, usize>; 2],
    /// Renames and moves, if some rule that applies reads them while it matches.
    pub correspondence: Option<Correspondence>,
    /// By path, if some rule that applies looks for twins.
    pub sketches: &'a [(&'a str, Sketch)],
    pub stirred: Stirred,
    /// What any plan needs.
    pub needs: Needs,
    /// In the order of `LANGUAGES`.
    programs: Vec<Program<'a>>,
    pub use_shortcuts: bool,
    memory: &'a Memory,
    /// The answers to each `change has …`, by its address.
    pub change_answers: Mutex<FxHashMap<usize, Answer>>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub head: Option<Document<'a>>,
    pub base: Option<Document<'a>>,
    /// The change did not touch it, but altered something that a rule reads from it.
    pub is_bystander: bool,
    diff: OnceLock<LineDiff>,
    has_failed: AtomicBool,
}

/// The plans for one language.
struct Program<'a> {
    /// Each with the index of its rule.
    plans: Vec<(usize, &'a Plan)>,
    /// Many rules have the same `files`, so each list stands once, and each plan has its place.
    globs: Vec<&'a Globs>,
    globs_of: Vec<usize>,
    words: FxHashMap<&'a str, &'a Lazy<Predicate>>,
}

impl<'a> File<'a> {
    pub fn side(&self, side: Side) -> Option<&Document<'a>> {
        match side {
            Side::Head => self.head.as_ref(),
            Side::Base => self.base.as_ref(),
        }
    }

    /// Does some work on this file, unless that or earlier work fails. The file is then a gap.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if self.has_failed.load(Relaxed) {
            return None;
        }
        catch_unwind(AssertUnwindSafe(work))
            .inspect_err(|_| self.has_failed.store(true, Relaxed))
            .ok()
    }

    pub fn diff(&self) -> &LineDiff {
        self.diff.get_or_init(|| LineDiff::new(self.base.as_ref(), self.head.as_ref()))
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document<'a>> {
        self.base.iter().chain(&self.head)
    }
}

impl<'a> World<'a> {
    pub fn new(
        plans: &'a Plans,
        change: &'a Change,
        shelves: [&'a dyn Shelved; 2],
        use_shortcuts: bool,
        memory: &'a Memory,
    ) -> Self {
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
            globs: Vec::new(),
            globs_of: Vec::new(),
        };
        let mut programs: Vec<Program> = LANGUAGES.iter().map(program).collect();
        for Program { plans: own, globs, globs_of, .. } in &mut programs {
            let mut places = FxHashMap::default();
            for files in own.iter().map(|(rule, _)| &plans.rules[*rule].files) {
                globs_of.push(*places.entry(&files.sources).or_insert_with(|| {
                    globs.push(files);
                    globs.len() - 1
                }));
            }
        }
        let mut world = World {
            plans,
            files: Vec::with_capacity(change.files.len()),
            shelves,
            indexes: Default::default(),
            correspondence: None,
            sketches: &[],
            stirred: Stirred::default(),
            needs: plans.needs(),
            programs,
            use_shortcuts,
            memory,
            change_answers: Mutex::default(),
        };
        for file in &change.files {
            world.add(change, [file.head.as_deref(), file.base.as_deref()], false);
        }
        world
    }

    /// `paths` are those at the head and at the base.
    pub fn add(&mut self, change: &'a Change, paths: [Option<&'a str>; 2], is_bystander: bool) {
        let [head, base] =
            [(Side::Head, &change.head), (Side::Base, &change.base)].map(|(side, snapshot)| {
                let path = paths[side as usize]?;
                self.indexes[side as usize].insert(path, self.files.len());
                Some(Document::new(path, side, &**snapshot, self.memory))
            });
        self.files.push(File {
            path: paths[0].or(paths[1]).unwrap_or_default(),
            head,
            base,
            is_bystander,
            diff: OnceLock::new(),
            has_failed: AtomicBool::new(false),
        });
    }

    /// Called before either side's tree is wanted, it spares most of the base's parse.
    pub fn parse_sides(&self, file: &File) {
        let (Some(head), Some(base), true) = (&file.head, &file.base, self.use_shortcuts) else {
            return;
        };
        if file.is_bystander {
            // The search for such files may have parsed it.
            self.shelves[Side::Head as usize]
                .document(head.path)
                .inspect(|known| head.share_tree(known));
        }
        if head.path == base.path && head.text() == base.text() && head.code().is_some() {
            base.share_tree(head);
        }
        head.parse_with(base);
    }

    pub fn index_of(&self, side: Side, path: &str) -> Option<usize> {
        self.indexes[side as usize].get(path).copied()
    }

    pub fn project(&'a self, side: Side) -> Project<'a> {
        Project { world: self, side }
    }

    /// Whether a rule with one of these needs may match in a changed file.
    pub fn calls_for(&self, needs: Needs) -> bool {
        let has_need = |rule: usize| {
            self.plans.rules[rule].plans.values().any(|plan| plan.needs.intersects(needs))
        };
        let is_admitted = |document: &Document| !self.admitted(document, has_need).is_empty();
        self.needs.intersects(needs)
            && self
                .files
                .par_iter()
                .any(|file| file.attempt(|| file.documents().any(is_admitted)) == Some(true))
    }

    fn program(&self, language: &Language) -> &Program<'a> {
        &self.programs[LANGUAGES
            .iter()
            .position(|known| std::ptr::eq(*known, language))
            .expect("every language is listed")]
    }

    pub fn word(&self, language: &Language, word: &str) -> Option<&'a Predicate> {
        self.program(language).words.get(word).map(|meaning| &***meaning)
    }

    /// The `wanted` rules whose languages and globs take a document, whatever it holds.
    pub fn applying(
        &self,
        document: &Document,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, &'a Plan)> {
        let is_excluded = self.plans.exclude.matches(document.path);
        let has_lints = !document.lints.is_empty();
        let has_sites = move |plan: &Plan| {
            has_lints || plan.anchor.has_nodes() || plan.anchor.places != [Place::Lint]
        };
        let program = self.program(document.language());
        let takers = document.notes().takers.get_or_init(|| {
            program
                .globs
                .iter()
                .map(|globs| globs.sources.is_empty() || globs.matches(document.path))
                .collect()
        });
        let takes = move |at: usize, rule: usize| {
            !is_excluded
                && takers[program.globs_of[at]]
                && !self.plans.rules[rule].only_masks
                && wanted(rule)
        };
        let plans = program.plans.iter().enumerate();
        plans
            .filter(move |(at, (rule, plan))| takes(*at, *rule) && has_sites(plan))
            .map(|(_, it)| *it)
    }

    /// Those of [`World::applying`] whose gates the document passes.
    pub fn admitted(
        &self,
        document: &Document,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, &'a Plan)> {
        self.applying(document, wanted).filter(|(_, plan)| self.admits(plan, document)).collect()
    }

    /// The plans of `secret` rules that may match. A secret is one whatever the globs say.
    pub fn masking(&self, document: &Document) -> impl Iterator<Item = &'a Plan> {
        let plans = self.program(document.language()).plans.iter();
        let secret = plans.filter(|(rule, _)| self.plans.rules[*rule].secret);
        secret.map(|(_, plan)| *plan).filter(|plan| self.admits(plan, document))
    }

    fn admits(&self, plan: &Plan, document: &Document) -> bool {
        !self.use_shortcuts || document.passes(&plan.gate)
    }
}
