use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use expect_test::expect;
use toolchain::Limits;

use crate::{PassRequest, Proving, Verdict, compare, flags, pairs, run};

static NEVER: AtomicBool = AtomicBool::new(false);
const LIMITS: Limits<'static> = Limits { timeout: Duration::from_secs(600), cancel: &NEVER };

#[test]
fn flags_are_listed_where_the_proof_allows_it() {
    let document = Document::new(
        "define i8 @src(i8 %x) {
           %sum = add nuw nsw i8 %x, 1
           %r = sub nsw i8 %sum, 2
           ret i8 %r
         }
         define i8 @tgt(i8 %x) {
           %r = add nsw i8 %x, -1
           ret i8 %r
         }
         define i8 @src2(i8 %x) {
           %r = mul nuw i8 %x, 4
           ret i8 %r
         }
         define i8 @tgt2(i8 %x) {
           %r = shl i8 %x, 2
           ret i8 %r
         }"
        .into(),
    );
    let changes =
        pairs(&document).into_iter().flat_map(|names| flags(&document, names, &LIMITS).unwrap());
    let lines: String = changes
        .map(|it| format!("{:?} {} {}: {:?}\n", it.side, it.instruction, it.flag, it.edit.text))
        .collect();
    expect![[r#"
        Before %sum nuw: ""
        Before %sum nsw: ""
        Before %r nuw: ""
        After %r nuw: " nuw"
    "#]]
    .assert_eq(&lines);
}

#[test]
fn a_preview_is_proved_afterwards_and_becomes_a_pair() {
    let document = Document::new(
        "@g = global i32 0
define i32 @unrelated() {
  ret i32 0
}
define i32 @f(i32 %x) {
  store i32 %x, ptr @g
  %v = load i32, ptr @g
  ret i32 %v
}
"
        .into(),
    );
    let mut preview = run(&document, &PassRequest::new("gvn-load-pre", LIMITS)).unwrap();
    assert!(preview.can_prove() && matches!(preview.functions[0].verdict, Verdict::Tested(_)));
    preview.prove(&Proving::default(), &LIMITS).unwrap();
    assert!(!preview.can_prove() && matches!(preview.functions[0].verdict, Verdict::Proved));

    let pair = preview.as_pair().unwrap();
    expect![[r#"
        @g = global i32 0
        define i32 @src(i32 %x) {
          store i32 %x, ptr @g
          %v = load i32, ptr @g
          ret i32 %v
        }

        define i32 @tgt(i32 %x) {
          store i32 %x, ptr @g
          ret i32 %x
        }

    "#]]
    .assert_eq(&pair);
    let verdicts = compare(&Document::new(pair), None, None, &Proving::default(), &LIMITS).unwrap();
    assert!(matches!(verdicts[0].verdict, Verdict::Proved));
}
