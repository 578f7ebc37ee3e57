//! Prints what is new at the top level of a module, as LLVM would.

use std::fmt::Write;

use ir::{AttributePosition, CallingConvention, Linkage, Module, Name, Pool, Type, Value};

use super::print;
use crate::ir::editor::{Editor, NewHeader};

pub(in crate::ir) fn named_type(name: Name, body: Type) -> String {
    format!("%{name} = type {body}")
}

pub(in crate::ir) fn constant(module: &Module, name: Name, pool: &Pool, value: Value) -> String {
    let (ty, value) = (pool.type_of(value), pool.display(module, value));
    format!("@{name} = {} constant {ty} {value}", Linkage::Private)
}

/// With the space before the `{`.
pub(in crate::ir) fn header(editor: &Editor, header: &NewHeader) -> String {
    let attributes = |position| print::attributes(editor, &header.attributes, position);
    let parameters = header.parameters.iter().zip(0..).map(|((ty, name), index)| {
        format!("{ty}{} %{name}", attributes(AttributePosition::Parameter(index)))
    });
    let mut out = String::from("define");
    if header.linkage != Linkage::External {
        _ = write!(out, " {}", header.linkage);
    }
    if header.convention != CallingConvention::C {
        _ = write!(out, " {}", header.convention);
    }
    _ = write!(
        out,
        " {} @{}({})",
        Type::VOID,
        header.name,
        parameters.collect::<Vec<_>>().join(", ")
    );
    out += &attributes(AttributePosition::Function);
    out.extend(header.gc.map(|strategy| format!(" gc \"{}\"", strategy.as_str())));
    let personality = header.personality.map(|routine| editor.text(routine.full_span()));
    out.extend(personality.map(|routine| format!(" personality {routine}")));
    out.extend(header.subprogram.map(|id| format!(" !dbg !{id}")));
    out + " "
}

pub(in crate::ir) fn empty_function(editor: &Editor, new: &NewHeader) -> String {
    header(editor, new) + "{ ret void }"
}

pub(in crate::ir) fn attribute_group(id: u32, members: &str) -> String {
    format!("attributes #{id} = {{ {members} }}")
}
