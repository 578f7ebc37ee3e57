//! What goes wrong when modules that are each valid are linked.

use db::Document;
use ir::{FileSpan, Global, GlobalKind, Linkage, Module, Name, Symbol, Type, TypeKind};
use parser::Content;
use rustc_hash::FxHashMap;

use super::front_end::call_mismatch::{abi_attributes, has_no_prototype};
use crate::{Diagnostic, allowances};

rule! {
    /// With `check --link`: a declaration disagrees with its definition in another of the files, or
    /// two files define one name. Functions are compared by type, calling convention and the
    /// attributes that decide how arguments are passed. Variables are compared by size, by type if
    /// both are scalars, and by being thread-local. Weak and `comdat` definitions may repeat.
    ///
    /// ```console
    /// $ phiscope check --link main.ll library.ll
    /// ```
    pub(crate) const RULE = warning("link-mismatch");
}

/// Identified structs can contain themselves in a broken module.
const MOST_NESTING: u32 = 16;

#[derive(Clone, Copy)]
struct Definition<'a> {
    file: usize,
    global: &'a Global,
}

/// The diagnostics of each of `files`, which are given with their names.
pub fn check_links(files: &[(&str, &Document)]) -> Vec<Vec<Diagnostic>> {
    let shared = |file: usize| files[file].1.module().globals().filter(|it| is_linked_by_name(it));
    let mut definitions: FxHashMap<Name, Definition<'_>> = FxHashMap::default();
    for file in 0..files.len() {
        for global in
            shared(file).filter(|it| it.is_definition && it.linkage != Linkage::AvailableExternally)
        {
            // The linker takes the first strong definition, or else the first.
            let known = definitions.entry(global.name).or_insert(Definition { file, global });
            if known.global.linkage != Linkage::External && global.linkage == Linkage::External {
                *known = Definition { file, global };
            }
        }
    }
    let check_file = |(file, &(_, document)): (usize, &(&str, &Document))| {
        let faults = shared(file).filter_map(|global| {
            let other = *definitions.get(&global.name).filter(|other| other.file != file)?;
            let (other_name, other_document) = files[other.file];
            let fault = if !global.is_definition {
                disagreement((document.module(), global), (other_document.module(), other.global))?
            } else if is_unique_definition(document, global)
                && is_unique_definition(other_document, other.global)
            {
                "is also defined".to_owned()
            } else {
                return None;
            };
            let line = other_document.line_of(name_span(other_document, global.name)?.start) + 1;
            let message = format!("`@{}` {fault} at {other_name}:{line}", global.name);
            Some(Diagnostic::new(RULE, name_span(document, global.name)?, message))
        });
        let mut found: Vec<_> = faults.collect();
        found.sort_by_key(|diagnostic| diagnostic.span);
        allowances::apply_all(document, &mut found);
        found
    };
    files.iter().enumerate().map(check_file).collect()
}

fn name_span(document: &Document, name: Name) -> Option<FileSpan> {
    Some(document.name_span(document.definition(Symbol::Global(name))?))
}

/// Whether the linker joins `global` with those of its name in other modules.
pub fn is_linked_by_name(global: &Global) -> bool {
    !global.linkage.is_local()
        && global.linkage != Linkage::Appending
        && global.name.number().is_none()
        && !global.name.is_intrinsic()
}

/// Whether `document` has the global `name` otherwise than `defining` defines it.
pub fn disagrees_on(name: Name, document: &Document, defining: &Document) -> bool {
    let [ours, theirs] =
        [document, defining].map(|it| Some((it.module(), it.module().global(name)?)));
    ours.zip(theirs).is_some_and(|(ours, theirs)| disagreement(ours, theirs).is_some())
}

/// Whether the linker refuses a second definition beside this one.
pub fn is_unique_definition(document: &Document, global: &Global) -> bool {
    // A variable's `comdat` follows its initialiser, so only a parse finds it.
    let has_comdat = || {
        let item = document.parse_definition(Symbol::Global(global.name));
        matches!(item.as_ref().map(|it| &it.content), Some(Content::Global(it)) if it.header.comdat.is_some())
    };
    global.linkage == Linkage::External && global.comdat.is_none() && !has_comdat()
}

