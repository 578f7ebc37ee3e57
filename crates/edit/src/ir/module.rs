//! All that one change does to a module: the functions that it edits, and the items that it adds
//! under fresh names.

use std::mem;

use db::{Document, Item, ParsedItem};
use ir::{Declaration, FileSpan, Name, Pool, Span, Symbol, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::{Editor, NewHeader};
use super::emit::{Finished, items};
use crate::text::names::FreshSymbols;
use crate::text::numbering::{self, BlockNames};
use crate::text::{placement, splice};
use crate::{Edit, FileEdit};

pub struct ModuleEditor<'a> {
    pub document: &'a Document,
    newline: &'static str,
    /// The function that is being edited.
    current: Option<Item>,
    changed: FxHashSet<Item>,
    /// Of the changed functions. Each is printed and freed at once, if it can be.
    edits: Vec<FileEdit>,
    /// Those that must wait for the block numbers of all others.
    unprinted: Vec<(Item, Finished)>,
    blocks: BlockNames,
    /// The changed functions, and the globals that they mention or used to.
    mentioned: FxHashSet<Name>,
    /// Each with the function that asked for it.
    additions: Vec<(Item, Addition)>,
    symbols: FreshSymbols<'a>,
    /// The attribute groups that were added, by their members.
    groups: FxHashMap<String, u32>,
    /// The types of the functions that were declared.
    declared: FxHashMap<Name, Type>,
}

/// A function is needed with this type, and the module has it with another.
#[derive(Debug)]
pub struct DeclaredOtherwise {
    pub name: Name,
    pub ty: Type,
}

enum Addition {
    Function(Box<Finished>),
    Line(String),
    Group(String),
    Declaration(Name),
}

