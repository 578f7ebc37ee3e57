//! What an intrinsic demands of its types and constants beyond its signature.

use ir::{AttributeKind, Family, Intrinsic, Metadata, Opcode, Predicate, Type, ValueKind};

use super::Site;
use crate::verifier::fault::{Verdict, require, require_since};

#[inline]
pub(super) fn check(site: &Site<'_>) -> Verdict {
    use Intrinsic::*;
    let (result, intrinsic) = (site.result_type(), site.intrinsic);
    let width = u64::from(result.scalar().int_bits().unwrap_or(0));
    let at_most = |name, most| site.unsigned(name).is_none_or(|it| it <= most);
    let is_alike = |name| site.type_of(name).lanes() == result.lanes();
    match intrinsic {
        Bswap => require_since(11, width % 16 == 0, "needs an even number of bytes"),
        Scmp | Ucmp => {
            require(width >= 2, "needs a result of at least 2 bits")?;
            require(is_alike("left"), "needs as many lanes in its result as in its operands")
        }
        SmulFix | SmulFixSat | SdivFix | SdivFixSat => {
            require(at_most("scale", width - 1), "needs a scale below the width")
        }
        UmulFix | UmulFixSat | UdivFix | UdivFixSat => {
            require(at_most("scale", width), "needs a scale up to the width")
        }
        IsFpclass | VpIsFpclass => {
            require_since(16, at_most("classes", 0x3FF), "has ten classes, so a mask up to 1023")
        }
        Lround | Llround | Lrint | Llrint => {
            require(is_alike("value"), "needs as many lanes in its result as in its operand")
        }
        FptruncRound => {
            let mode = string(site, "rounding");
            require(
                mode.is_some_and(|it| is_rounding_mode(it) && it != "round.dynamic"),
                "needs a rounding mode that is not dynamic",
            )
        }
        Prefetch => {
            require(
                at_most("write", 1) && at_most("locality", 3),
                "takes 0 or 1 for its kind of access, and 0 to 3 for its locality",
            )?;
            require_since(16, at_most("data", 1), "takes 0 or 1 for its kind of cache")
        }
        MaskedLoad | MaskedStore => require(
            site.unsigned("align").is_none_or(u64::is_power_of_two),
            "needs an alignment that is a power of two",
        ),
        MaskedGather | MaskedScatter => require_since(
            11,
            site.unsigned("align").is_none_or(|it| it == 0 || it.is_power_of_two()),
            "needs an alignment that is a power of two",
        ),
        MemcpyElementUnorderedAtomic
        | MemmoveElementUnorderedAtomic
        | MemsetElementUnorderedAtomic => check_elements(site),
        InvariantStart => {
            let bytes = site.argument("bytes").and_then(|it| site.function.as_int(it.value));
            require_since(12, bytes.is_none_or(|it| it >= -1), "needs a size, or -1")
        }
        Ptrmask => check_mask(site),
        MemsetPattern => {
            let pattern = site.type_of("pattern");
            let is_sized = site.cx.module.layout(pattern) != Err(ir::NoLayout::Unsized)
                && ir::TargetType::of(pattern).is_none_or(|it| !it.sized.is_empty());
            require(is_sized, "needs a pattern with a size")
        }
        Patchpoint => require_since(
            19,
            site.function[site.call.inst].convention.keyword() != "anyregcc"
                || !result.is_aggregate(),
            "gives one value with `anyregcc`",
        ),
        ThreadPointer => {
            let module = site.cx.module;
            let is_open = !module.has_written_layout() && !module.triple().is_empty();
            // The name without a type is upgraded.
            let is_old = site.call.callee_name().is_some_and(|it| it.as_str() == intrinsic.name());
            require_since(
                21,
                is_open
                    || is_old
                    || result.address_space() == Some(module.data_layout().globals_address_space),
                "gives a pointer in the address space of globals",
            )
        }
        RelocNone => {
            require(string(site, "symbol").is_some(), "takes the name of a symbol, as a string")
        }
        VpSplice => check_splice(site, 21),
        PreserveArrayAccessIndex | PreserveStructAccessIndex => require_since(
            13,
            site.attribute("base", AttributeKind::ElementType).is_some(),
            "needs `elementtype` on its base",
        ),
        GetDynamicAreaOffset => {
            let layout = site.cx.module.data_layout();
            let wanted = Type::int(layout.pointer_bits(layout.alloca_address_space));
            require_since(
                21,
                result == wanted
                    || !site.cx.module.has_written_layout() && !site.cx.module.triple().is_empty(),
                "gives an integer as wide as a pointer to the stack",
            )
        }
        _ => match intrinsic.family() {
            Family::Vector => check_vector(site),
            Family::Constrained | Family::VectorPredicated => {
                check_strings(site).and_then(|()| check_cast(site))
            }
            _ => Ok(()),
        },
    }
}

