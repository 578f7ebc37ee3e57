//! Runs each built-in pass on every `.ll` file in a folder, and has the result judged by the newest
//! LLVM that accepts the input. Also compares each coroutine's frame with that of LLVM 22.
//!
//! ```text
//! cargo run --release -p phiscope-preview --example corpus_passes -- FOLDER
//! ```

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use edit::Edit;
use phiscope_preview::frames::{FrameConfirmation, frames};
use rayon::prelude::*;
use test_support::llvm;
use toolchain::{Limits, Opt};

const RELEASES: [u32; 4] = [22, 17, 15, 9];

fn main() {
    let folder = std::env::args().nth(1).expect("usage: corpus_passes FOLDER");
    let paths = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "ll")).collect();
    let opt = Opt::find(llvm::tool("opt", 22).to_str()).unwrap();
    let totals = Mutex::new(BTreeMap::<String, usize>::new());
    paths.par_iter().for_each(|path| {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        // An outcome with details is worth a look.
        let note = |outcome: String, details: &str| {
            if !details.is_empty() {
                println!("{outcome}: {}: {:.200}", path.display(), details.replace('\n', " "));
            }
            *totals.lock().unwrap().entry(outcome).or_default() += 1;
        };
        let document = Document::new(text);
        if !diagnostics::check(&document).iter().any(|it| it.is_error()) {
            run_passes(&document, &note);
            compare_frames(&document, &opt, &note);
        }
    });
    for (outcome, count) in totals.into_inner().unwrap() {
        println!("{count:6} {outcome}");
    }
}

fn run_passes(document: &Document, note: &impl Fn(String, &str)) {
    let text = document.text();
    let release = std::cell::LazyCell::new(|| {
        RELEASES.into_iter().find(|&release| llvm::verify(release, &text).is_ok())
    });
    for pass in passes::PASSES {
        let note = |outcome: &str, details: &str| note(format!("{} {outcome}", pass.name), details);
        let run = std::panic::AssertUnwindSafe(|| pass.run(document, None));
        let Ok(outcome) = std::panic::catch_unwind(run) else {
            note("PANICKED", "see above");
            continue;
        };
        let is_gc = pass.name == "place-safepoints";
        if let Some(declined) = outcome.declined.first() {
            let theirs = || llvm::opt("rewrite-statepoints-for-gc", &text);
            match is_gc && theirs().is_ok_and(|it| it.contains("gc.statepoint")) {
                true => note("declined in a file that LLVM rewrites", &declined.reason),
                false => note("declined in a file", ""),
            }
        }
        let Some(release) = (!outcome.edits.is_empty()).then(|| *release).flatten() else {
            continue;
        };
        let output = Edit::apply(&text, &outcome.edits);
        let mut verdict = llvm::verify(release, &output);
        let verify_gc =
            |text: &str| llvm::opt("verify,function(verify<safepoint-ir>)", text).map(drop);
        if is_gc && release == 22 && outcome.declined.is_empty() && verify_gc(&text).is_ok() {
            verdict = verdict.and_then(|()| verify_gc(&output));
        }
        match verdict {
            Ok(()) => note("changed a file, which stays valid", ""),
            Err(why) => note("BROKE a file", &why),
        }
    }
}

fn compare_frames(document: &Document, opt: &Opt, note: &impl Fn(String, &str)) {
    if frames(document, None).is_empty() {
        return;
    }
    let limits = Limits { timeout: Duration::from_secs(60), cancel: &AtomicBool::new(false) };
    let Ok(confirmation) = FrameConfirmation::run(document, opt, &limits) else { return };
    let own = frames(document, None);
    for (own, report) in own.iter().zip(frames(document, Some(&confirmation))) {
        match (own.layout.is_some(), report.is_confirmed) {
            (true, true) => note("frames equal to LLVM's".into(), ""),
            (true, false) if report.engine != own.engine => {
                note("frames that differ".into(), &format!("@{}", report.function));
            }
            _ => note("frames that only one side lays out".into(), ""),
        }
    }
}
