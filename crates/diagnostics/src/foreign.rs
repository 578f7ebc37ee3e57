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

/// How much of a file is searched for the signs of another kind.
const HEAD_BYTES: usize = 1 << 16;

/// The message of the `not-llvm-ir` error that [`check`](crate::check) gives for `text`, if it
/// gives one. Only a text that starts like another kind of file is parsed.
pub fn not_llvm_ir(text: &str) -> Option<String> {
    by_head(text, Errors { syntax: true, redefinition: true })?;
    let mut found = crate::check(&Document::new(text.to_owned()));
    found.pop().filter(|only| found.is_empty() && only.code == RULE.code).map(|it| it.message)
}

/// The cause of `found`, if the file is of another kind. One that parses never is.
pub(crate) fn recognize(document: &Document, found: &[Diagnostic]) -> Option<Diagnostic> {
    let has = |rule: crate::Rule| found.iter().any(|it| it.code == rule.code);
    let errors = Errors { syntax: has(grammar::SYNTAX), redefinition: has(grammar::REDEFINITION) };
    (errors.syntax || errors.redefinition).then(|| by_head(&document.head(), errors))?
}

/// The kinds of error that the file has when it is read as one module.
#[derive(Clone, Copy)]
struct Errors {
    syntax: bool,
    redefinition: bool,
}

fn by_head(text: &str, errors: Errors) -> Option<Diagnostic> {
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    if let Some(message) = binary_kind(head) {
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
            Some(_) if line.starts_with(';') && !errors.redefinition => None,
            None if errors.syntax && !has_ir => text_kind(line),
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
    } else if head.chars().take(4).any(|it| it == '\0')
        || head.starts_with("\u{fffd}\u{fffd}") && head.contains('\0')
    {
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
