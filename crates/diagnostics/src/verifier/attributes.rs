//! Where each attribute may stand, on what types, and beside which others.

use ir::AttributeKind as Kind;
use ir::{Attribute, AttributeArgument, AttributePosition, Module, NoLayout, Type, TypeKind};

use super::grammar::ATTRIBUTE;
use crate::{Diagnostic, Edit, Fix, Sink};

/// The attributes of a function or a call, and the types that they apply to.
pub(super) struct Site<'a> {
    pub(super) module: &'a Module,
    pub(super) attributes: &'a [Attribute],
    pub(super) result: Type,
    pub(super) parameter: &'a dyn Fn(u32) -> Type,
    /// Without those that `...` takes.
    pub(super) parameter_count: u32,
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
            if attribute.kind == Kind::NoUndef && ty != Type::VOID
                || !check_position(attribute, sink)
            {
                continue;
            }
            if let Some(fault) =
                self.type_fault(attribute, ty).or_else(|| self.place_fault(attribute))
            {
                reject(attribute, fault, sink);
            } else if let Some(other) = rival(attribute, &self.attributes[..index]) {
                let message = match other.position == attribute.position {
                    true => format!("`{}` contradicts `{}`", attribute.kind, other.kind),
                    false => format!("only one parameter can be `{}`", other.kind),
                };
                reject(attribute, message, sink).related(other.span, "given here");
            }
        }
    }

    fn type_fault(&self, attribute: &Attribute, ty: Type) -> Option<String> {
        let (kind, scalar) = (attribute.kind, ty.scalar());
        let wanted = match kind {
            _ if ty.is_unknown() => return None,
            Kind::NoUndef => "a value",
            Kind::SignExt | Kind::ZeroExt | Kind::AllocAlign if !scalar.is_int() => "an integer",
            Kind::NoFpClass if !scalar.is_float() && !ty.is_aggregate() => "a floating-point value",
            Kind::Range => match attribute.argument {
                AttributeArgument::Range { ty: own, .. } if own != scalar => {
                    return Some(format!("this range is of `{own}`, but the value is `{ty}`"));
                }
                _ => return None,
            },
            _ if scalar.is_pointer() => return self.pointee_fault(attribute, ty),
            Kind::Align if self.module.dialect().is_at_least(14) => "a pointer",
            _ if is_for_pointers(kind) => "a pointer",
            _ => return None,
        };
        let is_exempt = matches!(scalar.kind(), TypeKind::Byte(_));
        (!is_exempt).then(|| format!("`{kind}` needs {wanted}, not `{ty}`"))
    }

    fn pointee_fault(&self, attribute: &Attribute, pointer: Type) -> Option<String> {
        let kind = attribute.kind;
        if !matches!(
            kind,
            Kind::ByVal | Kind::InAlloca | Kind::ByRef | Kind::Preallocated | Kind::SRet
        ) {
            return None;
        }
        let Some(pointee) = attribute.ty().or(pointer.pointee()) else {
            return Some(format!("on an opaque pointer, `{kind}` needs a type: `{kind}(i32)`"));
        };
        let is_unsized =
            matches!(self.module.layout(pointee), Err(NoLayout::Unsized | NoLayout::Recursive));
        (is_unsized && kind != Kind::SRet)
            .then(|| format!("`{kind}` needs a type with a size, and `{pointee}` has none"))
    }

    fn place_fault(&self, attribute: &Attribute) -> Option<String> {
        let AttributePosition::Parameter(index) = attribute.position else { return None };
        let (ty, result) = ((self.parameter)(index), self.result);
        let is_castable = |ty: Type| ty.is_pointer() || ty.lanes().is_some() || ty == Type::X86_MMX;
        Some(match attribute.kind {
            Kind::SRet if self.forwards_arguments => return None,
            Kind::SRet if index >= self.parameter_count => {
                "an argument that `...` takes cannot be `sret`".into()
            }
            Kind::SRet if index > 1 => "`sret` belongs on the first or second parameter".into(),
            Kind::InAlloca if index + 1 < self.parameter_count => {
                "`inalloca` belongs on the last parameter".into()
            }
            Kind::Returned if !(ty.matches(result) || is_castable(ty) && is_castable(result)) => {
                format!("this `{ty}` cannot be `returned`, since the result is `{result}`")
            }
            _ => return None,
        })
    }

    /// What a function's own attributes must satisfy, with its groups expanded.
    pub(super) fn check_function_attributes(&self, sink: &mut Sink) {
        let all = || self.module.attributes_at(self.attributes, AttributePosition::Function);
        let find = |kind| all().find(|attribute| attribute.kind == kind);
        for attribute in all() {
            let clashes = FUNCTION_CONTRADICTIONS.iter().filter(|pair| pair.0 == attribute.kind);
            if let Some(other) = clashes.filter_map(|pair| find(pair.1)).next() {
                let message = format!("`{}` contradicts `{}`", other.kind, attribute.kind);
                sink.report(ATTRIBUTE, other.span, message);
            }
            let fault = match (attribute.kind, attribute.argument) {
                (Kind::OptNone, _) if find(Kind::NoInline).is_none() => {
                    Some("`optnone` needs `noinline`".into())
                }
                (Kind::AllocSize, AttributeArgument::Pair(size, count)) => {
                    self.size_fault(size, count)
                }
                _ => None,
            };
            fault.map(|fault| sink.report(ATTRIBUTE, attribute.span, fault));
        }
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

pub(super) fn check_group(members: &[Attribute], sink: &mut Sink) {
    members.iter().for_each(|member| _ = check_position(member, sink));
}

/// Also checks the arguments of function attributes. Says whether all is well.
#[inline]
fn check_position(attribute: &Attribute, sink: &mut Sink) -> bool {
    let (on_function, on_result, on_parameter) = match attribute.kind {
        Kind::Group | Kind::String | Kind::Align | Kind::AlignStack | Kind::NoFreeObj => {
            return true;
        }
        Kind::ReadNone | Kind::ReadOnly | Kind::WriteOnly | Kind::Preallocated => {
            (true, false, true)
        }
        Kind::NoFree => (true, true, true),
        Kind::NoUndef
        | Kind::NonNull
        | Kind::NoAlias
        | Kind::Dereferenceable
        | Kind::DereferenceableOrNull
        | Kind::SignExt
        | Kind::ZeroExt
        | Kind::NoExt
        | Kind::InReg
        | Kind::NoFpClass
        | Kind::Range => (false, true, true),
        Kind::AllocAlign | Kind::ImmArg | Kind::Returned | Kind::SwiftAsync | Kind::SwiftSelf => {
            (false, false, true)
        }
        kind => (!is_for_pointers(kind), false, is_for_pointers(kind)),
    };
    let place = match attribute.position {
        AttributePosition::Function if on_function => {
            return argument_fault(attribute)
                .map(|it| sink.report(ATTRIBUTE, attribute.span, it))
                .is_none();
        }
        AttributePosition::Function => "a function",
        AttributePosition::Return if !on_result => "a result",
        AttributePosition::Parameter(_) if !on_parameter => "a parameter",
        _ => return true,
    };
    reject(attribute, format!("`{}` does not apply to {place}", attribute.kind), sink);
    false
}

fn argument_fault(attribute: &Attribute) -> Option<&'static str> {
    match (attribute.kind, attribute.argument) {
        (Kind::VScaleRange, AttributeArgument::Pair(least, Some(most)))
            if least > most && most > 0 =>
        {
            Some("the minimum of `vscale_range` is above its maximum")
        }
        (Kind::AllocKind, AttributeArgument::Text { value, .. }) => {
            let count =
                |words: &[&str]| value.as_str().split(',').filter(|it| words.contains(it)).count();
            let (main, traits) = (
                count(&["alloc", "realloc", "free"]),
                count(&["uninitialized", "zeroed", "aligned"]),
            );
            if main != 1 || main + traits != value.as_str().split(',').count() {
                Some(
                    "`allockind` takes one of alloc, realloc and free, then any of uninitialized, zeroed and aligned",
                )
            } else if count(&["uninitialized", "zeroed"]) > 1 || count(&["free"]) > 0 && traits > 0
            {
                Some("the parts of this `allockind` contradict each other")
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_for_pointers(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::AllocPtr
            | Kind::ByRef
            | Kind::ByVal
            | Kind::Captures
            | Kind::DeadOnReturn
            | Kind::DeadOnUnwind
            | Kind::Dereferenceable
            | Kind::DereferenceableOrNull
            | Kind::ElementType
            | Kind::InAlloca
            | Kind::Initializes
            | Kind::Nest
            | Kind::NoAlias
            | Kind::NoCapture
            | Kind::NonNull
            | Kind::Preallocated
            | Kind::ReadNone
            | Kind::ReadOnly
            | Kind::SRet
            | Kind::SwiftError
            | Kind::Writable
    )
}

/// One of the `earlier` attributes that rules this one out.
fn rival<'a>(attribute: &Attribute, earlier: &'a [Attribute]) -> Option<&'a Attribute> {
    let kind = attribute.kind;
    let is_unique = matches!(
        kind,
        Kind::Nest
            | Kind::Returned
            | Kind::SRet
            | Kind::SwiftSelf
            | Kind::SwiftAsync
            | Kind::SwiftError
    );
    let contradicts = |other: &&Attribute| {
        let pairs = [(kind, other.kind), (other.kind, kind)];
        let both_pass = PASSING.contains(&kind) && PASSING.contains(&other.kind);
        pairs.iter().any(|pair| CONTRADICTIONS.contains(pair))
            || both_pass && kind != other.kind && !pairs.contains(&(Kind::SRet, Kind::InReg))
    };
    let mut neighbours = earlier.iter().rev().take_while(|it| it.position == attribute.position);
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
