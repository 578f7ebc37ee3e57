//! Which modules mean the same thing by an external name.
//!
//! Nothing says which files are linked, and unrelated ones often use one name. So two modules
//! belong together only if the linker would take both, and a declaration stands for the
//! definition that is nearest in the tree of folders.

use std::path::Path;

use db::Document;
use ir::{Linkage, Name, Symbol};
use rustc_hash::FxHashMap;

use crate::lit_test;
use crate::names::Target;
use crate::navigation::resolve;

/// Among more definitions than this at one distance, another module's meaning counts as unknown.
/// Trying each of them for each module would take quadratic time.
const MOST_TRIED: usize = 64;

/// The names that a module shares with others.
#[derive(Default)]
pub struct Externals(FxHashMap<Name, Role>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The linker refuses a second one.
    UniqueDefinition,
    /// Such as `weak`, or in a `comdat`.
    RepeatableDefinition,
    Declaration,
}

impl Externals {
    pub fn of(document: &Document) -> Self {
        let shared = document.module().globals().filter(|it| diagnostics::is_linked_by_name(it));
        let roles = shared.map(|global| {
            let role = if !global.is_definition || global.linkage == Linkage::AvailableExternally {
                Role::Declaration
            } else if diagnostics::is_unique_definition(document, global) {
                Role::UniqueDefinition
            } else {
                Role::RepeatableDefinition
            };
            (global.name, role)
        });
        Self(roles.collect())
    }

    /// Whether the linker would find two definitions of one name.
    fn clashes_with(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        let mut unique = few.0.iter().filter(|&(_, &role)| role == Role::UniqueDefinition);
        unique.any(|(name, role)| many.0.get(name) == Some(role))
    }
}

/// The global that is named at `offset`, if other modules can name it too.
pub fn external_at(document: &Document, offset: u32) -> Option<Name> {
    if lit_test::variable_occurrences(document, offset).is_some() {
        return None;
    }
    let (_, target) = resolve(document, lit_test::in_ir(document, offset))?;
    let Target::Symbol(Symbol::Global(name)) = target else { return None };
    is_external(document, name).then_some(name)
}

pub fn is_external(document: &Document, name: Name) -> bool {
    document.module().global(name).is_some_and(diagnostics::is_linked_by_name)
}

/// Where `document` declares or defines the external `name`.
pub fn external_offset(document: &Document, name: Name) -> Option<u32> {
    let item = document.definition(Symbol::Global(name)).filter(|_| is_external(document, name))?;
    Some(document.name_span(item).start)
}

/// A module among those that a question is about. The question is asked in the first.
pub struct Linkable<'a> {
    pub path: &'a Path,
    pub externals: &'a Externals,
    /// It is linked only with modules that have one of these numbers too.
    pub groups: &'a [usize],
}

impl Linkable<'_> {
    fn role(&self, name: Name) -> Option<Role> {
        self.externals.0.get(&name).copied()
    }

    fn shares_group(&self, other: &Self) -> bool {
        self.groups.iter().any(|group| other.groups.contains(group))
    }

    fn links_with(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.shares_group(other) && !self.externals.clashes_with(other.externals)
    }
}

/// The unique definitions of one name, in ascending order: by each folder above them, and by
/// whether only those that lie directly in it count.
struct Definitions<'a> {
    all: &'a [Linkable<'a>],
    by_folder: FxHashMap<(&'a Path, bool), Vec<usize>>,
}

enum Nearest<'a> {
    None,
    One(usize),
    /// All that are as near, whether or not they can be linked.
    Several(&'a [usize]),
}

