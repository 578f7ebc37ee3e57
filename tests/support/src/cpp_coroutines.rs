//! C++20 generators and tasks, as clang's front end gives them to the coroutine passes.

use crate::llvm;

const SOURCES: [&str; 2] = [
    include_str!("../../fixtures/coroutines/generators.cpp"),
    include_str!("../../fixtures/coroutines/tasks.cpp"),
];

/// Each program at `-O0`, with and without debug information, and with lifetime markers after `sroa`.
pub fn modules() -> Vec<String> {
    let compile = |source: &str, flags: &[&str]| {
        let common = ["-x", "c++", "-std=c++20", "-S", "-emit-llvm", "-o", "-", "-"];
        let arguments = [&["-Xclang", "-disable-llvm-passes"], flags, &common].concat();
        llvm::run("clang", 22, &arguments, source).unwrap()
    };
    let variants = |source: &str| {
        let promoted = llvm::opt("sroa", &compile(source, &["-O1"])).unwrap();
        [compile(source, &["-O0"]), compile(source, &["-O0", "-g"]), promoted]
    };
    SOURCES.into_iter().flat_map(variants).collect()
}
