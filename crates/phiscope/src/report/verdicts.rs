//! The verdicts on functions, in words and as JSON.

use preview::plural::counted;
use preview::{FunctionVerdict, Verdict};
use serde_json::{Value, json};

/// Beyond this many functions or blocks, a note gives totals.
const MOST_LISTED: usize = 5;
/// A test on fewer inputs than this is called what it is.
const FEW_INPUTS: u32 = 4;

pub(crate) fn json(function: &FunctionVerdict) -> Value {
    let verdict = match function.verdict {
        Verdict::Proved => "proved",
        Verdict::Bounded { .. } => "bounded",
        Verdict::Differs(..) => "differs",
        Verdict::Tested(_) => "tested",
        Verdict::Unchecked(_) => "unchecked",
    };
    let name = function.names[1];
    json!({
        "function": name.number().map_or_else(|| name.as_str().into(), |number| number.to_string()),
        "verdict": verdict,
        "reason": reason(function),
        "seconds": function.time.as_secs_f64(),
        "unreached": function.unreached.iter().map(|block| &*block.name).collect::<Vec<_>>(),
    })
}

/// What follows the function's name and a colon.
pub(crate) fn in_brief(function: &FunctionVerdict) -> String {
    match function.verdict {
        Verdict::Differs(..) => "differs".into(),
        Verdict::Proved | Verdict::Bounded { .. } | Verdict::Tested(_) => reason(function),
        Verdict::Unchecked(_) => format!("not checked, as {}", reason(function)),
    }
}

fn reason(function: &FunctionVerdict) -> String {
    let tested = match &function.verdict {
        Verdict::Proved => return "proved for all inputs".into(),
        &Verdict::Bounded { unroll } => {
            let times = counted(unroll.into(), "time");
            return format!("no difference as long as no loop repeats more than {times}");
        }
        Verdict::Differs(_, it, _) => {
            return format!("on {}, it {} and now {}", it.input, it.before, it.after);
        }
        Verdict::Unchecked(reason) => return reason.to_string(),
        Verdict::Tested(tested) => tested,
    };
    let inputs = counted(tested.inputs.into(), "input");
    let mut text = match tested.inputs < FEW_INPUTS {
        true => format!("tested on only {inputs}"),
        false => format!("no difference on {inputs}"),
    };
    if tested.callers > 0 {
        text += &format!(" of {}", counted(tested.callers.into(), "caller"));
    }
    let blocks: Vec<_> = function.untested_blocks().map(|it| format!("%{}", it.name)).collect();
    if !blocks.is_empty() {
        let more = if blocks.len() > MOST_LISTED { ", …" } else { "" };
        let (count, first) = (
            counted(blocks.len() as u64, "changed block"),
            &blocks[..blocks.len().min(MOST_LISTED)],
        );
        text += &format!(", but {count} never ran ({}{more})", first.join(", "));
    }
    if let Some((count, reason)) = &tested.unjudged {
        text += &format!("; on {count} more, {reason}");
    }
    if let Some(why) = &function.not_proved {
        text += &format!("; not proved, as {why}");
    }
    text
}

/// For a preview: a line for each function, or totals and the first that were not checked.
pub(crate) fn notes(functions: &[FunctionVerdict]) -> Vec<String> {
    let note = |function: &FunctionVerdict| {
        format!("Behaviour of @{}: {}.", function.names[1], in_brief(function))
    };
    if functions.len() <= MOST_LISTED {
        return functions.iter().map(note).collect();
    }
    let (mut differing, mut same, mut all_inputs, mut unjudged, mut unchecked) =
        (0, 0, 0, 0, Vec::new());
    let (mut proved, mut bounded) = (0, 0);
    for function in functions {
        match &function.verdict {
            Verdict::Proved => proved += 1,
            Verdict::Bounded { .. } => bounded += 1,
            Verdict::Differs(..) => differing += 1,
            Verdict::Tested(tested) => {
                (same, all_inputs) = (same + 1, all_inputs + u64::from(tested.inputs));
                unjudged += u64::from(tested.unjudged.is_some());
            }
            Verdict::Unchecked(_) => unchecked.push(function),
        }
    }
    let mut notes = vec![format!(
        "Behaviour of {} functions: {differing} differ; {proved} proved; {bounded} agree as far as loops were unrolled; {same} show no difference, on {} in all; {} not checked.",
        functions.len(),
        counted(all_inputs, "input"),
        unchecked.len(),
    )];
    if unjudged > 0 {
        notes.push(format!(
            "In {}, other inputs give results that differ where LLVM may be free to.",
            counted(unjudged, "function")
        ));
    }
    notes.extend(unchecked.into_iter().take(MOST_LISTED).map(note));
    notes
}
