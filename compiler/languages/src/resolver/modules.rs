//! Follows imports, star imports and re-exports, and looks into the files of a package.

use std::sync::Arc;

use super::{Meaning, Miss, Placed, Resolver, Sought, agreed, or_else};
use crate::semantics::{Export, Modules, Use};
use crate::{Import, Local, Located, NodeId, Sort, Traits, remember};

/// The module of an import, whatever it takes from it.
pub(super) fn whole<'a>(file: Placed<'a>, import: &Import) -> Meaning<'a> {
    Meaning::Module(file, Import { member: None, local: Local::None, ..import.clone() })
}

impl<'a> Resolver<'a> {
    pub(super) fn is_following(&self, file: Placed<'a>, import: &Import) -> bool {
        self.following.borrow().contains(&(file.id(import.node), import.full_name(" ")))
    }

    /// Runs a search through an import, unless that same search is already under way.
    fn once(&self, key: (Placed<'a>, String), search: impl FnOnce() -> Sought<'a>) -> Sought<'a> {
        self.step()?;
        if self.following.borrow().contains(&key) {
            return Err(Miss::Absent);
        }
        self.following.borrow_mut().push(key);
        let found = search();
        self.following.borrow_mut().pop();
        found
    }

    /// What an import of this file binds.
    pub(super) fn follow(&self, file: Placed<'a>, import: &Import, usage: Use<'a>) -> Sought<'a> {
        let (at, semantics) = (file.id(import.node), file.semantics());
        let separator = at.node.language().separator;
        self.once((at, import.full_name(" ")), || {
            if semantics.modules == Modules::Declared {
                let name = import.full_name(separator);
                let segments: Vec<_> = name.split(separator).collect();
                let usage =
                    |index| if index + 1 == segments.len() { usage } else { Use::QUALIFIER };
                let head = self.relative_module(segments[0], at);
                let head = head.map_or_else(|| self.lookup(segments[0], at, usage(0)), Ok);
                let mut rest = segments.iter().enumerate().skip(1);
                return rest.try_fold(head?, |so_far, (index, name)| {
                    self.member(so_far, name, usage(index))
                });
            }
            if import.local == Local::Root {
                let root = import.module.split(separator).next().unwrap_or_default();
                return Ok(Meaning::Module(at, Import::new(at.node, root, None, Local::None)));
            }
            match import.member.as_deref().or((semantics.implied_member)(import, at.node)) {
                Some(name) => self.member(whole(at, import), name, usage),
                None => Ok(whole(at, import)),
            }
        })
    }

    /// What a word such as `super` means, if it names a module.
    pub(super) fn relative_module(&self, word: &str, at: Placed<'a>) -> Option<Meaning<'a>> {
        let module = (at.semantics().relative_module)(word, at.node)?;
        Some(match module {
            Some(module) => Meaning::Fixed(at.at(module)),
            None => Meaning::Module(at, Import::new(at.node, word, None, Local::None)),
        })
    }

    pub(super) fn is_located(&self, from: Placed<'a>, import: &Import) -> bool {
        !self.locate(from, import).paths.is_empty()
    }

    fn locate(&self, from: Placed<'a>, import: &Import) -> Arc<Located> {
        self.files.note(&import.module);
        self.files.note(import.member.as_deref().unwrap_or_default());
        if self.files.paths().is_empty() {
            return Arc::default();
        }
        let Import { node, module, member, local } = import;
        let key = (from.path, node, module, member, local);
        remember(self.files, key, || (from.node.language().locate)(import, from.path, self.files))
    }

    fn root(&self, path: &str) -> Option<Placed<'a>> {
        let paths = self.files.paths();
        let path = &paths[paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?];
        Some(Placed { path, node: self.files.tree(path)?.root() })
    }

    /// The roots of those files whose text may declare a name. The rest are never parsed.
    fn declaring_roots(
        &self,
        from: Placed<'a>,
        paths: &[String],
        name: Option<&str>,
    ) -> Result<Vec<Placed<'a>>, Miss> {
        let language = from.node.language();
        let may_declare = |path: &&String| match (name, self.files.text(path)) {
            (Some(name), Some(text)) => (from.semantics().may_declare)(text, name),
            _ => true,
        };
        let is_code = |root: &Placed| {
            root.node.language() == language || language.kin.contains(&root.node.language().name)
        };
        let root = |path: &String| self.root(path).filter(is_code).ok_or(Miss::Unsure);
        paths.iter().filter(may_declare).map(root).collect()
    }

    /// The files of a module, or those that may declare a name.
    pub(super) fn roots(
        &self,
        from: Placed<'a>,
        import: &Import,
        name: Option<&str>,
    ) -> Result<Vec<Placed<'a>>, Miss> {
        let located = self.locate(from, import);
        if located.paths.is_empty() || !located.rest.is_empty() {
            return Err(Miss::Unsure);
        }
        self.declaring_roots(from, &located.paths, name)
    }

    /// What a module is when it is called.
    pub(super) fn whole_export(&self, from: Placed<'a>, import: &Import) -> Sought<'a> {
        let exports = from.semantics().exports.ok_or(Miss::Unsure)?;
        let [root] = self.roots(from, import, None)?[..] else { return Err(Miss::Unsure) };
        let whole = exports(root.node, "default").into_iter().filter_map(|export| match export {
            Export::Members(value) => Some(self.meaning(root.at(value))),
            _ => None,
        });
        self.step()?;
        match agreed(whole)? {
            Meaning::Module(from, import) => self.whole_export(from, &import),
            found => Ok(found),
        }
    }

    pub(super) fn in_module(
        &self,
        from: Placed<'a>,
        import: &Import,
        name: &str,
        usage: Use<'a>,
    ) -> Sought<'a> {
        let (language, modules) = (from.node.language(), from.semantics().modules);
        let module = import.full_name(language.separator);
        let inner = Import { module, member: Some(name.to_owned()), ..import.clone() };
        let locate = |import: &Import| self.locate(from, import);
        let (located, last) = match modules {
            Modules::Qualified => (locate(&inner), None),
            _ => (locate(import), Some(name)),
        };
        let segments: Vec<&str> = located.rest.iter().map(String::as_str).chain(last).collect();
        let Some(first) = segments.first().filter(|_| !located.paths.is_empty()) else {
            // A folder that is no module may still hold some.
            let nests = matches!(modules, Modules::Nested | Modules::Qualified);
            let leads_on = usage
                .node
                .is_some_and(|node| node.access().unwrap_or(node).fills(crate::Slot::OBJECT));
            return match nests && (leads_on || self.is_located(from, &inner)) {
                true => Ok(Meaning::Module(from, inner)),
                false => Err(Miss::Unsure),
            };
        };
        let usage = |index| if index + 1 == segments.len() { usage } else { Use::QUALIFIER };
        let roots = self.declaring_roots(from, &located.paths, Some(first))?;
        let found = agreed(roots.into_iter().map(|root| self.in_namespace(root, first, usage(0))));
        let found = (1..segments.len())
            .fold(found, |found, index| self.member(found?, segments[index], usage(index)));
        or_else(found, || {
            match modules == Modules::Nested && self.roots(from, &inner, None).is_ok() {
                true => Ok(Meaning::Module(from, inner.clone())),
                false => Err(Miss::Absent),
            }
        })
    }

    /// What a file or a namespace offers under a name.
    pub(super) fn in_namespace(&self, at: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        self.step()?;
        if let Some(exports) = at.semantics().exports.filter(|_| at.node.id == 0) {
            return self.exported(at, exports(at.node, name), name, usage);
        }
        if at.node.id != 0 && at.node.body().is_none() {
            // It only announces a module that has a file of its own.
            let (around, own) = at.node.parent().zip(at.node.name()).ok_or(Miss::Unsure)?;
            let import = Import::new(around, own.text(), None, Local::None);
            return self.in_module(at, &import, name, usage);
        }
        if let Some(module) = self.relative_module(name, at) {
            return Ok(module);
        }
        let scope = at.at(at
            .node
            .body()
            .filter(|body| at.node.id != 0 && body.is(Traits::SCOPE))
            .unwrap_or(at.node));
        let passes_on = matches!(at.semantics().modules, Modules::Nested | Modules::Declared);
        let own = at.node.tree.scopes().declared_in(scope.node.id, name).filter(|binding| {
            binding.sort != Sort::Member && (passes_on || !matches!(binding.sort, Sort::Import(_)))
        });
        let own =
            or_else(self.in_later_stars(scope, name, usage), || self.choose(scope, own, usage));
        or_else(own, || match passes_on {
            true => self.in_stars(scope, name, usage),
            false => Err(Miss::Absent),
        })
    }

    fn exported(
        &self,
        root: Placed<'a>,
        exports: Vec<Export<'a>>,
        name: &str,
        usage: Use<'a>,
    ) -> Sought<'a> {
        let named = exports.iter().map(|export| match export {
            Export::Value(value) if value.is(Traits::IDENTIFIER) && value.access().is_none() => {
                self.lookup(value.text(), root, usage)
            }
            Export::Value(value) => self.meaning(root.at(*value)),
            Export::Import(import) => self.follow(root, import, usage),
            Export::Members(_) | Export::Star(_) => Err(Miss::Absent),
        });
        or_else(agreed(named), || {
            let each = exports.iter().map(|export| match export {
                Export::Members(value) if name == "default" => self.meaning(root.at(*value)),
                Export::Members(value) => self.member_of(root.at(*value), name, usage),
                Export::Star(star) if name != "default" => self.in_star(root, star, name, usage),
                _ => Err(Miss::Absent),
            });
            first_found(each)
        })
    }

    /// What the star imports of one scope supply.
    pub(super) fn in_stars(&self, scope: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        let stars = scope.node.tree.scopes().stars().filter(|(id, _)| *id == scope.node.id);
        if stars.clone().next().is_none() {
            return Err(Miss::Absent);
        }
        let mut each = stars.rev().map(|(_, star)| self.in_star(scope, star, name, usage));
        match scope.semantics().modules {
            Modules::Nested => {
                each.find(|found| *found != Err(Miss::Absent)).unwrap_or(Err(Miss::Absent))
            }
            // A whole name, such as `com.shop.Cart`, is still to be tried.
            Modules::Qualified
                if name.starts_with(char::is_lowercase) && usage.call().is_none() =>
            {
                // noticer: allow lost-cause -- a miss has no cause to carry
                first_found(each).map_err(|_| Miss::Absent)
            }
            _ => first_found(each),
        }
    }

    /// Where imports are statements that run in turn, a star may replace what was declared above it.
    pub(super) fn in_later_stars(
        &self,
        scope: Placed<'a>,
        name: &str,
        usage: Use<'a>,
    ) -> Sought<'a> {
        let scopes = scope.node.tree.scopes();
        let is_later = |(id, star): &(NodeId, &Import)| {
            let last = scopes.declared_in(*id, name).max_by_key(|binding| binding.name);
            scope.semantics().modules == Modules::Nested
                && *id == scope.node.id
                && last.is_some_and(|last| {
                    last.name < star.node && !matches!(last.sort, Sort::Import(_))
                })
        };
        let mut each = scopes
            .stars()
            .rev()
            .filter(is_later)
            .map(|(_, star)| self.in_star(scope, star, name, usage));
        // A use may run before the star or after it.
        Err(if each.all(|found| found == Err(Miss::Absent)) { Miss::Absent } else { Miss::Unsure })
    }

    fn in_star(&self, file: Placed<'a>, star: &Import, name: &str, usage: Use<'a>) -> Sought<'a> {
        self.once((file.id(star.node), format!("{} * {name}", star.module)), || {
            let semantics = file.semantics();
            let separator = file.node.language().separator;
            let module = match star.module.rsplit_once(separator) {
                // It may be a class, whose static members are taken.
                Some((package, last)) if semantics.modules == Modules::Qualified => {
                    let package = Import { module: package.to_owned(), ..star.clone() };
                    let class = self.member(whole(file, &package), last, Use::QUALIFIER);
                    class.unwrap_or_else(|_| whole(file, star))
                }
                _ => self.follow(file, star, Use::QUALIFIER)?,
            };
            if let (Meaning::Module(from, import), Modules::Nested) = (&module, semantics.modules) {
                let [root] = self.roots(*from, import, None)?[..] else { return Err(Miss::Unsure) };
                return match (semantics.star_takes)(root.node, name).ok_or(Miss::Unsure)? {
                    true => self.in_namespace(root, name, usage),
                    false => Err(Miss::Absent),
                };
            }
            match self.member(module, name, usage)? {
                Meaning::Module(..) if semantics.modules == Modules::Qualified => Err(Miss::Unsure),
                found => Ok(found),
            }
        })
    }

    /// The roots of the other files of a package that may declare a name.
    pub(super) fn neighbours(&self, file: Placed<'a>, name: &str) -> Result<Vec<Placed<'a>>, Miss> {
        let find = || (file.semantics().neighbours)(file.id(0), name, self.files);
        let paths = remember(self.files, ("neighbours", file.path, name), find);
        self.declaring_roots(file, &paths, None)
    }

    pub(super) fn in_neighbours(&self, file: Placed<'a>, name: &str, usage: Use<'a>) -> Sought<'a> {
        if !matches!(file.semantics().modules, Modules::Folders | Modules::Qualified) {
            return Err(Miss::Absent);
        }
        let roots = self.neighbours(file, name)?;
        agreed(roots.into_iter().map(|root| self.in_namespace(root, name, usage)))
    }
}

/// Where two star imports may not supply one name, an unread one casts no doubt on a find.
fn first_found<'a>(each: impl Iterator<Item = Sought<'a>>) -> Sought<'a> {
    let (found, missed): (Vec<_>, Vec<_>) = each.partition(Result::is_ok);
    or_else(agreed(found), || agreed(missed))
}
