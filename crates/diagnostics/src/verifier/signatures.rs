//! The signatures of the intrinsics that no target owns.
//!
//! A line of `signatures.txt` gives each form that some release takes, then the names that share
//! them. `I`, `F` and `V` stand for one type throughout a form: integers, floats (either may be a
//! vector) or any vector. Its element is `lane`, `mask` is `i1` in its shape, and `flagged` is
//! `{ I, mask }`. `int`, `ints`, `ptr`, `ptrs` and `any` are free. `!` marks a constant, and
//! `*` after a name an intrinsic that can be invoked.

use std::sync::LazyLock;

use ir::{Module, Signature, Type, TypeKind};
use rustc_hash::FxHashMap;

pub(super) struct Form {
    result: &'static str,
    parameters: Vec<&'static str>,
    variadic: bool,
}

struct Entry {
    forms: &'static [Form],
    can_be_invoked: bool,
}

static ENTRIES: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let lines = include_str!("signatures.txt").lines().filter_map(|line| line.split_once(" = "));
    let entries = lines.flat_map(|(forms, names)| {
        let forms: &[Form] = forms.split(" | ").filter_map(Form::read).collect::<Vec<_>>().leak();
        names.split(' ').map(move |name| {
            (name.trim_end_matches('*'), Entry { forms, can_be_invoked: name.ends_with('*') })
        })
    });
    entries.collect()
});

/// Today's form first. `stem` is without `llvm.` and without mangled types.
pub(super) fn forms_of(stem: &str) -> Option<&'static [Form]> {
    ENTRIES.get(stem).map(|entry| entry.forms)
}

pub(super) fn cannot_be_invoked(stem: &str) -> bool {
    ENTRIES.get(stem).is_some_and(|entry| !entry.can_be_invoked)
}

impl Form {
    fn read(text: &'static str) -> Option<Self> {
        let (result, rest) = text.strip_suffix(')')?.split_once('(')?;
        let parameters = rest.split(", ").filter(|word| !matches!(*word, "" | "...")).collect();
        Some(Self { result, parameters, variadic: rest.ends_with("...") })
    }

    pub(super) fn needs_constant(&self, parameter: usize) -> bool {
        self.parameters.get(parameter).is_some_and(|word| word.starts_with('!'))
    }

    pub(super) fn fits(&self, module: &Module, signature: Signature<'_>) -> bool {
        let words = self.parameters.iter().map(|word| word.trim_start_matches('!'));
        let types = signature.parameters.iter().copied();
        let mut pairs = words.zip(types).chain([(self.result, signature.result)]);
        let bound = pairs.clone().find(|(word, _)| matches!(*word, "I" | "F" | "V"));
        let bound = bound.map_or(Type::UNKNOWN, |(_, ty)| ty);
        let mask = bound.with_scalar(Type::I1);
        (self.parameters.len(), self.variadic) == (signature.parameters.len(), signature.variadic)
            && pairs.all(|(word, ty)| match word {
                "I" => ty == bound && ty.scalar().is_int(),
                "F" => ty == bound && ty.scalar().is_float(),
                "V" => ty.matches(bound) && ty.lanes().is_some(),
                "lane" => ty.matches(bound.scalar()),
                "mask" => ty == mask,
                "flagged" => {
                    let pair =
                        Type::new(TypeKind::Struct { packed: false, fields: &[bound, mask] });
                    module.resolve(ty).matches(pair)
                }
                "int" => ty.is_int(),
                "ints" => ty.scalar().is_int(),
                "ptr" => ty.is_pointer(),
                "ptrs" => ty.scalar().is_pointer(),
                "any" => true,
                "void" => ty == Type::VOID,
                "token" => ty == Type::TOKEN,
                _ => ty.int_bits() == word[1..].parse().ok(),
            })
    }

    /// For a message.
    pub(super) fn describe(&self) -> String {
        let spell = |word: &'static str| match word.trim_start_matches('!') {
            "I" | "F" | "V" => "T",
            "lane" => "element of T",
            "mask" => "i1 in the shape of T",
            "flagged" => "{ T, i1 }",
            "int" | "ints" => "iN",
            "ptrs" => "<N x ptr>",
            other => other,
        };
        let parameters = self.parameters.iter().copied().map(spell);
        let parameters: Vec<_> = parameters.chain(self.variadic.then_some("...")).collect();
        let mut words = self.parameters.iter().chain([&self.result]);
        let condition = words.find_map(|word| match *word {
            "I" => Some(" for an integer type T"),
            "F" => Some(" for a floating-point type T"),
            "V" => Some(" for a vector type T"),
            _ => None,
        });
        format!("`{} ({})`{}", spell(self.result), parameters.join(", "), condition.unwrap_or(""))
    }
}
