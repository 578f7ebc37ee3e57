//! Gives locals new numbers or names, wherever the text spells them.

use db::{Document, Item};
use ir::{FileSpan, Function, Name, Operand, Span, Value, ValueKind};
use parser::{Token, TokenKind, block_comment};
use rustc_hash::FxHashMap;

use super::{comments, lines, splice};
use crate::{Edit, FileEdit};

/// The new name of each block that a `blockaddress` may name, by its function and its old name.
pub type BlockNames = FxHashMap<(Name, Name), Name>;

/// What becomes of a gap in the numbers. Releases before 18 reject one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    Close,
    Keep,
}

impl Gaps {
    /// A function that has a gap is for a release that allows them.
    pub fn of(function: &Function) -> Self {
        let numbers = function.locals().filter_map(|value| function.number(value));
        let has_gap = numbers.zip(0..).any(|(number, expected)| number != expected);
        if has_gap { Self::Keep } else { Self::Close }
    }
}

/// The numbered ones among `locals`, each with the number that it must have for them to stand in
/// that order. Leave out of `locals` a value that goes, or that gets a name.
pub fn numbers(
    function: &Function,
    locals: impl Iterator<Item = Value>,
    gaps: Gaps,
) -> impl Iterator<Item = (Value, u32)> {
    let mut next = 0u32;
    locals.filter_map(move |value| {
        let old = function.number(value)?;
        let is_written = !function.definition(value).is_empty();
        let new = if gaps == Gaps::Keep && is_written { next.max(old) } else { next };
        next = new.saturating_add(1);
        Some((value, new))
    })
}

/// The edits that give locals the `names`, which may be numbers: in definitions, operands,
/// `uselistorder`s, the `blockaddress`es of this item and LLVM's comments on blocks. `text` is the
/// item's. For other items, see [`addresses_elsewhere`].
pub fn rename(text: &str, function: &Function, names: &FxHashMap<Value, Name>) -> Vec<Edit> {
    rename_as_meant(text, function, names, |operand| operand.value)
}

/// [`rename`] for a function whose numbers are wrong, where an operand may be `meant` as another
/// value than the one that the parser took it for.
pub fn rename_as_meant(
    text: &str,
    function: &Function,
    names: &FxHashMap<Value, Name>,
    meant: impl Fn(&Operand) -> Value,
) -> Vec<Edit> {
    let changed = |written: Value, meant: Value| {
        names.get(&meant).copied().filter(|new| Some(new.as_local()) != function.name(written))
    };
    let mut edits = Vec::new();
    for value in function.locals() {
        edits.extend(changed(value, value).and_then(|new| definition(text, function, value, new)));
    }
    let operands = function.insts().flat_map(|inst| function.operands(inst));
    for operand in operands.filter(|operand| !operand.span.is_empty()) {
        let new = changed(operand.value, meant(operand));
        edits.extend(new.map(|new| Edit::new(operand.span, format!("%{new}"))));
    }

    // The rest is only in the text, where a local goes by its name.
    let by_name: FxHashMap<_, _> =
        function.locals().filter_map(|it| Some((function.name(it)?, changed(it, it)?))).collect();
    let respell = |span: Span| {
        let bare = text[span].strip_prefix('%').unwrap_or(&text[span]);
        let new = by_name.get(&Name::from_spelling(bare).as_local())?;
        Some(Edit::new(Span::new(span.end - bare.len() as u32, span.end), new.to_string()))
    };
    for &directive in &function.use_list_orders {
        let tokens: Vec<_> = parser::tokens(&text[directive]).collect();
        let subject = tokens
            .windows(2)
            .rfind(|it| (it[0].kind, it[1].kind) == (TokenKind::Local, TokenKind::Comma));
        edits.extend(subject.and_then(|pair| respell(pair[0].span.shifted(directive.start))));
    }
    for block in function.blocks() {
        for comment in comments::within(text, around_label(text, function, block)) {
            let spans = block_comment::blocks(&text[comment]);
            edits.extend(spans.filter_map(|span| respell(span.shifted(comment.start))));
        }
    }
    edits.extend(addresses(text, &block_names(function, names)));
    edits.sort_by_key(|edit| edit.span);
    // A broken statement lists every local that it spells, those of a `blockaddress` too.
    edits.dedup_by(|next, previous| next.span.start < previous.span.end);
    splice::keep_apart(text, &mut edits);
    edits
}

/// From the end of the block before to the first instruction: where comments are about the block.
fn around_label(text: &str, function: &Function, block: ir::Block) -> Span {
    let own = function[block].span;
    let previous = block.as_u32().checked_sub(1).map(ir::Block::from_u32);
    let start = previous.map_or(function.body_span.start, |it| function[it].span.end);
    let first = function[block].insts.first().map(|&inst| function[inst].span.start);
    let end = first.unwrap_or_else(|| comments::trailing_end(text, own.end));
    Span::new(start.min(end), end)
}

