//! Which objects there are, and how long they live.

use std::ops::Range;

use ir::{GlobalKind, InstData, Name};

use super::Machine;
use super::control::Frame;
use crate::Scope;
use crate::datum::Datum;
use crate::history::History;
use crate::memory::{Contents, Initial, Kind, Life, Object};
use crate::program::Routine;
use crate::run::{Needs, Snapshot, View};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::Side;
use crate::world::addresses::reach;

impl Machine<'_, '_> {
    pub(super) fn alloca(
        &mut self,
        frame: &mut Frame,
        routine: &Routine,
        data: &InstData,
        count: Option<&Datum>,
    ) -> Result<Datum> {
        let count = count.map_or(Ok(1), |count| self.concrete(count).map(|it| it.saturated()))?;
        let layout = self.program.layout(data.subject_type)?;
        let align = data.align().unwrap_or(layout.preferred_align);
        let size = count.saturating_mul(layout.size);
        let pointer = self.allocate(Kind::Stack(frame.number), size, align, Byte::Undef)?;
        if data.result.is_some_and(|result| routine.marked_allocas.contains(result)) {
            self.object(pointer.object)?.life = Life::Dormant;
        }
        frame.allocas.push(pointer.object);
        Ok(Datum::new(data.ty, Scalar::Pointer(pointer)))
    }

    pub(super) fn allocate(
        &mut self,
        kind: Kind,
        size: u64,
        align: u64,
        fill: Byte,
    ) -> Result<Pointer> {
        let size = i32::try_from(size).map_err(|_| Stop::undecided("allocates gigabytes"))?;
        Ok(self
            .add_local(Object { align, ..Object::new(kind, 0..size.into(), Initial::Fill(fill)) }))
    }

    pub(super) fn add_local(&mut self, object: Object) -> Pointer {
        self.locals.push(object);
        Pointer::new(ObjectId::Local(self.locals.len() as u32 - 1), 0)
    }

    /// Ends the life of an object for good.
    pub(super) fn kill(&mut self, id: ObjectId, life: Life) -> Result<()> {
        let object = self.object(id)?;
        (object.life, object.contents) = (life, object.contents.pristine());
        object.history = History::default();
        Ok(())
    }

    /// The object's bounds, and whether they are exact. Leaves initializers unread, as those
    /// take addresses themselves.
    pub(super) fn extent(&self, id: ObjectId) -> Result<(Range<i64>, bool)> {
        Ok(match id {
            ObjectId::Null | ObjectId::Label(_) => (0..0, false),
            ObjectId::Absolute(_) => (i64::MIN..i64::MAX, false),
            ObjectId::Input(index) => (
                self.world
                    .input
                    .objects
                    .get(index as usize)
                    .ok_or_else(Stop::invalid)?
                    .bounds
                    .clone(),
                true,
            ),
            ObjectId::Local(index) => {
                (self.locals.get(index as usize).ok_or_else(Stop::invalid)?.bounds.clone(), true)
            }
            ObjectId::Global(name) => {
                let mut modules =
                    [self.program].into_iter().chain(self.world.programs).map(|it| it.module);
                let found = modules.find_map(|module| Some((module, module.global(name)?)));
                let (module, global) = found.ok_or_else(Stop::invalid)?;
                let is_final = global.is_definition && !global.linkage.is_interposable();
                match module.size_of(global.value_type).and_then(|size| i64::try_from(size).ok()) {
                    _ if global.kind != GlobalKind::Variable => (0..0, false),
                    Some(size) if is_final || size > 0 => (0..size, is_final),
                    _ => (0..reach(module.data_layout().pointer_bits(global.address_space)), false),
                }
            }
        })
    }

    #[inline]
    pub(super) fn object(&mut self, id: ObjectId) -> Result<&mut Object> {
        if let ObjectId::Local(index) = id {
            return self.locals.get_mut(index as usize).ok_or_else(Stop::invalid);
        }
        if !self.outside.contains_key(&id) {
            let object = self.outside_object(id)?;
            self.outside.insert(id, object);
        }
        self.outside.get_mut(&id).ok_or_else(Stop::invalid)
    }

    fn outside_object(&mut self, id: ObjectId) -> Result<Object> {
        let (bounds, has_exact_bounds) = self.extent(id)?;
        let initial = Initial::Input(Pointer::new(id, 0));
        let mut object = Object { has_exact_bounds, ..Object::new(Kind::Outside, bounds, initial) };
        match id {
            ObjectId::Global(name) => self.initialize(name, &mut object)?,
            ObjectId::Input(index) => {
                object.is_constant = self.world.input.objects[index as usize].is_constant
            }
            ObjectId::Null | ObjectId::Absolute(_) | ObjectId::Local(_) | ObjectId::Label(_) => {}
        }
        Ok(object)
    }

