//! Where each attribute may stand, on what types, and beside which others.

use ir::AttributeKind as Kind;
use ir::{
    Access, AllocKind, Attribute, AttributeArgument, AttributePosition, AttributeTypes,
    MemoryEffects, Module, NoLayout, Type, TypeKind,
};

use super::fault::{Fault, Verdict, fail, require, require_since};
use super::grammar::ATTRIBUTE;
use super::target_types::{self, Place};
use crate::{Diagnostic, Edit, Fix, Sink};

/// The attributes of a function or a call, and the types that they apply to.
pub(super) struct Site<'a> {
    pub(super) module: &'a Module,
    pub(super) attributes: &'a [Attribute],
    pub(super) result: Type,
    pub(super) parameter: &'a dyn Fn(u32) -> Type,
    /// Without those that `...` takes.
    pub(super) parameter_count: u32,
    pub(super) is_variadic: bool,
    /// A statepoint passes its variable arguments on as ordinary ones.
    pub(super) forwards_arguments: bool,
}

/// Each of these says how an argument is passed. `sret` alone may be in a register.
const PASSING: &[Kind] = &[
    Kind::ByVal,
    Kind::InAlloca,
    Kind::Preallocated,
    Kind::ByRef,
    Kind::Nest,
    Kind::SRet,
    Kind::InReg,
];

const CONTRADICTIONS: &[(Kind, Kind)] = &[
    (Kind::ZeroExt, Kind::SignExt),
    (Kind::ReadNone, Kind::ReadOnly),
    (Kind::ReadNone, Kind::WriteOnly),
    (Kind::ReadOnly, Kind::WriteOnly),
    (Kind::Writable, Kind::ReadNone),
    (Kind::Writable, Kind::ReadOnly),
    (Kind::InAlloca, Kind::ReadOnly),
    (Kind::SRet, Kind::Returned),
];

const FUNCTION_CONTRADICTIONS: &[(Kind, Kind)] = &[
    (Kind::NoInline, Kind::AlwaysInline),
    (Kind::OptNone, Kind::OptSize),
    (Kind::OptNone, Kind::MinSize),
    (Kind::OptNone, Kind::OptDebug),
    (Kind::OptDebug, Kind::OptSize),
    (Kind::OptDebug, Kind::MinSize),
    (Kind::SanitizeRealtime, Kind::SanitizeRealtimeBlocking),
];

/// LLVM 16 reads each of these as `memory(…)`, and takes what two of them have in common.
const OLD_CONTRADICTIONS: &[(Kind, Kind)] = &[
    (Kind::ReadNone, Kind::ReadOnly),
    (Kind::ReadNone, Kind::WriteOnly),
    (Kind::ReadOnly, Kind::WriteOnly),
    (Kind::ReadNone, Kind::InaccessibleMemOnly),
    (Kind::ReadNone, Kind::InaccessibleMemOrArgMemOnly),
];

