#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| phiscope_fuzz::lit_tests::check_lines(text));
