//! Reads digits and letters eight bytes at a time. A loop over bytes would mispredict the end of
//! nearly every number and word.

const ONES: u64 = u64::MAX / 0xFF;
const HIGH_BITS: u64 = ONES * 0x80;

/// The eight bytes from `at`, the first in the lowest place. Zeros stand for those past the end.
#[inline(always)]
pub(crate) fn eight_bytes(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => near_end(bytes, at),
    }
}

#[inline(never)]
fn near_end(bytes: &[u8], at: usize) -> u64 {
    match bytes.last_chunk() {
        Some(&last) => u64::from_le_bytes(last).unbounded_shr((at + 8 - bytes.len()) as u32 * 8),
        None => bytes.iter().skip(at).rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The value and the end of the number at `at`, if it has one to seven digits.
#[inline(always)]
pub(crate) fn short_number(bytes: &[u8], at: usize) -> Option<(u32, usize)> {
    let digits = eight_bytes(bytes, at) ^ (ONES * b'0' as u64);
    let above_nine = (digits.wrapping_add(ONES * 0x76) | digits) & HIGH_BITS;
    let len = above_nine.trailing_zeros() / 8;
    if !(1..8).contains(&len) {
        return None;
    }
    // Each multiplication joins neighbours: digits into pairs, pairs into fours, and those two.
    let digits = digits << (64 - 8 * len);
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_FFFF_0000_FFFF;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, at + len as usize))
}

/// The end of the ASCII letters that start at `at`.
#[inline(always)]
pub(crate) fn letters_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let word = eight_bytes(bytes, at);
        let lower = word & !HIGH_BITS | (ONES * 0x20);
        let from_a = lower + ONES * (0x80 - b'a' as u64);
        let past_z = lower + ONES * (0x7F - b'z' as u64);
        let others = (!from_a | past_z | word) & HIGH_BITS;
        if others != 0 {
            return at + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

/// The end of `expected`, if it stands at `at`.
#[inline(always)]
pub(crate) fn after(bytes: &[u8], at: usize, expected: &[u8]) -> Option<usize> {
    let end = at + expected.len();
    (bytes.get(at..end)? == expected).then_some(end)
}

/// The number of a `!7 =` at `at`, and the end of the `=`.
#[inline(always)]
pub(crate) fn metadata_definition(bytes: &[u8], at: usize) -> Option<(u32, usize)> {
    let (id, end) = short_number(bytes, after(bytes, at, b"!")?)?;
    Some((id, after(bytes, end, b" =")?))
}

#[test]
fn every_byte_ends_a_run_as_in_a_plain_loop() {
    for (len, last, tail) in
        (0..20).flat_map(|len| (0..=u8::MAX).flat_map(move |last| [0, 9].map(|it| (len, last, it))))
    {
        let text = |run: &[u8]| [b"#", &run[..len], &[last], &b"         "[..tail]].concat();
        let letters = text(b"azAZqwertyuiopasdfgh");
        let count = letters[1..].iter().take_while(|it| it.is_ascii_alphabetic()).count();
        assert_eq!(letters_end(&letters, 1), 1 + count);

        let digits = text(b"90817263544536271809");
        let count = digits[1..].iter().take_while(|it| it.is_ascii_digit()).count();
        let number = || str::from_utf8(&digits[1..=count]).unwrap().parse().unwrap();
        assert_eq!(
            short_number(&digits, 1),
            (1..8).contains(&count).then(|| (number(), 1 + count))
        );
    }
}