impl Site<'_> {
    #[inline]
    pub(super) fn check(&self, sink: &mut Sink) {
        for (index, attribute) in self.attributes.iter().enumerate() {
            let ty = match attribute.position {
                AttributePosition::Function => {
                    check_position(attribute, sink);
                    continue;
                }
                AttributePosition::Return => self.result,
                AttributePosition::Parameter(parameter) => (self.parameter)(parameter),
            };
            if attribute.kind == Kind::String {
                super::string_attributes::check_on_value(attribute, sink);
                continue;
            } else if attribute.kind == Kind::NoUndef && ty != Type::VOID
                || !check_position(attribute, sink)
            {
                continue;
            }
            if let Some(pointee) = attribute.ty().filter(|_| attribute.kind == Kind::ByVal) {
                self.check_copy(attribute, pointee, sink);
            }
            if let Err(Fault { message, since }) = self.check_type(attribute, ty) {
                reject(attribute, message, sink).since(since);
            } else if let Some((releases, wanted)) = dated_type_fault(attribute.kind, ty) {
                reject(attribute, format!("`{}` needs {wanted}, not `{ty}`", attribute.kind), sink)
                    .rejected_by(releases);
            } else if let AttributeArgument::Range { bounds: Some((0, 0)), .. } = attribute.argument
            {
                reject(attribute, "a `range` cannot be empty", sink).until(19);
            } else if let Some(fault) = self.place_fault(attribute) {
                reject(attribute, fault, sink);
            } else if let Some(other) =
                rival(attribute, &self.attributes[..index], self.parameter_count)
            {
                let message = match other.position == attribute.position {
                    true => format!("`{}` contradicts `{}`", attribute.kind, other.kind),
                    false => format!("only one parameter can be `{}`", other.kind),
                };
                reject(attribute, message, sink).related(other.span, "given here");
            }
        }
    }

    /// For `byval`.
    fn check_copy(&self, attribute: &Attribute, pointee: Type, sink: &mut Sink) {
        target_types::check(self.module, pointee, Place::Stack, attribute.span, sink);
        let mut neighbours = self.attributes.iter().filter(|it| it.position == attribute.position);
        if let Some(align) =
            neighbours.find(|it| it.kind == Kind::Align && it.int() > Some(1 << 14))
        {
            reject(align, "what is passed `byval` is aligned to at most 2^14", sink)
                .rejected_by(ir::Releases { first: 15, last: 18 });
        }
    }

    fn check_type(&self, attribute: &Attribute, ty: Type) -> Verdict {
        let (kind, scalar) = (attribute.kind, ty.scalar());
        let (suits, wanted) = match kind.types() {
            _ if ty.is_unknown() || matches!(scalar.kind(), TypeKind::Byte(_)) => return Ok(()),
            // LLVM 11 brought `noundef`, and took it on `void` too.
            AttributeTypes::Any => {
                (kind != Kind::NoUndef || self.module.dialect().target() == Some(11), "a value")
            }
            AttributeTypes::Integer => (ty.is_int(), "an integer"),
            AttributeTypes::Integers => (scalar.is_int(), "an integer"),
            AttributeTypes::Pointer => (ty.is_pointer(), "a pointer"),
            AttributeTypes::Pointers => (scalar.is_pointer(), "a pointer"),
            AttributeTypes::Floats => (holds_floats(ty), "a floating-point value"),
        };
        match attribute.argument {
            AttributeArgument::Range { ty: own, .. } if own != scalar => {
                fail(0, format!("this range is of `{own}`, but the value is `{ty}`"))
            }
            _ if suits => self.check_pointee(attribute, ty),
            _ => fail(
                if kind == Kind::Align { 12 } else { 0 },
                format!("`{kind}` needs {wanted}, not `{ty}`"),
            ),
        }
    }

    fn check_pointee(&self, attribute: &Attribute, pointer: Type) -> Verdict {
        let kind = attribute.kind;
        if kind == Kind::Writable {
            let on_function =
                self.module.attributes_at(self.attributes, AttributePosition::Function);
            let may_write =
                MemoryEffects::ANY.narrowed_by(on_function).argument.contains(Access::WRITE);
            return require(
                may_write,
                "`writable` needs a function that may write to its arguments",
            );
        } else if !matches!(
            kind,
            Kind::ByVal | Kind::InAlloca | Kind::ByRef | Kind::Preallocated | Kind::SRet
        ) {
            return Ok(());
        }
        let Some(pointee) = attribute.ty().or(pointer.pointee()) else {
            return fail(0, format!("on an opaque pointer, `{kind}` needs a type: `{kind}(i32)`"));
        };
        match self.module.layout(pointee) {
            _ if kind == Kind::SRet => Ok(()),
            Err(NoLayout::Unsized | NoLayout::Recursive) => {
                fail(0, format!("`{kind}` needs a type with a size, and `{pointee}` has none"))
            }
            layout => require_since(
                19,
                !layout.is_ok_and(|it| it.size >= 1 << 32),
                "an argument in memory must be smaller than 4 GiB",
            ),
        }
    }

    fn place_fault(&self, attribute: &Attribute) -> Option<String> {
        let AttributePosition::Parameter(index) = attribute.position else { return None };
        let (ty, result) = ((self.parameter)(index), self.result);
        Some(match attribute.kind {
            Kind::SRet if self.forwards_arguments => return None,
            Kind::SRet if index >= self.parameter_count => {
                "an argument that `...` takes cannot be `sret`".into()
            }
            Kind::SRet if index > 1 => "`sret` belongs on the first or second parameter".into(),
            Kind::InAlloca if index + 1 < self.parameter_count => {
                "`inalloca` belongs on the last parameter".into()
            }
            Kind::Returned if !self.has_same_bits(ty, result) => {
                format!("this `{ty}` cannot be `returned`, since the result is `{result}`")
            }
            _ => return None,
        })
    }

    /// Whether a `bitcast` from one to the other would lose nothing.
    fn has_same_bits(&self, one: Type, other: Type) -> bool {
        let is_vector = |ty: Type| ty.lanes().is_some() || ty == Type::X86_MMX;
        if is_vector(one) && is_vector(other) {
            let bits = |ty: Type| self.module.bit_width(ty).filter(|_| !ty.scalar().is_pointer());
            return bits(one).zip(bits(other)).is_none_or(|(one, other)| one == other);
        }
        one.matches(other) || one.is_pointer() && one.address_space() == other.address_space()
    }

    /// What the function attributes of a function or a call must satisfy, with groups expanded.
    pub(super) fn check_function_attributes(&self, sink: &mut Sink) {
        let all: Vec<_> =
            self.module.attributes_at(self.attributes, AttributePosition::Function).collect();
        let find = |kind| all.iter().find(|attribute| attribute.kind == kind);
        for attribute in all.iter().filter(|it| it.kind != Kind::String) {
            for (pairs, last) in
                [(FUNCTION_CONTRADICTIONS, ir::Releases::NEWEST), (OLD_CONTRADICTIONS, 15)]
            {
                let mut clashes = pairs.iter().filter(|pair| pair.0 == attribute.kind);
                if let Some(other) = clashes.find_map(|pair| find(pair.1)) {
                    let message = format!("`{}` contradicts `{}`", other.kind, attribute.kind);
                    sink.report(ATTRIBUTE, other.span, message).until(last);
                }
            }
            let verdict = match (attribute.kind, attribute.argument) {
                (Kind::OptNone, _) => {
                    require(find(Kind::NoInline).is_some(), "`optnone` needs `noinline`")
                }
                (Kind::AllocSize, AttributeArgument::Pair(size, count)) => {
                    self.size_fault(size, count).map_or(Ok(()), |fault| fail(0, fault))
                }
                (Kind::VScaleRange, AttributeArgument::Pair(least, most)) => {
                    check_scale(least, most.unwrap_or(least))
                }
                (Kind::AllocKind, _) => check_allocation(attribute.alloc_kind()),
                _ => Ok(()),
            };
            if let Err(Fault { message, since }) = verdict {
                sink.report(ATTRIBUTE, attribute.span, message).since(since);
            }
        }
        super::string_attributes::check(&all, self, sink);
    }

    fn size_fault(&self, size: u32, count: Option<u32>) -> Option<String> {
        if count == Some(size) {
            return Some("`allocsize` names one parameter twice".into());
        }
        [Some(size), count].into_iter().flatten().find_map(|index| {
            if index >= self.parameter_count {
                return Some(format!("`allocsize` names parameter {index}, and there is none"));
            }
            let ty = (self.parameter)(index);
            (!ty.is_int() && !ty.is_unknown())
                .then(|| format!("`allocsize` needs an integer, and parameter {index} is `{ty}`"))
        })
    }
}

