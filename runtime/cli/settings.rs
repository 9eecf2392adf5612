//! `noticer.toml`: which rules run, how severe they are, and which files they skip.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use noticer_compiler::closest;
use noticer_compiler::plan::{Globs, Plans, Rule};
use noticer_grammar::Severity;
use noticer_report::Mode;
use noticer_rulebook::{FILES, File, Role};
use serde::Deserialize;

pub const FILE_NAME: &str = "noticer.toml";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub mode: Mode,
    exclude: Vec<String>,
    rules: Selection,
    severity: BTreeMap<String, Severity>,
    pub judge: crate::judge::Settings,
    pub eval: noticer_eval::compare::Bars,
    pub models: BTreeMap<String, noticer_models::Tuning>,
}

/// Each list takes rules and groups. A rule that is named beats its group.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Selection {
    /// Whether the default groups run.
    builtin: bool,
    enable: Vec<String>,
    disable: Vec<String>,
    /// Of the rules that run, those that are only recorded.
    shadow: Vec<String>,
}

impl Default for Selection {
    fn default() -> Self {
        Selection { builtin: true, enable: Vec::new(), disable: Vec::new(), shadow: Vec::new() }
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Settings> {
        toml::from_str(text).with_context(|| format!("{FILE_NAME} is not valid"))
    }

    /// The plans to run. Rules that `are_given` by path all run, and the settings may name others.
    pub fn select(&self, mut plans: Plans, are_given: bool, only: &[String]) -> Result<Plans> {
        let ids = || plans.rules.iter().map(|rule| rule.id.as_str());
        if !are_given {
            let groups =
                FILES.iter().filter(|file| file.role != Role::Vocabulary).map(|group| group.name);
            let place = || format!("{FILE_NAME} is not valid");
            let Selection { enable, disable, shadow, .. } = &self.rules;
            require_known(enable.iter().chain(disable).chain(shadow), ids().chain(groups))
                .with_context(place)?;
            require_known(self.severity.keys(), ids()).with_context(place)?;
        }
        require_known(only, ids())?;
        plans.narrow(|rule| match only {
            [] if are_given => rule.builtin.is_none(),
            [] => self.enables(rule),
            _ => only.contains(&rule.id),
        });
        if plans.selected().next().is_none() {
            bail!("there are no rules to run");
        }
        for rule in &mut plans.rules {
            rule.severity = self.severity.get(&rule.id).copied().unwrap_or(rule.severity);
            let group = rule.builtin.as_deref().and_then(noticer_rulebook::group);
            let names = |name: &String| *name == rule.id || group.is_some_and(|it| it.name == name);
            rule.shadow |= self.rules.shadow.iter().any(names);
        }
        plans.exclude = Globs::default();
        for glob in &self.exclude {
            plans.exclude.push(glob).map_err(|why| {
                anyhow!("{FILE_NAME} is not valid: the glob {glob:?} under `exclude`: {why}")
            })?;
        }
        Ok(plans)
    }

    pub fn enables(&self, rule: &Rule) -> bool {
        let choice = |name: &str| {
            let lists = |list: &[String]| list.iter().any(|listed| listed == name);
            lists(&self.rules.disable)
                .then_some(false)
                .or(lists(&self.rules.enable).then_some(true))
        };
        let by_group = |group: &File| {
            choice(group.name).unwrap_or(group.role == Role::Default && self.rules.builtin)
        };
        choice(&rule.id).unwrap_or_else(|| {
            rule.builtin.as_deref().and_then(noticer_rulebook::group).is_none_or(by_group)
        })
    }
}

pub fn require_known<'a, 'b>(
    names: impl IntoIterator<Item = &'a String>,
    known: impl Iterator<Item = &'b str> + Clone,
) -> Result<()> {
    let Some(name) = names.into_iter().find(|name| !known.clone().any(|known| known == *name))
    else {
        return Ok(());
    };
    let hint =
        closest(name, known).map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
    bail!("there is no rule `{name}`{hint}")
}
