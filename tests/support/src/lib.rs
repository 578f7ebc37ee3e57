//! What phiscope's tests share: real tools, random programs and a protocol client.

pub mod cpp_coroutines;
pub mod llvm;
pub mod lsp;
pub mod pointer_programs;
pub mod random_cfg;
pub mod random_coroutine;
pub mod structure;

use std::ops::Range;

/// `quick` seeds, or as many as `PHISCOPE_SEEDS` says.
pub fn seeds(quick: u64) -> Range<u64> {
    0..std::env::var("PHISCOPE_SEEDS").map_or(quick, |count| count.parse().unwrap())
}

/// [`seeds`] in runs that each make a module.
pub fn batches(quick: u64) -> impl Iterator<Item = Range<u64>> {
    let count = seeds(quick).end;
    (0..count).step_by(100).map(move |start| start..count.min(start + 100))
}

/// Writes each text to its path under `folder`, with the folders that this takes.
pub fn write_files(folder: &std::path::Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}
