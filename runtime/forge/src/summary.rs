//! The one comment that is updated in place. Each finding that it lists is a line with a mark.

use noticer_report::{Finding, Report, Side, caveat, counts, coverage, provenance};

use crate::bodies::{name, place, prose, title};
use crate::mark::Mark;
use crate::plan::Recheck;

const OPENING: &str = "<!-- noticer summary -->";
/// GitHub takes 65,536 characters. Each list has its own share, so that none can crowd out another.
const FINDINGS_BYTES: usize = 30_000;
const LIST_BYTES: usize = 5_000;

pub fn is_summary(body: &str) -> bool {
    body.lines().next() == Some(OPENING)
}

/// The findings in a summary, each with its text.
pub fn entries(body: &str) -> impl Iterator<Item = (&str, Mark)> {
    body.lines().filter_map(|line| Mark::read(line.strip_prefix("- ")?))
}

/// `listed` are the findings that have no comment, and `earlier` is the summary that this replaces.
pub fn summary(
    report: &Report,
    head: &str,
    listed: &[&Finding],
    earlier: &str,
    recheck: &Recheck,
) -> String {
    let mut out = format!("{OPENING}\n### Noticer: {}\n", counts(report));
    out.extend(caveat(report).map(|caveat| format!("\n**{caveat}**\n")));
    let gone = |is_fixed: bool| {
        let is_due = |mark| !recheck.is_found(mark) && recheck.is_fixed(mark) == is_fixed;
        let due = entries(earlier).filter(|(_, mark)| is_due(*mark));
        due.map(|(text, mark)| format!("{text}{}", Mark { is_fixed, ..mark })).collect::<Vec<_>>()
    };
    let findings = listed.iter().map(|finding| format!("{}{}", line(finding), Mark::of(finding)));
    list(&mut out, "Findings with no comment in the diff", FINDINGS_BYTES, findings);
    let gaps = report.gaps.iter();
    let gaps = gaps.map(|gap| format!("{} {}", place(&gap.path, gap.line), prose(&gap.reason)));
    list(&mut out, "Not checked", LIST_BYTES, gaps);
    list(&mut out, "Undecided leads", LIST_BYTES, report.leads.iter().map(line));
    let edits = report.rules.edits.iter();
    let edits = edits.map(|edit| format!("{} {}", name(&edit.path), prose(&edit.change)));
    list(&mut out, "Edits to rules and settings", LIST_BYTES, edits);
    let allows = report.rules.new_allows.iter().map(|allow| {
        let at = place(&allow.path, Some(allow.line));
        format!("{at} {}: {}", name(&allow.rule), prose(&allow.reason))
    });
    list(&mut out, "New allow comments", LIST_BYTES, allows);
    list(&mut out, "Found earlier, and not checked again", LIST_BYTES, gone(false).into_iter());
    list(&mut out, "Fixed", LIST_BYTES, gone(true).into_iter());
    let notes = [coverage(report).map(|files| files + "."), provenance(&report.rules)];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    out + format!("\nReviewed {head}. {}", prose(&notes.join(" "))).trim_end()
}

fn line(finding: &Finding) -> String {
    let at = place(&finding.path, Some(finding.region.line));
    let side = if finding.side == Side::Base { " (removed)" } else { "" };
    format!("{} at {at}{side}: {}", title(finding), prose(&finding.message))
}

fn list(out: &mut String, title: &str, room: usize, items: impl ExactSizeIterator<Item = String>) {
    let (count, end) = (items.len(), out.len() + room);
    if count > 0 {
        *out += &format!("\n#### {title}\n\n");
    }
    for (index, item) in items.enumerate() {
        if out.len() + item.len() > end {
            *out += &format!("- and {} more\n", count - index);
            break;
        }
        *out += &format!("- {item}\n");
    }
}
