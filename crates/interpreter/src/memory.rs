//! The objects of one run, byte by byte.

use std::ops::Range;
use std::rc::Rc;

use crate::history::History;
use crate::taint::Taint;
use crate::trace::NodeId;
use crate::value::{Byte, Pointer};

const PAGE: i64 = 8;

/// A byte of memory, with what it depends on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) byte: Byte,
    pub(crate) taint: Taint,
    /// That of the value which starts at this byte.
    pub(crate) node: NodeId,
}

pub(crate) struct Object {
    pub(crate) kind: Kind,
    pub(crate) bounds: Range<i64>,
    /// Otherwise the object may go on beyond `bounds`.
    pub(crate) has_exact_bounds: bool,
    /// Of a local object: it is aligned to this, and to no more.
    pub(crate) align: u64,
    pub(crate) is_constant: bool,
    pub(crate) life: Life,
    /// It is among the objects that snapshots hold.
    pub(crate) is_exposed: bool,
    /// What loading its initial bytes depends on.
    pub(crate) taint: Taint,
    pub(crate) contents: Contents,
    pub(crate) history: History,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It belongs to the frame with this number.
    Stack(u32),
    Heap,
    /// It was there before the call.
    Outside,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Live,
    /// A stack object outside its lifetime markers.
    Dormant,
    Freed,
    /// A stack object whose frame is gone.
    Popped,
}

/// Cheap to clone: a clone shares all pages until one of them is stored to.
#[derive(Clone)]
pub(crate) struct Contents {
    initial: Initial,
    pages: Option<Rc<Pages>>,
}

/// By their offset divided by [`PAGE`], in order.
type Pages = Vec<(i64, Rc<Page>)>;
type Page = [Option<Cell>; PAGE as usize];

/// What an object holds where nothing has been stored.
#[derive(Clone)]
pub(crate) enum Initial {
    Fill(Byte),
    Image(Rc<[Byte]>),
    /// What the input holds from this place on.
    Input(Pointer),
}

impl From<Byte> for Cell {
    fn from(byte: Byte) -> Self {
        Self { byte, taint: Taint::empty(), node: NodeId::NONE }
    }
}

impl Object {
    pub(crate) fn new(kind: Kind, bounds: Range<i64>, initial: Initial) -> Self {
        Self {
            kind,
            bounds,
            has_exact_bounds: true,
            align: 1,
            is_constant: false,
            life: Life::Live,
            is_exposed: false,
            taint: Taint::empty(),
            contents: Contents::new(initial),
            history: History::default(),
        }
    }

    pub(crate) fn holds(&self, offset: i64, size: u64) -> bool {
        offset >= self.bounds.start && offset.saturating_add_unsigned(size) <= self.bounds.end
    }
}

impl Initial {
    pub(crate) fn byte(&self, offset: i64) -> Byte {
        match self {
            Self::Fill(byte) => *byte,
            Self::Image(image) => *image.get(offset as usize).unwrap_or(&Byte::Unknown),
            Self::Input(start) => Byte::Input(start.plus(offset)),
        }
    }
}

impl Contents {
    pub(crate) fn new(initial: Initial) -> Self {
        Self { initial, pages: None }
    }

    /// The same object before anything was stored to it.
    pub(crate) fn pristine(&self) -> Self {
        Self::new(self.initial.clone())
    }

    fn pages(&self) -> &[(i64, Rc<Page>)] {
        self.pages.as_deref().map_or(&[], Vec::as_slice)
    }

    fn page(&self, number: i64) -> Option<&Page> {
        let pages = self.pages();
        pages.binary_search_by_key(&number, |page| page.0).ok().map(|index| &*pages[index].1)
    }

    pub(crate) fn stored(&self, offset: i64) -> Option<Cell> {
        self.page(offset.div_euclid(PAGE))?[offset.rem_euclid(PAGE) as usize]
    }

    pub(crate) fn cell(&self, offset: i64) -> Cell {
        self.stored(offset).unwrap_or_else(|| self.initial.byte(offset).into())
    }

    /// Appends `size` cells to `cells`. Initial bytes get `taint`.
    pub(crate) fn read(&self, mut offset: i64, size: usize, taint: Taint, cells: &mut Vec<Cell>) {
        let mut page = self.page(offset.div_euclid(PAGE));
        for index in 0..size {
            let within = offset.rem_euclid(PAGE) as usize;
            if within == 0 && index > 0 {
                page = self.page(offset.div_euclid(PAGE));
            }
            let initial = || Cell { taint, ..self.initial.byte(offset).into() };
            cells.push(page.and_then(|page| page[within]).unwrap_or_else(initial));
            offset = offset.wrapping_add(1);
        }
    }

    pub(crate) fn write(&mut self, mut offset: i64, mut cells: &[Cell]) {
        let pages = Rc::make_mut(self.pages.get_or_insert_default());
        while !cells.is_empty() {
            let (number, within) = (offset.div_euclid(PAGE), offset.rem_euclid(PAGE) as usize);
            let index =
                pages.binary_search_by_key(&number, |page| page.0).unwrap_or_else(|index| {
                    pages.insert(index, (number, Rc::default()));
                    index
                });
            let (part, rest) = cells.split_at(cells.len().min(PAGE as usize - within));
            let places = &mut Rc::make_mut(&mut pages[index].1)[within..];
            places.iter_mut().zip(part).for_each(|(place, &cell)| *place = Some(cell));
            (offset, cells) = (offset.wrapping_add(part.len() as i64), rest);
        }
    }

    /// The offsets within `range` that have been stored to, in order.
    pub(crate) fn stored_offsets(&self, range: Range<i64>) -> impl Iterator<Item = i64> + '_ {
        let (pages, last) = (self.pages(), range.end.div_euclid(PAGE));
        let first = pages.partition_point(|page| page.0 < range.start.div_euclid(PAGE));
        let offsets =
            pages[first..].iter().take_while(move |it| it.0 <= last).flat_map(|(number, page)| {
                (0..PAGE)
                    .filter(|&it| page[it as usize].is_some())
                    .map(move |it| number * PAGE + it)
            });
        offsets.filter(move |offset| range.contains(offset))
    }

    /// The same for two clones, as long as both are alive and neither was stored to.
    pub(crate) fn identity(&self) -> usize {
        self.pages.as_ref().map_or(0, |pages| Rc::as_ptr(pages) as usize)
    }
}
