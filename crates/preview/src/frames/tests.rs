use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use toolchain::{Limits, Opt};

use super::{FrameConfirmation, FrameReport, frames};

mod needs_llvm {
    use test_support::{batches, cpp_coroutines, llvm, random_coroutine};

    use super::*;

    fn confirmed(release: u32, module: &str) -> Vec<FrameReport> {
        let opt = Opt::find(llvm::tool("opt", release).to_str()).unwrap();
        let limits = Limits { timeout: Duration::from_secs(600), cancel: &AtomicBool::new(false) };
        let document = Document::new(module.to_owned());
        frames(&document, Some(&FrameConfirmation::run(&document, &opt, &limits).unwrap()))
    }

    /// With `--nocapture` it prints the manual's figure.
    fn assert_nearly_all_confirmed(modules: impl IntoIterator<Item = String>) {
        let reports: Vec<_> = modules.into_iter().flat_map(|it| confirmed(22, &it)).collect();
        let different = reports.iter().filter(|report| !report.source.starts_with("Confirmed"));
        let different: Vec<_> = different.map(|report| report.function).collect();
        println!("{} of {} frames differ: {different:?}", different.len(), reports.len());
        assert!(!reports.is_empty() && different.len() * 50 <= reports.len());
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn random_frames_equal_those_of_llvm() {
        assert_nearly_all_confirmed(batches(50).map(random_coroutine::module));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_triple_stands_in_for_a_missing_data_layout() {
        let triples = "x86_64-pc-linux-gnu x86_64-pc-linux-gnux32 i686-linux-gnu i686-pc-windows-msvc \
                       aarch64-linux-gnu riscv32 riscv64 powerpc64-linux wasm32 armv7-linux-gnueabihf";
        let module = |it| format!("target triple = \"{it}\"\n{}", random_coroutine::module(0..4));
        assert_nearly_all_confirmed(triples.split(' ').map(module));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn cpp_frames_equal_those_of_llvm() {
        assert_nearly_all_confirmed(cpp_coroutines::modules());
    }
}
