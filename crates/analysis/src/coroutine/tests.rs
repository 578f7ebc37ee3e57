//! Each test gives the body of a coroutine, and expects what becomes of its values.

use std::fmt::Write;

use db::Document;
use expect_test::{Expect, expect};
use ir::{Function, Inst, Module, Value};

use super::{Content, Coroutine, InFrame, NoFrame, OnStack, Place};

/// `BEGIN` and `SUSPEND` in `body` stand for the intrinsics.
fn with_function<T>(head: &str, body: &str, inspect: impl FnOnce(&Function, &Module) -> T) -> T {
    let begin = "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
        %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)";
    let body = body.replace("BEGIN", begin);
    let body = body.replace("SUSPEND", "call i8 @llvm.coro.suspend(token none, i1 false)");
    let document = Document::new(format!(
        "{head}
        declare void @keep(ptr)
        declare void @peek(ptr nocapture)
        declare void @use(i32)
        declare i32 @next()
        define void @f(ptr %memory, ptr %slot, i1 %c) presplitcoroutine {{{body}
          ret void
        }}"
    ));
    let parsed = document.parse(document.functions().next().unwrap());
    assert!(parsed.errors.is_empty(), "{:?}", parsed.errors);
    inspect(parsed.function().unwrap(), document.module())
}

fn describe(function: &Function, place: Place) -> String {
    let opcode = |inst: Inst| function[inst].opcode;
    match place {
        Place::Frame(InFrame::Used(need)) => format!("frame, used by {}", opcode(need.user)),
        Place::Frame(InFrame::Escapes { at }) => format!("frame, escapes in {}", opcode(at)),
        Place::Frame(InFrame::EndsLate { escape: None, .. }) => "frame, ends late".into(),
        Place::Frame(InFrame::EndsLate { .. }) => "frame, ends late and escapes".into(),
        Place::Frame(InFrame::NeverEnds { .. }) => "frame, never ends".into(),
        Place::Frame(InFrame::Restarts { .. }) => "frame, restarts".into(),
        Place::Frame(other) => format!("frame, {other:?}"),
        Place::Stack(OnStack::Overlooked { at }) => format!("overlooked at {}", opcode(at)),
        Place::Stack(other) => format!("stack, {other:?}"),
        Place::Recomputed(_) => "recomputed".into(),
    }
}

/// Where LLVM puts each value that has a place, and where the sound analysis does if that differs.
#[track_caller]
fn check_places(body: &str, expected: Expect) {
    expected.assert_eq(&with_function("", body, |function, module| {
        let both = [Coroutine::compute, Coroutine::compute_sound].map(|it| it(function, module));
        let [llvm, sound] = both.map(Option::unwrap);
        let mut shown = String::new();
        for value in function.locals() {
            let Some(place) = llvm.place(value) else { continue };
            let other = sound.place(value).filter(|&other| other != place);
            let other = other.map(|it| format!("; soundly {}", describe(function, it)));
            let (name, place) = (function.local(value), describe(function, place));
            _ = writeln!(shown, "{name}: {place}{}", other.unwrap_or_default());
        }
        shown
    }));
}

fn layout(head: &str, body: &str) -> Result<String, NoFrame> {
    with_function(head, body, |function, module| {
        let frame = Coroutine::compute(function, module).unwrap().frame(function, module)?;
        let slots = frame.slots.iter().map(|slot| match slot.content {
            Content::Value(value) => format!("{} {}", slot.offset, function.local(value)),
            own => format!("{} {own:?}", slot.offset),
        });
        Ok(format!("{} bytes: {}", frame.size, slots.collect::<Vec<_>>().join(", ")))
    })
}

