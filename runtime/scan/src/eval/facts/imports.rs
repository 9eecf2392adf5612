//! What an import names, and the files that it leads to.

use smallvec::smallvec;

use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::site::Site;

impl<'a> Evaluator<'a> {
    pub(super) fn module(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }

    pub(super) fn imported(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }

    pub(super) fn target(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }

    pub(super) fn reach(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }
}
