//! The type that a declaration, literal or constructor states.

use smallvec::smallvec;

use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::site::Site;

impl<'a> Evaluator<'a> {
    pub(super) fn type_of(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }
}
