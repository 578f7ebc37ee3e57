//! Verdicts by proof, in `diff` and `pass`.

use serde_json::Value;

use crate::phiscope;

fn verdicts(arguments: &[&str], text: &str) -> Vec<(String, String)> {
    let run = phiscope(&[arguments, &["--format", "json"]].concat(), text);
    let objects = run.objects();
    let functions = objects[0].get("functions").and_then(Value::as_array).unwrap_or(&objects);
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    functions.iter().map(|it| (word(&it["verdict"]), word(&it["reason"]))).collect()
}

fn pair(header: &str, before: &str, after: &str) -> String {
    [("src", before), ("tgt", after)]
        .map(|(name, body)| {
            format!("define {} {{\n{body}\n}}\n", header.replace('@', &format!("@{name}")))
        })
        .concat()
}

#[test]
fn a_counterexample_has_the_values_on_its_path() {
    let text = pair(
        "i1 @(i32 %x)",
        "%m = mul i32 %x, %x\n%r = icmp eq i32 %m, 1522756\nret i1 %r",
        "ret i1 false",
    );
    let run = phiscope(&["diff", "-"], &text);
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("%x = 1234, %m = 1522756, %r = true"), "{}", run.stdout);
}

#[test]
fn a_bounded_verdict_states_its_bound_and_is_not_called_a_proof() {
    let count = "e:\nbr label %l\nl:\n%i = phi i8 [ 0, %e ], [ %j, %l ]\n%j = add i8 %i, 1\n\
        %c = icmp eq i8 %j, %n\nbr i1 %c, label %x, label %l\nx:\nret i8 %j";
    let found =
        verdicts(&["diff", "-", "--unroll", "3"], &pair("i8 @(i8 noundef %n)", count, "ret i8 %n"));
    assert_eq!(
        found,
        [("bounded".into(), "no difference as long as no loop repeats more than 3 times".into())]
    );
}

#[test]
fn a_difference_past_the_bound_is_still_found() {
    let count = "e:\nbr label %l\nl:\n%i = phi i8 [ 0, %e ], [ %j, %l ]\n%j = add i8 %i, 1\n\
        %c = icmp eq i8 %j, %n\nbr i1 %c, label %x, label %l\nx:\nret i8 %j";
    let text = pair("i8 @(i8 noundef %n)", count, "%r = and i8 %n, 15\nret i8 %r");
    assert_eq!(verdicts(&["diff", "-"], &text)[0].0, "differs");
}

const DOUBLING: [&str; 3] = [
    "half @(half noundef %x)",
    "%r = fmul half %x, 2.0\nret half %r",
    "%r = fadd half %x, %x\nret half %r",
];

#[test]
fn what_is_not_proved_says_why() {
    let text = pair(DOUBLING[0], DOUBLING[1], DOUBLING[2]);
    let (verdict, reason) = &verdicts(&["diff", "-", "--solver", "none"], &text)[0];
    assert!(verdict == "tested" && reason.ends_with("and so an external solver"), "{reason}");
    assert_eq!(phiscope(&["diff", "-", "--solver", "sh"], &text).status, 2);
}

#[test]
#[ignore]
fn needs_z3_to_prove_float_arithmetic() {
    let text = pair(DOUBLING[0], DOUBLING[1], DOUBLING[2]);
    assert_eq!(
        verdicts(&["diff", "-", "--solver", "z3", "--timeout", "300"], &text)[0].0,
        "proved"
    );
}
