//! Which of a file's variables and members are given a value after their declaration.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Binding, Node, NodeId, Slot, Traits, Tree};

#[derive(Default)]
pub(crate) struct Assignments {
    /// By the node that declares the name.
    variables: FxHashSet<NodeId>,
    /// By name, each `b` of a `self.b = …`, in source order.
    own_members: FxHashMap<Box<str>, Vec<NodeId>>,
    /// Each `b` of any other `a.b = …`.
    other_members: FxHashSet<Box<str>>,
}

impl Assignments {
    pub fn new(tree: &Tree) -> Assignments {
        let mut all = Assignments::default();
        for name in tree.nodes().filter(|node| node.is(Traits::IDENTIFIER)) {
            let access = name.access();
            let is_whole =
                |node: &Node| node.fills(Slot::ASSIGNED) || !node.fills(Slot::DESTRUCTURES);
            let target = access.unwrap_or(name).lineage().find(is_whole);
            if !target.is_some_and(|target| target.fills(Slot::ASSIGNED)) {
                continue;
            }
            if name.is_own_member() {
                all.own_members.entry(name.text().into()).or_default().push(name.id);
            } else if access.is_some() {
                all.other_members.insert(name.text().into());
            } else if name.declared().is_none() {
                let binding = tree.scopes().lookup(name.text(), name);
                all.variables.extend(binding.map(|binding| binding.name));
            }
        }
        all
    }

    pub fn reassigns(&self, binding: &Binding) -> bool {
        self.variables.contains(&binding.name)
    }

    /// Where a class assigns to this member of its own object.
    pub fn within(&self, class: Node, name: &str) -> &[NodeId] {
        let all = self.own_members.get(name).map_or(&[][..], Vec::as_slice);
        let from = |start: NodeId| all.partition_point(|&id| id < start);
        &all[from(class.id)..from(class.inner().end)]
    }

    /// Whether a member of this name is assigned through anything but a receiver.
    pub fn reaches_in(&self, name: &str) -> bool {
        self.other_members.contains(name)
    }
}
