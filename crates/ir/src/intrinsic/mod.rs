//! The intrinsics that belong to no target, in all releases.
//!
//! A name is resolved when it is interned, so [`Name::intrinsic`] costs one read. To add an
//! intrinsic, add a row to `table.rs`.

/// Declares [`Intrinsic`] and its rows. A row's doc comment is its description.
macro_rules! intrinsics {
    ($($family:ident {
        $($(#[doc = $doc:literal])+
        $variant:ident = $name:literal, $releases:expr, $effects:expr, $($form:literal),+;)*
    })*) => {
        /// What a call of `llvm.*` does, whichever overload or former name it is called by.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Intrinsic {
            $($($(#[doc = $doc])+ $variant,)*)*
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];
        }

        pub(super) static ROWS: &[Row] = &[$($(Row {
            name: $name,
            family: Family::$family,
            releases: $releases,
            effects: $effects,
            forms: &[$($form),+],
            description: concat!($($doc),+),
        },)*)*];
    };
}

mod effects;
mod form;
mod pattern;
mod replaced;
mod successors;
mod table;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

pub use self::effects::Effects;
pub use self::form::{Form, Parameter};
pub use self::table::Intrinsic;
use self::table::ROWS;
use crate::{Dialect, Module, Name, Releases, Signature, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Integer,
    Float,
    Memory,
    Vector,
    /// `llvm.coro.*`.
    Coroutine,
    GarbageCollection,
    Exception,
    /// `llvm.dbg.*`.
    Debug,
    Instrumentation,
    /// `llvm.experimental.constrained.*`.
    Constrained,
    /// `llvm.vp.*`. A lane is enabled if the mask selects it and it is below the length.
    VectorPredicated,
    ObjectiveC,
    /// Of one target. Only those that an analysis must know have a row.
    Target,
    Other,
}

struct Row {
    name: &'static str,
    family: Family,
    releases: Releases,
    effects: Effects,
    forms: &'static [&'static str],
    description: &'static str,
}

static FORMS: [OnceLock<Vec<Form>>; Intrinsic::ALL.len()] =
    [const { OnceLock::new() }; Intrinsic::ALL.len()];

/// Today's names and former ones.
static BY_NAME: LazyLock<FxHashMap<&str, Intrinsic>> = LazyLock::new(|| {
    let names = Intrinsic::ALL.iter().flat_map(|&intrinsic| {
        let former = intrinsic.row().forms.iter().filter_map(|form| form::former_name(form));
        former.chain([intrinsic.name()]).map(move |name| (name, intrinsic))
    });
    names.collect()
});

/// The first word of the intrinsics that a target owns.
const TARGET_PREFIXES: &[&str] = &[
    "AMDGPU",
    "SI",
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "cuda",
    "dx",
    "genx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "ptx",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

impl Intrinsic {
    /// Resolves a name as LLVM does: the longest intrinsic that it starts with, which must be
    /// overloaded if anything follows.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::with_stem(name).map(|(intrinsic, _)| intrinsic)
    }

    /// Also gives the part of `name` that is before its overloaded types.
    pub fn with_stem(name: &str) -> Option<(Self, &str)> {
        if !name.starts_with("llvm.") {
            return None;
        }
        let dots = name.match_indices('.').map(|(at, _)| at);
        // No intrinsic's name is longer than this, and a mangled struct may have many dots.
        let ends = dots.chain([name.len()]).take_while(|&end| end <= 64);
        let found = ends.filter_map(|end| Some((*BY_NAME.get(&name[..end])?, &name[..end])));
        let (intrinsic, stem) = found.last()?;
        (stem == name || intrinsic.forms().iter().any(Form::is_overloaded))
            .then_some((intrinsic, stem))
    }

    /// Whether `name` is in a target's namespace, such as `llvm.x86.`.
    pub fn belongs_to_a_target(name: &str) -> bool {
        let parts = name.strip_prefix("llvm.").and_then(|rest| rest.split_once('.'));
        parts.is_some_and(|(word, _)| TARGET_PREFIXES.contains(&word))
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Today's, with `llvm.` and without overloaded types.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Markdown.
    pub fn description(self) -> &'static str {
        self.row().description.trim_start()
    }

    pub fn family(self) -> Family {
        self.row().family
    }

    /// Those that know it, by any name. To the others it is an ordinary function.
    pub fn releases(self) -> Releases {
        self.row().releases
    }

    pub fn effects(self) -> Effects {
        self.row().effects
    }

    /// The newest first.
    pub fn forms(self) -> &'static [Form] {
        FORMS[self as usize].get_or_init(|| Form::read_all(self.row()))
    }

    /// The newest form that a declaration or a call of this type has.
    pub fn form_of(self, module: &Module, signature: Signature<'_>) -> Option<&'static Form> {
        self.forms().iter().find(|form| form.overloads(module, signature).is_some())
    }

    /// The form to write in a module of this dialect.
    pub fn form_for(self, dialect: Dialect) -> &'static Form {
        let release = dialect.likely_release();
        let mut forms = self.forms().iter().rev();
        forms.find(|form| release <= form.releases.last).unwrap_or(&self.forms()[0])
    }

    /// The name and function type of one overload, as the module's dialect spells them. Types
    /// that are missing from `overloads` are the commonest ones, such as `ptr` and `i64`.
    pub fn declaration(self, module: &Module, overloads: &[Type]) -> (Name, Type) {
        self.form_for(module.dialect()).declaration(module.dialect(), overloads)
    }

    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }

    /// `memcpy` and `memmove` of any kind. The arguments start with destination, source and size.
    pub fn is_memory_transfer(self) -> bool {
        matches!(
            self,
            Self::Memcpy
                | Self::MemcpyInline
                | Self::MemcpyElementUnorderedAtomic
                | Self::Memmove
                | Self::MemmoveElementUnorderedAtomic
        )
    }

    /// `memset` of any kind. The arguments start with destination, byte and size.
    pub fn is_memory_set(self) -> bool {
        matches!(self, Self::Memset | Self::MemsetInline | Self::MemsetElementUnorderedAtomic)
    }

    /// Whether some release lets it be the callee of an `invoke`.
    pub fn can_be_invoked(self) -> bool {
        match self {
            Self::Donothing
            | Self::SehTryBegin
            | Self::SehTryEnd
            | Self::SehScopeBegin
            | Self::SehScopeEnd
            | Self::ObjcClangArcNoopUse => true,
            Self::Deoptimize | Self::Guard | Self::Stackmap => false,
            _ => self.effects().may_unwind,
        }
    }
}
