//! Given inputs, as a prover hands them in.

use ir::{Inst, Name};
use phiscope_interpreter::{
    Bits, Byte, Call, Choice, Difference, Ending, Input, Modules, Object, ObjectId, Outcome, Place,
    Pointer, Replay, Scalar, Scope, Undefined, Write,
};

use crate::{BUDGET, documents};

fn replay(patch: &str, input: &Input) -> Replay {
    let [before, after] = documents(patch);
    Modules::new(&before, &after, Scope::Function).replay([Name::new("f"); 2], input, &BUDGET)
}

#[track_caller]
fn difference(patch: &str, input: &Input) -> Difference {
    match replay(patch, input) {
        Replay::Differs(counterexample) => counterexample.difference,
        other => panic!("{other:?}"),
    }
}

fn with_arguments(arguments: impl IntoIterator<Item = Scalar>) -> Input {
    Input { arguments: arguments.into_iter().map(|it| vec![it]).collect(), ..Input::default() }
}

fn choice(inst: u32, operand: Option<usize>, lane: Scalar) -> Choice {
    Choice { inst: Inst::from_u32(inst), operand, lanes: vec![lane] }
}

fn object(address: u64, size: i64) -> Object {
    Object { address, bounds: 0..size, address_space: 0, is_constant: false }
}

fn into_object(index: u32, offset: i64) -> Pointer {
    Pointer::new(ObjectId::Input(index), offset)
}

#[test]
fn a_counterexample_has_each_value_of_any_width() {
    let patch = "
define i256 @f(i256 %x) {
- %y = mul i256 %x, 4
+ %y = shl nuw i256 %x, 2
  ret i256 %y
}";
    let large = Scalar::Bits(Bits::from_i64(256, -3));
    assert_eq!(replay(patch, &with_arguments([Scalar::int(256, 3)])), Replay::Agrees);
    let Replay::Differs(found) = replay(patch, &with_arguments([large.clone()])) else { panic!() };
    let values: Vec<_> = found.before.values.iter().map(|(_, lanes)| lanes[0].clone()).collect();
    assert_eq!(values, [large, Scalar::Bits(Bits::from_i64(256, -12))]);
    assert_eq!((&found.difference, found.after.path.len()), (&Difference::Poison, 1));
    assert!(matches!(&found.after.outcome, Outcome::Returns(it) if it.lanes == [Scalar::Poison]));
}

#[test]
fn each_use_of_undef_chooses_anew() {
    let patch = "
define i32 @f(i32 %x) {
- %y = mul i32 %x, 2
+ %y = add i32 %x, %x
  ret i32 %y
}";
    let choices =
        vec![choice(0, Some(0), Scalar::int(32, 1)), choice(0, Some(1), Scalar::int(32, 0))];
    assert_eq!(
        difference(patch, &Input { choices, ..with_arguments([Scalar::Undef]) }),
        Difference::Value
    );
}

#[test]
fn open_bits_are_enumerated_where_known_bits_say_too_little() {
    let patch = "
declare i12 @llvm.abs.i12(i12, i1)
define i12 @f(i12 %x) {
- %size = call i12 @llvm.abs.i12(i12 %x, i1 false)
- ret i12 %size
+ ret i12 %x
}";
    let returning = |value| Input {
        choices: vec![choice(0, Some(0), Scalar::int(12, value))],
        ..with_arguments([Scalar::Undef])
    };
    assert_eq!(difference(patch, &returning(u64::MAX)), Difference::Value);
    assert_eq!(replay(patch, &returning(2048)), Replay::Agrees);
}

#[test]
fn a_frozen_value_is_one_value() {
    let patch = "
define i8 @f(i8 %x) {
  %one = freeze i8 %x
+ %other = freeze i8 %x
- %zero = sub i8 %one, %one
+ %zero = sub i8 %one, %other
  ret i8 %zero
}";
    let choices = vec![choice(0, None, Scalar::int(8, 5)), choice(1, None, Scalar::int(8, 3))];
    assert_eq!(
        difference(patch, &Input { choices, ..with_arguments([Scalar::Poison]) }),
        Difference::Value
    );
}

#[test]
fn a_value_from_undef_may_change_between_its_uses() {
    let patch = "
define i4 @f(i4 %x) {
- %odd = or i4 %x, 1
- %any = xor i4 %odd, %odd
- ret i4 %any
+ ret i4 6
}";
    assert!(!matches!(replay(patch, &with_arguments([Scalar::Undef])), Replay::Differs(_)));
}