/// A number that was implied stays so; a name has to be written.
fn definition(text: &str, function: &Function, value: Value, name: Name) -> Option<Edit> {
    let at = function.definition(value);
    let is_block = function.as_block(value).is_some();
    if !at.is_empty() {
        return Some(Edit::new(at, if is_block { name.to_string() } else { format!("%{name}") }));
    }
    name.number().is_none().then(|| match lines::indentation(text, at.start) {
        Some(indentation) if is_block => {
            let line_start = Span::empty(at.start - indentation.len() as u32);
            Edit::new(line_start, format!("{name}:{}", parser::line_ending(text)))
        }
        None if is_block => Edit::new(at, format!("{name}: ")),
        _ if matches!(function.kind(value), ValueKind::Parameter(_)) => {
            Edit::new(at, format!(" %{name}"))
        }
        _ => Edit::new(at, format!("%{name} = ")),
    })
}

/// The edits that [`rename`] calls for in the other items of the document.
pub fn addresses_elsewhere(
    document: &Document,
    (item, function): (Item, &Function),
    names: &FxHashMap<Value, Name>,
) -> Vec<FileEdit> {
    addresses_in_items(document, &block_names(function, names), |other| other != item)
}

pub(crate) fn addresses_in_items(
    document: &Document,
    names: &BlockNames,
    is_wanted: impl Fn(Item) -> bool,
) -> Vec<FileEdit> {
    if names.is_empty() {
        return Vec::new();
    }
    let edits = |span: FileSpan| {
        addresses(&document.slice(span), names).into_iter().map(move |it| it.in_file(span.start))
    };
    let items = document.items_containing("blockaddress").into_iter();
    items.filter(|&item| is_wanted(item)).flat_map(|item| edits(item.span)).collect()
}

fn block_names(function: &Function, names: &FxHashMap<Value, Name>) -> BlockNames {
    let renamed = function.blocks().filter_map(|block| {
        let (value, own) = (function[block].value, function.header.name);
        let new = *names.get(&value)?;
        let old = Name::from_spelling(&function.name(value)?.to_string());
        (old != new).then_some(((own, old), new))
    });
    renamed.collect()
}

/// The edits to each `blockaddress` in `text`. Comments and strings are left alone.
pub(crate) fn addresses(text: &str, names: &BlockNames) -> Vec<Edit> {
    if names.is_empty() || !text.contains("blockaddress") {
        return Vec::new();
    }
    let code: Vec<_> = parser::tokens(text).filter(|it| it.kind != TokenKind::Comment).collect();
    let edit = |window: &[Token]| {
        let [keyword, _, function, _, block] = window else { return None };
        let is_address = &text[keyword.span] == "blockaddress"
            && (function.kind, block.kind) == (TokenKind::Global, TokenKind::Local);
        let bare = is_address.then(|| Span::new(block.span.start + 1, block.span.end))?;
        let key =
            (Name::from_spelling(&text[function.span][1..]), Name::from_spelling(&text[bare]));
        Some(Edit::new(bare, names.get(&key)?.to_string()))
    };
    code.windows(5).filter_map(edit).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    /// Names `%old` of the first function `%new`, and closes the gap.
    fn named(text: &str, old: u32, new: &str) -> String {
        let document = Document::new(text.into());
        let item = document.functions().next().unwrap();
        let parsed = document.parse(item);
        let function = parsed.function().unwrap();
        let value = function.locals().find(|&it| function.number(it) == Some(old)).unwrap();
        let rest =
            numbers(function, function.locals().filter(|&it| it != value), Gaps::of(function));
        let names = rest.map(|(it, number)| (it, Name::numbered(number)));
        let names = names.chain([(value, Name::new(new))]).collect();
        let mut edits = addresses_elsewhere(&document, (item, function), &names);
        let own = rename(&parsed.text, function, &names).into_iter();
        edits.extend(own.map(|edit| edit.in_file(item.span.start)));
        Edit::apply(text, &splice::safe_in_file(&document, edits))
    }

    #[test]
    fn every_spelling_of_a_local_follows() {
        let text = r#"
@a = global { ptr, [20 x i8] } { ptr blockaddress( @"f" , %3), [20 x i8] c"blockaddress(@f, %3)" }
define ptr @f(i32) {
  %2 = add i32 %0, 1 ; not %2
  br label %3
3: ; preds = %1
  br label %4
; <label>:4: ; preds = %3
  store i32 %2 oops
  ret ptr blockaddress(@f, %3)
  uselistorder i32 %2, { 1, 0 }
}"#;
        expect![[r#"

            @a = global { ptr, [20 x i8] } { ptr blockaddress( @"f" , %2), [20 x i8] c"blockaddress(@f, %3)" }
            define ptr @f(i32) {
            entry:
              %1 = add i32 %0, 1 ; not %2
              br label %2
            2: ; preds = %entry
              br label %3
            ; <label>:3: ; preds = %2
              store i32 %1 oops
              ret ptr blockaddress(@f, %2)
              uselistorder i32 %1, { 1, 0 }
            }"#]]
        .assert_eq(&named(text, 1, "entry"));
    }

    #[test]
    fn gaps_stay_where_the_function_has_some() {
        let text = "define i8 @f(i8) {\n  %7 = add i8 %0, 1\n  ret i8 %7\n}";
        assert_eq!(named(text, 0, "x"), text.replace("(i8)", "(i8 %x)").replace("%0", "%x"));
    }
}
