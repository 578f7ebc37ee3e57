//! The values that are needed after a suspend. Arithmetic, casts, comparisons, selects and
//! `getelementptr` are computed again there, which makes their operands needed instead.

use ir::{Function, Inst, Opcode, SecondaryMap, Value};

use super::crossing::Crossing;
use super::segments::{Segment, Segments};

/// Why a value is needed after a suspend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub suspend: Inst,
    pub user: Inst,
    /// What `user` really uses, when that is computed again from this value.
    pub through: Option<Value>,
}

/// With the segment where it is needed.
pub(super) type Needs = SecondaryMap<Value, Option<(Need, Segment)>>;

pub(super) fn is_recomputable(function: &Function, value: Value) -> bool {
    function.as_inst(value).map(|inst| function[inst].opcode).is_some_and(|opcode| {
        opcode.is_cast()
            || opcode.is_int_binary()
            || opcode.is_float_binary()
            || matches!(
                opcode,
                Opcode::GetElementPtr | Opcode::ICmp | Opcode::FCmp | Opcode::Select
            )
    })
}

pub(super) fn needs(
    function: &Function,
    segments: &Segments,
    crossing: &Crossing,
    recomputes: bool,
) -> Needs {
    let mut needs = Needs::new();
    let mut pending = Vec::new();
    for value in function.values() {
        let Some(definition) = segments.of_definition(function, value) else { continue };
        let need = segments.users(value).iter().find_map(|user| {
            let suspend = crossing.between(segments, definition, user.segment)?;
            Some((Need { suspend, user: user.inst, through: None }, user.segment))
        });
        needs[value] = need;
        pending.extend(need.filter(|_| recomputes).map(|need| (value, need)));
    }
    // An operand dominates its user, so it crosses the same suspend.
    while let Some((value, (need, segment))) = pending.pop() {
        let inst = function.as_inst(value).filter(|_| is_recomputable(function, value));
        let inherited = (Need { through: need.through.or(Some(value)), ..need }, segment);
        for operand in inst.map_or(&[][..], |inst| function.operands(inst)) {
            let operand = segments.source(operand.value);
            if needs[operand].is_none() && segments.of_definition(function, operand).is_some() {
                needs[operand] = Some(inherited);
                pending.push((operand, inherited));
            }
        }
    }
    needs
}