#[test]
fn equal_addresses_may_belong_to_different_objects() {
    let patch = "
declare void @llvm.assume(i1)
define void @f(ptr %end, ptr %cell) {
  %touch = icmp eq ptr %end, %cell
  call void @llvm.assume(i1 %touch)
- store i32 64, ptr %cell
+ store i32 64, ptr %end
  ret void
}";
    let arguments = [into_object(0, 4), into_object(1, 0)].map(Scalar::Pointer);
    let input = Input { objects: vec![object(16, 4), object(20, 4)], ..with_arguments(arguments) };
    assert_eq!(difference(patch, &input), Difference::Undefined(Undefined::OutOfBounds));
}

#[test]
fn memory_may_hold_poison_and_pointers() {
    let patch = "
@slot = global ptr null
define i8 @f() {
  %p = load ptr, ptr @slot
  %x = load i8, ptr %p
- %y = freeze i8 %x
- ret i8 %y
+ ret i8 %x
}";
    let slot = |offset| Pointer::new(ObjectId::Global(Name::new("slot")), offset);
    let mut input = Input { objects: vec![object(64, 2)], ..Input::default() };
    input
        .memory
        .extend((0..8).map(|index| (slot(index.into()), Byte::Pointer(into_object(0, 1), index))));
    input.memory.insert(into_object(0, 1), Byte::Poison);
    assert_eq!(difference(patch, &input), Difference::Poison);
}

#[test]
fn an_unknown_call_does_what_the_input_says() {
    let patch = "
@count = global i8 0
declare i8 @work()
define i8 @f() {
  store i8 1, ptr @count
- %result = call i8 @work()
- %count = load i8, ptr @count
- ret i8 %count
+ %result = call i8 @work() nounwind
+ ret i8 1
}";
    let with_call = |call| Input { calls: vec![call], ..Input::default() };
    let place = Place::Memory(Pointer::new(ObjectId::Global(Name::new("count")), 0));
    let writes = vec![Write { place, bytes: vec![Byte::Bits(9)] }];
    assert_eq!(replay(patch, &with_call(Call::default())), Replay::Agrees);
    assert_eq!(
        difference(patch, &with_call(Call { writes, ..Call::default() })),
        Difference::Value
    );
    let unwinding = with_call(Call { ending: Ending::Unwinds, ..Call::default() });
    assert_eq!(
        difference(patch, &unwinding),
        Difference::Undefined(Undefined::BrokenPromise("nounwind"))
    );
}

#[test]
fn a_made_nan_may_have_either_sign() {
    let patch = "
define float @f(float %x) {
- ret float %x
+ %y = fmul float %x, 1.0
+ ret float %y
}";
    let nan = |bits| Scalar::int(32, bits);
    let input = Input {
        choices: vec![choice(0, None, nan(0xFFC0_0000))],
        ..with_arguments([nan(0x7FC0_0000)])
    };
    assert_eq!(difference(patch, &input), Difference::Value);
    let reversed = patch.replace("\n-", "\n*").replace("\n+", "\n-").replace("\n*", "\n+");
    assert_eq!(replay(&reversed, &with_arguments([nan(0xFFC0_0000)])), Replay::Agrees);
}

#[test]
fn the_input_of_a_search_replays() {
    let [before, after] = documents(
        "
declare i32 @next(ptr)
define i32 @f(ptr %p) {
  %q = load ptr, ptr %p
  %x = call i32 @next(ptr %q)
  %y = load i32, ptr %q
- %z = sdiv i32 %y, 2
+ %z = ashr i32 %y, 1
  ret i32 %z
}",
    );
    let (modules, names) = (Modules::new(&before, &after, Scope::Function), [Name::new("f"); 2]);
    let phiscope_interpreter::Verdict::Differs(found) = modules.search(names, &BUDGET) else {
        panic!()
    };
    assert_eq!(modules.replay(names, &found.input, &BUDGET), Replay::Differs(found));
}

#[test]
fn a_copy_of_memory_that_is_partly_poison_may_become_an_integer() {
    let patch = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(ptr %to, ptr %from) {
- call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
+ %both = load i16, ptr %from, align 1
+ store i16 STORED, ptr %to, align 1
  ret void
}";
    for (first, stored, differs) in
        [(Byte::Poison, "%both", false), (Byte::Bits(1), "poison", true)]
    {
        let input = Input {
            objects: vec![object(0x1000, 2), object(0x2000, 2)],
            memory: [(into_object(1, 0), first), (into_object(1, 1), Byte::Bits(2))]
                .into_iter()
                .collect(),
            ..with_arguments([0, 1].map(|it| Scalar::Pointer(into_object(it, 0))))
        };
        let outcome = replay(&patch.replace("STORED", stored), &input);
        assert_eq!(matches!(outcome, Replay::Differs(_)), differs, "{outcome:?}");
        assert!(!matches!(outcome, Replay::Agrees), "{stored}");
    }
}
