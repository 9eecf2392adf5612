//! A share that never appears without its count and interval.

use std::fmt;

use serde::Serialize;

/// The normal quantile for 95% confidence.
const Z: f64 = 1.959_964;

/// A share of nothing has no rate and no interval.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub count: usize,
    pub total: usize,
    pub rate: Option<f64>,
    /// Wilson's score interval.
    pub interval: Option<[f64; 2]>,
}

impl Rate {
    pub fn new(count: usize, total: usize) -> Rate {
        let (hits, trials) = (count as f64, total as f64);
        let interval = (total > 0).then(|| {
            let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
            let bound = |side: f64| (hits + Z * Z / 2.0 + side * spread) / (trials + Z * Z);
            [-1.0, 1.0].map(|side| (bound(side).max(0.0) * 1e4).round() / 1e4)
        });
        Rate { count, total, rate: (total > 0).then(|| hits / trials), interval }
    }

    pub fn of(trials: impl IntoIterator<Item = bool>) -> Rate {
        let tally = |(count, total), hit| (count + usize::from(hit), total + 1);
        let (count, total) = trials.into_iter().fold((0, 0), tally);
        Rate::new(count, total)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some((rate, [low, high])) = self.rate.zip(self.interval) else {
            return write!(out, "-");
        };
        let [rate, low, high] = [rate, low, high].map(|share| share * 100.0);
        write!(out, "{}/{} {rate:.0}% ({low:.0}-{high:.0})", self.count, self.total)
    }
}
