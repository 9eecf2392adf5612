//! Plans one rule: checks its clauses, and compiles its `match` for each language that fits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use noticer_grammar::{
    self as ast, Clause, Expectation, Item, MessagePart, Mode, Severity, Span, Spanned, Text, Tier,
    ValueKind,
};
use noticer_languages::{LANGUAGES, Language, language_named};
use salsa::Database;

use crate::db::{ItemText, Rulebook, parse};
use crate::fault::{Fault, Problem, did_you_mean};
use crate::gate::{self, Subject};
use crate::lower::Lowering;
use crate::plan::{Filter, Gate, Globs, Needs, Piece, Place, Plan, Predicate, Rule};
use crate::sieve::Sieve;
use crate::words::Vocabulary;
use crate::{anchor, pattern};

#[derive(Debug, Default, PartialEq)]
pub struct Planned {
    pub rule: Option<Rule>,
    /// The words that the plans use, each with its language.
    pub words: BTreeSet<(&'static str, String)>,
    /// Why each other language has no plan.
    pub misfits: Arc<BTreeMap<&'static str, String>>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
struct Clauses<'a> {
    tier: Option<(Tier, Span)>,
    severity: Option<Severity>,
    languages: Option<&'a [Text]>,
    files: Option<&'a [Text]>,
    matches: Option<(Mode, &'a ast::Predicate)>,
    message: Option<&'a Text>,
    ask: Option<&'a Text>,
    source: Option<&'a Text>,
    fix: Option<&'a Text>,
    shadow: Option<()>,
    secret: Option<()>,
    /// The `confirms` and `dismisses` examples.
    verdicts: Vec<(&'a ast::Example, Span)>,
}

#[salsa::tracked]
pub fn plan_rule<'db>(db: &'db dyn Database, rulebook: Rulebook, item: ItemText<'db>) -> Planned {
    let mut planned = Planned::default();
    let Ok(Item::Rule(rule)) = parse(db, item) else { return planned };
    let problems = &mut planned.problems;
    let clauses = Clauses::gather(rule, problems);
    clauses.check(rule, problems);
    let mut files = Globs::default();
    for glob in clauses.files.unwrap_or_default() {
        files
            .push(&glob.value)
            .unwrap_or_else(|why| problems.push(Fault::BadGlob(why).at(glob.span)));
    }
    let Some((mode, predicate)) = clauses.matches else { return planned };

    let (mut plans, mut attempts, mut is_broken) = (BTreeMap::new(), Vec::new(), false);
    for language in languages(clauses.languages.unwrap_or_default(), problems) {
        let (plan, lowering) =
            plan(&clauses, predicate, Vocabulary { db, rulebook, language }, item);
        is_broken |= lowering.uses_broken_word;
        if let Some(error) = lowering.problems.iter().find(|problem| problem.fault.is_error()) {
            Arc::make_mut(&mut planned.misfits).insert(language.name, error.fault.to_string());
        } else {
            if plan.needs.contains(Needs::PROJECT) {
                let vocabulary = Vocabulary { db, rulebook, language };
                planned.words.extend(vocabulary.in_kin(&lowering.summary.words));
            }
            plans.insert(language.name.to_owned(), Arc::new(plan));
            planned.words.extend(lowering.summary.words);
        }
        attempts.push(lowering.problems);
    }
    problems.extend(worth_reporting(attempts, clauses.languages.is_some()));
    let is_sound = !is_broken && !problems.iter().any(|problem| problem.fault.is_error());
    planned.rule = clauses.tier.filter(|_| is_sound).map(|(tier, _)| Rule {
        id: rule.id.value.clone(),
        builtin: None,
        tier,
        severity: clauses.severity.unwrap_or(Severity::Warning),
        mode,
        shadow: clauses.shadow.is_some(),
        secret: clauses.secret.is_some(),
        only_masks: false,
        is_lens: tier != Tier::Mechanical && plans.values().any(|plan| is_lens(mode, plan)),
        precedents: clauses
            .verdicts
            .iter()
            .map(|(example, _)| (example.expectation, example.text.value.clone()))
            .collect(),
        description: rule.description.clone(),
        ask: clauses.ask.map(|ask| ask.value.clone()),
        source: clauses.source.map(|source| source.value.clone()),
        files,
        plans,
    });
    planned
}

fn is_lens(mode: Mode, plan: &Plan) -> bool {
    let is_function = |filter: &Filter| matches!(&filter.predicate, Predicate::Word(word) if word == "function" || word == "test");
    plan.anchor.places.contains(&Place::Hunk)
        || mode == Mode::Changed && plan.filters.iter().any(is_function)
}

fn plan<'db>(
    clauses: &Clauses,
    predicate: &ast::Predicate,
    vocabulary: Vocabulary<'db>,
    item: ItemText<'db>,
) -> (Plan, Lowering<'db>) {
    let message = clauses.message.map(noticer_grammar::parse_message).unwrap_or_default();
    let fix = clauses.fix.map(fix_parts);
    let shown = message.iter().chain(fix.iter().flatten()).filter_map(|part| match part {
        MessagePart::Value(Spanned { value: ValueKind::Path { variable, .. }, .. }) => {
            Some(variable.as_ref()?.value.clone())
        }
        _ => None,
    });
    let mut lowering = Lowering::new(vocabulary, item, predicate, shown);
    let whole = Predicate::All(lowering.filters(predicate));
    let anchor = anchor::of(&whole, vocabulary);
    match &anchor {
        _ if !lowering.fits() => {}
        None => lowering.report(Fault::NoAnchor, predicate.span),
        Some(anchor) if anchor.is_empty() => lowering
            .report(Fault::NeverMatches(vocabulary.language.name.to_owned()), predicate.span),
        Some(_) => {}
    }
    let gate = gate::of(&whole, Subject::at(anchor.as_ref()), vocabulary);
    let anchor = anchor.unwrap_or_default();
    let line_gate = if anchor.places.contains(&Place::Line) {
        gate::of(&whole, Subject::OwnLine, vocabulary)
    } else {
        Gate::Open
    };
    let node_gates = Sieve::of(&whole, vocabulary).gates(&anchor);
    let mut pieces = |parts: Vec<MessagePart>| -> Vec<Piece> {
        let piece = |part| match part {
            MessagePart::Text(text) => Piece::Text(text),
            MessagePart::Value(value) => Piece::Value(lowering.value(&value)),
        };
        parts.into_iter().map(piece).collect()
    };
    let (message, fix) = (pieces(message), fix.map(pieces));
    let Predicate::All(filters) = whole else { unreachable!("it was built as one") };
    (
        Plan {
            gate: gate.into(),
            line_gate: line_gate.into(),
            anchor,
            node_gates: node_gates.into(),
            filters: filters.into(),
            needs: lowering.summary.needs,
            message: message.into(),
            fix,
        },
        lowering,
    )
}

fn fix_parts(fix: &Text) -> Vec<MessagePart> {
    let (mut parts, mut rest) = (Vec::new(), 0);
    for (range, name) in pattern::variables(&fix.value) {
        let variable = Some(Spanned { value: name.to_owned(), span: fix.span });
        parts.push(MessagePart::Text(fix.value[rest..range.start].to_owned()));
        parts.push(MessagePart::Value(Spanned {
            value: ValueKind::Path { variable, steps: Vec::new() },
            span: fix.span,
        }));
        rest = range.end;
    }
    parts.push(MessagePart::Text(fix.value[rest..].to_owned()));
    parts
}

impl<'a> Clauses<'a> {
    fn gather(rule: &'a ast::Rule, problems: &mut Vec<Problem>) -> Self {
        let mut clauses = Clauses::default();
        for Spanned { value, span } in &rule.clauses {
            let (keyword, is_repeated) = match value {
                Clause::Tier(tier) => ("tier", clauses.tier.replace((*tier, *span)).is_some()),
                Clause::Severity(severity) => {
                    ("severity", clauses.severity.replace(*severity).is_some())
                }
                Clause::Languages(names) => {
                    ("languages", clauses.languages.replace(names).is_some())
                }
                Clause::Files(globs) => ("files", clauses.files.replace(globs).is_some()),
                Clause::Match(mode, predicate) => {
                    ("match", clauses.matches.replace((*mode, predicate)).is_some())
                }
                Clause::Message(text) => ("message", clauses.message.replace(text).is_some()),
                Clause::Ask(text) => ("ask", clauses.ask.replace(text).is_some()),
                Clause::Source(text) => ("source", clauses.source.replace(text).is_some()),
                Clause::Fix(code) => ("fix", clauses.fix.replace(code).is_some()),
                Clause::Shadow => ("shadow", clauses.shadow.replace(()).is_some()),
                Clause::Secret => ("secret", clauses.secret.replace(()).is_some()),
                Clause::Example(example) => {
                    languages(example.language.as_slice(), problems);
                    if matches!(example.expectation, Expectation::Confirms | Expectation::Dismisses)
                    {
                        clauses.verdicts.push((example, *span));
                    }
                    continue;
                }
            };
            problems.extend(is_repeated.then(|| Fault::RepeatedClause(keyword).at(*span)));
        }
        clauses
    }

