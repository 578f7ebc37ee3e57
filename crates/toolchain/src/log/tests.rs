use std::io::{self, BufReader, Read};

use super::*;

/// A line for each entry, or the refusal. The result must not depend on the size of the reads.
fn entries(log: &str) -> Result<Vec<String>, String> {
    let [whole, bytewise] = [log.len().max(1), 1].map(|capacity| {
        let mut seen = Vec::new();
        let mut visit = |entry: LogEntry<'_>| {
            seen.push(match entry {
                LogEntry::Dump(Banner { when, pass, unit }, dumped) => {
                    format!("{when:?} {pass} {unit:?} {dumped:?}")
                }
                LogEntry::Crash(it) => format!("Crash {:?} {:?}", it.pass, it.function),
            });
            Ok(())
        };
        let log = BufReader::with_capacity(capacity, log.as_bytes());
        read_log(log, &|_| Ok(()), &mut visit).map(|()| seen).map_err(|it| it.to_string())
    });
    assert_eq!(whole, bytewise);
    whole
}

#[test]
fn banners_of_each_kind_are_told_apart() {
    for (banner, expected) in [
        ("*** IR Dump At Start ***", "Start  Wider"),
        ("; *** IR Dump Before 2-GVNPass on a b ***", r#"Before GVNPass Function(Some("a b"))"#),
        ("*** IR Dump After GVNPass on  ***", "After GVNPass Function(None)"),
        ("*** IR Dump After InlinerPass on (f, g) ***", "After InlinerPass Wider"),
        ("*** IR Dump After LICMPass on header ***", "After LICMPass Function(None)"),
        (
            "; *** IR Dump After LICMPass on loop %l in function f (invalidated) ***",
            r#"After LICMPass Function(Some("f"))"#,
        ),
        (
            "*** IR Dump After SROAPass on f omitted because no change ***",
            r#"Unchanged SROAPass Function(Some("f"))"#,
        ),
        ("*** IR Dump After IPSCCPPass on [module] filtered out ***", "Hidden IPSCCPPass Wider"),
        ("*** IR Pass LoopDeletionPass invalidated ***", "Hidden LoopDeletionPass Function(None)"),
        (
            "*** IR Dump After Promote Memory *** (function: f)",
            r#"After Promote Memory Function(Some("f"))"#,
        ),
    ] {
        assert_eq!(entries(banner), Ok(vec![format!("{expected} Nothing")]));
    }
    assert_eq!(entries("*** IR Pass PassManager<Function> on f ignored ***"), Ok(Vec::new()));
    assert_eq!(entries("*** IR Pass PassManager<Loop> invalidated ***"), Ok(Vec::new()));
}

#[test]
fn machine_code_is_told_from_ir() {
    for banner in [
        "# *** IR Dump After Finalize ISel (finalize-isel) ***:",
        "*** IR Dump After Finalize ISel (finalize-isel) on f ***",
        "; *** IR Dump After FinalizeISelPass on f ***",
    ] {
        let seen = entries(&format!("{banner}\n# Machine code for function f\nbb.0:\n")).unwrap();
        assert!(matches!(&*seen, [only] if only.ends_with("MachineCode MachineCode")), "{seen:?}");
    }
}

#[test]
fn a_dump_ends_with_its_ir() {
    const MODULE: &str = "; ModuleID = 'a'\n@s = constant [12 x i8] c\"*** IR Dump \"\n\
        define void @f() {\n\"a b\":\n  br label %b\n\nb:  ; preds = %\"a b\"\n  ret void\n}\n";
    let expected = Ok(vec![format!("Start  Wider {:?}", Dumped::Module(MODULE))]);
    for rest in
        ["", "\n\n", "a.c:1:1: warning: x\n    1 | *** IR Dump \n@a = global i8 0\n", MODULE]
    {
        let log = format!("\u{feff}*** IR Dump At Start ***\n{MODULE}{rest}");
        assert_eq!(entries(&log), expected, "{rest}");
        for space in ["\u{a0}", "\u{202f}"] {
            assert_eq!(entries(&log.replace(' ', space)), expected, "{rest}");
        }
        for line_end in ["\r\n", "\r", "\x1b[0m\n"] {
            assert_eq!(entries(log.replace('\n', line_end).trim_end()), expected, "{rest}");
        }
    }
    for gap in ["", "\n (loop: %b)\n"] {
        assert_eq!(entries(&format!("*** IR Dump At Start ***{gap}{MODULE}")), expected);
    }
}

#[test]
fn a_crash_is_found_wherever_it_interrupts() {
    let start = "*** IR Dump After APass on f ***\ndefine void @f() {\n  re";
    let named =
        "PLEASE submit a bug report\nStack dump:\n1.\tRunning pass \"gvn\" on function \"f\"\n";
    let frames = "\nStack dump:\n\
        #1 0x000001 llvm::LoopAnalysis::run(llvm::Function&, llvm::AnalysisManager<llvm::Function>&)\n\
        #2 0x000002 llvm::GVNPass::run(llvm::Function&, llvm::AnalysisManager<llvm::Function>&)\n";
    for (report, crash) in [
        (named.into(), r#"Crash Some("gvn") Some("f")"#),
        (named.to_owned() + &"#3 0x000003 deep\n".repeat(10_000), r#"Crash Some("gvn") Some("f")"#),
        (frames.into(), r#"Crash Some("GVNPass") None"#),
        ("\nerror: rustc interrupted by SIGSEGV, printing backtrace\n".into(), "Crash None None"),
    ] {
        let seen = entries(&format!("{start}{report}*** IR Dump At Start ***\n")).unwrap();
        assert_eq!(seen[..2], [r#"After APass Function(Some("f")) Nothing"#, crash]);
    }
    assert_eq!(entries("a.c:1: warning\n    1 | puts(\"Stack dump:\");\n"), Ok(Vec::new()));
}

#[test]
fn diffs_and_mixed_dumps_are_refused() {
    let banner = "*** IR Dump After APass on f ***";
    for rest in
        [" \n-  %3 = alloca ptr", " entry:", "\x1b[31m-  ret", "\n*** IR for function f ***"]
    {
        let refusal = entries(&format!("{banner}\n{rest}\n")).unwrap_err();
        assert!(refusal.contains("-print-changed=diff"), "{refusal}");
    }
    for start in ["*** IR Dump After ", "define void @f() {\n", "define void @f() {\n  re", "@a = "]
    {
        let refusal = entries(&format!("{banner}\n{start}{banner}\n")).unwrap_err();
        assert!(refusal.contains("codegen-units=1"), "{refusal}");
    }
}

#[test]
fn a_dump_past_the_limit_is_refused() {
    let endless = b"*** IR Dump At Start ***\n@a = ".chain(io::repeat(b'a'));
    let log = BufReader::with_capacity(1 << 20, endless);
    let refusal = read_log(log, &|_| Ok(()), &mut |_| Ok(())).unwrap_err();
    assert!(refusal.to_string().contains("512 MiB"), "{refusal}");
}

#[test]
fn a_saved_dump_is_no_log() {
    let dump = "; *** IR Dump After GVNPass on f ***\n@a = global i8 0\n";
    assert!(!is_log(dump) && is_log(&dump.repeat(2)) && is_log(&dump[2..]));
    for (old, new) in [(" ", "\u{a0}"), ("\n", "\r"), ("; ", "\x1b[1m; ")] {
        assert!(is_log(&dump.repeat(2).replace(old, new)), "{new:?}");
    }
}
