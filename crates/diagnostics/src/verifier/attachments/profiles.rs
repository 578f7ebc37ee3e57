//! `!prof`, on instructions and on functions.

use ir::{Field, Function, Inst, Opcode, Role};

use crate::verifier::fault::{Verdict, fail, require, require_since};
use crate::verifier::nodes::Owner;

pub(super) fn check(
    owner: Owner<'_>,
    fields: &[Field],
    function: &Function,
    inst: Inst,
) -> Verdict {
    let name = fields.first().and_then(|it| owner.string(it.value));
    require_since(10, name.is_some(), "starts with a string that tells its kind")?;
    match name {
        Some("branch_weights") => check_weights(owner, &fields[1..], function, inst),
        _ if fields.len() == 1 && name != Some("unknown") => {
            require_since(10, false, "holds more than its kind")
        }
        Some("VP") => check_values(owner, &fields[1..], function[inst].opcode),
        Some("unknown") => {
            let opcode = function[inst].opcode;
            let branches =
                matches!(opcode, Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::Select);
            require_since(
                21,
                branches || opcode.is_call(),
                "belongs on a branch, a `select` or a call",
            )?;
            check_unknown(owner, fields)
        }
        _ => require_since(21, false, "is `branch_weights` or `VP`"),
    }
}

/// LLVM 21 brought the marker, and 22 added the pass that gave up.
fn check_unknown(owner: Owner<'_>, fields: &[Field]) -> Verdict {
    match (owner.cx.module.dialect().target(), fields) {
        (Some(21), _) => require(fields.len() == 1, "holds nothing after `unknown`"),
        (Some(10..=20), [_]) => require(false, "holds more than its kind"),
        (_, [_, pass]) if owner.string(pass.value).is_some_and(|it| !it.is_empty()) => Ok(()),
        _ => require_since(22, false, "holds the name of a pass after `unknown`"),
    }
}

fn check_values(owner: Owner<'_>, rest: &[Field], opcode: Opcode) -> Verdict {
    const VTABLES: u64 = 2;
    let kind = rest.first().and_then(|it| owner.unsigned(it.value)).filter(|&it| it <= VTABLES);
    require_since(
        21,
        kind.is_some() && rest.len() >= 4 && rest.len().is_multiple_of(2),
        "holds a kind from 0 to 2, a total, and pairs of value and count",
    )?;
    require_since(21, kind == Some(VTABLES) || opcode.is_call(), "of this kind belongs on a call")
}

fn check_weights(owner: Owner<'_>, rest: &[Field], function: &Function, inst: Inst) -> Verdict {
    let has_origin = rest.first().is_some_and(|it| owner.string(it.value).is_some());
    let weights = &rest[usize::from(has_origin)..];
    let edges = match function[inst].opcode {
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => {
            function.operands(inst).iter().filter(|it| it.role == Role::Successor).count()
        }
        Opcode::Invoke => weights.len().clamp(1, 2),
        Opcode::Select => 2,
        Opcode::Call => 1,
        _ => {
            return require_since(
                10,
                false,
                "has weights, which belong on a branch, a `select` or a call",
            );
        }
    };
    if weights.len() != edges {
        return fail(10, format!("has {} weights for {edges} edges", weights.len()));
    }
    require_since(10, weights.iter().all(|it| owner.is_int(it.value)), "needs integer weights")
}

pub(super) fn check_entry_count(owner: Owner<'_>, fields: &[Field]) -> Verdict {
    match fields.first().and_then(|name| owner.string(name.value)) {
        Some("function_entry_count" | "synthetic_function_entry_count") => require(
            fields.get(1).is_some_and(|it| owner.type_of(it.value).is_some()),
            "needs an integer after the name of its count",
        ),
        Some("unknown") if !owner.cx.module.dialect().is_at_most(21) => {
            check_unknown(owner, fields)
        }
        _ => require(false, "of a function starts with `!\"function_entry_count\"`"),
    }
}

/// Whether weights are marked `!"expected"`.
pub(super) fn has_origin(owner: Owner<'_>, node: ir::Metadata) -> bool {
    let read = |owner: Owner<'_>, fields: &[Field]| {
        Some(
            owner.string(fields.first()?.value)? == "branch_weights"
                && owner.string(fields.get(1)?.value).is_some(),
        )
    };
    owner.with_tuple(node, read) == Some(true)
}
