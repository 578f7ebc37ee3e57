use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::*;

fn read(log: &str, function: Option<&str>, cancel: bool) -> Result<Log, Error> {
    let limits = Limits { timeout: Duration::from_secs(60), cancel: &AtomicBool::new(cancel) };
    steps_in_log(log.as_bytes(), &LogRequest { function, opt: None, limits, progress: &|_| {} })
}

/// The log of these banners and dumps.
fn log(dumps: &[(&str, &str)]) -> String {
    dumps.iter().flat_map(|(banner, dump)| ["*** IR ", banner, " ***\n", dump]).collect()
}

/// Each step's title and codes, and the summary.
fn steps(dumps: &[(&str, &str)]) -> (Vec<String>, String) {
    let log = read(&log(dumps), None, false).unwrap();
    let step = |step: &LogStep| format!("{} {}", step.title(), crate::codes(&step.findings));
    (log.steps.iter().map(|it| step(it).trim_end().into()).collect(), log.summary())
}

fn function(name: &str, instruction: &str) -> String {
    format!("define i8 @{name}(i8 noundef %x) {{\n  %y = {instruction}\n  ret i8 %y\n}}\n")
}

fn module(f: &str, g: &str) -> String {
    format!("; ModuleID = 'a'\n\n{}\n{}", function("f", f), function("g", g))
}

const MUL: &str = "mul i8 %x, 2";
const SHL: &str = "shl i8 %x, 1";
const WRONG: &str = "shl i8 %x, 2";

#[test]
fn the_wrong_step_is_blamed_and_its_texts_are_kept() {
    let dumps = [
        ("Dump At Start", &*module(MUL, MUL)),
        ("Dump After A on f", &module(SHL, MUL)),
        ("Dump After B on f omitted because no change", ""),
        ("Dump After B on g", &module(SHL, WRONG)),
    ];
    let (titles, summary) = steps(&dumps);
    assert_eq!(titles, ["A on @f", "B on @g behavior-changed"]);
    assert_eq!(
        summary,
        "3 passes ran (log), of which 1 changed nothing; step 2, B on @g, is the first with a finding: behavior-changed"
    );
    let only = read(&log(&dumps), Some("@g"), false).unwrap();
    let Excerpt { before, after, .. } = only.step(0).unwrap().change;
    assert_eq!((only.steps.len(), before, after), (1, function("g", MUL), function("g", WRONG)));
    assert_eq!(only.input(0), Ok(Some(module(SHL, MUL))));
    assert!(matches!(read(&log(&dumps), Some("h"), false), Err(Error::Refused(_))));
    assert!(matches!(read(&log(&dumps), None, true), Err(Error::Cancelled)));
}

#[test]
fn a_dump_before_a_pass_shows_what_the_last_one_on_that_function_did() {
    let (titles, summary) = steps(&[
        ("Dump Before A on f", &function("f", MUL)),
        ("Dump Before B on g", &function("g", MUL)),
        ("Dump Before C on f", &function("f", WRONG)),
    ]);
    assert_eq!(titles, ["A on @f behavior-changed"]);
    assert!(summary.contains("does not show what B, C did"), "{summary}");
}

#[test]
fn the_first_dump_after_a_pass_lacks_its_input() {
    let (titles, summary) = steps(&[("Dump After A on f", &module(WRONG, MUL))]);
    let expected = "0 changed nothing; no finding; the log does not show what A did";
    assert!(titles.is_empty() && summary.contains(expected), "{summary}");
    let (titles, _) = steps(&[("Dump After A on f", &module("add i8 %y, 1", MUL))]);
    assert_eq!(titles, ["A on @f dominance"]);
}

#[test]
fn a_log_of_one_pass_does_not_vouch_for_its_blame() {
    let dumps = [MUL, MUL, WRONG].map(|it| module(it, MUL));
    let (_, summary) = steps(&dumps.each_ref().map(|it| ("Dump After A on f", &**it)));
    assert!(summary.contains("includes any pass that the log leaves out"), "{summary}");
}

#[test]
fn a_function_alone_is_judged_only_if_all_that_it_uses_is_known() {
    let start = "; ModuleID = 'a'\n@v = global i8 0\ndeclare i8 @pure(i8) #0\n";
    let rest = "attributes #0 = { nounwind }\n!0 = !{i8 0, i8 1}\n";
    for (old, new, is_judged) in [
        ("call i8 @pure(i8 1)", "call i8 @pure(i8 2)", true),
        ("call i8 @pure(i8 1) #0", "call i8 @pure(i8 2) #0", false),
        ("call i8 @pure(i8 1), !range !0", "call i8 @pure(i8 2), !range !0", false),
        ("load i8, ptr @v", "add i8 0, 0", false),
    ] {
        let (titles, summary) = steps(&[
            ("Dump At Start", &[start, &function("f", old), rest].concat()),
            ("Dump After A on f", &function("f", new)),
        ]);
        assert_eq!(titles, [if is_judged { "A on @f behavior-changed" } else { "A on @f" }]);
        assert_eq!(summary.contains("for lack of -print-module-scope"), !is_judged, "{summary}");
    }
}

