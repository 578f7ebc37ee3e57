//! A `blockaddress` in an initializer, whose block the pass renames, merges or removes.

use phiscope_interpreter::Scope;

use crate::verdict;

#[track_caller]
fn starts_with(patch: &str, start: &str) {
    for scope in [Scope::Function, Scope::Module] {
        let verdict = verdict(patch, scope);
        assert!(verdict.starts_with(start), "{verdict}");
    }
}

#[test]
fn a_block_may_be_renumbered() {
    let patch = "
-@L = internal global ptr blockaddress(@f, %3)
+@L = internal global ptr blockaddress(@f, %2)
define i32 @f() {
  %1 = load ptr, ptr @L
- %2 = load ptr, ptr @L
- indirectbr ptr %2, [label %3]
-3:
+ indirectbr ptr %1, [label %2]
+2:
  ret i32 1
}";
    starts_with(patch, "tested, 0 blocks unreached");
}

#[test]
fn a_table_follows_its_blocks() {
    let patch = "
-@L = internal global [2 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)]
+@L = internal global [2 x ptr] [ptr blockaddress(@f, %b), ptr blockaddress(@f, %a)]
define i32 @f(i1 %c) {
  %index = zext i1 %c to i64
  %entry = getelementptr [2 x ptr], ptr @L, i64 0, i64 %index
  %to = load ptr, ptr %entry
  indirectbr ptr %to, [label %a, label %b]
a:
- ret i32 1
+ ret i32 FIRST
b:
- ret i32 2
+ ret i32 1
}";
    starts_with(&patch.replace("FIRST", "2"), "tested, 0 blocks unreached");
    starts_with(&patch.replace("FIRST", "3"), "differs");
}

#[test]
fn a_removed_block_has_the_address_one() {
    let patch = "
-@L = global ptr blockaddress(@f, %dead)
+@L = global ptr inttoptr (i32 1 to ptr)
define ptr @f() {
  %label = load ptr, ptr @L
  ret ptr %label
-dead:
- unreachable
}";
    starts_with(patch, "tested");
}
