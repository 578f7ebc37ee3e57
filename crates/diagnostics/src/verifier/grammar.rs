//! What the parser and the document's index find, under the codes that users see.

use db::{Conflict, ConflictKind, Document};
use ir::{Function, Opcode, Span};
use parser::{Content, ErrorKind};

use crate::fixes::{incoming_values, renumbering};
use crate::{Diagnostic, Edit, Fix, ItemContext, Sink};

rule! {
    /// The text is not LLVM IR of any release from 3.7 to 23. Reading resumes at the next
    /// statement, so the rest of the function is still checked. Where an older release used the
    /// syntax, the message says which.
    ///
    /// ```llvm
    /// define i32 @first(i32* %list) {
    ///   %head = load i32* %list
    ///   ret i32 %head
    /// }
    /// ```
    pub(crate) const SYNTAX = error("syntax");

    /// A value, block, global, type, comdat or metadata node is defined twice. Values and blocks
    /// share the names of their function, and a function cannot be both declared and defined.
    ///
    /// ```llvm
    /// define i32 @twice(i32 %x) {
    ///   %sum = add i32 %x, 1
    ///   %sum = add i32 %x, 2
    ///   ret i32 %sum
    /// }
    /// ```
    pub(crate) const REDEFINITION = error("redefinition");

    /// A numbered value has a number that is taken, or lower than one before it. Unnamed
    /// parameters, blocks and results take numbers too, the entry block included. Gaps are no
    /// error from LLVM 18 on. The fix renumbers the function.
    ///
    /// ```llvm
    /// define i32 @next(i32 %0) {
    ///   %1 = add i32 %0, 1
    ///   ret i32 %1
    /// }
    /// ```
    pub(crate) const NUMBERING = error("numbering");

    /// A value is not of the type that is written for it, or an instruction cannot work on that
    /// type. Pointers differ only by address space, since LLVM 17 reads `i8*` as `ptr`.
    ///
    /// ```llvm
    /// define i64 @widen(i32 %x) {
    ///   ret i64 %x
    /// }
    /// ```
    pub(crate) const TYPE_MISMATCH = error("type-mismatch");

    /// An attribute or an alignment has a wrong argument, stands in a wrong place or on a wrong
    /// type, or contradicts another.
    ///
    /// ```llvm
    /// declare void @fill(ptr align 3)
    /// ```
    pub(crate) const ATTRIBUTE = error("attribute");

    /// The `target datalayout` string is malformed.
    ///
    /// ```llvm
    /// target datalayout = "e-p:64:63"
    /// ```
    pub(crate) const DATA_LAYOUT = error("data-layout");

    /// A metadata node lacks a required field, repeats one, has one that is unknown or out of
    /// range, or does not suit the place where it is used.
    ///
    /// ```llvm
    /// !0 = !DILocation(line: 3)
    /// ```
    pub(crate) const METADATA = error("metadata");

    /// The indices of a `uselistorder` directive are no reordering of the value's uses.
    ///
    /// ```llvm
    /// @counter = global i32 0
    /// uselistorder ptr @counter, { 0, 0 }
    /// ```
    pub(crate) const USE_LIST_ORDER = error("use-list-order");

    /// The file is past one of phiscope's own [limits](#limits), which are far above what
    /// compilers write. What lies past the limit is not checked, or not shown.
    ///
    /// ```console
    /// $ python3 -c 'print("%deep = type " + "{" * 200000)' | phiscope check -
    /// ```
    pub(crate) const LIMIT = error("limit");
}

pub(crate) fn check(cx: &ItemContext<'_>, sink: &mut Sink) {
    let mut is_first_numbering = true;
    for error in &cx.parsed.errors {
        let rule = match error.kind {
            ErrorKind::Syntax => SYNTAX,
            ErrorKind::TypeMismatch => TYPE_MISMATCH,
            ErrorKind::Redefinition => REDEFINITION,
            ErrorKind::Numbering => NUMBERING,
            ErrorKind::DataLayout => DATA_LAYOUT,
            ErrorKind::Metadata => METADATA,
            ErrorKind::Attribute => ATTRIBUTE,
            ErrorKind::UseListOrder => USE_LIST_ORDER,
            ErrorKind::Limit => LIMIT,
        };
        let diagnostic = sink.report(rule, error.span, &error.message);
        if let Some((span, message)) = &error.related {
            diagnostic.related(*span, message);
        }
        if let Some((span, text)) = &error.fix {
            let title = match (cx.text[*span].trim(), text.trim()) {
                ("", new) => format!("Insert `{new}`"),
                (old, "") => format!("Remove `{old}`"),
                (_, new) => format!("Change to `{new}`"),
            };
            diagnostic.fix(Fix::exact(title, vec![Edit::new(*span, text)]));
        }
        let Content::Function(function) = &cx.parsed.content else { continue };
        // The one fix mends them all, and is as large as the function.
        if error.kind == ErrorKind::Numbering && std::mem::take(&mut is_first_numbering) {
            diagnostic.fix(renumbering::renumber(function, error.span));
        }
        if error.kind == ErrorKind::TypeMismatch && is_incoming_value(function, error.span) {
            diagnostic.fix(incoming_values::drop_value(cx.module, error.span));
        }
    }
}

fn is_incoming_value(function: &Function, span: Span) -> bool {
    let phi = function.inst_at(span.start).filter(|&inst| function[inst].opcode == Opcode::Phi);
    phi.is_some_and(|phi| function.incoming(phi).any(|entry| entry.value.span == span))
}

pub(crate) fn describe_conflict(document: &Document, conflict: Conflict) -> Diagnostic {
    let [span, earlier] = [conflict.item, conflict.earlier].map(|item| document.name_span(item));
    let name = document.slice(span);
    let (rule, message, note) = match conflict.kind {
        ConflictKind::Redefinition => {
            (REDEFINITION, format!("`{name}` is already defined"), "first defined here")
        }
        ConflictKind::Numbering => {
            (NUMBERING, format!("`{name}` is out of order"), "a higher number comes before it")
        }
    };
    let mut diagnostic = Diagnostic::new(rule, span, message);
    diagnostic.related(earlier, note);
    diagnostic
}

#[test]
fn clashes_between_items_relate_the_first() {
    crate::fixture::check(
        r"
declare void @twice()
;            ^^^^^^ related: first defined here
declare i32 @twice()
;           ^^^^^^ error[redefinition]: `@twice` is already defined",
    );
}