#[test]
fn a_pass_without_a_dump_shares_the_next_step_on_its_function() {
    let (titles, _) = steps(&[
        ("Dump At Start", &module(MUL, MUL)),
        ("Dump After LICMPass on loop %l in function f", "\n; Preheader:\nl:\n  br label %l\n"),
        ("Dump After A on g", &function("g", SHL)),
        ("Pass LoopDeletionPass invalidated", ""),
        ("Dump After B on f", &function("f", SHL)),
        ("Dump After C on g", &function("g", MUL)),
    ]);
    assert_eq!(titles, ["A on @g", "LICMPass or B on @f", "LoopDeletionPass or C on @g"]);
}

#[test]
fn a_pass_is_not_blamed_for_another_function() {
    let (titles, summary) = steps(&[
        ("Dump After A on f", &module(MUL, MUL)),
        ("Dump After B on f", &module(MUL, WRONG)),
    ]);
    assert_eq!(titles, ["a pass that the log omits on @g behavior-changed"]);
    assert!(summary.ends_with("-print-changed leaves out none"), "{summary}");
}

#[test]
fn dumps_before_one_pass_and_after_another_are_no_pair() {
    let (titles, summary) = steps(&[
        ("Dump Before A on f", &module(MUL, MUL)),
        ("Dump After B on f", &module(WRONG, MUL)),
        ("Dump Before A on g", &module(WRONG, SHL)),
    ]);
    assert_eq!(titles, ["A or B on @f behavior-changed"]);
    assert!(summary.contains("belong to no pass") && summary.contains("leaves out"), "{summary}");
}

#[test]
fn a_callee_of_the_followed_function_has_a_step_for_a_finding() {
    let with = |f| module(f, "call i8 @f(i8 %x)");
    let dumps = [
        ("Dump At Start", &*with(MUL)),
        ("Dump After A on f", &with(SHL)),
        ("Dump After B on f", &with(WRONG)),
    ];
    let log = read(&log(&dumps), Some("g"), false).unwrap();
    assert_eq!(log.steps.iter().map(LogStep::title).collect::<Vec<_>>(), ["B on @f"]);
}

#[test]
fn a_pipeline_that_may_start_over_is_not_judged_without_its_module() {
    let [one, other] = [MUL, WRONG].map(|it| function("f", it));
    let (titles, summary) = steps(&[("Dump After A on f", &one), ("Dump After A on f", &other)]);
    assert!(titles == ["A on @f"] && summary.contains("1 step not judged"), "{summary}");
}

#[test]
fn another_compilation_is_no_step() {
    let other = module(WRONG, MUL);
    for next in [
        ("Dump At Start", &*other),
        ("Dump After Annotation2MetadataPass on [module]", &other),
        ("Dump After A on f", &other.replace("'a'", "'b'")),
    ] {
        assert_eq!(steps(&[("Dump At Start", &module(MUL, MUL)), next]).0, [""; 0]);
    }
}

#[test]
fn numbers_of_metadata_stand_for_their_content() {
    let with = |id: u32, end: u32| {
        let load = format!("load i8, ptr @v, !range !{id}");
        format!("{}@v = global i8 0\n!{id} = !{{i8 0, i8 {end}}}\n", module(&load, MUL))
    };
    let (titles, _) = steps(&[
        ("Dump At Start", &with(0, 4)),
        ("Dump After A on f", &with(1, 4)),
        ("Dump After B on f", &with(1, 8)),
    ]);
    assert_eq!(titles, ["B on @f"]);
}

#[test]
fn instrumentation_must_only_be_valid() {
    let (titles, _) = steps(&[
        ("Dump At Start", &module(MUL, MUL)),
        ("Dump After AddressSanitizerPass on [module]", &module(WRONG, MUL)),
        ("Dump After Insert stack protectors (stack-protector)", &module("add i8 %z, 1", MUL)),
    ]);
    assert_eq!(titles, ["AddressSanitizerPass on @f", "stack-protector on @f undefined-name"]);
}

#[test]
fn a_log_cut_at_any_byte_blames_nothing() {
    let with = |f| {
        let rest =
            "declare void @h() #0\n\nattributes #0 = { nounwind }\n\n!n = !{!0}\n!0 = !{i8 12}\n";
        module(f, "call i8 @f(i8 %x)").replacen("\n\n", "\n@v = global i8 10, align 16\n", 1) + rest
    };
    let whole = log(&[("Dump At Start", &with(MUL)), ("Dump After A on [module]", &with(SHL))]);
    for end in whole.rfind("***").unwrap()..whole.len() {
        let log = read(&whole[..end], None, false).unwrap();
        assert_eq!(log.blamed(), None, "{}", &whole[..end]);
    }
}

#[test]
fn a_crash_is_blamed_on_the_pass_that_had_started() {
    let dump = module(MUL, MUL) + "Segmentation fault (core dumped)\n";
    let log = read(&log(&[("Dump Before A on g", &dump)]), None, false).unwrap();
    assert_eq!((log.blamed(), log.steps[0].title()), (Some(0), "A on @g".into()));
    assert_eq!(log.step(0).unwrap().change.before, function("g", MUL));
    assert_eq!(log.input(0), Ok(Some(module(MUL, MUL))));
}
