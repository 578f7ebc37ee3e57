use std::borrow::Cow;
use std::sync::Arc;

use ir::{Declaration, Dialect, FileSpan, Module, PointerStyle, Symbol, TypeDefinition};
use ropey::Rope;

use crate::cache::{self, Cache, Key};
use crate::index::Index;
use crate::text::Text;
use crate::unit::{PARALLEL_BYTES, Unit, fresh_id};
use crate::{Conflict, ParsedItem, splitting};

/// A clone is a snapshot: it is cheap, and later edits do not change it. Offsets are in bytes.
#[derive(Clone)]
pub struct Document {
    pub(crate) text: Text,
    pub(crate) units: Arc<[Placed]>,
    pub(crate) module: Module,
    index: Arc<Index>,
    /// Changes whenever `module` does.
    pub(crate) generation: u64,
    pub(crate) cache: Arc<Cache>,
    /// The release from the settings or the command line.
    pub(crate) default_target: Option<u32>,
}

/// A unit at its place in one version of the document.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) unit: Arc<Unit>,
    /// Copies of the unit's id, length and item count, so that a sweep stays in one array.
    pub(crate) id: u64,
    pub(crate) span: FileSpan,
    pub(crate) first_item: u32,
    pub(crate) item_count: u32,
}

/// A top-level item of one version of a document. Items tile the text: each runs up to the next,
/// so the comments above an item belong to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    /// `inner.in_file(span.start)` places a span from inside the item in the document.
    pub span: FileSpan,
    pub(crate) unit: usize,
    pub(crate) index_in_unit: usize,
}

/// How many type aliases may be defined in terms of one another.
const ALIAS_ROUNDS: usize = 32;

impl Document {
    /// Offsets are 32 bits wide. Callers refuse a longer text, or an edit that would make one.
    pub const MAX_LEN: usize = i32::MAX as usize;

    /// For a text that will mostly be read; it is neither copied nor indexed by line.
    pub fn new(text: String) -> Self {
        let mut document = Self::declared(&text);
        document.text = Text::flat(text);
        document.rebuild_tables();
        document
    }

    /// For a text that will be edited; it goes into a rope at once.
    pub fn editable(text: &str) -> Self {
        let (declare, rope) = (|| Self::declared(text), || Rope::from_str(text));
        let (mut document, rope) = if text.len() < PARALLEL_BYTES {
            (declare(), rope())
        } else {
            rayon::join(declare, rope)
        };
        document.text = Text::Rope(rope);
        document.rebuild_tables();
        document
    }

    /// A document with units, but no text or tables yet.
    fn declared(text: &str) -> Self {
        assert!(text.len() <= Self::MAX_LEN, "the text is too long for 32-bit offsets");
        let mut module = Module::default();
        let mut units = splitting::units(text, &module);
        // Headers are read without a module, which is enough unless they depend on one.
        for _ in 0..ALIAS_ROUNDS {
            if !units.iter().any(|unit| unit.affects_headers) {
                break;
            }
            module = Module::new(declarations_of(&units), Dialect::default());
            let previous = std::mem::replace(&mut units, splitting::units(text, &module));
            if declarations_of(&previous).eq(declarations_of(&units)) {
                break;
            }
        }
        let mut units: Vec<_> = units.into_iter().map(Placed::new).collect();
        Placed::line_up(&mut units);
        Self {
            text: Text::Rope(Rope::new()),
            units: units.into(),
            module,
            index: Arc::default(),
            generation: 0,
            cache: Arc::default(),
            default_target: None,
        }
    }

    pub(crate) fn rebuild_tables(&mut self) {
        let declarations = || self.units.iter().flat_map(|placed| &placed.unit.declarations);
        let index = || Arc::new(Index::new(declarations()));
        let module = || Module::new(declarations(), self.find_dialect());
        let is_short = (self.len() as usize) < PARALLEL_BYTES;
        (self.index, self.module) =
            if is_short { (index(), module()) } else { rayon::join(index, module) };
        (self.generation, self.cache) = (fresh_id(), Arc::default());
    }

    /// The first pointer in the file decides their style, as it does in LLVM 15.
    pub(crate) fn find_dialect(&self) -> Dialect {
        let pointers = self.units.iter().find_map(|Placed { unit, span, .. }| {
            *unit.pointer_style.get_or_init(|| parser::pointer_style(&self.slice(*span)))
        });
        // Every release that reads `ptr` has `poison`, which saves the search.
        let has_poison = pointers == Some(PointerStyle::Opaque)
            || self.units.iter().any(|Placed { unit, span, .. }| {
                *unit.has_poison.get_or_init(|| parser::has_poison(&self.slice(*span)))
            });
        Dialect { pointers, has_poison, target: self.target_in_comment().or(self.default_target) }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn len(&self) -> u32 {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn slice(&self, span: FileSpan) -> Cow<'_, str> {
        self.text.slice(span)
    }

    /// The start of the text: enough to tell what kind of file it is.
    pub fn head(&self) -> Cow<'_, str> {
        self.slice(FileSpan::new(0, self.text.floor_boundary(self.len().min(1 << 16))))
    }

