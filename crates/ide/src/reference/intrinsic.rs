//! The intrinsics that phiscope can describe and declare.
//!
//! In a form, `$I` is an integer or a vector of them, `$S` a scalar integer, `$N` a size and `$F`
//! a float or a vector of them. A form marked `older` is the one to use with typed pointers.

use std::sync::LazyLock;

use ir::{Type, intrinsic_stem};

pub(crate) struct Intrinsic {
    /// Without the suffix of overloaded types.
    pub(crate) name: &'static str,
    /// Markdown.
    pub(crate) description: &'static str,
    form: Form,
    older_form: Option<Form>,
}

/// One overload, in a module's dialect.
pub(crate) struct Overload {
    pub(crate) name: String,
    pub(crate) declaration: String,
}

struct Form {
    result: &'static str,
    name: &'static str,
    parameters: &'static str,
}

static ALL: LazyLock<Vec<Intrinsic>> = LazyLock::new(|| {
    let read = |entry: super::Entry| {
        let form = Form::parse(entry.forms[0]);
        let older_form = entry.forms.get(1).map(|line| Form::parse(&line["older ".len()..]));
        let name = intrinsic_stem(form.name.split(".$").next().unwrap_or(form.name));
        Intrinsic { name, description: entry.description, form, older_form }
    };
    super::entries(include_str!("intrinsics.txt")).map(read).collect()
});

impl Intrinsic {
    pub(crate) fn all() -> &'static [Self] {
        &ALL
    }

    /// The intrinsic that `name` is, or is an overload of.
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        let name = intrinsic_stem(name);
        ALL.iter().find(|intrinsic| intrinsic.name == name)
    }

    /// What the parameters are for, if there are as many as `count`: releases differ.
    pub(crate) fn parameter_names(&self, count: usize) -> Option<Vec<&'static str>> {
        let names = |form: &Form| {
            let named = form.parameters.split(", ").filter_map(|written| written.split_once(" %"));
            named.map(|(_, name)| name).collect::<Vec<_>>()
        };
        let forms = [Some(&self.form), self.older_form.as_ref()];
        forms.into_iter().flatten().map(names).find(|names| names.len() == count)
    }

    /// The overload that returns `result`, if any does; the commonest one if that is unknown.
    pub(crate) fn overload(&self, result: Type, typed_pointers: bool) -> Option<Overload> {
        let form = self.older_form.as_ref().filter(|_| typed_pointers).unwrap_or(&self.form);
        let wanted = match result.kind() {
            ir::TypeKind::Struct { fields: &[first, _], .. } => first,
            _ => result,
        };
        let variable = form.result.find('$').map(|at| &form.result[at..at + 2]);
        let is_chosen = match variable {
            Some("$I") => wanted.scalar().is_int(),
            Some("$F") => wanted.scalar().is_float(),
            _ => variable.is_some() && wanted.is_int(),
        };
        let double = Type::float(ir::FloatType::Double);
        let fill = |pattern: &str, spell: fn(Type) -> String| {
            let defaults =
                [("$I", Type::I32), ("$S", Type::I32), ("$N", Type::I64), ("$F", double)];
            defaults.iter().fold(pattern.to_owned(), |text, &(name, default)| {
                let ty = if is_chosen && variable == Some(name) { wanted } else { default };
                text.replace(name, &spell(ty))
            })
        };
        let types = |pattern| {
            let text = fill(pattern, |ty| ty.to_string());
            match typed_pointers {
                true => text.replace("ptr addrspace(1)", "i8 addrspace(1)*").replace("ptr", "i8*"),
                false => text,
            }
        };
        let returned = types(form.result);
        let is_same = [result, result.erased()].iter().any(|ty| ty.to_string() == returned);
        if !result.is_unknown() && !is_same {
            return None;
        }
        let mut name = fill(form.name, |ty| ty.mangled().to_string());
        if typed_pointers {
            name = name.replace("p0", "p0i8").replace(".p1", ".p1i8");
        }
        let unnamed = form.parameters.split(", ").filter_map(|written| written.split(" %").next());
        let parameters = unnamed.map(types).collect::<Vec<_>>().join(", ");
        Some(Overload { declaration: format!("declare {returned} @{name}({parameters})"), name })
    }
}

