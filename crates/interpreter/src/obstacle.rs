//! Changes that are meant to alter what the interpreter can see, so that running is pointless.

use ir::{Function, Intrinsic, Name};

use crate::library;
use crate::machine::Poll;
use crate::program::Program;
use crate::verdict::Reason;

fn refuse(why: impl Into<String>) -> Result<(), Reason> {
    Err(Reason::Incomparable(why.into()))
}

pub(crate) fn in_modules(programs: &[Program<'_>; 2], names: [Name; 2]) -> Result<(), Reason> {
    let [old, new] = programs.each_ref().map(|program| program.module);
    let is_defined =
        |side: usize| programs[side].module.global(names[side]).is_some_and(|it| it.is_definition);
    match [0, 1].map(is_defined) {
        [false, _] => refuse("the function is new"),
        [_, false] => refuse("the pass removed the function"),
        _ if !old.has_known_layout() => refuse("the layout of the target is not known"),
        _ if old.data_layout() != new.data_layout() => refuse("the data layouts differ"),
        _ => Ok(()),
    }
}

/// Whether both functions can be given the same arguments.
pub(crate) fn have_same_interface([before, after]: [&Function; 2]) -> bool {
    // Argument promotion can leave the type as it was, where it passes a pointer that was loaded.
    let promoted = |function: &Function| {
        let names =
            function.parameters.iter().filter_map(|&parameter| function.text_name(parameter));
        names.filter(|name| name.ends_with(".val")).count()
    };
    before.header.value_type.matches(after.header.value_type)
        && (!after.header.linkage.is_local() || promoted(after) <= promoted(before))
}

pub(crate) fn in_bodies(
    programs: &[Program<'_>; 2],
    [before, after]: [&Function; 2],
) -> Result<(), Reason> {
    let (old, new) = (programs[0].module, programs[1].module);
    let mentions = |function: &Function, kinds: &[Intrinsic]| {
        function.mentioned_intrinsics().any(|it| kinds.contains(&it))
    };
    let is_split = |kinds: &[Intrinsic]| mentions(before, kinds) && !mentions(after, kinds);
    if is_split(&[Intrinsic::CoroSuspendRetcon, Intrinsic::CoroSuspendAsync]) {
        return refuse(
            "the pass split a coroutine of the retcon or async ABI, which is not modelled",
        );
    }
    if before.header.name != after.header.name && is_split(&[Intrinsic::CoroSuspend]) {
        return refuse("a coroutine is compared with its split form only under the same name");
    }
    let has_kcfi = |function: &Function| {
        function.insts().flat_map(|it| function.bundles(it)).any(|it| it.tag.as_str() == "kcfi")
    };
    if has_kcfi(before) && !has_kcfi(after) && mentions(after, &[Intrinsic::Debugtrap]) {
        return refuse("the pass lowered `kcfi` checks, which read what lies before a function");
    }
    Poll::added(programs, [before, after]).map_err(|why| Reason::Incomparable(why.into()))?;
    let is_added = |&name: &Name| {
        old.global(name).is_none()
            && new.global(name).is_some_and(|global| !global.is_definition)
            && !name.is_intrinsic()
            && library::classify(name).is_none()
    };
    match after.mentioned_globals().find(is_added) {
        Some(name) => {
            refuse(format!("the pass added a use of `@{name}`, whose meaning is not modelled"))
        }
        None => Ok(()),
    }
}
