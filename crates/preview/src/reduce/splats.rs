//! Writes out the `splat (…)` that LLVM prints for equal lanes, whatever the input said. Releases
//! before 18 do not read it.

use db::Document;
use edit::Edit;
use ir::Operand;

/// Only those that are an instruction's operand.
pub(super) fn written_out(module: &str) -> String {
    let document = Document::new(module.into());
    let mut edits = Vec::new();
    for item in document.functions() {
        let parsed = document.parse(item);
        let Some(function) = parsed.function() else { continue };
        let edit = |operand: &Operand| {
            let text = &parsed.text[operand.span.range()];
            let lane = text.strip_prefix("splat (")?.strip_suffix(')')?;
            let (len, false) = operand.ty.lanes()? else { return None };
            let lanes = vec![lane; len as usize].join(", ");
            Some(Edit::new(operand.span.in_file(item.span.start), format!("<{lanes}>")))
        };
        edits.extend(function.insts().flat_map(|inst| function.operands(inst)).filter_map(edit));
    }
    edits.sort_by_key(|edit| edit.span.start);
    Edit::apply(module, &edits)
}

#[test]
fn each_lane_is_written() {
    let module = "define <2 x i8> @f() {\n  %x = add <2 x i8> splat (i8 1), splat (i8 2)\n  \
        ret <2 x i8> %x\n}\n";
    let expected =
        module.replace("splat (i8 1)", "<i8 1, i8 1>").replace("splat (i8 2)", "<i8 2, i8 2>");
    assert_eq!(written_out(module), expected);
}
