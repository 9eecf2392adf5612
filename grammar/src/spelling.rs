//! How the syntax tree's enums are written in the rule language.

use std::fmt;
use std::str::FromStr;

use crate::{Expectation, Operator, Relation, Severity, Tier};

macro_rules! display {
    ($type:ident { $($variant:ident = $spelling:literal),+ }) => {
        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(match self { $(Self::$variant => $spelling),+ })
            }
        }
    };
}

macro_rules! display_and_read {
    ($type:ident { $($variant:ident = $spelling:literal),+ }) => {
        display!($type { $($variant = $spelling),+ });

        impl $type {
            pub(crate) fn spelt(text: &str) -> Option<Self> {
                match text {
                    $($spelling => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

display!(Tier { Mechanical = "mechanical", Judgment = "judgment", JudgmentDeep = "judgment deep" });
display!(Expectation {
    Flags = "flags", Passes = "passes", Confirms = "confirms", Dismisses = "dismisses"
});
display_and_read!(Severity { Note = "note", Warning = "warning", Error = "error" });
display_and_read!(Relation {
    Is = "is", Has = "has", Inside = "inside", Follows = "follows", Precedes = "precedes"
});
display_and_read!(Operator {
    Equal = "==", NotEqual = "!=", Less = "<", LessOrEqual = "<=", Greater = ">",
    GreaterOrEqual = ">="
});

impl FromStr for Severity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::spelt(text)
            .ok_or_else(|| format!("expected `error`, `warning` or `note`, found `{text}`"))
    }
}
