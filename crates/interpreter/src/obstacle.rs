//! Changes that are meant to alter what the interpreter can see, so that running is pointless.

use ir::{Function, Name};

use crate::library;
use crate::program::Program;

pub(crate) fn in_headers(programs: &[Program<'_>; 2], name: Name) -> Result<(), String> {
    let [old, new] = programs.each_ref().map(|program| program.module);
    let [before, after] =
        [old, new].map(|module| module.global(name).filter(|it| it.is_definition));
    match (before, after) {
        (None, _) => Err("the function is new".into()),
        (_, None) => Err("the pass removed the function".into()),
        (Some(before), Some(after)) if !before.value_type.matches(after.value_type) => {
            Err("the pass changed the function's type".into())
        }
        _ if old.data_layout() != new.data_layout() => Err("the data layouts differ".into()),
        _ => Ok(()),
    }
}

pub(crate) fn in_bodies(
    programs: &[Program<'_>; 2],
    [before, after]: [&Function; 2],
) -> Result<(), String> {
    let (old, new) = (programs[0].module, programs[1].module);
    let calls =
        |function: &Function, intrinsic| function.insts().any(|it| function.calls(it, intrinsic));
    if calls(before, "llvm.coro.suspend") && !calls(after, "llvm.coro.suspend") {
        return Err("the pass split a coroutine, and resuming one is not modelled".into());
    }
    let has_poll =
        old.global(Name::new("gc.safepoint_poll")).is_some() && before.header.gc.is_some();
    if has_poll && after.inst_count() > before.inst_count() {
        return Err("the pass may have added safepoint polls, whose effects are intended".into());
    }
    let is_added = |&name: &Name| {
        old.global(name).is_none()
            && new.global(name).is_some_and(|global| !global.is_definition)
            && (name.as_str().contains(".gc.statepoint") || !name.is_intrinsic())
            && library::classify(name.as_str()).is_none()
    };
    match after.mentioned_globals().find(is_added) {
        Some(name) => {
            Err(format!("the pass added a use of `@{name}`, whose meaning is not modelled"))
        }
        None => Ok(()),
    }
}
