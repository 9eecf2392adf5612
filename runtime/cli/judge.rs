//! Seats the models, and `noticer judge`: decides leads that `run --leads` wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use noticer_change::{Workspace, decode};
use noticer_compiler::plan::Plans;
use noticer_grammar::Severity;
use noticer_judge::{Ladder, Precedents, Seats, Session};
use noticer_models::{Model, Origin, Tuning, UserSettings};
use noticer_report::{Precedent, Report};
use serde::{Deserialize, Serialize};

use crate::{Exit, args, rulebook, run};

const LEADS_VERSION: u32 = 1;

/// The `[judge]` table of `noticer.toml`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    model: Option<String>,
    deep_model: Option<String>,
    panel: Vec<String>,
    budget: u64,
    trust_confirmations: bool,
    trust_dismissals: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            model: None,
            deep_model: None,
            panel: Vec::new(),
            budget: 1_000_000,
            trust_confirmations: true,
            trust_dismissals: true,
        }
    }
}

pub struct Judge {
    seats: Seats,
    session: Session,
}

impl Judge {
    /// There is none unless some model is named. Flags beat the repository, which beats the user's file.
    pub fn seat(workspace: &Workspace, flags: &args::Models) -> Result<Option<Judge>> {
        let (repository, user) = (rulebook::settings(workspace)?, UserSettings::load()?);
        let (table, tunings): (_, &BTreeMap<String, Tuning>) =
            (&repository.judge, &repository.models);
        let models = |choices: [&[String]; 3]| -> Result<Vec<Model>> {
            let origins = [Origin::User, Origin::Repository, Origin::User];
            let is_set = |specs: &[String]| specs.iter().any(|spec| !spec.is_empty());
            let Some((specs, origin)) =
                choices.into_iter().zip(origins).find(|(specs, _)| is_set(specs))
            else {
                return Ok(Vec::new());
            };
            let tuning = |spec: &String| tunings.get(spec).cloned().unwrap_or_default();
            specs.iter().map(|spec| Ok(Model::new(spec, origin, &user, tuning(spec))?)).collect()
        };
        let cheap = || models([&flags.model, &table.model, &user.model].map(Option::as_slice));
        let deep = || {
            models([&flags.deep_model, &table.deep_model, &user.deep_model].map(Option::as_slice))
        };
        let panel = || match flags.deep_model.is_some() {
            true => models([&flags.panel, &[], &[]]),
            false => models([&flags.panel, &table.panel, &user.panel]),
        };
        let first = |choices: [&dyn Fn() -> Result<Vec<Model>>; 3]| {
            let is_answer = |found: &Result<Vec<Model>>| !found.as_ref().is_ok_and(Vec::is_empty);
            choices.into_iter().map(|choice| choice()).find(is_answer).unwrap_or(Ok(Vec::new()))
        };
        let Some(screen) = first([&cheap, &deep, &panel])?.into_iter().next() else {
            if flags.estimate {
                bail!("--estimate needs a model; name one with --model");
            }
            return Ok(None);
        };
        let ladder = Ladder {
            trust_confirmations: table.trust_confirmations,
            trust_dismissals: table.trust_dismissals,
        };
        let seats = Seats { screen, deep: first([&panel, &deep, &cheap])?, ladder };
        let cache = cache_folder().filter(|_| !flags.no_cache);
        let session = Session::new(cache, flags.budget.unwrap_or(table.budget), flags.estimate);
        Ok(Some(Judge { seats, session }))
    }

    pub fn decide(&self, report: &mut Report, precedents: &Precedents) {
        noticer_judge::judge(report, precedents, &self.seats, &self.session);
    }
}

fn cache_folder() -> Option<PathBuf> {
    let given = std::env::var_os("NOTICER_CACHE_DIR").filter(|folder| !folder.is_empty());
    Some(
        given
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("noticer")))?
            .join("votes"),
    )
}

/// The labelled examples of the rules that have leads.
pub fn precedents(plans: &Plans, report: &Report) -> Precedents {
    let has_leads =
        |id: &str| report.leads.iter().chain(&report.shadow).any(|lead| lead.rule == id);
    let rules =
        plans.rules.iter().filter(|rule| !rule.precedents.is_empty() && has_leads(&rule.id));
    let precedent = |(verdict, text)| Precedent { verdict, text };
    rules
        .map(|rule| (rule.id.clone(), rule.precedents.iter().cloned().map(precedent).collect()))
        .collect()
}

#[derive(Serialize, Deserialize)]
struct LeadsFile {
    leads_version: u32,
    fail_on: Severity,
    precedents: Precedents,
    report: Report,
}

pub fn write_leads(
    path: &Path,
    report: &Report,
    precedents: &Precedents,
    fail_on: Severity,
) -> Result<()> {
    let (report, precedents) = (report.clone(), precedents.clone());
    let file = LeadsFile { leads_version: LEADS_VERSION, fail_on, precedents, report };
    std::fs::write(path, serde_json::to_vec(&file)?)
        .with_context(|| format!("cannot write the leads to {}", path.display()))
}

pub fn judge(workspace: &Workspace, arguments: &args::Judge) -> Result<Exit> {
    let name = arguments.file.display();
    let bytes = run::read_input(&arguments.file).with_context(|| format!("cannot read {name}"))?;
    let mut file: LeadsFile = serde_json::from_str(&decode(&bytes))
        .with_context(|| format!("{name} is not a file that `run --leads` wrote"))?;
    if file.leads_version != LEADS_VERSION {
        bail!("{name} has leads of version {}, not {LEADS_VERSION}", file.leads_version);
    }
    let judge = Judge::seat(workspace, &arguments.models)?;
    judge
        .context("no model is set; name one with --model")?
        .decide(&mut file.report, &file.precedents);
    let fail_on = arguments.fail_on.unwrap_or(file.fail_on);
    run::finish(&file.report, arguments.format, arguments.verbose, fail_on)
}
