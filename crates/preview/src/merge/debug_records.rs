//! Writes debug records as calls of the debug intrinsics, for a file that has those.
//!
//! LLVM 19 and later read both forms and print records, but do not take a file that mixes them.

use std::borrow::Cow;

use db::Document;
use ir::{DebugRecordKind, Family, Intrinsic, Name, Symbol};

use super::tokens;

pub(super) fn uses_intrinsics(document: &Document) -> bool {
    document.module().globals().any(|global| is_debug_intrinsic(global.name))
        && !(document.items_containing("#dbg_").into_iter())
            .any(|item| tokens::words(&document.slice(item.span)).any(is_record))
}

pub(super) fn is_debug_intrinsic(name: Name) -> bool {
    name.intrinsic().is_some_and(|intrinsic| intrinsic.family() == Family::Debug)
}

pub(super) fn is_record(statement: &str) -> bool {
    statement.starts_with("#dbg_")
}

/// A function as opt printed it, with a call for each record.
pub(super) fn as_calls(function: &str) -> Cow<'_, str> {
    if !function.contains("#dbg_") {
        return function.into();
    }
    let lines = function.split('\n').map(|line| as_call(line).map_or(Cow::from(line), Cow::from));
    lines.collect::<Vec<_>>().join("\n").into()
}

/// The declarations that the calls in `texts` need and `document` lacks.
pub(super) fn declarations<'a>(
    document: &Document,
    texts: impl Iterator<Item = &'a str>,
) -> Vec<String> {
    let calls = texts.flat_map(str::lines).filter_map(|line| {
        let (callee, rest) = line.trim_start().strip_prefix("call void @")?.split_once('(')?;
        let is_missing = || document.definition(Symbol::Global(Name::new(callee))).is_none();
        (is_debug_intrinsic(Name::new(callee)) && is_missing()).then(|| {
            let parameters: Vec<_> =
                tokens::words(rest).filter(|&word| word == "metadata").collect();
            format!("declare void @{callee}({})", parameters.join(", "))
        })
    });
    let mut declarations: Vec<_> = calls.collect();
    declarations.sort_unstable();
    declarations.dedup();
    declarations
}

/// The operands of a record are those of the call, and then its location.
fn as_call(line: &str) -> Option<String> {
    let (kind, operands) = line.trim_start().split_once('(')?;
    let callee = match DebugRecordKind::from_keyword(kind)? {
        DebugRecordKind::Value => Intrinsic::DbgValue,
        DebugRecordKind::Declare => Intrinsic::DbgDeclare,
        DebugRecordKind::Assign => Intrinsic::DbgAssign,
        DebugRecordKind::Label => Intrinsic::DbgLabel,
        // It came after the intrinsics. Reading back then finds the mix.
        DebugRecordKind::DeclareValue => return None,
    };
    let operands = operands.trim_end().strip_suffix(')')?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for span in tokens::spans(operands) {
        match &operands[span] {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth -= 1,
            "," if depth == 0 => {
                arguments.push(format!("metadata {}", operands[start..span.start as usize].trim()));
                start = span.end as usize;
            }
            _ => {}
        }
    }
    let location = operands[start..].trim();
    Some(format!("  call void @{}({}), !dbg {location}", callee.name(), arguments.join(", ")))
}

#[test]
fn commas_inside_an_operand_do_not_split_it() {
    let record = "    #dbg_value(!DIArgList(i8 %a, <2 x i8> <i8 1, i8 2>), !6, !DIExpression(DW_OP_constu, 1), !5)";
    let call = "  call void @llvm.dbg.value(metadata !DIArgList(i8 %a, <2 x i8> <i8 1, i8 2>), metadata !6, \
                metadata !DIExpression(DW_OP_constu, 1)), !dbg !5";
    assert_eq!(as_calls(record), call);
    let declared = declarations(&Document::new(String::new()), [call, call].into_iter());
    assert_eq!(declared, ["declare void @llvm.dbg.value(metadata, metadata, metadata)"]);
}
