//! What leads would cost, with no model at hand.

use std::collections::BTreeMap;

use noticer_models::estimate_tokens;
use noticer_report::{Report, Spending};

use crate::case::{Case, Precedents};
use crate::prompt;

pub const USUAL_VERDICT_TOKENS: u64 = 100;

pub fn input_tokens(prefix: &[&str], question: &str, schema: &str) -> u64 {
    prefix.iter().copied().chain([question, schema]).map(estimate_tokens).sum()
}

/// By rule, the tokens of one vote on each lead that has a dossier. Leads share a call's cost.
pub fn estimate(report: &Report, precedents: &Precedents) -> BTreeMap<String, u64> {
    let (mut by_rule, schema) = (BTreeMap::new(), prompt::schema().to_string());
    let known = Case::neighbours(&report.findings, &report.leads);
    for leads in [&report.leads, &report.shadow] {
        let cases = leads.iter().filter_map(|lead| {
            Case::new(lead, precedents, known.get(&*lead.path).map_or(&[], Vec::as_slice))
        });
        let cases: Vec<_> = cases.collect();
        let cases: Vec<_> = cases.iter().collect();
        for batch in prompt::batches(&cases, (0..cases.len()).collect()) {
            let batch: Vec<_> = batch.into_iter().map(|at| cases[at]).collect();
            let prefix = [prompt::INSTRUCTIONS, &prompt::rules(&batch)];
            let whole = Spending {
                input_tokens: input_tokens(&prefix, &prompt::question(&batch), &schema),
                output_tokens: USUAL_VERDICT_TOKENS * batch.len() as u64,
                ..Spending::default()
            };
            for (index, case) in batch.iter().enumerate() {
                *by_rule.entry(case.lead.rule.clone()).or_default() +=
                    whole.share(index, batch.len()).tokens();
            }
        }
    }
    by_rule
}
