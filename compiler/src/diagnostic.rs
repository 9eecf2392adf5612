//! A fault with its place in a rule file, ready for miette to show.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use miette::{LabeledSpan, NamedSource};

use crate::Source;
use crate::fault::Fault;

#[derive(Debug, thiserror::Error)]
#[error("{fault}")]
pub struct Diagnostic {
    fault: Fault,
    pub file: NamedSource<Arc<str>>,
    pub range: Range<usize>,
    /// For something repeated, where it stands first.
    first: Option<Box<First>>,
}

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("the first is here")]
#[diagnostic(severity(Advice))]
struct First {
    #[source_code]
    file: NamedSource<Arc<str>>,
    #[label]
    range: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn new(fault: Fault, source: &Source, range: Range<usize>) -> Diagnostic {
        Diagnostic {
            fault,
            file: NamedSource::new(&source.name, source.text.clone()),
            range,
            first: None,
        }
    }

    pub(crate) fn repeating(self, source: &Source, range: Range<usize>) -> Diagnostic {
        let first = First { file: NamedSource::new(&source.name, source.text.clone()), range };
        Diagnostic { first: Some(Box::new(first)), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.fault.is_error()
    }
}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.fault.code()
    }

    fn severity(&self) -> Option<miette::Severity> {
        self.fault.severity()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.fault.help()
    }

    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.file)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::at(self.range.clone(), self.fault.label()))))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        let first: &dyn miette::Diagnostic = self.first.as_deref()?;
        Some(Box::new(std::iter::once(first)))
    }
}
