//! Finds a member in a class, in the blocks that extend it, and in its bases.

use rustc_hash::FxHashMap;

use super::names::initializer;
use super::types::{Type, core};
use super::{MAX_CANDIDATES, MAX_DEPTH, Meaning, Miss, Placed, Resolver, Sought, agreed, or_else};
use crate::semantics::{Receiver, Use, lists};
use crate::{Node, NodeId, Slot, Traits, remember};

impl<'a> Resolver<'a> {
    /// A member of what an expression gives.
    pub(super) fn member_of(&self, object: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        self.step()?;
        let object = object.at(object.node.unparenthesized());
        let node = object.node;
        match (object.semantics().receiver)(node) {
            Some(Receiver::Instance(class)) => {
                self.in_class(self.class(object.at(class))?, name, usage)
            }
            Some(Receiver::Super(class)) => self.inherited(object.at(class), name, usage),
            _ if node.is_call() && node.tree.scopes().imports_of(node.id).is_empty()
                || node.child_in(Slot::AWAITED).is_some()
                || !object.is_class() && (object.semantics().stated)(node).is_some() =>
            {
                self.on_instance(self.typed(object)?, name, usage)
            }
            // noticer: allow lost-cause -- a miss has no cause to carry
            _ => self.member(self.meaning(object).map_err(|_| Miss::Unsure)?, name, usage),
        }
    }

    pub(super) fn member(&self, of: Meaning<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        self.step()?;
        match of {
            Meaning::Module(from, import) => self.in_module(from, &import, name, usage),
            Meaning::Fixed(at) if at.node.id == 0 || at.node.is(Traits::NAMESPACE) => {
                self.in_namespace(at, name, usage)
            }
            Meaning::Fixed(at) if at.is_class() || (at.semantics().aliased)(at.node).is_some() => {
                let on_class = at.node.is(Traits::CLASS);
                self.in_class(self.class(at)?, name, Use { on_class, ..usage })
            }
            Meaning::Fixed(at) => match initializer(at.node) {
                Some((literal, None)) if at.at(literal).is_class() => {
                    self.in_class(at.at(literal), name, usage)
                }
                _ => self.on_instance(self.type_of_meaning(of)?, name, usage),
            },
            _ => self.on_instance(self.type_of_meaning(of)?, name, usage),
        }
    }

    fn on_instance(&self, of: Type<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        let Type::Written(written) = of else { return Err(Miss::Unsure) };
        self.in_class(self.class(written)?, name, Use { on_class: false, ..usage })
    }

    /// The class that a type names, through any aliases.
    pub(super) fn class(&self, written: Placed<'a>) -> Result<Placed<'a>, Miss> {
        self.step()?;
        let found = match (written.semantics().aliased)(written.node) {
            Some(_) => written,
            None => match self.meaning(written.at(core(written.node))) {
                Ok(Meaning::Fixed(found)) => found,
                Ok(Meaning::Module(from, import)) => match self.whole_export(from, &import) {
                    Ok(Meaning::Fixed(found)) => found,
                    _ => return Err(Miss::Unsure),
                },
                _ => return Err(Miss::Unsure),
            },
        };
        match (found.semantics().aliased)(found.node) {
            Some(aliased) => self.class(found.at(aliased)),
            None => Some(found).filter(|found| found.is_class()).ok_or(Miss::Unsure),
        }
    }

    /// A member that a method names with no receiver.
    pub(super) fn in_scope_of_class(
        &self,
        class: Placed<'a>,
        name: &str,
        usage: Use<'a>,
    ) -> Sought<'a> {
        match self.in_class(class, name, usage) {
            // By convention a base from a library supplies no capitalised name but a constant.
            Err(Miss::Unsure)
                if name.starts_with(char::is_uppercase)
                    && name.contains(char::is_lowercase)
                    && self.own(class, name, usage) == Err(Miss::Absent) =>
            {
                Err(Miss::Absent)
            }
            found => found,
        }
    }

    fn in_class(&self, class: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        self.step()?;
        let (semantics, tree) = (class.semantics(), class.node.tree);
        let own = self.own(class, name, usage);
        if let (Ok(Meaning::Fixed(method)), true) = (&own, semantics.overloads) {
            return self.unless_overloaded(class, *method, name, usage);
        }
        let found = or_else(own, || self.inherited(class, name, usage));
        let assignments = tree.scopes().assignments(tree);
        let is_own = |id: &&u32| {
            let mut around = tree.node(**id).lineage().take(MAX_DEPTH);
            around.find(|node| node.is(Traits::CLASS)).is_none_or(|nearest| nearest == class.node)
        };
        let within = assignments.within(class.node, name);
        let assigned: Vec<_> = within.iter().take(MAX_CANDIDATES).filter(is_own).collect();
        let is_assigned = !assigned.is_empty() || assignments.reaches_in(name);
        match found {
            Ok(Meaning::Fixed(found) | Meaning::Reassigned(found))
                if found.node.is(Traits::DEFINITION) =>
            {
                let is_replaced = is_assigned && semantics.open_objects;
                if is_replaced { Err(Miss::Unsure) } else { Ok(Meaning::Fixed(found)) }
            }
            Ok(Meaning::Fixed(field)) if is_assigned => Ok(Meaning::Field(field)),
            Ok(Meaning::Reassigned(field)) => Ok(Meaning::Field(field)),
            Err(_) if semantics.open_objects && !assigned.is_empty() => {
                let declares = tree.scopes().declared_in(class.node.id, name).next().is_some();
                let target = tree.node(*assigned[0]).parent().and_then(Node::parent);
                let first =
                    target.filter(|first| first.child_in(Slot::VALUE).is_some() && !declares);
                let first = class.at(first.ok_or(Miss::Unsure)?);
                match assigned.len() == 1 && !assignments.reaches_in(name) {
                    true => self.through_alias(first),
                    false => Ok(Meaning::Reassigned(first)),
                }
            }
            found => found,
        }
    }

