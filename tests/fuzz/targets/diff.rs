#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| phiscope_fuzz::verdicts::diff(text));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    phiscope_fuzz::mutate(data, size, most, seed)
});
