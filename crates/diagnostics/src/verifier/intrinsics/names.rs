//! Intrinsics that are unknown, outdated or not declared.

use db::Document;
use edit::text::statements;
use edit::{Edit, FileEdit};
use ir::{
    Call, Dialect, Family, Form, Function, Intrinsic, Module, Name, Releases, Span, Symbol, Type,
    TypeKind,
};

use super::INTRINSIC;
use crate::fixes::Site;
use crate::verifier::release::{self, RELEASE};
use crate::{Fix, FunctionContext, Sink, spelling};

rule! {
    /// A function whose name starts with `llvm.` is called, and is no intrinsic: in no release, or
    /// not in the [target release](#a-target-release). LLVM takes it for an external function, so
    /// the program fails to link. The intrinsics of a particular target are left alone.
    ///
    /// ```llvm
    /// declare double @llvm.sqart.f64(double)
    /// define double @root(double %x) {
    ///   %y = call double @llvm.sqart.f64(double %x)
    ///   ret double %y
    /// }
    /// ```
    pub(crate) const UNKNOWN_INTRINSIC = warning("unknown-intrinsic");

    /// An intrinsic is called by a former name, or with a former signature, which LLVM upgrades as
    /// it reads the file. The fix changes the declaration and every call.
    ///
    /// ```llvm
    /// declare i32 @llvm.flt.rounds()
    /// define i32 @mode() {
    ///   %mode = call i32 @llvm.flt.rounds()
    ///   ret i32 %mode
    /// }
    /// ```
    pub(crate) const OUTDATED_INTRINSIC = hint("outdated-intrinsic");
}

/// From this release on, a call declares an intrinsic.
const FIRST_TO_DECLARE: u32 = 18;

/// Gives the intrinsic, unless the module's release does not know it by this name.
pub(super) fn check(
    cx: &FunctionContext<'_>,
    call: Call<'_>,
    name: Name,
    sink: &mut Sink,
) -> Option<Intrinsic> {
    let (dialect, span) = (cx.module.dialect(), call.callee().span);
    let is_declared = cx.module.global(name).is_some();
    if !is_declared {
        report_undeclared(cx, call, name, sink);
    }
    let knowing = |it: Intrinsic| {
        let first = it
            .forms()
            .iter()
            .filter(|form| is_named(form, name))
            .map(|form| form.releases.first)
            .min();
        Releases { first: first.unwrap_or(it.releases().first), ..it.releases() }
    };
    let message = match name.intrinsic() {
        None if Intrinsic::belongs_to_a_target(name.as_str()) => return None,
        None => format!("`@{name}` is no intrinsic"),
        Some(intrinsic) => match (dialect.target(), knowing(intrinsic)) {
            // What was removed may still be upgraded.
            (Some(target), releases) if target < releases.first => {
                format!("LLVM {target} has no `@{name}`, which is for {releases}")
            }
            _ => {
                check_age(cx, call, name, intrinsic, sink);
                return Some(intrinsic);
            }
        },
    };
    let is_refused = !is_declared && dialect.is_at_least(FIRST_TO_DECLARE + 1);
    if !is_declared && !is_refused {
        sink.report(INTRINSIC, span, format!("{message}, so it needs a declaration"))
            .since(FIRST_TO_DECLARE + 1);
    }
    let diagnostic =
        sink.report(if is_refused { INTRINSIC } else { UNKNOWN_INTRINSIC }, span, message);
    if let Some(meant) = nearest(cx.module, call, name) {
        diagnostic.message += &format!("; did you mean `@{meant}`?");
        let recipe = |site: &Site<'_>| {
            let call = site.cx.function.as_call(site.inst()?)?;
            let name = call.callee_name()?;
            rewrite(site.document, name, nearest(site.cx.module, call, name)?, None)
        };
        diagnostic
            .fix(Fix::on_demand(format!("Change to `@{meant}`"), span, recipe).exact_if(false));
    }
    None
}

/// Whether the releases of this form take `name` for it.
pub(super) fn is_named(form: &Form, name: Name) -> bool {
    let stem = Intrinsic::with_stem(name.as_str()).map(|(_, stem)| stem);
    stem == Some(form.name) && (name.as_str() == form.name || form.is_overloaded())
}