impl<'a> Definitions<'a> {
    fn of(all: &'a [Linkable<'a>], name: Name) -> Self {
        let mut by_folder: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for index in (0..all.len()).filter(|&it| all[it].role(name) == Some(Role::UniqueDefinition))
        {
            let path = all[index].path;
            let above = path.ancestors().skip(1).map(|folder| (folder, false));
            for place in above.chain(path.parent().map(|folder| (folder, true))) {
                by_folder.entry(place).or_default().push(index);
            }
        }
        Self { all, by_folder }
    }

    fn nearest(&self, user: usize) -> Nearest<'_> {
        let most_tried = if user == 0 { usize::MAX } else { MOST_TRIED };
        let user = &self.all[user];
        let places = user.path.ancestors().skip(1).flat_map(|it| [(it, true), (it, false)]);
        for as_near in places.filter_map(|place| self.by_folder.get(&place)) {
            if as_near.len() > most_tried {
                return Nearest::Several(as_near);
            }
            let mut linked = as_near.iter().filter(|&&it| user.links_with(&self.all[it]));
            match (linked.next(), linked.next()) {
                (None, _) => {}
                (Some(&only), None) => return Nearest::One(only),
                (Some(_), Some(_)) => return Nearest::Several(as_near),
            }
        }
        Nearest::None
    }
}

/// The modules that mean by a name what the first one means, by their indices in ascending order.
pub struct Sharing {
    /// The first module is always among them.
    pub modules: Vec<usize>,
    pub definition: Option<usize>,
    /// Those that may mean it, or as well another definition that is as near.
    pub ambiguous: Vec<usize>,
}

