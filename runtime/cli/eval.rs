//! `noticer eval`: measures reviews, models, ladders and rules.

pub mod args;
mod blind;
mod reviews;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use noticer_change::Workspace;
use noticer_compiler::CompiledRule;
use noticer_compiler::plan::Plans;
use noticer_eval::{Jury, Measure, Sample, compare, ladder, models, rules};
use noticer_grammar::{Example, Expectation};
use noticer_judge::Session;
use noticer_models::{Model, Origin, UserSettings};
use noticer_scan::examples;

use self::args::{Calls, Eval, Format, Leads, Subject};
use crate::judge::{self, Judge};
use crate::rulebook::{self, Rulebook};
use crate::settings::Settings;
use crate::{Exit, output, records};

const UNSAVED: &str = "cannot save the verdicts";

pub fn eval(workspace: &Workspace, arguments: &Eval) -> Result<Exit> {
    let (settings, format) = (rulebook::settings(workspace)?, arguments.format);
    let bar = ProgressBar::new(0);
    let jury = |calls: &Calls| Jury {
        session: Session::new(None, calls.budget.unwrap_or(settings.judge.budget), false)
            .watched(judge::shown_on(bar.clone())),
        folder: calls.verdicts.clone().or_else(|| calls.flags().cache("verdicts")),
    };
    match &arguments.subject {
        Subject::Compare(sides) => {
            let judge = sides.judge.as_ref().map(|spec| model(spec, &settings)).transpose()?;
            let (mut pairs, mut gaps) = reviews::read(workspace, sides)?;
            if let Some(judge) = judge {
                let is_live = !sides.reference.is_dir();
                gaps.extend(blind::score(
                    workspace,
                    &mut pairs,
                    is_live,
                    &jury(&sides.calls),
                    &judge,
                )?);
            }
            finish(&compare::measure(&pairs, &settings.eval, gaps), format, &bar)
        }
        Subject::Models { leads, model: specs, reference, calls } => {
            let others = specs.iter().filter(|spec| Some(*spec) != reference.as_ref());
            let others = others.map(|spec| model(spec, &settings)).collect::<Result<Vec<_>>>()?;
            let reference = reference.as_ref().map(|spec| model(spec, &settings)).transpose()?;
            let samples = samples(workspace, leads)?;
            let measure = models::measure(&jury(calls), &samples, &others, reference.as_ref());
            finish(&measure.context(UNSAVED)?, format, &bar)
        }
        Subject::Ladder { leads, model, deep_model, panel, calls } => {
            let (model, deep_model, panel) = (model.clone(), deep_model.clone(), panel.clone());
            let flags = crate::args::Models { model, deep_model, panel, ..calls.flags() };
            let judge = Judge::seat(&settings, &flags)?;
            let judge = judge.context("no model is set; name one with --model")?;
            let measure = ladder::measure(&jury(calls), &samples(workspace, leads)?, &judge.seats);
            finish(&measure.context(UNSAVED)?, format, &bar)
        }
        Subject::Rules { records } => {
            finish(&rules::measure(&records::read(records)?), format, &bar)
        }
    }
}

/// A gap comes first, since a finding that an unfinished review lacks may not be lost.
fn finish(measure: &impl Measure, format: Format, bar: &ProgressBar) -> Result<Exit> {
    bar.finish_and_clear();
    output::print(|out| match format {
        Format::Text => measure.text(out),
        Format::Json => noticer_report::json(measure, out),
    })?;
    Ok(match measure.gaps() {
        [] if measure.is_missed() => Exit::Blocked,
        [] => Exit::Passed,
        _ => Exit::Incomplete,
    })
}

fn model(spec: &str, settings: &Settings) -> Result<Model> {
    let tuning = settings.models.get(spec).cloned().unwrap_or_default();
    Ok(Model::new(spec, Origin::User, &UserSettings::load()?, tuning)?)
}

fn samples(workspace: &Workspace, leads: &Leads) -> Result<Vec<Sample>> {
    let only = &leads.rules.only;
    let mut samples = Vec::new();
    if let Some(path) = &leads.records {
        samples = Sample::of_records(records::read(path)?);
        for sample in samples.iter_mut().filter(|_| !only.is_empty()) {
            sample.leads.retain(|lead| only.contains(&lead.rule));
        }
    } else {
        let rulebook = Rulebook::find(workspace, &leads.rules.paths)?;
        let rules = rulebook::sound(rulebook.compile())?;
        let are_given = !leads.rules.paths.is_empty();
        let plans = rulebook.settings.select(Plans::from_iter(&rules), are_given, only)?;
        for compiled in rules.iter().filter(|it| plans.selected().any(|rule| rule.id == it.rule.id))
        {
            for example in &compiled.examples {
                if matches!(example.expectation, Expectation::Confirms | Expectation::Dismisses) {
                    samples.push(sample(compiled, example)?);
                }
            }
        }
    }
    if Sample::cases(&samples).is_empty() {
        bail!(
            "there are no leads to score; give records that have some, or rules with `confirms` and `dismisses` examples"
        );
    }
    Ok(samples)
}

fn sample(compiled: &CompiledRule, example: &Example) -> Result<Sample> {
    let (id, files) = (&compiled.rule.id, examples::files(compiled, example));
    let leads = files.map(|files| examples::leads(compiled, example, &files)).unwrap_or_default();
    if leads.is_empty() {
        bail!(
            "a `{}` example of `{id}` makes no lead; see `noticer rule-check`",
            example.expectation
        );
    }
    // A model must not be shown the answer to the example that it is asked about.
    let mut precedents = judge::precedents_of([&compiled.rule].into_iter());
    precedents.values_mut().for_each(|all| all.retain(|it| it.text != example.text.value));
    // Of several leads in a `confirms` example, nothing says which is meant.
    let confirms = example.expectation == Expectation::Confirms;
    let label = (!confirms || leads.len() == 1).then_some(confirms);
    Ok(Sample { leads, precedents, label, ..Sample::default() })
}
