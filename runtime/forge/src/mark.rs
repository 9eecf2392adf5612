//! The hidden marks by which a later run knows what an earlier one posted.
//!
//! A mark holds only hashes, so a report cannot write into it. It is read only at the end of a line
//! that no text from a report can end.

use std::fmt;

use noticer_grammar::Tier;
use noticer_report::Finding;
use xxhash_rust::xxh3::xxh3_64;

const OPENING: &str = " <!-- noticer ";

#[derive(Clone, Copy)]
pub struct Mark {
    pub is_fixed: bool,
    pub is_judged: bool,
    pub finding: u64,
    pub rule: u64,
    pub path: u64,
}

pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

impl Mark {
    pub fn of(finding: &Finding) -> Mark {
        Mark {
            is_fixed: false,
            is_judged: finding.tier != Tier::Mechanical,
            finding: hash(&finding.fingerprint),
            rule: hash(&finding.rule),
            path: hash(&finding.path),
        }
    }

    /// What stands before the mark that ends `line`, and that mark.
    pub fn read(line: &str) -> Option<(&str, Mark)> {
        let (text, mark) = line.strip_suffix(" -->")?.rsplit_once(OPENING)?;
        let [state, tier, finding, rule, path] = mark.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let number = |digits| u64::from_str_radix(digits, 16).ok();
        let (finding, rule, path) = (number(finding)?, number(rule)?, number(path)?);
        let (is_fixed, is_judged) = (state == "fixed", tier == "judged");
        Some((text, Mark { is_fixed, is_judged, finding, rule, path }))
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Mark { finding, rule, path, .. } = self;
        let state = if self.is_fixed { "fixed" } else { "open" };
        let tier = if self.is_judged { "judged" } else { "mechanical" };
        write!(f, "{OPENING}{state} {tier} {finding:x} {rule:x} {path:x} -->")
    }
}
