use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use toolchain::{Limits, Opt};

use super::{FrameConfirmation, FrameReport, frames};

mod needs_llvm {
    use test_support::{llvm, random_coroutine};

    use super::*;

    fn confirmed(release: u32, module: &str) -> Vec<FrameReport> {
        let opt = Opt::find(llvm::tool("opt", release).to_str()).unwrap();
        let limits = Limits { timeout: Duration::from_secs(600), cancel: &AtomicBool::new(false) };
        let document = Document::new(module.to_owned());
        frames(&document, Some(&FrameConfirmation::run(&document, &opt, &limits).unwrap()))
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn random_frames_equal_those_of_llvm() {
        let count = std::env::var("PHISCOPE_SEEDS").map_or(40, |count| count.parse().unwrap());
        let module = random_coroutine::module(0..count);
        let reports = confirmed(22, &module);
        assert_eq!(reports.len() as u64, count);
        let different = reports.iter().filter(|report| !report.source.starts_with("Confirmed"));
        let different: Vec<_> = different.map(|report| report.function).collect();
        println!("{} of {count} frames differ: {different:?}", different.len());
        assert!(different.len() * 50 <= reports.len());
    }
}
