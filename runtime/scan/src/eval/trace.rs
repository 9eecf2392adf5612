//! Evaluation that stays within one file, and keeps a trace of what it would have asked of others.
//!
//! Two sites with equal traces get equal answers, unless the change altered what they ask about.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use noticer_compiler::plan::Plan;
use noticer_languages::{Files, Remembered, Tree};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Evaluator, Rendered, Truth};
use crate::site::Site;
use crate::world::World;

/// Stands in for the repository, and holds no file.
#[derive(Default)]
pub struct Trace {
    hash: Cell<u64>,
    stirred_names: Arc<BTreeSet<String>>,
    /// Whether a question has led through one of those. It stays set, since answers are remembered.
    is_stirred: Cell<bool>,
    /// Whether even this file's own definitions and types are put off.
    pub is_hasty: bool,
    /// Whether putting a fact off may have turned an answer, rather than left it unknown.
    is_lost: Cell<bool>,
    /// How often another file was wanted.
    pub wants: Cell<u64>,
    /// Only what took no other file.
    remembered: RefCell<FxHashMap<u128, Remembered>>,
}

/// What one question adds to a trace: a hash, and how often it wants another file.
#[derive(Clone, Copy, Default)]
pub struct Asked(u64, u64);

impl Trace {
    /// Keeps what a question adds apart, so that an answer that is remembered can add it again.
    pub fn aside<T>(&self, ask: impl FnOnce() -> T) -> (T, Asked) {
        let (hash, wants) = (self.hash.take(), self.wants.get());
        let answer = ask();
        (answer, Asked(self.hash.replace(hash), self.wants.replace(wants) - wants))
    }

    pub fn ask_again(&self, Asked(hash, wants): Asked) {
        self.add(&hash.to_le_bytes());
        self.wants.update(|sum| sum + wants);
    }

    pub fn add(&self, bytes: &[u8]) {
        if !self.is_hasty {
            self.hash.set(xxh3_64_with_seed(bytes, self.hash.get()));
        }
    }

    pub fn want<T: Default>(&self) -> T {
        self.wants.set(self.wants.get() + 1);
        T::default()
    }
}

impl Files for Trace {
    fn paths(&self) -> &[String] {
        self.want()
    }

    fn text(&self, _: &str) -> Option<&str> {
        self.want()
    }

    fn tree(&self, _: &str) -> Option<&Tree> {
        self.want()
    }

    fn remembered(&self, key: u128, work: &dyn Fn() -> Remembered) -> Remembered {
        let (known, wants) = (self.remembered.borrow().get(&key).cloned(), self.wants.get());
        let value = known.unwrap_or_else(work);
        if self.wants.get() == wants {
            self.remembered.borrow_mut().insert(key, value.clone());
        }
        value
    }

    fn note(&self, name: &str) {
        self.add(name.as_bytes());
        if name.split(['.', ':', '/']).any(|segment| self.stirred_names.contains(segment)) {
            self.is_stirred.set(true);
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn tracing(world: &'a World<'a>) -> Self {
        let trace = Trace { stirred_names: world.stirred.names.clone(), ..Trace::default() };
        Evaluator { trace: Some(trace), ..Evaluator::new(world) }
    }

    /// Follows no name, so only its `False` is final. That rules most sites out for little.
    pub fn hasty(world: &'a World<'a>) -> Self {
        let trace = Trace { is_hasty: true, ..Trace::default() };
        Evaluator { trace: Some(trace), ..Evaluator::new(world) }
    }

    /// Whether equal traces still mean equal answers.
    pub fn can_compare(&self) -> bool {
        !self.is_lost() && self.trace.as_ref().is_some_and(|trace| !trace.is_stirred.get())
    }

    fn is_lost(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.is_lost.get())
    }

    /// If facts are put off, no answer is final from now on. Says whether they are.
    pub(super) fn give_up(&self) -> bool {
        self.trace.as_ref().inspect(|trace| trace.is_lost.set(true)).is_some()
    }

    pub fn rules_out(&mut self, plan: &'a Plan, site: Site<'a>) -> bool {
        let fails =
            !self.is_lost() && self.all(&plan.filters, site, &mut |_| Truth::True) == Truth::False;
        self.take_consulted(site, Truth::False);
        fails && !self.is_lost()
    }

    /// The answer if this file settles it, or else the trace.
    pub fn run_here(&mut self, plan: &'a Plan, site: Site<'a>) -> Result<(Truth, Rendered), u64> {
        let trace = |this: &Self| {
            this.trace.as_ref().map_or((0, 0), |trace| (trace.hash.take(), trace.wants.get()))
        };
        let (_, wants_before) = trace(self);
        let (truth, rendered) = self.run(plan, site);
        let (hash, wants) = trace(self);
        // An unknown may be remembered from an earlier site, and a message may show what was put off.
        match truth {
            _ if self.is_lost() => Err(hash),
            Truth::False => Ok((truth, rendered)),
            Truth::True if wants == wants_before => Ok((truth, rendered)),
            Truth::Unknown if wants == 0 => Ok((truth, rendered)),
            _ => Err(hash),
        }
    }
}
