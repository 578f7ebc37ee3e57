//! The metadata that LLVM reads from instructions and globals, other than `!dbg`.

mod lists;
mod profiles;
mod ranges;
mod tbaa;

use ir::{
    Attachment, AttachmentKind as Kind, Field, Global, Inst, Metadata, MetadataKind, Name, Opcode,
    Pool, Type,
};
use rustc_hash::FxHashSet;

pub(super) use self::lists::check_scopes;
pub(super) use self::tbaa::check_modern as check_access_tag;
use super::debug_info::is_large;
use super::fault::{Verdict, require, require_since};
use super::grammar::METADATA;
use super::nodes::Owner;
use crate::{FunctionContext, ItemContext, Sink};

/// Whether to follow scope lists and struct paths. Compilers write very many, and each function
/// would read them again, so that is left to those who ask for one release's verdict.
pub(super) fn follows_deeply(cx: &ItemContext<'_>) -> bool {
    cx.module.dialect().target().is_some()
}

/// The nodes that have been read for this function, each with what it was held against.
#[derive(Default)]
pub(super) struct Checked(FxHashSet<(Name, Metadata, Opcode, Type, usize)>);

impl Checked {
    pub(super) fn check(
        &mut self,
        cx: &FunctionContext<'_>,
        inst: Inst,
        attachment: &Attachment,
        sink: &mut Sink,
    ) {
        let kind = attachment.known_kind();
        if !is_large(cx.module)
            && !matches!(kind, Some(Kind::Loop | Kind::HeapAllocSite | Kind::AssignId))
            && !cx.function.is_debug(inst)
        {
            check_locations(cx, attachment, sink);
        }
        let Some(kind) = kind else { return };
        let data = &cx.function[inst];
        let (opcode, ty, operands) = match kind {
            Kind::Range => (Opcode::Load, data.ty, 0),
            Kind::Prof => (data.opcode, Type::VOID, data.operands.len()),
            _ => (Opcode::Load, Type::VOID, 0),
        };
        let is_new = self.0.insert((attachment.kind, attachment.node, opcode, ty, operands));
        let stored = cx.function.as_store(inst).map(|store| store.value().ty);
        let verdict = check_place(
            kind,
            data.opcode,
            stored.filter(|_| kind == Kind::Captures).unwrap_or(data.ty),
        )
        .and_then(|()| {
            if is_new { check_contents(cx, inst, kind, attachment.node) } else { Ok(()) }
        });
        if let Err(fault) = verdict {
            fault.report(METADATA, attachment.span, format_args!("`!{kind}`"), sink);
        } else if kind == Kind::Range && data.ty.lanes().is_some() {
            sink.report(METADATA, attachment.span, "`!range` is not for vectors").until(16);
        } else if kind == Kind::Prof
            && is_new
            && profiles::has_origin(Owner::new(cx.item, cx.function), attachment.node)
        {
            let message = "`!prof` has only weights after its name";
            sink.report(METADATA, attachment.span, message)
                .rejected_by(ir::Releases { first: 10, last: 18 });
        } else if kind == Kind::FpMath && data.ty.is_aggregate() {
            sink.report(METADATA, attachment.span, "`!fpmath` is not for structs or arrays")
                .until(ir::Releases::CURRENT);
        } else if kind == Kind::Mmra && data.opcode.is_call() && accesses_nothing(cx, inst) {
            sink.report(
                METADATA,
                attachment.span,
                "`!mmra` belongs on a call that may access memory",
            )
            .since(19);
        }
    }
}

/// LLVM drops wrong debug info, but not from such an attachment, so it rejects the module.
fn check_locations(cx: &FunctionContext<'_>, attachment: &Attachment, sink: &mut Sink) {
    let lists_one = |owner: Owner<'_>, fields: &[Field]| {
        Some(fields.iter().any(|it| owner.kind(it.value) == Some(MetadataKind::Location)))
    };
    if Owner::new(cx.item, cx.function).with_tuple(attachment.node, lists_one) == Some(true) {
        sink.report(METADATA, attachment.span, "only `!llvm.loop` can list a `!DILocation`")
            .since(11);
    }
}

fn accesses_nothing(cx: &FunctionContext<'_>, call: Inst) -> bool {
    let attributes = cx.module.call_attributes(cx.function, call, ir::AttributePosition::Function);
    cx.function.bundles(call).is_empty()
        && cx.function.callee(call).is_none_or(|it| !it.is_intrinsic())
        && ir::MemoryEffects::ANY.narrowed_by(attributes) == ir::MemoryEffects::default()
}

