//! Each family of the grammar: IR in, and what was read out.

use std::fmt::Write;

use expect_test::{Expect, expect};
use ir::{Attribute, AttributeArgument, Dialect, Function, Global, Module, Pool};

use crate::{Content, declare, parse, split};

fn check(text: &str, expected: Expect) {
    let mut bounds: Vec<usize> =
        split(text).starts.iter().map(|start| start.offset as usize).collect();
    bounds.push(text.len());
    let items = || bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]);
    let declarations: Vec<_> = items().map(|item| declare(item, &Module::default())).collect();
    let dialect = Dialect { pointers: crate::pointer_style(text), ..Dialect::default() };
    let (module, mut out) = (Module::new(&declarations, dialect), String::new());
    for item in items() {
        let parsed = parse(item, &module);
        describe(&parsed.content, &module, &mut out).unwrap();
        for error in &parsed.errors {
            writeln!(out, "{:?} at {:?}: {}", error.kind, &item[error.span], error.message)
                .unwrap();
        }
        for &(feature, span) in &parsed.features {
            writeln!(out, "{} for `{}`", feature.releases(), &item[span]).unwrap();
        }
    }
    expected.assert_eq(&out);
}

fn describe(content: &Content, module: &Module, out: &mut String) -> std::fmt::Result {
    match content {
        Content::Function(function) => {
            header(&function.header, out)?;
            body(function, module, out)
        }
        Content::Global(global) => {
            header(&global.header, out)?;
            global
                .value
                .iter()
                .try_for_each(|it| writeln!(out, "  {}", global.pool.display(module, it.value)))
        }
        Content::Type(name, definition) => writeln!(out, "%{name}: {definition:?}"),
        Content::AttributeGroup(id, members) => writeln!(out, "#{id}:{}", attributes(members)),
        Content::Metadata { pool, .. } | Content::NamedMetadata { pool, .. } => nodes(pool, out),
        Content::Other => Ok(()),
    }
}

fn header(global: &Global, out: &mut String) -> std::fmt::Result {
    let Global { name, kind, linkage, value_type, .. } = global;
    writeln!(out, "@{name}: {linkage} {kind:?} {value_type}{}", attributes(&global.attributes))
}

fn attributes(list: &[Attribute]) -> String {
    let one = |it: &Attribute| match it.argument {
        AttributeArgument::None => format!("\n  {:?} {}", it.position, it.kind),
        argument => format!("\n  {:?} {} {argument:?}", it.position, it.kind),
    };
    list.iter().map(one).collect()
}

fn body(function: &Function, module: &Module, out: &mut String) -> std::fmt::Result {
    function.insts().try_for_each(|inst| {
        let data = &function[inst];
        let operands =
            function.operands(inst).iter().map(|it| function.display(module, it.value).to_string());
        let (block, operands) =
            (function.block_name(data.block), operands.collect::<Vec<_>>().join(", "));
        writeln!(out, "  {block}: {}{} ({operands}) -> {}", data.opcode, data.flags, data.ty)
    })
}

fn nodes(pool: &Pool, out: &mut String) -> std::fmt::Result {
    pool.nodes().try_for_each(|node| {
        let fields = pool.fields(node).iter().map(|field| match field.value {
            ir::Metadata::String(_) | ir::Metadata::Words(_) => format!("{}=text", field.name),
            value => format!("{}={value:?}", field.name),
        });
        writeln!(out, "!{} {}", pool.node(node).kind, fields.collect::<Vec<_>>().join(" "))
    })
}

