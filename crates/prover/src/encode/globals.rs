//! Globals as objects. One name means one object in both functions, so it must be the same in both
//! modules.

use std::sync::Arc;

use db::ParsedItem;
use ir::{AttachmentKind, Global, GlobalKind, Linkage, Name, Symbol};
use parser::Content;

use super::{Encoder, Kind, Lane, Lanes, Subject, unsupported};
use crate::Unknown;

/// In bytes. What a larger constant holds is taken as unknown.
const MAX_CONSTANT: u64 = 4096;

impl<'g> Encoder<'_, 'g> {
    pub(super) fn global(&mut self, name: Name) -> Result<Lane<'g>, Unknown> {
        let globals = &self.world.objects.globals;
        let known = globals
            .iter()
            .position(|it| matches!(it.kind, Kind::Global { name: its, .. } if its == name));
        let index = known.map_or_else(|| self.add_global(name), Ok)?;
        let object = &mut self.world.objects.globals[index];
        let pointer = Lane::pointer(object.address, object.id);
        if let Kind::Global { is_seen, .. } = &mut object.kind
            && !std::mem::replace(&mut is_seen[usize::from(!self.is_before)], true)
        {
            // Initializers name further globals. The outermost call reads them all.
            self.contract.unread_globals.push((index, name));
            while !self.contract.is_reading_globals
                && let Some((index, name)) = self.contract.unread_globals.pop()
            {
                self.contract.is_reading_globals = true;
                self.read_global(index, name)?;
                self.contract.is_reading_globals = false;
            }
        }
        Ok(pointer)
    }

    fn add_global(&mut self, name: Name) -> Result<usize, Unknown> {
        let (size, is_exact, align, kind) = self.describe_global(name)?;
        self.world.objects.add(size, is_exact, align, kind)?;
        Ok(self.world.objects.globals.len() - 1)
    }

    fn describe_global(&mut self, name: Name) -> Result<(u64, bool, u64, Kind<'g>), Unknown> {
        let Some(global) = self.module.global(name) else {
            return unsupported(format!("the undefined `@{name}`"));
        };
        self.world.objects.is_flat &= global.address_space == 0;
        let is_function = global.kind == GlobalKind::Function;
        if matches!(global.kind, GlobalKind::Alias | GlobalKind::IFunc)
            || global.linkage == Linkage::ExternWeak
        {
            return unsupported(format!("`@{name}`, whose address is that of something else"));
        }
        let layout = self.module.layout(global.value_type).ok().filter(|layout| !layout.scalable);
        let size = layout.map_or(u64::from(is_function), |layout| layout.size);
        let is_exact = layout.is_some() && is_final(global);
        // `align` follows the initializer, where the module's own header of a global ends.
        let stated = || match &self.subject.document.parse_definition(Symbol::Global(name))?.content
        {
            Content::Global(definition) => definition.header.align,
            _ => None,
        };
        let align = if is_function { None } else { stated().or(layout.map(|it| it.align)) };
        let align = align.unwrap_or(1);
        let is_constant = is_function || global.is_constant;
        let is_mergeable = is_constant && (global.has_unnamed_address || global.linkage.is_local());
        Ok((
            size,
            is_exact,
            align,
            Kind::Global { name, is_constant, is_mergeable, bytes: None, is_seen: [false; 2] },
        ))
    }

    fn read_global(&mut self, index: usize, name: Name) -> Result<(), Unknown> {
        let (size, is_exact, align, kind) = self.describe_global(name)?;
        let read = self.constant_bytes(name)?;
        let object = &mut self.world.objects.globals[index];
        let (
            Kind::Global { is_constant, bytes, is_seen, .. },
            Kind::Global { is_constant: here, .. },
        ) = (&mut object.kind, kind)
        else {
            unreachable!("both describe a global");
        };
        if *is_seen != [true; 2] {
            *bytes = read;
            return Ok(());
        }
        let shapes = |bytes: &Option<Lanes<'g>>| {
            let key = |term: crate::term::Term<'g>| {
                if term.contents().undef { Err(term.shape()) } else { Ok(term) }
            };
            bytes
                .as_ref()
                .map(|bytes| bytes.iter().map(|byte| byte.terms().map(key)).collect::<Vec<_>>())
        };
        // A pass may raise the alignment of what it defines.
        let is_aligned = align == object.align || (align < object.align && is_exact);
        let is_same = (size, is_exact, here) == (object.size, object.is_exact, *is_constant);
        match is_same && is_aligned && shapes(bytes) == shapes(&read) {
            true => Ok(()),
            false => unsupported(format!("a change of `@{name}`")),
        }
    }

    /// The bytes of a constant. `None` if they may change or are not known; then the initializer
    /// must be written alike in both modules.
    fn constant_bytes(&mut self, name: Name) -> Result<Option<Lanes<'g>>, Unknown> {
        let variable = |subject: Subject<'_>| {
            subject.document.module().global(name).filter(|it| it.kind == GlobalKind::Variable)?;
            subject.document.parse_definition(Symbol::Global(name))
        };
        let item = variable(self.subject);
        let Some((item, Content::Global(definition))) = item.as_ref().map(|it| (it, &it.content))
        else {
            return Ok(None);
        };
        if definition
            .attachments
            .iter()
            .any(|it| it.known_kind() == Some(AttachmentKind::AbsoluteSymbol))
        {
            return unsupported("`!absolute_symbol`");
        }
        let header = &definition.header;
        let initializer = definition.value.filter(|initializer| {
            let words = &item.text[..initializer.start as usize];
            let is_small =
                self.module.size_of(initializer.ty).is_some_and(|size| size <= MAX_CONSTANT);
            header.is_constant
                && is_final(header)
                && is_small
                && !words.contains("externally_initialized")
        });
        if let Some(initializer) = initializer {
            let lanes = self.constant(&definition.pool, initializer.value)?;
            return self.bytes_of(initializer.ty, &lanes).map(Some);
        }
        let spelling = |item: Arc<ParsedItem>| match &item.content {
            Content::Global(it) => {
                it.value.map(|value| it.pool.display(self.module, value.value).to_string())
            }
            _ => None,
        };
        match self.world.subjects.map(|subject| variable(subject).map(spelling)) {
            [Some(before), Some(after)] if before != after => {
                unsupported(format!("a change of `@{name}`"))
            }
            _ => Ok(None),
        }
    }
}

/// Whether this is the definition that the program will have.
fn is_final(global: &Global) -> bool {
    global.is_definition
        && !global.linkage.is_interposable()
        && global.linkage != Linkage::Appending
}
