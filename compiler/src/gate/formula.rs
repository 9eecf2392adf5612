//! Puts gates together, in a form that is the same for equal ones.

use crate::anchor::sorted;
use crate::plan::Gate;

impl Gate {
    /// The two letters outside ASCII that equal one inside it when case is ignored. A file that
    /// has one passes every literal that ignores case.
    pub const FOLDED_TWINS: [(char, char); 2] = [('\u{17F}', 's'), ('\u{212A}', 'k')];

    /// Nothing passes it.
    pub(crate) const SHUT: Gate = Gate::Any(Vec::new());

    /// For a short text.
    pub(crate) fn may_pass(&self, text: &str) -> bool {
        match self {
            Gate::Open => true,
            Gate::Literal { text: literal, ignore_case: false } => text.contains(literal),
            Gate::Literal { text: literal, .. } => {
                !text.is_ascii()
                    || text.to_ascii_lowercase().contains(&literal.to_ascii_lowercase())
            }
            Gate::All(gates) => gates.iter().all(|gate| gate.may_pass(text)),
            Gate::Any(gates) => gates.iter().any(|gate| gate.may_pass(text)),
        }
    }

    pub(crate) fn literal(text: &str, ignore_case: bool) -> Gate {
        // Single characters are in nearly every file.
        if text.trim().len() < 2 {
            Gate::Open
        } else {
            Gate::Literal { text: text.to_owned(), ignore_case }
        }
    }

    pub(crate) fn all(gates: impl Iterator<Item = Gate>) -> Gate {
        let flat = gates.flat_map(|gate| match gate {
            Gate::Open => Vec::new(),
            Gate::All(inner) => inner,
            other => vec![other],
        });
        let mut gates = sorted(flat.collect());
        match gates.len() {
            _ if gates.contains(&Gate::SHUT) => Gate::SHUT,
            2.. => Gate::All(gates),
            _ => gates.pop().unwrap_or(Gate::Open),
        }
    }

    pub(crate) fn any(gates: impl Iterator<Item = Gate>) -> Gate {
        let mut gates = sorted(
            gates
                .flat_map(|gate| if let Gate::Any(inner) = gate { inner } else { vec![gate] })
                .collect(),
        );
        if gates.len() != 1 && !gates.contains(&Gate::Open) {
            Gate::Any(gates)
        } else {
            gates.drain(..).next().unwrap_or(Gate::Open)
        }
    }
}