/// How the definition differs, as the middle of a sentence.
fn disagreement(
    (own, declared): (&Module, &Global),
    (other, defined): (&Module, &Global),
) -> Option<String> {
    let types = [declared.value_type, defined.value_type];
    let different =
        |what: &str| Some(format!("is declared `{}`, but {what} `{}`", types[0], types[1]));
    if types.iter().any(|ty| ty.is_unknown()) {
        return None;
    }
    match (declared.kind, defined.kind) {
        (GlobalKind::Function, GlobalKind::Function) => {
            let is_open = declared.signature().is_some_and(has_no_prototype);
            let (ours, theirs) = (abi_attributes(declared), abi_attributes(defined));
            let lone =
                ours.iter().chain(&theirs).find(|it| ours.contains(it) != theirs.contains(it));
            if !is_open && !is_same([own, other], types, 0) {
                different("defined")
            } else if declared.convention != defined.convention {
                Some(format!(
                    "is declared `{}`, but defined `{}`",
                    declared.convention, defined.convention
                ))
            } else {
                lone.filter(|_| !is_open)
                    .map(|(_, kind)| format!("differs in a `{kind}` from its definition"))
            }
        }
        (GlobalKind::Variable, GlobalKind::Variable) => {
            // A declaration may give only the start of an object, as C's `extern char name[]` does.
            let sizes = own.size_of(types[0]).zip(other.size_of(types[1]));
            let are_scalars =
                types.iter().all(|ty| ty.is_int() || ty.is_float() || ty.is_pointer());
            if sizes.is_some_and(|(ours, theirs)| ours > theirs)
                || are_scalars && !types[0].matches(types[1])
            {
                different("defined")
            } else {
                (declared.is_thread_local != defined.is_thread_local)
                    .then(|| "differs in `thread_local` from its definition".to_owned())
            }
        }
        (GlobalKind::Function, GlobalKind::Variable) => {
            Some("is declared a function, but defined as a variable".into())
        }
        (GlobalKind::Variable, GlobalKind::Function) => {
            Some("is declared a variable, but defined as a function".into())
        }
        (GlobalKind::Alias | GlobalKind::IFunc, _) | (_, GlobalKind::Alias | GlobalKind::IFunc) => {
            None
        }
    }
}

/// Whether types of two modules have one structure, whatever their structs are called.
fn is_same(modules: [&Module; 2], types: [Type; 2], depth: u32) -> bool {
    let [a, b] = [0, 1].map(|side| modules[side].resolve(types[side]));
    let have_one_shape = match (a.kind(), b.kind()) {
        _ if depth > MOST_NESTING => return true,
        (TypeKind::Struct { packed, .. }, TypeKind::Struct { packed: other, .. }) => {
            packed == other
        }
        (TypeKind::Array { len, .. }, TypeKind::Array { len: other, .. }) => len == other,
        (TypeKind::Function(ours), TypeKind::Function(theirs)) => ours.variadic == theirs.variadic,
        _ => return a.matches(b),
    };
    let (ours, theirs) = (|| a.kind().children(), || b.kind().children());
    have_one_shape
        && ours().count() == theirs().count()
        && ours().zip(theirs()).all(|(a, b)| is_same(modules, [a, b], depth + 1))
}

#[test]
fn declarations_are_held_to_their_definitions() {
    let main = "%pair = type { i32, i32 }
        @counter = external global i64
        @names = external global [0 x i8]
        declare i64 @area(i64)
        declare void @quick()
        declare void @copy(ptr)
        declare %pair @same()
        declare void @allowed(i8) ; phiscope: allow(link-mismatch)
        define void @twice() { ret void }
        define weak void @fallback() { ret void }
        define internal void @own() { ret void }";
    let library = "%struct.pair = type { i32, i32 }
        @counter = global i32 0
        @names = global [8 x i8] zeroinitializer
        define double @area(double %w) { ret double %w }
        define fastcc void @quick() { ret void }
        define void @copy(ptr byval(i64) %p) { ret void }
        define %struct.pair @same() { ret %struct.pair poison }
        define void @allowed() { ret void }
        define void @twice() { ret void }
        define void @fallback() { ret void }
        define void @own() { ret void }";
    let [main, library] = [main, library].map(|text| Document::new(text.to_owned()));
    let found = check_links(&[("main.ll", &main), ("library.ll", &library)]);
    let messages: String = found.iter().flatten().map(|it| format!("{}\n", it.message)).collect();
    expect_test::expect![[r#"
        `@counter` is declared `i64`, but defined `i32` at library.ll:2
        `@area` is declared `i64 (i64)`, but defined `double (double)` at library.ll:4
        `@quick` is declared `ccc`, but defined `fastcc` at library.ll:5
        `@copy` differs in a `byval` from its definition at library.ll:6
        `@twice` is also defined at main.ll:9
    "#]]
    .assert_eq(&messages);
}
