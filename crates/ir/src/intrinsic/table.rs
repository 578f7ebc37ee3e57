//! One row for each intrinsic: its description, name, releases, effects and forms.
//!
//! The first form is today's. [`Form`](super::Form) explains how a form is written.

use super::effects::{
    ANY, ARGUMENTS, INACCESSIBLE, NO_MEMORY, PURE, READS, READS_ARGUMENTS, WRITES, WRITES_ARGUMENTS,
};
use super::{Family, Row};
use crate::release::{ALWAYS, between, since, until};

intrinsics! {
    Integer {
        /// The absolute value. That of the minimum is itself or, if the flag is set, `poison`.
        Abs = "llvm.abs", since(12), PURE, "I (I value, i1 immarg minimum_is_poison)";
        /// Reverses the order of the bits.
        Bitreverse = "llvm.bitreverse", ALWAYS, PURE, "I (I value)";
        /// Reverses the order of the bytes. The width must be a multiple of 16.
        Bswap = "llvm.bswap", ALWAYS, PURE, "I (I value)";
        /// The low half of the carry-less product.
        Clmul = "llvm.clmul", since(22), PURE, "I (I left, I right)";
        /// Counts the leading zero bits. Zero gives the width or, if the flag is set, `poison`.
        Ctlz = "llvm.ctlz", ALWAYS, PURE,
            "I (I value, i1 immarg zero_is_poison)",
            "..2: I (I value)";
        /// Counts the set bits.
        Ctpop = "llvm.ctpop", ALWAYS, PURE, "I (I value)";
        /// Counts the trailing zero bits. Zero gives the width or, if the flag is set, `poison`.
        Cttz = "llvm.cttz", ALWAYS, PURE,
            "I (I value, i1 immarg zero_is_poison)",
            "..2: I (I value)";
        /// Shifts the joined pair left, modulo the width, and keeps the high half. Equal halves
        /// make it a rotate.
        Fshl = "llvm.fshl", ALWAYS, PURE, "I (I high, I low, I amount)";
        /// Shifts the joined pair right, modulo the width, and keeps the low half. Equal halves
        /// make it a rotate.
        Fshr = "llvm.fshr", ALWAYS, PURE, "I (I high, I low, I amount)";
        /// The sum, clamped to the signed range.
        SaddSat = "llvm.sadd.sat", ALWAYS, PURE, "I (I left, I right)";
        /// The wrapped sum, and whether it overflowed as signed.
        SaddWithOverflow = "llvm.sadd.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
        /// -1, 0 or 1 as the left signed integer is less than, equal to or greater than the right.
        Scmp = "llvm.scmp", since(19), PURE, "I (J left, J right)";
        /// The quotient of signed fixed-point numbers with `scale` fractional bits.
        SdivFix = "llvm.sdiv.fix", since(10), NO_MEMORY, "I (I left, I right, i32 immarg scale)";
        /// The quotient of signed fixed-point numbers, clamped to their range.
        SdivFixSat = "llvm.sdiv.fix.sat", since(11), NO_MEMORY,
            "I (I left, I right, i32 immarg scale)";
        /// The larger of two signed integers.
        Smax = "llvm.smax", since(12), PURE, "I (I left, I right)";
        /// The smaller of two signed integers.
        Smin = "llvm.smin", since(12), PURE, "I (I left, I right)";
        /// The product of signed fixed-point numbers with `scale` fractional bits.
        SmulFix = "llvm.smul.fix", ALWAYS, PURE, "I (I left, I right, i32 immarg scale)";
        /// The product of signed fixed-point numbers, clamped to their range.
        SmulFixSat = "llvm.smul.fix.sat", ALWAYS, PURE, "I (I left, I right, i32 immarg scale)";
        /// The wrapped product, and whether it overflowed as signed.
        SmulWithOverflow = "llvm.smul.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
        /// Shifts left, clamping to the signed range. An amount of the width or more gives
        /// `poison`.
        SshlSat = "llvm.sshl.sat", since(12), PURE, "I (I value, I amount)";
        /// The difference, clamped to the signed range.
        SsubSat = "llvm.ssub.sat", ALWAYS, PURE, "I (I left, I right)";
        /// The wrapped difference, and whether it overflowed as signed.
        SsubWithOverflow = "llvm.ssub.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
        /// The sum, clamped to the unsigned range.
        UaddSat = "llvm.uadd.sat", ALWAYS, PURE, "I (I left, I right)";
        /// The wrapped sum, and whether it carried.
        UaddWithOverflow = "llvm.uadd.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
        /// -1, 0 or 1 as the left unsigned integer is less than, equal to or greater than the
        /// right.
        Ucmp = "llvm.ucmp", since(19), PURE, "I (J left, J right)";
        /// The quotient of unsigned fixed-point numbers with `scale` fractional bits.
        UdivFix = "llvm.udiv.fix", since(10), NO_MEMORY, "I (I left, I right, i32 immarg scale)";
        /// The quotient of unsigned fixed-point numbers, clamped to their range.
        UdivFixSat = "llvm.udiv.fix.sat", since(11), NO_MEMORY,
            "I (I left, I right, i32 immarg scale)";
        /// The larger of two unsigned integers.
        Umax = "llvm.umax", since(12), PURE, "I (I left, I right)";
        /// The smaller of two unsigned integers.
        Umin = "llvm.umin", since(12), PURE, "I (I left, I right)";
        /// The product of unsigned fixed-point numbers with `scale` fractional bits.
        UmulFix = "llvm.umul.fix", ALWAYS, PURE, "I (I left, I right, i32 immarg scale)";
        /// The product of unsigned fixed-point numbers, clamped to their range.
        UmulFixSat = "llvm.umul.fix.sat", since(10), PURE, "I (I left, I right, i32 immarg scale)";
        /// The wrapped product, and whether it overflowed as unsigned.
        UmulWithOverflow = "llvm.umul.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
        /// Shifts left, clamping to the unsigned range. An amount of the width or more gives
        /// `poison`.
        UshlSat = "llvm.ushl.sat", since(12), PURE, "I (I value, I amount)";
        /// The difference, clamped at zero.
        UsubSat = "llvm.usub.sat", ALWAYS, PURE, "I (I left, I right)";
        /// The wrapped difference, and whether it borrowed.
        UsubWithOverflow = "llvm.usub.with.overflow", ALWAYS, PURE,
            "{ I, mask.I } (I left, I right)";
    }
    Float {
        /// The arccosine, in radians.
        Acos = "llvm.acos", since(19), PURE, "F (F value)";
        /// Gives its argument, and keeps fast-math rewrites from reaching across it.
        ArithmeticFence = "llvm.arithmetic.fence", since(13), PURE, "F (F value)";
        /// The arcsine, in radians.
        Asin = "llvm.asin", since(19), PURE, "F (F value)";
        /// The arctangent, in radians.
        Atan = "llvm.atan", since(19), PURE, "F (F value)";
        /// The angle of the point (x, y), in radians.
        Atan2 = "llvm.atan2", since(20), PURE, "F (F y, F x)";
        /// The target's standard encoding of a value. It quiets a signaling NaN.
        Canonicalize = "llvm.canonicalize", ALWAYS, PURE, "F (F value)";
        /// Rounds up to a whole number.
        Ceil = "llvm.ceil", ALWAYS, PURE, "F (F value)";
        /// Widens the `half` that has these bits.
        ConvertFromFp16 = "llvm.convert.from.fp16", ALWAYS, NO_MEMORY, "F (i16 bits)";
        /// The bits of the nearest `half`.
        ConvertToFp16 = "llvm.convert.to.fp16", ALWAYS, NO_MEMORY, "i16 (F value)";
        /// The first value with the second's sign bit.
        Copysign = "llvm.copysign", ALWAYS, PURE, "F (F magnitude, F sign)";
        /// The cosine.
        Cos = "llvm.cos", ALWAYS, PURE, "F (F radians)";
        /// The hyperbolic cosine.
        Cosh = "llvm.cosh", since(19), PURE, "F (F value)";
        /// Raises e to a power.
        Exp = "llvm.exp", ALWAYS, PURE, "F (F value)";
        /// Raises 10 to a power.
        Exp10 = "llvm.exp10", since(18), PURE, "F (F value)";
        /// Raises 2 to a power.
        Exp2 = "llvm.exp2", ALWAYS, PURE, "F (F value)";
        /// Clears the sign bit.
        Fabs = "llvm.fabs", ALWAYS, PURE, "F (F value)";
        /// Rounds down to a whole number.
        Floor = "llvm.floor", ALWAYS, PURE, "F (F value)";
        /// Multiplies and adds, rounding once.
        Fma = "llvm.fma", ALWAYS, PURE, "F (F left, F right, F addend)";
        /// Multiplies and adds, rounding once or twice as the target prefers.
        Fmuladd = "llvm.fmuladd", ALWAYS, PURE, "F (F left, F right, F addend)";
        /// Converts to a signed integer, clamping to its range. NaN gives 0.
        FptosiSat = "llvm.fptosi.sat", since(12), PURE, "I (F value)";
        /// Converts to an unsigned integer, clamping to its range. NaN gives 0.
        FptouiSat = "llvm.fptoui.sat", since(12), PURE, "I (F value)";
        /// Narrows a float in the rounding mode that is named.
        FptruncRound = "llvm.fptrunc.round", since(15), PURE, "F (G value, metadata rounding)";
        /// Splits a value into a fraction from 0.5 up to 1 and a power of 2.
        Frexp = "llvm.frexp", since(17), PURE, "{ F, I } (F value)";
        /// The floating-point environment: its modes and its exception flags.
        GetFpenv = "llvm.get.fpenv", since(17), INACCESSIBLE, "I ()";
        /// The floating-point control modes.
        GetFpmode = "llvm.get.fpmode", since(18), INACCESSIBLE, "I ()";
        /// The current rounding mode, numbered as C's `FLT_ROUNDS`.
        GetRounding = "llvm.get.rounding", ALWAYS, INACCESSIBLE,
            "i32 ()",
            "..15: llvm.flt.rounds i32 ()";
        /// Whether a value is in one of the classes, such as NaN or subnormal, whose bits are set
        /// in the mask.
        IsFpclass = "llvm.is.fpclass", since(15), PURE, "mask.F (F value, i32 immarg classes)";
        /// Multiplies by 2 to an integer power.
        Ldexp = "llvm.ldexp", since(17), PURE, "F (F value, I exponent)";
        /// Rounds to an integer in the default rounding mode, like C's `llrint`.
        Llrint = "llvm.llrint", ALWAYS, PURE, "I (F value)";
        /// Rounds to the nearest integer, halves away from zero, like C's `llround`.
        Llround = "llvm.llround", ALWAYS, PURE, "I (F value)";
        /// The natural logarithm.
        Log = "llvm.log", ALWAYS, PURE, "F (F value)";
        /// The logarithm to base 10.
        Log10 = "llvm.log10", ALWAYS, PURE, "F (F value)";
        /// The logarithm to base 2.
        Log2 = "llvm.log2", ALWAYS, PURE, "F (F value)";
        /// Rounds to an integer in the default rounding mode, like C's `lrint`.
        Lrint = "llvm.lrint", ALWAYS, PURE, "I (F value)";
        /// Rounds to the nearest integer, halves away from zero, like C's `lround`.
        Lround = "llvm.lround", ALWAYS, PURE, "I (F value)";
        /// The larger value, with 0.0 above -0.0. A NaN on either side gives NaN.
        Maximum = "llvm.maximum", ALWAYS, PURE, "F (F left, F right)";
        /// The larger value, with 0.0 above -0.0. Any NaN on one side gives the other.
        Maximumnum = "llvm.maximumnum", since(20), PURE, "F (F left, F right)";
        /// The larger value. A quiet NaN on one side gives the other.
        Maxnum = "llvm.maxnum", ALWAYS, PURE, "F (F left, F right)";
        /// The smaller value, with -0.0 below 0.0. A NaN on either side gives NaN.
        Minimum = "llvm.minimum", ALWAYS, PURE, "F (F left, F right)";
        /// The smaller value, with -0.0 below 0.0. Any NaN on one side gives the other.
        Minimumnum = "llvm.minimumnum", since(20), PURE, "F (F left, F right)";
        /// The smaller value. A quiet NaN on one side gives the other.
        Minnum = "llvm.minnum", ALWAYS, PURE, "F (F left, F right)";
        /// Splits a value into its fractional part and its whole part.
        Modf = "llvm.modf", since(21), PURE, "{ F, F } (F value)";
        /// Rounds to a whole number in the default rounding mode, like C's `nearbyint`.
        Nearbyint = "llvm.nearbyint", ALWAYS, PURE, "F (F value)";
        /// Raises to a floating-point power.
        Pow = "llvm.pow", ALWAYS, PURE, "F (F base, F exponent)";
        /// Raises to an integer power, multiplying in any order.
        Powi = "llvm.powi", ALWAYS, PURE,
            "F (F base, I exponent)",
            "..12: F (F base, i32 exponent)";
        /// Restores the default floating-point environment.
        ResetFpenv = "llvm.reset.fpenv", since(17), INACCESSIBLE, "void ()";
        /// Restores the default floating-point control modes.
        ResetFpmode = "llvm.reset.fpmode", since(18), INACCESSIBLE, "void ()";
        /// Rounds to a whole number in the default rounding mode, like C's `rint`.
        Rint = "llvm.rint", ALWAYS, PURE, "F (F value)";
        /// Rounds to the nearest whole number, halves away from zero.
        Round = "llvm.round", ALWAYS, PURE, "F (F value)";
        /// Rounds to the nearest whole number, halves to the even one.
        Roundeven = "llvm.roundeven", since(11), PURE, "F (F value)";
        /// Restores a floating-point environment from `llvm.get.fpenv`.
        SetFpenv = "llvm.set.fpenv", since(17), INACCESSIBLE, "void (I environment)";
        /// Restores floating-point control modes from `llvm.get.fpmode`.
        SetFpmode = "llvm.set.fpmode", since(18), INACCESSIBLE, "void (I modes)";
        /// Sets the rounding mode, numbered as C's `FLT_ROUNDS`.
        SetRounding = "llvm.set.rounding", since(13), INACCESSIBLE, "void (i32 mode)";
        /// The sine.
        Sin = "llvm.sin", ALWAYS, PURE, "F (F radians)";
        /// The sine and the cosine.
        Sincos = "llvm.sincos", since(20), PURE, "{ F, F } (F radians)";
        /// The sine and the cosine of pi times the value.
        Sincospi = "llvm.sincospi", since(21), PURE, "{ F, F } (F half_turns)";
        /// The hyperbolic sine.
        Sinh = "llvm.sinh", since(19), PURE, "F (F value)";
        /// The square root. It never sets `errno`.
        Sqrt = "llvm.sqrt", ALWAYS, PURE, "F (F value)";
        /// The tangent.
        Tan = "llvm.tan", since(19), PURE, "F (F radians)";
        /// The hyperbolic tangent.
        Tanh = "llvm.tanh", since(19), PURE, "F (F value)";
        /// Rounds towards zero to a whole number.
        Trunc = "llvm.trunc", ALWAYS, PURE, "F (F value)";
    }
    Memory {
        /// Ends the promise of an `llvm.invariant.start`.
        InvariantEnd = "llvm.invariant.end", ALWAYS, ARGUMENTS,
            "void ({}* start, i64 immarg bytes, P nocapture object)",
            "..3: void ({}* start, i64 immarg bytes, ptr nocapture object)";
        /// Promises that the memory does not change until the matching `llvm.invariant.end`.
        InvariantStart = "llvm.invariant.start", ALWAYS, ARGUMENTS,
            "{}* (i64 immarg bytes, P nocapture object)",
            "..3: {}* (i64 immarg bytes, ptr nocapture object)";
        /// The same address, with a fresh identity for `!invariant.group`.
        LaunderInvariantGroup = "llvm.launder.invariant.group", ALWAYS, INACCESSIBLE,
            "P (P pointer)",
            "..6: llvm.invariant.group.barrier P (P pointer)";
        /// Ends a stack object's life. Its contents are lost.
        LifetimeEnd = "llvm.lifetime.end", ALWAYS, ARGUMENTS,
            "void (P nocapture object)",
            "..21: void (i64 immarg bytes, P nocapture object)",
            "..4: void (i64 bytes, ptr nocapture object)";
        /// Brings a stack object to life, uninitialised. Objects that are never alive together may
        /// share a slot.
        LifetimeStart = "llvm.lifetime.start", ALWAYS, ARGUMENTS,
            "void (P nocapture object)",
            "..21: void (i64 immarg bytes, P nocapture object)",
            "..4: void (i64 bytes, ptr nocapture object)";
        /// Loads a 32-bit offset from base plus offset, and adds it to the base.
        LoadRelative = "llvm.load.relative", ALWAYS, READS_ARGUMENTS, "ptr (ptr base, N offset)";
        /// Stores the selected lanes as consecutive elements.
        MaskedCompressstore = "llvm.masked.compressstore", ALWAYS, WRITES_ARGUMENTS,
            "void (V value, lane*.V nocapture address, mask.V mask)";
        /// Loads consecutive elements into the selected lanes, and takes the rest from the last
        /// operand.
        MaskedExpandload = "llvm.masked.expandload", ALWAYS, READS,
            "V (lane*.V nocapture address, mask.V mask, V otherwise)";
        /// Loads each selected lane from an address of its own.
        MaskedGather = "llvm.masked.gather", ALWAYS, READS,
            "V (ptrs.V addresses, mask.V mask, V otherwise)",
            "..21: V (ptrs.V addresses, i32 immarg align, mask.V mask, V otherwise)";
        /// Loads the lanes that the mask selects, and takes the rest from the last operand.
        MaskedLoad = "llvm.masked.load", ALWAYS, READS_ARGUMENTS,
            "V (P nocapture address, mask.V mask, V otherwise)",
            "..21: V (P nocapture address, i32 immarg align, mask.V mask, V otherwise)";
        /// Stores each selected lane to an address of its own, from the first lane to the last.
        MaskedScatter = "llvm.masked.scatter", ALWAYS, WRITES,
            "void (V value, ptrs.V addresses, mask.V mask)",
            "..21: void (V value, ptrs.V addresses, i32 immarg align, mask.V mask)";
        /// Stores the lanes that the mask selects, and leaves the others' memory untouched.
        MaskedStore = "llvm.masked.store", ALWAYS, WRITES_ARGUMENTS,
            "void (V value, P nocapture address, mask.V mask)",
            "..21: void (V value, P nocapture address, i32 immarg align, mask.V mask)";
        /// Copies bytes between ranges that are either the same or do not overlap.
        Memcpy = "llvm.memcpy", ALWAYS, ARGUMENTS,
            "void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i1 immarg volatile)",
            "..6: void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i32 align, i1 volatile)";
        /// Like `llvm.memcpy`, with an unordered atomic access for each element.
        MemcpyElementUnorderedAtomic = "llvm.memcpy.element.unordered.atomic", ALWAYS, ARGUMENTS,
            "void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i32 immarg element_bytes)";
        /// Like `llvm.memcpy`, but never becomes a library call.
        MemcpyInline = "llvm.memcpy.inline", since(11), ARGUMENTS,
            "void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i1 immarg volatile)",
            "..18: void (P nocapture writeonly destination, Q nocapture readonly source, N immarg bytes, i1 immarg volatile)";
        /// Copies bytes between ranges that may overlap.
        Memmove = "llvm.memmove", ALWAYS, ARGUMENTS,
            "void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i1 immarg volatile)",
            "..6: void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i32 align, i1 volatile)";
        /// Like `llvm.memmove`, with an unordered atomic access for each element.
        MemmoveElementUnorderedAtomic = "llvm.memmove.element.unordered.atomic", ALWAYS, ARGUMENTS,
            "void (P nocapture writeonly destination, Q nocapture readonly source, N bytes, i32 immarg element_bytes)";
        /// Fills a range with one byte.
        Memset = "llvm.memset", ALWAYS, WRITES_ARGUMENTS,
            "void (P nocapture writeonly destination, i8 value, N bytes, i1 immarg volatile)",
            "..6: void (P nocapture writeonly destination, i8 value, N bytes, i32 align, i1 volatile)";
        /// Like `llvm.memset`, with an unordered atomic store for each element.
        MemsetElementUnorderedAtomic = "llvm.memset.element.unordered.atomic", ALWAYS, WRITES_ARGUMENTS,
            "void (P nocapture writeonly destination, i8 value, N bytes, i32 immarg element_bytes)";
        /// Like `llvm.memset`, but never becomes a library call.
        MemsetInline = "llvm.memset.inline", since(15), WRITES_ARGUMENTS,
            "void (P nocapture writeonly destination, i8 value, N bytes, i1 immarg volatile)";
        /// Fills memory with copies of a value of any size.
        MemsetPattern = "llvm.experimental.memset.pattern", since(20), WRITES_ARGUMENTS,
            "void (P nocapture writeonly destination, T pattern, N count, i1 immarg volatile)";
        /// The bytes from a pointer to the end of its object. If unknown: 0 when asked for the
        /// minimum, else -1.
        Objectsize = "llvm.objectsize", ALWAYS, PURE,
            "N (P pointer, i1 immarg minimum, i1 immarg null_is_unknown, i1 immarg dynamic)",
            "..8: N (P pointer, i1 minimum, i1 null_is_unknown)",
            "..4: N (P pointer, i1 minimum)";
        /// Hints that memory will soon be needed. Locality runs from 0, used once, to 3, keep in
        /// cache.
        Prefetch = "llvm.prefetch", ALWAYS, ARGUMENTS.and_inaccessible(),
            "void (P nocapture readonly address, i32 immarg write, i32 immarg locality, i32 immarg data)",
            "..9: void (ptr nocapture readonly address, i32 immarg write, i32 immarg locality, i32 immarg data)";
        /// A `getelementptr` into an array that BPF can relocate when the program is loaded.
        PreserveArrayAccessIndex = "llvm.preserve.array.access.index", ALWAYS, NO_MEMORY,
            "P (Q base, i32 immarg dimension, i32 immarg index)";
        /// Gives its argument, and makes BPF keep the offsets of accesses through it constant.
        PreserveStaticOffset = "llvm.preserve.static.offset", since(18), PURE,
            "ptr (ptr readnone pointer)";
        /// A `getelementptr` into a struct that BPF can relocate when the program is loaded.
        PreserveStructAccessIndex = "llvm.preserve.struct.access.index", ALWAYS, NO_MEMORY,
            "P (Q base, i32 immarg index, i32 immarg debug_index)";
        /// An access to a union's member that BPF can relocate when the program is loaded.
        PreserveUnionAccessIndex = "llvm.preserve.union.access.index", ALWAYS, NO_MEMORY,
            "P (Q base, i32 immarg debug_index)";
        /// The address of a field whose pointer is stored in an encoded form.
        ProtectedFieldPtr = "llvm.protected.field.ptr", since(22), NO_MEMORY,
            "P (P address, i64 discriminator, i1 immarg hardware)";
        /// Clears bits of an address. The result is still based on the same object.
        Ptrmask = "llvm.ptrmask", since(10), PURE,
            "R (R pointer, N mask)",
            "..10: P (Q pointer, N mask)";
        /// The same address, with no identity for `!invariant.group`.
        StripInvariantGroup = "llvm.strip.invariant.group", ALWAYS, PURE, "P (P pointer)";
        /// This thread's address of a thread-local global. It may differ after a coroutine
        /// suspends.
        ThreadlocalAddress = "llvm.threadlocal.address", since(16), PURE, "P (P global)";
    }
    Vector {
        /// Counts the lanes that are zero, from the first up to one that is not.
        CttzElts = "llvm.experimental.cttz.elts", since(18), PURE,
            "I (V vector, i1 immarg zero_is_poison)";
        /// A mask of the lanes whose number plus the base is below the count.
        GetActiveLaneMask = "llvm.get.active.lane.mask", since(11), PURE, "V (I base, I count)";
        /// How many of the remaining elements one iteration of a vector loop should take.
        GetVectorLength = "llvm.experimental.get.vector.length", since(17), PURE,
            "i32 (I count, i32 immarg factor, i1 immarg scalable)";
        /// A mask of the lanes in which a vector load after a vector store does not depend on it.
        LoopDependenceRawMask = "llvm.loop.dependence.raw.mask", since(22), NO_MEMORY,
            "V (ptr stored, ptr loaded, i64 immarg element_bytes)";
        /// A mask of the lanes in which a vector store after a vector load does not depend on it.
        LoopDependenceWarMask = "llvm.loop.dependence.war.mask", since(22), NO_MEMORY,
            "V (ptr loaded, ptr stored, i64 immarg element_bytes)";
        /// Loads a matrix whose columns start a stride of elements apart.
        MatrixColumnMajorLoad = "llvm.matrix.column.major.load", since(11), READS_ARGUMENTS,
            "V (ptr nocapture address, N stride, i1 immarg volatile, i32 immarg rows, i32 immarg columns)",
            "..13: V (ptr nocapture address, i64 stride, i1 immarg volatile, i32 immarg rows, i32 immarg columns)";
        /// Stores a matrix so that its columns start a stride of elements apart.
        MatrixColumnMajorStore = "llvm.matrix.column.major.store", since(11), WRITES_ARGUMENTS,
            "void (V matrix, ptr nocapture writeonly address, N stride, i1 immarg volatile, i32 immarg rows, i32 immarg columns)",
            "..13: void (V matrix, ptr nocapture writeonly address, i64 stride, i1 immarg volatile, i32 immarg rows, i32 immarg columns)";
        /// The product of two matrices, each held in a vector.
        MatrixMultiply = "llvm.matrix.multiply", since(10), PURE,
            "V (W left, X right, i32 immarg rows, i32 immarg inner, i32 immarg columns)";
        /// The transpose of a matrix that is held in a vector.
        MatrixTranspose = "llvm.matrix.transpose", since(10), PURE,
            "V (V matrix, i32 immarg rows, i32 immarg columns)";
        /// The vector 0, 1, 2 and so on.
        Stepvector = "llvm.stepvector", since(13), NO_MEMORY,
            "V ()",
            "..19: llvm.experimental.stepvector V ()";
        /// Moves the selected lanes to the front, and takes the rest from the last operand.
        VectorCompress = "llvm.experimental.vector.compress", since(19), NO_MEMORY,
            "V (V vector, mask.V mask, V otherwise)";
        /// Deals the lanes out to 2 vectors in turn.
        VectorDeinterleave2 = "llvm.vector.deinterleave2", since(17), PURE,
            "{ V/2, V/2 } (V vector)",
            "..18: llvm.experimental.vector.deinterleave2 { V/2, V/2 } (V vector)";
        /// Deals the lanes out to 3 vectors in turn.
        VectorDeinterleave3 = "llvm.vector.deinterleave3", since(21), PURE,
            "{ V/3, V/3, V/3 } (V vector)";
        /// Deals the lanes out to 4 vectors in turn.
        VectorDeinterleave4 = "llvm.vector.deinterleave4", since(21), PURE,
            "{ V/4, V/4, V/4, V/4 } (V vector)";
        /// Deals the lanes out to 5 vectors in turn.
        VectorDeinterleave5 = "llvm.vector.deinterleave5", since(21), PURE,
            "{ V/5, V/5, V/5, V/5, V/5 } (V vector)";
        /// Deals the lanes out to 6 vectors in turn.
        VectorDeinterleave6 = "llvm.vector.deinterleave6", since(21), PURE,
            "{ V/6, V/6, V/6, V/6, V/6, V/6 } (V vector)";
        /// Deals the lanes out to 7 vectors in turn.
        VectorDeinterleave7 = "llvm.vector.deinterleave7", since(21), PURE,
            "{ V/7, V/7, V/7, V/7, V/7, V/7, V/7 } (V vector)";
        /// Deals the lanes out to 8 vectors in turn.
        VectorDeinterleave8 = "llvm.vector.deinterleave8", since(21), PURE,
            "{ V/8, V/8, V/8, V/8, V/8, V/8, V/8, V/8 } (V vector)";
        /// The part of a vector that starts at a lane. The index is a multiple of the part's
        /// length.
        VectorExtract = "llvm.vector.extract", since(12), PURE,
            "V (W vector, i64 immarg index)",
            "..14: llvm.experimental.vector.extract V (W vector, i64 immarg index)";
        /// The last lane that the mask selects or, if there is none, the last operand.
        VectorExtractLastActive = "llvm.experimental.vector.extract.last.active", since(20), PURE,
            "lane.V (V vector, mask.V mask, lane.V otherwise)";
        /// Updates each selected address by `add` with the value, once for each time that it
        /// occurs.
        VectorHistogramAdd = "llvm.experimental.vector.histogram.add", since(19), ARGUMENTS,
            "void (V addresses, I value, mask.V mask)";
        /// Updates each selected address by `uadd.sat` with the value, once for each time that it
        /// occurs.
        VectorHistogramUaddSat = "llvm.experimental.vector.histogram.uadd.sat", since(21), ARGUMENTS,
            "void (V addresses, I value, mask.V mask)";
        /// Updates each selected address by `umax` with the value, once for each time that it
        /// occurs.
        VectorHistogramUmax = "llvm.experimental.vector.histogram.umax", since(21), ARGUMENTS,
            "void (V addresses, I value, mask.V mask)";
        /// Updates each selected address by `umin` with the value, once for each time that it
        /// occurs.
        VectorHistogramUmin = "llvm.experimental.vector.histogram.umin", since(21), ARGUMENTS,
            "void (V addresses, I value, mask.V mask)";
        /// The vector with a part replaced. The index is a multiple of the part's length.
        VectorInsert = "llvm.vector.insert", since(12), PURE,
            "V (V vector, W part, i64 immarg index)",
            "..14: llvm.experimental.vector.insert V (V vector, W part, i64 immarg index)";
        /// Takes a lane from each of 2 vectors in turn.
        VectorInterleave2 = "llvm.vector.interleave2", since(17), PURE,
            "V (V/2 first, V/2 second)",
            "..18: llvm.experimental.vector.interleave2 V (V/2 first, V/2 second)";
        /// Takes a lane from each of 3 vectors in turn.
        VectorInterleave3 = "llvm.vector.interleave3", since(21), PURE,
            "V (V/3 first, V/3 second, V/3 third)";
        /// Takes a lane from each of 4 vectors in turn.
        VectorInterleave4 = "llvm.vector.interleave4", since(21), PURE,
            "V (V/4 first, V/4 second, V/4 third, V/4 fourth)";
        /// Takes a lane from each of 5 vectors in turn.
        VectorInterleave5 = "llvm.vector.interleave5", since(21), PURE,
            "V (V/5 first, V/5 second, V/5 third, V/5 fourth, V/5 fifth)";
        /// Takes a lane from each of 6 vectors in turn.
        VectorInterleave6 = "llvm.vector.interleave6", since(21), PURE,
            "V (V/6 first, V/6 second, V/6 third, V/6 fourth, V/6 fifth, V/6 sixth)";
        /// Takes a lane from each of 7 vectors in turn.
        VectorInterleave7 = "llvm.vector.interleave7", since(21), PURE,
            "V (V/7 first, V/7 second, V/7 third, V/7 fourth, V/7 fifth, V/7 sixth, V/7 seventh)";
        /// Takes a lane from each of 8 vectors in turn.
        VectorInterleave8 = "llvm.vector.interleave8", since(21), PURE,
            "V (V/8 first, V/8 second, V/8 third, V/8 fourth, V/8 fifth, V/8 sixth, V/8 seventh, V/8 eighth)";
        /// Which of the selected lanes equal some lane of the second vector.
        VectorMatch = "llvm.experimental.vector.match", since(20), PURE,
            "mask.V (V vector, W needles, mask.V mask)";
        /// Adds the lanes of a longer vector to those of the accumulator, in any grouping.
        VectorPartialReduceAdd = "llvm.vector.partial.reduce.add", since(19), PURE,
            "V (V accumulator, W vector)",
            "..21: llvm.experimental.vector.partial.reduce.add V (V accumulator, W vector)";
        /// Adds the lanes of a longer vector to those of the accumulator, in any grouping.
        VectorPartialReduceFadd = "llvm.vector.partial.reduce.fadd", since(22), NO_MEMORY,
            "F (F accumulator, G vector)";
        /// The sum of the lanes.
        VectorReduceAdd = "llvm.vector.reduce.add", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.add lane.V (V vector)";
        /// The bitwise and of the lanes.
        VectorReduceAnd = "llvm.vector.reduce.and", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.and lane.V (V vector)";
        /// Adds the lanes to the start value, in order unless the call has `reassoc`.
        VectorReduceFadd = "llvm.vector.reduce.fadd", ALWAYS, PURE,
            "lane.Y (lane.Y start, Y vector)",
            "..11: llvm.experimental.vector.reduce.v2.fadd F (F start, Y vector)";
        /// The largest lane, by `llvm.maxnum`.
        VectorReduceFmax = "llvm.vector.reduce.fmax", ALWAYS, PURE,
            "lane.Y (Y vector)",
            "..11: llvm.experimental.vector.reduce.fmax lane.Y (Y vector)";
        /// The largest lane, by `llvm.maximum`.
        VectorReduceFmaximum = "llvm.vector.reduce.fmaximum", since(17), PURE, "lane.Y (Y vector)";
        /// The smallest lane, by `llvm.minnum`.
        VectorReduceFmin = "llvm.vector.reduce.fmin", ALWAYS, PURE,
            "lane.Y (Y vector)",
            "..11: llvm.experimental.vector.reduce.fmin lane.Y (Y vector)";
        /// The smallest lane, by `llvm.minimum`.
        VectorReduceFminimum = "llvm.vector.reduce.fminimum", since(17), PURE, "lane.Y (Y vector)";
        /// Multiplies the start value by the lanes, in order unless the call has `reassoc`.
        VectorReduceFmul = "llvm.vector.reduce.fmul", ALWAYS, PURE,
            "lane.Y (lane.Y start, Y vector)",
            "..11: llvm.experimental.vector.reduce.v2.fmul F (F start, Y vector)";
        /// The product of the lanes.
        VectorReduceMul = "llvm.vector.reduce.mul", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.mul lane.V (V vector)";
        /// The bitwise or of the lanes.
        VectorReduceOr = "llvm.vector.reduce.or", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.or lane.V (V vector)";
        /// The largest lane, as signed.
        VectorReduceSmax = "llvm.vector.reduce.smax", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.smax lane.V (V vector)";
        /// The smallest lane, as signed.
        VectorReduceSmin = "llvm.vector.reduce.smin", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.smin lane.V (V vector)";
        /// The largest lane, as unsigned.
        VectorReduceUmax = "llvm.vector.reduce.umax", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.umax lane.V (V vector)";
        /// The smallest lane, as unsigned.
        VectorReduceUmin = "llvm.vector.reduce.umin", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.umin lane.V (V vector)";
        /// The bitwise exclusive or of the lanes.
        VectorReduceXor = "llvm.vector.reduce.xor", ALWAYS, PURE,
            "lane.V (V vector)",
            "..11: llvm.experimental.vector.reduce.xor lane.V (V vector)";
        /// Reverses the order of the lanes.
        VectorReverse = "llvm.vector.reverse", since(13), PURE,
            "V (V vector)",
            "..18: llvm.experimental.vector.reverse V (V vector)";
        /// A window of the joined vectors. A negative offset counts from the end of the first.
        VectorSplice = "llvm.vector.splice", between(13, 21), PURE,
            "V (V first, V second, i32 immarg offset)",
            "..18: llvm.experimental.vector.splice V (V first, V second, i32 immarg offset)";
        /// Shifts the joined vectors towards the first lane, and keeps the first half.
        VectorSpliceLeft = "llvm.vector.splice.left", since(22), PURE,
            "V (V first, V second, i32 immarg offset)";
        /// Shifts the joined vectors towards the last lane, and keeps the second half.
        VectorSpliceRight = "llvm.vector.splice.right", since(22), PURE,
            "V (V first, V second, i32 immarg offset)";
        /// The factor by which scalable vectors are longer than their minimum on this machine.
        Vscale = "llvm.vscale", since(11), PURE, "N ()";
    }
    Coroutine {
        /// The alignment that the frame needs, in bytes. Splitting replaces it by a constant.
        CoroAlign = "llvm.coro.align", since(14), NO_MEMORY.maybe_returning(), "N ()";
        /// Whether the frame needs heap memory. It becomes false where the frame is moved into the
        /// caller's stack.
        CoroAlloc = "llvm.coro.alloc", ALWAYS, ANY.maybe_returning(), "i1 (token id)";
        /// Reserves memory of dynamic size in a returned-continuation coroutine: on the stack,
        /// unless it lives across a suspend.
        CoroAllocaAlloc = "llvm.coro.alloca.alloc", since(10), ANY.maybe_returning(),
            "token (N size, i32 align)";
        /// Releases the memory from `llvm.coro.alloca.alloc`.
        CoroAllocaFree = "llvm.coro.alloca.free", since(10), ANY.maybe_returning(),
            "void (token allocation)";
        /// The address of the memory from `llvm.coro.alloca.alloc`.
        CoroAllocaGet = "llvm.coro.alloca.get", since(10), ANY.maybe_returning(),
            "ptr (token allocation)";
        /// Allocates the context for a call to an async function, of the size in its descriptor.
        CoroAsyncContextAlloc = "llvm.coro.async.context.alloc", since(12), ANY.maybe_returning(),
            "ptr (ptr task, ptr descriptor)";
        /// Frees a context from `llvm.coro.async.context.alloc`.
        CoroAsyncContextDealloc = "llvm.coro.async.context.dealloc", since(12), ANY.maybe_returning(),
            "void (ptr context)";
        /// The function that will continue an async coroutine after the suspend that takes this
        /// value.
        CoroAsyncResume = "llvm.coro.async.resume", since(12), ANY.maybe_returning(), "ptr ()";
        /// Copies the context size from one async function's descriptor to another's, once it is
        /// known.
        CoroAsyncSizeReplace = "llvm.coro.async.size.replace", since(13), ANY.maybe_returning(),
            "void (ptr target, ptr source)";
        /// Runs a C++ `await_suspend` that returns `bool`, hidden from the optimiser until the
        /// split. False means that the coroutine carries on at once.
        CoroAwaitSuspendBool = "llvm.coro.await.suspend.bool", since(19), ANY.maybe_returning().unwinding(),
            "i1 (ptr awaiter, ptr handle, ptr wrapper)";
        /// Runs a C++ `await_suspend` that returns another coroutine, and resumes that one by a
        /// tail call: symmetric transfer.
        CoroAwaitSuspendHandle = "llvm.coro.await.suspend.handle", since(19), ANY.maybe_returning().unwinding(),
            "void (ptr awaiter, ptr handle, ptr wrapper)";
        /// Runs a C++ `await_suspend` through its wrapper, hidden from the optimiser until the
        /// split so that none of its values end up in the frame.
        CoroAwaitSuspendVoid = "llvm.coro.await.suspend.void", since(19), ANY.maybe_returning().unwinding(),
            "void (ptr awaiter, ptr handle, ptr wrapper)";
        /// Sets up the frame in the given memory and returns the coroutine's handle. Nothing can be
        /// spilled before it.
        CoroBegin = "llvm.coro.begin", ALWAYS, ANY.maybe_returning(),
            "ptr (token id, ptr writeonly memory)";
        /// Like `llvm.coro.begin`, for a lowering that a plugin registered with the splitting pass
        /// under this index.
        CoroBeginCustomAbi = "llvm.coro.begin.custom.abi", since(20), ANY.maybe_returning(),
            "ptr (token id, ptr writeonly memory, i32 abi)";
        /// Continues a suspended coroutine on its clean-up path, which frees the frame.
        CoroDestroy = "llvm.coro.destroy", ALWAYS, ANY.maybe_returning().unwinding(),
            "void (ptr handle)";
        /// Whether a suspended coroutine is at its final suspend.
        CoroDone = "llvm.coro.done", ALWAYS, ARGUMENTS.maybe_returning(),
            "i1 (ptr nocapture readonly handle)";
        /// Marks where the resumed parts stop: there it becomes a return or, when unwinding, marks
        /// the coroutine as done. In the ramp, execution carries on. Where it returns `i1`, true
        /// means a resumed part.
        CoroEnd = "llvm.coro.end", ALWAYS, ANY.maybe_returning(),
            "void (ptr handle, i1 unwind, token results)",
            "..21: i1 (ptr handle, i1 unwind, token results)",
            "..17: i1 (ptr handle, i1 unwind)",
            "..4: void (ptr handle, i1 unwind)";
        /// Ends an async coroutine, optionally by a tail call to the function that follows, with
        /// the remaining arguments.
        CoroEndAsync = "llvm.coro.end.async", since(12), ANY.maybe_returning(),
            "void (ptr handle, i1 unwind, ...)",
            "..21: i1 (ptr handle, i1 unwind, ...)";
        /// Collects the values that a `retcon.once` coroutine finally returns, for `llvm.coro.end`.
        CoroEndResults = "llvm.coro.end.results", since(18), ANY.maybe_returning(), "token (...)";
        /// The handle of the enclosing coroutine: the same value as its `llvm.coro.begin`.
        CoroFrame = "llvm.coro.frame", ALWAYS, NO_MEMORY.maybe_returning(), "ptr ()";
        /// The memory to release when the coroutine is destroyed, or `null` if the frame is not on
        /// the heap.
        CoroFree = "llvm.coro.free", ALWAYS, READS_ARGUMENTS.maybe_returning(),
            "ptr (token id, ptr nocapture readonly handle)";
        /// Identifies a switch-resumed coroutine, the kind that C++ uses, and names the `alloca`
        /// that is its promise. A front end passes `null` for the last two; the coroutine passes
        /// fill them in.
        CoroId = "llvm.coro.id", ALWAYS, READS_ARGUMENTS,
            "token (i32 align, ptr readnone promise, ptr nocapture readonly coroutine, ptr parts)";
        /// Identifies an async coroutine. Its frame is the tail of a context that the caller
        /// allocates; splitting writes the size it needs into the descriptor.
        CoroIdAsync = "llvm.coro.id.async", since(12), ANY.maybe_returning(),
            "token (i32 context_size, i32 align, i32 context_argument, ptr descriptor)";
        /// Identifies a coroutine that returns a continuation function at each suspend. Its frame
        /// lives in the caller's buffer if it fits, and otherwise comes from the allocator.
        CoroIdRetcon = "llvm.coro.id.retcon", since(10), ANY.maybe_returning(),
            "token (i32 size, i32 align, ptr buffer, ptr prototype, ptr allocate, ptr free)";
        /// Identifies a returned-continuation coroutine that suspends exactly once.
        CoroIdRetconOnce = "llvm.coro.id.retcon.once", since(10), ANY.maybe_returning(),
            "token (i32 size, i32 align, ptr buffer, ptr prototype, ptr allocate, ptr free)";
        /// True in the ramp, the part that runs on the first call, and false in the parts that are
        /// split off.
        CoroIsInRamp = "llvm.coro.is_in_ramp", since(22), NO_MEMORY.maybe_returning(), "i1 ()";
        /// The handle of a coroutine that does nothing when resumed or destroyed.
        CoroNoop = "llvm.coro.noop", ALWAYS, NO_MEMORY.maybe_returning(), "ptr ()";
        /// Whether the copy of a coroutine's parameter is needed.
        CoroParam = "llvm.coro.param", until(13), NO_MEMORY.maybe_returning(),
            "i1 (ptr original, ptr copy)";
        /// Stands for an async coroutine, and keeps it from being inlined until it has been split.
        CoroPrepareAsync = "llvm.coro.prepare.async", since(12), NO_MEMORY.maybe_returning(),
            "ptr (ptr coroutine)";
        /// Stands for a returned-continuation coroutine, and keeps it from being inlined until it
        /// has been split.
        CoroPrepareRetcon = "llvm.coro.prepare.retcon", since(10), NO_MEMORY.maybe_returning(),
            "ptr (ptr coroutine)";
        /// The promise's address given the handle or, if the flag is set, the handle given the
        /// promise's address.
        CoroPromise = "llvm.coro.promise", ALWAYS, NO_MEMORY.maybe_returning(),
            "ptr (ptr nocapture pointer, i32 align, i1 from_promise)";
        /// Continues a suspended coroutine, until it next suspends or ends.
        CoroResume = "llvm.coro.resume", ALWAYS, ANY.maybe_returning().unwinding(),
            "void (ptr handle)";
        /// Records where to resume. From here on the coroutine counts as suspended, so a call
        /// before the matching `llvm.coro.suspend` may already resume or destroy it.
        CoroSave = "llvm.coro.save", ALWAYS, ANY.maybe_returning(), "token (ptr handle)";
        /// The frame's size in bytes. Splitting replaces it by a constant.
        CoroSize = "llvm.coro.size", ALWAYS, NO_MEMORY.maybe_returning(), "N ()";
        /// A coroutine's resume (0) or destroy (1) function. The coroutine passes use it between
        /// themselves, to make such calls direct.
        CoroSubfnAddr = "llvm.coro.subfn.addr", ALWAYS, READS_ARGUMENTS,
            "ptr (ptr nocapture readonly handle, i8 index)";
        /// A suspend point. It gives -1 on the path that returns to the caller, 0 when resumed and
        /// 1 when destroyed. Values that are live across it go into the frame. Resuming from a
        /// final suspend is undefined behaviour.
        CoroSuspend = "llvm.coro.suspend", ALWAYS, ANY.maybe_returning(),
            "i8 (token save, i1 final)";
        /// Suspends an async coroutine by a tail call to the function that follows, with the
        /// remaining arguments. Gives the arguments that it is resumed with.
        CoroSuspendAsync = "llvm.coro.suspend.async", since(12), ANY.maybe_returning(),
            "T (i32 context_argument, ptr resume, ptr projection, ...)",
            "..12: { ptr, ptr, ptr } (ptr resume, ptr projection, ...)";
        /// Suspends a returned-continuation coroutine and yields the arguments. Gives what the
        /// caller passes to the continuation.
        CoroSuspendRetcon = "llvm.coro.suspend.retcon", since(10), ANY.maybe_returning(), "T (...)";
    }
    GarbageCollection {
        /// The start of the object that a GC pointer points into. Rewriting for statepoints works
        /// it out.
        GcGetPointerBase = "llvm.experimental.gc.get.pointer.base", since(13), NO_MEMORY,
            "P (Q nocapture readnone pointer)";
        /// How many bytes a GC pointer lies past the start of its object. Rewriting for statepoints
        /// works it out.
        GcGetPointerOffset = "llvm.experimental.gc.get.pointer.offset", since(13), NO_MEMORY,
            "i64 (P nocapture readnone pointer)";
        /// Where a GC pointer points after a statepoint. The indices pick its object's base and the
        /// pointer itself among the statepoint's live values. On an unwind edge the token is the
        /// `landingpad`.
        GcRelocate = "llvm.experimental.gc.relocate", ALWAYS, NO_MEMORY,
            "M (token statepoint, i32 immarg base, i32 immarg derived)";
        /// What the call inside a statepoint returned. For an `invoke`, it belongs in a normal
        /// destination that has no other predecessor.
        GcResult = "llvm.experimental.gc.result", ALWAYS, NO_MEMORY, "T (token statepoint)";
        /// Calls the callee at a point where the collector may move objects. Afterwards the GC
        /// pointers in its `"gc-live"` bundle are stale: `gc.relocate` gives the new ones, and
        /// `gc.result` the callee's result.
        GcStatepoint = "llvm.experimental.gc.statepoint", ALWAYS, ANY.maybe_returning().unwinding(),
            "token (i64 immarg id, i32 immarg patch_bytes, P callee, i32 immarg argument_count, i32 immarg flags, ...)";
        /// Loads a GC pointer from an object's field, through the collector's read barrier.
        Gcread = "llvm.gcread", ALWAYS, READS_ARGUMENTS.maybe_returning(),
            "ptr (ptr object, ptr* field)";
        /// Tells the collector that an `alloca` holds a GC pointer. Reload the pointer from it
        /// after anything that may collect.
        Gcroot = "llvm.gcroot", ALWAYS, ANY.maybe_returning(), "void (ptr* slot, ptr metadata)";
        /// Stores a GC pointer in an object's field, through the collector's write barrier.
        Gcwrite = "llvm.gcwrite", ALWAYS, ARGUMENTS.maybe_returning(),
            "void (ptr value, ptr nocapture object, ptr* nocapture field)";
    }
    Exception {
        /// The canonical frame address of DWARF, plus an offset.
        EhDwarfCfa = "llvm.eh.dwarf.cfa", ALWAYS, ANY.maybe_returning(), "ptr (i32 offset)";
        /// The code of the structured exception that a `catchpad` caught.
        EhExceptioncode = "llvm.eh.exceptioncode", ALWAYS, NO_MEMORY.maybe_returning(),
            "i32 (token pad)";
        /// The exception that a `catchpad` caught.
        EhExceptionpointer = "llvm.eh.exceptionpointer", ALWAYS, NO_MEMORY.maybe_returning(),
            "P (token pad)";
        /// The frame pointer of the parent function, inside one of its exception filters.
        EhRecoverfp = "llvm.eh.recoverfp", ALWAYS, NO_MEMORY, "ptr (ptr function, ptr frame)";
        /// Adjusts the stack and jumps to a handler, as an unwinder's last step.
        EhReturnI32 = "llvm.eh.return.i32", ALWAYS, ANY.maybe_returning(),
            "void (i32 offset, ptr handler)";
        /// Adjusts the stack and jumps to a handler, as an unwinder's last step.
        EhReturnI64 = "llvm.eh.return.i64", ALWAYS, ANY.maybe_returning(),
            "void (i64 offset, ptr handler)";
        /// Numbers the next `invoke`, for exceptions by `setjmp` and `longjmp`.
        EhSjljCallsite = "llvm.eh.sjlj.callsite", ALWAYS, NO_MEMORY.maybe_returning(),
            "void (i32 immarg number)";
        /// Names the `alloca` that holds this function's unwinding context.
        EhSjljFunctioncontext = "llvm.eh.sjlj.functioncontext", ALWAYS, ANY.maybe_returning(),
            "void (ptr context)";
        /// Jumps back to the `llvm.eh.sjlj.setjmp` that filled the buffer.
        EhSjljLongjmp = "llvm.eh.sjlj.longjmp", ALWAYS, ANY.never_returning(), "void (ptr buffer)";
        /// The address of this function's exception table.
        EhSjljLsda = "llvm.eh.sjlj.lsda", ALWAYS, NO_MEMORY.maybe_returning(), "ptr ()";
        /// Saves the registers, for exceptions by `setjmp` and `longjmp`. Gives 0, and another
        /// value after a jump.
        EhSjljSetjmp = "llvm.eh.sjlj.setjmp", ALWAYS, ANY.maybe_returning(), "i32 (ptr buffer)";
        /// Asks code generation for the block that dispatches exceptions to landing pads.
        EhSjljSetupDispatch = "llvm.eh.sjlj.setup.dispatch", ALWAYS, ANY.maybe_returning(),
            "void ()";
        /// The selector that a `landingpad` in this function gives for an exception of this type.
        EhTypeidFor = "llvm.eh.typeid.for", ALWAYS, NO_MEMORY.maybe_returning(),
            "i32 (P typeinfo)",
            "..18: i32 (ptr typeinfo)";
        /// Makes the function save every callee-saved register, as an unwinder needs.
        EhUnwindInit = "llvm.eh.unwind.init", ALWAYS, ANY.maybe_returning(), "void ()";
        /// The C library's `longjmp`.
        Longjmp = "llvm.longjmp", until(9), ANY.never_returning(), "void (ptr buffer, i32 value)";
        /// Starts the life of a C++ object, for asynchronous exceptions. It is invoked.
        SehScopeBegin = "llvm.seh.scope.begin", since(13), NO_MEMORY.maybe_returning(), "void ()";
        /// Ends the life of a C++ object, for asynchronous exceptions. It is invoked.
        SehScopeEnd = "llvm.seh.scope.end", since(13), NO_MEMORY.maybe_returning(), "void ()";
        /// Starts a `__try` region, for asynchronous exceptions. It is invoked.
        SehTryBegin = "llvm.seh.try.begin", since(13), WRITES, "void ()";
        /// Ends a `__try` region, for asynchronous exceptions. It is invoked.
        SehTryEnd = "llvm.seh.try.end", since(13), WRITES, "void ()";
        /// The C library's `setjmp`.
        Setjmp = "llvm.setjmp", until(9), ANY.maybe_returning(), "i32 (ptr buffer)";
        /// The C library's `siglongjmp`.
        Siglongjmp = "llvm.siglongjmp", until(9), ANY.never_returning(),
            "void (ptr buffer, i32 value)";
        /// The C library's `sigsetjmp`.
        Sigsetjmp = "llvm.sigsetjmp", until(9), ANY.maybe_returning(),
            "i32 (ptr buffer, i32 save_mask)";
    }
    Debug {
        /// Says that a source variable lives at this address from here on.
        DbgAddr = "llvm.dbg.addr", until(16), PURE,
            "void (metadata address, metadata variable, metadata expression)";
        /// Ties an assignment of a source variable to the store with the same `!DIAssignID`.
        DbgAssign = "llvm.dbg.assign", since(16), PURE,
            "void (metadata value, metadata variable, metadata expression, metadata id, metadata address, metadata address_expression)";
        /// Says that a source variable lives at this address for the whole of its scope.
        DbgDeclare = "llvm.dbg.declare", ALWAYS, PURE,
            "void (metadata address, metadata variable, metadata expression)";
        /// Marks the position of a source label.
        DbgLabel = "llvm.dbg.label", ALWAYS, PURE, "void (metadata label)";
        /// Says that a source variable has this value from here on.
        DbgValue = "llvm.dbg.value", ALWAYS, PURE,
            "void (metadata value, metadata variable, metadata expression)",
            "..5: void (metadata value, i64 offset, metadata variable, metadata expression)";
    }
    Other {
        /// Where on the stack this function's return address is kept.
        Addressofreturnaddress = "llvm.addressofreturnaddress", ALWAYS, NO_MEMORY,
            "P ()",
            "..9: ptr ()";
        /// The address by which to call what `llvm.init.trampoline` wrote.
        AdjustTrampoline = "llvm.adjust.trampoline", ALWAYS, READS_ARGUMENTS, "ptr (ptr memory)";
        /// Gives its first argument, marked with a string for tools to find.
        Annotation = "llvm.annotation", ALWAYS, INACCESSIBLE,
            "I (I value, P text, P file, i32 line)",
            "..15: I (I value, ptr text, ptr file, i32 line)";
        /// Promises the optimiser that the condition and any operand bundles hold. If not,
        /// behaviour is undefined.
        Assume = "llvm.assume", ALWAYS, INACCESSIBLE, "void (i1 condition)";
        /// The address of one `preallocated` argument.
        CallPreallocatedArg = "llvm.call.preallocated.arg", since(11), ANY,
            "ptr (token setup, i32 immarg index)";
        /// Reserves stack for the `preallocated` arguments of one call.
        CallPreallocatedSetup = "llvm.call.preallocated.setup", since(11), ANY,
            "token (i32 immarg count)";
        /// Frees the stack of a `preallocated` call that is not made after all.
        CallPreallocatedTeardown = "llvm.call.preallocated.teardown", since(11), ANY,
            "void (token setup)";
        /// The outputs of a `callbr` on one of its indirect edges. Code generation inserts it.
        CallbrLandingpad = "llvm.callbr.landingpad", since(17), ANY.maybe_returning(),
            "T (T outputs)";
        /// Makes code that was written to this range visible to the processor.
        ClearCache = "llvm.clear_cache", ALWAYS, ANY.maybe_returning(), "void (ptr start, ptr end)";
        /// Records strings at this address in CodeView debug info.
        CodeviewAnnotation = "llvm.codeview.annotation", ALWAYS, INACCESSIBLE,
            "void (metadata strings)";
        /// A token for whichever threads happen to run this together.
        ConvergenceAnchor = "llvm.experimental.convergence.anchor", since(17), NO_MEMORY.converging(),
            "token ()";
        /// A token for the threads that entered this function together.
        ConvergenceEntry = "llvm.experimental.convergence.entry", since(17), NO_MEMORY.converging(),
            "token ()";
        /// A token for the threads that are in the same iteration of a loop.
        ConvergenceLoop = "llvm.experimental.convergence.loop", since(17), NO_MEMORY.converging(),
            "token ()";
        /// Breaks into the debugger. Execution may continue.
        Debugtrap = "llvm.debugtrap", ALWAYS, ANY.maybe_returning(), "void ()";
        /// Abandons this compiled frame: the runtime continues from the state in the `"deopt"`
        /// bundle. Its result must be returned at once.
        Deoptimize = "llvm.experimental.deoptimize", ALWAYS, ANY.maybe_returning().unwinding(),
            "T (...)";
        /// Has no effect. It may be the callee of an `invoke`.
        Donothing = "llvm.donothing", ALWAYS, NO_MEMORY, "void ()";
        /// Gives its first argument, and hints that it usually equals the second.
        Expect = "llvm.expect", ALWAYS, NO_MEMORY, "I (I value, I likely)";
        /// Gives its first argument, and hints how often it equals the second.
        ExpectWithProbability = "llvm.expect.with.probability", since(11), NO_MEMORY,
            "I (I value, I likely, double immarg probability)";
        /// Emits no code but keeps its operand alive up to here, for debugging.
        FakeUse = "llvm.fake.use", since(20), INACCESSIBLE, "void (...)";
        /// The frame pointer of this function, or of a caller. Reliable only at depth 0.
        Frameaddress = "llvm.frameaddress", ALWAYS, NO_MEMORY,
            "P (i32 immarg depth)",
            "..9: ptr (i32 immarg depth)";
        /// The distance from the stack pointer to the most recent dynamic `alloca`.
        GetDynamicAreaOffset = "llvm.get.dynamic.area.offset", ALWAYS, ANY, "N ()";
        /// Deoptimises unless the condition holds. The optimiser may make the condition stricter.
        Guard = "llvm.experimental.guard", ALWAYS, ANY.maybe_returning().unwinding(),
            "void (i1 condition, ...)";
        /// Jumps to the function that is paired with an address, by comparisons and not an indirect
        /// call.
        IcallBranchFunnel = "llvm.icall.branch.funnel", ALWAYS, ANY, "void (...)";
        /// Writes code that calls the function with its `nest` parameter filled in.
        InitTrampoline = "llvm.init.trampoline", ALWAYS, ARGUMENTS,
            "void (ptr nocapture writeonly memory, ptr readnone function, ptr readnone nest)";
        /// True if optimisation finds the argument to be a constant.
        IsConstant = "llvm.is.constant", ALWAYS, NO_MEMORY.converging(), "i1 (T value)";
        /// The frame address that `llvm.localrecover` takes to find this function's escaped
        /// allocas.
        Localaddress = "llvm.localaddress", ALWAYS, NO_MEMORY, "ptr ()";
        /// Lets other functions find these static allocas with `llvm.localrecover`. It stands once,
        /// in the entry block.
        Localescape = "llvm.localescape", ALWAYS, ANY, "void (...)";
        /// The address of an alloca that another function gave to `llvm.localescape`.
        Localrecover = "llvm.localrecover", ALWAYS, NO_MEMORY,
            "ptr (ptr function, ptr frame, i32 immarg index)";
        /// Counts a hardware loop down, and tells whether it goes on.
        LoopDecrement = "llvm.loop.decrement", ALWAYS, ANY, "i1 (I step)";
        /// Counts a hardware loop down, and gives what remains.
        LoopDecrementReg = "llvm.loop.decrement.reg", ALWAYS, ANY,
            "I (I remaining, I step)",
            "..10: I (J remaining, N step)";
        /// Marks where a `noalias` scope begins, so that duplicating the code also duplicates the
        /// scope.
        NoaliasScopeDecl = "llvm.experimental.noalias.scope.decl", since(12), INACCESSIBLE,
            "void (metadata scopes)";
        /// A call that a runtime may overwrite, with a stack map of the remaining arguments.
        Patchpoint = "llvm.experimental.patchpoint", ALWAYS, ANY.maybe_returning().unwinding(),
            "T (i64 immarg id, i32 immarg bytes, ptr callee, i32 immarg argument_count, ...)",
            "..19: T (i64 id, i32 bytes, ptr callee, i32 argument_count, ...)",
            "..18: llvm.experimental.patchpoint.i64 i64 (i64 id, i32 bytes, ptr callee, i32 argument_count, ...)";
        /// Like `llvm.experimental.patchpoint`, with no result.
        PatchpointVoid = "llvm.experimental.patchpoint.void", ALWAYS, ANY.maybe_returning().unwinding(),
            "void (i64 immarg id, i32 immarg bytes, ptr callee, i32 immarg argument_count, ...)",
            "..19: void (i64 id, i32 bytes, ptr callee, i32 argument_count, ...)";
        /// Gives its first argument, a pointer, marked with a string for tools to find.
        PtrAnnotation = "llvm.ptr.annotation", ALWAYS, INACCESSIBLE,
            "P (P pointer, Q text, Q file, i32 line, Q arguments)",
            "..15: P (P pointer, ptr text, ptr file, i32 line, ptr arguments)",
            "..11: P (P pointer, ptr text, ptr file, i32 line)";
        /// Checks a pointer's signature and removes it.
        PtrauthAuth = "llvm.ptrauth.auth", since(14), NO_MEMORY.maybe_returning(),
            "i64 (i64 pointer, i32 immarg key, i64 discriminator)";
        /// Combines an address and a small integer into one discriminator.
        PtrauthBlend = "llvm.ptrauth.blend", since(14), NO_MEMORY, "i64 (i64 address, i64 integer)";
        /// Checks a pointer's signature and replaces it, without exposing the bare pointer.
        PtrauthResign = "llvm.ptrauth.resign", since(14), NO_MEMORY.maybe_returning(),
            "i64 (i64 pointer, i32 immarg old_key, i64 old_discriminator, i32 immarg new_key, i64 new_discriminator)";
        /// Adds a signature to a pointer.
        PtrauthSign = "llvm.ptrauth.sign", since(14), NO_MEMORY,
            "i64 (i64 pointer, i32 immarg key, i64 discriminator)";
        /// A signature of arbitrary data.
        PtrauthSignGeneric = "llvm.ptrauth.sign.generic", since(14), NO_MEMORY,
            "i64 (i64 value, i64 discriminator)";
        /// Removes a pointer's signature without checking it.
        PtrauthStrip = "llvm.ptrauth.strip", since(14), NO_MEMORY,
            "i64 (i64 pointer, i32 immarg key)";
        /// Like `llvm.type.test`, for a class that may be derived from outside this link.
        PublicTypeTest = "llvm.public.type.test", since(15), PURE,
            "i1 (ptr pointer, metadata type)";
        /// The value of a named register.
        ReadRegister = "llvm.read_register", ALWAYS, READS, "N (metadata register)";
        /// The value of a named register that may change at any time.
        ReadVolatileRegister = "llvm.read_volatile_register", since(11), ANY.maybe_returning(),
            "N (metadata register)";
        /// The processor's cycle counter, or 0 if it has none.
        Readcyclecounter = "llvm.readcyclecounter", ALWAYS, ANY, "i64 ()";
        /// A counter that rises at a fixed rate, or 0 if the processor has none.
        Readsteadycounter = "llvm.readsteadycounter", since(19), ANY, "i64 ()";
        /// Makes the object file refer to a symbol, and emits no code.
        RelocNone = "llvm.reloc.none", since(22), ANY, "void (metadata symbol)";
        /// The return address of this function, or of a caller. Reliable only at depth 0.
        Returnaddress = "llvm.returnaddress", ALWAYS, NO_MEMORY, "ptr (i32 immarg depth)";
        /// Sets the trip count of a hardware loop.
        SetLoopIterations = "llvm.set.loop.iterations", ALWAYS, ANY, "void (I count)";
        /// Emits no code but counts as a side effect, which keeps an endless loop from being
        /// removed.
        Sideeffect = "llvm.sideeffect", ALWAYS, INACCESSIBLE, "void ()";
        /// The stack pointer as it was when this function was entered.
        Sponentry = "llvm.sponentry", ALWAYS, NO_MEMORY,
            "P ()",
            "..9: ptr ()";
        /// Gives its argument under a new name, to which an analysis can tie facts.
        SsaCopy = "llvm.ssa.copy", ALWAYS, NO_MEMORY, "T (T value)";
        /// The boundary between this function's stack frame and that of a callee.
        Stackaddress = "llvm.stackaddress", since(22), ANY, "P ()";
        /// The value of the stack protector's canary.
        Stackguard = "llvm.stackguard", ALWAYS, ANY, "ptr ()";
        /// Records, in the stack map section, where the remaining arguments are at this point.
        Stackmap = "llvm.experimental.stackmap", ALWAYS, ANY.unwinding(),
            "void (i64 immarg id, i32 immarg shadow_bytes, ...)",
            "..19: void (i64 id, i32 shadow_bytes, ...)";
        /// Stores the canary in an `alloca` that is placed before the other locals.
        Stackprotector = "llvm.stackprotector", ALWAYS, ANY, "void (ptr guard, ptr* slot)";
        /// Compares the stack protector's canary with its saved copy.
        Stackprotectorcheck = "llvm.stackprotectorcheck", until(3), ANY.maybe_returning(),
            "void (ptr* guard)";
        /// Frees every `alloca` that has run since the matching `llvm.stacksave`.
        Stackrestore = "llvm.stackrestore", ALWAYS, ANY,
            "void (P saved)",
            "..17: void (ptr saved)";
        /// The state of the stack, for `llvm.stackrestore`.
        Stacksave = "llvm.stacksave", ALWAYS, ANY,
            "P ()",
            "..17: ptr ()";
        /// Sets the trip count of a hardware loop, and gives it.
        StartLoopIterations = "llvm.start.loop.iterations", since(12), ANY, "I (I count)";
        /// Where in the frame Swift's async context is kept.
        SwiftAsyncContextAddr = "llvm.swift.async.context.addr", since(13), ANY.maybe_returning(),
            "ptr* ()";
        /// Sets the trip count of a hardware loop, and tells whether it is above zero.
        TestSetLoopIterations = "llvm.test.set.loop.iterations", ALWAYS, ANY, "i1 (I count)";
        /// Sets the trip count of a hardware loop, and gives it with whether it is above zero.
        TestStartLoopIterations = "llvm.test.start.loop.iterations", since(13), ANY,
            "{ I, i1 } (I count)";
        /// The address of this thread's thread-local storage.
        ThreadPointer = "llvm.thread.pointer", ALWAYS, NO_MEMORY,
            "P ()",
            "..20: ptr ()";
        /// Stops the program abnormally.
        Trap = "llvm.trap", ALWAYS, INACCESSIBLE.never_returning(), "void ()";
        /// Loads a function from a virtual table, and tells whether the table is of the type.
        TypeCheckedLoad = "llvm.type.checked.load", ALWAYS, NO_MEMORY,
            "{ ptr, i1 } (ptr table, i32 offset, metadata type)";
        /// Like `llvm.type.checked.load`, for a table of relative pointers.
        TypeCheckedLoadRelative = "llvm.type.checked.load.relative", since(17), NO_MEMORY,
            "{ ptr, i1 } (ptr table, i32 offset, metadata type)";
        /// Whether the pointer is a member of the type, by the `!type` of globals.
        TypeTest = "llvm.type.test", ALWAYS, PURE, "i1 (ptr pointer, metadata type)";
        /// Stops the program, with the kind of failed check encoded in the trap where the target
        /// can.
        Ubsantrap = "llvm.ubsantrap", since(12), INACCESSIBLE.never_returning(),
            "void (i8 immarg kind)";
        /// Copies an argument list with its current position.
        VaCopy = "llvm.va_copy", ALWAYS, ANY,
            "void (P destination, P source)",
            "..18: void (ptr destination, ptr source)";
        /// Releases an argument list.
        VaEnd = "llvm.va_end", ALWAYS, ANY,
            "void (P list)",
            "..18: void (ptr list)";
        /// Points an argument list at the first variadic argument.
        VaStart = "llvm.va_start", ALWAYS, ANY,
            "void (P list)",
            "..18: void (ptr list)";
        /// Marks a local variable with a string for tools to find.
        VarAnnotation = "llvm.var.annotation", ALWAYS, INACCESSIBLE,
            "void (P variable, Q text, Q file, i32 line, Q arguments)",
            "..15: void (ptr variable, ptr text, ptr file, i32 line, ptr arguments)",
            "..11: void (ptr variable, ptr text, ptr file, i32 line)";
        /// True or false as the optimiser likes, where both paths are right. It lets a guard be
        /// made stricter.
        WidenableCondition = "llvm.experimental.widenable.condition", ALWAYS, INACCESSIBLE, "i1 ()";
        /// Sets a named register.
        WriteRegister = "llvm.write_register", ALWAYS, ANY.maybe_returning(),
            "void (metadata register, N value)";
    }
    Instrumentation {
        /// The allocation token for the type that the metadata describes.
        AllocTokenId = "llvm.alloc.token.id", since(22), NO_MEMORY, "N (metadata allocation)";
        /// Whether to run an optional check of this kind. The optimiser chooses.
        AllowRuntimeCheck = "llvm.allow.runtime.check", since(19), INACCESSIBLE,
            "i1 (metadata kind)";
        /// Whether the function has the attribute `sanitize_address`, once inlining is done.
        AllowSanitizeAddress = "llvm.allow.sanitize.address", since(22), INACCESSIBLE, "i1 ()";
        /// Whether the function has the attribute `sanitize_hwaddress`, once inlining is done.
        AllowSanitizeHwaddress = "llvm.allow.sanitize.hwaddress", since(22), INACCESSIBLE, "i1 ()";
        /// Whether the function has the attribute `sanitize_memory`, once inlining is done.
        AllowSanitizeMemory = "llvm.allow.sanitize.memory", since(22), INACCESSIBLE, "i1 ()";
        /// Whether the function has the attribute `sanitize_thread`, once inlining is done.
        AllowSanitizeThread = "llvm.allow.sanitize.thread", since(22), INACCESSIBLE, "i1 ()";
        /// Whether to run a check of the undefined behaviour sanitizer here. The optimiser chooses.
        AllowUbsanCheck = "llvm.allow.ubsan.check", since(19), INACCESSIBLE, "i1 (i8 immarg kind)";
        /// The address sanitizer's check of one access, as a call to an outlined routine.
        AsanCheckMemaccess = "llvm.asan.check.memaccess", since(14), ANY.maybe_returning(),
            "void (ptr address, i32 immarg access)";
        /// The hardware-assisted address sanitizer's check of one access.
        HwasanCheckMemaccess = "llvm.hwasan.check.memaccess", ALWAYS, ANY.maybe_returning(),
            "void (ptr shadow, ptr address, i32 immarg access)";
        /// The hardware-assisted address sanitizer's check of one access, with its shadow memory at
        /// a fixed address.
        HwasanCheckMemaccessFixedshadow = "llvm.hwasan.check.memaccess.fixedshadow", since(19), ANY.maybe_returning(),
            "void (ptr address, i32 immarg access, i64 immarg shadow)";
        /// The hardware-assisted address sanitizer's check of one access.
        HwasanCheckMemaccessShortgranules = "llvm.hwasan.check.memaccess.shortgranules", since(10), ANY.maybe_returning(),
            "void (ptr shadow, ptr address, i32 immarg access)";
        /// The hardware-assisted address sanitizer's check of one access, with its shadow memory at
        /// a fixed address.
        HwasanCheckMemaccessShortgranulesFixedshadow = "llvm.hwasan.check.memaccess.shortgranules.fixedshadow", since(19), ANY.maybe_returning(),
            "void (ptr address, i32 immarg access, i64 immarg shadow)";
        /// Marks the next call, for a contextual profile.
        InstrprofCallsite = "llvm.instrprof.callsite", since(19), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 count, i32 index, ptr callee)";
        /// Records that this point was reached, for coverage.
        InstrprofCover = "llvm.instrprof.cover", since(14), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 count, i32 index)";
        /// Adds one to a profile counter.
        InstrprofIncrement = "llvm.instrprof.increment", ALWAYS, ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 count, i32 index)";
        /// Adds a step to a profile counter.
        InstrprofIncrementStep = "llvm.instrprof.increment.step", ALWAYS, ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 count, i32 index, i64 step)";
        /// Records the value of one condition, for MC/DC coverage.
        InstrprofMcdcCondbitmapUpdate = "llvm.instrprof.mcdc.condbitmap.update", between(18, 18), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 index, ptr conditions, i1 value)";
        /// Gives the size of the function's bitmap for MC/DC coverage.
        InstrprofMcdcParameters = "llvm.instrprof.mcdc.parameters", since(18), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 bits)";
        /// Records which combination of conditions decided a branch, for MC/DC coverage.
        InstrprofMcdcTvbitmapUpdate = "llvm.instrprof.mcdc.tvbitmap.update", since(18), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 index, ptr conditions)",
            "..18: void (ptr name, i64 hash, i32 bytes, i32 index, ptr conditions)";
        /// Records when the function was first called, for a temporal profile.
        InstrprofTimestamp = "llvm.instrprof.timestamp", since(17), ANY.maybe_returning(),
            "void (ptr name, i64 hash, i32 count, i32 index)";
        /// Records a value, such as the target of an indirect call, in the profile.
        InstrprofValueProfile = "llvm.instrprof.value.profile", ALWAYS, ANY.maybe_returning(),
            "void (ptr name, i64 hash, i64 value, i32 kind, i32 index)";
        /// Exports the address of this point to simulators and other tools.
        Pcmarker = "llvm.pcmarker", ALWAYS, ANY, "void (i32 id)";
        /// Marks a block for sample profiles. It emits no code.
        Pseudoprobe = "llvm.pseudoprobe", since(12), INACCESSIBLE,
            "void (i64 function, i64 index, i32 attributes, i64 factor)";
        /// Logs an event if XRay tracing is on.
        XrayCustomevent = "llvm.xray.customevent", ALWAYS, WRITES.maybe_returning(),
            "void (ptr nocapture readonly event, i64 bytes)",
            "..16: void (ptr event, i32 bytes)";
        /// Logs an event with a type if XRay tracing is on.
        XrayTypedevent = "llvm.xray.typedevent", ALWAYS, WRITES.maybe_returning(),
            "void (i64 type, ptr nocapture readonly event, i64 bytes)",
            "..16: void (i16 type, ptr event, i32 bytes)";
    }
    Constrained {
        /// `llvm.acos` in a floating-point environment that may not be the default.
        ConstrainedAcos = "llvm.experimental.constrained.acos", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.asin` in a floating-point environment that may not be the default.
        ConstrainedAsin = "llvm.experimental.constrained.asin", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.atan` in a floating-point environment that may not be the default.
        ConstrainedAtan = "llvm.experimental.constrained.atan", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.atan2` in a floating-point environment that may not be the default.
        ConstrainedAtan2 = "llvm.experimental.constrained.atan2", since(20), INACCESSIBLE,
            "F (F y, F x, metadata rounding, metadata exceptions)";
        /// `llvm.ceil` in a floating-point environment that may not be the default.
        ConstrainedCeil = "llvm.experimental.constrained.ceil", ALWAYS, INACCESSIBLE,
            "F (F value, metadata exceptions)",
            "..9: F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.cos` in a floating-point environment that may not be the default.
        ConstrainedCos = "llvm.experimental.constrained.cos", ALWAYS, INACCESSIBLE,
            "F (F radians, metadata rounding, metadata exceptions)";
        /// `llvm.cosh` in a floating-point environment that may not be the default.
        ConstrainedCosh = "llvm.experimental.constrained.cosh", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.exp` in a floating-point environment that may not be the default.
        ConstrainedExp = "llvm.experimental.constrained.exp", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.exp2` in a floating-point environment that may not be the default.
        ConstrainedExp2 = "llvm.experimental.constrained.exp2", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `fadd` in a floating-point environment that may not be the default.
        ConstrainedFadd = "llvm.experimental.constrained.fadd", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata rounding, metadata exceptions)";
        /// `fcmp` in a floating-point environment that may not be the default. Only a signaling NaN
        /// raises an exception.
        ConstrainedFcmp = "llvm.experimental.constrained.fcmp", since(10), INACCESSIBLE,
            "mask.F (F left, F right, metadata predicate, metadata exceptions)";
        /// `fcmp` in a floating-point environment that may not be the default. Any NaN raises an
        /// exception.
        ConstrainedFcmps = "llvm.experimental.constrained.fcmps", since(10), INACCESSIBLE,
            "mask.F (F left, F right, metadata predicate, metadata exceptions)";
        /// `fdiv` in a floating-point environment that may not be the default.
        ConstrainedFdiv = "llvm.experimental.constrained.fdiv", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata rounding, metadata exceptions)";
        /// `llvm.floor` in a floating-point environment that may not be the default.
        ConstrainedFloor = "llvm.experimental.constrained.floor", ALWAYS, INACCESSIBLE,
            "F (F value, metadata exceptions)",
            "..9: F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.fma` in a floating-point environment that may not be the default.
        ConstrainedFma = "llvm.experimental.constrained.fma", ALWAYS, INACCESSIBLE,
            "F (F left, F right, F addend, metadata rounding, metadata exceptions)";
        /// `fmul` in a floating-point environment that may not be the default.
        ConstrainedFmul = "llvm.experimental.constrained.fmul", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata rounding, metadata exceptions)";
        /// `llvm.fmuladd` in a floating-point environment that may not be the default.
        ConstrainedFmuladd = "llvm.experimental.constrained.fmuladd", since(11), INACCESSIBLE,
            "F (F left, F right, F addend, metadata rounding, metadata exceptions)";
        /// `fpext` in a floating-point environment that may not be the default.
        ConstrainedFpext = "llvm.experimental.constrained.fpext", ALWAYS, INACCESSIBLE,
            "F (G value, metadata exceptions)";
        /// `fptosi` in a floating-point environment that may not be the default.
        ConstrainedFptosi = "llvm.experimental.constrained.fptosi", since(10), INACCESSIBLE,
            "I (F value, metadata exceptions)";
        /// `fptoui` in a floating-point environment that may not be the default.
        ConstrainedFptoui = "llvm.experimental.constrained.fptoui", since(10), INACCESSIBLE,
            "I (F value, metadata exceptions)";
        /// `fptrunc` in a floating-point environment that may not be the default.
        ConstrainedFptrunc = "llvm.experimental.constrained.fptrunc", ALWAYS, INACCESSIBLE,
            "F (G value, metadata rounding, metadata exceptions)";
        /// `frem` in a floating-point environment that may not be the default.
        ConstrainedFrem = "llvm.experimental.constrained.frem", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata rounding, metadata exceptions)";
        /// `fsub` in a floating-point environment that may not be the default.
        ConstrainedFsub = "llvm.experimental.constrained.fsub", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata rounding, metadata exceptions)";
        /// `llvm.ldexp` in a floating-point environment that may not be the default.
        ConstrainedLdexp = "llvm.experimental.constrained.ldexp", since(17), INACCESSIBLE,
            "F (F value, I exponent, metadata rounding, metadata exceptions)";
        /// `llvm.llrint` in a floating-point environment that may not be the default.
        ConstrainedLlrint = "llvm.experimental.constrained.llrint", since(10), INACCESSIBLE,
            "I (F value, metadata rounding, metadata exceptions)";
        /// `llvm.llround` in a floating-point environment that may not be the default.
        ConstrainedLlround = "llvm.experimental.constrained.llround", since(10), INACCESSIBLE,
            "I (F value, metadata exceptions)";
        /// `llvm.log` in a floating-point environment that may not be the default.
        ConstrainedLog = "llvm.experimental.constrained.log", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.log10` in a floating-point environment that may not be the default.
        ConstrainedLog10 = "llvm.experimental.constrained.log10", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.log2` in a floating-point environment that may not be the default.
        ConstrainedLog2 = "llvm.experimental.constrained.log2", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.lrint` in a floating-point environment that may not be the default.
        ConstrainedLrint = "llvm.experimental.constrained.lrint", since(10), INACCESSIBLE,
            "I (F value, metadata rounding, metadata exceptions)";
        /// `llvm.lround` in a floating-point environment that may not be the default.
        ConstrainedLround = "llvm.experimental.constrained.lround", since(10), INACCESSIBLE,
            "I (F value, metadata exceptions)";
        /// `llvm.maximum` in a floating-point environment that may not be the default.
        ConstrainedMaximum = "llvm.experimental.constrained.maximum", since(10), INACCESSIBLE,
            "F (F left, F right, metadata exceptions)";
        /// `llvm.maxnum` in a floating-point environment that may not be the default.
        ConstrainedMaxnum = "llvm.experimental.constrained.maxnum", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata exceptions)",
            "..9: F (F left, F right, metadata rounding, metadata exceptions)";
        /// `llvm.minimum` in a floating-point environment that may not be the default.
        ConstrainedMinimum = "llvm.experimental.constrained.minimum", since(10), INACCESSIBLE,
            "F (F left, F right, metadata exceptions)";
        /// `llvm.minnum` in a floating-point environment that may not be the default.
        ConstrainedMinnum = "llvm.experimental.constrained.minnum", ALWAYS, INACCESSIBLE,
            "F (F left, F right, metadata exceptions)",
            "..9: F (F left, F right, metadata rounding, metadata exceptions)";
        /// `llvm.nearbyint` in a floating-point environment that may not be the default.
        ConstrainedNearbyint = "llvm.experimental.constrained.nearbyint", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.pow` in a floating-point environment that may not be the default.
        ConstrainedPow = "llvm.experimental.constrained.pow", ALWAYS, INACCESSIBLE,
            "F (F base, F exponent, metadata rounding, metadata exceptions)";
        /// `llvm.powi` in a floating-point environment that may not be the default.
        ConstrainedPowi = "llvm.experimental.constrained.powi", ALWAYS, INACCESSIBLE,
            "F (F base, i32 exponent, metadata rounding, metadata exceptions)";
        /// `llvm.rint` in a floating-point environment that may not be the default.
        ConstrainedRint = "llvm.experimental.constrained.rint", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.round` in a floating-point environment that may not be the default.
        ConstrainedRound = "llvm.experimental.constrained.round", ALWAYS, INACCESSIBLE,
            "F (F value, metadata exceptions)",
            "..9: F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.roundeven` in a floating-point environment that may not be the default.
        ConstrainedRoundeven = "llvm.experimental.constrained.roundeven", since(11), INACCESSIBLE,
            "F (F value, metadata exceptions)";
        /// `llvm.sin` in a floating-point environment that may not be the default.
        ConstrainedSin = "llvm.experimental.constrained.sin", ALWAYS, INACCESSIBLE,
            "F (F radians, metadata rounding, metadata exceptions)";
        /// `llvm.sinh` in a floating-point environment that may not be the default.
        ConstrainedSinh = "llvm.experimental.constrained.sinh", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `sitofp` in a floating-point environment that may not be the default.
        ConstrainedSitofp = "llvm.experimental.constrained.sitofp", since(10), INACCESSIBLE,
            "F (I value, metadata rounding, metadata exceptions)";
        /// `llvm.sqrt` in a floating-point environment that may not be the default.
        ConstrainedSqrt = "llvm.experimental.constrained.sqrt", ALWAYS, INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.tan` in a floating-point environment that may not be the default.
        ConstrainedTan = "llvm.experimental.constrained.tan", since(19), INACCESSIBLE,
            "F (F radians, metadata rounding, metadata exceptions)";
        /// `llvm.tanh` in a floating-point environment that may not be the default.
        ConstrainedTanh = "llvm.experimental.constrained.tanh", since(19), INACCESSIBLE,
            "F (F value, metadata rounding, metadata exceptions)";
        /// `llvm.trunc` in a floating-point environment that may not be the default.
        ConstrainedTrunc = "llvm.experimental.constrained.trunc", ALWAYS, INACCESSIBLE,
            "F (F value, metadata exceptions)",
            "..9: F (F value, metadata rounding, metadata exceptions)";
        /// `uitofp` in a floating-point environment that may not be the default.
        ConstrainedUitofp = "llvm.experimental.constrained.uitofp", since(10), INACCESSIBLE,
            "F (I value, metadata rounding, metadata exceptions)";
    }
    VectorPredicated {
        /// `llvm.abs` on the enabled lanes.
        VpAbs = "llvm.vp.abs", since(16), PURE,
            "V (V value, i1 minimum_is_poison, mask.V mask, i32 length)",
            "..16: V (V value, mask.V mask, i32 length, i1 minimum_is_poison)";
        /// `add` on the enabled lanes.
        VpAdd = "llvm.vp.add", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `and` on the enabled lanes.
        VpAnd = "llvm.vp.and", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `ashr` on the enabled lanes.
        VpAshr = "llvm.vp.ashr", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.bitreverse` on the enabled lanes.
        VpBitreverse = "llvm.vp.bitreverse", since(16), PURE,
            "V (V value, mask.V mask, i32 length)";
        /// `llvm.bswap` on the enabled lanes.
        VpBswap = "llvm.vp.bswap", since(16), PURE, "V (V value, mask.V mask, i32 length)";
        /// `llvm.ceil` on the enabled lanes.
        VpCeil = "llvm.vp.ceil", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.copysign` on the enabled lanes.
        VpCopysign = "llvm.vp.copysign", since(16), PURE,
            "Y (Y magnitude, Y sign, mask.Y mask, i32 length)";
        /// `llvm.ctlz` on the enabled lanes.
        VpCtlz = "llvm.vp.ctlz", since(16), PURE,
            "V (V value, i1 immarg zero_is_poison, mask.V mask, i32 length)",
            "..16: V (V value, mask.V mask, i32 length, i1 zero_is_poison)";
        /// `llvm.ctpop` on the enabled lanes.
        VpCtpop = "llvm.vp.ctpop", since(16), PURE, "V (V value, mask.V mask, i32 length)";
        /// `llvm.cttz` on the enabled lanes.
        VpCttz = "llvm.vp.cttz", since(16), PURE,
            "V (V value, i1 immarg zero_is_poison, mask.V mask, i32 length)",
            "..16: V (V value, mask.V mask, i32 length, i1 zero_is_poison)";
        /// `llvm.experimental.cttz.elts` on the enabled lanes.
        VpCttzElts = "llvm.vp.cttz.elts", since(19), PURE,
            "I (V vector, i1 immarg zero_is_poison, mask.V mask, i32 length)";
        /// `llvm.fabs` on the enabled lanes.
        VpFabs = "llvm.vp.fabs", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `fadd` on the enabled lanes.
        VpFadd = "llvm.vp.fadd", since(13), PURE, "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `fcmp` on the enabled lanes.
        VpFcmp = "llvm.vp.fcmp", since(15), PURE,
            "mask.Y (Y left, Y right, metadata predicate, mask.Y mask, i32 length)";
        /// `fdiv` on the enabled lanes.
        VpFdiv = "llvm.vp.fdiv", since(13), PURE, "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `llvm.floor` on the enabled lanes.
        VpFloor = "llvm.vp.floor", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.fma` on the enabled lanes.
        VpFma = "llvm.vp.fma", since(15), PURE,
            "Y (Y left, Y right, Y addend, mask.Y mask, i32 length)";
        /// `fmul` on the enabled lanes.
        VpFmul = "llvm.vp.fmul", since(13), PURE, "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `llvm.fmuladd` on the enabled lanes.
        VpFmuladd = "llvm.vp.fmuladd", since(16), PURE,
            "Y (Y left, Y right, Y addend, mask.Y mask, i32 length)";
        /// `fneg` on the enabled lanes.
        VpFneg = "llvm.vp.fneg", since(15), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `fpext` on the enabled lanes.
        VpFpext = "llvm.vp.fpext", since(15), PURE, "Y (Z value, mask.Y mask, i32 length)";
        /// `fptosi` on the enabled lanes.
        VpFptosi = "llvm.vp.fptosi", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `fptoui` on the enabled lanes.
        VpFptoui = "llvm.vp.fptoui", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `fptrunc` on the enabled lanes.
        VpFptrunc = "llvm.vp.fptrunc", since(15), PURE, "Y (Z value, mask.Y mask, i32 length)";
        /// `frem` on the enabled lanes.
        VpFrem = "llvm.vp.frem", since(13), PURE, "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `llvm.fshl` on the enabled lanes.
        VpFshl = "llvm.vp.fshl", since(16), PURE,
            "V (V high, V low, V amount, mask.V mask, i32 length)";
        /// `llvm.fshr` on the enabled lanes.
        VpFshr = "llvm.vp.fshr", since(16), PURE,
            "V (V high, V low, V amount, mask.V mask, i32 length)";
        /// `fsub` on the enabled lanes.
        VpFsub = "llvm.vp.fsub", since(13), PURE, "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// Loads each enabled lane from an address of its own.
        VpGather = "llvm.vp.gather", since(13), READS,
            "V (ptrs.V addresses, mask.V mask, i32 length)";
        /// `icmp` on the enabled lanes.
        VpIcmp = "llvm.vp.icmp", since(15), PURE,
            "mask.V (V left, V right, metadata predicate, mask.V mask, i32 length)";
        /// `inttoptr` on the enabled lanes.
        VpInttoptr = "llvm.vp.inttoptr", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `llvm.is.fpclass` on the enabled lanes.
        VpIsFpclass = "llvm.vp.is.fpclass", since(18), PURE,
            "mask.Y (Y value, i32 immarg classes, mask.Y mask, i32 length)";
        /// `llvm.llrint` on the enabled lanes.
        VpLlrint = "llvm.vp.llrint", since(19), PURE, "V (W value, mask.V mask, i32 length)";
        /// Loads the enabled lanes.
        VpLoad = "llvm.vp.load", since(13), READS_ARGUMENTS,
            "V (P nocapture address, mask.V mask, i32 length)";
        /// Loads the enabled lanes up to the first that would fault, and tells how many that was.
        VpLoadFf = "llvm.vp.load.ff", since(22), READS_ARGUMENTS,
            "{ V, i32 } (P nocapture address, mask.V mask, i32 length)";
        /// `llvm.lrint` on the enabled lanes.
        VpLrint = "llvm.vp.lrint", since(19), PURE, "V (W value, mask.V mask, i32 length)";
        /// `lshr` on the enabled lanes.
        VpLshr = "llvm.vp.lshr", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.maximum` on the enabled lanes.
        VpMaximum = "llvm.vp.maximum", since(18), PURE,
            "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `llvm.maxnum` on the enabled lanes.
        VpMaxnum = "llvm.vp.maxnum", since(16), PURE,
            "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// A `select` of the lanes below the pivot. The others come from the second vector.
        VpMerge = "llvm.vp.merge", since(14), PURE,
            "V (mask.V condition, V if_true, V if_false, i32 pivot)";
        /// `llvm.minimum` on the enabled lanes.
        VpMinimum = "llvm.vp.minimum", since(18), PURE,
            "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `llvm.minnum` on the enabled lanes.
        VpMinnum = "llvm.vp.minnum", since(16), PURE,
            "Y (Y left, Y right, mask.Y mask, i32 length)";
        /// `mul` on the enabled lanes.
        VpMul = "llvm.vp.mul", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.nearbyint` on the enabled lanes.
        VpNearbyint = "llvm.vp.nearbyint", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `or` on the enabled lanes.
        VpOr = "llvm.vp.or", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `ptrtoint` on the enabled lanes.
        VpPtrtoint = "llvm.vp.ptrtoint", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.add` of the start value and the enabled lanes.
        VpReduceAdd = "llvm.vp.reduce.add", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.and` of the start value and the enabled lanes.
        VpReduceAnd = "llvm.vp.reduce.and", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.fadd` of the start value and the enabled lanes.
        VpReduceFadd = "llvm.vp.reduce.fadd", since(14), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.fmax` of the start value and the enabled lanes.
        VpReduceFmax = "llvm.vp.reduce.fmax", since(14), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.fmaximum` of the start value and the enabled lanes.
        VpReduceFmaximum = "llvm.vp.reduce.fmaximum", since(19), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.fmin` of the start value and the enabled lanes.
        VpReduceFmin = "llvm.vp.reduce.fmin", since(14), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.fminimum` of the start value and the enabled lanes.
        VpReduceFminimum = "llvm.vp.reduce.fminimum", since(19), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.fmul` of the start value and the enabled lanes.
        VpReduceFmul = "llvm.vp.reduce.fmul", since(14), PURE,
            "lane.Y (lane.Y start, Y vector, mask.Y mask, i32 length)";
        /// `llvm.vector.reduce.mul` of the start value and the enabled lanes.
        VpReduceMul = "llvm.vp.reduce.mul", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.or` of the start value and the enabled lanes.
        VpReduceOr = "llvm.vp.reduce.or", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.smax` of the start value and the enabled lanes.
        VpReduceSmax = "llvm.vp.reduce.smax", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.smin` of the start value and the enabled lanes.
        VpReduceSmin = "llvm.vp.reduce.smin", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.umax` of the start value and the enabled lanes.
        VpReduceUmax = "llvm.vp.reduce.umax", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.umin` of the start value and the enabled lanes.
        VpReduceUmin = "llvm.vp.reduce.umin", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// `llvm.vector.reduce.xor` of the start value and the enabled lanes.
        VpReduceXor = "llvm.vp.reduce.xor", since(14), PURE,
            "lane.V (lane.V start, V vector, mask.V mask, i32 length)";
        /// Reverses the lanes below the length.
        VpReverse = "llvm.experimental.vp.reverse", since(18), PURE,
            "V (V vector, mask.V mask, i32 length)";
        /// `llvm.rint` on the enabled lanes.
        VpRint = "llvm.vp.rint", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.round` on the enabled lanes.
        VpRound = "llvm.vp.round", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.roundeven` on the enabled lanes.
        VpRoundeven = "llvm.vp.roundeven", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.trunc` on the enabled lanes.
        VpRoundtozero = "llvm.vp.roundtozero", since(16), PURE,
            "Y (Y value, mask.Y mask, i32 length)";
        /// `llvm.sadd.sat` on the enabled lanes.
        VpSaddSat = "llvm.vp.sadd.sat", since(19), PURE,
            "V (V left, V right, mask.V mask, i32 length)";
        /// Stores each enabled lane to an address of its own.
        VpScatter = "llvm.vp.scatter", since(13), ANY,
            "void (V value, ptrs.V addresses, mask.V mask, i32 length)";
        /// `sdiv` on the enabled lanes.
        VpSdiv = "llvm.vp.sdiv", since(11), NO_MEMORY,
            "V (V left, V right, mask.V mask, i32 length)";
        /// A `select` of the lanes below the length. The others are `poison`.
        VpSelect = "llvm.vp.select", since(14), PURE,
            "V (mask.V condition, V if_true, V if_false, i32 length)";
        /// `sext` on the enabled lanes.
        VpSext = "llvm.vp.sext", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `shl` on the enabled lanes.
        VpShl = "llvm.vp.shl", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `sitofp` on the enabled lanes.
        VpSitofp = "llvm.vp.sitofp", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `llvm.smax` on the enabled lanes.
        VpSmax = "llvm.vp.smax", since(16), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.smin` on the enabled lanes.
        VpSmin = "llvm.vp.smin", since(16), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// A vector with the value in each enabled lane.
        VpSplat = "llvm.experimental.vp.splat", between(19, 21), NO_MEMORY,
            "V (lane.V value, mask.V mask, i32 length)";
        /// A window of the two vectors, each cut to its length and then joined.
        VpSplice = "llvm.experimental.vp.splice", since(14), PURE,
            "V (V first, V second, i32 immarg offset, mask.V mask, i32 first_length, i32 second_length)";
        /// `llvm.sqrt` on the enabled lanes.
        VpSqrt = "llvm.vp.sqrt", since(16), PURE, "Y (Y value, mask.Y mask, i32 length)";
        /// `srem` on the enabled lanes.
        VpSrem = "llvm.vp.srem", since(11), NO_MEMORY,
            "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.ssub.sat` on the enabled lanes.
        VpSsubSat = "llvm.vp.ssub.sat", since(19), PURE,
            "V (V left, V right, mask.V mask, i32 length)";
        /// Stores the enabled lanes.
        VpStore = "llvm.vp.store", since(13), WRITES_ARGUMENTS,
            "void (V value, P nocapture address, mask.V mask, i32 length)";
        /// Loads the enabled lanes from addresses that are a stride of bytes apart.
        VpStridedLoad = "llvm.experimental.vp.strided.load", since(15), READS_ARGUMENTS,
            "V (P nocapture address, N stride, mask.V mask, i32 length)";
        /// Stores the enabled lanes to addresses that are a stride of bytes apart.
        VpStridedStore = "llvm.experimental.vp.strided.store", since(15), WRITES_ARGUMENTS,
            "void (V value, P nocapture address, N stride, mask.V mask, i32 length)";
        /// `sub` on the enabled lanes.
        VpSub = "llvm.vp.sub", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `trunc` on the enabled lanes.
        VpTrunc = "llvm.vp.trunc", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `llvm.uadd.sat` on the enabled lanes.
        VpUaddSat = "llvm.vp.uadd.sat", since(19), PURE,
            "V (V left, V right, mask.V mask, i32 length)";
        /// `udiv` on the enabled lanes.
        VpUdiv = "llvm.vp.udiv", since(11), NO_MEMORY,
            "V (V left, V right, mask.V mask, i32 length)";
        /// `uitofp` on the enabled lanes.
        VpUitofp = "llvm.vp.uitofp", since(15), PURE, "V (W value, mask.V mask, i32 length)";
        /// `llvm.umax` on the enabled lanes.
        VpUmax = "llvm.vp.umax", since(16), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.umin` on the enabled lanes.
        VpUmin = "llvm.vp.umin", since(16), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `urem` on the enabled lanes.
        VpUrem = "llvm.vp.urem", since(11), NO_MEMORY,
            "V (V left, V right, mask.V mask, i32 length)";
        /// `llvm.usub.sat` on the enabled lanes.
        VpUsubSat = "llvm.vp.usub.sat", since(19), PURE,
            "V (V left, V right, mask.V mask, i32 length)";
        /// `xor` on the enabled lanes.
        VpXor = "llvm.vp.xor", since(11), PURE, "V (V left, V right, mask.V mask, i32 length)";
        /// `zext` on the enabled lanes.
        VpZext = "llvm.vp.zext", since(15), PURE, "V (W value, mask.V mask, i32 length)";
    }
    ObjectiveC {
        /// Shows the state of the Objective-C reference count optimiser, for debugging it.
        ObjcArcAnnotationBottomupBbend = "llvm.objc.arc.annotation.bottomup.bbend", ALWAYS, ANY.maybe_returning(),
            "void (ptr* pointer, ptr* state)";
        /// Shows the state of the Objective-C reference count optimiser, for debugging it.
        ObjcArcAnnotationBottomupBbstart = "llvm.objc.arc.annotation.bottomup.bbstart", ALWAYS, ANY.maybe_returning(),
            "void (ptr* pointer, ptr* state)";
        /// Shows the state of the Objective-C reference count optimiser, for debugging it.
        ObjcArcAnnotationTopdownBbend = "llvm.objc.arc.annotation.topdown.bbend", ALWAYS, ANY.maybe_returning(),
            "void (ptr* pointer, ptr* state)";
        /// Shows the state of the Objective-C reference count optimiser, for debugging it.
        ObjcArcAnnotationTopdownBbstart = "llvm.objc.arc.annotation.topdown.bbstart", ALWAYS, ANY.maybe_returning(),
            "void (ptr* pointer, ptr* state)";
        /// Calls `objc_autorelease` of the Objective-C runtime.
        ObjcAutorelease = "llvm.objc.autorelease", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_autoreleasePoolPop` of the Objective-C runtime.
        ObjcAutoreleasePoolPop = "llvm.objc.autoreleasePoolPop", ALWAYS, ANY.maybe_returning(),
            "void (ptr pool)";
        /// Calls `objc_autoreleasePoolPush` of the Objective-C runtime.
        ObjcAutoreleasePoolPush = "llvm.objc.autoreleasePoolPush", ALWAYS, ANY.maybe_returning(),
            "ptr ()";
        /// Calls `objc_autoreleaseReturnValue` of the Objective-C runtime.
        ObjcAutoreleaseReturnValue = "llvm.objc.autoreleaseReturnValue", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_claimAutoreleasedReturnValue` of the Objective-C runtime.
        ObjcClaimAutoreleasedReturnValue = "llvm.objc.claimAutoreleasedReturnValue", since(21), ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Keeps Objective-C objects alive up to here. It emits no code.
        ObjcClangArcNoopUse = "llvm.objc.clang.arc.noop.use", since(13), INACCESSIBLE, "void (...)";
        /// Keeps Objective-C objects alive up to here. It emits no code.
        ObjcClangArcUse = "llvm.objc.clang.arc.use", ALWAYS, ANY.maybe_returning(), "void (...)";
        /// Calls `objc_copyWeak` of the Objective-C runtime.
        ObjcCopyWeak = "llvm.objc.copyWeak", ALWAYS, ANY.maybe_returning(),
            "void (ptr* destination, ptr* source)";
        /// Calls `objc_destroyWeak` of the Objective-C runtime.
        ObjcDestroyWeak = "llvm.objc.destroyWeak", ALWAYS, ANY.maybe_returning(),
            "void (ptr* slot)";
        /// Calls `objc_initWeak` of the Objective-C runtime.
        ObjcInitWeak = "llvm.objc.initWeak", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr* slot, ptr object)";
        /// Calls `objc_loadWeak` of the Objective-C runtime.
        ObjcLoadWeak = "llvm.objc.loadWeak", ALWAYS, ANY.maybe_returning(), "ptr (ptr* slot)";
        /// Calls `objc_loadWeakRetained` of the Objective-C runtime.
        ObjcLoadWeakRetained = "llvm.objc.loadWeakRetained", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr* slot)";
        /// Calls `objc_moveWeak` of the Objective-C runtime.
        ObjcMoveWeak = "llvm.objc.moveWeak", ALWAYS, ANY.maybe_returning(),
            "void (ptr* destination, ptr* source)";
        /// Calls `objc_release` of the Objective-C runtime.
        ObjcRelease = "llvm.objc.release", ALWAYS, ANY.maybe_returning(), "void (ptr object)";
        /// Calls `objc_retain` of the Objective-C runtime.
        ObjcRetain = "llvm.objc.retain", ALWAYS, ANY.maybe_returning(), "ptr (ptr object)";
        /// Calls `objc_retain_autorelease` of the Objective-C runtime.
        ObjcRetainThenAutorelease = "llvm.objc.retain.autorelease", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_retainAutorelease` of the Objective-C runtime.
        ObjcRetainAutorelease = "llvm.objc.retainAutorelease", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_retainAutoreleaseReturnValue` of the Objective-C runtime.
        ObjcRetainAutoreleaseReturnValue = "llvm.objc.retainAutoreleaseReturnValue", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_retainAutoreleasedReturnValue` of the Objective-C runtime.
        ObjcRetainAutoreleasedReturnValue = "llvm.objc.retainAutoreleasedReturnValue", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_retainBlock` of the Objective-C runtime.
        ObjcRetainBlock = "llvm.objc.retainBlock", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_retainedObject` of the Objective-C runtime.
        ObjcRetainedObject = "llvm.objc.retainedObject", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_storeStrong` of the Objective-C runtime.
        ObjcStoreStrong = "llvm.objc.storeStrong", ALWAYS, ANY.maybe_returning(),
            "void (ptr* slot, ptr object)";
        /// Calls `objc_storeWeak` of the Objective-C runtime.
        ObjcStoreWeak = "llvm.objc.storeWeak", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr* slot, ptr object)";
        /// Calls `objc_sync_enter` of the Objective-C runtime.
        ObjcSyncEnter = "llvm.objc.sync.enter", ALWAYS, ANY.maybe_returning(), "i32 (ptr object)";
        /// Calls `objc_sync_exit` of the Objective-C runtime.
        ObjcSyncExit = "llvm.objc.sync.exit", ALWAYS, ANY.maybe_returning(), "i32 (ptr object)";
        /// Calls `objc_unretainedObject` of the Objective-C runtime.
        ObjcUnretainedObject = "llvm.objc.unretainedObject", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_unretainedPointer` of the Objective-C runtime.
        ObjcUnretainedPointer = "llvm.objc.unretainedPointer", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
        /// Calls `objc_unsafeClaimAutoreleasedReturnValue` of the Objective-C runtime.
        ObjcUnsafeClaimAutoreleasedReturnValue = "llvm.objc.unsafeClaimAutoreleasedReturnValue", ALWAYS, ANY.maybe_returning(),
            "ptr (ptr object)";
    }
    Target {
        /// Jumps to another AMDGPU compute shader, and does not come back.
        AmdgcnCsChain = "llvm.amdgcn.cs.chain", since(17), ANY.never_returning().converging(),
            "void (P callee, I exec, T scalars, U vectors, i32 immarg flags, ...)";
    }
}
