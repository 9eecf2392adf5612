//! Scans commits in parallel.

use std::collections::BTreeMap;

use noticer_change::{Change, ChangedFile, CommitReader, Error, Workspace};
use noticer_compiler::plan::Plans;
use noticer_report::{Finding, Gap, Report};
use noticer_scan::Memory;
use rayon::prelude::*;

use super::{Options, Progress, short};

pub struct Replay<'a> {
    pub workspace: &'a Workspace,
    pub plans: &'a Plans,
    options: &'a Options<'a>,
    /// One for each thread.
    readers: Vec<CommitReader>,
}

/// What the rules made of one commit.
pub struct Commit<'a> {
    pub id: &'a str,
    pub files: Vec<ChangedFile>,
    /// Of every tier, sorted by rule.
    pub matches: Vec<Finding>,
    /// The rule and the path of each allow comment that it added.
    pub allows: Vec<(String, String)>,
    /// By rule.
    pub tokens: BTreeMap<String, u64>,
    pub gaps: Vec<Gap>,
}

impl Commit<'_> {
    pub fn matches_of(&self, rule: &str) -> impl Iterator<Item = &Finding> {
        let start = self.matches.partition_point(|found| *found.rule < *rule);
        self.matches[start..].iter().take_while(move |found| found.rule == rule)
    }
}

impl<'a> Replay<'a> {
    pub fn new(
        workspace: &'a Workspace,
        plans: &'a Plans,
        options: &'a Options<'a>,
    ) -> Result<Self, Error> {
        let readers = (0..rayon::current_num_threads()).map(|_| workspace.commit_reader());
        Ok(Replay { workspace, plans, options, readers: readers.collect::<Result<_, _>>()? })
    }

    /// Those that can be read, in their order.
    pub fn all<'c>(&self, ids: &'c [String], gaps: &mut Vec<String>) -> Vec<Commit<'c>> {
        let scan = |id: &'c String, change, memory: &Memory| self.scan(id, change, memory);
        self.each("Replaying", self.plans, Vec::from_iter(ids), |id| id, scan, gaps)
    }

    /// Does `work` on the commit of each job. A thread takes neighbours, which share files and trees.
    pub fn each<J: Send, T: Send>(
        &self,
        stage: &'static str,
        plans: &Plans,
        jobs: Vec<J>,
        id_of: impl Fn(&J) -> &str + Sync,
        work: impl Fn(J, Change, &Memory) -> T + Sync,
        gaps: &mut Vec<String>,
    ) -> Vec<T> {
        let memories: Vec<_> = self.readers.iter().map(|_| Memory::new(plans)).collect();
        (self.options.progress)(Progress::Began(stage, jobs.len()));
        let attempt = |job: J| {
            let thread = rayon::current_thread_index().unwrap_or(0);
            let change = self.readers[thread]
                .change(id_of(&job))
                .map_err(|why| format!("commit {} cannot be read: {why}", short(id_of(&job))));
            let done = change.map(|change| work(job, change, &memories[thread]));
            (self.options.progress)(Progress::Advanced);
            done
        };
        let attempts: Vec<_> = jobs.into_par_iter().with_max_len(8).map(attempt).collect();
        attempts.into_iter().filter_map(|done| done.map_err(|gap| gaps.push(gap)).ok()).collect()
    }

    fn scan<'c>(&self, id: &'c str, change: Change, memory: &Memory) -> Commit<'c> {
        let options =
            noticer_scan::Options { dossiers: true, memory: Some(memory), ..Default::default() };
        let mut report = noticer_scan::scan(self.plans, &change, &options);
        Commit {
            id,
            files: change.files,
            allows: report
                .rules
                .new_allows
                .drain(..)
                .map(|allow| (allow.rule, allow.path))
                .collect(),
            tokens: noticer_judge::estimate(&report, self.options.precedents),
            gaps: std::mem::take(&mut report.gaps),
            matches: matches(report),
        }
    }
}

/// All of them, sorted by rule, and without the dossiers that would fill the memory.
pub fn matches(report: Report) -> Vec<Finding> {
    let all = report.findings.into_iter().chain(report.leads).chain(report.shadow);
    let mut all: Vec<_> = all.map(|found| Finding { dossier: None, ..found }).collect();
    all.sort_by(|a, b| a.rule.cmp(&b.rule));
    all
}
