//! What `place-safepoints` declines, and the reasons that it gives.

use analysis::{Cfg, LiveSet, is_gc_pointer, stale_uses};
use edit::ir::Editor;
use ir::{AttributeKind, Flags, Inst, Opcode, Type};

use crate::Decline;

/// New statepoints cannot make up for a relocation that an old one lacks.
pub(super) fn check_existing_statepoints(editor: &Editor) -> Result<(), Decline> {
    let stale = stale_uses(&editor.module, editor, &Cfg::compute(editor));
    let Some(stale) = stale.first() else { return Ok(()) };
    let reason = format!(
        "`{}` is used after an existing statepoint without being relocated",
        editor.local(stale.pointer)
    );
    Err(Decline::new(editor.operands(stale.used.inst)[stale.used.operand].span, reason))
}

pub(super) fn check_call(editor: &Editor, call: Inst) -> Result<(), Decline> {
    let decline =
        |span, what: &str| Err(Decline::new(span, format!("no statepoint can wrap {what}")));
    let data = &editor[call];
    if data.flags.contains(Flags::MUSTTAIL) {
        return decline(data.span, "a `musttail` call");
    }
    let signature = data.subject_type.signature();
    // An intrinsic is replaced by a call that is not variadic.
    if signature.is_some_and(|callee| callee.variadic && callee.result != Type::VOID)
        && editor.intrinsic(call).is_none()
    {
        return decline(data.span, "a variadic call that returns a value");
    }
    for attribute in editor.attributes(call) {
        if matches!(attribute.kind, AttributeKind::InAlloca | AttributeKind::Preallocated) {
            return decline(attribute.span, &format!("a call with `{}`", attribute.kind));
        }
    }
    for bundle in editor.bundles(call) {
        let tag = bundle.tag.as_str();
        if !matches!(tag, "deopt" | "gc-transition" | "funclet") {
            return decline(bundle.span, &format!("a call with a `\"{tag}\"` bundle"));
        }
    }
    Ok(())
}

pub(super) fn check_live_set(
    editor: &Editor,
    cfg: &Cfg,
    call: Inst,
    live: &LiveSet,
) -> Result<(), Decline> {
    let mut values = live.normal.iter().chain(&live.unwind);
    if let Some(&aggregate) = values.find(|&&value| !is_gc_pointer(editor.type_of(value))) {
        let reason = format!(
            "`{}` is live across this call, and a GC pointer inside an aggregate cannot be relocated",
            editor.local(aggregate)
        );
        return Err(Decline::new(editor[call].span, reason));
    }
    let Some(&pointer) = live.unwind.first() else { return Ok(()) };
    let unwind = cfg.successors(editor[call].block)[1];
    let pad = editor.first_non_phi(unwind).expect("a block has a terminator");
    let obstacle = if editor[pad].opcode != Opcode::LandingPad {
        format!("is a `{}`", editor[pad].opcode)
    } else if editor[pad].ty != Type::TOKEN {
        format!("has type `{}`", editor[pad].ty)
    } else if cfg.predecessors(unwind).len() > 1 {
        "is shared, and its token is in use".to_owned()
    } else {
        return Ok(());
    };
    let reason = format!(
        "`{}` is live into this pad, which {obstacle}; relocating it takes a `landingpad token` \
         of the invoke's own",
        editor.local(pointer)
    );
    Err(Decline::new(editor[pad].span, reason))
}

/// For an instruction that [`analysis::Bases`] failed on.
pub(super) fn no_base(editor: &Editor, inst: Inst) -> Decline {
    let pointer = editor.local(editor.result(inst));
    let reason = if editor[inst].opcode == Opcode::Alloca {
        format!(
            "`{pointer}` is live across a safepoint, and an `alloca` in the GC address space is \
             no object that the collector can move"
        )
    } else {
        format!("`{pointer}` relocates a derived pointer, and its base is not relocated with it")
    };
    Decline::new(editor[inst].span, reason)
}
