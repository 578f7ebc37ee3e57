//! Lists of half-open ranges.

use ir::{Field, Type};

use crate::verifier::fault::{Verdict, fail, require};
use crate::verifier::nodes::Owner;

pub(super) fn check(owner: Owner<'_>, bounds: &[Field], ty: Type) -> Verdict {
    require(!bounds.is_empty() && bounds.len().is_multiple_of(2), "holds pairs of bounds")?;
    if !bounds
        .iter()
        .all(|it| owner.type_of(it.value).is_some_and(|own| own.is_int() && own.matches(ty)))
    {
        return fail(0, format!("needs integer bounds of the value's type, `{ty}`"));
    }
    let numbers: Option<Vec<i64>> = bounds.iter().map(|it| owner.int(it.value)).collect();
    let numbers = numbers.unwrap_or_default();
    let pairs = numbers.as_chunks::<2>().0;
    if let Some([bound, _]) = pairs.iter().find(|[low, high]| low == high) {
        // Older releases see only the empty and the full range.
        return fail(
            if matches!(bound, 0 | -1) { 0 } else { 17 },
            "has a pair of equal bounds".into(),
        );
    }
    // A range whose end is below its start wraps around.
    let touches = |[low, high]: [i64; 2], it: i64| {
        if low < high { low <= it && it <= high } else { low <= it || it <= high }
    };
    let are_apart = |a: [i64; 2], b: [i64; 2]| !touches(a, b[0]) && !touches(b, a[0]);
    let is_in_order =
        pairs.windows(2).all(|two| two[0][0] < two[1][0] && are_apart(two[0], two[1]));
    let closes_apart = !matches!(*pairs, [first, _, .., last] if !are_apart(first, last));
    require(is_in_order && closes_apart, "needs its pairs in rising order, and apart")
}

/// For `!absolute_symbol`, where `-1, -1` stands for any address.
pub(super) fn check_addresses(owner: Owner<'_>, bounds: &[Field], address_space: u32) -> Verdict {
    let module = owner.cx.module;
    let bits = module.data_layout().pointer_bits(address_space);
    let is_any = bounds.len() == 2 && bounds.iter().all(|it| owner.int(it.value) == Some(-1));
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    let is_certain = module.has_written_layout() || bits == 64 && module.has_known_layout();
    let ty = if is_certain { Type::int(bits) } else { Type::UNKNOWN };
    if is_any && bounds.iter().all(|it| owner.type_of(it.value).is_some_and(|it| it.matches(ty))) {
        Ok(())
    } else {
        check(owner, bounds, ty)
    }
}
