//! Seats the models, and `noticer judge`: decides leads that `run --leads` wrote.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use noticer_change::{Workspace, decode};
use noticer_compiler::plan::{Plans, Rule};
use noticer_grammar::Severity;
use noticer_judge::{Ladder, Precedents, Progress, Seats, Session};
use noticer_models::{Model, Origin, UserSettings};
use noticer_report::{Precedent, Report};
use serde::{Deserialize, Serialize};

use crate::policy::Policy;
use crate::{Exit, args, lints, output, run, settings};

const LEADS_VERSION: u32 = 1;

/// The `[judge]` table of `noticer.toml`.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    model: Option<String>,
    deep_model: Option<String>,
    panel: Vec<String>,
    pub budget: u64,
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

/// The models that one source of settings names.
struct Named<'a> {
    origin: Origin,
    screen: &'a [String],
    deep: &'a [String],
}

impl<'a> Named<'a> {
    fn new(
        origin: Origin,
        model: &'a Option<String>,
        deep_model: &'a Option<String>,
        panel: &'a [String],
    ) -> Self {
        // CI sets a variable that it withholds to the empty string.
        let given = |spec: &'a Option<String>| {
            if spec.as_deref() == Some("") { &[] } else { spec.as_slice() }
        };
        let deep = if panel.is_empty() { given(deep_model) } else { panel };
        Named { origin, screen: given(model), deep }
    }
}

pub struct Judge {
    pub seats: Seats,
    session: Session,
    bar: ProgressBar,
}

impl Judge {
    /// There is none unless some model is named. For each seat, flags beat the repository, which beats the
    /// user's file. A seat that none of them fills takes the other's model.
    pub fn seat(repository: &settings::Settings, flags: &args::Models) -> Result<Option<Judge>> {
        let user = UserSettings::load()?;
        let table = &repository.judge;
        let sources = [
            Named::new(Origin::User, &flags.model, &flags.deep_model, &flags.panel),
            Named::new(Origin::Repository, &table.model, &table.deep_model, &table.panel),
            Named::new(Origin::User, &user.model, &user.deep_model, &user.panel),
        ];
        let screen =
            sources.iter().find(|it| !it.screen.is_empty()).map(|it| (it.screen, it.origin));
        let deep = sources.iter().find(|it| !it.deep.is_empty()).map(|it| (it.deep, it.origin));
        let Some((screen, deep)) = screen.or(deep).zip(deep.or(screen)) else {
            if flags.estimate {
                bail!("--estimate needs a model; name one with --model");
            }
            return Ok(None);
        };
        let model = |spec: &String, origin| {
            Model::new(
                spec,
                origin,
                &user,
                repository.models.get(spec).cloned().unwrap_or_default(),
            )
        };
        let seats = Seats {
            screen: model(&screen.0[0], screen.1)?,
            deep: deep.0.iter().map(|spec| model(spec, deep.1)).collect::<Result<_, _>>()?,
            ladder: Ladder {
                trust_confirmations: table.trust_confirmations,
                trust_dismissals: table.trust_dismissals,
            },
        };
        let cache = flags.cache("votes");
        let bar = ProgressBar::new(0);
        let session = Session::new(cache, flags.budget.unwrap_or(table.budget), flags.estimate)
            .watched(shown_on(bar.clone()));
        Ok(Some(Judge { seats, session, bar }))
    }

    /// The screen, and the deep seat unless it is the screen again.
    pub fn name(&self) -> String {
        let mut names: Vec<_> = self.seats.deep.iter().map(Model::name).collect();
        if names != [self.seats.screen.name()] {
            names.insert(0, self.seats.screen.name());
        }
        names.join("+")
    }

    /// Drafting takes the strong model, or the first of a panel.
    pub fn author(&self) -> (&Model, &Session) {
        (&self.seats.deep[0], &self.session)
    }

    pub fn decide(&self, report: &mut Report, precedents: &Precedents) {
        noticer_judge::judge(report, precedents, &self.seats, &self.session);
        self.bar.finish_and_clear();
        lints::drop_confirmed(report);
    }
}

/// The bar is first drawn when a model is asked, and only on a terminal.
pub fn shown_on(bar: ProgressBar) -> impl Fn(Progress) + Send + Sync {
    move |progress| match progress {
        Progress::Asked(votes) => {
            if bar.length() == Some(0) {
                let style =
                    ProgressStyle::with_template("Judging {bar:30} {pos}/{len} votes, {elapsed}");
                bar.set_style(style.expect("a fixed template"));
                bar.enable_steady_tick(Duration::from_secs(1));
            }
            bar.inc_length(votes);
        }
        Progress::Ended(votes) => bar.inc(votes),
    }
}

/// The labelled examples of the rules that have leads.
pub fn precedents(plans: &Plans, report: &Report) -> Precedents {
    let has_leads =
        |id: &str| report.leads.iter().chain(&report.shadow).any(|lead| lead.rule == id);
    precedents_of(
        plans.rules.iter().filter(|rule| !rule.precedents.is_empty() && has_leads(&rule.id)),
    )
}

pub fn precedents_of<'a>(rules: impl Iterator<Item = &'a Rule>) -> Precedents {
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
    output::write_file(path, &serde_json::to_vec(&file)?)
}

pub fn judge(workspace: &Workspace, arguments: &args::Judge) -> Result<Exit> {
    arguments.formats.check()?;
    let name = arguments.file.display();
    let bytes = run::read_input(&arguments.file).with_context(|| format!("cannot read {name}"))?;
    let mut file: LeadsFile = serde_json::from_str(&decode(&bytes))
        .with_context(|| format!("{name} is not a file that `run --leads` wrote"))?;
    if file.leads_version != LEADS_VERSION {
        bail!("{name} has leads of version {}, not {LEADS_VERSION}", file.leads_version);
    }
    // With no checkout, no change has had a hand in the settings.
    let policy = match arguments.rules_from.name() {
        None if !workspace.has_repository() => Policy::of_tree(workspace)?,
        _ => Policy::of_job(workspace, &arguments.rules_from)?,
    };
    file.report.mode = arguments.mode.unwrap_or(file.report.mode);
    let judge = Judge::seat(&policy.settings, &arguments.models)?;
    judge
        .context("no model is set; name one with --model")?
        .decide(&mut file.report, &file.precedents);
    let fail_on = arguments.fail_on.unwrap_or(file.fail_on);
    run::finish(&file.report, &arguments.formats, arguments.verbose, fail_on)
}
