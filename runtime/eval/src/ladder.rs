//! `eval ladder`: gets every vote on every lead, and replays each ladder on them.

use std::io;

use noticer_judge::{Ballot, Ladder, Outcome, Seats, was_declined};
use noticer_report::{Finding, Spending};
use serde::Serialize;

use crate::text::{cost, table};
use crate::{Answer, Jury, Measure, Rate, Sample};

const CONFIRMING: Ladder = Ladder { trust_confirmations: true, trust_dismissals: false };
const DISMISSING: Ladder = Ladder { trust_confirmations: false, trust_dismissals: true };
const SYMMETRIC: Ladder = Ladder { trust_confirmations: true, trust_dismissals: true };

#[derive(Serialize)]
pub struct Ladders {
    leads: usize,
    shortcuts: [Shortcut; 2],
    ladders: [Row; 4],
    gaps: Vec<String>,
}

#[derive(Serialize)]
struct Shortcut {
    shortcut: &'static str,
    fires: Rate,
    /// Of the leads where it fires and the panel decided.
    panel_agrees: Rate,
}

#[derive(Serialize)]
struct Row {
    ladder: &'static str,
    escalated: Rate,
    /// Of the leads that the panel decided.
    agreement: Rate,
    /// Of the leads that the panel confirmed.
    recall: Rate,
    spent: Spending,
}

/// One lead with all its votes.
struct Trial<'a> {
    lead: &'a Finding,
    screen: Option<Answer>,
    /// The screen would not take it, and the deep seat holds another model.
    is_passed_on: bool,
    panel: Option<bool>,
    panel_spent: Spending,
}

impl Trial<'_> {
    /// What the ladder makes of the lead without the panel; `None` if it goes on to the panel.
    fn settled(&self, ladder: Option<Ladder>) -> Option<Option<bool>> {
        let screen = self.screen.as_ref().filter(|_| !self.is_passed_on)?;
        match ladder?.outcome(self.lead.severity, Some(&screen.ballot), &[]) {
            Outcome::Escalate => None,
            outcome => Some(confirms(&outcome)),
        }
    }
}

fn confirms(outcome: &Outcome) -> Option<bool> {
    if let Outcome::Decided(vote) = outcome { Some(vote.confirmed) } else { None }
}

pub fn measure(jury: &Jury, samples: &[Sample], seats: &Seats) -> io::Result<Ladders> {
    let screened = |sample: &Sample| Sample {
        leads: sample.leads.iter().filter(|lead| SYMMETRIC.screens(lead)).cloned().collect(),
        certain: sample.certain.clone(),
        precedents: sample.precedents.clone(),
        label: None,
    };
    let screen = jury.ask(&seats.screen, 0, &samples.iter().map(screened).collect::<Vec<_>>())?;
    let (mut gaps, mut members) = (Answer::gaps(&seats.screen, &screen), Vec::new());
    for (model, look) in seats.deep_looks() {
        let answers = jury.ask(model, look, samples)?;
        gaps.extend(Answer::gaps(model, &answers));
        members.push(answers);
    }
    let (mut screen, mut trials, mut ties) = (screen.into_iter(), Vec::new(), 0);
    for (at, (case, _)) in Sample::cases(samples).into_iter().enumerate() {
        let ballots: Vec<Ballot> = members.iter().map(|all| all[at].ballot.clone()).collect();
        let screen = if SYMMETRIC.screens(case.lead) { screen.next() } else { None };
        let is_declined = screen.as_ref().is_some_and(|answer| was_declined(&answer.ballot));
        let panel = confirms(&SYMMETRIC.outcome(case.lead.severity, None, &ballots));
        ties += usize::from(panel.is_none() && ballots.iter().all(Result::is_ok));
        trials.push(Trial {
            lead: case.lead,
            screen,
            is_passed_on: is_declined && seats.has_other_model(),
            panel,
            panel_spent: members.iter().map(|all| all[at].spent).sum(),
        });
    }
    gaps.extend((ties > 0).then(|| format!("the panel tied on {ties} of the leads")));
    let shortcuts = [("confident confirmation", CONFIRMING), ("confident dismissal", DISMISSING)];
    let ladders = [
        ("full", None),
        ("one-sided, confirming", Some(CONFIRMING)),
        ("one-sided, dismissing", Some(DISMISSING)),
        ("symmetric", Some(SYMMETRIC)),
    ];
    Ok(Ladders {
        leads: trials.len(),
        shortcuts: shortcuts.map(|(name, ladder)| shortcut(name, ladder, &trials)),
        ladders: ladders.map(|(name, ladder)| replay(name, ladder, &trials)),
        gaps,
    })
}

fn shortcut(name: &'static str, ladder: Ladder, trials: &[Trial]) -> Shortcut {
    let verdict = |trial: &Trial| trial.settled(Some(ladder)).flatten();
    Shortcut {
        shortcut: name,
        fires: Rate::of(trials.iter().map(|trial| verdict(trial).is_some())),
        panel_agrees: Rate::of(trials.iter().filter_map(|it| Some(verdict(it)? == it.panel?))),
    }
}

/// With no ladder there is no screen, and the panel decides everything.
fn replay(name: &'static str, ladder: Option<Ladder>, trials: &[Trial]) -> Row {
    let escalates = |trial: &Trial| trial.settled(ladder).is_none();
    let agrees = |trial: &Trial| trial.settled(ladder).is_none_or(|early| early == trial.panel);
    let screens = trials.iter().filter_map(|trial| Some(ladder.and(trial.screen.as_ref())?.spent));
    let panels = trials.iter().filter(|trial| escalates(trial)).map(|trial| trial.panel_spent);
    Row {
        ladder: name,
        escalated: Rate::of(trials.iter().map(escalates)),
        agreement: Rate::of(trials.iter().filter(|trial| trial.panel.is_some()).map(agrees)),
        recall: Rate::of(trials.iter().filter(|trial| trial.panel == Some(true)).map(agrees)),
        spent: screens.chain(panels).sum(),
    }
}

impl Measure for Ladders {
    fn lines(&self) -> Vec<String> {
        let shortcut = |it: &Shortcut| {
            vec![it.shortcut.to_owned(), it.fires.to_string(), it.panel_agrees.to_string()]
        };
        let ladder = |it: &Row| {
            let [escalated, agreement, recall] =
                [it.escalated, it.agreement, it.recall].map(|rate| rate.to_string());
            vec![it.ladder.to_owned(), escalated, agreement, recall, cost(&it.spent)]
        };
        let titles = ["Ladder", "Escalated", "Agreement", "Recall", "Cost"];
        [
            table(&["Shortcut", "Fires", "Panel agrees"], self.shortcuts.iter().map(shortcut)),
            table(&titles, self.ladders.iter().map(ladder)),
        ]
        .concat()
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }
}
