//! Code that repeats other code, names aside.

use smallvec::smallvec;

use crate::eval::Evaluator;
use crate::eval::values::{Val, Vals};
use crate::site::Site;

impl<'a> Evaluator<'a> {
    pub(super) fn twin(&mut self, _site: Site<'a>) -> Vals<'a> {
        smallvec![Val::Unknown]
    }
}
