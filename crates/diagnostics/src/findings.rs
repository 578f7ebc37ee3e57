//! What is found by running LLVM or a pass, rather than by reading the text.

rule! {
    /// Your own LLVM rejects something that phiscope accepts. The message is LLVM's, and names its
    /// release. phiscope reports as an error only what no release from 3.7 to 23 accepts, so this
    /// is often syntax from another release. It appears on save, with `check --opt`, and on the
    /// result of a pass.
    ///
    /// ```console
    /// $ phiscope check --opt opt-14 opaque-pointers.ll
    /// ```
    pub const LLVM_VERIFIER = error("llvm-verifier");

    /// `opt` crashed, aborted or ran past the time limit. The message holds the useful part of
    /// what it wrote to standard error.
    ///
    /// ```console
    /// $ phiscope pass rewrite-statepoints-for-gc --opt opt-22 tests/fixtures/verdicts/statepoint-alloca-base.ll
    /// ```
    pub const PASS_CRASHED = error("pass-crashed");

    /// Two runs of one pass on one input gave different outputs, typically because the pass
    /// iterates over a container that is ordered by address. A test that pins either is flaky.
    ///
    /// ```console
    /// $ phiscope pass coro-split --opt opt-22 --runs 30 tests/fixtures/verdicts/coro-alias-order.ll
    /// ```
    pub const NONDETERMINISTIC_PASS = warning("nondeterministic-pass");

    /// On some input, a function does something after the pass that it could not do before. The
    /// message gives the input, both results and both paths. Replacing poison or undefined
    /// behaviour by something defined is a refinement, and is not reported.
    ///
    /// ```console
    /// $ phiscope pass structurizecfg --opt opt-22 docs/examples/checked-preview.ll
    /// ```
    pub const BEHAVIOR_CHANGED = error("behavior-changed");

    /// A pass changed the CFG, a function or the module, and returned `PreservedAnalyses` that say
    /// it did not. Later passes then work from stale dominator trees, loops or alias results. Your
    /// LLVM checks this: the CFG from release 13 on, and any change from 17 on.
    ///
    /// ```console
    /// $ phiscope pass my-pass a.ll --opt-argument -load-pass-plugin=build/MyPass.so
    /// ```
    pub const STALE_ANALYSIS = warning("stale-analysis");

    /// A pass from a plugin left an instruction without a debug location, although all had one
    /// before it ran. Debuggers and profilers cannot place that instruction. Your LLVM's `debugify`
    /// checks this, so the file needs no debug information of its own.
    ///
    /// ```console
    /// $ phiscope pass my-pass a.ll --opt-argument -load-pass-plugin=build/MyPass.so
    /// ```
    pub const LOST_DEBUG_LOCATION = warning("lost-debug-location");

    /// You ran this [lit test](lit-tests.md) from the editor, and it failed on this CHECK or RUN
    /// line. The message is FileCheck's, with the output around the nearest line, or that of the
    /// command that failed. The mark lasts until the next edit or run.
    ///
    /// ```console
    /// $ phiscope test tests/fixtures/lit/stale.ll
    /// ```
    pub const TEST_FAILED = error("test-failed");
}
