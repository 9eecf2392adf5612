//! Turns the matches that are to be reported into findings.

use noticer_report::{Excerpt, Finding};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::document::Document;
use crate::identity::{Correspondence, Keys};
use crate::matching::Match;
use crate::site::{Site, Spot};
use crate::world::World;

const EXCERPT_LINES: u32 = 5;
/// Of a longer line, an excerpt has only this many characters.
const EXCERPT_WIDTH: usize = 240;

pub fn findings(
    world: &World,
    file: usize,
    document: &Document,
    matches: Vec<Match>,
) -> Vec<Finding> {
    let plain = Correspondence::default();
    let mut keys = Keys::new(world, file, document, &plain);
    let mut twins: FxHashMap<(usize, u64), u32> = FxHashMap::default();
    let finding = |found: Match| {
        let (rule, site) = (&world.plans.rules[found.rule], document.site(found.spot));
        // A file is located at its first line, since all of it is no use as a location.
        let shown = if found.spot == Spot::File { document.site(Spot::Line(0)) } else { site };
        let identity = keys.identity(found.spot);
        let ordinal =
            twins.entry((found.rule, identity)).and_modify(|count| *count += 1).or_default();
        Finding {
            rule: rule.id.clone(),
            tier: rule.tier,
            severity: rule.severity,
            path: document.path.to_owned(),
            side: document.side,
            region: document.region(shown.range()),
            message: found.rendered.message,
            fingerprint: format!(
                "{:032x}",
                xxh3_128_with_seed(format!("{} {ordinal}", rule.id).as_bytes(), identity)
            ),
            description: rule.description.clone(),
            ask: rule.ask.clone(),
            fix: found.rendered.fix.filter(|_| found.spot != Spot::File),
            excerpt: excerpt(shown),
            dossier: None,
        }
    };
    matches.into_iter().map(finding).collect()
}

fn excerpt(site: Site) -> Excerpt {
    let (document, text) = (site.document, site.document.text());
    let lines = document.lines_of(site.range());
    let first = document.bytes_of(lines.start..lines.start + 1);
    let lead_in = text[first.start..site.range().start].char_indices().nth_back(EXCERPT_WIDTH / 2);
    let start = first.start + lead_in.map_or(0, |(offset, _)| offset);
    let mut shown = Vec::new();
    for line in lines.start..lines.end.min(lines.start + EXCERPT_LINES) {
        let line = if line == lines.start { &text[start..first.end] } else { document.line(line) };
        let cut = line.char_indices().nth(EXCERPT_WIDTH).map(|(offset, _)| offset);
        shown.push(&line[..cut.unwrap_or(line.len())]);
        if cut.is_some() {
            break;
        }
    }
    Excerpt { column: document.region(start..start).column, text: shown.join("\n") }
}
