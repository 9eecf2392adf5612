//! The type that a declaration, literal or constructor states.

use std::rc::Rc;

use noticer_languages::{Placed, Type};
use smallvec::smallvec;

use super::definition::site_of;
use crate::eval::Evaluator;
use crate::eval::names::{Name, segments};
use crate::eval::values::{Val, Vals};
use crate::site::Site;

impl<'a> Evaluator<'a> {
    pub(super) fn type_of(&mut self, site: Site<'a>) -> Vals<'a> {
        let Some(node) = site.node() else { return Vals::new() };
        let (project, language) = (self.world.project(site.document.side), node.language());
        let placed = Placed { path: site.document.path, node };
        self.resolve(project, placed, |resolver, placed| {
            smallvec![match resolver.type_of(placed) {
                None => Val::Unknown,
                Some(Type::Literal(written)) => {
                    let mut name = Name::as_written(written.to_owned());
                    let qualified = |module| format!("{module}{}{written}", language.separator);
                    name.resolved.imported = language.prelude_module(written).map(qualified);
                    Val::Name(Rc::new(name), None)
                }
                Some(found @ Type::Written(written)) => {
                    let name = match found.path() {
                        Some(path) => by_last_segment(Name::of(&path)),
                        None => Name::as_written(written.node.text().to_owned()),
                    };
                    Val::Name(Rc::new(name), site_of(written, site, project))
                }
            }]
        })
    }
}

/// A type is the same however much of its name is spelled out, so a rule need not cover that.
fn by_last_segment(mut name: Name) -> Name {
    let last = segments(&name.written).next_back().unwrap_or_default().to_owned();
    if last != name.written {
        name.resolved.imported.get_or_insert(name.written);
        name.written = last;
    }
    name
}
