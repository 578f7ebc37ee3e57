#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| phiscope_fuzz::edits(text));