    /// What a class declares itself, or is given by blocks outside it.
    fn own(&self, class: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        let (semantics, scopes) = (class.semantics(), class.node.tree.scopes());
        let declared = match (semantics.literal_members)(class.node, name) {
            Some(values) => agreed(values.into_iter().map(|value| self.meaning(class.at(value)))),
            None => self.choose(class, scopes.declared_in(class.node.id, name), usage),
        };
        or_else(declared, || self.extension(class, name, usage))
    }

    fn extension(&self, class: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        let semantics = class.semantics();
        let Some((extends, class_name)) =
            semantics.extends.and_then(|extends| Some((extends, class.node.name()?)))
        else {
            return Err(Miss::Absent);
        };
        let among = |roots: &[Placed<'a>], is_own: bool| {
            let methods = roots.iter().flat_map(|root| {
                let by_type =
                    remember(self.files, ("extensions", root.path), || extensions(root.node));
                let ids = by_type.get(&format!("{} {name}", class_name.text())).cloned();
                ids.into_iter().flatten().map(|id| root.id(id))
            });
            agreed(methods.filter_map(|method| {
                let extension = extends(method.node)?;
                let is_meant = extension.serves.is_none() == is_own
                    && (semantics.fits)(method.node, usage)
                    && self.class(method.at(extension.of)) == Ok(class);
                // A generic interface may be served again elsewhere, for other arguments.
                let is_one_of_many = extension.serves.is_some_and(|serves| core(serves) != serves);
                is_meant.then_some(if is_one_of_many {
                    Err(Miss::Unsure)
                } else {
                    Ok(Meaning::Fixed(method))
                })
            }))
        };
        let mut roots = vec![class.id(0)];
        roots.extend(self.asked.get().filter(|asked| asked.path != class.path));
        or_else(among(&roots, true), || {
            roots.extend(self.neighbours(class, name)?);
            or_else(among(&roots, true), || among(&roots, false))
        })
    }

    fn inherited(&self, class: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        let bases = (class.semantics().bases)(class.node);
        if (class.semantics().bases_agree)(class.node) {
            let in_base = |base| self.in_class(self.class(class.at(base))?, name, usage);
            return bases.into_iter().map(in_base).find(Result::is_ok).unwrap_or(Err(Miss::Unsure));
        }
        let mut found = Err(Miss::Absent);
        for base in bases {
            let base = self.class(class.at(base))?;
            let here = self.in_class(base, name, usage);
            // Only what the first base to have it declares itself is sure to beat the later bases.
            let is_direct = matches!(&here, Ok(Meaning::Fixed(member) | Meaning::Field(member))
                if member.path == base.path && base.node.contains(member.node.id));
            if is_direct && found.is_err() && !class.semantics().overloads {
                return here;
            }
            found = match (found, here) {
                (Ok(Meaning::Fixed(a)), Ok(Meaning::Fixed(b)))
                    if class.semantics().overloads && overrides(a.node, b.node) =>
                {
                    Ok(Meaning::Fixed(a))
                }
                (found, here) => agreed([found, here]),
            };
            if found == Err(Miss::Unsure) {
                break;
            }
        }
        let is_given = lists(class.semantics().given_members, name);
        or_else(found, || Err(if is_given { Miss::Unsure } else { Miss::Absent }))
    }

    /// A class's own member, unless a base may have an overload that takes as many arguments.
    fn unless_overloaded(
        &self,
        class: Placed<'a>,
        own: Placed<'a>,
        name: &str,
        usage: Use<'a>,
    ) -> Sought<'a> {
        if !own.node.is(Traits::FUNCTION) {
            let assignments = class.node.tree.scopes().assignments(class.node.tree);
            let is_assigned =
                !assignments.within(class.node, name).is_empty() || assignments.reaches_in(name);
            let is_field = is_assigned && !own.node.is(Traits::DEFINITION);
            return Ok(if is_field { Meaning::Field(own) } else { Meaning::Fixed(own) });
        }
        if parameter_types(own.node).next().is_none()
            || (class.semantics().bases)(class.node).is_empty()
        {
            return Ok(Meaning::Fixed(own));
        }
        match self.inherited(class, name, usage) {
            Err(Miss::Absent) => Ok(Meaning::Fixed(own)),
            Ok(Meaning::Fixed(other)) if overrides(own.node, other.node) => Ok(Meaning::Fixed(own)),
            _ => Err(Miss::Unsure),
        }
    }
}

/// The members that a file declares outside their types, by the type's name and their own.
fn extensions(root: Node) -> FxHashMap<String, Vec<NodeId>> {
    let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for binding in &root.tree.scopes().bindings {
        let (name, member) = (root.tree.node(binding.name), root.tree.node(binding.declaration));
        let extension = root.language().semantics.extends.and_then(|extends| extends(member));
        let of = extension
            .filter(|_| member.name() == Some(name))
            .and_then(|found| core(found.of).name());
        if let Some(of) = of {
            all.entry(format!("{} {}", of.text(), name.text())).or_default().push(member.id);
        }
    }
    all
}

fn parameter_types<'t>(function: Node<'t>) -> impl Iterator<Item = &'t str> {
    let parameters = function.field("parameters").into_iter().flat_map(Node::code_children);
    parameters.map(|parameter| parameter.child_in(Slot::TYPE).map_or(parameter, core).text())
}

fn overrides(own: Node, other: Node) -> bool {
    own.is(Traits::FUNCTION) && parameter_types(own).eq(parameter_types(other))
}
