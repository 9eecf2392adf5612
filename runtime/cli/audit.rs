//! `noticer audit`: says which rules are mechanically detectable.

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use noticer_audit::history::{self, Progress};
use noticer_audit::model::Audit;
use noticer_audit::{compiled, draft, overlap, prose, render};
use noticer_change::{Error, Selection, Workspace, decode};
use noticer_compiler::CompiledRule;
use noticer_compiler::plan::Plans;

use crate::args::AuditFormat;
use crate::rulebook::{self, Rulebook};
use crate::{Exit, args, drafts, judge, lints, output, run};

pub fn audit(workspace: &Workspace, arguments: &args::Audit) -> Result<Exit> {
    let rulebook = Rulebook::find(workspace, &arguments.rules.paths)?;
    let mut rules = rulebook::sound(rulebook.compile())?;
    let are_given = !arguments.rules.paths.is_empty();
    let plans =
        rulebook.settings.select(Plans::from_iter(&rules), are_given, &arguments.rules.only)?;
    rules.retain(|compiled| plans.selected().any(|rule| rule.id == compiled.rule.id));
    let audit = match arguments.documents.is_empty() {
        true => of_rules(workspace, arguments, &rules, &plans)?,
        false => of_prose(workspace, arguments, &rulebook, &rules)?,
    };
    output::print(|out| match arguments.format {
        AuditFormat::Text => render::text(&audit, output::has_color(&std::io::stdout()), out),
        AuditFormat::Markdown => render::markdown(&audit, out),
        AuditFormat::Html => render::html(&audit, out),
        AuditFormat::Json => render::json(&audit, out),
    })?;
    Ok(if audit.gaps.is_empty() { Exit::Passed } else { Exit::Incomplete })
}

fn of_rules(
    workspace: &Workspace,
    arguments: &args::Audit,
    rules: &[CompiledRule],
    plans: &Plans,
) -> Result<Audit> {
    let mut audit =
        Audit { rules: rules.iter().map(compiled::entry).collect(), ..Audit::default() };
    // A bad file is refused before the replay, and not after it.
    let linted = (!arguments.lint.is_empty()).then(|| {
        let tree = workspace.change(Selection::All { head: None })?;
        anyhow::Ok((lints::read_files(workspace, &tree, &arguments.lint)?, tree))
    });
    let linted = linted.transpose()?;
    if let Some(commits) = arguments.history {
        replay(&mut audit, workspace, plans, commits.get())?;
    }
    if let Some((lints, mut tree)) = linted {
        audit.gaps.extend(lints.gaps.iter().map(|gap| format!("{}: {}", gap.path, gap.reason)));
        overlap::with_linters(&mut audit, plans, &mut tree, &lints.remarks);
    }
    Ok(audit)
}

/// The bar is drawn only on a terminal.
fn replay(audit: &mut Audit, workspace: &Workspace, plans: &Plans, commits: usize) -> Result<()> {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} commits, {elapsed}");
    let bar = ProgressBar::new(0).with_style(style.expect("a fixed template"));
    let progress = |progress| match progress {
        Progress::Began(stage, commits) => {
            bar.set_message(stage);
            bar.set_position(0);
            bar.set_length(commits as u64);
        }
        Progress::Advanced => bar.inc(1),
    };
    let precedents = &judge::precedents_of(plans.selected());
    let options = history::Options { commits, precedents, progress: &progress };
    let outcome = history::replay(audit, workspace, plans, &options);
    bar.finish_and_clear();
    match outcome {
        Err(Error::NoRepository(root)) => {
            bail!("--history needs git and a repository, and {} is in none", root.display())
        }
        outcome => Ok(outcome?),
    }
}

fn of_prose(
    workspace: &Workspace,
    arguments: &args::Audit,
    rulebook: &Rulebook,
    rules: &[CompiledRule],
) -> Result<Audit> {
    let tree = workspace.change(Selection::All { head: None })?;
    let mut items = Vec::new();
    for path in &arguments.documents {
        // A document outside the repository keeps the name that it was given.
        let name =
            run::within(workspace, &tree, path).unwrap_or_else(|_| path.display().to_string());
        let read = || prose::read(&name, &decode(&run::read_input(path)?)).map_err(|e| anyhow!(e));
        items.extend(read().with_context(|| format!("cannot read {}", path.display()))?);
    }
    let context = draft::Context { sources: &rulebook.sources, rules, tree: &tree, drafter: None };
    let mut audit = match judge::Judge::seat(&rulebook.settings, &arguments.models)? {
        Some(judge) => {
            draft::with_model::audit(&items, &context, judge.author(), noticer_rulebook::GUIDE)?
        }
        None => Audit { rules: draft::audit(&items, &context), ..Audit::default() },
    };
    if let Some(folder) = &arguments.draft {
        drafts::write(folder, &mut audit.rules)?;
    }
    Ok(audit)
}