impl<'a> ModuleEditor<'a> {
    /// `document` is one module: see [`parts`](crate::text::parts).
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            newline: document.line_ending(),
            current: None,
            changed: FxHashSet::default(),
            edits: Vec::new(),
            unprinted: Vec::new(),
            blocks: BlockNames::default(),
            mentioned: FxHashSet::default(),
            additions: Vec::new(),
            symbols: FreshSymbols::new(document),
            groups: FxHashMap::default(),
            declared: FxHashMap::default(),
        }
    }

    /// Lets `change` edit the function of `item`, and keeps what it did, new items included, only if
    /// it returns true. It is not called unless [`Self::open`] succeeds. Edit each function once.
    pub fn edit<E>(
        &mut self,
        item: Item,
        parsed: &ParsedItem,
        change: impl FnOnce(&mut Self, &mut Editor) -> Result<bool, E>,
    ) -> Result<(), E> {
        let Some(mut editor) = self.open(parsed) else { return Ok(()) };
        self.current = Some(item);
        let (additions, symbols) = (self.additions.len(), self.symbols.count());
        let result = change(self, &mut editor);
        if matches!(result, Ok(true)) {
            self.keep(item, Finished::new(editor));
            return Ok(());
        }
        self.symbols.release_after(symbols);
        for (_, addition) in self.additions.drain(additions..) {
            match addition {
                Addition::Group(members) => _ = self.groups.remove(&members),
                Addition::Declaration(name) => _ = self.declared.remove(&name),
                Addition::Function(_) | Addition::Line(_) => {}
            }
        }
        result.map(drop)
    }

    fn keep(&mut self, item: Item, function: Finished) {
        self.changed.insert(item);
        self.mentioned.extend(function.globals());
        function.note_block_numbers(&mut self.blocks);
        match function.has_block_address() {
            true => self.unprinted.push((item, function)),
            false => self.print(item, &function),
        }
    }

    fn print(&mut self, item: Item, function: &Finished) {
        let edits = function.edits(&self.blocks).into_iter();
        self.edits.extend(edits.map(|it| it.in_file(item.span.start)));
    }

    /// An editor whose changes are not kept, for a function to read or to inline. `None` unless the
    /// item is a definition that parses.
    pub fn open(&self, parsed: &ParsedItem) -> Option<Editor> {
        let function = parsed.function().filter(|_| parsed.errors.is_empty())?;
        let text = &parsed.text[..parsed.span.end as usize];
        Some(Editor::new(function, self.document.module(), text, self.newline))
    }

    /// `wish`, with a suffix if a global has that name.
    pub fn fresh_global(&mut self, wish: &str) -> Name {
        self.symbols.global(wish)
    }

    pub fn fresh_type(&mut self, wish: &str) -> Name {
        self.symbols.type_name(wish)
    }

    pub fn add_type(&mut self, name: Name, body: Type) {
        self.add(Addition::Line(items::named_type(name, body)));
    }

    /// A private one, whose initialiser is `value`.
    pub fn add_constant(&mut self, name: Name, pool: &Pool, value: Value) {
        self.add(Addition::Line(items::constant(self.document.module(), name, pool, value)));
    }

    /// A function that only returns.
    pub fn add_empty_function(&mut self, editor: &Editor, header: &NewHeader) {
        self.add(Addition::Line(items::empty_function(editor, header)));
    }

    /// Declares a function, unless the module has.
    pub fn declare(&mut self, name: Name, ty: Type) -> Result<(), DeclaredOtherwise> {
        let known = self.document.module().global(name).map(|global| global.value_type);
        match known.or(self.declared.get(&name).copied()) {
            Some(known) if known.matches(ty) => {}
            Some(_) => return Err(DeclaredOtherwise { name, ty }),
            None => {
                self.symbols.reserve(Symbol::Global(name));
                self.declared.insert(name, ty);
                self.add(Addition::Declaration(name));
            }
        }
        Ok(())
    }

    /// Puts the result of [`Editor::clone_as`] after the function that is being edited.
    pub fn add_function(&mut self, header: &NewHeader, mut editor: Editor) {
        let old = Span::new(0, editor.body_span.start);
        editor.provenance.header_patches = vec![(old, items::header(&editor, header))];
        self.add(Addition::Function(Box::new(Finished::new(editor))));
    }

    /// `members` is what stands between the braces. Functions that ask for the same share a group.
    pub(super) fn add_attribute_group(&mut self, members: &str) -> u32 {
        if let Some(&id) = self.groups.get(members) {
            return id;
        }
        let id = self.symbols.attribute_group();
        self.groups.insert(members.to_owned(), id);
        self.add(Addition::Group(members.to_owned()));
        id
    }

    /// `node` gives what follows the `=`, from the node's own id.
    pub fn add_metadata(&mut self, node: impl FnOnce(u32) -> String) -> u32 {
        let id = self.symbols.metadata();
        self.add(Addition::Line(format!("!{id} = {}", node(id))));
        id
    }

    fn add(&mut self, addition: Addition) {
        self.additions.push((self.current.expect("items are added during an edit"), addition));
    }

    /// In order and disjoint.
    pub fn into_edits(mut self) -> Vec<FileEdit> {
        if self.changed.is_empty() {
            return Vec::new();
        }
        for (item, function) in mem::take(&mut self.unprinted) {
            self.print(item, &function);
        }
        let mut edits = mem::take(&mut self.edits);
        edits.extend(self.edits_of_other_items());
        edits.extend(self.edits_that_add());
        edits.sort_by_key(|edit| edit.span);
        edits
    }

    /// Follows renumbered blocks, and drops the `uselistorder`s that count a changed function's uses.
    fn edits_of_other_items(&self) -> Vec<FileEdit> {
        let Self { document, blocks, mentioned, .. } = self;
        let mut done = self.changed.clone();
        let mut edits = Vec::new();
        for item in document.items() {
            if *document.declaration(item) != Declaration::Nothing
                || !document.slice(item.span).starts_with("uselistorder")
            {
                continue;
            }
            let directive = document.parse(item);
            let mut symbols = directive.references.iter().map(|reference| reference.symbol);
            if symbols.any(|it| matches!(it, Symbol::Global(name) if mentioned.contains(&name))) {
                edits.push(Edit::new(directive.span.in_file(item.span.start), ""));
                done.insert(item);
            }
        }
        edits.extend(numbering::addresses_in_items(document, blocks, |item| !done.contains(&item)));
        splice::safe_in_file(document, edits)
    }

    fn edits_that_add(&self) -> Vec<FileEdit> {
        let (mut edits, mut lines) = (Vec::new(), Vec::new());
        for (item, addition) in &self.additions {
            match addition {
                Addition::Function(function) => {
                    let end = FileSpan::empty(placement::end_of_last_line(self.document, *item));
                    edits.push(Edit::new(
                        end,
                        self.newline.repeat(2) + &function.text(&self.blocks),
                    ));
                }
                Addition::Line(text) => lines.push(text.clone()),
                Addition::Group(members) => {
                    lines.push(items::attribute_group(self.groups[members], members));
                }
                Addition::Declaration(name) => {
                    let signature = self.declared[name].signature();
                    lines.push(signature.expect("a function has a signature").declaration(*name));
                }
            }
        }
        edits.extend(placement::additions(self.document, lines.iter().map(String::as_str)));
        edits
    }
}
