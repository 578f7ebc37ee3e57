//! The declarations of intrinsics. LLVM replaces an outdated one before it verifies anything.

use ir::{Family, Form, Global, Intrinsic, Module};

use super::INTRINSIC;
use crate::Sink;

/// The newest form of its intrinsic, if the declaration has that one. It then keeps its convention.
pub(in crate::verifier) fn todays_form(module: &Module, header: &Global) -> Option<&'static Form> {
    let today =
        header.name.intrinsic().filter(|it| it.family() != Family::Debug)?.forms().first()?;
    today.overloads(module, header.signature()?)?;
    header.name.as_str().starts_with(today.name).then_some(today)
}

/// Whether LLVM may put another declaration in its place, which has the default linkage.
pub(in crate::verifier) fn is_replaced(module: &Module, header: &Global) -> bool {
    let is_named_as_today = || {
        let today = todays_form(module, header)?;
        Some(today.mangle(&today.overloads(module, header.signature()?)?) == header.name.as_str())
    };
    header.name.is_intrinsic() && header.signature().is_some() && is_named_as_today() != Some(true)
}

pub(in crate::verifier) fn check_declaration(module: &Module, header: &Global, sink: &mut Sink) {
    let (name, span) = (header.name, header.name_span);
    match name.intrinsic() {
        Some(Intrinsic::Deoptimize) => {
            let all =
                module.globals().filter(|it| it.name.intrinsic() == Some(Intrinsic::Deoptimize));
            if let Some(first) = all
                .min_by_key(|it| it.name.as_str())
                .filter(|it| it.convention != header.convention)
            {
                let message = format!(
                    "`@{name}` needs the convention of `@{}`, which is `{}`",
                    first.name, first.convention
                );
                sink.report(INTRINSIC, span, message);
            }
        }
        Some(intrinsic @ (Intrinsic::GcGetPointerBase | Intrinsic::GcGetPointerOffset)) => {
            let result = header.result_type();
            let (fits, wanted) = match intrinsic {
                Intrinsic::GcGetPointerBase => (result.is_pointer(), "a pointer"),
                _ => (result.is_int(), "an integer"),
            };
            if !fits {
                sink.report(INTRINSIC, span, format!("`@{name}` gives {wanted}")).since(13);
            }
        }
        _ => {}
    }
}