pub(super) fn check_positions(list: &[Attribute], sink: &mut Sink) {
    list.iter().for_each(|member| _ = check_position(member, sink));
}

/// For attributes that LLVM reads and then drops. From 21 on it reads `nocapture` anywhere.
pub(super) fn check_replaced(list: &[Attribute], sink: &mut Sink) {
    for attribute in list {
        match (attribute.kind, attribute.position) {
            (Kind::NoCapture, AttributePosition::Return) => {
                _ = reject(attribute, "`nocapture` does not apply to a result", sink).until(20)
            }
            _ => _ = check_position(attribute, sink),
        }
    }
}

/// Says whether some release takes it there.
#[inline]
fn check_position(attribute: &Attribute, sink: &mut Sink) -> bool {
    let Attribute { kind, position, .. } = *attribute;
    let last_to_reject = match (kind, position) {
        _ if !kind.applies_to(position) => ir::Releases::NEWEST,
        (Kind::NoFree, AttributePosition::Return) => 22,
        (Kind::NoFree, AttributePosition::Parameter(_)) => 9,
        (Kind::AlignStack, AttributePosition::Return) => 20,
        (Kind::AlignStack, AttributePosition::Parameter(_)) => 12,
        _ => return true,
    };
    let place = match position {
        AttributePosition::Function => "a function",
        AttributePosition::Return => "a result",
        AttributePosition::Parameter(_) => "a parameter",
    };
    reject(attribute, format!("`{kind}` does not apply to {place}"), sink).until(last_to_reject);
    kind.applies_to(position)
}