#[test]
fn types() {
    check(
        r#"
%list = type { i32, %list*, [2 x <4 x half>] }
%packed = type <{ i8, void (i8, ...) addrspace(1)* }>
%hidden = type opaque
%empty = type <0 x i8>
%wrong = type { label }"#,
        expect![[r#"
            %list: Struct({ i32, %list*, [2 x <4 x half>] })
            %packed: Struct(<{ i8, void (i8, ...) addrspace(1)* }>)
            %hidden: Opaque
            %empty: Alias(?)
            TypeMismatch at "0": a vector has at least one element
            %wrong: Struct(?)
            TypeMismatch at "label": a struct cannot hold `label`
        "#]],
    );
}

#[test]
fn constants() {
    check(
        r#"
@a = global i8 255
@b = global i128 -18446744073709551616
@c = global { half, x86_fp80 } { half 1.5, x86_fp80 0xK4000C000000000000000 }
@d = global [2 x i8] c"a\00"
@e = global <2 x i1> splat (i1 true)
@f = global [2 x i8] [i8 1]
@g = global float 1"#,
        expect![[r#"
            @a: external Variable i8
              -1
            @b: external Variable i128
              u0xFFFFFFFFFFFFFFFF0000000000000000
            @c: external Variable { half, x86_fp80 }
              { half 0xH3E00, x86_fp80 0xK4000C000000000000000 }
            @d: external Variable [2 x i8]
              c"a\00"
            @e: external Variable <2 x i1>
              splat (i1 true)
            LLVM 18 and later for `splat`
            @f: external Variable [2 x i8]
              ?
            TypeMismatch at "[": `[2 x i8]` has 2 elements, but this has 1
            @g: external Variable float
              ?
            TypeMismatch at "1": expected `float`, found an integer
        "#]],
    );
}

#[test]
fn constant_expressions() {
    check(
        r#"
@a = global ptr getelementptr inbounds ([2 x i8], ptr @b, i64 0, i64 1)
@b = global i64 mul (i64 ptrtoint (ptr @a to i64), i64 2)
@c = global i8 ptrtoint (ptr @a to i16)
@d = global ptr getelementptr inrange(4, 2) (i8, ptr @a, i64 8)"#,
        expect![[r#"
            @a: external Variable ptr
              getelementptr inbounds ([2 x i8], ptr @b, i64 0, i64 1)
            @b: external Variable i64
              mul (i64 ptrtoint (ptr @a to i64), i64 2)
            LLVM 20 and earlier for `mul`
            @c: external Variable i8
              ?
            TypeMismatch at "ptrtoint (ptr @a to i16)": expected `i8`, but this expression is `i16`
            @d: external Variable ptr
              getelementptr (i8, ptr @a, i64 8)
            TypeMismatch at "inrange(4, 2)": `inrange` must end above its start
            LLVM 19 and later for `inrange(4, 2)`
        "#]],
    );
}

#[test]
fn globals() {
    check(
        r#"
$c = comdat any
@a = internal thread_local(localexec) constant i8 0, section "s", comdat($c), align 4
@b = weak alias i8, ptr @a
@c = ifunc void (), ptr @d
declare extern_weak fastcc ptr @d(i8, ...)
@e = global i8"#,
        expect![[r#"
            @a: internal Variable i8
              0
            @b: weak Alias i8
              @a
            @c: external IFunc void ()
              @d
            @d: extern_weak Function ptr (i8, ...)
            @e: external Variable i8
            Syntax at "i8": expected an initialiser (or `external` before `global`) after `i8`
        "#]],
    );
}

#[test]
fn attribute_arguments() {
    check(
        r#"
declare range(i8 0, 2) i8 @f(ptr align 8 captures(address, ret: provenance) initializes((0, 4))) #0
attributes #0 = { nounwind allocsize(0) "key"="value" }
declare void @g(ptr captures(none, address), i8 range(i8 0, 300), ptr align 3)"#,
        expect![[r#"
            @f: external Function i8 (ptr)
              Return range Range { ty: i8, bounds: Some((0, 2)) }
              Parameter(0) align Int(8)
              Parameter(0) captures Int(195)
              Parameter(0) initializes Text { key: "", value: "0..4" }
              Function # Int(0)
            LLVM 19 and later for `range(i8 0, 2)`
            LLVM 20 and later for `captures(address, ret: provenance)`
            #0:
              Function nounwind
              Function allocsize Pair(0, None)
              Function "" Text { key: key, value: value }
            @g: external Function void (ptr, i8, ptr)
              Parameter(0) captures Int(51)
              Parameter(1) range Range { ty: i8, bounds: Some((0, 44)) }
              Parameter(2) align Int(1)
            Attribute at "address": `none` cannot stand beside another component
            Attribute at "300": this bound does not fit in `i8`
            Attribute at "3": an alignment is a power of two, up to 2^32
            LLVM 20 and later for `captures(none, address)`
        "#]],
    );
}

#[test]
fn arithmetic_and_aggregates() {
    check(
        r#"
define void @f(i8 %a, <2 x float> %v) {
  %sum = add nuw i8 %a, 1
  %less = fcmp nnan olt <2 x float> %v, %v
  %wide = zext nneg i8 %a to i32
  %pair = insertvalue { i8, i32 } undef, i32 %wide, 1
  %more = shufflevector <2 x float> %v, <2 x float> %v, <3 x i32> zeroinitializer
  %bad = fadd i8 %a, %a
  ret void
}"#,
        expect![[r#"
            @f: external Function void (i8, <2 x float>)
              %0: add nuw (%a, 1) -> i8
              %0: fcmp nnan (%v, %v) -> <2 x i1>
              %0: zext nneg (%a) -> i32
              %0: insertvalue (undef, %wide, 1) -> { i8, i32 }
              %0: shufflevector (%v, %v, zeroinitializer) -> <3 x float>
              %0: fadd (%a, %a) -> ?
              %0: ret () -> void
            TypeMismatch at "i8 %a": `fadd` works on floating-point values, not `i8`
            LLVM 18 and later for `nneg`
        "#]],
    );
}

#[test]
fn memory() {
    check(
        r#"
define void @f() {
  %p = alloca { i8, i32 }, i8 2, align 4
  %q = getelementptr inbounds { i8, i32 }, { i8, i32 }* %p, i64 0, i32 1
  %x = load atomic volatile i32, i32* %q acquire, align 4
  %y = cmpxchg weak i32* %q, i32 0, i32 %x seq_cst monotonic
  %z = load i32* %q
  ret void
}"#,
        expect![[r#"
            @f: external Function void ()
              %0: alloca (2) -> { i8, i32 }*
              %0: getelementptr inbounds (%p, 0, 1) -> i32*
              %0: load volatile (%q) -> i32
              %0: cmpxchg weak (%q, 0, %x) -> { i32, i1 }
              %0: ? (%q) -> ?
              %0: ret () -> void
            Syntax at "i32*": `load` names the type that it reads before the pointer; the form with one type is from before LLVM 3.7
        "#]],
    );
}

#[test]
fn control_flow_and_numbering() {
    check(
        r#"
define i8 @f(i8 %0) {
  switch i8 %0, label %2 [ i8 1, label %4 ]
2:
  br label %4
4:
  %5 = phi i8 [ 0, %1 ], [ %0, %2 ]
  %5 = add i8 %0, 1
  ret i8 %5
}"#,
        expect![[r#"
            @f: external Function i8 (i8)
              %1: switch (%0, %2, 1, %4) -> void
              %2: br (%4) -> void
              %4: phi (0, %1, %0, %2) -> i8
              %4: add (%0, 1) -> i8
              %4: ret (%5) -> void
            Numbering at "%5": `%5` is out of order: the next free number is `%6`
            LLVM 10 and later for `%0`
            LLVM 18 and later for `4`
        "#]],
    );
}

#[test]
fn calls_and_exceptions() {
    check(
        r#"
define void @f(ptr %p) personality ptr @f {
  %x = tail call i8 (i8, ...) %p(i8 1, ptr null) [ "deopt"(i8 2) ]
  invoke void asm "nop", ""() to label %done unwind label %pad
pad:
  %e = landingpad i8 cleanup catch ptr null
  resume i8 %e
done:
  call void (i8) %p()
  unreachable
}"#,
        expect![[r#"
            @f: external Function void (ptr)
              %0: call (%p, 1, null, 2) -> i8
              %0: invoke (asm "nop", "", %done, %pad) -> void
              %pad: landingpad (null) -> i8
              %pad: resume (%e) -> void
              %done: call (%p) -> void
              %done: unreachable () -> void
            TypeMismatch at "()": `void (i8)` takes 1 arguments, but this call has 0
        "#]],
    );
}

#[test]
fn metadata() {
    check(
        r#"
!named = !{!0}
!0 = !{null, !"text", i8 1, !{}}
!1 = !DILocation(line: 3, scope: !0, atomGroup: 1)
!2 = !DIExpression(DW_OP_plus_uconst, 8)
!3 = !DILocation(line: 3)
!4 = !DIBasicType(encoding: DW_ATE_sigend)"#,
        expect![[r#"
            !{} =Reference(0)
            !{} 
            !{} =Null =text =Value(value0) =Inline(node0)
            !DILocation line=Int(3) scope=Reference(0) atomGroup=Int(1)
            LLVM 21 and later for `atomGroup: 1`
            !DIExpression =text =Int(8)
            !DILocation line=Int(3)
            Metadata at "!DILocation": `!DILocation` needs the field `scope`
            !DIBasicType encoding=text
            Metadata at "DW_ATE_sigend": there is no `DW_ATE_sigend`
        "#]],
    );
}

#[test]
fn recovery_keeps_the_edges_and_the_next_statement() {
    check(
        r#"
define i8 @f(i1 %c) {
  %x = add i8 1,
  br i1 %c label %a, label %a
a:
  ret i8 %x
}"#,
        expect![[r#"
            @f: external Function i8 (i1)
              %0: ? () -> ?
              %0: ? (%c, %a, %a) -> ?
              %a: ret (%x) -> void
            Syntax at ",": expected a value after `,`
            Syntax at "label": expected `,`, found `label`
        "#]],
    );
}

#[test]
fn text_from_elsewhere_is_named() {
    check(
        "# one\n@a =\u{A0}global i8 0\n@b = global i8 0 // two\n@c = \u{1B}[0;32mglobal i8 0\n@d = global\u{200B} i8 0",
        expect![[r##"
            Syntax at "#": a comment starts with `;`, not `#`
            @a: external Variable ?
            Syntax at "\u{a0}": this is a no-break space (U+00A0), and LLVM reads only plain ones
            @b: external Variable i8
              0
            Syntax at "//": a comment starts with `;`, not `//`
            @c: external Variable ?
            Syntax at "\u{1b}[0;32m": this is a terminal's colour code; print the IR without colours
            @d: external Variable ?
            Syntax at "\u{200b}": there is an invisible character here (U+200B)
        "##]],
    );
}

#[test]
fn a_function_stops_collecting_errors() {
    let text = format!("define void @f() {{\n{}ret void\n}}", "%x = add i8 0, 0\n".repeat(25_000));
    let errors = parse(&text, &Module::default()).errors;
    assert_eq!(errors.len(), super::MOST_ERRORS + 1);
    assert_eq!(errors.last().unwrap().kind, crate::ErrorKind::Limit);
}
