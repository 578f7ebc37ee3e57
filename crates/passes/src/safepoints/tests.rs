use expect_test::{Expect, expect};

use super::PASS;
use crate::fixture::{apply, declined};

const POLL: &str = "declare void @collect()
define void @gc.safepoint_poll() {
  call void @collect()
  ret void
}
";

/// `@f` with the given body, where `gcptr` stands for a GC pointer's type.
fn module(parameters: &str, body: &str) -> String {
    let module = format!(
        "declare void @pause()
declare i32 @work()
declare i32 @format(...)
declare void @leaf() \"gc-leaf-function\"
declare void @llvm.donothing()
declare i32 @personality(...)
define void @f({parameters}) gc \"statepoint-example\" personality ptr @personality {{
{}
}}
",
        body.trim_matches('\n')
    );
    module.replace("gcptr", "ptr addrspace(1)")
}

/// Shows the new body without what every statepoint repeats.
#[track_caller]
fn check(parameters: &str, body: &str, expected: Expect) {
    let mut output = apply(&PASS, &module(parameters, body));
    for (long, short) in [
        ("ptr addrspace(1)", "gcptr"),
        ("token (i64, i32, ptr, i32, i32, ...) ", ""),
        ("i64 2882400000, i32 0, ", ""),
        (", i32 0, i32 0, i32 0, i32 0", ""),
        ("llvm.experimental.gc.", ""),
    ] {
        output = output.replace(long, short);
    }
    let body = output.split_once("@personality {\n").unwrap().1;
    let lines = body[..=body.find("\n}").unwrap()].split_inclusive('\n');
    expected.assert_eq(&lines.map(|line| line.trim_start_matches(' ')).collect::<String>());
}