fn report_undeclared(cx: &FunctionContext<'_>, call: Call<'_>, name: Name, sink: &mut Sink) {
    let releases = Releases { first: FIRST_TO_DECLARE, ..Releases::ALL };
    let what = format!("a call of `@{name}` without a declaration");
    let message = match cx.module.dialect().target() {
        Some(target) => release::not_in(target, what, releases, "declare it"),
        None => format!("{what} is for {releases}"),
    };
    let diagnostic = sink.report(RELEASE, call.callee().span, message).until(FIRST_TO_DECLARE - 1);
    let recipe = |site: &Site<'_>| {
        let call = site.cx.function.as_call(site.inst()?)?;
        let declaration = call.signature()?.declaration(call.callee_name()?);
        let end = edit::text::placement::end_of_last_line(site.document, site.item);
        let newline = site.document.line_ending();
        Some(vec![Edit::new(ir::FileSpan::empty(end), [newline, newline, &declaration].concat())])
    };
    diagnostic.fix(Fix::on_demand(format!("Declare `@{name}`"), call.callee().span, recipe));
}

/// An intrinsic of the module's release that has a similar name, or that is the same by another.
fn nearest(module: &Module, call: Call<'_>, name: Name) -> Option<Name> {
    let (dialect, signature) = (module.dialect(), call.signature()?);
    let forms = || {
        let available =
            Intrinsic::ALL.iter().filter(|it| it.releases().contains(dialect.likely_release()));
        available.map(|it| it.form_for(dialect))
    };
    let form = match name.intrinsic() {
        Some(intrinsic) => Some(intrinsic.form_for(dialect))
            .filter(|it| it.releases.contains(dialect.likely_release()))?,
        None => {
            let prefix = "llvm.".len();
            let written = ir::without_mangled_types(name.as_str()).get(prefix..)?;
            let fitting = forms().filter(|form| form.overloads(module, signature).is_some());
            let stem = spelling::nearest(written, fitting.map(|form| &form.name[prefix..]))
                .or_else(|| spelling::nearest(written, forms().map(|form| &form.name[prefix..])))?;
            forms().find(|form| &form.name[prefix..] == stem)?
        }
    };
    let overloads = form.overloads(module, signature).unwrap_or_default();
    Some(Name::new(&form.mangle(&overloads))).filter(|&meant| meant != name)
}

fn check_age(
    cx: &FunctionContext<'_>,
    call: Call<'_>,
    name: Name,
    intrinsic: Intrinsic,
    sink: &mut Sink,
) {
    let (dialect, span) = (cx.module.dialect(), call.callee().span);
    if intrinsic.releases().last < dialect.likely_release()
        && is_past(dialect, intrinsic.releases())
    {
        sink.report(OUTDATED_INTRINSIC, span, format!("`@{name}` is for {}", intrinsic.releases()));
    } else if let Some(update) = Update::find(cx.module, cx.function, call) {
        let new = update.name;
        let message = match update.old.releases.last {
            _ if std::ptr::eq(update.old, update.new) => {
                format!("with these types, this is named `@{new}`")
            }
            last if update.old.name != update.new.name => {
                format!("after LLVM {last}, this is named `@{new}`")
            }
            last => format!("after LLVM {last}, this is `@{new}`, of type `{}`", update.ty),
        };
        let recipe = |site: &Site<'_>| {
            let call = site.cx.function.as_call(site.inst()?)?;
            let update = Update::find(site.cx.module, site.cx.function, call)?;
            rewrite(site.document, call.callee_name()?, update.name, Some(&update))
        };
        let fix = Fix::on_demand(format!("Update `@{name}`"), span, recipe);
        let diagnostic = sink.report(OUTDATED_INTRINSIC, span, message);
        if update.edits(cx.function, call).is_some() {
            diagnostic.fix(fix.exact_if(dialect.is_at_least(update.new.releases.first)));
        }
    }
}

/// Whether every release that may read the module came after these.
fn is_past(dialect: Dialect, releases: Releases) -> bool {
    releases.last < dialect.releases().first.max(Releases::TARGETS.first)
}

struct Update {
    old: &'static Form,
    new: &'static Form,
    name: Name,
    ty: Type,
}

