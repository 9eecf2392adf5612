//! `rule-check --watch`: checks again whenever a rule file changes, appears or goes.

use std::time::Duration;

use anyhow::Result;

use super::Checker;
use crate::output;
use crate::rulebook::Rulebook;

const PAUSE: Duration = Duration::from_millis(100);

/// Compares texts, since a modification time can miss a quick second edit.
pub fn watch(mut checker: Checker, find: impl Fn() -> Result<Rulebook>) -> ! {
    let mut last = None;
    loop {
        let found = find();
        let seen = found.as_ref().map(|rulebook| rulebook.sources.clone());
        let seen = Some(seen.map_err(|error| format!("{error:#}")));
        if seen != last {
            last = seen;
            if let Err(error) = found.and_then(|rulebook| checker.check(&rulebook)) {
                output::error(&error);
            }
            output::note("Watching for changes. Ctrl-C stops.");
        }
        std::thread::sleep(PAUSE);
    }
}
