//! Calls of intrinsics: their names and signatures, and what particular ones demand.

mod addresses;
mod assumptions;
mod convergence;
mod declarations;
mod frames;
mod funclet_tokens;
mod names;
mod statepoints;
mod targets;
mod values;

use ir::{
    AttributeKind, AttributePosition, Call, Family, Form, Function, Inst, Intrinsic, Name, Opcode,
    Operand, Releases, Span, Type, ValueKind,
};
use rustc_hash::FxHashMap;

pub(super) use self::addresses::check_initializer;
pub(super) use self::convergence::controls_convergence;
pub(super) use self::declarations::{check_declaration, is_replaced, todays_form};
pub(crate) use self::names::{OUTDATED_INTRINSIC, UNKNOWN_INTRINSIC};
use super::fault::{Verdict, require};
use super::release::{self, RELEASE};
use crate::{FunctionContext, Sink};

rule! {
    /// An intrinsic is called with a signature that it has in no release, or with an argument that
    /// it cannot take, such as a variable where it needs a constant; or it is defined, or has its
    /// address taken. The intrinsics of a particular target are checked only against what their
    /// declaration says.
    ///
    /// ```llvm
    /// define i32 @leading(i32 %x, i1 %flag) {
    ///   %n = call i32 @llvm.ctlz.i32(i32 %x, i1 %flag)
    ///   ret i32 %n
    /// }
    /// ```
    pub(crate) const INTRINSIC = error("intrinsic");
}

/// The intrinsics that a function has called so far.
#[derive(Default)]
pub(super) struct Seen {
    callees: FxHashMap<(Name, Type), Callee>,
    escape: Option<Span>,
    controls_convergence: bool,
    calls_runtime: bool,
}

#[derive(Clone, Copy, Default)]
struct Callee {
    /// `None` if the name is not known, or the signature is wrong.
    known: Option<(Intrinsic, &'static Form)>,
    /// A bit for each of the first parameters that must be a constant.
    constants: u64,
    /// The same for what only some releases demand.
    dated_constants: Option<(u64, Releases)>,
}

/// A call whose signature is one of its intrinsic's.
#[derive(Clone, Copy)]
struct Site<'a> {
    cx: &'a FunctionContext<'a>,
    function: &'a Function,
    call: Call<'a>,
    intrinsic: Intrinsic,
    form: &'static Form,
}

impl Site<'_> {
    /// The argument for the parameter that has this name in the table.
    fn argument(&self, name: &str) -> Option<Operand> {
        self.call.argument(self.form.position(name)?)
    }

    fn type_of(&self, name: &str) -> Type {
        self.argument(name).map_or(Type::UNKNOWN, |it| it.ty)
    }

    fn unsigned(&self, name: &str) -> Option<u64> {
        self.function.as_unsigned(self.argument(name)?.value)
    }

    fn result_type(&self) -> Type {
        self.function[self.call.inst].ty
    }

    /// Whether each instruction that uses the result `suits`. What is broken does.
    fn is_used_by(&self, suits: impl Fn(Inst) -> bool) -> bool {
        let function = self.function;
        let mut uses =
            function[self.call.inst].result.into_iter().flat_map(|it| self.cx.uses().of(it));
        uses.all(|it| {
            function[it.inst].opcode == Opcode::Invalid
                || function.operands(it.inst)[it.operand].role != ir::Role::Value
                || suits(it.inst)
        })
    }

    /// Whether the instruction that makes the argument `suits`. What is broken does.
    fn is_made_by(&self, name: &str, suits: impl Fn(Inst) -> bool) -> bool {
        self.argument(name).is_none_or(|argument| match *self.function.kind(argument.value) {
            ValueKind::Result(inst) => self.function[inst].opcode == Opcode::Invalid || suits(inst),
            ref other => matches!(other, ValueKind::Undefined | ValueKind::Invalid),
        })
    }

    fn attribute(&self, name: &str, kind: AttributeKind) -> Option<ir::Attribute> {
        let position = AttributePosition::Parameter(self.form.position(name)? as u32);
        self.function
            .attributes(self.call.inst)
            .iter()
            .copied()
            .find(|it| it.position == position && it.kind == kind)
    }
}

