//! The operand bundles of `llvm.assume`, each of which states an attribute of a value.

use ir::{AttributeKind, AttributePosition, Operand, ValueKind};

use super::Site;
use crate::verifier::fault::{Verdict, require_since};

/// Up to LLVM 20, the size of `"dereferenceable"` is a constant; that of its kin still is.
pub(super) fn last_to_need_constant(site: &Site<'_>) -> Option<u32> {
    let (function, call) = (site.function, site.call.inst);
    function
        .bundles(call)
        .iter()
        .filter_map(|bundle| {
            let [_, size] = function.bundle_operands(call, bundle) else { return None };
            let last = match AttributeKind::from_keyword(bundle.tag.as_str())? {
                AttributeKind::Dereferenceable => 20,
                AttributeKind::DereferenceableOrNull => ir::Releases::CURRENT,
                _ => return None,
            };
            matches!(function.kind(size.value), ValueKind::Parameter(_) | ValueKind::Result(_))
                .then_some(last)
        })
        .max()
}

pub(super) fn check(site: &Site<'_>) -> Verdict {
    let (function, call) = (site.function, site.call.inst);
    for bundle in function.bundles(call) {
        check_bundle(bundle.tag.as_str(), function.bundle_operands(call, bundle))?;
    }
    let is_true =
        site.argument("condition").is_some_and(|it| function.as_unsigned(it.value) == Some(1));
    require_since(
        22,
        is_true || function.bundles(call).is_empty(),
        "takes `true` where it has bundles",
    )
}

fn check_bundle(tag: &str, operands: &[Operand]) -> Verdict {
    let is_pointer = |it: &Operand| it.ty.is_pointer() || it.ty.is_unknown();
    let is_integer = |it: &Operand| it.ty.is_int() || it.ty.is_unknown();
    let is_address_and_numbers = operands
        .split_first()
        .is_some_and(|(first, rest)| is_pointer(first) && rest.iter().all(is_integer));
    let kind = match (tag, AttributeKind::from_keyword(tag)) {
        ("ignore", _) => {
            return require_since(
                11,
                operands.len() <= 2,
                "takes at most two values in `\"ignore\"`",
            );
        }
        ("separate_storage", _) => {
            return require_since(
                11,
                operands.len() == 2 && operands.iter().all(is_pointer),
                "takes two pointers in `\"separate_storage\"`",
            );
        }
        (_, None) => {
            return require_since(
                11,
                false,
                "takes only bundles that are named after an attribute",
            );
        }
        (_, Some(kind)) => kind,
    };
    match kind {
        AttributeKind::Align => {
            require_since(
                11,
                matches!(operands.len(), 2 | 3),
                "takes an address, an alignment and perhaps an offset in `\"align\"`",
            )?;
            require_since(
                12,
                is_address_and_numbers,
                "takes a pointer and then integers in `\"align\"`",
            )
        }
        AttributeKind::Dereferenceable | AttributeKind::DereferenceableOrNull => {
            let fault = "takes an address and a size in this bundle";
            require_since(11, matches!(operands, [_, size] if is_integer(size)), fault)?;
            require_since(
                21,
                kind != AttributeKind::Dereferenceable || is_address_and_numbers,
                fault,
            )
        }
        AttributeKind::ReadNone | AttributeKind::ReadOnly | AttributeKind::WriteOnly => {
            require_since(
                13,
                operands.len() == 1,
                "takes one value in a bundle for a parameter's attribute",
            )
        }
        // What has an argument of its own, or may stand anywhere, differs by release.
        AttributeKind::Captures | AttributeKind::NoFpClass | AttributeKind::Memory => Ok(()),
        _ => match [AttributePosition::Function, AttributePosition::Parameter(0)]
            .map(|it| kind.applies_to(it))
        {
            [false, true] => require_since(
                11,
                operands.len() == 1,
                "takes one value in a bundle for a parameter's attribute",
            ),
            [true, false] => require_since(
                11,
                operands.is_empty(),
                "takes no value in a bundle for a function's attribute",
            ),
            _ => Ok(()),
        },
    }
}
