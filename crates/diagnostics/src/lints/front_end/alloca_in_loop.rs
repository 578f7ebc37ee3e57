use std::cell::OnceCell;

use edit::FileEdit;
use edit::ir::Place;
use ir::{AttributePosition, Block, Inst, Intrinsic, Opcode, SecondaryMap, Store, Value};

use crate::fixes::Site;
use crate::{Fix, FunctionContext, Sink};

rule! {
    /// An `alloca` in a loop takes more stack on every iteration, and none of it is released until
    /// the function returns. `mem2reg` also passes over it. Put it in the entry block, or put
    /// `llvm.stacksave` and `llvm.stackrestore` around its use. The fix moves it to the entry block,
    /// if its size is fixed and its address cannot outlast an iteration.
    ///
    /// ```llvm
    /// define void @spin() {
    /// entry:
    ///   br label %loop
    /// loop:
    ///   %local = alloca i64
    ///   store volatile i64 7, ptr %local
    ///   br label %loop
    /// }
    /// ```
    pub(crate) const RULE = warning("alloca-in-loop");
}

pub(super) struct Cycles<'a> {
    cx: &'a FunctionContext<'a>,
    /// Whether each block is on a cycle, and none that it shares one with restores the stack.
    grows_stack: OnceCell<SecondaryMap<Block, bool>>,
}

impl<'a> Cycles<'a> {
    pub(super) fn new(cx: &'a FunctionContext<'a>) -> Self {
        Self { cx, grows_stack: OnceCell::new() }
    }

    #[inline]
    pub(super) fn check(&self, alloca: Inst, sink: &mut Sink) {
        let (cx, data) = (self.cx, &self.cx.function[alloca]);
        if Some(data.block) == cx.function.entry()
            || !self.grows_stack.get_or_init(|| self.find())[data.block]
        {
            return;
        }
        let message = "this `alloca` is in a loop, so the stack grows on every iteration";
        let diagnostic = sink.report(RULE, data.opcode_span, message);
        if cx.function.is_static_alloca(alloca)
            && data.result.is_some_and(|it| stays_in_iteration(cx, it))
        {
            diagnostic.fix(Fix::on_demand("Move it to the entry block", data.span, move_to_entry));
        }
    }

    fn find(&self) -> SecondaryMap<Block, bool> {
        let (function, cfg) = (self.cx.function, self.cx.cfg());
        let components = cfg.components();
        let mut restores = SecondaryMap::new();
        for inst in
            function.insts().filter(|&it| function.intrinsic(it) == Some(Intrinsic::Stackrestore))
        {
            if let Some(component) = components[function[inst].block] {
                restores[component] = true;
            }
        }
        let mut grows_stack = SecondaryMap::new();
        for &block in cfg.reverse_postorder() {
            let is_on_cycle =
                cfg.successors(block).iter().any(|&to| components[to] == components[block]);
            grows_stack[block] = is_on_cycle && components[block].is_some_and(|it| !restores[it]);
        }
        grows_stack
    }
}

/// Whether the address is never kept, nor merged with another. Then no iteration can reach the
/// memory of an earlier one, and they can all share it.
fn stays_in_iteration(cx: &FunctionContext<'_>, alloca: Value) -> bool {
    let (function, mut pending) = (cx.function, vec![alloca]);
    while let Some(pointer) = pending.pop() {
        for used in cx.uses().of(pointer) {
            let is_harmless = match function[used.inst].opcode {
                Opcode::Load => true,
                Opcode::Store => used.operand == Store::POINTER,
                Opcode::GetElementPtr | Opcode::BitCast => {
                    pending.extend(function[used.inst].result);
                    true
                }
                _ => function.as_call(used.inst).is_some_and(|call| {
                    let forbids_capture = |index| {
                        let position = AttributePosition::Parameter(index as u32);
                        cx.module
                            .call_attributes(function, used.inst, position)
                            .any(|it| it.forbids_capture())
                    };
                    call.intrinsic().is_some_and(|it| {
                        it.is_lifetime_marker() || it.is_memory_transfer() || it.is_memory_set()
                    }) || call.argument_index(used.operand).is_some_and(forbids_capture)
                }),
            };
            if !is_harmless {
                return false;
            }
        }
    }
    true
}

fn move_to_entry(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (function, alloca) = (site.cx.function, site.inst()?);
    let mut entry = function[function.entry()?].insts.iter().copied();
    let first_other = entry.find(|&inst| !function.is_static_alloca(inst))?;
    site.change(|editor| editor.move_to(alloca, Place::Before(first_other)))
}

#[test]
fn only_an_alloca_whose_address_stays_in_its_iteration_is_moved() {
    let text = r"
declare void @keep(ptr)
define void @f(i1 %c, i32 %n) {
entry:
  %first = alloca i8
  br label %loop
loop:
  %local = alloca i64 ; a counter
  ;        ^^^^^^ warning: this `alloca` is in a loop, so the stack grows on every iteration
  store i64 7, ptr %local
  %node = alloca i64
  ;       ^^^^^^ warning: this `alloca` is in a loop, so the stack grows on every iteration
  call void @keep(ptr %node)
  br i1 %c, label %loop, label %once
once:
  %single = alloca i8
  br label %restoring
restoring:
  %mark = call ptr @llvm.stacksave.p0()
  %array = alloca i8, i32 %n
  call void @llvm.stackrestore.p0(ptr %mark)
  br label %restoring
}";
    crate::fixture::check(text);
    crate::fixture::check_fix(
        text,
        expect_test::expect![[r#"
        Move it to the entry block
        |  %local = alloca i64 ; a counter
        |  br label %loop
        |loop:
    "#]],
    );
}