impl Form {
    fn parse(line: &'static str) -> Self {
        let (result, rest) = line.split_at(line.find(" llvm.").expect("a form names an intrinsic"));
        let (name, rest) = rest[1..].split_once('(').expect("a form has parameters");
        Self { result, name, parameters: &rest[..rest.len() - 1] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_name_is_not_an_overload() {
        let find = |name| Intrinsic::find(name).map(|intrinsic| intrinsic.name);
        assert_eq!(find("llvm.coro.id.retcon.once"), Some("llvm.coro.id.retcon.once"));
        assert_eq!(find("llvm.memcpy.p0i8.p0i8.i64"), Some("llvm.memcpy"));
        assert_eq!(find("llvm.memcpy.element.unordered.atomic.p0.p0.i32"), None);
    }

    #[test]
    fn the_result_chooses_the_overload() {
        let declare = |name, result, typed_pointers| {
            let overload = Intrinsic::find(name).unwrap().overload(result, typed_pointers);
            overload.map(|overload| overload.declaration)
        };
        let lanes = Type::new(ir::TypeKind::Vector { len: 2, scalable: false, element: Type::I8 });
        assert_eq!(
            declare("llvm.ctpop", lanes, false).unwrap(),
            "declare <2 x i8> @llvm.ctpop.v2i8(<2 x i8>)"
        );
        assert_eq!(
            declare("llvm.lifetime.end", Type::VOID, true).unwrap(),
            "declare void @llvm.lifetime.end.p0i8(i64, i8*)"
        );
        assert_eq!(declare("llvm.sqrt", Type::I8, false), None);
    }

    /// LLVM prints an intrinsic back unchanged only if its name and signature are today's, and
    /// checks a signature only where it is called.
    #[test]
    #[ignore = "needs LLVM"]
    fn needs_llvm_knows_every_signature() {
        let overloads = ALL.iter().map(|intrinsic| intrinsic.overload(Type::UNKNOWN, false));
        let overloads: Vec<Overload> = overloads.map(Option::unwrap).collect();
        let mut module = String::new();
        let mut calls = String::new();
        for (intrinsic, Overload { declaration, name }) in ALL.iter().zip(&overloads) {
            module += &format!("{declaration}\n");
            let (result, parameters) = declaration[8..].split_once(&format!("@{name}")).unwrap();
            let argument = |ty| match ty {
                "metadata" => "metadata !{}".to_owned(),
                "token" => "token none".to_owned(),
                _ => format!("{ty} poison"),
            };
            let types = parameters[1..parameters.len() - 1].split(", ");
            let arguments: Vec<_> =
                types.filter(|ty| !["", "..."].contains(ty)).map(argument).collect();
            // The reader turns these calls into debug records.
            if !intrinsic.name.starts_with("llvm.dbg.") {
                calls += &format!("call {result}{parameters} @{name}({})\n", arguments.join(", "));
            }
        }
        let print = ["-S", "-disable-verify"];
        let printed = test_support::llvm::run("opt", 22, &print, &module).unwrap();
        assert!(!printed.contains("Unknown intrinsic"), "{printed}");
        for Overload { name, .. } in overloads.iter().filter(|it| !it.name.contains(".dbg.")) {
            assert!(printed.contains(&format!("@{name}(")), "{name} is renamed");
        }
        module += &format!("define void @f() {{\n{calls}ret void\n}}");
        let complaints = test_support::llvm::verify(22, &module).unwrap_err();
        assert!(complaints.contains("immarg"), "{complaints}");
        assert!(!complaints.contains("Intrinsic has incorrect"), "{complaints}");
        assert!(!complaints.contains("not mangled"), "{complaints}");
    }
}