    fn check(&self, rule: &ast::Rule, problems: &mut Vec<Problem>) {
        let required = [
            ("tier", self.tier.is_some()),
            ("match", self.matches.is_some()),
            ("message", self.message.is_some()),
        ];
        let missing = required.into_iter().filter(|(_, is_there)| !is_there);
        problems.extend(missing.map(|(keyword, _)| Fault::MissingClause(keyword).at(rule.id.span)));
        match self.tier {
            Some((Tier::Mechanical, _)) => {
                problems.extend(self.ask.map(|ask| {
                    Fault::TierConflict("a mechanical rule cannot have an `ask`").at(ask.span)
                }));
                let conflict = Fault::TierConflict(
                    "no model confirms or dismisses the matches of a mechanical rule",
                );
                problems.extend(self.verdicts.iter().map(|(_, span)| conflict.clone().at(*span)));
            }
            Some((_, span)) if self.ask.is_none() => {
                problems.push(Fault::TierConflict("a judgment rule needs an `ask`").at(span))
            }
            _ => {}
        }
        if let (Some(fix), Some((Mode::Removed, _))) = (self.fix, self.matches) {
            problems.push(Fault::BadFix("code that was removed cannot be fixed").at(fix.span));
        }
    }
}

/// The languages named, or all when none is.
pub fn languages(names: &[Text], problems: &mut Vec<Problem>) -> Vec<&'static Language> {
    if names.is_empty() {
        return LANGUAGES.to_vec();
    }
    let known = || LANGUAGES.iter().map(|language| language.name);
    let find = |name: &Text| {
        let language = language_named(&name.value);
        if language.is_none() {
            let by_suffix = noticer_languages::dialect_of(&format!(".{}", name.value))
                .map(|dialect| dialect.language.name);
            let all = || format!("the languages are {}", known().collect::<Vec<_>>().join(", "));
            let help = did_you_mean(by_suffix.unwrap_or(&name.value), known()).unwrap_or_else(all);
            problems.push(Fault::UnknownLanguage(name.value.clone(), Some(help)).at(name.span));
        }
        language
    };
    let named: Vec<_> = names.iter().filter_map(find).collect();
    let implied = LANGUAGES.iter().copied().filter(|language| {
        !named.contains(language) && named.iter().any(|named| language.answers_to(named.name))
    });
    named.iter().copied().chain(implied).collect()
}

