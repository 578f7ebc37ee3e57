//! Names that are used and never defined.

mod locals;
mod symbols;

pub(crate) use self::locals::check_locals;
pub(crate) use self::symbols::{MissingSymbol, check_symbols, complete, merge_attribute_groups};
use crate::{Diagnostic, Edit, Fix};

rule! {
    /// A value, block, global, type, comdat or metadata node is used and never defined. Each name
    /// is reported once for a function. The fixes correct a plausible typo, if the other name could
    /// stand at every use, or declare a function with the type that its call gives it. A call of an
    /// intrinsic needs no declaration, since LLVM 19 accepts that.
    ///
    /// ```llvm
    /// define i32 @next(i32 %count) {
    ///   %next = add i32 %cuont, 1
    ///   ret i32 %next
    /// }
    /// ```
    pub(crate) const UNDEFINED_NAME = error("undefined-name");

    /// No `attributes #N` line defines this group. LLVM accepts that, and silently drops the
    /// attributes that it was meant to hold.
    ///
    /// ```llvm
    /// declare void @tick() #4
    /// ```
    pub(crate) const UNDEFINED_ATTRIBUTE_GROUP = warning("undefined-attribute-group");
}

/// The related places of `diagnostic` are the other uses.
fn suggest<S: Copy + Ord + Into<std::ops::Range<usize>>>(
    diagnostic: &mut Diagnostic<S>,
    name: &str,
) {
    diagnostic.message += &format!("; did you mean `{name}`?");
    let uses = diagnostic.related.iter().map(|related| related.span).chain([diagnostic.span]);
    let edits = uses.map(|span| Edit::new(span, name)).collect();
    diagnostic.fixes.insert(0, Fix::guess(format!("Change to `{name}`"), edits));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn a_name_is_reported_once_for_a_function() {
        check(
            r"
define i32 @f(i32 %count) #3 {
;                         ^^ warning: `#3` is not defined, so LLVM drops it
  %a = add i32 %cuont, %cuont, !dbg !9
  ;            ^^^^^^ error: `%cuont` is not defined; did you mean `%count`?
  ;                                 ^^ error: `!9` is not defined
  %b = alloca %pair
  ;           ^^^^^ error: `%pair` is not defined
  call void @llvm.trap()
  br label %away
  ;        ^^^^^ error: the block `%away` is not defined
}",
        );
    }

    #[test]
    fn a_broken_definition_still_defines_its_name() {
        check(
            r"
define i32 @f() {
  %a add i32 1, 2
  ;^ error: expected an instruction, found `%a`
  ret i32 %a
}",
        );
    }

    #[test]
    fn a_suggestion_must_be_able_to_stand_there() {
        check(
            r"
define i32 @f(i1 %c, i32 %s.next) {
entry:
  br i1 %c, label %side, label %join
side:
  %value = add i32 %i.next, 1
  ;                ^^^^^^^ error: `%i.next` is not defined
  br i1 %c, label %entyr, label %join
  ;               ^^^^^^ error: the block `%entyr` is not defined
join:
  %chosen = phi i32 [ %valeu, %side ], [ 0, %entry ]
  ;                   ^^^^^^ error: `%valeu` is not defined; did you mean `%value`?
  %sum = add i32 %vlaue, %latre
  ;              ^^^^^^ error: `%vlaue` is not defined
  ;                      ^^^^^^ error: `%latre` is not defined
  %later = add i32 1, 1
  br label %jion
  ;        ^^^^^ error: the block `%jion` is not defined
}",
        );
    }

    #[test]
    fn a_misspelt_definition_is_not_declared() {
        check_fix(
            r"
defien i32 @helper(i32 %x) {
  ret i32 %x
}
define i32 @main() {
  %r = call fastcc i32 @other(i32 1)
  %s = call i32 @helper(i32 %r)
  call void @unclear(i32 1)
  call void @unclear(i64 1)
  ret i32 %s
}",
            expect![[r#"
                Add `declare fastcc i32 @other(i32)`
                |
                |declare fastcc i32 @other(i32)
                Add `declare void @unclear(i32)` (a guess)
                |
                |declare void @unclear(i32)
            "#]],
        );
    }

    #[test]
    fn fixes_correct_or_declare() {
        check_fix(
            r#"
declare void @flush()
define void @f(ptr %format) {
  call void @flsuh()
  call i32 (ptr, ...) @printf(ptr %format, i32 1)
  ret void
} ; end"#,
            expect![[r#"
                Change to `@flush` (a guess)
                |  call void @flush()
                Add `declare void @flsuh()` (a guess)
                |
                |declare void @flsuh()
                Add `declare i32 @printf(ptr, ...)`
                |
                |declare i32 @printf(ptr, ...)
            "#]],
        );
    }
}