    /// What a line that is added should end in.
    pub fn line_ending(&self) -> &'static str {
        let texts = || self.items().map(|item| self.slice(item.span));
        let with_end = |end| texts().find(|text| text.contains(end));
        with_end('\n').or_else(|| with_end('\r')).map_or("\n", |text| parser::line_ending(&text))
    }

    /// A copy of everything, once the document has been edited.
    pub fn text(&self) -> Cow<'_, str> {
        self.slice(FileSpan::new(0, self.len()))
    }

    /// Built on first use, unless the document is [`editable`](Self::editable).
    pub fn rope(&self) -> &Rope {
        self.text.rope()
    }

    /// Lines count from 0, and end at `\n`, `\r\n` or `\r`.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.text.line_of(offset)
    }

    /// With its line end. Past the last line, it is empty.
    pub fn line_span(&self, line: u32) -> FileSpan {
        FileSpan::new(self.text.line_start(line), self.text.line_start(line.saturating_add(1)))
    }

    /// See [`parser::cut_string`]. Whatever rewrites items asks this first. It reads all the text.
    pub fn cut_string(&self) -> Option<FileSpan> {
        parser::cut_string(&self.text()).map(|string| string.in_file(0))
    }

    /// There is always at least one.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item> + '_ {
        (0..self.units.len()).flat_map(|unit| self.items_of(unit))
    }

    /// The items that overlap `span`.
    pub fn items_in(&self, span: FileSpan) -> impl Iterator<Item = Item> + '_ {
        let first = self.item_at(span.start);
        let items = (first.unit..self.units.len()).flat_map(|unit| self.items_of(unit));
        items
            .skip(first.index_in_unit)
            .take_while(move |item| *item == first || item.span.start < span.end)
    }

    /// The functions that have a body.
    pub fn functions(&self) -> impl Iterator<Item = Item> + '_ {
        self.items().filter(|&item| {
            matches!(self.declaration(item), Declaration::Global(global)
                if global.kind == ir::GlobalKind::Function && global.is_definition)
        })
    }

    pub fn item_at(&self, offset: u32) -> Item {
        let unit = self.unit_at(offset);
        let Placed { unit: data, span, .. } = &self.units[unit];
        self.item(unit, data.starts.partition_point(|&start| span.start + start <= offset) - 1)
    }

    /// The first item that defines `symbol`; of an attribute group, the last.
    pub fn definition(&self, symbol: Symbol) -> Option<Item> {
        self.index.get(symbol).map(|number| self.nth_item(number))
    }

    /// What the item declares. It is known without parsing the item.
    pub fn declaration(&self, item: Item) -> &Declaration {
        &self.units[item.unit].unit.declarations[item.index_in_unit]
    }

    /// Where the item names what it defines. Empty if it defines nothing.
    pub fn name_span(&self, item: Item) -> FileSpan {
        match self.declaration(item) {
            Declaration::Global(global) => global.name_span,
            _ => parser::name_span(&self.slice(item.span)),
        }
        .in_file(item.span.start)
    }

    pub fn conflicts(&self) -> impl ExactSizeIterator<Item = Conflict> + '_ {
        self.index.conflicts.iter().map(|&(kind, item, earlier)| Conflict {
            kind,
            item: self.nth_item(item),
            earlier: self.nth_item(earlier),
        })
    }

    pub fn parse(&self, item: Item) -> Arc<ParsedItem> {
        if (item.span.len() as usize) < cache::MIN_ITEM_BYTES {
            return ParsedItem::new(self.slice(item.span).into_owned(), &self.module);
        }
        let known = self.cache.get(self.cache_key(item));
        known.unwrap_or_else(|| self.parse_and_keep(item, &self.module))
    }

    pub(crate) fn parse_and_keep(&self, item: Item, module: &Module) -> Arc<ParsedItem> {
        self.cache.parse(self.cache_key(item), (&self.text, item.span), module)
    }

    /// The parsed definition of `symbol`.
    pub fn parse_definition(&self, symbol: Symbol) -> Option<Arc<ParsedItem>> {
        self.definition(symbol).map(|item| self.parse(item))
    }

    pub(crate) fn cache_key(&self, item: Item) -> Key {
        Key { unit: self.units[item.unit].id, index_in_unit: item.index_in_unit }
    }

    pub(crate) fn unit_at(&self, offset: u32) -> usize {
        self.units.partition_point(|placed| placed.span.start <= offset) - 1
    }

    pub(crate) fn items_of(&self, unit: usize) -> impl DoubleEndedIterator<Item = Item> + '_ {
        (0..self.units[unit].item_count as usize).map(move |index| self.item(unit, index))
    }

    pub(crate) fn item(&self, unit: usize, index_in_unit: usize) -> Item {
        let placed = &self.units[unit];
        let span = placed.unit.item_span(index_in_unit).in_file(placed.span.start);
        Item { span, unit, index_in_unit }
    }

    fn nth_item(&self, number: u32) -> Item {
        let unit = self.units.partition_point(|placed| placed.first_item <= number) - 1;
        self.item(unit, (number - self.units[unit].first_item) as usize)
    }
}

impl Placed {
    pub(crate) fn new(unit: Arc<Unit>) -> Self {
        let (span, item_count) = (FileSpan::new(0, unit.len), unit.starts.len() as u32);
        Self { id: unit.id, span, first_item: 0, item_count, unit }
    }

    /// Puts each unit where the one before it ends.
    pub(crate) fn line_up(units: &mut [Self]) {
        let (mut offset, mut items) = (0, 0);
        for placed in units {
            (placed.span, placed.first_item) =
                (FileSpan::new(offset, offset + placed.span.len()), items);
            (offset, items) = (placed.span.end, items + placed.item_count);
        }
    }
}

pub(crate) fn declarations_of(units: &[Arc<Unit>]) -> impl Iterator<Item = &Declaration> {
    units.iter().flat_map(|unit| &unit.declarations)
}

/// Whether other items' declarations are read differently because of this one.
pub(crate) fn affects_headers(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::Type(_, TypeDefinition::Alias(_)) => true,
        Declaration::DataLayout(layout) => layout.has_symbolic_address_spaces(),
        _ => false,
    }
}