/// Of the problems in each language, those to show. A language that was not named may fail to fit,
/// unless all do: then the one that came closest speaks for them.
pub fn worth_reporting(attempts: Vec<Vec<Problem>>, are_named: bool) -> Vec<Problem> {
    let misfits = |problems: &Vec<Problem>| {
        problems.iter().filter(|problem| problem.fault.is_misfit()).count()
    };
    let unhelped = |problems: &Vec<Problem>| {
        problems.iter().filter(|problem| miette::Diagnostic::help(&problem.fault).is_none()).count()
    };
    let closest = attempts.iter().min_by_key(|problems| (misfits(problems), unhelped(problems)));
    let fitting = attempts.iter().filter(|problems| are_named || misfits(problems) == 0);
    let mut seen = BTreeSet::new();
    let is_new = |problem: &&Problem| seen.insert((problem.span.start, problem.fault.to_string()));
    // To blame one language would mislead when the author named none and a pattern fits none.
    let generalize = |problem: &Problem| {
        let is_same = |other: &Problem| {
            matches!(other.fault, Fault::BadPattern(_)) && other.span == problem.span
        };
        match !are_named && attempts.iter().all(|problems| problems.iter().any(is_same)) {
            true => Fault::BadPattern("any language".to_owned()).at(problem.span),
            false => problem.clone(),
        }
    };
    closest.into_iter().chain(fitting).flatten().filter(is_new).map(generalize).collect()
}
