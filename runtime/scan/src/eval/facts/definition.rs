//! Where a name is declared.

use noticer_languages::{Node, Origin, Placed, Resolver, Slot, Traits, origin};
use smallvec::smallvec;

use crate::eval::Evaluator;
use crate::eval::trace::Asked;
use crate::eval::values::{Val, Vals};
use crate::project::Project;
use crate::site::{Site, Spot};

impl<'a> Evaluator<'a> {
    pub(super) fn origin(&mut self, site: Site<'a>) -> Vals<'a> {
        let path = |node: Node<'a>| node.callee_path().or_else(|| node.path());
        let path = site.node().and_then(|node| match node.is(Traits::DECORATOR) {
            true => path(node.child_in(Slot::NAME)?),
            false => path(node),
        });
        let Some(path) = path else { return Vals::new() };
        smallvec![origin(path[0]).map_or(Val::Unknown, |origin| {
            Val::Text(
                match origin {
                    Origin::Import => "import",
                    Origin::Declaration => "declaration",
                    Origin::Builtin => "builtin",
                }
                .into(),
            )
        })]
    }

    pub(super) fn definition(&mut self, site: Site<'a>) -> Vals<'a> {
        let Some(node) = site.node() else { return Vals::new() };
        let project = self.world.project(site.document.side);
        let find = || {
            self.resolve(project, Placed { path: site.document.path, node }, |resolver, placed| {
                let found = resolver.definitions(placed);
                let site_of = |found: Option<Placed>| site_of(found?, site, project);
                found
                    .into_iter()
                    .map(|found| site_of(found).map_or(Val::Unknown, Val::Site))
                    .collect()
            })
        };
        let key = (site.document.address(), node.id);
        let (found, asked) = match (self.facts.definitions.get(&key), &self.trace) {
            (Some(known), _) => known.clone(),
            (None, Some(trace)) if trace.is_hasty => return find(),
            (None, Some(trace)) => trace.aside(find),
            (None, None) => (find(), Asked::default()),
        };
        self.trace.iter().for_each(|trace| trace.ask_again(asked));
        self.facts.definitions.entry(key).or_insert_with(|| (found.clone(), asked));
        found
    }

    /// While tracing, an answer that takes another file is put off.
    pub(super) fn resolve(
        &self,
        project: Project<'a>,
        placed: Placed<'a>,
        ask: impl for<'r> FnOnce(Resolver<'r>, Placed<'r>) -> Vals<'a>,
    ) -> Vals<'a> {
        let Some(trace) = &self.trace else { return ask(Resolver::new(&project), placed) };
        let wants = trace.wants.get();
        let values = if trace.is_hasty { trace.want() } else { ask(Resolver::new(trace), placed) };
        if trace.wants.get() == wants { values } else { smallvec![Val::Unknown] }
    }
}

/// Where a node that was reached from `start` stands. A root stands for its file.
pub(super) fn site_of<'a>(
    found: Placed,
    start: Site<'a>,
    project: Project<'a>,
) -> Option<Site<'a>> {
    let is_here = found.path == start.document.path;
    let document = if is_here { start.document } else { project.document(found.path)? };
    Some(document.site(if found.node.id == 0 { Spot::File } else { Spot::Node(found.node.id) }))
}