#[test]
fn a_value_is_spilled_or_computed_again() {
    check_places(
        "
        BEGIN
        %brief = call i32 @next()
        %base = call i32 @next()
        %sum = add i32 %base, 1
        call void @use(i32 %brief)
        SUSPEND
        %late = call i32 @next()
        call void @use(i32 %sum)
        call void @use(i32 %late)",
        expect![[r#"
            %base: frame, used by call
            %sum: recomputed
        "#]],
    );
}

#[test]
fn a_back_edge_crosses_a_suspend_only_for_what_is_defined_outside_the_loop() {
    check_places(
        "
        BEGIN
        %outer = call i32 @next()
        br label %loop
        loop:
        %inner = call i32 @next()
        call void @use(i32 %outer)
        call void @use(i32 %inner)
        SUSPEND
        br i1 %c, label %loop, label %done
        done:",
        expect![[r#"
            %c: frame, used by br
            %outer: frame, used by call
        "#]],
    );
}

#[test]
fn a_use_in_dead_code_costs_no_slot() {
    check_places(
        "
        BEGIN
        %dead = call i32 @next()
        %live = call i32 @next()
        SUSPEND
        br i1 false, label %never, label %always
        never:
        call void @use(i32 %dead)
        unreachable
        always:
        call void @use(i32 %live)",
        expect![[r#"
            %live: frame, used by call
        "#]],
    );
}

#[test]
fn without_lifetime_markers_uses_and_escapes_decide() {
    check_places(
        "
        %both = alloca i32
        %kept = alloca i32
        %peeked = alloca i32
        %reloaded = alloca i32
        %holder = alloca ptr
        BEGIN
        store i32 1, ptr %both
        call void @keep(ptr %kept)
        call void @peek(ptr %peeked)
        store ptr %reloaded, ptr %holder
        SUSPEND
        store i32 2, ptr %both
        %again = load ptr, ptr %holder
        store i32 3, ptr %again",
        expect![[r#"
            %both: frame, used by store
            %kept: frame, escapes in call
            %peeked: stack, NotUsedAcross
            %reloaded: frame, used by store
            %holder: frame, used by load
        "#]],
    );
}

#[test]
fn lifetime_markers_decide_where_there_are_any() {
    check_places(
        "
        %short = alloca i32
        %late = alloca i32
        %handed = alloca i32
        %endless = alloca i32
        %sunk = alloca i32
        BEGIN
        call void @llvm.lifetime.start.p0(ptr %short)
        call void @llvm.lifetime.start.p0(ptr %late)
        call void @llvm.lifetime.start.p0(ptr %handed)
        call void @llvm.lifetime.start.p0(ptr %endless)
        call void @llvm.lifetime.start.p0(ptr %sunk)
        call void @keep(ptr %short)
        call void @peek(ptr %late)
        call void @keep(ptr %handed)
        call void @peek(ptr %endless)
        call void @llvm.lifetime.end.p0(ptr %short)
        SUSPEND
        call void @peek(ptr %sunk)
        call void @llvm.lifetime.end.p0(ptr %late)
        call void @llvm.lifetime.end.p0(ptr %handed)
        call void @llvm.lifetime.end.p0(ptr %sunk)",
        expect![[r#"
            %short: stack, ShortLifetime
            %late: frame, ends late
            %handed: frame, ends late and escapes
            %endless: frame, never ends
            %sunk: stack, StartMoves
        "#]],
    );
}

#[test]
fn a_use_that_is_not_understood_is_an_escape() {
    check_places(
        r#"
        %exchanged = alloca i32
        %swapped = alloca i32
        %frozen = alloca i32
        %member = alloca i32
        %lane = alloca i32
        %bundled = alloca i32
        %punned = alloca i32
        %holder = alloca ptr
        BEGIN
        cmpxchg ptr %slot, ptr null, ptr %exchanged seq_cst seq_cst
        atomicrmw xchg ptr %slot, ptr %swapped seq_cst
        %thawed = freeze ptr %frozen
        call void @keep(ptr %thawed)
        %pair = insertvalue { ptr, i32 } poison, ptr %member, 0
        %first = extractvalue { ptr, i32 } %pair, 0
        %lanes = insertelement <2 x ptr> poison, ptr %lane, i32 0
        %low = extractelement <2 x ptr> %lanes, i32 0
        call void @keep(ptr %low)
        call void @use(i32 0) [ "deopt"(ptr %bundled) ]
        store ptr %punned, ptr %holder
        %bits = load i64, ptr %holder
        %tagged = or i64 %bits, 1
        store i64 %tagged, ptr %slot
        SUSPEND
        store i32 1, ptr %first"#,
        expect![[r#"
            %exchanged: overlooked at cmpxchg; soundly frame, escapes in cmpxchg
            %swapped: overlooked at atomicrmw; soundly frame, escapes in atomicrmw
            %frozen: overlooked at freeze; soundly frame, escapes in call
            %member: overlooked at extractvalue; soundly frame, used by store
            %lane: overlooked at extractelement; soundly frame, escapes in call
            %bundled: overlooked at call; soundly frame, escapes in call
            %punned: overlooked at or; soundly frame, escapes in or
            %holder: stack, NotUsedAcross
            %first: frame, used by store
        "#]],
    );
}

#[test]
fn a_harmless_use_is_no_escape() {
    check_places(
        r#"
        %counter = alloca i32
        %compared = alloca i32
        %frozen = alloca i32
        %member = alloca i32
        BEGIN
        atomicrmw add ptr %counter, i32 1 seq_cst
        cmpxchg ptr %slot, ptr %compared, ptr null seq_cst seq_cst
        icmp eq ptr %compared, null
        call void @llvm.assume(i1 true) [ "align"(ptr %compared, i64 4) ]
        %thawed = freeze ptr %frozen
        store i32 1, ptr %thawed
        %pair = insertvalue { ptr, i32 } zeroinitializer, ptr %member, 0
        %number = extractvalue { ptr, i32 } %pair, 1
        %next = add i32 %number, 1
        SUSPEND"#,
        expect![[r#"
            %counter: stack, NotUsedAcross
            %compared: stack, NotUsedAcross
            %frozen: stack, NotUsedAcross
            %member: stack, NotUsedAcross
        "#]],
    );
}

#[test]
fn an_early_pointer_has_an_offset_only_if_every_path_agrees() {
    let body = "
        %buffer = alloca [64 x i8]
        %a = getelementptr i8, ptr %buffer, i64 8
        %b = getelementptr i8, ptr %buffer, i64 16
        %either = select i1 %c, ptr %a, ptr %b
        %beyond = getelementptr i8, ptr %either, i64 1
        BEGIN
        call void @keep(ptr %a)
        call void @keep(ptr %beyond)
        SUSPEND";
    with_function("", body, |function, module| {
        let coroutine = Coroutine::compute(function, module).unwrap();
        let aliases = coroutine.early_aliases(function, coroutine.kept()[0]).into_iter();
        let aliases: Vec<_> = aliases.map(|it| (function.text_name(it.value), it.offset)).collect();
        assert_eq!(aliases, [(Some("a"), Some(8)), (Some("beyond"), None)]);
    });
}

#[test]
fn each_suspend_keeps_only_what_is_needed_after_it() {
    let body = "
        BEGIN
        %first = call i32 @next()
        %both = call i32 @next()
        SUSPEND
        call void @use(i32 %first)
        %second = call i32 @next()
        SUSPEND
        call void @use(i32 %both)
        call void @use(i32 %second)";
    with_function("", body, |function, module| {
        let coroutine = Coroutine::compute(function, module).unwrap();
        let name = |(value, _): (Value, _)| function.text_name(value).unwrap();
        let across = |inst| Vec::from_iter(coroutine.across(function, inst).into_iter().map(name));
        let kept: Vec<_> = coroutine.shape.suspends.iter().map(|it| across(it.inst)).collect();
        assert_eq!(kept, [["first", "both"], ["both", "second"]]);
    });
}

#[test]
fn small_slots_fill_the_gaps_before_aligned_ones() {
    let body = "
        %wide = alloca i64, align 32
        %narrow = alloca i16
        BEGIN
        call void @keep(ptr %wide)
        call void @keep(ptr %narrow)
        SUSPEND";
    let with_triple = |triple: &str| layout(&format!("target triple = \"{triple}\""), body);
    assert_eq!(
        with_triple("x86_64-linux-gnu").unwrap(),
        "64 bytes: 0 Resume, 8 Destroy, 16 %narrow, 18 Index, 32 %wide"
    );
    assert_eq!(
        with_triple("i686-linux-gnu").unwrap(),
        "64 bytes: 0 Resume, 4 Destroy, 8 %narrow, 10 Index, 32 %wide"
    );
    assert_eq!(with_triple("abacus-unknown-none"), Err(NoFrame::UnknownTarget));
}

#[test]
fn a_dynamic_alloca_across_a_suspend_leaves_no_layout() {
    let body = "
        BEGIN
        %count = call i32 @next()
        %array = alloca i8, i32 %count
        call void @keep(ptr %array)
        SUSPEND";
    assert!(matches!(layout("", body), Err(NoFrame::Unsized(_))));
}
