//! Says why a plan holds at a site or not, by putting its parts to the evaluator one at a time.

use noticer_compiler::plan::{Filter, Predicate, Root, Target, Test, Value};

use super::values::Val;
use super::{Evaluator, Next, Truth, shorten};
use crate::secrets::Masked;
use crate::site::Site;

/// How far words and arms are opened. What holds is of less interest, and counts double.
const DEPTH: usize = 6;
const MAX_SHOWN: usize = 60;
/// A variable that no rule can spell.
const WITNESS: &str = "@";

pub struct Condition {
    pub source: String,
    /// `None` if it may read a variable that a failed condition would have bound.
    pub truth: Option<Truth>,
    /// The node or value that decided it, with secrets masked.
    pub evidence: Option<String>,
    pub parts: Vec<Condition>,
}

type Reasons = (Option<String>, Vec<Condition>);
type Scope<'a> = Vec<(&'a str, Val<'a>)>;

impl Condition {
    /// How many of its conditions hold, at any depth.
    pub fn nearness(&self) -> usize {
        usize::from(self.truth == Some(Truth::True))
            + self.parts.iter().map(Condition::nearness).sum::<usize>()
    }
}

impl<'a> Evaluator<'a> {
    pub fn explain(&mut self, filters: &'a [Filter], site: Site<'a>) -> Vec<Condition> {
        self.conditions(filters, site, DEPTH)
    }

    fn conditions(
        &mut self,
        filters: &'a [Filter],
        site: Site<'a>,
        depth: usize,
    ) -> Vec<Condition> {
        let (outer, mut scopes) = (self.variables.clone(), Vec::new());
        self.furthest(filters, site, &mut Vec::new(), &mut scopes);
        let failed = scopes.len() - 1;
        let mut conditions = Vec::new();
        for (at, filter) in filters.iter().enumerate() {
            self.variables.clone_from(&scopes[at.min(failed)]);
            if at > failed && filters[failed..at].iter().any(|filter| filter.binds) {
                let source = filter.source.clone();
                conditions.push(Condition { source, truth: None, evidence: None, parts: vec![] });
                continue;
            }
            let mut condition = self.condition(&filter.source, &filter.predicate, site, depth);
            if filter.binds && at < failed {
                let bound = scopes[at + 1][scopes[at].len()..].iter();
                let bound =
                    bound.map(|(name, value)| format!("${name} is {}", self.show(value, &[site])));
                condition.evidence = Some(Vec::from_iter(bound).join(", "));
            }
            if at < failed && failed < filters.len() && condition.truth == Some(Truth::True) {
                condition.parts.clear();
            }
            conditions.push(condition);
        }
        self.variables = outer;
        conditions
    }

    /// Leaves in `best` the variables in scope at each filter, on the way that gets furthest.
    fn furthest(
        &mut self,
        filters: &'a [Filter],
        site: Site<'a>,
        way: &mut Vec<Scope<'a>>,
        best: &mut Vec<Scope<'a>>,
    ) -> Truth {
        way.push(self.variables.clone());
        if way.len() >= best.len() {
            best.clone_from(way);
        }
        let truth = filters.split_first().map_or(Truth::True, |(first, rest)| {
            self.all(std::slice::from_ref(first), site, &mut |this| {
                this.furthest(rest, site, way, best)
            })
        });
        way.pop();
        truth
    }

    fn condition(
        &mut self,
        source: &str,
        predicate: &'a Predicate,
        site: Site<'a>,
        depth: usize,
    ) -> Condition {
        let truth = self.holds(predicate, site);
        let depth = depth.saturating_sub(if truth == Truth::True { 2 } else { 1 });
        let (evidence, parts) = self.reasons(predicate, site, depth);
        Condition { source: source.to_owned(), truth: Some(truth), evidence, parts }
    }

