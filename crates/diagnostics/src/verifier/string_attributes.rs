//! The string attributes whose values LLVM's verifier reads.

use ir::{AllocKind, Attribute, AttributeArgument, AttributePosition, GlobalKind, Name, Releases};

use super::attributes::Site;
use super::grammar::ATTRIBUTE;
use crate::Sink;

/// A function can have one of each list, from this release on.
const EXCLUSIVE: &[(u32, &[&str])] = &[
    (16, &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"]),
    (
        19,
        &[
            "aarch64_new_za",
            "aarch64_in_za",
            "aarch64_out_za",
            "aarch64_inout_za",
            "aarch64_preserves_za",
        ],
    ),
    (
        18,
        &[
            "aarch64_new_zt0",
            "aarch64_in_zt0",
            "aarch64_out_zt0",
            "aarch64_inout_zt0",
            "aarch64_preserves_zt0",
        ],
    ),
];

/// It rules out all of the lists for `za` and `zt0`.
const AGNOSTIC: &str = "aarch64_za_state_agnostic";

/// Takes "true" or "false". LLVM reads these on a parameter or a result too.
#[inline]
fn releases_of_flag(key: &str) -> Option<Releases> {
    match key {
        "less-precise-fpmad"
        | "no-infs-fp-math"
        | "no-inline-line-tables"
        | "no-jump-tables"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "profile-sample-accurate"
        | "use-sample-profile" => Some(since(13)),
        "unsafe-fp-math" => Some(Releases { first: 13, last: 21 }),
        "approx-func-fp-math" => Some(Releases { first: 15, last: 21 }),
        _ => None,
    }
}

pub(super) fn check_on_value(attribute: &Attribute, sink: &mut Sink) {
    if let AttributeArgument::Text { key, value } = attribute.argument
        && let (key, value) = (key.as_str(), value.as_str())
        && let Some((releases, wanted)) =
            releases_of_flag(key).and_then(|_| value_fault(key, value))
    {
        let message = format!("`\"{key}\"` takes {wanted}, not \"{value}\"");
        sink.report(ATTRIBUTE, attribute.span, message).rejected_by(releases);
    }
}

/// `all` are the function attributes of a function or a call, with groups expanded.
pub(super) fn check(all: &[Attribute], site: &Site<'_>, sink: &mut Sink) {
    let has = |key| all.iter().any(|it| it.text_for(key).is_some());
    for (index, attribute) in all.iter().enumerate() {
        let AttributeArgument::Text { key, value } = attribute.argument else { continue };
        let (key, value) = (key.as_str(), value.as_str());
        let mut report = |releases, fault: &str| {
            // Of two values for one key, the last counts.
            if all[index + 1..].iter().all(|later| later.text_for(key).is_none()) {
                sink.report(ATTRIBUTE, attribute.span, format!("`\"{key}\"` {fault}"))
                    .rejected_by(releases);
            }
        };
        if let Some((releases, wanted)) = value_fault(key, value) {
            report(releases, &format!("takes {wanted}, not \"{value}\""));
        } else if key == "sign-return-address-key" && !has("sign-return-address") {
            report(since(19), "needs `\"sign-return-address\"` beside it");
        } else if key == "vector-function-abi-variant"
            && variant_parameters(value) != Some(site.parameter_count)
        {
            report(
                since(18),
                "takes a name such as `_ZGV_LLVM_N4v_f(g)`, with a letter for each parameter",
            );
        } else if key == "alloc-variant-zeroed"
            && let Some(fault) = zeroed_variant_fault(all, site, value)
        {
            report(since(21), fault);
        } else if key == "modular-format" && !names_argument(site, value) {
            report(
                since(22),
                "takes as its third part the position of the first argument to format",
            );
        } else if key == "target-features" && lacks_wide_vectors(site, value) {
            report(Releases { first: 18, last: 21 }, "needs `evex512` for a vector of 512 bits");
        } else if key == AGNOSTIC
            && let Some(other) = EXCLUSIVE[1..].iter().flat_map(|row| row.1).find(|it| has(it))
        {
            report(since(20), &format!("contradicts `\"{other}\"`"));
        } else if key.starts_with("aarch64_")
            && let Some(&(first, keys)) = EXCLUSIVE.iter().find(|row| row.1.contains(&key))
            && let Some(other) = keys.iter().take_while(|it| **it != key).find(|it| has(it))
        {
            report(since(first), &format!("contradicts `\"{other}\"`"));
        }
    }
}

fn zeroed_variant_fault(all: &[Attribute], site: &Site<'_>, name: &str) -> Option<&'static str> {
    let variant =
        site.module.global(Name::new(name)).filter(|it| it.kind == GlobalKind::Function)?;
    let signature = variant.signature()?;
    let theirs: Vec<_> =
        site.module.attributes_at(&variant.attributes, AttributePosition::Function).collect();
    let family = |list: &[Attribute]| list.iter().rev().find_map(|it| it.text_for("alloc-family"));
    let is_alike = signature.result.matches(site.result)
        && (signature.parameters.len(), signature.variadic)
            == (site.parameter_count as usize, site.is_variadic)
        && (0..).zip(signature.parameters).all(|(index, ty)| ty.matches((site.parameter)(index)));
    if family(all).is_some_and(|own| family(&theirs) != Some(own)) {
        Some("names a function of the same `\"alloc-family\"`")
    } else if !theirs
        .iter()
        .filter_map(Attribute::alloc_kind)
        .any(|it| it.contains(AllocKind::ZEROED))
    {
        Some("names a function whose `allockind` has `zeroed`")
    } else {
        (!is_alike).then_some("names a function of the same type")
    }
}

/// For `"modular-format"`, whose positions count from 1.
fn names_argument(site: &Site<'_>, value: &str) -> bool {
    let first = value.split(',').nth(2).and_then(|it| it.parse::<u32>().ok());
    first.is_some_and(|it| (1..=site.parameter_count + u32::from(site.is_variadic)).contains(&it))
}

fn lacks_wide_vectors(site: &Site<'_>, features: &str) -> bool {
    let is_wide = |ty: ir::Type| {
        matches!(ty.lanes(), Some((_, false)))
            && !ty.scalar().is_pointer()
            && site.module.bit_width(ty) >= Some(512)
    };
    (0..site.parameter_count).map(site.parameter).chain([site.result]).any(is_wide)
        && features.contains("+avx512f")
        && features.contains("-evex512")
        && site.module.triple().starts_with("x86_64")
}

/// How many parameters a name of the vector function ABI describes. It is `_ZGV`, an instruction
/// set, `M` or `N` for the mask, the lanes, the parameters, `_` and the scalar function.
fn variant_parameters(name: &str) -> Option<u32> {
    let rest = name.strip_prefix("_ZGV")?;
    let rest = match rest.strip_prefix("_LLVM_") {
        Some(rest) => rest.ends_with(')').then_some(rest)?,
        None => rest.get(1..)?,
    };
    let (shape, _) = rest.strip_prefix(['M', 'N'])?.split_once('_')?;
    Some(shape.matches(['v', 'u', 'l', 'R', 'L', 'U']).count() as u32)
}

fn since(first: u32) -> Releases {
    Releases { first, ..Releases::ALL }
}

/// The releases that reject the value, and what they take.
#[inline]
fn value_fault(key: &str, value: &str) -> Option<(Releases, &'static str)> {
    let between = |first, last| Releases { first, last };
    let flag =
        |releases| (matches!(value, "" | "true" | "false"), releases, "\"true\" or \"false\"");
    let number = |first| {
        (
            value.bytes().all(|it| it.is_ascii_digit()) && value.parse::<u32>().is_ok(),
            since(first),
            "a number",
        )
    };
    let (holds, releases, wanted) = match key {
        "branch-target-enforcement" => flag(since(18)),
        "branch-protection-pauth-lr" | "guarded-control-stack" => flag(since(19)),
        "patchable-function-entry" | "patchable-function-prefix" => number(10),
        "target-features" => {
            let is_signed = |feature: &str| feature.starts_with(['+', '-']);
            (
                value.is_empty() || value.split(',').all(is_signed),
                since(22),
                "features that each start with + or -",
            )
        }
        "warn-stack-size" => number(13),
        "frame-pointer" => {
            let releases = match value {
                "reserved" => between(10, 18),
                "non-leaf-no-reserve" => between(10, 21),
                _ => since(10),
            };
            (
                matches!(value, "all" | "non-leaf" | "none"),
                releases,
                "\"all\", \"non-leaf\" or \"none\"",
            )
        }
        "sign-return-address" => (
            matches!(value, "all" | "non-leaf" | "none"),
            since(18),
            "\"all\", \"non-leaf\" or \"none\"",
        ),
        "sign-return-address-key" => {
            (matches!(value, "a_key" | "b_key"), since(18), "\"a_key\" or \"b_key\"")
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            let is_mode =
                |it| matches!(it, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic");
            (
                value.splitn(2, ',').all(is_mode),
                since(20),
                "one or two of ieee, preserve-sign, positive-zero and dynamic",
            )
        }
        "patchable-function-entry-section" | "alloc-variant-zeroed" => {
            (!value.is_empty(), since(21), "a name")
        }
        "modular-format" => (value.split(',').count() >= 5, since(22), "five or more parts"),
        _ => flag(releases_of_flag(key)?),
    };
    (!holds).then_some((releases, wanted))
}
