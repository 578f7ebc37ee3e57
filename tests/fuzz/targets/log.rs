#![no_main]

libfuzzer_sys::fuzz_target!(|log: &[u8]| phiscope_fuzz::logs::log(log));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    phiscope_fuzz::mutate(data, size, most, seed)
});
