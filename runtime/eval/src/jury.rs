//! Puts a frozen set of leads to models, and saves each answer with what it cost.
//!
//! The vote cache would not do: it keeps neither costs nor invalid replies, and both are measured.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use noticer_judge::{Ballot, Case, Precedents, Session};
use noticer_models::Model;
use noticer_report::{Finding, Spending, counted};
use serde::{Deserialize, Serialize};

use crate::Record;
use crate::record::identity;

/// Leads of one change. Only they may share a call, since another change has other code at a path.
#[derive(Default)]
pub struct Sample {
    pub leads: Vec<Finding>,
    /// What a lens is told is already reported.
    pub certain: Vec<Finding>,
    pub precedents: Precedents,
    /// Whether the leads should be confirmed, if that is known.
    pub label: Option<bool>,
}

impl Sample {
    /// A lead that several records show with the same code is taken once.
    pub fn of_records(records: Vec<Record>) -> Vec<Sample> {
        let mut seen = HashSet::new();
        let mut is_new = |lead: &Finding| {
            let lines = lead.dossier.iter().flat_map(|dossier| &dossier.site.lines);
            let code: Vec<_> = lines.map(|line| &line.text).collect();
            seen.insert(serde_json::json!([identity(lead), code]).to_string())
        };
        let sample = |Record { mut leads, precedents, report, .. }| {
            leads.retain(&mut is_new);
            let certain = report.findings.into_iter().filter(|it| it.verdict.is_none()).collect();
            Sample { leads, certain, precedents, label: None }
        };
        records.into_iter().map(sample).collect()
    }

    /// Each lead that has a dossier, in the order in which a jury answers, with its label.
    pub fn cases(samples: &[Sample]) -> Vec<(Case<'_>, Option<bool>)> {
        let labelled = |(cases, label): (Vec<_>, _)| cases.into_iter().map(move |it| (it, label));
        Sample::calls(samples).into_iter().flat_map(labelled).collect()
    }

    /// The cases of each file of each sample.
    fn calls(samples: &[Sample]) -> Vec<(Vec<Case<'_>>, Option<bool>)> {
        let mut calls = Vec::new();
        for sample in samples {
            let neighbours = Case::neighbours(&sample.certain, &sample.leads);
            let mut by_file: BTreeMap<&str, Vec<Case>> = BTreeMap::new();
            for lead in &sample.leads {
                let near = neighbours.get(lead.path.as_str()).map_or(&[][..], Vec::as_slice);
                let case = Case::new(lead, &sample.precedents, near);
                by_file.entry(&lead.path).or_default().extend(case);
            }
            calls.extend(by_file.into_values().map(|cases| (cases, sample.label)));
        }
        calls
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub ballot: Ballot,
    pub spent: Spending,
}

impl Answer {
    pub fn confirms(&self) -> Option<bool> {
        self.ballot.as_ref().ok().map(|vote| vote.confirmed)
    }

    /// One line for each reason why a model gave no valid vote.
    pub fn gaps<'a>(model: &Model, answers: impl IntoIterator<Item = &'a Answer>) -> Vec<String> {
        let mut reasons: BTreeMap<&String, usize> = BTreeMap::new();
        for why in answers.into_iter().filter_map(|answer| answer.ballot.as_ref().err()) {
            *reasons.entry(why).or_default() += 1;
        }
        let name = model.name();
        let gap = |(why, leads)| format!("{name} left {} undecided: {why}", counted(leads, "lead"));
        reasons.into_iter().map(gap).collect()
    }
}

pub struct Jury {
    /// With no vote cache.
    pub session: Session,
    /// Where answers are saved, one file for each.
    pub folder: Option<PathBuf>,
}

impl Jury {
    /// One answer for each of [`Sample::cases`].
    pub fn ask(&self, model: &Model, look: usize, samples: &[Sample]) -> io::Result<Vec<Answer>> {
        self.folder.iter().try_for_each(std::fs::create_dir_all)?;
        let calls = Sample::calls(samples);
        let (queue, done) = (Mutex::new(calls.iter().enumerate()), Mutex::new(BTreeMap::new()));
        let work = || {
            for (at, (cases, _)) in std::iter::from_fn(|| queue.lock().unwrap().next()) {
                let answers = self.answers(model, look, cases);
                done.lock().unwrap().insert(at, answers);
            }
        };
        std::thread::scope(|scope| (0..model.concurrency()).for_each(|_| _ = scope.spawn(work)));
        let answers: io::Result<Vec<_>> = done.into_inner().unwrap().into_values().collect();
        Ok(answers?.concat())
    }

    fn answers(&self, model: &Model, look: usize, cases: &[Case]) -> io::Result<Vec<Answer>> {
        let path = |case: &Case| {
            Some(self.folder.as_ref()?.join(format!("{:032x}.json", case.key(model, look))))
        };
        let saved = |case| serde_json::from_slice(&std::fs::read(path(case)?).ok()?).ok();
        let mut answers: Vec<Option<Answer>> = cases.iter().map(saved).collect();
        let (places, open): (Vec<usize>, Vec<&Case>) =
            cases.iter().enumerate().filter(|(at, _)| answers[*at].is_none()).unzip();
        for (at, bill) in places.into_iter().zip(self.session.bill(model, look, &open)) {
            let bytes = serde_json::to_vec(&Answer { ballot: bill.ballot, spent: bill.spent })?;
            if let Some((folder, path)) = self.folder.as_ref().zip(path(&cases[at]))
                && !bill.was_interrupted
            {
                let mut file = tempfile::NamedTempFile::new_in(folder)?;
                file.write_all(&bytes)?;
                file.persist(path)?;
            }
            // Read back, so that a cost has the very digits that a later run will see.
            answers[at] = Some(serde_json::from_slice(&bytes)?);
        }
        Ok(answers.into_iter().flatten().collect())
    }
}
