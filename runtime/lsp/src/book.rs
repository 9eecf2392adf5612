//! Rule files that are compiled together, and what is known of them from the last edit.

use std::collections::HashMap;

use miette::Diagnostic as _;
use noticer_compiler::{CompiledRule, Compiler, Diagnostic, Source};
use noticer_scan::{Flaw, flaws};
use rayon::prelude::*;
use serde_json::Value;

use crate::text::{Level, Text};

#[derive(Default)]
pub struct Book {
    pub compiler: Compiler,
    pub sources: Vec<Source>,
    rules: Vec<CompiledRule>,
    problems: Vec<Diagnostic>,
    /// By file and id. A rule stays while it is broken, since an open quote can break all below it.
    tested: HashMap<(String, String), (CompiledRule, Vec<Flaw>)>,
}

impl Book {
    pub fn compile(&mut self, sources: Vec<Source>) {
        let compilation = self.compiler.compile_team(&sources);
        (self.sources, self.rules, self.problems) =
            (sources, compilation.rules, compilation.diagnostics);
    }

    /// The errors of one file, and its examples that fail. Asked once after each compilation.
    pub fn diagnostics(&mut self, name: &str, text: &Text) -> Vec<Value> {
        let with_help = |message: String, help: Option<String>| match help {
            Some(help) => format!("{message}\nhelp: {help}"),
            None => message,
        };
        let problems = self.problems.iter().filter(|problem| problem.file.name() == name);
        let mut diagnostics = Vec::from_iter(problems.map(|problem| {
            let level = if problem.is_error() { Level::Error } else { Level::Warning };
            let code = problem.code().map(|code| code.to_string()).unwrap_or_default();
            let message = with_help(problem.to_string(), problem.help().map(|it| it.to_string()));
            text.diagnostic(problem.range.clone(), level, &code, &message)
        }));
        let rules = self.rules.extract_if(.., |compiled| compiled.source.name == name);
        let rules = Vec::from_iter(rules.map(|compiled| {
            let key = (name.to_owned(), compiled.rule.id.clone());
            let known = self.tested.remove(&key).filter(|(old, _)| old.tests_like(&compiled));
            (key, compiled, known.map(|(_, flaws)| flaws))
        }));
        let tested: Vec<_> = (rules.into_par_iter())
            .map(|(key, compiled, known)| {
                (key, known.unwrap_or_else(|| flaws(&compiled)), compiled)
            })
            .collect();
        for (key, flaws, compiled) in tested {
            diagnostics.extend(flaws.iter().map(|flaw| {
                let found = flaw.found.as_ref().map(|found| {
                    format!("it matches at line {}: {}", found.region.line, found.excerpt.text)
                });
                let message = with_help(flaw.message.clone(), flaw.help.clone().or(found));
                text.diagnostic(flaw.range(&compiled), Level::Error, flaw.code, &message)
            }));
            self.tested.insert(key, (compiled, flaws));
        }
        diagnostics
    }
}
