//! Comparisons. An absent value fails them all, and an unknown one leaves them unknown.

use noticer_compiler::plan::{Root, Step, Test, Value};
use noticer_grammar::Operator;
use smallvec::{SmallVec, smallvec};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::names::segments;
use super::values::Val;
use super::{Evaluator, Truth, any, key};
use crate::site::{Site, Spot};

impl<'a> Evaluator<'a> {
    pub(super) fn test(&mut self, value: &'a Value, test: &'a Test, site: Site<'a>) -> Truth {
        // Every site in a file may ask the same about it.
        let is_about_file = matches!(value.root, Root::Subject)
            && match test {
                Test::Matches(_) | Test::Like(_) => {
                    site.spot == Spot::File || matches!(value.steps[..], [Step::Path])
                }
                Test::Compare(_, other) => site.spot == Spot::File && other.root == Root::Subject,
                _ => false,
            };
        let key = key(site.document, test);
        if let Some(known) = is_about_file.then(|| self.file_tests.get(&key)).flatten() {
            return *known;
        }
        let values = self.values(value, site);
        let truth = self.passes(&values, test, site);
        if is_about_file {
            self.file_tests.insert(key, truth);
        }
        truth
    }

    pub(super) fn passes(&mut self, values: &[Val<'a>], test: &'a Test, site: Site<'a>) -> Truth {
        let satisfy = |test: &dyn Fn(&str) -> bool| {
            any(values.iter().map(|value| match value {
                Val::Unknown => Truth::Unknown,
                Val::Name(name, _) => name.satisfies(test),
                _ => test(&value.text()).into(),
            }))
        };
        match test {
            Test::Known if !values.iter().any(|value| matches!(value, Val::Unknown)) => Truth::True,
            // A fact that was only put off may yet turn out to be known.
            Test::Known if self.trace.as_ref().is_some_and(|trace| trace.wants.get() > 0) => {
                Truth::Unknown
            }
            Test::Known => Truth::False,
            Test::Exists => any(values.iter().map(|value| {
                if matches!(value, Val::Unknown) { Truth::Unknown } else { Truth::True }
            })),
            Test::Matches(regex) => satisfy(&|text| regex.is_match(text)),
            Test::Like(globs) => satisfy(&|text| globs.matches(text)),
            // The usual case, a name among many, needs no value built for each.
            Test::In(options)
                if let [one @ (Val::Site(_) | Val::Text(_))] = values
                    && options.iter().all(|option| matches!(option.root, Root::Text(_))) =>
            {
                let text = one.text();
                options
                    .iter()
                    .any(|option| matches!(&option.root, Root::Text(option) if *option == text))
                    .into()
            }
            Test::In(options) => any(options.iter().map(|option| {
                let option = match &option.root {
                    Root::Number(number) => Val::Number(*number),
                    Root::Text(text) => Val::Text(text.into()),
                    _ => unreachable!("the options are literals"),
                };
                any(values.iter().map(|value| self.equal(value, &option)))
            })),
            Test::Compare(operator, other) => {
                let others = self.values(other, site);
                let mut pairs = values
                    .iter()
                    .flat_map(|value| others.iter().map(move |other| (value, other)))
                    .peekable();
                match operator {
                    Operator::Equal => any(pairs.map(|(value, other)| self.equal(value, other))),
                    Operator::NotEqual if pairs.peek().is_none() => Truth::False,
                    Operator::NotEqual => {
                        !any(pairs.map(|(value, other)| self.equal(value, other)))
                    }
                    _ => any(pairs.map(|(value, other)| order(*operator, value, other))),
                }
            }
        }
    }

    pub(super) fn equal(&mut self, a: &Val<'a>, b: &Val<'a>) -> Truth {
        Truth::from(match (a, b) {
            (Val::Unknown, _) | (_, Val::Unknown) => return Truth::Unknown,
            (Val::Number(_), _) | (_, Val::Number(_)) => return order(Operator::Equal, a, b),
            (Val::Name(a, _), Val::Name(b, _)) => a.full() == b.full(),
            (Val::Name(name, _), other) | (other, Val::Name(name, _)) => {
                name.is(segments(&other.text()))
            }
            (Val::Text(text), other) | (other, Val::Text(text)) => *text == other.text(),
            _ => self.token_key(a) == self.token_key(b),
        })
    }

    /// Equal for values that are equal as a repeated variable.
    pub(super) fn token_key(&mut self, value: &Val<'a>) -> u64 {
        let of = |site: Site| match site.node() {
            Some(node) => node.token_hash(),
            None => xxh3_64(site.text().as_bytes()),
        };
        match value {
            Val::Site(site) => of(*site),
            Val::Nodes(document, ids) => {
                let each = ids.iter().map(|&id| of(document.site(Spot::Node(id))));
                each.reduce(|all, next| xxh3_64_with_seed(&next.to_le_bytes(), !all)).unwrap_or(1)
            }
            _ => xxh3_64(value.text().as_bytes()),
        }
    }
}

impl Val<'_> {
    /// Values that are `==` share one of these keys: that of their last word. An unknown has key 0.
    pub(super) fn word_keys(&self) -> SmallVec<[u64; 2]> {
        let last_word = |text: &str| {
            xxh3_64(
                text.rsplit(|c: char| !c.is_alphanumeric())
                    .find(|word| !word.is_empty())
                    .unwrap_or("")
                    .as_bytes(),
            )
        };
        match self {
            Val::Unknown => smallvec![0],
            Val::Name(name, _) => smallvec![last_word(name.full()), last_word(&name.written)],
            _ => smallvec![last_word(&self.text())],
        }
    }

    /// A number, or code that is one: `1_000`, `0xFF`, `2.5f`, `10u8`.
    fn number(&self) -> Option<f64> {
        if let Val::Number(number) = self {
            return Some(*number);
        }
        let text = Some(self.text())
            .filter(|text| text.len() < 64)?
            .replace(['_', ' '], "")
            .to_ascii_lowercase();
        let (sign, digits) = text.strip_prefix('-').map_or((1.0, &*text), |digits| (-1.0, digits));
        let based = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
        let (digits, radix) = based.unwrap_or((digits, 10));
        let (number, suffix) = digits.split_at(
            digits
                .find(|c: char| !c.is_digit(radix) && !".e+-".contains(c))
                .unwrap_or(digits.len()),
        );
        let magnitude = if radix == 10 {
            number.parse().ok()?
        } else {
            u128::from_str_radix(number, radix).ok()? as f64
        };
        suffix.chars().all(|c| c.is_ascii_alphanumeric()).then_some(sign * magnitude)
    }
}

fn order(operator: Operator, a: &Val, b: &Val) -> Truth {
    if matches!(a, Val::Unknown) || matches!(b, Val::Unknown) {
        return Truth::Unknown;
    }
    let (Some(a), Some(b)) = (a.number(), b.number()) else { return Truth::False };
    Truth::from(match operator {
        Operator::Equal => a == b,
        Operator::NotEqual => a != b,
        Operator::Less => a < b,
        Operator::LessOrEqual => a <= b,
        Operator::Greater => a > b,
        Operator::GreaterOrEqual => a >= b,
    })
}