#[inline]
fn check_place(kind: Kind, opcode: Opcode, ty: Type) -> Verdict {
    use Opcode::{AtomicRmw, Call, CmpXchg, Fence, IntToPtr, Invoke, Load, Store, VaArg};
    let is_pointer = ty.is_pointer() || ty.is_unknown();
    let is_access = matches!(opcode, Load | Store | AtomicRmw | CmpXchg);
    match kind {
        Kind::Tbaa => require(
            is_access || matches!(opcode, Call | VaArg),
            "belongs on an instruction that accesses memory",
        ),
        Kind::Range => {
            require(matches!(opcode, Load | Call | Invoke), "belongs on a load or a call")
        }
        Kind::NonNull | Kind::Align => {
            require(opcode == Load && is_pointer, "belongs on a load of a pointer")
        }
        Kind::Dereferenceable | Kind::DereferenceableOrNull => require(
            matches!(opcode, Load | IntToPtr) && is_pointer,
            "belongs on a load of a pointer, or an `inttoptr`",
        ),
        Kind::FpMath => require(
            ty.scalar().is_float() || ty.is_aggregate() || ty.is_unknown(),
            "belongs on a floating-point result",
        ),
        Kind::InvariantGroup => {
            require_since(14, matches!(opcode, Load | Store), "belongs on a load or a store")
        }
        Kind::MemProf | Kind::Callsite => require_since(15, opcode.is_call(), "belongs on a call"),
        Kind::Mmra => require_since(
            19,
            is_access || opcode == Fence || opcode.is_call(),
            "belongs on a fence or an instruction that accesses memory",
        ),
        Kind::NoAliasAddressSpace => require_since(
            20,
            is_access || opcode == Call,
            "belongs on an instruction that accesses memory",
        ),
        Kind::Captures => {
            require_since(22, opcode == Store && is_pointer, "belongs on a store of a pointer")
        }
        Kind::NoFree => require_since(22, opcode == IntToPtr, "belongs on an `inttoptr`"),
        Kind::CalleeType | Kind::AllocToken => {
            require_since(22, opcode.is_call(), "belongs on a call")
        }
        _ => Ok(()),
    }
}

fn check_contents(cx: &FunctionContext<'_>, inst: Inst, kind: Kind, node: Metadata) -> Verdict {
    let owner = Owner::new(cx.item, cx.function);
    let read = |check: &dyn Fn(Owner<'_>, &[Field]) -> Verdict| owner.check_tuple(node, check);
    let all = |since, suits: &dyn Fn(Owner<'_>, &Field) -> bool, fault| {
        read(&|owner, fields| {
            require_since(
                since,
                !fields.is_empty() && fields.iter().all(|it| suits(owner, it)),
                fault,
            )
        })
    };
    // An empty `!DIExpression` passes for an empty list.
    let is_list = matches!(
        owner.kind(node),
        Some(
            MetadataKind::Tuple
                | MetadataKind::Invalid
                | MetadataKind::Expression
                | MetadataKind::AssignId
        )
    );
    if !is_list {
        return first_to_read(kind)
            .map_or(Ok(()), |since| require_since(since, false, "holds a tuple"));
    }
    match kind {
        Kind::Tbaa => read(&tbaa::check),
        Kind::Range => {
            read(&|owner, bounds| ranges::check(owner, bounds, cx.function[inst].ty.scalar()))
        }
        Kind::NoAliasAddressSpace => {
            since(20, read(&|owner, bounds| ranges::check(owner, bounds, Type::I32)))
        }
        Kind::Align | Kind::Dereferenceable | Kind::DereferenceableOrNull => {
            read(&|owner, fields| check_bytes(owner, fields, kind))
        }
        Kind::Prof => read(&|owner, fields| profiles::check(owner, fields, cx.function, inst)),
        Kind::NonNull => read(&|_, fields| require_since(16, fields.is_empty(), "holds nothing")),
        Kind::FpMath => read(&check_accuracy),
        Kind::NoFree => read(&|_, fields| require_since(22, fields.is_empty(), "holds nothing")),
        Kind::Annotation => read(&lists::check_annotations),
        Kind::MemProf => read(&lists::check_allocations),
        Kind::CalleeType => read(&lists::check_callee_types),
        Kind::AllocToken => read(&|owner, fields| {
            let fits = matches!(fields, [name, flag] if owner.string(name.value).is_some() && owner.is_int(flag.value));
            require_since(22, fits, "holds a string and an integer")
        }),
        Kind::Callsite => {
            all(15, &|owner, it| owner.is_int(it.value), "holds one or more integers")
        }
        Kind::Captures => {
            let is_component = |owner: Owner<'_>, it: &Field| {
                matches!(
                    owner.string(it.value),
                    Some("address" | "address_is_null" | "provenance" | "read_provenance")
                )
            };
            all(22, &is_component, "holds one or more components of `captures`")
        }
        Kind::Mmra => read(&lists::check_relaxations),
        Kind::AliasScope | Kind::NoAlias if follows_deeply(cx.item) => read(&check_scopes),
        Kind::AccessGroup if follows_deeply(cx.item) => read(&lists::check_access_groups),
        _ => Ok(()),
    }
}

