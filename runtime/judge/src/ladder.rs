//! What votes settle. These are pure functions, so recorded votes can be replayed.

use noticer_grammar::{Severity, Tier};
use noticer_report::{Finding, Vote};

/// A vote, or why there is none.
pub type Ballot = Result<Vote, String>;

/// Which confident answers of the screening model stand.
#[derive(Clone, Copy, Debug)]
pub struct Ladder {
    pub trust_confirmations: bool,
    pub trust_dismissals: bool,
}

#[derive(Debug, PartialEq)]
pub enum Outcome<'a> {
    Decided(&'a Vote),
    /// The deep seat has yet to vote.
    Escalate,
    Undecided(String),
}

impl Ladder {
    pub fn screens(&self, lead: &Finding) -> bool {
        lead.tier != Tier::JudgmentDeep
    }

    /// `deep` has one ballot for each member of the deep seat, once it has been asked.
    pub fn outcome<'a>(
        &self,
        severity: Severity,
        screen: Option<&'a Ballot>,
        deep: &'a [Ballot],
    ) -> Outcome<'a> {
        match screen {
            _ if !deep.is_empty() => majority(deep),
            Some(Err(why)) => Outcome::Undecided(why.clone()),
            Some(Ok(vote)) if self.has_shortcut(severity) && self.trusts(vote) => {
                Outcome::Decided(vote)
            }
            _ => Outcome::Escalate,
        }
    }

    /// Whether some answer of the screening model would stand.
    pub(crate) fn has_shortcut(&self, severity: Severity) -> bool {
        severity < Severity::Error && (self.trust_confirmations || self.trust_dismissals)
    }

    fn trusts(&self, vote: &Vote) -> bool {
        vote.confident
            && if vote.confirmed { self.trust_confirmations } else { self.trust_dismissals }
    }
}

/// More than half of all members must agree, counting those who gave no valid vote.
fn majority(ballots: &[Ballot]) -> Outcome<'_> {
    let votes = || ballots.iter().flatten();
    let allies = |vote: &Vote| votes().filter(|other| other.confirmed == vote.confirmed).count();
    match votes().find(|vote| 2 * allies(vote) > ballots.len()) {
        Some(vote) => Outcome::Decided(vote),
        None => Outcome::Undecided(
            ballots
                .iter()
                .find_map(|ballot| ballot.clone().err())
                .unwrap_or("the panel tied".into()),
        ),
    }
}
