//! The intrinsics on integers.

use ir::{Intrinsic, Opcode};

use super::Lane;
use super::integer::{overflows, shift_overflows, shifts_too_far};
use crate::term::Term;

/// The result for one lane, `width` bits wide. `None` if `intrinsic` is of another kind.
pub(super) fn lanewise<'g>(
    intrinsic: Intrinsic,
    lanes: &[Lane<'g>],
    width: u32,
) -> Option<Lane<'g>> {
    use Intrinsic as I;
    let graph = lanes.first()?.bits.graph();
    let bits: Vec<_> = lanes.iter().map(|lane| lane.bits).collect();
    let mut poison = graph.any(lanes.iter().map(|lane| lane.poison));
    let result = match (intrinsic, bits.as_slice()) {
        (I::Abs, &[x, least_is_poison]) => {
            poison |= least_is_poison & x.equals(graph.sign_bit(width));
            x.abs()
        }
        (I::Smax | I::Smin | I::Umax | I::Umin, &[x, y]) => combine(intrinsic, x, y)?,
        (I::Scmp | I::Ucmp, &[x, y]) => {
            let less = if intrinsic == I::Scmp { x.slt(y) } else { x.ult(y) };
            less.select(graph.ones(width), x.differs(y).resize(width))
        }
        (I::Bitreverse, &[x]) => reverse(x, 1),
        (I::Bswap, &[x]) => reverse(x, 8),
        (I::Ctpop, &[x]) => count_ones(x).resize(width),
        (I::Ctlz | I::Cttz, &[x, zero_is_poison]) => {
            poison |= zero_is_poison & x.is(0);
            (0..width).rev().fold(x.like(width), |later, count| {
                let bit = x.bit(if intrinsic == I::Cttz { count } else { width - 1 - count });
                bit.select(x.like(count), later)
            })
        }
        (I::Fshl | I::Fshr, &[high, low, amount]) => {
            let amount =
                if width == 1 { amount.like(0u8) } else { amount.urem(amount.like(width)) };
            let (pair, amount) = (high.concat(low), amount.resize(2 * width));
            let shift = if intrinsic == I::Fshl { amount.like(width) - amount } else { amount };
            pair.lshr(shift).extract(0, width)
        }
        (I::UaddSat, &[x, y]) => {
            overflows(Opcode::Add, false, x, y).select(graph.ones(width), x + y)
        }
        (I::UsubSat, &[x, y]) => overflows(Opcode::Sub, false, x, y).select(x.like(0u8), x - y),
        (I::SaddSat, &[x, y]) => overflows(Opcode::Add, true, x, y).select(extreme(x), x + y),
        (I::SsubSat, &[x, y]) => overflows(Opcode::Sub, true, x, y).select(extreme(x), x - y),
        (I::UshlSat | I::SshlSat, &[x, y]) => {
            poison |= shifts_too_far(y);
            let signed = intrinsic == I::SshlSat;
            let limit = if signed { extreme(x) } else { graph.ones(width) };
            shift_overflows(signed, x, y).select(limit, x.shl(y))
        }
        _ => return None,
    };
    Some(Lane::new(result, poison))
}

/// The wrapped result and the overflow bit of a `*.with.overflow`, for one lane.
pub(super) fn with_overflow<'g>(
    intrinsic: Intrinsic,
    x: Term<'g>,
    y: Term<'g>,
) -> Option<[Term<'g>; 2]> {
    use Intrinsic as I;
    let (opcode, result) = match intrinsic {
        I::SaddWithOverflow | I::UaddWithOverflow => (Opcode::Add, x + y),
        I::SsubWithOverflow | I::UsubWithOverflow => (Opcode::Sub, x - y),
        I::SmulWithOverflow | I::UmulWithOverflow => (Opcode::Mul, x * y),
        _ => return None,
    };
    let signed =
        matches!(intrinsic, I::SaddWithOverflow | I::SsubWithOverflow | I::SmulWithOverflow);
    Some([result, overflows(opcode, signed, x, y)])
}

/// A minimum or maximum, or one step of a reduction.
pub(super) fn combine<'g>(intrinsic: Intrinsic, x: Term<'g>, y: Term<'g>) -> Option<Term<'g>> {
    use Intrinsic as I;
    // In one order, so that swapping the operands gives the same term.
    let (x, y) = if x.shape() <= y.shape() { (x, y) } else { (y, x) };
    Some(match intrinsic {
        I::Smax | I::VectorReduceSmax => x.slt(y).select(y, x),
        I::Smin | I::VectorReduceSmin => x.slt(y).select(x, y),
        I::Umax | I::VectorReduceUmax => x.ult(y).select(y, x),
        I::Umin | I::VectorReduceUmin => x.ult(y).select(x, y),
        I::VectorReduceAdd => x + y,
        I::VectorReduceMul => x * y,
        I::VectorReduceAnd => x & y,
        I::VectorReduceOr => x | y,
        I::VectorReduceXor => x ^ y,
        _ => return None,
    })
}

/// The signed number that is furthest from zero on the side of `x`.
fn extreme(x: Term<'_>) -> Term<'_> {
    let least = x.graph().sign_bit(x.width());
    x.sign().select(least, !least)
}

fn reverse(x: Term<'_>, unit: u32) -> Term<'_> {
    let parts = (0..x.width() / unit).rev().map(|index| x.extract(index * unit, unit));
    parts.reduce(|low, high| high.concat(low)).unwrap_or(x)
}

/// In as few bits as the count needs.
fn count_ones(x: Term<'_>) -> Term<'_> {
    let (width, half) = (x.width(), x.width() / 2);
    if width == 1 {
        return x;
    }
    let count = |part| count_ones(part).resize(width.ilog2() + 1);
    count(x.extract(0, half)) + count(x.extract(half, width - half))
}
