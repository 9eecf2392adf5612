//! `noticer compile` and `noticer explain`, and reading a plan file back.

use std::path::Path;

use anyhow::{Context, Result};
use noticer_change::Workspace;
use noticer_compiler::plan::Plans;
use noticer_report::counted;

use crate::policy::Policy;
use crate::rulebook::{self, Rulebook};
use crate::settings::require_known;
use crate::{Exit, args, output};

pub fn compile(workspace: &Workspace, arguments: &args::Compile) -> Result<Exit> {
    let plans = Policy::of_job(workspace, &arguments.rules_from)?.plans(
        workspace,
        &arguments.rules,
        None,
    )?;
    output::write_file(&arguments.output, &plans.to_bytes())?;
    output::note(&format!(
        "Compiled {} to {}.",
        counted(plans.selected().count(), "rule"),
        arguments.output.display()
    ));
    Ok(Exit::Passed)
}

pub fn read(path: &Path, only: &[String]) -> Result<Plans> {
    let read = || anyhow::Ok(Plans::from_bytes(&std::fs::read(path)?)?);
    let mut plans =
        read().with_context(|| format!("cannot use the plan file {}", path.display()))?;
    require_known(only, plans.selected().map(|rule| rule.id.as_str()))?;
    plans.narrow(|rule| only.is_empty() || only.contains(&rule.id));
    Ok(plans)
}

pub fn explain(workspace: &Workspace, arguments: &args::Explain) -> Result<Exit> {
    if let Some(location) = &arguments.at {
        return crate::explain::at(workspace, arguments, location);
    }
    let rulebook = Rulebook::find(workspace, &arguments.rules.paths)?;
    let mut rules = rulebook::sound(rulebook.compile())?;
    // Selecting it checks its name, and gives it the severity that the settings do.
    let plans = rulebook.settings.select(
        Plans::from_iter(&rules),
        true,
        std::slice::from_ref(&arguments.rule),
    )?;
    let selected = plans.selected().next().expect("one was selected").clone();
    let compiled = rules
        .iter_mut()
        .find(|compiled| compiled.rule.id == selected.id)
        .expect("it was selected from these");
    compiled.rule = selected;
    output::print(|out| {
        writeln!(out, "{}", output::printable_lines(&noticer_compiler::explain(compiled)))
    })?;
    Ok(Exit::Passed)
}
