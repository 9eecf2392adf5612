//! What leads would cost, with no model at hand.

use std::collections::BTreeMap;

use noticer_report::{Report, Spending};

use crate::case::{Case, Precedents};
use crate::prompt;

/// By rule, the tokens of one vote on each lead that has a dossier. Leads share a call's cost.
pub fn estimate(report: &Report, precedents: &Precedents) -> BTreeMap<String, u64> {
    let mut by_rule = BTreeMap::new();
    let known = Case::neighbours(&report.findings, &report.leads);
    for leads in [&report.leads, &report.shadow] {
        let cases = leads.iter().filter_map(|lead| {
            Case::new(lead, precedents, known.get(&*lead.path).map_or(&[], Vec::as_slice))
        });
        let cases: Vec<_> = cases.collect();
        let cases: Vec<_> = cases.iter().collect();
        for batch in prompt::batches(&cases, (0..cases.len()).collect()) {
            let batch: Vec<_> = batch.into_iter().map(|at| cases[at]).collect();
            let (input_tokens, output_tokens) =
                prompt::usual_tokens(&prompt::rules(&batch), &prompt::question(&batch), batch.len());
            let whole = Spending { input_tokens, output_tokens, ..Spending::default() };
            for (index, case) in batch.iter().enumerate() {
                *by_rule.entry(case.lead.rule.clone()).or_default() +=
                    whole.share(index, batch.len()).tokens();
            }
        }
    }
    by_rule
}
