use expect_test::{Expect, expect};

use super::PASS;
use crate::fixture::apply;

#[track_caller]
fn check(module: &str, expected: Expect) {
    expected.assert_eq(apply(&PASS, module).trim_start());
}

/// Whether the second of two loads of `%a` goes, with `between` between them.
fn is_removed_across(between: &str) -> bool {
    let module = format!(
        "@global = global i32 0
declare void @anything()
declare void @takes(ptr)
declare void @reads(ptr) memory(read)
declare void @old_reads(ptr) readonly
declare void @arguments(ptr) memory(argmem: readwrite)
declare void @hidden() memory(inaccessiblemem: readwrite)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i32 @f(ptr %a, ptr %b, ptr noalias %own, i64 %i) {{
  %slot = alloca i32
  %a.3 = getelementptr i8, ptr %a, i64 3
  %a.4 = getelementptr i8, ptr %a, i64 4
  %a.i = getelementptr i32, ptr %a, i64 %i
  %first = load i32, ptr %a
  {between}
  %second = load i32, ptr %a
  ret i32 %second
}}"
    );
    !apply(&PASS, &module).contains("%second = load")
}

#[test]
fn a_comment_that_quotes_an_old_label_outlives_its_load() {
    let module = "define i32 @f(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p ; see ; <label>:7
  ret i32 %v
}";
    assert!(apply(&PASS, module).contains("\n  ; see ; <label>:7\n  ret i32 1\n"));
}

#[test]
fn a_replaced_operand_stays_apart_from_its_neighbours() {
    let module = "define i32 @f(ptr %p) {
  store i32 7, ptr %p
  %1 = load i32, ptr %p
  %x = add i32%1, %1ret i32 %x
}";
    assert!(apply(&PASS, module).contains("add i32 7, 7 ret i32 %x"));
}

#[test]
fn the_caller_may_write_during_a_suspend() {
    let module =
        include_str!("../../../../tests/fixtures/passes/load-pre-noalias-across-suspend.ll");
    let stays = |module: &str| apply(&PASS, module).contains("%v = load");
    assert!(stays(module));
    let own = module
        .replace("ptr noalias %p", "ptr %unused")
        .replace("  %id =", "  %p = alloca i32\n  %id =");
    assert!(!stays(&own));
    assert!(stays(&own.replace("ret ptr %h", "ret ptr %p")));
}

#[test]
fn loads_go_from_loops_nested_too_deep_to_search_whole() {
    let depth = 2000;
    let header = |it| {
        format!(
            "h{it}:\n  %v{it} = load i32, ptr %p\n  %w{it} = load i32, ptr %p\n  br label %h{}\n",
            it + 1
        )
    };
    let latch = |it| format!("l{}:\n  br i1 %c, label %h{it}, label %l{it}\n", it + 1);
    let module = format!(
        "define void @f(ptr %p, i1 %c) {{\n  br label %h0\n{}h{depth}:\n  br label %l{depth}\n{}l0:\n  ret void\n}}",
        (0..depth).map(header).collect::<String>(),
        (0..depth).rev().map(latch).collect::<String>(),
    );
    let output = apply(&PASS, &module);
    assert!(!output.contains("%w") && !output.contains("%v1999"));
}

#[test]
fn what_cannot_write_the_bytes_is_passed() {
    for between in [
        "store i32 1, ptr %slot",
        "store i32 1, ptr %own",
        "store i32 1, ptr %a.4",
        "call void @reads(ptr %a)",
        "call void @old_reads(ptr %a)",
        "call void @arguments(ptr %slot)",
        "call void @takes(ptr %a) memory(none)",
        "call void @hidden()",
        "call void @llvm.memset.p0.i64(ptr %a.4, i8 0, i64 8, i1 false)",
    ] {
        assert!(is_removed_across(between), "{between}");
    }
}

#[test]
fn what_may_write_the_bytes_clobbers() {
    for between in [
        "store i32 1, ptr %b",
        "store i32 1, ptr @global",
        "store i8 1, ptr %a",
        "store i8 1, ptr %a.3",
        "store i32 1, ptr %a.i",
        "store volatile i32 1, ptr %a",
        "store atomic i32 1, ptr %own seq_cst, align 4",
        "fence acquire",
        "call void @anything()",
        "call void @arguments(ptr %a.4)",
        "call void @reads(ptr %a) [ \"unknown\"() ]",
        "call void @llvm.memset.p0.i64(ptr %a.3, i8 0, i64 8, i1 false)",
    ] {
        assert!(!is_removed_across(between), "{between}");
    }
}

#[test]
fn a_slot_is_safe_from_calls_until_it_escapes() {
    let module = |escape: &str| {
        format!(
            "declare void @takes(ptr)
define i32 @f() {{
  %slot = alloca i32
  store i32 7, ptr %slot
  call void @takes(ptr {escape})
  %value = load i32, ptr %slot
  ret i32 %value
}}"
        )
    };
    assert!(apply(&PASS, &module("null")).contains("ret i32 7"));
    assert!(apply(&PASS, &module("%slot")).contains("ret i32 %value"));
}