#[test]
fn an_invoke_gets_destinations_of_its_own() {
    check(
        "gcptr %object",
        "
first:
  %a = invoke i32 @work() to label %second unwind label %thrown
second:
  %b = phi i32 [ %a, %first ], [ %c, %second ]
  ; CHECK: the second call
  %c = invoke i32 @work() to label %second unwind label %thrown
thrown:
  %last = phi i32 [ 0, %first ], [ %b, %second ]
  %pad = landingpad token cleanup
  store i32 %last, gcptr %object
  ret void",
        expect![[r#"
            first:
            %statepoint = invoke @statepoint.p0(ptr elementtype(i32 ()) @work) [ "gc-live"(gcptr %object) ]
            to label %first.normal unwind label %first.unwind

            first.unwind:
            %pad.own = landingpad token cleanup
            %object.relocated = call coldcc gcptr @relocate.p1(token %pad.own, i32 0, i32 0)
            br label %thrown

            first.normal:
            %a = call i32 @result.i32(token %statepoint)
            %object.relocated1 = call coldcc gcptr @relocate.p1(token %statepoint, i32 0, i32 0)
            br label %second
            second:
            %b = phi i32 [ %a, %first.normal ], [ %c, %second.normal ]
            %object.current = phi gcptr [ %object.relocated1, %first.normal ], [ %object.relocated2, %second.normal ]
            ; CHECK: the second call
            %statepoint1 = invoke @statepoint.p0(ptr elementtype(i32 ()) @work) [ "gc-live"(gcptr %object.current) ]
            to label %second.normal unwind label %second.unwind

            second.normal:
            %c = call i32 @result.i32(token %statepoint1)
            %object.relocated2 = call coldcc gcptr @relocate.p1(token %statepoint1, i32 0, i32 0)
            br label %second

            second.unwind:
            %pad.own1 = landingpad token cleanup
            %object.relocated3 = call coldcc gcptr @relocate.p1(token %pad.own1, i32 0, i32 0)
            br label %thrown
            thrown:
            %last = phi i32 [ 0, %first.unwind ], [ %b, %second.unwind ]
            %object.current1 = phi gcptr [ %object.relocated, %first.unwind ], [ %object.relocated3, %second.unwind ]
            store i32 %last, gcptr %object.current1
            ret void
        "#]],
    );
}

#[test]
fn a_choice_between_objects_gets_a_choice_between_their_bases() {
    check(
        "gcptr %a, gcptr %b, i1 %c",
        "
  %field = getelementptr i8, gcptr %a, i64 8
  %chosen = select i1 %c, gcptr %field, gcptr %b
  call void @pause()
  store i8 0, gcptr %chosen
  ret void",
        expect![[r#"
              %field = getelementptr i8, gcptr %a, i64 8
              %chosen.base = select i1 %c, gcptr %a, gcptr %b
              %chosen = select i1 %c, gcptr %field, gcptr %b
              %statepoint = call @statepoint.p0(ptr elementtype(void ()) @pause) [ "gc-live"(gcptr %chosen.base, gcptr %chosen) ]
              %chosen.base.relocated = call coldcc gcptr @relocate.p1(token %statepoint, i32 0, i32 0)
              %chosen.relocated = call coldcc gcptr @relocate.p1(token %statepoint, i32 0, i32 1)
              store i8 0, gcptr %chosen.relocated
              ret void
        "#]],
    );
}

#[test]
fn leaves_intrinsics_and_assembly_stay_calls() {
    let body = "  call void @leaf()
  call void @pause() \"gc-leaf-function\"
  call void @llvm.donothing()
  call void asm \"nop\", \"\"()
  ret void";
    assert_eq!(apply(&PASS, &module("", body)), module("", body));
}

#[test]
fn promises_that_a_collection_breaks_are_dropped() {
    let module = "declare void @pause()
define void @f(ptr addrspace(1) noalias nonnull %p, ptr noalias %q) #0 gc \"coreclr\" {
  call void @pause()
  ret void
}
attributes #0 = { nofree nounwind alignstack=16 }";
    let output = apply(&PASS, module);
    assert!(output.contains("@f(ptr addrspace(1) nonnull %p, ptr noalias %q) #1 gc"), "{output}");
    assert!(
        output.ends_with("alignstack=16 }\nattributes #1 = { nounwind alignstack=16 }"),
        "{output}"
    );
}

#[test]
fn only_a_long_loop_that_may_not_call_polls() {
    for (ty, goes_on, work, polls) in [
        ("i64", "ult i64 %next, %n", "", 2),
        ("i64", "ult i64 %next, 8589934592", "", 2),
        ("i32", "ule i32 %next, %n", "", 2),
        ("i64", "ult i64 %next, %n", "call void @leaf()", 2),
        ("i64", "ult i64 %next, %n", "call void @pause()", 1),
        ("i64", "ult i64 %next, 1000", "", 1),
        ("i32", "slt i32 %next, %n", "", 1),
    ] {
        let body = format!(
            "top:
  br label %loop
loop:
  %i = phi {ty} [ 0, %top ], [ %next, %loop ]
  {work}
  %next = add {ty} %i, 1
  %more = icmp {goes_on}
  br i1 %more, label %loop, label %exit
exit:
  ret void"
        );
        let output = apply(&PASS, &(module(&format!("{ty} %n"), &body) + POLL));
        assert_eq!(output.matches(") @collect,").count(), polls, "{output}");
        assert_eq!(apply(&PASS, &output), output);
    }
}

#[test]
fn obstacles_are_named() {
    let bodies = [
        "%cell = alloca i8, addrspace(1)\ncall void @pause()\nstore i8 0, gcptr %cell\nret void",
        "%pair = insertvalue { gcptr } poison, gcptr %p, 0\ncall void @pause()
         store { gcptr } %pair, ptr null\nret void",
        "musttail call void @f(gcptr %p)\nret void",
        "%n = call i32 (...) @format()\nret void",
        "call void @pause() [ \"mine\"() ]\nret void",
        "invoke void @pause() to label %fine unwind label %thrown\nfine:\nret void
         thrown:\n%pad = landingpad { ptr, i32 } cleanup\nstore i8 0, gcptr %p\nret void",
        "invoke void @pause() to label %fine unwind label %thrown\nfine:\nret void
         thrown:\n%pad = cleanuppad within none []\nstore i8 0, gcptr %p\nunreachable",
    ];
    let reasons = bodies.map(|body| declined(&PASS, &module("gcptr %p", body)));
    expect![[r#"
        %cell = alloca i8, addrspace(1): `%cell` is live across a safepoint, and an `alloca` in the GC address space is no object that the collector can move
        call void @pause(): `%pair` is live across this call, and a GC pointer inside an aggregate cannot be relocated
        musttail call void @f(ptr addrspace(1) %p): no statepoint can wrap a `musttail` call
        %n = call i32 (...) @format(): no statepoint can wrap a variadic call that returns a value
        "mine"(): no statepoint can wrap a call with a `"mine"` bundle
        %pad = landingpad { ptr, i32 } cleanup: `%p` is live into this pad, which has type `{ ptr, i32 }`; relocating it takes a `landingpad token` of the invoke's own
        %pad = cleanuppad within none []: `%p` is live into this pad, which is a `cleanuppad`; relocating it takes a `landingpad token` of the invoke's own
    "#]].assert_eq(&reasons.concat());
}

#[test]
fn a_wrong_declaration_of_the_statepoint_is_declined() {
    let module = module("", "call void @pause()\nret void")
        + "declare void @llvm.experimental.gc.statepoint.p0()";
    expect![[r#"
        @f: it needs `@llvm.experimental.gc.statepoint.p0` to be a `token (i64, i32, ptr, i32, i32, ...)`, and the module declares it otherwise
    "#]].assert_eq(&declined(&PASS, &module));
}

mod needs_llvm {
    use test_support::batches;
    use test_support::llvm;
    use test_support::pointer_programs::collected;

    use super::{PASS, apply};

    #[test]
    #[ignore = "needs LLVM"]
    fn random_programs_survive_a_moving_collector() {
        for seeds in batches(30) {
            let module = collected::module(seeds);
            let output = apply(&PASS, &module);
            let found = diagnostics::check(&db::Document::new(output.clone()));
            assert!(found.is_empty(), "{found:#?}");
            let verified = llvm::opt("verify,function(verify<safepoint-ir>)", &output).unwrap();
            let moving = collected::with_moving_collector(&verified);
            assert_eq!(llvm::execute(&moving).unwrap(), llvm::execute(&module).unwrap());
        }
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn typed_pointers_keep_the_form_of_their_statepoints() {
        let function = "declare void @pause()
define i32 @f(i8 addrspace(1)* %object) gc \"statepoint-example\" {
  %field = bitcast i8 addrspace(1)* %object to i32 addrspace(1)*
  call void @pause() [ \"deopt\"(i32 7) ]
  %value = load i32, i32 addrspace(1)* %field
  ret i32 %value
}
";
        let old_statepoint = "
declare token @llvm.experimental.gc.statepoint.p0f_isVoidf(i64, i32, void ()*, i32, i32, ...)
define void @g() gc \"statepoint-example\" {
  call token (i64, i32, void ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_isVoidf(
    i64 0, i32 0, void ()* @pause, i32 0, i32 0, i32 0, i32 0)
  ret void
}
";
        let output = apply(&PASS, function);
        assert!(output.contains("gc.relocate.p1i32"), "{output}");
        llvm::verify(14, &output).unwrap();
        llvm::verify(22, &output).unwrap();
        llvm::verify(9, &apply(&PASS, &(function.to_owned() + old_statepoint))).unwrap();
    }
}
