//! Takes a report's leads up the ladder, and files each by its outcome.

use std::collections::HashMap;

use noticer_grammar::Tier;
use noticer_models::{Model, estimate_tokens};
use noticer_report::{Citation, Excerpt, Finding, Gap, Region, Report, Verdict};
use xxhash_rust::xxh3::xxh3_128;

use crate::case::{Case, Precedents};
use crate::ladder::{Ballot, Ladder, Outcome};
use crate::poll::{ONLY_ESTIMATES, Session, was_declined};
use crate::{prompt, reply};

pub struct Seats {
    pub screen: Model,
    /// The deep model, or the members of a panel. There is at least one.
    pub deep: Vec<Model>,
    pub ladder: Ladder,
}

impl Seats {
    pub fn has_other_model(&self) -> bool {
        self.deep.iter().any(|deep| deep.identity() != self.screen.identity())
    }

    /// Each member of the deep seat, and how often the same model has looked before it.
    pub fn deep_looks(&self) -> impl Iterator<Item = (&Model, usize)> {
        self.deep.iter().enumerate().map(|(seat, model)| {
            let earlier = std::iter::once(&self.screen).chain(&self.deep[..seat]);
            (model, earlier.filter(|other| other.identity() == model.identity()).count())
        })
    }
}

#[derive(Clone, Default)]
struct Ballots {
    screen: Option<Ballot>,
    deep: Vec<Ballot>,
}

/// Each lead becomes findings, is dismissed, or stays with a gap. Shadow leads stay where they are.
pub fn judge(report: &mut Report, precedents: &Precedents, seats: &Seats, session: &Session) {
    let (leads, shadow) = (std::mem::take(&mut report.leads), std::mem::take(&mut report.shadow));
    let by_file = Case::neighbours(&report.findings, &leads);
    let [lead_ballots, shadow_ballots] = [&leads, &shadow].map(|list| {
        let cases: Vec<_> = list
            .iter()
            .map(|lead| {
                let neighbours = by_file.get(lead.path.as_str()).map_or(&[][..], Vec::as_slice);
                Case::new(lead, precedents, neighbours).filter(|_| lead.tier != Tier::Mechanical)
            })
            .collect();
        climb(&cases, seats, session)
    });

    let mut estimated = Vec::new();
    for (lead, ballots) in leads.into_iter().zip(lead_ballots) {
        let (path, line, rule) = (lead.path.clone(), Some(lead.region.line), lead.rule.clone());
        match decide(lead, &ballots, seats.ladder) {
            (Ok(true), findings) => report.findings.extend(findings),
            (Ok(false), lead) => report.dismissed.extend(lead),
            (Err(why), lead) => {
                let reason = format!("a lead of `{rule}` is undecided: {why}");
                let gaps = if why == ONLY_ESTIMATES { &mut estimated } else { &mut report.gaps };
                gaps.push(Gap { path, line, reason });
                report.leads.extend(lead);
            }
        }
    }
    // One gap is enough to keep an estimate from looking like a pass.
    let reason = format!("{ONLY_ESTIMATES}, so no lead was put to a model");
    report.gaps.extend(estimated.into_iter().min().map(|first| Gap { reason, ..first }));
    for (lead, ballots) in shadow.into_iter().zip(shadow_ballots) {
        report.shadow.extend(decide(lead, &ballots, seats.ladder).1);
    }
    report.findings.sort_by(|a, b| (&a.path, a.region.line).cmp(&(&b.path, b.region.line)));
    report.gaps.sort();
    report.complete = report.gaps.is_empty();
    report.usage = session.usage();
}