#[test]
fn part_of_a_store_is_forwarded_in_the_target_byte_order() {
    let module = |order: &str| {
        format!(
            "target datalayout = \"{order}\"
define i8 @f(ptr %p) {{
  store i32 u0x01020304, ptr %p
  %byte = load i8, ptr %p
  ret i8 %byte
}}"
        )
    };
    assert!(apply(&PASS, &module("e")).contains("ret i8 4"));
    assert!(apply(&PASS, &module("E")).contains("ret i8 1"));
}

#[test]
fn a_critical_edge_is_split_and_comments_stay() {
    check(
        "
define i32 @f(ptr %p, i1 %c) {
top:
  br i1 %c, label %set, label %join
set:                                              ; preds = %top
  store i32 1, ptr %p
  br label %join
join:                                             ; preds = %set, %top
  ; CHECK: the load
  %0 = load i32, ptr %p, align 4
  %1 = add i32 %0, 1
  ret i32 %1
}
",
        expect![[r#"
            define i32 @f(ptr %p, i1 %c) {
            top:
              br i1 %c, label %set, label %join.edge

            join.edge:                                        ; preds = %top
              %pre = load i32, ptr %p, align 4
              br label %join
            set:                                              ; preds = %top
              store i32 1, ptr %p
              br label %join
            join:                                             ; preds = %set, %join.edge
              %merge = phi i32 [ %pre, %join.edge ], [ 1, %set ]
              ; CHECK: the load
              %0 = add i32 %merge, 1
              ret i32 %0
            }
        "#]],
    );
}

#[test]
fn the_address_is_translated_through_a_chain_of_blocks() {
    check(
        "
define i64 @f(ptr %items, i64 %last) {
top:
  %first = load i64, ptr %items
  br label %head
head:
  %i = phi i64 [ 5, %top ], [ %next, %tail ]
  br label %middle
middle:
  %index = sub i64 %i, 5
  br label %tail
tail:
  %at = getelementptr i64, ptr %items, i64 %index
  %item = load i64, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %item, %last
  br i1 %done, label %exit, label %head
exit:
  ret i64 %next
}
",
        expect![[r#"
            define i64 @f(ptr %items, i64 %last) {
            top:
              %first = load i64, ptr %items
              br label %head
            head:
              %i = phi i64 [ 5, %top ], [ %next, %head.edge ]
              %item = phi i64 [ %first, %top ], [ %item.pre, %head.edge ]
              br label %middle
            middle:
              br label %tail
            tail:
              %next = add i64 %i, 1
              %done = icmp eq i64 %item, %last
              br i1 %done, label %exit, label %head.edge

            head.edge:
              %item.at = sub i64 %next, 5
              %item.at1 = getelementptr i64, ptr %items, i64 %item.at
              %item.pre = load i64, ptr %item.at1
              br label %head
            exit:
              ret i64 %next
            }
        "#]],
    );
}

#[test]
fn these_loads_stay_and_leave_nothing_behind() {
    for join in [
        "%x = load volatile i32, ptr %p",
        "%x = load atomic i32, ptr %p unordered, align 4",
        // The other path might not have got as far as the load.
        "call void @may_exit()\n  %x = load i32, ptr %p",
        "br i1 %d, label %guarded, label %out\nout:\n  ret i32 0\nguarded:\n  %x = load i32, ptr %p",
        // The address has no meaning in a predecessor.
        "%i = call i64 @index()\n  %q = getelementptr i32, ptr %p, i64 %i\n  %x = load i32, ptr %q",
    ] {
        let module = format!(
            "declare void @may_exit() memory(none)
declare i64 @index() memory(none) nounwind willreturn
define i32 @f(ptr %p, i1 %c, i1 %d) {{
top:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  {join}
  ret i32 %x
}}"
        );
        assert_eq!(apply(&PASS, &module), module);
    }
}

mod needs_llvm {
    use test_support::batches;
    use test_support::llvm;
    use test_support::pointer_programs::memory;

    use super::{PASS, apply};

    /// Also the manual's benchmark: with `--nocapture` it prints loads beside LLVM's `gvn`.
    #[test]
    #[ignore = "needs LLVM"]
    fn random_programs_print_the_same_with_no_more_loads() {
        let mut totals = [(0, 0); 3];
        for seeds in batches(40) {
            let module = memory::module(seeds);
            let versions = [&module, &apply(&PASS, &module), &llvm::opt("gvn", &module).unwrap()];
            let runs = versions.map(|version| memory::execute(version));
            for (before, after) in runs[0].iter().zip(&runs[1]) {
                assert_eq!(before.output, after.output);
                assert!(after.loads_run <= before.loads_run, "{}", before.output);
            }
            for (total, runs) in totals.iter_mut().zip(&runs) {
                total.0 += runs.iter().map(|run| run.loads_written).sum::<usize>();
                total.1 += runs.iter().map(|run| run.loads_run).sum::<usize>();
            }
        }
        for (name, (written, run)) in ["input", "gvn-load-pre", "LLVM's gvn"].iter().zip(totals) {
            println!("{name:12} {written:8} loads in the text {run:10} run");
        }
        assert!(totals[1].0 < totals[0].0 * 9 / 10, "few loads were removed: {totals:?}");
    }
}
