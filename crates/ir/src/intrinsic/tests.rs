use test_support::llvm;

use super::*;
use crate::{PointerStyle, TypeKind};

fn module(pointers: PointerStyle, target: Option<u32>) -> Module {
    Module::new([], Dialect { pointers: Some(pointers), has_poison: false, target })
}

#[test]
fn a_name_resolves_as_in_llvm() {
    for (name, wanted) in [
        ("llvm.coro.id", Some(Intrinsic::CoroId)),
        ("llvm.coro.id.retcon.once", Some(Intrinsic::CoroIdRetconOnce)),
        ("llvm.coro.id.other", None),
        ("llvm.memcpy.p0i8.p0i8.i64", Some(Intrinsic::Memcpy)),
        ("llvm.memcpy.inline.p0.p0.i64", Some(Intrinsic::MemcpyInline)),
        ("llvm.experimental.vector.reduce.add.v4i32", Some(Intrinsic::VectorReduceAdd)),
        ("llvm.flt.rounds", Some(Intrinsic::GetRounding)),
        ("llvm.x86.sse2.pause", None),
        ("memcpy", None),
    ] {
        assert_eq!(Name::new(name).intrinsic(), wanted, "{name}");
    }
}

#[test]
fn every_form_fits_its_own_declaration() {
    for module in [PointerStyle::Typed, PointerStyle::Opaque].map(|style| module(style, None)) {
        for &intrinsic in Intrinsic::ALL {
            for form in intrinsic.forms() {
                let (name, ty) = form.declaration(module.dialect(), &[]);
                let overloads = form.overloads(&module, ty.signature().unwrap()).unwrap();
                assert_eq!(form.mangle(&overloads), name.as_str());
                assert_eq!(name.intrinsic(), Some(intrinsic), "{name}");
            }
        }
    }
}

#[test]
fn a_declaration_follows_the_dialect() {
    let declare = |intrinsic: Intrinsic, style, target| {
        let (name, ty) = intrinsic.declaration(&module(style, target), &[]);
        format!("{name}: {ty}")
    };
    let end = |style, target| declare(Intrinsic::LifetimeEnd, style, target);
    assert_eq!(end(PointerStyle::Typed, None), "llvm.lifetime.end.p0i8: void (i64, i8*)");
    assert_eq!(end(PointerStyle::Opaque, Some(19)), "llvm.lifetime.end.p0: void (i64, ptr)");
    assert_eq!(end(PointerStyle::Opaque, None), "llvm.lifetime.end.p0: void (ptr)");
}

#[test]
fn one_variable_is_one_type() {
    let module = Module::default();
    let fits = |intrinsic: Intrinsic, result, parameters: &[Type]| {
        intrinsic.form_of(&module, Signature { result, parameters, variadic: false }).is_some()
    };
    assert!(fits(Intrinsic::Smax, Type::I8, &[Type::I8, Type::I8]));
    assert!(!fits(Intrinsic::Smax, Type::I8, &[Type::I8, Type::I32]));
    assert!(!fits(Intrinsic::Roundeven, Type::I8, &[Type::I8]));
    let flagged = Type::new(TypeKind::Struct { packed: false, fields: &[Type::I8, Type::I1] });
    assert!(fits(Intrinsic::SaddWithOverflow, flagged, &[Type::I8, Type::I8]));
    assert!(!fits(Intrinsic::SaddWithOverflow, Type::I8, &[Type::I8, Type::I8]));
}

/// A release prints a declaration back unchanged, and with attributes, only if it knows that name.
/// It checks a signature only where the intrinsic is called.
#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_knows_each_form_of_its_release() {
    let mut faults = Vec::new();
    for release in [9, 13, 14, 15, 16, 19, 22] {
        let style = if release < 15 { PointerStyle::Typed } else { PointerStyle::Opaque };
        let module = module(style, Some(release));
        let (mut declarations, mut callers, mut names) = (String::new(), String::new(), Vec::new());
        // From 19 on, the reader turns calls of `llvm.dbg.*` into records.
        let is_tested = |it: &&Intrinsic| it.family() != Family::Debug;
        for (index, intrinsic) in Intrinsic::ALL.iter().filter(is_tested).enumerate() {
            if !intrinsic.releases().contains(release) {
                continue;
            }
            let (name, ty) = intrinsic.declaration(&module, &[]);
            let Signature { result, parameters, .. } = ty.signature().unwrap();
            let list = &ty.to_string()[result.to_string().len() + 1..];
            declarations += &format!("declare {result} @{name}{list}\n");
            let argument = |&ty: &Type| match ty {
                Type::METADATA => "metadata !{}".to_owned(),
                Type::TOKEN => "token none".to_owned(),
                _ => format!("{ty} undef"),
            };
            let arguments = parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
            // LLVM crashes when it prints a relocation of nothing.
            if *intrinsic != Intrinsic::GcRelocate {
                let call = format!("call {ty} @{name}({arguments})");
                callers += &format!("define void @f{index}() {{\n{call}\nret void\n}}\n");
            }
            names.push(name);
        }
        let printed = llvm::run("opt", release, &["-S", "-disable-verify"], &declarations).unwrap();
        for name in names {
            let line = printed.lines().find(|line| line.contains(&format!("@{name}(")));
            if !line.is_some_and(|line| {
                line.contains(") #") || name.intrinsic().unwrap().effects().may_unwind
            }) {
                faults.push(format!("LLVM {release} does not know {name}"));
            }
        }
        let complaints = llvm::verify(release, &(declarations + &callers)).unwrap_err();
        if !complaints.starts_with("exit status: 1") || !complaints.contains("immarg") {
            faults.push(format!("LLVM {release} stopped early: {complaints}"));
        }
        let lines: Vec<_> = complaints.lines().collect();
        let is_about_form = |pair: &&[&str]| {
            ["Intrinsic has incorrect", "not mangled", "variable arguments"]
                .iter()
                .any(|it| pair[0].contains(it))
        };
        let wrong = lines.windows(2).filter(is_about_form);
        faults.extend(wrong.map(|pair| format!("LLVM {release}: {}", pair.join(" "))));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
