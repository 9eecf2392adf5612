//! `noticer audit`: says which rules are mechanically detectable.

use anyhow::{Context, Result, anyhow};
use noticer_audit::model::{Audit, Entry};
use noticer_audit::{compiled, draft, prose};
use noticer_change::{Selection, Workspace, decode};
use noticer_compiler::CompiledRule;
use noticer_compiler::plan::Plans;

use crate::rulebook::{self, Rulebook};
use crate::{Exit, args, drafts, output, run};

pub fn audit(workspace: &Workspace, arguments: &args::Audit) -> Result<Exit> {
    let rulebook = Rulebook::find(workspace, &arguments.rules.paths)?;
    let mut rules = rulebook::sound(rulebook.compile())?;
    let are_given = !arguments.rules.paths.is_empty();
    let plans =
        rulebook.settings.select(Plans::from_iter(&rules), are_given, &arguments.rules.only)?;
    rules.retain(|compiled| plans.selected().any(|rule| rule.id == compiled.rule.id));
    let audit = match arguments.documents.is_empty() {
        true => of_rules(&rules),
        false => of_prose(workspace, arguments, &rulebook, &rules)?,
    };
    output::print(|out| writeln!(out, "{}", serde_json::to_string_pretty(&audit)?))?;
    Ok(if audit.gaps.is_empty() { Exit::Passed } else { Exit::Incomplete })
}

fn of_rules(rules: &[CompiledRule]) -> Audit {
    Audit { rules: rules.iter().map(compiled::entry).collect(), ..Audit::default() }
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
    let mut entries: Vec<Entry> = draft::audit(&items, &context);
    if let Some(folder) = &arguments.draft {
        drafts::write(folder, &mut entries)?;
    }
    Ok(Audit { rules: entries, ..Audit::default() })
}
