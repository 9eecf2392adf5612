//! `change has …`, which looks through every changed file.

use std::collections::BTreeMap;
use std::sync::Arc;

use noticer_compiler::plan::Target;

use super::{Evaluator, Next, Truth, any};
use crate::document::Document;
use crate::site::Spot;
use crate::world::World;

type Targets = BTreeMap<String, Target>;

/// What is worked out once for all the sites that ask.
#[derive(Clone)]
pub enum Answer {
    Whole(Truth),
    /// It depends on who asks, but can hold only in these files.
    Among(Arc<[usize]>),
}

impl<'a> Evaluator<'a> {
    pub(super) fn in_change(&mut self, targets: &'a Targets, next: Next<'_, 'a>) -> Truth {
        let (world, address) = (self.world, std::ptr::from_ref(targets).addr());
        let answers = || world.change_answers.lock().expect("no panic holds it");
        let known = answers().get(&address).cloned();
        // An evaluator of its own puts no fact off, so its answer serves everyone.
        let answer = known.unwrap_or_else(|| {
            let answer = Evaluator::new(world).answer(targets);
            answers().insert(address, answer.clone());
            answer
        });
        match answer {
            Answer::Whole(truth) => self.then(truth, next),
            Answer::Among(files) => any(files.iter().filter_map(|&file| {
                let (document, target) = searched(world, targets, file)?;
                Some(self.anywhere_in(document, target, next))
            })),
        }
    }

    fn answer(&mut self, targets: &'a Targets) -> Answer {
        let world = self.world;
        let files =
            (0..world.files.len()).filter_map(|file| Some((file, searched(world, targets, file)?)));
        if !targets.values().any(|target| target.open || target.binds) {
            return Answer::Whole(any(files.map(|(_, (document, target))| {
                self.anywhere_in(document, target, &mut |_| Truth::True)
            })));
        }
        let may_hold = |(_, (document, target)): &(usize, (&'a Document<'a>, &'a Target))| {
            let Some(anchor) = &target.anchor else { return true };
            let spots: Vec<Spot> = self.sites(anchor, document);
            spots.into_iter().any(|spot| self.may_hold(target, document.site(spot)) != Truth::False)
        };
        Answer::Among(files.filter(may_hold).map(|(file, _)| file).collect())
    }
}

/// A deleted file is a changed file too.
fn searched<'a>(
    world: &'a World<'a>,
    targets: &'a Targets,
    file: usize,
) -> Option<(&'a Document<'a>, &'a Target)> {
    let file = Some(&world.files[file]).filter(|file| !file.is_bystander)?;
    let document = file.head.as_ref().or(file.base.as_ref())?;
    Some((document, targets.get(document.language().name)?))
}
