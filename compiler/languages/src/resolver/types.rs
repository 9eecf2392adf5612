//! The type that a declaration, literal or constructor states.

use super::names::{declaring, initializer, is_type_parameter};
use super::{Meaning, Miss, Placed, Resolver};
use crate::semantics::Receiver;
use crate::{Node, Path, Slot, Traits};

#[derive(Clone, Copy)]
pub enum Type<'a> {
    /// That of a literal, by the language's name for it.
    Literal(&'static str),
    Written(Placed<'a>),
}

impl<'a> Type<'a> {
    /// The segments of the name, if it is written as one.
    pub fn path(self) -> Option<Path<'a>> {
        let Type::Written(written) = self else { return None };
        core(written.node).path()
    }
}

/// A type without its pointers and generic arguments.
pub(super) fn core(written: Node<'_>) -> Node<'_> {
    let inward = std::iter::successors(Some(written), |node| {
        node.child_in(Slot::CORE | Slot::POINTEE | Slot::INDEXED)
    });
    inward.take(16).last().unwrap_or(written)
}

impl<'a> Resolver<'a> {
    pub fn type_of(&self, at: Placed<'a>) -> Option<Type<'a>> {
        self.asked.set(Some(at.id(0)));
        self.checked(self.typed(at))
    }

    pub(super) fn typed(&self, at: Placed<'a>) -> Result<Type<'a>, Miss> {
        self.step()?;
        let (node, semantics) = (at.node.unparenthesized(), at.semantics());
        let at = at.at(node);
        if let Some(name) = (semantics.literal)(node) {
            return Ok(Type::Literal(name));
        }
        if let Some(Receiver::Instance(class)) = (semantics.receiver)(node) {
            let name = if class.is(Traits::CLASS) { class.name() } else { Some(class) };
            return self.written(at.at(name.ok_or(Miss::Unsure)?));
        }
        if node.declared().is_some() {
            return self.declared_type(at.at(declaring(node)), true);
        }
        if node.is(Traits::DEFINITION) {
            return Err(Miss::Unsure);
        }
        if node.is(Traits::DECLARATOR) || (semantics.stated)(node).is_some() {
            return self.declared_type(at, true);
        }
        match node.child_in(Slot::AWAITED).map(Node::unparenthesized) {
            Some(call) if call.is_call() => self.returned(at.at(call), true, None),
            None if node.is_call() => self.returned(at, false, None),
            // noticer: allow lost-cause -- a miss has no cause to carry
            _ => self.type_of_meaning(self.meaning(at).map_err(|_| Miss::Unsure)?),
        }
    }

    pub(super) fn type_of_meaning(&self, meaning: Meaning<'a>) -> Result<Type<'a>, Miss> {
        match meaning {
            Meaning::Fixed(at) if (at.semantics().is_getter)(at.node) => {
                self.written(at.at((at.semantics().result)(at.node, false).ok_or(Miss::Unsure)?))
            }
            Meaning::Fixed(at) => self.declared_type(at, true),
            Meaning::Reassigned(at) | Meaning::Field(at) => self.declared_type(at, false),
            Meaning::Module(..) => Err(Miss::Unsure),
        }
    }

    /// What a declaring node states, or else the type of a value that it keeps.
    fn declared_type(&self, at: Placed<'a>, keeps_value: bool) -> Result<Type<'a>, Miss> {
        let node = at.node;
        // One of several names that share a type.
        let shared =
            node.parent().filter(|_| node.is(Traits::IDENTIFIER) && node.fills(Slot::BINDS));
        let holder = Some(shared.unwrap_or(node)).filter(|holder| !holder.is(Traits::DEFINITION));
        if let Some(stated) = holder.and_then(at.semantics().stated) {
            return self.written(at.at(stated));
        }
        match initializer(node).filter(|_| keeps_value).ok_or(Miss::Unsure)? {
            (call, Some(place)) if call.is_call() => self.returned(at.at(call), false, Some(place)),
            (value, None | Some(0)) => match self.typed(at.at(value))? {
                Type::Literal(name) if name == at.semantics().null => Err(Miss::Unsure),
                found => Ok(found),
            },
            _ => Err(Miss::Unsure),
        }
    }

    /// The type of a call, or of one of its results.
    fn returned(
        &self,
        call: Placed<'a>,
        is_awaited: bool,
        place: Option<usize>,
    ) -> Result<Type<'a>, Miss> {
        let callee = call.node.child_in(Slot::CALLEE);
        let stated = match self.named_by(call) {
            Ok(Meaning::Fixed(class)) if class.node.is(Traits::CLASS) && !is_awaited => {
                let is_by_name = |callee: &Node| {
                    callee.name().map(Node::text) == class.node.name().map(Node::text)
                };
                callee
                    .filter(is_by_name)
                    .map(|callee| call.at(callee))
                    .or(class.node.name().map(|name| class.at(name)))
            }
            Ok(Meaning::Fixed(function)) if function.node.is(Traits::FUNCTION) => {
                let result = (function.semantics().result)(function.node, is_awaited);
                result
                    .and_then(|result| one_result(result, place))
                    .map(|result| function.at(result))
            }
            Ok(_) => None,
            // noticer: allow swallowed-error -- an unknown callee may still be a constructor
            Err(_) => (call.semantics().constructs)(call.node)
                .filter(|_| !is_awaited)
                .map(|made| call.at(made)),
        };
        let stated = stated.ok_or(Miss::Unsure)?;
        // A variable that serves as a type may stand for any.
        let is_variable = stated.semantics().open_objects
            && matches!(self.meaning(stated.at(core(stated.node))), Ok(Meaning::Fixed(found)) if found.node.is(Traits::DECLARATOR));
        if is_variable { Err(Miss::Unsure) } else { self.written(stated) }
    }

    fn written(&self, at: Placed<'a>) -> Result<Type<'a>, Miss> {
        self.step()?;
        let name = core(at.node);
        match (at.semantics().receiver)(name) {
            Some(Receiver::Class(class)) if class != at.node && !class.is(Traits::CLASS) => {
                self.written(at.at(class))
            }
            Some(Receiver::Class(class)) => {
                Ok(Type::Written(at.at(class.name().ok_or(Miss::Unsure)?)))
            }
            Some(_) => Err(Miss::Unsure),
            None if name.is(Traits::IDENTIFIER) && is_type_parameter(name) => Err(Miss::Unsure),
            None if name
                .path()
                .is_some_and(|path| path.len() > 1 && is_type_parameter(path[0])) =>
            {
                Err(Miss::Unsure)
            }
            None => Ok(Type::Written(at)),
        }
    }
}

/// The type at one place in a list of results, or the only one.
fn one_result(result: Node<'_>, place: Option<usize>) -> Option<Node<'_>> {
    if !result.is(Traits::LIST) {
        return place.is_none().then_some(result);
    }
    let types = result.code_children().flat_map(|group| {
        let names = group.children().filter(|child| child.fills(Slot::BINDS)).count();
        std::iter::repeat_n(group.child_in(Slot::TYPE), names.max(1))
    });
    let types: Vec<_> = types.collect();
    *types.get(place.or((types.len() == 1).then_some(0))?)?
}
