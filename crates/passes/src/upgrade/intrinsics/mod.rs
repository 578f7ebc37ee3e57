//! Intrinsics whose name, mangling or signature has changed: their calls and their declarations.
//!
//! An old and a new form may share a name, so the overloads of an intrinsic are upgraded together
//! or not at all. Declarations that come to have one name are merged.

mod calls;
mod hints;
mod lifetimes;
mod update;

use db::Item;
use edit::text::placement;
use ir::{Family, Feature, Global, GlobalKind, Intrinsic, Name, Signature, Symbol, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use self::calls::CallRewriter;
use self::update::Update;
use super::stage::{Changes, Rewriter, Stage};
use super::{Note, debug_records};

/// Stands for the intrinsics that are upgraded together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Family(Family),
    Intrinsic(Intrinsic),
    Unknown(Name),
}

/// The upgrade of one mention of an intrinsic.
struct Mention {
    group: Group,
    changes: Result<Changes, Note>,
    /// What the new text calls, which may need a declaration.
    callees: Vec<(Name, Signature<'static>)>,
}

/// Adds to `missing` the declarations that the new calls need. They are for [`declare`], since
/// their place may be beside one that goes.
pub(super) fn upgrade(stage: Stage<'_>, missing: &mut Vec<String>) -> Changes {
    let mentions = stage.map(stage.document.items_containing("llvm."), |item| {
        Some(upgrade_references(item)).filter(|mentions| !mentions.is_empty())
    });
    let mut mentions: Vec<_> = mentions.into_iter().flatten().collect();
    let declared = upgrade_declarations(stage, &mut mentions);

    let failed: FxHashSet<_> =
        mentions.iter().filter(|it| it.changes.is_err()).map(|it| it.group).collect();
    let (mut all, mut added) = (Vec::new(), FxHashSet::default());
    for Mention { group, changes, callees } in mentions {
        match changes {
            Err(note) => all.push(Changes { edits: Vec::new(), notes: vec![note] }),
            Ok(_) if failed.contains(&group) => {}
            Ok(changes) => {
                all.push(changes);
                let new = callees.into_iter().filter(|it| !declared.contains(&it.0));
                let new = new.filter(|it| added.insert(it.0));
                missing.extend(new.map(|(name, signature)| signature.declaration(name)));
            }
        }
    }
    all.into_iter().collect::<Changes>().checked()
}

pub(super) fn declare(stage: Stage<'_>, missing: &[String]) -> Changes {
    let edits = placement::additions(stage.document, missing.iter().map(String::as_str));
    Changes { edits, notes: Vec::new() }
}

pub(super) fn is_outdated(stage: Stage<'_>, global: &Global) -> bool {
    is_declared_intrinsic(global)
        && (stage.has(Feature::DebugRecords) && debug_records::record_for(global.name).is_some()
            || !matches!(update::find(stage, global.name, global.value_type), Ok(Update::Keep)))
}

fn is_declared_intrinsic(global: &Global) -> bool {
    global.name.is_intrinsic() && global.kind == GlobalKind::Function && !global.is_definition
}

impl Group {
    fn of(name: Name) -> Self {
        match name.intrinsic() {
            Some(it) if matches!(it.family(), Family::Debug | Family::Coroutine) => {
                Self::Family(it.family())
            }
            Some(it) if it.is_lifetime_marker() => Self::Intrinsic(Intrinsic::LifetimeStart),
            Some(it) => Self::Intrinsic(it),
            None => Self::Unknown(name),
        }
    }
}

impl Mention {
    /// Takes what was changed in `item` since the last mention.
    fn new(item: &mut Rewriter<'_>, name: Name, at: ir::Span, result: Result<(), String>) -> Self {
        let changes = item.take_changes();
        let note = |why| item.note_at(at, format!("`@{name}` stays as it is: {why}"));
        let changes = result.map(|()| changes).map_err(note);
        Self { group: Group::of(name), changes, callees: Vec::new() }
    }
}

fn upgrade_references(item: &mut Rewriter<'_>) -> Vec<Mention> {
    let (stage, mut mentions) = (item.stage, Vec::new());
    let mut updates = FxHashMap::default();
    let mut calls = CallRewriter::default();
    for reference in &item.parsed.references {
        let Symbol::Global(name) = reference.symbol else { continue };
        if !name.is_intrinsic() {
            continue;
        }
        let call = item.call_of(reference.span);
        let called_as = call.map(|(function, call)| function[call.inst].subject_type);
        let declared = stage.module().global(name);
        let ty = match declared {
            Some(global) => is_declared_intrinsic(global).then_some(global.value_type),
            None => called_as,
        };
        let Some(ty) = ty else { continue };
        let update = updates.entry((name, ty)).or_insert_with(|| update::find(stage, name, ty));
        let call = call.filter(|_| called_as.is_some_and(|it| it.matches(ty)));
        let result = match (&*update, call) {
            (Ok(Update::Keep), _) => continue,
            (Err(why), _) => Err(why.clone()),
            (Ok(Update::Rename(new)), _) => {
                if let Some((function, call)) = call.filter(|_| hints::go_with_name(name)) {
                    hints::remove(item, function, call, |_| true);
                }
                item.replace(reference.span, format!("@{new}"));
                Ok(())
            }
            (Ok(_), None) => Err("this is no plain call of it".into()),
            (&Ok(Update::Reshape(reshape)), Some((function, call))) => {
                calls.reshape(item, function, call, reshape)
            }
            (&Ok(Update::Replace(intrinsic)), Some((function, call))) => {
                calls.replace(item, function, call, intrinsic)
            }
        };
        // A module that leaves out the old declaration needs no new one.
        let callees = calls.callees.drain(..).filter(|_| declared.is_some()).collect();
        mentions.push(Mention { callees, ..Mention::new(item, name, reference.span, result) });
    }
    if let Some((name, function)) = calls.lost_result.zip(item.function()) {
        calls.spell_numbers_after_gaps(item, function);
        mentions.push(Mention::new(item, name, function.header.name_span, Ok(())));
    }
    mentions
}

/// Gives the names that are declared afterwards.
fn upgrade_declarations(stage: Stage<'_>, mentions: &mut Vec<Mention>) -> FxHashSet<Name> {
    let mut outdated: Vec<(Item, Update)> = Vec::new();
    let mut types: FxHashMap<Name, Type> = FxHashMap::default();
    for item in stage.document.items() {
        let ir::Declaration::Global(global) = stage.document.declaration(item) else { continue };
        let update = is_declared_intrinsic(global)
            .then(|| update::find(stage, global.name, global.value_type));
        match update {
            Some(Ok(Update::Keep) | Err(_)) | None if global.name.is_intrinsic() => {
                types.insert(global.name, global.value_type);
            }
            Some(Ok(update)) => outdated.push((item, update)),
            Some(Err(_)) | None => {}
        }
    }
    for (item, update) in outdated {
        stage.visit(item, |item| {
            let header = &item.function()?.header;
            let new = match update {
                Update::Keep | Update::Replace(_) => None,
                Update::Rename(name) => Some((name, header.value_type)),
                Update::Reshape(it) => Some((it.name, Type::new(TypeKind::Function(it.signature)))),
            };
            let result = match new.map(|(name, ty)| (name, ty, types.get(&name))) {
                _ if !item.parsed.errors.is_empty() => Err("its declaration has an error".into()),
                Some((name, ty, Some(other))) if !other.matches(ty) => {
                    Err(format!("its new name, `@{name}`, is declared with another type"))
                }
                Some((name, ty, None)) => {
                    types.insert(name, ty);
                    item.replace(header.name_span, format!("@{name}"));
                    if let Update::Reshape(reshape) = update {
                        calls::reshape_declaration(item, header, reshape);
                    }
                    Ok(())
                }
                Some(_) | None => {
                    item.remove_statement(item.parsed.span);
                    Ok(())
                }
            };
            mentions.push(Mention::new(item, header.name, header.name_span, result));
            Some(())
        });
    }
    types.into_keys().collect()
}