/// The release from which LLVM's verifier looks into the node.
fn first_to_read(kind: Kind) -> Option<u32> {
    Some(match kind {
        Kind::Tbaa | Kind::Range | Kind::Align | Kind::FpMath => 0,
        Kind::Dereferenceable | Kind::DereferenceableOrNull => 0,
        Kind::Prof | Kind::Annotation | Kind::AliasScope | Kind::NoAlias => 14,
        Kind::AccessGroup | Kind::MemProf | Kind::Callsite => 15,
        Kind::NonNull => 16,
        Kind::Mmra => 19,
        Kind::NoAliasAddressSpace => 20,
        Kind::AllocToken | Kind::CalleeType | Kind::Captures | Kind::NoFree => 22,
        _ => return None,
    })
}

fn since(release: u32, verdict: Verdict) -> Verdict {
    verdict.map_err(|fault| super::fault::Fault { since: fault.since.max(release), ..fault })
}

fn check_bytes(owner: Owner<'_>, fields: &[Field], kind: Kind) -> Verdict {
    require(
        matches!(fields, [bytes] if owner.type_of(bytes.value) == Some(Type::I64)),
        "holds one `i64`",
    )?;
    let is_alignment = |bytes: i64| (bytes as u64).is_power_of_two() && bytes as u64 <= 1 << 32;
    require(
        kind != Kind::Align || owner.int(fields[0].value).is_none_or(is_alignment),
        "holds a power of two, up to 2^32",
    )
}

fn check_accuracy(owner: Owner<'_>, fields: &[Field]) -> Verdict {
    let accuracy = match *fields {
        [Field { value: Metadata::Value(value), .. }]
            if owner.pool.type_of(value) == Type::float(ir::FloatType::Float) =>
        {
            owner.pool.float_bits(value).map(|bits| f32::from_bits(bits as u32))
        }
        _ => None,
    };
    require(accuracy.is_some_and(|it| it > 0.0 && it.is_finite()), "holds one `float` above zero")
}

/// The attachments of a function or a variable.
pub(super) fn check_global(
    cx: &ItemContext<'_>,
    header: &Global,
    pool: &Pool,
    attachments: &[Attachment],
    sink: &mut Sink,
) {
    let owner = Owner::new(cx, pool);
    let is_function = header.kind == ir::GlobalKind::Function;
    for (index, attachment) in attachments.iter().enumerate() {
        let Some(kind) = attachment.known_kind() else { continue };
        let read = |check: &dyn Fn(Owner<'_>, &[Field]) -> Verdict| {
            owner.check_tuple(attachment.node, check)
        };
        let is_first = || {
            require(
                attachments[..index].iter().all(|it| it.kind != attachment.kind),
                "is given twice",
            )
        };
        let verdict = match kind {
            Kind::Prof | Kind::Dbg if header.kind == ir::GlobalKind::IFunc => {
                require(false, "is not for an ifunc")
            }
            Kind::ImplicitRef => since(
                22,
                require(header.is_definition, "is not for a declaration").and_then(|()| {
                    read(&|owner, fields| check_associated(owner, fields, header.name))
                }),
            ),
            Kind::Prof if is_function => require(header.is_definition, "is not for a declaration")
                .and_then(|()| is_first())
                .and_then(|()| read(&profiles::check_entry_count)),
            Kind::KcfiType if is_function => since(
                16,
                read(&|owner, fields| {
                    require(
                        matches!(fields, [id] if owner.type_of(id.value) == Some(Type::I32)),
                        "holds one `i32`",
                    )
                })
                .and_then(|()| if header.is_definition { is_first() } else { Ok(()) }),
            ),
            Kind::Associated => {
                since(17, read(&|owner, fields| check_associated(owner, fields, header.name)))
            }
            Kind::AbsoluteSymbol => since(
                17,
                read(&|owner, bounds| ranges::check_addresses(owner, bounds, header.address_space)),
            ),
            _ => Ok(()),
        };
        if let Err(fault) = verdict {
            fault.report(METADATA, attachment.span, format_args!("`!{kind}`"), sink);
        } else if kind == Kind::Dbg
            && is_function
            && !matches!(
                owner.kind(attachment.node),
                Some(MetadataKind::Subprogram | MetadataKind::Invalid)
            )
        {
            sink.report(
                super::DEBUG_INFO,
                attachment.span,
                "a function's `!dbg` is a `!DISubprogram`",
            );
        }
    }
}

fn check_associated(owner: Owner<'_>, fields: &[Field], own: Name) -> Verdict {
    let &[Field { value: Metadata::Value(value), .. }] = fields else {
        return require(false, "holds one global");
    };
    require(owner.pool.type_of(value).is_pointer(), "holds one global")?;
    require(
        super::aliases::object(owner.cx, owner.pool, value) != Some(own),
        "holds another global",
    )
}
