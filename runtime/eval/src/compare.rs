//! `eval compare`: what a candidate review loses and gains against a reference.

use noticer_report::{Remarks, Report, Side, Spending, Usage};
use serde::{Deserialize, Serialize};

use crate::text::{cost, table};
use crate::{Measure, Rate, pairing};

/// The `[eval]` table of `noticer.toml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Bars {
    min_recall: Option<Share>,
    min_precision: Option<Share>,
    max_cost_ratio: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(share: f64) -> Result<Share, Self::Error> {
        (0.0..=1.0).contains(&share).then_some(Share(share)).ok_or("it must be from 0 to 1")
    }
}

/// A finding of any reviewer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Claim {
    pub path: String,
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
    pub rule: String,
    pub message: String,
    /// What the blind judge said of its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<bool>,
}

/// One reviewer's findings on one change.
#[derive(Default)]
pub struct Review {
    /// A record's, which need not be a commit.
    pub head: Option<String>,
    pub commit: Option<String>,
    pub claims: Vec<Claim>,
    pub usage: Option<Usage>,
    pub gaps: Vec<String>,
}

impl From<Report> for Review {
    fn from(report: Report) -> Review {
        let claims = report.findings.into_iter().map(|finding| Claim {
            path: finding.path,
            side: finding.side,
            line: finding.region.line,
            end_line: finding.region.end_line.max(finding.region.line),
            rule: finding.rule,
            message: finding.message,
            confirmed: None,
        });
        let mut gaps: Vec<_> =
            report.gaps.iter().map(|gap| format!("{}: {}", gap.path, gap.reason)).collect();
        if !report.complete && gaps.is_empty() {
            gaps.push("its report is marked incomplete".to_owned());
        }
        let (head, commit) = (report.head.clone(), report.head);
        Review { head, commit, claims: claims.collect(), usage: Some(report.usage), gaps }
    }
}

impl From<Remarks> for Review {
    fn from(remarks: Remarks) -> Review {
        // SARIF has this level for results that allege no problem.
        let findings = remarks.results.into_iter().filter(|remark| remark.level != "none");
        let claims = findings.map(|remark| Claim {
            path: remark.path,
            side: Side::Head,
            line: remark.span.map_or(1, |span| span.line),
            end_line: remark.span.map_or(1, |span| span.end_line),
            rule: remark.name,
            message: remark.message,
            confirmed: None,
        });
        Review { claims: claims.collect(), gaps: remarks.failures, ..Review::default() }
    }
}

#[derive(Serialize)]
pub struct Comparison {
    changes: usize,
    reference: Totals,
    candidate: Totals,
    /// The share of the reference's findings that the candidate has too.
    recall: Rate,
    cost_ratio: Option<f64>,
    lost: Vec<Unpaired>,
    gained: Vec<Unpaired>,
    missed: Vec<String>,
    gaps: Vec<String>,
}

#[derive(Serialize)]
struct Totals {
    findings: usize,
    /// Of those that the blind judge decided.
    precision: Rate,
    spent: Option<Spending>,
    /// They cost nothing this time, so `spent` is too low.
    cached_votes: u64,
}

#[derive(Serialize)]
struct Unpaired {
    head: Option<String>,
    #[serde(flatten)]
    claim: Claim,
}

