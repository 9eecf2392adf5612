//! What an import names, and the files that it leads to.

use std::sync::OnceLock;

use noticer_languages::{Import, remember};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

use crate::document::Document;
use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::project::Project;
use crate::site::{Site, Spot};

/// The other files that each file imports. A file is its place in the project's list.
struct Graph(Vec<OnceLock<Vec<usize>>>);

impl<'a> Evaluator<'a> {
    pub(super) fn module(&mut self, site: Site<'a>) -> Vals<'a> {
        names(site, site.document.language().module_readings)
    }

    pub(super) fn imported(&mut self, site: Site<'a>) -> Vals<'a> {
        let separator = site.document.language().separator;
        names(site, |import| vec![import.full_name(separator)])
    }

    pub(super) fn target(&mut self, site: Site<'a>) -> Vals<'a> {
        let project = self.world.project(site.document.side);
        let Some(imports) = imports(site) else { return smallvec![Val::Unknown] };
        let (found, is_complete) = targets(project, site.document, imports);
        let unknown = (!is_complete).then_some(Val::Unknown);
        files(project, found).chain(unknown).collect()
    }

    pub(super) fn reach(&mut self, site: Site<'a>) -> Vals<'a> {
        let project = self.world.project(site.document.side);
        let list = project.list();
        let graph =
            remember(&project, "", || Graph(list.iter().map(|_| OnceLock::new()).collect()));
        let edges = |at: usize| {
            graph.0[at].get_or_init(|| {
                let file = project.document(&list[at]).map(|document| document.site(Spot::File));
                file.map(|file| other_files(project, file)).unwrap_or_default()
            })
        };
        let (mut found, mut seen, mut done) =
            (other_files(project, site), vec![false; list.len()], 0);
        found.iter().for_each(|&at| seen[at] = true);
        while done < found.len() {
            let level = done..found.len();
            let unread: Vec<_> =
                found[done..].iter().filter(|&&at| graph.0[at].get().is_none()).collect();
            unread.par_iter().for_each(|&&at| _ = edges(at));
            done = level.end;
            for place in level {
                let next = edges(found[place]).iter();
                found.extend(next.filter(|&&at| !std::mem::replace(&mut seen[at], true)));
            }
        }
        files(project, found).collect()
    }
}

/// Those of an import or of a whole file. `None` for an import of a computed name.
fn imports<'a>(site: Site<'a>) -> Option<&'a [Import]> {
    let Some(tree) = site.document.tree() else { return Some(&[]) };
    match site.spot {
        Spot::File => Some(&tree.scopes().imports),
        Spot::Node(id) => match tree.scopes().imports_of(id) {
            [] if tree.node(id).is_call() => None,
            imports => Some(imports),
        },
        _ => Some(&[]),
    }
}

fn names<'a>(site: Site<'a>, read: impl Fn(&Import) -> Vec<String>) -> Vals<'a> {
    let Some(imports) = imports(site) else { return smallvec![Val::Unknown] };
    let mut seen = FxHashSet::default();
    let names = imports.iter().flat_map(read).filter(|name| seen.insert(name.clone()));
    names.map(|name| Val::Text(name.into())).collect()
}

/// With whether every import was found.
fn targets(project: Project, document: &Document, imports: &[Import]) -> (Vec<usize>, bool) {
    let (mut found, mut is_complete) = (Vec::new(), true);
    for import in imports {
        let paths = (document.language().locate)(import, document.path, &project).paths;
        is_complete &= !paths.is_empty();
        found.extend(paths.iter().filter_map(|path| project.list().binary_search(path).ok()));
    }
    found.sort_unstable();
    found.dedup();
    (found, is_complete)
}

/// An import of the file itself, such as Rust's `use super::*` in a test module, is no cycle.
fn other_files(project: Project, site: Site) -> Vec<usize> {
    let (mut found, _) = targets(project, site.document, imports(site).unwrap_or_default());
    found.retain(|&at| project.list()[at] != site.document.path);
    found
}

fn files<'a>(project: Project<'a>, places: Vec<usize>) -> impl Iterator<Item = Val<'a>> {
    let documents = places.into_iter().filter_map(move |at| project.document(&project.list()[at]));
    documents.map(|document| Val::Site(document.site(Spot::File)))
}
