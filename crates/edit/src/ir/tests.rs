use analysis::{Cfg, Uses};
use db::Document;
use expect_test::{Expect, expect};
use ir::{CallingConvention, Flags, Inst, Name, Opcode, Predicate, Type, ValueKind};

use super::{Editor, NewInst, Place};
use crate::Edit;

/// Changes the first function, with either line ending. The result must parse.
#[track_caller]
fn check(text: &str, change: impl Fn(&mut Editor), expected: Expect) {
    let [plain, windows] = [text.to_owned(), text.replace('\n', "\r\n")].map(|text| {
        let document = Document::new(text.clone());
        let edits = super::change(&document, document.functions().next().unwrap(), |editor| {
            change(editor);
            true
        });
        Edit::apply(&text, &edits)
    });
    expected.assert_eq(&plain);
    assert_eq!(windows, plain.replace('\n', "\r\n"));
    let after = Document::new(plain);
    after.items().for_each(|item| assert_eq!(after.parse(item).errors, []));
}

fn first(editor: &Editor, opcode: Opcode) -> Inst {
    editor.insts().find(|&inst| editor[inst].opcode == opcode).unwrap()
}

#[test]
fn new_instructions_are_printed_as_llvm_would() {
    let text = "define void @f(i32 %x, ptr %p) {\nentry:\n    #dbg_value(i32 %x, !0, !0, !0)\n  ret void ; end\n}";
    let change = |editor: &mut Editor| {
        let (x, p, entry) = (editor.parameters[0], editor.parameters[1], editor.layout[0]);
        let (at, one) = (Place::End(entry), editor.int(Type::I32, 1));
        let sum = NewInst::binary(Opcode::Add, Type::I32, x, one).with_flags(Flags::NSW);
        let sum = editor.insert_value(at, sum.named("x"));
        let less = editor.insert_value(at, NewInst::compare(Predicate::Slt, sum, x));
        let chosen = editor.insert_value(at, NewInst::select(Type::I32, less, sum, x));
        let wide = editor.insert_value(at, NewInst::cast(Opcode::SExt, chosen, Type::I64));
        let address = NewInst::inbounds_gep(Type::PTR, Type::I8, &[p, wide]).named("a b");
        let address = editor.insert_value(at, address);
        let loaded = editor.insert_value(at, NewInst::load(Type::I32, address, Some(4)));
        editor.insert(at, NewInst::store(loaded, p, None));
        let own = editor.header.clone();
        let callee = editor.constant(Type::PTR, ValueKind::Global(own.name));
        let call = NewInst::call(own.value_type, callee, &[x, p]).with_flags(Flags::TAIL);
        let call = call.with_convention(CallingConvention::FAST);
        editor.insert(at, call.with_bundle(Name::new("deopt"), &[one, x]));
        let dead = editor.block_after(entry, "dead");
        editor.insert(Place::End(dead), NewInst::unreachable());
        editor.set_terminator(entry, NewInst::switch(x, dead, &[(one, dead)]), |_, _| x);
    };
    check(
        text,
        change,
        expect![[r#"
        define void @f(i32 %x, ptr %p) {
        entry:
            #dbg_value(i32 %x, !0, !0, !0)
          %x1 = add nsw i32 %x, 1
          %icmp = icmp slt i32 %x1, %x
          %select = select i1 %icmp, i32 %x1, i32 %x
          %sext = sext i32 %select to i64
          %"a b" = getelementptr inbounds i8, ptr %p, i64 %sext
          %load = load i32, ptr %"a b", align 4
          store i32 %load, ptr %p
          tail call fastcc void @f(i32 %x, ptr %p) [ "deopt"(i32 1, i32 %x) ]
          switch i32 %x, label %dead [
            i32 1, label %dead
          ] ; end

        dead:
          unreachable
        }"#]],
    );
}

#[test]
fn numbers_and_comments_follow_a_moved_instruction() {
    let text = "\
@a = global ptr blockaddress(@f, %4)
define i8 @f(i8) {
\t%2 = add i8 %0, 1 ; dropped
\t; about the product
\t%3 = mul i8 %0, 2, ; a, b
\t\t!x !0
\tbr label %4
4: ; preds = %1
\tret i8%3
}";
    let change = |editor: &mut Editor| {
        let (product, exit) = (first(editor, Opcode::Mul), editor.layout[1]);
        editor.remove(first(editor, Opcode::Add));
        editor.retain_attachments(product, |_| false);
        editor.move_to(product, Place::Start(exit));
        editor.split_edge(editor.layout[0], exit, "edge");
    };
    check(
        text,
        change,
        expect![[r#"
        @a = global ptr blockaddress(@f, %2)
        define i8 @f(i8) {
        	br label %edge

        edge:                                             ; preds = %1
        	br label %2
        2: ; preds = %edge
        	; dropped
        	; a, b
        	; about the product
        	%3 = mul i8 %0, 2
        	ret i8%3
        }"#]],
    );
}

#[test]
fn each_edge_to_a_landing_pad_gets_its_own() {
    let text = "\
define void @f() personality ptr @f {
a:
  invoke void @f() to label %b unwind label %pad
b:
  invoke void @f() to label %c unwind label %pad
c:
  ret void
pad:
  %from = phi i8 [ 0, %a ], [ 1, %b ]
  %x = landingpad i32 cleanup ; shared
  resume i32 %x
}";
    let change = |editor: &mut Editor| {
        let (cfg, uses) = (Cfg::compute(editor), Uses::compute(editor));
        assert!(editor.split_landing_pad(first(editor, Opcode::LandingPad), &cfg, &uses));
    };
    check(
        text,
        change,
        expect![[r#"
        define void @f() personality ptr @f {
        a:
          invoke void @f() to label %b unwind label %a.unwind

        a.unwind:
          %x.own = landingpad i32 cleanup
          br label %pad
        b:
          invoke void @f() to label %c unwind label %b.unwind

        b.unwind:
          %x.own1 = landingpad i32 cleanup
          br label %pad
        c:
          ret void
        pad:
          %from = phi i8 [ 0, %a.unwind ], [ 1, %b.unwind ]
          %x = phi i32 [ %x.own, %a.unwind ], [ %x.own1, %b.unwind ]
          ; shared
          resume i32 %x
        }"#]],
    );
}

#[test]
fn a_function_that_does_not_parse_is_left_alone() {
    let document = Document::new("define void @f() {\n  oops".into());
    assert_eq!(super::change(&document, document.item_at(0), |_| unreachable!()), []);
}
