//! What completion and signature help show of an intrinsic.

use ir::{Family, Intrinsic, Module, Name, Type};

/// One overload, in a module's dialect.
pub(crate) struct Overload {
    pub(crate) name: Name,
    pub(crate) declaration: String,
}

/// The overload that returns `result`, or the commonest one if that is unknown. `None` if there is
/// no such overload, or if the module's release lacks the intrinsic.
pub(crate) fn overload(intrinsic: Intrinsic, module: &Module, result: Type) -> Option<Overload> {
    let dialect = module.dialect();
    if !intrinsic.releases().contains(dialect.likely_release())
        || intrinsic.family() == Family::Target
    {
        return None;
    }
    let form = intrinsic.form_for(dialect);
    let (name, ty) = form.declaration(dialect, &form.overloads_returning(result));
    let signature = ty.signature().filter(|signature| signature.result.matches(result))?;
    Some(Overload { name, declaration: signature.declaration(name) })
}

/// What the parameters are for, if there are as many as `count`: releases differ.
pub(crate) fn parameter_names(intrinsic: Intrinsic, count: usize) -> Option<Vec<&'static str>> {
    let form = intrinsic.forms().iter().find(|form| form.parameters.len() == count)?;
    Some(form.parameters.iter().map(|parameter| parameter.name).collect())
}

#[test]
fn the_result_chooses_the_overload() {
    let declare = |intrinsic, result, text: &str| {
        let document = db::Document::new(text.into());
        overload(intrinsic, document.module(), result).map(|overload| overload.declaration)
    };
    let lanes = Type::new(ir::TypeKind::Vector { len: 2, scalable: false, element: Type::I8 });
    assert_eq!(
        declare(Intrinsic::Ctpop, lanes, "").unwrap(),
        "declare <2 x i8> @llvm.ctpop.v2i8(<2 x i8>)"
    );
    assert_eq!(
        declare(Intrinsic::LifetimeEnd, Type::VOID, "declare void @f(i8*)").unwrap(),
        "declare void @llvm.lifetime.end.p0i8(i64, i8*)"
    );
    assert_eq!(declare(Intrinsic::Sqrt, Type::I8, ""), None);
    assert_eq!(declare(Intrinsic::Scmp, Type::I8, "declare void @f(i8*)"), None);
}
