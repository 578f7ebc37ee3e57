use super::analyse;
use crate::{Fate, Uses, undef_fates, undef_flow_phis};

/// `%value` is poison where `first` is false, and is used where `second` is true.
fn fate(first: &str, second: &str, user: &str) -> String {
    let text = format!(
        "define void @f(i32 %x, i32 %y, float %u, float %v, ptr %p) {{
entry:
  %first = {first}
  br i1 %first, label %then, label %Flow
then:
  br label %Flow
Flow:
  %value = phi i32 [ %x, %then ], [ poison, %entry ]
  %guard = phi i1 [ true, %then ], [ false, %entry ]
  %second = {second}
  br i1 %second, label %use, label %skip
use:
  {user}
  br label %skip
skip:
  ret void
}}"
    );
    analyse(&text, |it| {
        let phis = undef_flow_phis(it.function);
        let describe = |fate| match fate {
            Fate::Observed { path, .. } => format!("observed on {}", it.blocks(path)),
            Fate::Guarded { guard } => {
                format!("guarded in {}", it.blocks([it.function[guard].block]))
            }
            Fate::Unobserved | Fate::Undecided => format!("{fate:?}"),
        };
        undef_fates(it.function, &it.cfg, &Uses::compute(it.function), &phis)
            .into_iter()
            .map(describe)
            .collect()
    })
}

const STORE: &str = "store i32 %value, ptr %p";
const GUARDED: &str = "guarded in %Flow\n";
const OBSERVED: &str = "observed on %entry %Flow %use\n";

#[test]
fn a_guard_keeps_poison_from_its_use_unless_it_is_flipped() {
    let first = "icmp eq i32 %x, 0";
    assert_eq!(fate(first, "xor i1 %guard, false", STORE), GUARDED);
    assert_eq!(fate(first, "xor i1 %guard, true", STORE), OBSERVED);
    assert_eq!(fate(first, "xor i1 %guard, true", "%frozen = freeze i32 %value"), "Unobserved\n");
}

#[test]
fn a_repeated_comparison_guards_in_any_spelling() {
    for (first, second, expected) in [
        ("icmp slt i32 %x, %y", "icmp sgt i32 %y, %x", GUARDED),
        ("icmp slt i32 %x, %y", "icmp sge i32 %x, %y", OBSERVED),
        ("icmp slt i32 %x, %y", "icmp ult i32 %x, %y", OBSERVED),
        ("icmp uge i32 %x, %y", "icmp ule i32 %y, %x", GUARDED),
        ("icmp ne i32 %x, 1", "icmp ne i32 1, %x", GUARDED),
        ("icmp ne i32 %x, 1", "icmp eq i32 %x, 2", GUARDED),
        ("fcmp ult float %u, %v", "fcmp ugt float %v, %u", GUARDED),
        ("fcmp olt float %u, %v", "fcmp ult float %u, %v", OBSERVED),
        ("fcmp ueq float %u, %v", "fcmp ueq float %v, %u", GUARDED),
    ] {
        assert_eq!(fate(first, second, STORE), expected, "{first}, then {second}");
    }
}
