//! An intrinsic's name and signature in one range of releases.

use std::fmt::Write;

use super::Row;
use super::pattern::{Bindings, Pattern};
use crate::{Access, Dialect, Module, Name, Releases, Signature, Type, TypeKind};

/// In the table, a form reads like a declaration: `I (I value, i1 immarg zero_is_poison)`.
/// `pattern.rs` lists the types. The overloaded ones are mangled in the order in which they first
/// appear. An older form starts with its last release, and then its name if that differs:
/// `..15: llvm.flt.rounds i32 ()`.
#[derive(Debug)]
pub struct Form {
    /// With `llvm.` and without overloaded types.
    pub name: &'static str,
    /// Those that print this form. Later ones mostly upgrade it.
    pub releases: Releases,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    result: Pattern,
}

#[derive(Debug)]
pub struct Parameter {
    /// What it is for.
    pub name: &'static str,
    /// The argument must be a plain constant.
    pub immarg: bool,
    pub nocapture: bool,
    /// What may be done through the pointer. The intrinsic's effects bound it too.
    pub access: Access,
    ty: Pattern,
}

pub(super) fn former_name(form: &'static str) -> Option<&'static str> {
    let (_, rest) = form.strip_prefix("..")?.split_once(": ")?;
    rest.split(' ').next().filter(|word| word.starts_with("llvm."))
}

impl Form {
    pub(super) fn read_all(row: &Row) -> Vec<Self> {
        let mut forms: Vec<Self> = row.forms.iter().map(|text| Self::read(row, text)).collect();
        for older in 1..forms.len() {
            forms[older - 1].releases.first = forms[older].releases.last + 1;
        }
        forms
    }

    fn read(row: &Row, whole: &'static str) -> Self {
        let (mut releases, mut text) = (row.releases, whole);
        if let Some((last, rest)) = text.strip_prefix("..").and_then(|it| it.split_once(": ")) {
            (releases.last, text) = (last.parse().expect("a release"), rest);
        }
        let name = former_name(whole).unwrap_or(row.name);
        let text = text.strip_prefix(name).unwrap_or(text).trim_start();
        let (result, list) = text.split_once(" (").expect("a form has parameters");
        let list = list.trim_end_matches(')');
        let parameters = list.split(", ").filter(|it| !matches!(*it, "" | "..."));
        Self {
            name,
            releases,
            parameters: parameters.map(Parameter::read).collect(),
            variadic: list.ends_with("..."),
            result: Pattern::read(result),
        }
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.result].into_iter().chain(self.parameters.iter().map(|parameter| &parameter.ty))
    }

    /// Each variable, in the order of mangling, with its part of `types`.
    fn bind(&self, types: impl Iterator<Item = Type>) -> Bindings {
        let mut bindings = Bindings::new();
        let types = types.chain(std::iter::repeat(Type::UNKNOWN));
        self.patterns().zip(types).for_each(|(pattern, ty)| pattern.bind(ty, &mut bindings));
        bindings
    }

    pub fn is_overloaded(&self) -> bool {
        !self.bind(std::iter::empty()).is_empty()
    }

    /// The position of the parameter that has this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// The overloaded types of `signature`, if it has this form.
    pub fn overloads(&self, module: &Module, signature: Signature<'_>) -> Option<Vec<Type>> {
        if (self.parameters.len(), self.variadic)
            != (signature.parameters.len(), signature.variadic)
        {
            return None;
        }
        // LLVM's reader replaces an identified or a packed struct by the one that is wanted.
        let result = match self.result {
            Pattern::Struct(_) => {
                let result = module.resolve(signature.result);
                match result.kind() {
                    TypeKind::Struct { packed: true, fields } => {
                        Type::new(TypeKind::Struct { packed: false, fields })
                    }
                    _ => result,
                }
            }
            _ => signature.result,
        };
        if result.is_unknown() {
            return Some(Vec::new());
        }
        let types = || [result].into_iter().chain(signature.parameters.iter().copied());
        let bindings = self.bind(types());
        let fits = |(pattern, ty): (&Pattern, Type)| {
            let wanted = pattern.instantiate(module.dialect(), &bindings);
            wanted.is_some_and(|wanted| wanted.erased() == ty.erased())
        };
        (bindings.iter().all(|&(variable, ty)| variable.admits(ty))
            && self.patterns().zip(types()).all(fits))
        .then(|| bindings.iter().map(|binding| binding.1).collect())
    }

    /// The first overloaded types of an overload that returns `result`, as far as they fit.
    pub fn overloads_returning(&self, result: Type) -> Vec<Type> {
        let mut bindings = Bindings::new();
        match self.result {
            Pattern::Lane(vector) if result.lanes().is_none() && !result.is_unknown() => {
                let ty = Type::new(TypeKind::Vector { len: 4, scalable: false, element: result });
                bindings.extend((result.is_int() || result.is_float()).then_some((vector, ty)));
            }
            _ => self.result.bind(result, &mut bindings),
        }
        let fitting =
            bindings.iter().take_while(|(variable, ty)| variable.admits(*ty) && !ty.is_unknown());
        fitting.map(|binding| binding.1).collect()
    }

    /// The name of the overload with these types.
    pub fn mangle(&self, overloads: &[Type]) -> String {
        let mut name = self.name.to_owned();
        overloads.iter().for_each(|ty| _ = write!(name, ".{}", ty.mangled()));
        name
    }

    /// See [`Intrinsic::declaration`](super::Intrinsic::declaration). The type is unknown if
    /// `overloads` give none.
    pub fn declaration(&self, dialect: Dialect, overloads: &[Type]) -> (Name, Type) {
        let divisor = self.patterns().map(Pattern::divisor).max().unwrap_or(1);
        let mut bindings = Bindings::new();
        for (index, (variable, _)) in self.bind(std::iter::empty()).into_iter().enumerate() {
            let commonest = || match divisor {
                1 => variable.commonest(dialect, &bindings),
                _ => Type::new(TypeKind::Vector {
                    len: 2 * divisor,
                    scalable: false,
                    element: Type::I32,
                }),
            };
            bindings.push((variable, overloads.get(index).copied().unwrap_or_else(commonest)));
        }
        let types = self.patterns().map(|pattern| pattern.instantiate(dialect, &bindings));
        let types: Vec<_> = types.map(|ty| ty.unwrap_or(Type::UNKNOWN)).collect();
        let signature =
            Signature { result: types[0], parameters: &types[1..], variadic: self.variadic };
        let overloads: Vec<_> = bindings.iter().map(|binding| binding.1).collect();
        (Name::new(&self.mangle(&overloads)), Type::new(TypeKind::Function(signature)))
    }

    /// For a message: "`I (I, i1)` for an integer type I".
    pub fn describe(&self) -> String {
        let parameters = self.parameters.iter().map(|parameter| parameter.ty.to_string());
        let parameters: Vec<_> = parameters.chain(self.variadic.then(|| "...".into())).collect();
        let classes = self
            .bind(std::iter::empty())
            .into_iter()
            .filter_map(|(variable, _)| Some(format!("{} {variable}", variable.class()?)));
        let classes = classes.collect::<Vec<_>>().join(" and ");
        let link = if classes.is_empty() { "" } else { " for " };
        format!("`{} ({})`{link}{classes}", self.result, parameters.join(", "))
    }
}

impl Parameter {
    fn read(text: &'static str) -> Self {
        let words: Vec<_> = text.split(' ').collect();
        let [ty, attributes @ .., name] = &words[..] else { panic!("`{text}` lacks a name") };
        let has = |attribute| attributes.contains(&attribute);
        let mut access = Access::all();
        access.set(Access::READ, !has("writeonly") && !has("readnone"));
        access.set(Access::WRITE, !has("readonly") && !has("readnone"));
        let ty = Pattern::read(ty);
        Self { name, immarg: has("immarg"), nocapture: has("nocapture"), access, ty }
    }
}
