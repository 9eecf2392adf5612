//! Compares a name in a rule with one in the code, through the file's imports.
//!
//! The rule's name must match the end of the resolved name and cover all that is written.

use noticer_languages::{Node, Resolved, Sort};

use super::Truth;

/// A name in the code.
pub struct Name {
    pub written: String,
    pub resolved: Resolved,
}

impl Name {
    pub fn of(path: &[Node]) -> Name {
        let mut written = path[0].text().to_owned();
        for segment in &path[1..] {
            let is_member = segment.earlier_siblings().any(|token| token.is_token("."));
            written += if is_member { "." } else { segment.language().separator };
            written += segment.text();
        }
        Name { written, resolved: path[0].tree.scopes().resolve(path) }
    }

    /// For a callee that is no plain name, such as `expect(x).toBe`.
    pub fn as_written(written: String) -> Name {
        Name { written, resolved: Resolved { stands_for_itself: true, ..Resolved::default() } }
    }

    pub fn full(&self) -> &str {
        self.resolved.imported.as_ref().unwrap_or(&self.written)
    }

    /// The forms in which a rule may know it. A local that hides an import has none.
    pub fn certain_forms(&self) -> impl Iterator<Item = &str> {
        self.resolved
            .imported
            .as_deref()
            .into_iter()
            .chain(self.resolved.stands_for_itself.then_some(&*self.written))
    }

    pub fn is<'a>(&self, wanted: impl DoubleEndedIterator<Item = &'a str> + Clone) -> bool {
        let ends_with_it = |form: &str| {
            let mut form = segments(form).rev();
            wanted.clone().rev().all(|segment| form.next() == Some(segment))
        };
        let mut forms =
            self.certain_forms().chain(self.resolved.guesses.iter().map(String::as_str));
        forms.any(ends_with_it) && wanted.count() >= segments(&self.written).count()
    }

    /// A star import only may supply a name, so a test that passes for that alone is unknown.
    pub fn satisfies(&self, test: impl Fn(&str) -> bool) -> Truth {
        match self.certain_forms().any(&test) {
            false if self.resolved.guesses.iter().any(|guess| test(guess)) => Truth::Unknown,
            certain => certain.into(),
        }
    }
}

pub fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    name.split(['.', ':', '/']).filter(|segment| !segment.is_empty())
}

pub fn is_named(path: &[Node], wanted: &[String]) -> bool {
    let (head, last) = (path[0], path[path.len() - 1]);
    if !head.is_reference() {
        return path.iter().map(|segment| segment.text()).eq(wanted);
    }
    // Only an import can make a name end in something other than what is written.
    let is_imported = || {
        head.tree
            .scopes()
            .lookup(head.text(), head)
            .is_some_and(|binding| matches!(binding.sort, Sort::Import(_)))
    };
    let may_be = wanted.last().is_some_and(|wanted| wanted == last.text())
        || path.len() == 1 && is_imported();
    may_be && path.len() <= wanted.len() && Name::of(path).is(wanted.iter().map(String::as_str))
}
