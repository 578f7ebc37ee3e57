//! The metadata that LLVM reads from instructions, other than `!dbg`.

use ir::{Attachment, Field, Inst, Metadata, MetadataKind, Name, Opcode, Role, Type};
use rustc_hash::FxHashSet;

use super::grammar::METADATA;
use super::nodes::Owner;
use crate::{FunctionContext, Sink};

/// A type's ancestors in `!tbaa` are followed this far.
const MOST_ANCESTORS: usize = 32;

/// The nodes that have been read for this function, each with the type that it was held against.
#[derive(Default)]
pub(super) struct Checked(FxHashSet<(Name, Metadata, Type)>);

impl Checked {
    pub(super) fn check(
        &mut self,
        cx: &FunctionContext<'_>,
        inst: Inst,
        attachment: &Attachment,
        sink: &mut Sink,
    ) {
        let (kind, data) = (attachment.kind.as_str(), &cx.function[inst]);
        let (opcode, ty) = (data.opcode, data.ty);
        let is_pointer = ty.is_pointer() || ty.is_unknown();
        let place = match kind {
            "tbaa" if !accesses_memory(opcode) => "an instruction that accesses memory",
            "range" if !matches!(opcode, Opcode::Load | Opcode::Call | Opcode::Invoke) => {
                "a load or a call"
            }
            "nonnull" | "align" if opcode != Opcode::Load || !is_pointer => "a load of a pointer",
            "dereferenceable" | "dereferenceable_or_null"
                if !matches!(opcode, Opcode::Load | Opcode::IntToPtr) || !is_pointer =>
            {
                "a load of a pointer, or an `inttoptr`"
            }
            "fpmath" if !ty.scalar().is_float() && !ty.is_aggregate() && !ty.is_unknown() => {
                "a floating-point result"
            }
            _ => "",
        };
        let owner = Owner::new(cx.item, cx.function);
        let mut is_new = |ty| self.0.insert((attachment.kind, attachment.node, ty));
        let read = |fault: &dyn Fn(Owner<'_>, &[Field]) -> Option<String>| {
            owner.with_tuple(attachment.node, fault)
        };
        let fault = match kind {
            _ if !place.is_empty() => Some(format!("belongs on {place}")),
            "tbaa" if is_new(Type::VOID) => {
                read(&|owner, tag| access_tag_fault(owner, tag).map(Into::into))
            }
            "range" if is_new(ty) => read(&|owner, bounds| range_fault(owner, bounds, ty.scalar())),
            "align" | "dereferenceable" | "dereferenceable_or_null" if is_new(Type::VOID) => {
                read(&|owner, fields| bytes_fault(owner, fields, kind == "align"))
            }
            "prof"
                if cx.module.dialect().is_at_least(14)
                    && matches!(opcode, Opcode::Br | Opcode::Switch) =>
            {
                let operands = cx.function.operands(inst).iter();
                let edges = operands.filter(|operand| operand.role == Role::Successor).count();
                let is_new = is_new(Type::int(edges as u32));
                is_new.then(|| read(&|owner, fields| weights_fault(owner, fields, edges))).flatten()
            }
            _ => None,
        };
        fault.map(|fault| sink.report(METADATA, attachment.span, format!("`!{kind}` {fault}")));
    }
}

fn accesses_memory(opcode: Opcode) -> bool {
    opcode.is_call()
        || matches!(
            opcode,
            Opcode::Load | Opcode::Store | Opcode::VaArg | Opcode::AtomicRmw | Opcode::CmpXchg
        )
}

fn bytes_fault(owner: Owner<'_>, fields: &[Field], is_alignment: bool) -> Option<String> {
    match fields {
        [bytes] if owner.type_of(bytes.value) == Some(Type::I64) => {
            let is_wrong = is_alignment && !(owner.int(bytes.value)? as u64).is_power_of_two();
            is_wrong.then(|| "holds a power of two".into())
        }
        _ => Some("holds one `i64`".into()),
    }
}

fn weights_fault(owner: Owner<'_>, fields: &[Field], edges: usize) -> Option<String> {
    let (name, rest) = fields.split_first()?;
    let weights = rest.iter().filter(|field| owner.string(field.value).is_none()).count();
    (owner.string(name.value)? == "branch_weights" && weights != edges)
        .then(|| format!("has {weights} weights for {edges} edges"))
}

fn range_fault(owner: Owner<'_>, bounds: &[Field], ty: Type) -> Option<String> {
    if bounds.is_empty() || bounds.len() % 2 == 1 {
        return Some("holds pairs of bounds".into());
    } else if !bounds.iter().all(|it| {
        owner.is_int(it.value) && owner.type_of(it.value).is_some_and(|own| own.matches(ty))
    }) {
        return Some(format!("needs integer bounds of the value's type, `{ty}`"));
    }
    let numbers: Vec<i64> = bounds.iter().map(|it| owner.int(it.value)).collect::<Option<_>>()?;
    let pairs: Vec<_> = numbers.chunks(2).collect();
    if pairs.iter().any(|pair| pair[0] == pair[1]) {
        return Some("has a pair of equal bounds".into());
    }
    let is_in_order =
        |two: &[&[i64]]| two[0][0] < two[1][0] && (two[0][1] < two[1][0] || two[0][1] < two[0][0]);
    (!pairs.windows(2).all(is_in_order))
        .then(|| "needs its pairs in rising order, and apart".into())
}

fn access_tag_fault(owner: Owner<'_>, tag: &[Field]) -> Option<&'static str> {
    // LLVM upgrades the older form, in which the tag is a type.
    let [base, access, offset, rest @ ..] = tag else { return None };
    owner.kind(base.value)?;
    if owner.kind(access.value).is_none() || !owner.is_int(offset.value) {
        return Some("is a base type, an access type and an integer offset");
    }
    // In the sized format, a type starts with its parent instead of its name.
    let is_sized = owner.with_tuple(access.value, |owner, ty| {
        Some(ty.len() >= 3 && owner.kind(ty[0].value).is_some())
    })?;
    if rest.len() > 1 + usize::from(is_sized) {
        return Some("has too many operands");
    }
    (!is_sized && !is_scalar_type(owner, access.value, MOST_ANCESTORS)?)
        .then_some("needs an access type that is a scalar: a name, a parent and no offset but 0")
}

fn is_scalar_type(owner: Owner<'_>, ty: Metadata, depth: usize) -> Option<bool> {
    owner.with_tuple(ty, |owner, fields| match fields {
        [] | [_] if depth < MOST_ANCESTORS => Some(true),
        [_, parent] | [_, parent, _] if parent.value == ty => Some(false),
        [name, parent, offset @ ..] if offset.len() <= 1 => {
            let is_plain = owner.string(name.value).is_some()
                && offset.iter().all(|offset| owner.int(offset.value) == Some(0))
                && matches!(
                    owner.kind(parent.value),
                    Some(MetadataKind::Tuple | MetadataKind::Invalid)
                );
            Some(is_plain && is_scalar_type(owner, parent.value, depth.checked_sub(1)?)?)
        }
        _ => Some(false),
    })
}