    fn reasons(&mut self, predicate: &'a Predicate, site: Site<'a>, depth: usize) -> Reasons {
        match predicate {
            Predicate::All(_) | Predicate::Any(..) if depth == 0 => Reasons::default(),
            Predicate::All(filters) => (None, self.conditions(filters, site, depth)),
            Predicate::Any(arms, sources) => {
                let truth = self.holds(predicate, site);
                let mut parts = Vec::new();
                for (arm, source) in arms.iter().zip(sources.iter()) {
                    if self.holds(arm, site) == truth {
                        let mut part = self.condition(source, arm, site, depth);
                        if truth == Truth::False && part.nearness() == 0 {
                            part.parts.clear();
                        }
                        parts.push(part);
                    }
                }
                (None, parts)
            }
            Predicate::Word(word) => match self.world.word(site.document.language(), word) {
                Some(meaning) => self.unbound(|this| this.reasons(meaning, site, depth)),
                None => Reasons::default(),
            },
            Predicate::Not(inner) => self.reasons(inner, site, depth),
            Predicate::Kinds(_) if self.holds(predicate, site) == Truth::False => {
                (Some(format!("its kind is {}", site.kind())), Vec::new())
            }
            Predicate::Test(value, test) => {
                let mut evidence = format!("it is {}", self.read(value, site));
                if let Test::Compare(_, other) = test
                    && !matches!(other.root, Root::Text(_) | Root::Number(_))
                {
                    evidence += &format!(", against {}", self.read(other, site));
                }
                (Some(evidence), Vec::new())
            }
            Predicate::At(value, inner) => {
                let sites = self.values(value, site).into_iter().flat_map(Val::sites).flatten();
                let Some(there) = sites.max_by_key(|there| self.holds(inner, *there)) else {
                    return (Some(format!("it is {}", self.read(value, site))), Vec::new());
                };
                let (evidence, parts) = self.reasons(inner, there, depth);
                let place = format!("at {}", self.locate(there, site));
                (Some(Vec::from_iter([place].into_iter().chain(evidence)).join(": ")), parts)
            }
            Predicate::Related(relation, reach, target) => {
                let mut find = |predicate: &Predicate| {
                    let target = keep(witnessed(target, predicate));
                    self.witness(|this, next| this.related(*relation, *reach, target, site, next))
                };
                // Failing that, the site that meets the most of the target's conditions.
                let found = find(&target.predicate).or_else(|| {
                    let Predicate::All(filters) = &target.predicate else { return None };
                    (1..filters.len())
                        .rev()
                        .find_map(|end| find(&Predicate::All(filters[..end].to_vec())))
                });
                self.about(found.map(|found| (found, target.as_ref())), site, depth)
            }
            Predicate::InChange(targets) => {
                let each =
                    targets.iter().map(|(name, it)| (name.clone(), witnessed(it, &it.predicate)));
                let witnessed = keep(each.collect());
                let found = self.witness(|this, next| this.in_change(witnessed, next));
                let found = found.map(|found| (found, &targets[found.document.language().name]));
                self.about(found, site, depth)
            }
            _ => Reasons::default(),
        }
    }

    fn about(
        &mut self,
        found: Option<(Site<'a>, &'a Target)>,
        from: Site<'a>,
        depth: usize,
    ) -> Reasons {
        let Some((found, target)) = found else {
            return (Some("found none".to_owned()), Vec::new());
        };
        let place = self.locate(found, from);
        match self.holds(&target.predicate, found) {
            Truth::True => (Some(format!("found {place}")), Vec::new()),
            _ => (
                Some(format!("closest is {place}")),
                self.reasons(&target.predicate, found, depth).1,
            ),
        }
    }

    /// The site at which a search for a [`witnessed`] target ends.
    fn witness(
        &mut self,
        search: impl FnOnce(&mut Self, Next<'_, 'a>) -> Truth,
    ) -> Option<Site<'a>> {
        let mut found = None;
        search(self, &mut |this| {
            if let Some(Val::Site(site)) = this.variable(WITNESS) {
                found = Some(*site);
            }
            Truth::True
        });
        found
    }

    fn locate(&self, site: Site<'a>, from: Site<'a>) -> String {
        let (line, path) = (site.lines().start + 1, site.document.path);
        let place = if path == from.document.path {
            format!("line {line}")
        } else {
            format!("{path}:{line}")
        };
        format!("{} ({place})", self.show(&Val::Site(site), &[]))
    }

    fn read(&mut self, value: &'a Value, site: Site<'a>) -> String {
        // Text may come from any file on the way, and hold that file's secrets.
        let root = if let Root::Variable(name) = &value.root {
            self.variable(name).cloned()
        } else {
            None
        };
        let root = root.unwrap_or(Val::Site(site));
        let way =
            (0..value.steps.len()).flat_map(|end| self.steps(root.clone(), &value.steps[..end]));
        let origins: Vec<_> = way.flat_map(Val::sites).flatten().chain([site]).collect();
        let values = self.values(value, site);
        let shown = Vec::from_iter(values.iter().take(3).map(|value| self.show(value, &origins)));
        match values.len() - shown.len() {
            _ if shown.is_empty() => "absent".to_owned(),
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }

    pub fn quote(&self, site: Site<'a>) -> String {
        self.show(&Val::Site(site), &[])
    }

    fn show(&self, value: &Val<'a>, origins: &[Site<'a>]) -> String {
        let masked = |site: &Site<'a>| Masked::new(self.world, site.document);
        let text = match value {
            Val::Unknown => return "unknown".to_owned(),
            Val::Number(number) => return number.to_string(),
            Val::Site(site) => masked(site).text(site.range()).into_owned(),
            _ => {
                let own = value.clone().sites().into_iter().flatten().take(1);
                let origins = origins.iter().copied().chain(own);
                origins.fold(value.text().into_owned(), |text, site| masked(&site).scrub(text))
            }
        };
        format!("`{}`", shorten(&text, MAX_SHOWN))
    }
}

/// A target that also binds the site that it finds, so that searches need no hook for explaining.
fn witnessed(target: &Target, predicate: &Predicate) -> Target {
    let filter = |predicate| Filter { predicate, binds: true, source: String::new() };
    let filters = [predicate.clone(), Predicate::Bind(WITNESS.to_owned())].map(filter);
    let predicate = Predicate::All(filters.into());
    Target { predicate, anchor: target.anchor.clone(), open: true, binds: true, join: None }
}

/// The evaluator knows the parts of plans by their addresses, so one must never be used again.
fn keep<'a, T>(part: T) -> &'a T {
    Box::leak(Box::new(part))
}
