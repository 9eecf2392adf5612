//! Turns the matches that are to be reported into findings.

use std::ops::Range;

use noticer_compiler::plan::Fact;
use noticer_grammar::Tier;
use noticer_report::{Excerpt, Finding, Related};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::document::Document;
use crate::dossier::Clerk;
use crate::identity::{Correspondence, Keys};
use crate::matching::Match;
use crate::secrets::Masked;
use crate::site::{Site, Spot};
use crate::world::World;

const EXCERPT_LINES: u32 = 5;
/// Of a longer line, an excerpt has only this many characters.
const EXCERPT_WIDTH: usize = 240;

/// With a clerk, each lead gets its dossier.
pub fn findings<'a>(
    world: &'a World<'a>,
    file: usize,
    document: &'a Document<'a>,
    matches: Vec<Match>,
    clerk: Option<Clerk<'a>>,
) -> Vec<Finding> {
    let plain = Correspondence::default();
    let mut keys = Keys::new(world, file, document, &plain);
    let mut twins: FxHashMap<(usize, u64), u32> = FxHashMap::default();
    let mut findings = Vec::new();
    for found in matches {
        let (rule, site) = (&world.plans.rules[found.rule], document.site(found.spot));
        let (masked, identity) = (Masked::new(world, document), keys.identity(found.spot));
        let clerk = clerk.as_ref().filter(|_| rule.tier != Tier::Mechanical);
        let parts = clerk.filter(|_| rule.is_lens).and_then(|clerk| clerk.split(site));
        // A file is located at its first line, since all of it is no use as a location.
        let shown = if found.spot == Spot::File { document.site(Spot::Line(0)) } else { site };
        let parts = parts.map_or(vec![(shown.range(), site.lines())], |parts| {
            parts.into_iter().map(|lines| (document.bytes_of(lines.clone()), lines)).collect()
        });
        let message = masked.scrub(found.rendered.message);
        // A masked fix would write the mask into the code.
        let fix = found
            .rendered
            .fix
            .filter(|fix| found.spot != Spot::File && masked.scrub(fix.clone()) == *fix);
        let consulted: Vec<_> = (found.rendered.consulted.iter())
            .filter_map(|(fact, path, spot)| {
                let other = if path == document.path {
                    document
                } else {
                    world.project(document.side).document(path)?
                };
                Some((*fact, other.site(*spot)))
            })
            .collect();
        for (range, lines) in parts {
            let ordinal =
                twins.entry((found.rule, identity)).and_modify(|count| *count += 1).or_default();
            findings.push(Finding {
                rule: rule.id.clone(),
                tier: rule.tier,
                severity: rule.severity,
                path: document.path.to_owned(),
                side: document.side,
                region: document.region(range.clone()),
                message: message.clone(),
                fingerprint: format!(
                    "{:032x}",
                    xxh3_128_with_seed(format!("{} {ordinal}", rule.id).as_bytes(), identity)
                ),
                description: rule.description.clone(),
                ask: rule.ask.clone(),
                fix: fix.clone(),
                excerpt: excerpt(masked, range),
                related: consulted.iter().map(related).collect(),
                verdict: None,
                dossier: clerk.map(|clerk| {
                    clerk.dossier(
                        site,
                        lines,
                        rule.is_lens,
                        consulted.iter().map(|(_, site)| *site),
                    )
                }),
            });
        }
    }
    findings
}

fn related((fact, site): &(Fact, Site)) -> Related {
    Related {
        role: if *fact == Fact::Twin { "twin" } else { "definition" }.to_owned(),
        path: site.document.path.to_owned(),
        region: site.document.region(site.range()),
    }
}

pub fn excerpt(masked: Masked, range: Range<usize>) -> Excerpt {
    let (document, text) = (masked.document, masked.document.text());
    let lines = document.lines_of(range.clone());
    let first = document.bytes_of(lines.start..lines.start + 1);
    let lead_in = text[first.start..range.start].char_indices().nth_back(EXCERPT_WIDTH / 2);
    let start = first.start + lead_in.map_or(0, |(offset, _)| offset);
    let mut shown = Vec::new();
    for line in lines.start..lines.end.min(lines.start + EXCERPT_LINES) {
        let bytes =
            if line == lines.start { start..first.end } else { document.bytes_of(line..line + 1) };
        let cut = text[bytes.clone()].char_indices().nth(EXCERPT_WIDTH).map(|(offset, _)| offset);
        shown.push(masked.text(bytes.start..cut.map_or(bytes.end, |cut| bytes.start + cut)));
        if cut.is_some() {
            break;
        }
    }
    let byte_columns = document.byte_columns(range);
    Excerpt { column: document.region(start..start).column, text: shown.join("\n"), byte_columns }
}