fn climb(cases: &[Option<Case>], seats: &Seats, session: &Session) -> Vec<Ballots> {
    let mut all = vec![Ballots::default(); cases.len()];
    let mut open: Vec<(usize, &Case)> =
        cases.iter().enumerate().filter_map(|(at, case)| Some((at, case.as_ref()?))).collect();
    open.sort_by_key(|(_, case)| std::cmp::Reverse(case.lead.severity));
    // When the budget may run out, severe leads finish before milder ones start, though fewer share a call.
    let weight: u64 =
        open.iter().map(|(_, case)| estimate_tokens(&prompt::question(&[case])) + 1_000).sum();
    let is_ample = weight * (1 + seats.deep.len() as u64) < session.budget.left();
    let has_other_model = seats.has_other_model();
    // A lead that the screen once declined keeps the deep seat's verdict, and is not offered again.
    let went_past_screen = |case: &Case| {
        has_other_model
            && seats.deep_looks().all(|(model, look)| session.remembers(model, look, case))
            && !session.remembers(&seats.screen, 0, case)
    };
    let is_screened = |case: &Case| seats.ladder.screens(case.lead) && !went_past_screen(case);
    for group in open.chunk_by(|a, b| is_ample || a.1.lead.severity == b.1.lead.severity) {
        let (places, screened): (Vec<usize>, Vec<&Case>) =
            group.iter().copied().filter(|(_, case)| is_screened(case)).unzip();
        for (at, ballot) in places.into_iter().zip(session.poll(&seats.screen, 0, &screened)) {
            all[at].screen = Some(ballot);
        }
        let escalates = |&(at, case): &(usize, &Case)| {
            let (severity, screen) = (case.lead.severity, all[at].screen.as_ref());
            seats.ladder.outcome(severity, screen, &[]) == Outcome::Escalate
                || has_other_model && screen.is_some_and(was_declined)
                || session.only_estimates && !seats.ladder.has_shortcut(severity)
        };
        let (places, doubted): (Vec<usize>, Vec<&Case>) =
            group.iter().copied().filter(escalates).unzip();
        for (model, look) in seats.deep_looks() {
            for (&at, ballot) in places.iter().zip(session.poll(model, look, &doubted)) {
                all[at].deep.push(ballot);
            }
        }
    }
    all
}

/// Whether the lead is confirmed, and what stands for it in the report.
fn decide(
    mut lead: Finding,
    ballots: &Ballots,
    ladder: Ladder,
) -> (Result<bool, String>, Vec<Finding>) {
    let is_lens = lead.dossier.take().is_some_and(|dossier| dossier.is_lens);
    let votes: Vec<_> = ballots.screen.iter().chain(&ballots.deep).flatten().cloned().collect();
    let vote = match ladder.outcome(lead.severity, ballots.screen.as_ref(), &ballots.deep) {
        Outcome::Decided(vote) => vote,
        Outcome::Escalate => return (Err("it has no context to show".into()), vec![lead]),
        Outcome::Undecided(why) => {
            lead.verdict = (!votes.is_empty()).then(|| Verdict { votes, ..Verdict::default() });
            return (Err(why), vec![lead]);
        }
    };
    let (explanation, evidence) = (vote.explanation.clone(), vote.evidence.clone());
    lead.verdict = Some(Verdict { explanation, evidence, votes });
    let findings =
        if is_lens && vote.confirmed { sightings(&lead, &vote.evidence) } else { vec![lead] };
    (Ok(vote.confirmed), findings)
}

/// Each citation of a lens is a finding of its own.
fn sightings(lens: &Finding, evidence: &[Citation]) -> Vec<Finding> {
    let mut cited: Vec<_> = evidence.iter().collect();
    cited.sort_by_key(|citation| (citation.side, citation.line, &citation.message));
    cited.dedup();
    let mut twins: HashMap<String, u32> = HashMap::new();
    let finding = |citation: &Citation| {
        let text = citation.code.lines().next().unwrap_or_default();
        let width = |text: &str| text.chars().count() as u32;
        let code = reply::squeezed(text);
        let ordinal = twins.entry(code.clone()).and_modify(|count| *count += 1).or_default();
        let identity = format!("{} {ordinal} {code}", lens.fingerprint);
        let message = if citation.message.is_empty() { &lens.message } else { &citation.message };
        Finding {
            side: citation.side,
            region: Region {
                line: citation.line,
                column: 1 + width(text) - width(text.trim_start()),
                end_line: citation.line,
                end_column: 1 + width(text.trim_end()),
            },
            message: message.clone(),
            fingerprint: format!("{:032x}", xxh3_128(identity.as_bytes())),
            fix: None,
            excerpt: Excerpt { column: 1, text: text.to_owned(), byte_columns: None },
            verdict: lens
                .verdict
                .clone()
                .map(|all| Verdict { evidence: vec![citation.clone()], ..all }),
            ..lens.clone()
        }
    };
    cited.into_iter().map(finding).collect()
}
