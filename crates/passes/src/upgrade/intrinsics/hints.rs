//! What a call loses when its intrinsic gets another signature: the same as in LLVM's own upgrade.
//! None of it is needed, and some would be wrong, such as `tail` once an `alloca` is passed.

use ir::{
    AttachmentKind, AttributeKind, AttributePosition, Call, Flags, Function, Intrinsic, Name, Span,
};

use crate::upgrade::stage::Rewriter;

/// Whether LLVM builds a new call when only the name of this intrinsic changes.
pub(super) fn go_with_name(name: Name) -> bool {
    let store = name.as_str().strip_prefix("llvm.arm.neon.vst").and_then(|it| it.get(1..));
    name.as_str() == Intrinsic::ThreadPointer.name()
        || store.is_some_and(|it| it.starts_with('.') || it.starts_with("lane."))
}

/// `stays` says whether the text of an argument stays where it is.
pub(super) fn remove(
    item: &mut Rewriter<'_>,
    function: &Function,
    call: Call<'_>,
    stays: impl Fn(usize) -> bool,
) {
    use Intrinsic::*;
    let (loses_attributes, loses_others) = match call.intrinsic() {
        Some(Memcpy | Memmove | Memset) => (false, true),
        Some(MaskedLoad | MaskedStore | MaskedGather | MaskedScatter) => (true, false),
        Some(
            LifetimeStart | LifetimeEnd | CoroEnd | CoroEndAsync | Ctlz | Cttz | Objectsize
            | PtrAnnotation | VarAnnotation | VectorSplice,
        ) => (true, true),
        _ if call.callee_name().is_some_and(go_with_name) => (true, true),
        _ => return,
    };
    for attribute in function.attributes(call.inst).iter().filter(|_| loses_attributes) {
        let goes = match attribute.position {
            // The alignment of a masked access is written over this one.
            AttributePosition::Parameter(index) => {
                stays(index as usize) && (loses_others || attribute.kind != AttributeKind::Align)
            }
            AttributePosition::Function | AttributePosition::Return => true,
        };
        if goes {
            item.remove_attribute(attribute);
        }
    }
    if !loses_others {
        return;
    }
    let data = &function[call.inst];
    let before = item.text[..data.opcode_span.start as usize].trim_end();
    if let Some(before) = before.strip_suffix("tail").filter(|_| data.flags.contains(Flags::TAIL)) {
        item.replace(Span::new(before.len() as u32, data.opcode_span.start), "");
    }
    for attachment in function.attachments(call.inst) {
        let before = item.text[..attachment.span.start as usize].trim_end_matches([' ', '\t']);
        if let Some(before) = before.strip_suffix(',')
            && attachment.known_kind() != Some(AttachmentKind::Dbg)
        {
            item.replace(Span::new(before.len() as u32, attachment.span.end), "");
        }
    }
}
