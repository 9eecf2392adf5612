//! Code that repeats other code, names aside.

use noticer_report::Side;
use rayon::prelude::*;
use smallvec::smallvec;

use crate::document::Document;
use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::shapes::{MAX_NODES, Shape};
use crate::site::{Site, Spot};

/// Enough for a rule to choose among, while a thousand copies do not cost their square.
const MAX_TWINS: usize = 16;

impl<'a> Evaluator<'a> {
    /// Only new code has twins: the original is not at fault for its copy.
    pub(super) fn twin(&mut self, site: Site<'a>) -> Vals<'a> {
        let (document, Some(node)) = (site.document, site.node()) else { return Vals::new() };
        if node.inner().len() > MAX_NODES {
            return smallvec![Val::Unknown];
        }
        let Some(shape) = Shape::of(node) else { return Vals::new() };
        if document.side == Side::Head
            && let Some(Val::Site(old)) = self.counterpart(site, Side::Base)
            && old.node().and_then(Shape::of).is_some_and(|old| old.hash == shape.hash)
        {
            return Vals::new();
        }
        let (world, project) = (self.world, self.world.project(document.side));
        // The sketches are of the head, so they say nothing of what a changed file held before.
        let edited = world
            .files
            .iter()
            .filter(|_| document.side == Side::Base)
            .filter_map(|file| file.base.as_ref());
        let sketched = world.sketches.iter().filter(|(_, sketch)| sketch.may_hold(&shape.words));
        let is_kin = |other: &&Document| {
            let (own, name) = (document.language(), other.language().name);
            (own.name == name || own.kin.contains(&name))
                && !world.plans.exclude.matches(other.path)
        };
        let mut candidates: Vec<_> = sketched
            .filter_map(|(path, _)| project.document(path))
            .chain(edited)
            .filter(is_kin)
            .collect();
        candidates.sort_by_key(|other| other.path);
        candidates.dedup_by_key(|other| other.path);
        let mut twins = Vals::new();
        for chunk in candidates.chunks(4 * MAX_TWINS) {
            chunk.par_iter().filter(|other| !other.is_parsed()).for_each(|other| _ = other.tree());
            for &other in chunk {
                let other = if other.path == document.path { document } else { other };
                let shapes = other.shapes(node.kind());
                let is_apart = |id: &&u32| {
                    other.path != document.path
                        || !node.contains(**id) && !other.node(**id).contains(node.id)
                };
                let same = shapes.get(&shape.hash).into_iter().flatten().filter(is_apart);
                twins.extend(
                    same.take(MAX_TWINS - twins.len())
                        .map(|&id| Val::Site(other.site(Spot::Node(id)))),
                );
                if twins.len() == MAX_TWINS {
                    return twins;
                }
            }
        }
        twins
    }
}