    fn initialize(&mut self, name: Name, object: &mut Object) -> Result<()> {
        let (facts, own) = (self.world.global(name), self.program.module.global(name));
        let header = own.or(self.world.header(name).filter(|_| !facts.is_separate));
        let header = header.ok_or_else(|| Stop::undecided("uses a global that is gone"))?;
        object.is_constant = header.is_constant || header.kind != GlobalKind::Variable;
        let has_initializer =
            own.is_some_and(|it| it.is_definition && it.kind == GlobalKind::Variable);
        let initializer = has_initializer.then(|| self.initializer(name)).transpose()?;
        let has_constructors = self.world.header(Name::new("llvm.global_ctors")).is_some();
        if facts.is_separate && !header.is_constant && has_constructors {
            object.taint = Taint::PROMISE;
            self.log
                .sources
                .add(object.taint, format_args!("what the constructors store in `@{name}`"));
        }
        // LLVM follows the values that a module stores in an internal scalar.
        if facts.is_internal
            && !facts.is_separate
            && self.world.scope == Scope::Module
            && !header.value_type.is_aggregate()
        {
            object.taint = Taint::CALLERS;
            self.log.sources.add(
                object.taint,
                format_args!("values that the module may never store in `@{name}`"),
            );
        }
        let Some(initializer) = initializer else { return Ok(()) };
        // The linker may replace a weak constant by another.
        let is_fixed = header.is_constant && !header.linkage.is_interposable();
        if self.side == Side::Before && !facts.is_separate {
            // A search also tries what earlier calls may have left in a variable.
            let is_replaced =
                !is_fixed && object.taint.is_empty() && !self.world.keeps_initializers();
            match is_replaced {
                true => self.world.initializers.remove(&name),
                false => self.world.initializers.insert(name, initializer.clone()),
            };
        }
        if facts.is_separate || is_fixed {
            object.contents = Contents::new(initializer);
        }
        Ok(())
    }

    /// Notes what the function before relies on of an object of the input.
    #[inline]
    pub(super) fn note_need(&mut self, pointer: Pointer, size: u64, align: u64, is_writable: bool) {
        let (ObjectId::Input(index), Side::Before) = (pointer.object, self.side) else { return };
        let bounds = pointer.offset..pointer.offset.saturating_add_unsigned(size);
        let needs = self.log.needs.entry(index).or_insert(Needs {
            bounds: bounds.clone(),
            align: 1,
            is_writable,
        });
        needs.bounds = needs.bounds.start.min(bounds.start)..needs.bounds.end.max(bounds.end);
        needs.align = needs.align.max(align);
        needs.is_writable |= is_writable;
    }

    /// Whether the address is a multiple of `align`. `None` if the object has no address.
    pub(super) fn is_aligned(&mut self, pointer: Pointer, align: u64) -> Option<bool> {
        let address = match pointer.object {
            _ if align <= 1 => return Some(true),
            ObjectId::Local(index) => {
                self.locals.get(index as usize)?.align.wrapping_add_signed(pointer.offset)
            }
            ObjectId::Label(_) => return None,
            _ => self.world.address(pointer)?,
        };
        Some(address.is_multiple_of(align))
    }

    /// `llvm.lifetime.start` and `.end`. `size` is what the marker covers, where it says so.
    pub(super) fn set_live(
        &mut self,
        address: &Scalar,
        size: Option<u64>,
        is_live: bool,
    ) -> Result<()> {
        let Some(pointer) = address.pointer().filter(|it| it.object != ObjectId::Null) else {
            return Ok(());
        };
        let side = self.side;
        let object = self.object(pointer.object)?;
        if !matches!(object.kind, Kind::Stack(_)) || object.life == Life::Popped {
            self.taint_run(Taint::PROMISE, "a lifetime marker on memory that is not on the stack");
            return Ok(());
        }
        // Old markers can cover part of an object, so taking them for all of it is an upper bound.
        let is_whole =
            pointer.offset == 0 && size.is_none_or(|size| size >= object.bounds.end as u64);
        if is_whole || side == Side::Before {
            (object.contents, object.history) = (object.contents.pristine(), History::default());
            object.life = if is_live { Life::Live } else { Life::Dormant };
        } else {
            object.life = Life::Live;
        }
        Ok(())
    }

    /// Adds an object to those that snapshots hold.
    #[inline]
    pub(super) fn expose(&mut self, id: ObjectId) -> Result<()> {
        if !std::mem::replace(&mut self.object(id)?.is_exposed, true) {
            self.exposed.push(id);
        }
        Ok(())
    }

    /// Exposes the movable objects that `lanes` point to, which are compared by their contents.
    #[inline]
    pub(super) fn expose_all(&mut self, lanes: &[Scalar]) -> Result<()> {
        for pointer in lanes.iter().filter_map(Scalar::pointer) {
            let is_present = match pointer.object {
                ObjectId::Global(name) => self.program.module.global(name).is_some(),
                object => matches!(object, ObjectId::Local(_)),
            };
            if is_present && self.world.is_movable(pointer.object) {
                self.expose(pointer.object)?;
            }
        }
        Ok(())
    }

    pub(super) fn snapshot(&mut self) -> Snapshot {
        let (locals, outside) = (&self.locals, &self.outside);
        let object = |id: &ObjectId| match id {
            ObjectId::Local(index) => locals.get(*index as usize),
            _ => outside.get(id),
        };
        self.exposed.retain(|id| object(id).is_some_and(|it| it.life != Life::Popped));
        let view = |id: &ObjectId| {
            let Object { bounds, life, contents, .. } = object(id)?;
            let is_hidden = self.has_no_alias_promise(*id);
            Some(View {
                object: *id,
                bounds: bounds.clone(),
                life: *life,
                is_hidden,
                contents: contents.clone(),
            })
        };
        self.exposed.iter().filter_map(view).collect()
    }
}
