//! What a release makes of an intrinsic of a given name and type.

use ir::{Dialect, Feature, Form, Intrinsic, Name, PointerStyle, Signature, Type, TypeKind};

use crate::upgrade::stage::Stage;

#[derive(Clone, Copy)]
pub(super) enum Update {
    Keep,
    Rename(Name),
    /// The signature changes, and maybe the name.
    Reshape(Reshape),
    /// The release lacks it. Each call is replaced or removed, and the declaration goes.
    Replace(Intrinsic),
}

#[derive(Clone, Copy)]
pub(super) struct Reshape {
    pub(super) old: &'static Form,
    pub(super) new: &'static Form,
    pub(super) name: Name,
    pub(super) signature: Signature<'static>,
}

/// An error says why an outdated intrinsic cannot be updated.
pub(super) fn find(stage: Stage<'_>, name: Name, ty: Type) -> Result<Update, String> {
    let (module, release) = (stage.module(), stage.release);
    let Some(signature) = ty.signature() else { return Ok(Update::Keep) };
    let renamed = |new: Name| if new == name { Update::Keep } else { Update::Rename(new) };
    let Some((intrinsic, stem)) = Intrinsic::with_stem(name.as_str()) else {
        return Ok(renamed(without_pointees(stage, name, signature)));
    };
    let forms = intrinsic.forms().iter().filter(|form| form.releases.first <= release);
    let mut fitting = forms.clone().filter(|form| form.overloads(module, signature).is_some());
    let (Some(old), true) = (fitting.next(), forms.clone().any(|form| form.name == stem)) else {
        // It is too new for the release, or wrong in every one.
        return Ok(renamed(without_pointees(stage, name, signature)));
    };
    if intrinsic.releases().last < release {
        return match intrinsic {
            Intrinsic::DbgAddr | Intrinsic::VectorSplice | Intrinsic::Stackprotectorcheck => {
                Ok(Update::Replace(intrinsic))
            }
            _ => Err(format!("LLVM {release} has no such intrinsic")),
        };
    }
    let new = intrinsic.form_for(dialect(stage));
    if std::ptr::eq(old, new) {
        // An intrinsic without a declaration may leave out its types.
        let is_bare = name.as_str() == new.name && module.global(name).is_none();
        return Ok(mangle(stage, new, signature)
            .filter(|_| !is_bare)
            .map_or(Update::Keep, renamed));
    }
    reshape(stage, old, new, signature)
        .map(Update::Reshape)
        .ok_or_else(|| format!("in LLVM {release} it is {}", new.describe()))
}

/// Parameters are paired by their names in the table. They may go, change places, or be appended.
fn reshape(
    stage: Stage<'_>,
    old: &'static Form,
    new: &'static Form,
    written: Signature<'_>,
) -> Option<Reshape> {
    let commonest = new.declaration(dialect(stage), &[]).1.signature()?;
    let sources: Vec<_> = new.parameters.iter().map(|it| old.position(it.name)).collect();
    if !sources.is_sorted_by_key(Option::is_none) {
        return None;
    }
    let types = sources.iter().zip(commonest.parameters);
    let parameters: Vec<_> =
        types.map(|(source, &ty)| source.map_or(ty, |at| written.parameters[at])).collect();
    let result = if commonest.result == Type::VOID { Type::VOID } else { written.result };
    let signature = Signature { result, parameters: &parameters, variadic: new.variadic };
    let signature = stage.upgraded(Type::new(TypeKind::Function(signature))).signature()?;
    Some(Reshape { old, new, name: mangle(stage, new, signature)?, signature })
}

/// `None` if the signature does not fit, or holds a numbered struct, which LLVM names itself.
pub(super) fn mangle(stage: Stage<'_>, form: &Form, signature: Signature<'_>) -> Option<Name> {
    fn is_numbered(ty: Type) -> bool {
        matches!(ty.kind(), TypeKind::Named(name) if name.number().is_some())
            || ty.kind().children().any(is_numbered)
    }
    let mut overloads = form.overloads(stage.module(), signature)?;
    overloads.iter_mut().for_each(|ty| *ty = stage.upgraded(*ty));
    (!overloads.iter().copied().any(is_numbered)).then(|| Name::new(&form.mangle(&overloads)))
}

fn dialect(stage: Stage<'_>) -> Dialect {
    let written = Dialect { target: Some(stage.release), ..stage.module().dialect() };
    match stage.has(Feature::OpaquePointers) {
        true => Dialect { pointers: Some(PointerStyle::Opaque), ..written },
        false => written,
    }
}

/// For an intrinsic that the table lacks, such as a target's. Which of its types are overloaded is
/// not known, but the name spells each that is.
fn without_pointees(stage: Stage<'_>, name: Name, signature: Signature<'_>) -> Name {
    let results = signature.result.kind().children().filter(|_| signature.result.is_aggregate());
    let types = results.chain([signature.result]).chain(signature.parameters.iter().copied());
    let suffix = |ty: Type| format!(".{}", ty.mangled());
    let mut changes: Vec<_> = (types.filter(|&ty| stage.upgraded(ty) != ty))
        .map(|ty| (suffix(ty), suffix(ty.erased())))
        .collect();
    changes.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));

    let (mut new, mut rest) = (String::new(), name.as_str());
    while let Some(dot) = rest.find('.') {
        new += &rest[..dot];
        rest = &rest[dot..];
        let ends_part = |after: &str| after.is_empty() || after.starts_with('.');
        let found = changes.iter().find(|(old, _)| rest.strip_prefix(old).is_some_and(ends_part));
        let (old, erased) = found.map_or((".", "."), |(old, erased)| (old, erased));
        new += erased;
        rest = &rest[old.len()..];
    }
    Name::new(&(new + rest))
}
