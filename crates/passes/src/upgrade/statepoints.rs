//! Up to LLVM 11, a statepoint had its transition, deoptimisation and live values as arguments.
//! They become bundles, and a `gc.relocate` counts from the start of `"gc-live"`.

use ir::{AttributePosition, Call, Function, Intrinsic, Operand, Span};
use rustc_hash::FxHashMap;

use super::stage::{Changes, Rewriter, Stage};

const FIRST_WITH_ONLY_BUNDLES: u32 = 12;

/// The arguments that follow those of the callee.
struct Lists<'a> {
    /// From the first count to the last value.
    span: Span,
    bundles: [(&'static str, &'a [Operand]); 3],
    first_live: u64,
}

pub(super) fn upgrade(stage: Stage<'_>) -> Changes {
    if stage.release < FIRST_WITH_ONLY_BUNDLES {
        return Changes::default();
    }
    stage.rewrite(stage.document.items_containing(Intrinsic::GcStatepoint.name()), |item| {
        if item.parsed.errors.is_empty() && move_to_bundles(item).is_none() {
            // The check of the result reports the statepoints.
            item.take_changes();
        }
    })
}

fn move_to_bundles(item: &mut Rewriter<'_>) -> Option<()> {
    let calls = item.calls().collect::<Vec<_>>();
    let calls_of = |wanted| calls.iter().filter(move |it| it.1.intrinsic() == Some(wanted));
    let mut first_live = FxHashMap::default();
    for &(function, call) in calls_of(Intrinsic::GcStatepoint) {
        let Lists { span, bundles, first_live: first } = read(function, call)?;
        let bundles =
            bundles.iter().filter(|(_, values)| !values.is_empty()).map(|(tag, values)| {
                let values = values.iter().map(|it| format!("{} {}", it.ty, &item.text[it.span]));
                format!("\"{tag}\"({})", values.collect::<Vec<_>>().join(", "))
            });
        let bundles = bundles.collect::<Vec<_>>().join(", ");
        if bundles.is_empty() {
            continue;
        } else if !function.bundles(call.inst).is_empty() {
            return None;
        }
        let attributes = function.attributes(call.inst);
        let last = attributes.last().filter(|it| it.position == AttributePosition::Function);
        let end = last.map_or_else(|| item.token_after(span.end), |it| it.span).end;
        item.replace(span, "i32 0, i32 0");
        item.insert(end, format!(" [ {bundles} ]"));
        // On the way out of an `invoke`, the landing pad stands for the statepoint.
        let unwind = call.destinations().and_then(|(_, unwind)| function.as_block(unwind.value));
        let pad = unwind.and_then(|block| function.first_non_phi(block));
        first_live.extend([call.inst].into_iter().chain(pad).map(|token| (token, first)));
    }
    for &(function, call) in calls_of(Intrinsic::GcRelocate) {
        let (token, indices) = call.arguments().split_first()?;
        let Some(first) = function.as_inst(token.value).and_then(|it| first_live.get(&it)) else {
            continue;
        };
        for index in indices {
            let new = function.as_unsigned(index.value)?.checked_sub(*first)?;
            item.replace(index.span, new.to_string());
        }
    }
    Some(())
}

fn read<'a>(function: &Function, call: Call<'a>) -> Option<Lists<'a>> {
    let (form, arguments) = (&Intrinsic::GcStatepoint.forms()[0], call.arguments());
    let number = |operand: &Operand| usize::try_from(function.as_unsigned(operand.value)?).ok();
    let count = number(arguments.get(form.position("argument_count")?)?)?;
    let lists = arguments.get(form.parameters.len()..)?.get(count..)?;
    let counted = |list: &'a [Operand]| {
        let (count, rest) = list.split_first()?;
        rest.split_at_checked(number(count)?)
    };
    let (transition, rest) = counted(lists)?;
    let (deopt, live) = counted(rest)?;
    Some(Lists {
        span: Span::new(lists.first()?.start, lists.last()?.span.end),
        bundles: [("gc-transition", transition), ("deopt", deopt), ("gc-live", live)],
        first_live: (arguments.len() - live.len()) as u64,
    })
}