impl Update {
    fn find(module: &Module, function: &Function, call: Call<'_>) -> Option<Self> {
        let (name, signature, dialect) = (call.callee_name()?, call.signature()?, module.dialect());
        let intrinsic = name.intrinsic().filter(|it| it.family() != Family::Target)?;
        let new = intrinsic.form_for(dialect);
        let fits =
            |form: &&Form| is_named(form, name) && form.overloads(module, signature).is_some();
        // A name without types is the form that had none, if there was one.
        let mut candidates = intrinsic
            .forms()
            .iter()
            .filter(|it| it.releases.first <= new.releases.first)
            .filter(fits);
        let old = candidates
            .clone()
            .find(|it| it.name == name.as_str() && !it.is_overloaded())
            .or_else(|| candidates.next())?;
        if std::ptr::eq(old, new) {
            let overloads = new.overloads(module, signature)?;
            // LLVM has names of its own for structs, and a name may leave out all of its types.
            let is_plain =
                |ty: &Type| !ty.scalar().is_aggregate() && ty.scalar().pointee().is_none();
            let mangled = new.mangle(&overloads);
            let is_stale = name.as_str() != mangled
                && name.as_str() != new.name
                && overloads.iter().all(is_plain);
            return is_stale.then(|| Self {
                old,
                new,
                name: Name::new(&mangled),
                ty: function[call.inst].subject_type,
            });
        } else if old.name == new.name && !is_past(dialect, old.releases) {
            return None;
        }
        let (_, commonest) = new.declaration(dialect, &[]);
        let commonest = commonest.signature()?;
        let written = |(it, &ty): (&ir::Parameter, &Type)| {
            old.position(it.name).map_or(ty, |at| signature.parameters[at])
        };
        let parameters: Vec<_> =
            new.parameters.iter().zip(commonest.parameters).map(written).collect();
        let result = if commonest.result == Type::VOID { Type::VOID } else { signature.result };
        let updated = ir::Signature { result, parameters: &parameters, variadic: new.variadic };
        let name = Name::new(&new.mangle(&new.overloads(module, updated)?));
        Some(Self { old, new, name, ty: Type::new(TypeKind::Function(updated)) })
    }

    /// For the arguments of one call. `None` if it takes more than to drop some and append others.
    fn edits(&self, function: &Function, call: Call<'_>) -> Option<Vec<Edit>> {
        let (data, arguments) = (&function[call.inst], call.arguments());
        let signature = self.ty.signature()?;
        if self.ty == data.subject_type {
            return Some(Vec::new());
        }
        let kept = self.old.parameters.iter().filter_map(|it| self.new.position(it.name));
        let count = kept.clone().count();
        if signature.result != data.ty || signature.variadic || !kept.eq(0..count) {
            return None;
        }
        let mut edits = Vec::new();
        for (index, parameter) in self.old.parameters.iter().enumerate() {
            let (argument, value) =
                (arguments[index], function.as_unsigned(arguments[index].value));
            match parameter.name {
                name if self.new.position(name).is_some() => continue,
                "align" if value? > 1 => {
                    let pointers = arguments.iter().filter(|it| it.ty.scalar().is_pointer());
                    let addresses: Vec<_> =
                        pointers.filter(|it| it.start < argument.start).collect();
                    // Before the address of a masked store stands its value, which may be pointers too.
                    let skipped =
                        usize::from(self.old.position("value") == Some(0) && addresses.len() > 1);
                    let attribute = format!("align {} ", value?);
                    edits.extend(
                        addresses[skipped..]
                            .iter()
                            .map(|it| Edit::new(Span::empty(it.span.start), &*attribute)),
                    );
                }
                "align" | "bytes" => {}
                _ if value == Some(0) => {}
                _ => return None,
            }
            edits.push(Edit::new(Span::new(argument.start, arguments.get(index + 1)?.start), ""));
        }
        for &ty in &signature.parameters[count..] {
            let value = match ty {
                Type::I1 => "false",
                Type::TOKEN => "none",
                _ => ty.is_pointer().then_some("null")?,
            };
            edits.push(Edit::new(
                Span::empty(arguments.last()?.span.end),
                format!(", {ty} {value}"),
            ));
        }
        Some(edits)
    }
}

/// Changes the declaration of `old` and each of its calls.
fn rewrite(
    document: &Document,
    old: Name,
    new: Name,
    update: Option<&Update>,
) -> Option<Vec<FileEdit>> {
    let declaration = document.definition(Symbol::Global(old));
    let is_taken = new != old && document.definition(Symbol::Global(new)).is_some();
    let mut all = Vec::new();
    for item in document.items_containing(old.as_str()) {
        let (parsed, mut edits) = (document.parse(item), Vec::new());
        for reference in parsed.references.iter().filter(|it| it.symbol == Symbol::Global(old)) {
            edits.push(Edit::new(reference.span, format!("@{new}")));
            if let Some(update) = update {
                let function = parsed.function()?;
                edits.extend(
                    update.edits(
                        function,
                        function.as_call(function.inst_at(reference.span.start)?)?,
                    )?,
                );
            }
        }
        if let (true, parser::Content::Function(function)) =
            (Some(item) == declaration, &parsed.content)
        {
            edits.push(match update.filter(|it| it.ty != function.header.value_type) {
                _ if is_taken => statements::remove(&parsed.text, parsed.span),
                Some(update) => Edit::new(parsed.span, update.ty.signature()?.declaration(new)),
                None => Edit::new(function.header.name_span, format!("@{new}")),
            });
        }
        all.extend(
            edits.into_iter().map(|it| Edit::new(it.span.in_file(item.span.start), it.text)),
        );
    }
    Some(all)
}