impl Sharing {
    pub fn of(all: &[Linkable<'_>], name: Name) -> Self {
        let definitions = Definitions::of(all, name);
        let is_user =
            |&it: &usize| all[it].role(name).is_some_and(|role| role != Role::UniqueDefinition);
        let users = (1..all.len()).filter(is_user);
        let definition = match if is_user(&0) { definitions.nearest(0) } else { Nearest::One(0) } {
            Nearest::One(definition) => definition,
            Nearest::Several(as_near) => {
                let rivals = as_near.iter().copied().filter(|&it| all[0].links_with(&all[it]));
                return Self { modules: vec![0], definition: None, ambiguous: rivals.collect() };
            }
            Nearest::None => {
                let unbound = users.filter(|&it| matches!(definitions.nearest(it), Nearest::None));
                return Self::without_unique_definition(all, name, &unbound.collect::<Vec<_>>());
            }
        };
        let (mut modules, mut ambiguous) = (vec![0, definition], Vec::new());
        for user in users.filter(|&it| all[it].links_with(&all[definition])) {
            match definitions.nearest(user) {
                Nearest::One(nearest) if nearest == definition => modules.push(user),
                Nearest::Several(as_near) if as_near.binary_search(&definition).is_ok() => {
                    ambiguous.push(user);
                }
                Nearest::None | Nearest::One(_) | Nearest::Several(_) => {}
            }
        }
        modules.sort_unstable();
        modules.dedup();
        Self { modules, definition: Some(definition), ambiguous }
    }

    /// `others` are the later modules for which `name` has no unique definition either.
    fn without_unique_definition(all: &[Linkable<'_>], name: Name, others: &[usize]) -> Self {
        let is_copy = |&it: &usize| {
            all[it].role(name) == Some(Role::RepeatableDefinition) && all[0].links_with(&all[it])
        };
        let copies: Vec<_> = [0].iter().chain(others).copied().filter(is_copy).collect();
        let (mut modules, mut ambiguous) = (vec![0], Vec::new());
        for &user in others {
            let tried = &copies[..copies.len().min(MOST_TRIED)];
            let means_it = match tried {
                // It is a library's, which any number of programs can use.
                [] => {
                    all[user].role(name) == Some(Role::Declaration)
                        && all[0].shares_group(&all[user])
                }
                _ => is_copy(&user) || tried.iter().any(|&copy| all[user].links_with(&all[copy])),
            };
            if means_it {
                modules.push(user);
            } else if copies.len() > MOST_TRIED {
                ambiguous.push(user);
            }
        }
        Self { modules, definition: copies.first().copied(), ambiguous }
    }

    /// A module that has `new` already, and could be linked with the definition.
    pub fn clash(&self, all: &[Linkable<'_>], new: Name) -> Option<usize> {
        let definition = &all[self.definition?];
        (0..all.len()).find(|&it| all[it].role(new).is_some() && definition.links_with(&all[it]))
    }
}

/// Whether the first module uses a definition of another, or another uses one of its own.
pub fn is_part_of_program(all: &[Linkable<'_>]) -> bool {
    all[0].externals.0.keys().any(|&name| {
        let sharing = Sharing::of(all, name);
        sharing.definition.is_some() && sharing.modules.len() > 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFINES: &str = "define void @f() { ret void }\n";
    const DECLARES: &str = "declare void @f()\n";
    const WEAK: &str = "define linkonce_odr void @f() { ret void }\n";
    const MAIN: &str = "define i32 @main() { ret i32 0 }\n";

    /// The modules that share `@f` with the first, its definition, and the ambiguous ones.
    fn sharing(files: &[(&str, &str)]) -> (Vec<usize>, Option<usize>, Vec<usize>) {
        let of = |text: &str| Externals::of(&Document::new(text.to_owned()));
        let externals: Vec<_> = files.iter().map(|(_, text)| of(text)).collect();
        let all: Vec<_> = (files.iter().zip(&externals))
            .map(|((path, _), externals)| Linkable {
                path: Path::new(path),
                externals,
                groups: &[0],
            })
            .collect();
        let Sharing { modules, definition, ambiguous } = Sharing::of(&all, Name::new("f"));
        (modules, definition, ambiguous)
    }

    #[test]
    fn a_declaration_means_the_nearest_definition() {
        let mut files = [
            ("a/main.ll", DECLARES),
            ("a/lib.ll", DEFINES),
            ("a/old/lib.ll", DEFINES),
            ("b/main.ll", DECLARES),
            ("b/lib.ll", DEFINES),
            ("a/own.ll", "define internal void @f() { ret void }"),
        ];
        assert_eq!(sharing(&files), (vec![0, 1], Some(1), vec![]));
        files.swap(0, 1);
        assert_eq!(sharing(&files), (vec![0, 1], Some(0), vec![]));
    }

    #[test]
    fn of_two_definitions_as_near_neither_is_chosen() {
        let mut files = [("a.ll", DEFINES), ("b.ll", DEFINES), ("c.ll", DECLARES)];
        assert_eq!(sharing(&files), (vec![0], Some(0), vec![2]));
        files.swap(0, 2);
        assert_eq!(sharing(&files), (vec![0], None, vec![1, 2]));
    }

    #[test]
    fn modules_that_both_define_main_are_unrelated() {
        let (defines, declares) = ([DEFINES, MAIN].concat(), [DECLARES, MAIN].concat());
        assert_eq!(sharing(&[("a.ll", &defines), ("b.ll", &declares)]).0, [0]);
        assert_eq!(sharing(&[("a.ll", &declares), ("b.ll", &defines)]), (vec![0], None, vec![]));
        let with_library = [("a.ll", &*declares), ("b.ll", &declares), ("lib.ll", DEFINES)];
        assert_eq!(sharing(&with_library).0, [0, 1, 2]);
    }

    #[test]
    fn too_many_definitions_to_try_leave_a_meaning_open() {
        let (defines, declares) = ([DEFINES, MAIN].concat(), [DECLARES, MAIN].concat());
        let programs = |count| {
            let mut files = vec![("lib.ll", DEFINES), ("user.ll", &*declares)];
            files.extend(vec![("other.ll", &*defines); count]);
            sharing(&files)
        };
        assert_eq!(programs(MOST_TRIED - 1), (vec![0, 1], Some(0), vec![]));
        assert_eq!(programs(MOST_TRIED), (vec![0], Some(0), vec![1]));
    }

    #[test]
    fn definitions_that_may_repeat_are_one() {
        let files = [("a.ll", DECLARES), ("b.ll", WEAK), ("c.ll", WEAK)];
        assert_eq!(sharing(&files), (vec![0, 1, 2], Some(1), vec![]));
        assert_eq!(sharing(&[("a.ll", WEAK), ("b.ll", DEFINES)]), (vec![0, 1], Some(1), vec![]));
        assert_eq!(sharing(&[("a.ll", DECLARES), ("b.ll", DECLARES)]), (vec![0, 1], None, vec![]));
    }
}