pub(super) fn last_without_vectors(intrinsic: Intrinsic) -> Option<u32> {
    match intrinsic {
        Intrinsic::Lrint | Intrinsic::Llrint => Some(17),
        Intrinsic::Lround | Intrinsic::Llround => Some(19),
        _ => None,
    }
}

fn check_elements(site: &Site<'_>) -> Verdict {
    let Some(size) = site.unsigned("element_bytes") else { return Ok(()) };
    require(size.is_power_of_two(), "needs an element size that is a power of two")?;
    let is_aligned = |name| {
        let written = site.attribute(name, AttributeKind::Align).and_then(|it| it.int());
        site.argument(name).is_none() || written.is_some_and(|it| it >= size)
    };
    require(
        is_aligned("destination") && is_aligned("source"),
        "needs `align` of at least the element size on each pointer",
    )
}

fn check_mask(site: &Site<'_>) -> Verdict {
    let (pointer, mask, module) = (site.type_of("pointer"), site.type_of("mask"), site.cx.module);
    let Some(space) = pointer.scalar().address_space() else {
        return require(false, "needs a pointer");
    };
    require(pointer.lanes() == mask.lanes(), "needs as many masks as pointers")?;
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    let is_open = !module.has_written_layout() && module.data_layout().index_bits(space) != 64;
    let fits = mask.scalar() == Type::int(module.data_layout().index_bits(space));
    require_since(
        18,
        fits || is_open || !module.has_known_layout(),
        "needs a mask as wide as the pointer's index",
    )
}

fn check_vector(site: &Site<'_>) -> Verdict {
    use Intrinsic::*;
    let (result, vector) = (site.result_type(), site.type_of("vector"));
    let len = |ty: Type| u64::from(ty.lanes().map_or(1, |it| it.0));
    match site.intrinsic {
        VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor
        | VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin => {
            require_since(13, result.is_int(), "works on integers")
        }
        VectorReduceFadd | VectorReduceFmul | VectorReduceFmax | VectorReduceFmin => {
            require_since(13, vector.scalar().is_float(), "works on floating-point values")
        }
        Stepvector => require(
            result.scalar().int_bits().is_some_and(|it| it >= 8),
            "gives integers of at least 8 bits",
        ),
        GetActiveLaneMask => require(result.scalar() == Type::I1, "gives a vector of `i1`"),
        GetVectorLength => require(
            site.unsigned("factor").is_none_or(|it| it as i32 > 0),
            "needs a factor above zero",
        ),
        VectorExtract => check_part(site, vector, result),
        VectorInsert => check_part(site, vector, site.type_of("part")),
        VectorPartialReduceAdd | VectorPartialReduceFadd => require(
            len(vector) % len(result) == 0,
            "needs a vector whose length is a multiple of the accumulator's",
        ),
        VectorSplice | VectorSpliceLeft | VectorSpliceRight => check_splice(site, 14),
        VectorMatch => {
            let needles = site.type_of("needles");
            let fits = vector.scalar().is_int()
                && needles.scalar() == vector.scalar()
                && matches!(needles.lanes(), Some((_, false)));
            require(fits, "needs integers of one type, the needles in a vector of a fixed length")
        }
        MatrixMultiply | MatrixTranspose | MatrixColumnMajorLoad | MatrixColumnMajorStore => {
            check_matrix(site)
        }
        _ => Ok(()),
    }
}

fn check_splice(site: &Site<'_>, since: u32) -> Verdict {
    let (function, module) = (site.function, site.cx.module);
    let offset = site.argument("offset").and_then(|it| function.as_int(it.value));
    let (Some(offset), Some((len, _))) = (offset, site.result_type().lanes()) else {
        return Ok(());
    };
    let mut attributes =
        module.attributes_at(&function.header.attributes, ir::AttributePosition::Function);
    let scale = attributes.find_map(|it| match (it.kind, it.argument) {
        (AttributeKind::VScaleRange, ir::AttributeArgument::Pair(least, _)) => Some(least.max(1)),
        _ => None,
    });
    // Up to LLVM 21, the scale counted for a fixed vector too.
    let len = i64::from(len) * i64::from(scale.unwrap_or(1));
    let is_inside = match site.intrinsic {
        Intrinsic::VectorSpliceLeft => (0..len).contains(&offset),
        Intrinsic::VectorSpliceRight => (0..=len).contains(&offset),
        _ => (-len..len).contains(&offset),
    };
    require_since(since, is_inside, "needs an offset within the vector")
}

fn check_part(site: &Site<'_>, whole: Type, part: Type) -> Verdict {
    require(whole.scalar().matches(part.scalar()), "needs vectors of one element type")?;
    let (Some(index), Some(whole), Some(part)) =
        (site.unsigned("index"), whole.lanes(), part.lanes())
    else {
        return Ok(());
    };
    require_since(
        13,
        index % u64::from(part.0) == 0,
        "needs an index that is a multiple of the part's length",
    )?;
    require_since(
        13,
        whole.1 != part.1 || index.saturating_add(part.0.into()) <= whole.0.into(),
        "needs a part that lies within the vector",
    )
}