/// For a type that the attribute came to take later.
#[inline]
fn dated_type_fault(kind: Kind, ty: Type) -> Option<(ir::Releases, &'static str)> {
    let (first, last, wanted) = match kind {
        Kind::Align if ty.lanes().is_some() => (12, 13, "a pointer"),
        Kind::NoFpClass if matches!(ty.kind(), TypeKind::Struct { .. }) => {
            (0, 19, "a floating-point value")
        }
        Kind::SwiftError if ty.pointee().is_some_and(|it| !it.is_pointer()) => {
            (0, 15, "a pointer to a pointer")
        }
        _ => return None,
    };
    Some((ir::Releases { first, last }, wanted))
}

fn holds_floats(mut ty: Type) -> bool {
    if let TypeKind::Struct { fields: [first, rest @ ..], .. } = ty.kind() {
        return first.scalar().is_float() && rest.iter().all(|it| it == first);
    }
    while let TypeKind::Array { element, .. } = ty.kind() {
        ty = element;
    }
    ty.scalar().is_float()
}

/// A maximum of zero means none, and LLVM drops the attribute if both are zero.
fn check_scale(least: u32, most: u32) -> Verdict {
    if (least, most) == (0, 0) {
        return Ok(());
    }
    require(least <= most || most == 0, "the minimum of `vscale_range` is above its maximum")?;
    require_since(14, least > 0, "the minimum of `vscale_range` cannot be zero")?;
    let are_powers = least.is_power_of_two() && (most == 0 || most.is_power_of_two());
    require_since(17, are_powers, "the bounds of `vscale_range` are powers of two")
}

fn check_allocation(kind: Option<AllocKind>) -> Verdict {
    let main = AllocKind::ALLOC | AllocKind::REALLOC | AllocKind::FREE;
    let Some(kind) = kind.filter(|&it| (it & main).bits().is_power_of_two()) else {
        return require(
            false,
            "`allockind` takes one of alloc, realloc and free, then any of uninitialized, zeroed and aligned",
        );
    };
    let is_sound = !kind.contains(AllocKind::UNINITIALIZED | AllocKind::ZEROED)
        && (kind == AllocKind::FREE || !kind.contains(AllocKind::FREE));
    require(is_sound, "the parts of this `allockind` contradict each other")
}

/// One of the `earlier` attributes that rules this one out.
fn rival<'a>(
    attribute: &Attribute,
    earlier: &'a [Attribute],
    parameter_count: u32,
) -> Option<&'a Attribute> {
    let kind = attribute.kind;
    let is_unique = match kind {
        Kind::Nest | Kind::Returned | Kind::SRet => true,
        // LLVM does not count those among the arguments that `...` takes.
        Kind::SwiftSelf | Kind::SwiftAsync | Kind::SwiftError => {
            matches!(attribute.position, AttributePosition::Parameter(index) if index < parameter_count)
        }
        _ => false,
    };
    let contradicts = |other: &&Attribute| {
        let pairs = [(kind, other.kind), (other.kind, kind)];
        let both_pass = PASSING.contains(&kind) && PASSING.contains(&other.kind);
        pairs.iter().any(|pair| CONTRADICTIONS.contains(pair))
            || both_pass && kind != other.kind && !pairs.contains(&(Kind::SRet, Kind::InReg))
    };
    let can_contradict =
        PASSING.contains(&kind) || CONTRADICTIONS.iter().any(|it| it.0 == kind || it.1 == kind);
    let mut neighbours =
        earlier.iter().rev().take_while(|it| can_contradict && it.position == attribute.position);
    neighbours.find(contradicts).or_else(|| {
        let others = if is_unique { earlier } else { &[] };
        others.iter().find(|other| other.kind == kind && other.position != attribute.position)
    })
}

pub(super) fn reject<'a>(
    attribute: &Attribute,
    message: impl Into<String>,
    sink: &'a mut Sink,
) -> &'a mut Diagnostic<ir::Span> {
    let removal = Edit::new(attribute.span, "");
    let fix = Fix::guess(format!("Remove `{}`", attribute.kind), vec![removal]);
    sink.report(ATTRIBUTE, attribute.span, message).fix(fix)
}
