//! The imports by which other files take a definition, through any re-exports.

use noticer_languages::{Import, Local, Node, Traits, remember};
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::values::{Val, Vals};
use crate::document::{Around, Document};
use crate::project::Project;
use crate::ripple::module_names;
use crate::shapes::words;
use crate::site::{Site, Spot};
use crate::world::World;

/// By the path that they lead to, a file's imports: each one's place, and the name that it takes.
struct Edges(FxHashMap<String, Vec<(usize, Option<String>)>>);

/// A member has the importers of its class.
pub fn importers<'a>(world: &'a World<'a>, site: Site<'a>) -> Vals<'a> {
    let (home, Some(node)) = (site.document, site.node()) else { return smallvec![Val::Unknown] };
    if home.enclosing(Around::Function, node).id != 0 {
        return Vals::new();
    }
    let top = node.lineage().filter(|outer| outer.is(Traits::CLASS)).last().unwrap_or(node);
    let is_nameless = (home.language().nameless_export)(home.node(0)) == Some(top);
    let project = world.project(home.side);
    let start = (home.path, top.name().map_or("", Node::text));
    let (mut pending, mut seen, mut found) = (vec![start], FxHashSet::default(), Vals::new());
    while let Some((path, name)) = pending.pop() {
        if !seen.insert((path, name)) {
            continue;
        }
        for other in candidates(project, path, name) {
            let Some(tree) = other.tree() else { continue };
            let edges = remember(&project, other.path, || Edges::of(project, other));
            for (place, taken) in edges.0.get(path).into_iter().flatten() {
                let import = &tree.scopes().imports[*place];
                if taken.as_ref().is_some_and(|taken| taken != name) {
                    continue;
                }
                let statement = tree.node(import.node);
                let onward = local_name(import, statement, taken.is_some(), name)
                    .and_then(|local| (other.language().reexport)(statement, local));
                let is_used = || match import.local {
                    Local::Chosen(_) if is_nameless && (path, name) == start => true,
                    _ => tree.nodes().any(|id| id.is(Traits::IDENTIFIER) && id.text() == name),
                };
                if taken.is_some() || onward.is_some() || is_used() {
                    found.push(Val::Site(other.site(Spot::Node(import.node))));
                    pending.extend(onward.map(|name| (other.path, name)));
                }
            }
        }
    }
    found
}

/// What the importing file calls the definition, unless it holds only the module.
fn local_name<'a>(
    import: &Import,
    statement: Node<'a>,
    is_taken: bool,
    name: &'a str,
) -> Option<&'a str> {
    match import.local {
        Local::Alias(alias) if is_taken => Some(statement.tree.node(alias).text()),
        Local::Star | Local::None => Some(name),
        _ => is_taken.then_some(name),
    }
}

/// The other files that may spell the definition's name, or that of its module.
fn candidates<'a>(project: Project<'a>, path: &str, name: &str) -> Vec<&'a Document<'a>> {
    let names = module_names(path).chain([name.to_owned()]).filter(|name| !name.is_empty());
    let names: Vec<Vec<_>> = names.map(|name| words(&name).collect()).collect();
    let sketched = project.world.sketches.iter();
    let sketched = sketched.filter(|(_, sketch)| names.iter().any(|name| sketch.may_hold(name)));
    // The sketches are of the head, so they say nothing of what a changed file held before.
    let edited = project.world.files.iter().filter(|_| project.side == Side::Base);
    let mut all: Vec<_> = sketched
        .filter_map(|(other, _)| project.document(other))
        .chain(edited.filter_map(|file| file.base.as_ref()))
        .filter(|other| other.path != path)
        .collect();
    all.sort_by_key(|other| other.path);
    all.dedup_by_key(|other| other.path);
    all.par_iter().filter(|other| !other.is_parsed()).for_each(|other| _ = other.tree());
    all
}

impl Edges {
    fn of(project: Project, document: &Document) -> Edges {
        let mut edges: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let imports = document.tree().into_iter().flat_map(|tree| &tree.scopes().imports);
        for (place, import) in imports.enumerate() {
            let located = (document.language().locate)(import, document.path, &project);
            for path in located.paths {
                edges.entry(path).or_default().push((place, located.rest.first().cloned()));
            }
        }
        Edges(edges)
    }
}