fn check_matrix(site: &Site<'_>) -> Verdict {
    let matrix = site.argument("matrix").map_or(site.result_type(), |it| it.ty);
    let (Some(rows), Some(columns)) = (site.unsigned("rows"), site.unsigned("columns")) else {
        return Ok(());
    };
    let has = |ty: Type, count: u64| ty.lanes().is_none_or(|it| u64::from(it.0) == count);
    require(!matrix.scalar().is_pointer(), "works on integers and floating-point values")?;
    require_since(11, has(matrix, rows * columns), "needs a lane for each row of each column")?;
    require(
        site.unsigned("stride").is_none_or(|it| it >= rows),
        "needs a stride of at least its rows",
    )?;
    require_since(
        22,
        site.type_of("stride").int_bits().is_none_or(|it| it <= 64),
        "needs a stride of at most 64 bits",
    )?;
    let Some(inner) = site.unsigned("inner") else { return Ok(()) };
    let (left, right) = (site.type_of("left"), site.type_of("right"));
    require(
        left.scalar() == matrix.scalar() && right.scalar() == matrix.scalar(),
        "needs matrices of one element type",
    )?;
    require_since(
        17,
        has(left, rows * inner) && has(right, inner * columns),
        "needs operands of the shapes that it is given",
    )
}

fn string<'a>(site: &Site<'a>, name: &str) -> Option<&'a str> {
    match *site.function.kind(site.argument(name)?.value) {
        ValueKind::Metadata(Metadata::String(span)) => Some(site.cx.text(span)),
        _ => None,
    }
}

fn is_rounding_mode(text: &str) -> bool {
    let mode = text.strip_prefix("round.");
    matches!(
        mode,
        Some("dynamic" | "tonearest" | "tonearestaway" | "downward" | "upward" | "towardzero")
    )
}

fn check_strings(site: &Site<'_>) -> Verdict {
    let holds = |name, suits: &dyn Fn(&str) -> bool| {
        site.argument(name).is_none() || string(site, name).is_some_and(suits)
    };
    require(
        holds("rounding", &is_rounding_mode),
        "needs a rounding mode, such as `!\"round.dynamic\"`",
    )?;
    let is_behaviour =
        |it: &str| matches!(it, "fpexcept.ignore" | "fpexcept.maytrap" | "fpexcept.strict");
    require(
        holds("exceptions", &is_behaviour),
        "needs an exception behaviour, such as `!\"fpexcept.strict\"`",
    )?;
    let opcode = if site.intrinsic == Intrinsic::VpIcmp { Opcode::ICmp } else { Opcode::FCmp };
    let is_predicate = |it: &str| {
        Predicate::from_keyword(it).is_some_and(|it| it.suits(opcode) && it < Predicate::False)
    };
    require(holds("predicate", &is_predicate), "needs a predicate of its comparison, as a string")
}

fn check_cast(site: &Site<'_>) -> Verdict {
    use Intrinsic::*;
    let (from, to) = (site.type_of("value"), site.result_type());
    let (a, b) = (from.scalar(), to.scalar());
    let bits = |ty| site.cx.module.bit_width(ty);
    let (suits, fault) = match site.intrinsic {
        VpTrunc => {
            (a.is_int() && b.is_int() && bits(a) > bits(b), "turns integers into narrower ones")
        }
        VpZext | VpSext => {
            (a.is_int() && b.is_int() && bits(a) < bits(b), "turns integers into wider ones")
        }
        VpFptrunc | ConstrainedFptrunc => {
            (a.is_float() && b.is_float() && bits(a) > bits(b), "turns floats into narrower ones")
        }
        VpFpext | ConstrainedFpext => {
            (a.is_float() && b.is_float() && bits(a) < bits(b), "turns floats into wider ones")
        }
        VpFptosi | VpFptoui | ConstrainedFptosi | ConstrainedFptoui => {
            (a.is_float() && b.is_int(), "turns floats into integers")
        }
        VpSitofp | VpUitofp | ConstrainedSitofp | ConstrainedUitofp => {
            (a.is_int() && b.is_float(), "turns integers into floats")
        }
        VpPtrtoint => (a.is_pointer() && b.is_int(), "turns pointers into integers"),
        VpInttoptr => (a.is_int() && b.is_pointer(), "turns integers into pointers"),
        ConstrainedLround | ConstrainedLlround | ConstrainedLrint | ConstrainedLlrint => {
            (from.lanes().is_none(), "does not work on vectors")
        }
        _ => return Ok(()),
    };
    require(suits, fault)?;
    require(from.lanes() == to.lanes(), "needs as many lanes in its result as in its operand")
}