/// Each pair is the reference and the candidate of one change.
pub fn measure(pairs: &[[Review; 2]], bars: &Bars, mut gaps: Vec<String>) -> Comparison {
    let mut unpaired = [Vec::new(), Vec::new()];
    for pair in pairs {
        let head = pair.iter().find_map(|review| review.head.clone());
        let at = head.as_ref().map(|head| format!(" at {head:.12}")).unwrap_or_default();
        let left = pairing::unpaired([&pair[0].claims, &pair[1].claims]);
        for (side, name) in ["reference", "candidate"].into_iter().enumerate() {
            let located = |claim: &&Claim| Unpaired { head: head.clone(), claim: (*claim).clone() };
            unpaired[side].extend(left[side].iter().map(located));
            gaps.extend(pair[side].gaps.iter().map(|gap| format!("the {name}{at}: {gap}")));
        }
    }
    let [reference, candidate] = [0, 1].map(|side| {
        let claims = || pairs.iter().flat_map(|pair| &pair[side].claims);
        let usages = || pairs.iter().map(|pair| pair[side].usage.as_ref());
        Totals {
            findings: claims().count(),
            precision: Rate::of(claims().filter_map(|claim| claim.confirmed)),
            spent: usages().map(|usage| Some(usage?.total)).sum(),
            cached_votes: usages().flatten().map(|usage| usage.cached_votes).sum(),
        }
    });
    let [lost, gained] = unpaired;
    let mut comparison = Comparison {
        changes: pairs.len(),
        recall: Rate::new(reference.findings - lost.len(), reference.findings),
        cost_ratio: cost_ratio(&reference, &candidate),
        reference,
        candidate,
        lost,
        gained,
        missed: Vec::new(),
        gaps,
    };
    comparison.hold_to(bars);
    comparison
}

/// In dollars if both sides have prices, or else in tokens.
fn cost_ratio(reference: &Totals, candidate: &Totals) -> Option<f64> {
    let (old, new) = (reference.spent?, candidate.spent?);
    let (old, new) = old.cost.zip(new.cost).unwrap_or((old.tokens() as f64, new.tokens() as f64));
    (old > 0.0 && reference.cached_votes + candidate.cached_votes == 0).then(|| new / old)
}

impl Comparison {
    fn hold_to(&mut self, bars: &Bars) {
        let least = bars.min_recall.map_or(1.0, |share| share.0);
        if self.recall.rate.is_some_and(|recall| recall < least) {
            self.missed.push(format!("recall is {}, and min-recall is {least}", self.recall));
        }
        let precision = self.candidate.precision;
        match (bars.min_precision, precision.rate) {
            (Some(Share(least)), Some(rate)) if rate < least => {
                self.missed.push(format!("precision is {precision}, and min-precision is {least}"));
            }
            (Some(_), None) if self.candidate.findings > 0 => {
                self.gaps.push("min-precision needs findings that a --judge has scored".into());
            }
            _ => {}
        }
        match (bars.max_cost_ratio, self.cost_ratio) {
            (Some(most), Some(ratio)) if ratio > most || most.is_nan() => {
                self.missed
                    .push(format!("the cost ratio is {ratio:.2}, and max-cost-ratio is {most}"));
            }
            (Some(_), None) => self.gaps.push(
                "max-cost-ratio needs a reference that cost something, and no votes from the cache"
                    .into(),
            ),
            _ => {}
        }
    }
}

impl Measure for Comparison {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (title, list) in [("Lost", &self.lost), ("Gained", &self.gained)] {
            let row = |Unpaired { head, claim }: &Unpaired| {
                let head = head.as_ref().map(|head| format!("{head:.12} ")).unwrap_or_default();
                let place = format!("{head}{}:{}", claim.path, claim.line);
                let verdict =
                    claim.confirmed.map(|yes| if yes { "confirmed" } else { "dismissed" });
                vec![
                    place,
                    claim.rule.clone(),
                    verdict.unwrap_or("-").into(),
                    claim.message.clone(),
                ]
            };
            if !list.is_empty() {
                lines.extend(table(&[title, "Rule", "Judge", "Message"], list.iter().map(row)));
            }
        }
        let row = |(name, it): (&str, &Totals)| {
            let mut spent = it.spent.as_ref().map_or("-".into(), cost);
            if it.cached_votes > 0 {
                spent += &format!(", and {} from the cache", it.cached_votes);
            }
            vec![name.to_owned(), it.findings.to_string(), it.precision.to_string(), spent]
        };
        let sides = [("reference", &self.reference), ("candidate", &self.candidate)];
        lines.extend(table(&["Side", "Findings", "Precision", "Cost"], sides.map(row)));
        lines.push(format!("Relative recall: {}", self.recall));
        lines.extend(self.cost_ratio.map(|ratio| format!("Cost ratio: {ratio:.2}")));
        lines.extend(self.missed.iter().map(|bar| format!("Missed: {bar}")));
        lines
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }

    fn is_missed(&self) -> bool {
        !self.missed.is_empty()
    }
}