pub(super) fn check_call(
    cx: &FunctionContext<'_>,
    call: Call<'_>,
    name: Name,
    seen: &mut Seen,
    sink: &mut Sink,
) {
    let function = cx.function;
    let key = (name, function[call.inst].subject_type);
    let callee = *seen.callees.entry(key).or_insert_with(|| look_up(cx, call, name, sink));
    let constants = [(callee.constants, Releases::ALL)].into_iter().chain(callee.dated_constants);
    for (bits, releases) in constants.filter(|it| it.0 != 0) {
        for (index, argument) in call.arguments().iter().enumerate().take(u64::BITS as usize) {
            if bits >> index & 1 != 0 && !may_be_immediate(function, argument) {
                let message = format!("`@{name}` needs a plain constant here");
                sink.report(INTRINSIC, argument.span, message).rejected_by(releases);
            }
        }
    }
    if name.intrinsic().is_none_or(|it| it.family() == Family::Target) {
        targets::check(cx, call, name, sink);
    }
    let Some((intrinsic, form)) = callee.known else { return };
    if let Some(last) =
        values::last_without_vectors(intrinsic).filter(|_| function[call.inst].ty.lanes().is_some())
    {
        sink.report(INTRINSIC, call.callee().span, format!("`@{name}` does not work on vectors"))
            .until(last);
    }
    seen.controls_convergence |= controls_convergence(intrinsic);
    seen.calls_runtime |= funclet_tokens::calls_runtime(intrinsic);
    let site = &Site { cx, function, call, intrinsic, form };
    if intrinsic == Intrinsic::Assume
        && let Some(last) = assumptions::last_to_need_constant(site)
    {
        sink.report(
            INTRINSIC,
            call.callee().span,
            format!("`@{name}` needs a constant size in this bundle"),
        )
        .rejected_by(Releases { first: 11, last });
    }
    if let Err(mut fault) = check_particular(site, seen) {
        // To the releases before the intrinsic the call is an ordinary one, but it is not meant for them.
        if fault.since <= intrinsic.releases().first {
            fault.since = 0;
        }
        fault.report(INTRINSIC, call.callee().span, format_args!("`@{name}`"), sink);
    }
}

fn may_be_immediate(function: &Function, argument: &Operand) -> bool {
    match function.kind(argument.value) {
        ValueKind::Parameter(_)
        | ValueKind::Result(_)
        | ValueKind::Undef
        | ValueKind::Poison
        | ValueKind::Global(_)
        | ValueKind::Null => false,
        // LLVM 23 reads a vector of equal lanes as a number.
        ValueKind::Aggregate(lanes) => {
            argument.ty.lanes().is_some() && lanes.iter().all(|it| *it == lanes[0])
        }
        // LLVM folds an expression as it reads it, unless it holds an address.
        ValueKind::Expression(it) => !it.operands.iter().any(|&part| {
            matches!(function.kind(part), ValueKind::Global(_)) && it.opcode == Opcode::PtrToInt
        }),
        _ => true,
    }
}

fn check_particular(site: &Site<'_>, seen: &mut Seen) -> Verdict {
    let Site { function, call, intrinsic, form, .. } = *site;
    let is_invoked = function[call.inst].opcode == Opcode::Invoke;
    require(!is_invoked || intrinsic.can_be_invoked(), "cannot unwind, so it cannot be invoked")?;
    let is_stray = |it: &ir::Attribute| match it.position {
        AttributePosition::Parameter(index) if it.kind == AttributeKind::ImmArg => {
            let name = form.parameters.get(index as usize).map(|it| it.name);
            let mut parameters = intrinsic.forms().iter().flat_map(|form| &form.parameters);
            !parameters.any(|it| it.immarg && Some(it.name) == name)
        }
        _ => false,
    };
    require(
        !function.attributes(call.inst).iter().any(is_stray),
        "has no `immarg` where this call writes one",
    )?;
    match intrinsic.family() {
        Family::Integer
        | Family::Float
        | Family::Constrained
        | Family::Vector
        | Family::VectorPredicated => values::check(site),
        Family::GarbageCollection => statepoints::check(site),
        Family::Memory | Family::Coroutine | Family::Exception | Family::Other => {
            values::check(site)?;
            frames::check(site, seen)
        }
        Family::Debug | Family::Instrumentation | Family::ObjectiveC | Family::Target => Ok(()),
    }
}

