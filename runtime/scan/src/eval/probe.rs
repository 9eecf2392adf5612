//! What a rule reads at the far end of `definition`, `type`, `target` or `reach`.

use noticer_compiler::plan::{Fact, Plan, Predicate, Root, Step, Test, Value};
use noticer_languages::Language;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::values::Val;
use super::{Evaluator, Truth, any};
use crate::site::Site;
use crate::world::World;

pub struct Probe<'a> {
    pub fact: Fact,
    /// The steps that are taken from there.
    steps: &'a [Step],
    /// The `At` or `Test` that the value belongs to.
    condition: &'a Predicate,
}

impl<'a> Probe<'a> {
    pub fn all(world: &World<'a>, language: &Language, plan: &'a Plan) -> Vec<Probe<'a>> {
        let mut open: Vec<_> = plan.filters.iter().map(|filter| &filter.predicate).collect();
        let (mut probes, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(condition) = open.pop() {
            let values = match condition {
                Predicate::Word(word) if seen.insert(word) => {
                    open.extend(world.word(language, word));
                    continue;
                }
                Predicate::Test(value, Test::Compare(_, other)) => vec![value, other],
                Predicate::At(value, _) | Predicate::Test(value, _) => vec![value],
                _ => Vec::new(),
            };
            for Value { steps, .. } in values {
                probes.extend(steps.iter().enumerate().filter_map(|(at, step)| match *step {
                    Step::Fact(fact @ (Fact::Definition | Fact::Target)) => {
                        Some(Probe { fact, steps: &steps[at + 1..], condition })
                    }
                    // These two are asked again at the far end.
                    Step::Fact(fact @ (Fact::Type | Fact::Reach)) => {
                        Some(Probe { fact, steps: &steps[at..], condition })
                    }
                    _ => None,
                }));
            }
            open.extend(condition.parts());
        }
        probes
    }

    /// Whether it compares the far end with something about the near one.
    pub fn is_relative(&self) -> bool {
        let is_fixed = |value: &Value| matches!(value.root, Root::Text(_) | Root::Number(_));
        matches!(self.condition, Predicate::Test(_, Test::Compare(_, other)) if !is_fixed(other))
    }
}

impl<'a> Evaluator<'a> {
    pub fn definitions(&mut self, site: Site<'a>) -> Vec<Site<'a>> {
        self.fact(Fact::Definition, site).into_iter().flat_map(Val::sites).flatten().collect()
    }

    /// Equal for two sites that the probe cannot tell apart.
    pub fn reading(&mut self, probe: &Probe<'a>, site: Site<'a>) -> u64 {
        let values = self.steps(Val::Site(site), probe.steps);
        let truth = match probe.condition {
            Predicate::At(_, inner) if !has_variables(inner) => {
                let sites = values.iter().cloned().flat_map(Val::sites);
                any(sites.map(|site| site.map_or(Truth::Unknown, |site| self.holds(inner, site))))
            }
            Predicate::Test(_, test) if !probe.is_relative() => self.passes(&values, test, site),
            _ => {
                let mix = |all, value| xxh3_64_with_seed(&self.token_key(value).to_le_bytes(), all);
                return values.iter().fold(xxh3_64(b""), mix);
            }
        };
        truth as u64
    }
}

pub(super) fn has_variables(predicate: &Predicate) -> bool {
    let is_variable = |value: &Value| matches!(value.root, Root::Variable(_));
    let own = match predicate {
        Predicate::Bind(_) => true,
        Predicate::Pattern(pattern) => pattern.variables().next().is_some(),
        Predicate::Test(value, Test::Compare(_, other)) => is_variable(value) || is_variable(other),
        Predicate::At(value, _) | Predicate::Test(value, _) => is_variable(value),
        _ => false,
    };
    own || predicate.parts().into_iter().any(has_variables)
}
