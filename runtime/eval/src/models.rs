//! `eval models`: how well each model decides the same leads.

use std::io;

use noticer_models::Model;
use noticer_report::Spending;
use serde::Serialize;

use crate::text::{cost, table};
use crate::{Answer, Jury, Measure, Rate, Sample};

#[derive(Serialize)]
pub struct Models {
    leads: usize,
    reference: Option<String>,
    models: Vec<Row>,
    gaps: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    model: String,
    answered: Rate,
    /// Of the labelled leads that it answered.
    accuracy: Rate,
    /// Of the leads that both it and the reference answered.
    agreement: Rate,
    spent: Spending,
}

pub fn measure(
    jury: &Jury,
    samples: &[Sample],
    models: &[Model],
    reference: Option<&Model>,
) -> io::Result<Models> {
    let labels: Vec<_> = Sample::cases(samples).into_iter().map(|(_, label)| label).collect();
    let (mut rows, mut gaps, mut standard) = (Vec::new(), Vec::new(), Vec::new());
    for (at, model) in reference.into_iter().chain(models).enumerate() {
        let answers = jury.ask(model, 0, samples)?;
        let votes: Vec<_> = answers.iter().map(Answer::confirms).collect();
        let against = |truth: &[Option<bool>]| {
            Rate::of(
                votes.iter().zip(truth).filter_map(|(vote, truth)| Some((*vote)? == (*truth)?)),
            )
        };
        rows.push(Row {
            model: model.name().to_owned(),
            answered: Rate::of(votes.iter().map(Option::is_some)),
            accuracy: against(&labels),
            agreement: against(&standard),
            spent: answers.iter().map(|answer| answer.spent).sum(),
        });
        gaps.extend(Answer::gaps(model, &answers));
        if at == 0 && reference.is_some() {
            standard = votes;
        }
    }
    let reference = reference.map(|model| model.name().to_owned());
    Ok(Models { leads: labels.len(), reference, models: rows, gaps })
}

impl Measure for Models {
    fn lines(&self) -> Vec<String> {
        let row = |row: &Row| {
            let is_reference = self.reference.as_ref() == Some(&row.model);
            let agreement =
                if is_reference { "reference".into() } else { row.agreement.to_string() };
            let (answered, accuracy) = (row.answered.to_string(), row.accuracy.to_string());
            vec![row.model.clone(), answered, accuracy, agreement, cost(&row.spent)]
        };
        table(&["Model", "Answered", "Accuracy", "Agreement", "Cost"], self.models.iter().map(row))
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }
}