/// Reports a wrong name or signature, once for the function.
fn look_up(cx: &FunctionContext<'_>, call: Call<'_>, name: Name, sink: &mut Sink) -> Callee {
    let (ty, span) = (cx.function[call.inst].subject_type, call.callee().span);
    let declared = cx.module.global(name);
    let known = names::check(cx, call, name, sink);
    if let Some(declared) = declared.filter(|declared| !declared.value_type.matches(ty)) {
        let message =
            format!("`@{name}` is declared as `{}`, but called as `{ty}`", declared.value_type);
        let count = |ty: Type| ty.signature().map_or(0, |it| it.parameters.len());
        let is_todays = |it: Intrinsic| {
            ty.signature().is_some_and(|ty| it.forms()[0].overloads(cx.module, ty).is_some())
        };
        let is_read = count(ty) == count(declared.value_type) || known.is_none_or(is_todays);
        // As LLVM renames one of these, it works the result out from the parameters.
        let is_renamed = name.as_str().starts_with("llvm.experimental.vector.")
            && ty.signature().map(|it| it.parameters)
                == declared.signature().map(|it| it.parameters)
            && known.is_some_and(is_todays);
        let last = last_to_keep(name, count(declared.value_type)).filter(|_| is_read);
        let last = last.or(is_renamed.then_some(14));
        sink.report(INTRINSIC, span, message).rejected_by(Releases {
            first: if known.is_some() { Releases::OLDEST } else { 15 },
            last: last.unwrap_or(Releases::NEWEST),
        });
        return Callee::default();
    }
    let (Some(intrinsic), Some(signature)) = (known, ty.signature()) else {
        return Callee { constants: declared_constants(declared), ..Callee::default() };
    };
    let mut fitting =
        intrinsic.forms().iter().filter(|form| form.overloads(cx.module, signature).is_some());
    let Some(form) = fitting.next() else {
        if intrinsic.family() == Family::Debug && !super::debug_info::is_kept(cx.item) {
            return Callee::default();
        }
        let wanted = intrinsic.form_for(cx.module.dialect()).describe();
        let message = format!("`@{name}` is {wanted}, not `{ty}`");
        sink.report(INTRINSIC, span, message).until(last_to_check(cx.module, intrinsic, signature));
        return Callee::default();
    };
    let oldest = fitting.clone().next_back().unwrap_or(form);
    check_form(cx, call, name, intrinsic, oldest, sink);
    let bits =
        |form: &Form| form.parameters.iter().rfold(0, |bits, it| bits << 1 | u64::from(it.immarg));
    // Later releases drop the size of a lifetime marker unread.
    let (constants, dated_constants) = match intrinsic.is_lifetime_marker() {
        true => (0, Some((bits(form), form.releases))),
        false => match fitting.next() {
            Some(older) if bits(form) & !bits(older) != 0 => {
                (bits(older), Some((bits(form) & !bits(older), form.releases)))
            }
            older => (bits(form), older.map(|it| (bits(it) & !bits(form), it.releases))),
        },
    };
    Callee { known: Some((intrinsic, form)), constants, dated_constants }
}

/// The last release that keeps a call of `name` with so many arguments, if later ones build a new
/// call or an instruction in its place.
pub(super) fn last_to_keep(name: Name, count: usize) -> Option<u32> {
    if Intrinsic::may_be_replaced(name.as_str()) {
        return Some(Releases::OLDEST);
    }
    let (today, older) = name.intrinsic()?.forms().split_first()?;
    let form = older.iter().find(|form| form.parameters.len() == count)?;
    (today.parameters.len() != count).then_some(form.releases.last)
}

/// When LLVM upgrades an old form, it does not look at the arguments that it drops, nor at a result
/// that is no longer there.
fn last_to_check(module: &ir::Module, intrinsic: Intrinsic, signature: ir::Signature<'_>) -> u32 {
    let (today, older) = intrinsic.forms().split_first().expect("a row has a form");
    let is_upgraded = |form: &&Form| {
        let commonest = |form: &Form| form.declaration(module.dialect(), &[]).1.signature();
        let (Some(old), Some(new)) = (commonest(form), commonest(today)) else { return false };
        let mended = form.parameters.iter().zip(old.parameters).zip(signature.parameters);
        let mended =
            mended.map(|((it, &old), &written)| today.position(it.name).map_or(old, |_| written));
        let result = match (intrinsic, signature.parameters) {
            _ if new.result == Type::VOID => old.result,
            (Intrinsic::Ctlz | Intrinsic::Cttz, &[value]) => value,
            _ => signature.result,
        };
        let parameters = &mended.collect::<Vec<_>>();
        let mended = ir::Signature { result, parameters, variadic: form.variadic };
        form.parameters.len() == signature.parameters.len()
            && form.parameters.len() != today.parameters.len()
            && (intrinsic.is_lifetime_marker() || form.overloads(module, mended).is_some())
    };
    older.iter().find(is_upgraded).map_or(Releases::NEWEST, |form| form.releases.last)
}

