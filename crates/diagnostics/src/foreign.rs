//! Files that are not one module of textual IR, and would give a flood of errors.

use db::Document;
use ir::FileSpan;

use crate::Diagnostic;
use crate::verifier::grammar;

rule! {
    /// The file is something else: bitcode, MLIR, machine IR, a lex source, or the dump that
    /// `-print-after-all` writes. This takes the place of the errors that it would give.
    ///
    /// ```llvm
    /// func.func @twice(%x: i32) -> i32 {
    ///   %y = arith.addi %x, %x : i32
    ///   return %y : i32
    /// }
    /// ```
    pub(crate) const RULE = error("not-llvm-ir");
}

/// The cause of `found`, if the file is of another kind. One that parses never is.
pub(crate) fn recognize(document: &Document, found: &[Diagnostic]) -> Option<Diagnostic> {
    let has = |rule: crate::Rule| found.iter().any(|it| it.code == rule.code);
    let has_bad_syntax = has(grammar::SYNTAX);
    if !has_bad_syntax && !has(grammar::REDEFINITION) {
        return None;
    }
    let head = document.head();
    if let Some(message) = binary_kind(&head) {
        return Some(Diagnostic::new(RULE, FileSpan::default(), message));
    }
    let mut end = 0;
    let mut has_ir = false;
    for whole in head.split_inclusive('\n') {
        end += whole.len();
        let line = whole.trim_start_matches([' ', '\t', '\u{feff}']);
        let start = end - line.len();
        let line = line.trim_end();
        let kind = match dump_kind(line) {
            Some(_) if line.starts_with(';') && !has(grammar::REDEFINITION) => None,
            None if has_bad_syntax && !has_ir => text_kind(line),
            kind => kind,
        };
        if let Some(message) = kind {
            return Some(Diagnostic::new(RULE, (start..start + line.len()).into(), message));
        }
        // Past the first function, a stray line is a mistake in IR.
        has_ir |= line.starts_with("define ") || line.starts_with("declare ");
    }
    None
}

fn binary_kind(head: &str) -> Option<&'static str> {
    // The magic numbers `42 43 C0 DE` and `DE C0 17 0B`, with what is not UTF-8 replaced.
    if head.starts_with("BC\u{fffd}") || head.starts_with("\u{fffd}\u{fffd}\u{17}\u{b}") {
        Some("this is LLVM bitcode, not text; `llvm-dis` turns it into a `.ll` file")
    } else if head.starts_with("\u{fffd}\u{fffd}") && head.contains('\0') {
        Some("this file is UTF-16 or binary; LLVM reads UTF-8")
    } else {
        head.starts_with("\u{7f}ELF").then_some("this is an object file, not LLVM IR")
    }
}

fn dump_kind(line: &str) -> Option<&'static str> {
    line.trim_start_matches([';', '#', ' ']).starts_with("*** IR Dump ").then_some(
        "this is a dump of the IR around each pass, not one module; \
         `phiscope pass PIPELINE FILE --steps` shows the same, checked",
    )
}

fn text_kind(line: &str) -> Option<&'static str> {
    const MLIR: &[&str] = &[
        "module {",
        "module @",
        "module attributes",
        "func.func ",
        "llvm.func ",
        "gpu.module ",
        "llvm.mlir.",
        "spirv.module ",
        "\"builtin.module\"",
        "func @",
        "#map",
        "#loc",
    ];
    const LEX: &[&str] = &["%{", "%top{", "%option "];
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    if starts(MLIR) {
        Some(
            "this is MLIR, not LLVM IR; `mlir-translate --mlir-to-llvmir` converts its LLVM dialect",
        )
    } else if line == "---" || line == "--- |" || line.starts_with("# Machine code for function") {
        Some("this is machine IR (MIR), not LLVM IR; `llc -run-pass` reads it")
    } else if line == "%%" || starts(LEX) {
        Some("this is a lex or flex source, not LLVM IR; both use the extension `.ll`")
    } else {
        None
    }
}
