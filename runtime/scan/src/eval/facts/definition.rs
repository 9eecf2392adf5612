//! Where a name is declared.

use smallvec::smallvec;

use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::site::Site;

impl<'a> Evaluator<'a> {
    pub(super) fn origin(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }

    pub(super) fn definition(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }
}