/// A form that is right, but not in every release that knows the name.
fn check_form(
    cx: &FunctionContext<'_>,
    call: Call<'_>,
    name: Name,
    intrinsic: Intrinsic,
    form: &Form,
    sink: &mut Sink,
) {
    let (dialect, data) = (cx.module.dialect(), &cx.function[call.inst]);
    if intrinsic.forms().len() == 1 {
        return;
    }
    let mut report = |releases: Releases, rejecting: Releases| {
        let what = format!("`@{name}` as `{}`", data.subject_type);
        let message = match dialect.target() {
            Some(target) => {
                let instead = format!("there it is {}", intrinsic.form_for(dialect).describe());
                release::not_in(target, what, releases, &instead)
            }
            None => format!("{what} is for {releases}"),
        };
        sink.report(RELEASE, call.callee().span, message).rejected_by(rejecting);
    };
    let is_named = data.result.is_some_and(|it| cx.function.text_name(it).is_some());
    let lost_result = intrinsic.forms()[0]
        .declaration(dialect, &[])
        .1
        .signature()
        .is_some_and(|it| it.result == Type::VOID);
    let today = &intrinsic.forms()[0];
    if data.ty != Type::VOID
        && lost_result
        && (is_named || form.parameters.len() == today.parameters.len())
    {
        let readers = Releases { last: today.releases.first - 1, ..form.releases };
        report(readers, Releases { first: today.releases.first, ..Releases::ALL });
    }
    let older = intrinsic
        .forms()
        .iter()
        .filter(|it| it.releases.last < form.releases.first && names::is_named(it, name));
    if let Some(first) = older.map(|it| it.releases.first).min() {
        report(
            Releases { last: Releases::NEWEST, ..form.releases },
            Releases { first, last: form.releases.first - 1 },
        );
    }
}

/// LLVM discards what is written on a target's intrinsic, and gives it attributes of its own.
fn declared_constants(declared: Option<&ir::Global>) -> u64 {
    let attributes = declared.filter(|it| !Intrinsic::belongs_to_a_target(it.name.as_str()));
    attributes.into_iter().flat_map(|global| &global.attributes).fold(0, |bits, it| {
        match it.position {
            AttributePosition::Parameter(index @ ..64) if it.kind == AttributeKind::ImmArg => {
                bits | 1 << index
            }
            _ => bits,
        }
    })
}

/// What takes all of a function's calls to tell.
pub(super) fn check_function(cx: &FunctionContext<'_>, seen: &Seen, sink: &mut Sink) {
    let function = cx.function;
    if seen.controls_convergence {
        convergence::check(cx, sink);
    }
    if seen.calls_runtime {
        funclet_tokens::check(cx, sink);
    }
    let is_debug = |it: &Callee| it.known.is_some_and(|it| it.0.family() == Family::Debug);
    if seen.callees.values().any(is_debug)
        && let Some(record) =
            function.insts().find(|&it| function[it].opcode == Opcode::DebugRecord)
    {
        let message = "debug records cannot be mixed with calls of debug intrinsics";
        sink.report(INTRINSIC, function[record].opcode_span, message);
    }
    for &(name, ty) in seen.callees.keys() {
        let takes_value = || {
            ty.signature()
                .is_some_and(|it| it.parameters.len() == 3 && it.parameters[0] != Type::METADATA)
        };
        // A record is made of each such call, and is then too broken to be dropped.
        if matches!(name.intrinsic(), Some(Intrinsic::DbgValue | Intrinsic::DbgDeclare))
            && takes_value()
            && super::debug_info::is_kept(cx.item)
            && let Some(call) = function
                .insts()
                .find(|&it| function.callee(it) == Some(name) && function[it].subject_type == ty)
            && let Some(value) = function.as_call(call).and_then(|it| it.argument(0))
        {
            let message = format!("`@{name}` takes its first argument as `metadata`");
            sink.report(INTRINSIC, value.full_span(), message).since(21);
        }
    }
    addresses::check_function(cx, sink);
}
