//! All that one run of a pass does to a document: the functions that it changed, and the items that
//! it adds under fresh names.

use std::cell::OnceCell;

use ::edit::text::placement;
use ::edit::{Edit, FileEdit};
use db::{Document, Item, ParsedItem};
use ir::{Declaration, FileSpan, Name, Symbol, Type};
use parser::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use crate::Decline;
use crate::emit::Finished;
use crate::emit::addresses::{self, BlockNumbers};

pub(crate) struct ModuleEditor<'a> {
    pub(crate) document: &'a Document,
    dialect: OnceCell<Dialect>,
    /// The function that the pass is running on.
    current: Option<Item>,
    changed: Vec<(Item, Finished)>,
    /// Each with the function that asked for it.
    additions: Vec<(Item, Addition)>,
    /// The symbols that are taken beyond the document's, in the order in which they were.
    reserved: Vec<Symbol>,
    is_reserved: FxHashSet<Symbol>,
    /// The attribute groups that were added, by their members.
    groups: FxHashMap<String, u32>,
    /// The items that define each of the document's attribute groups.
    pub(super) group_lines: OnceCell<FxHashMap<u32, Vec<Item>>>,
}

/// How the document writes what a pass adds to it.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub(crate) newline: &'static str,
    /// LLVM 12 brought `poison`. Only `ptr`, or the word itself, shows that a file is as new.
    pub(crate) has_poison: bool,
}

enum Addition {
    Function(Box<Finished>),
    Line(String),
}

type Run = fn(&mut ModuleEditor<'_>, &mut Editor) -> Result<bool, Decline>;

impl<'a> ModuleEditor<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self {
            document,
            dialect: OnceCell::new(),
            current: None,
            changed: Vec::new(),
            additions: Vec::new(),
            reserved: Vec::new(),
            is_reserved: FxHashSet::default(),
            groups: FxHashMap::default(),
            group_lines: OnceCell::new(),
        }
    }

    /// Runs a pass on one function, and keeps what it did only if it reports a change.
    pub(crate) fn edit(
        &mut self,
        item: Item,
        parsed: &ParsedItem,
        run: Run,
    ) -> Result<(), Decline> {
        let mut editor = self.open(item, parsed)?;
        self.current = Some(item);
        let (additions, reserved) = (self.additions.len(), self.reserved.len());
        let result = run(self, &mut editor);
        if matches!(result, Ok(true)) {
            self.changed.push((item, Finished::new(editor)));
        } else {
            self.additions.truncate(additions);
            self.reserved.drain(reserved..).for_each(|symbol| _ = self.is_reserved.remove(&symbol));
            self.groups.retain(|_, id| self.is_reserved.contains(&Symbol::AttributeGroup(*id)));
        }
        result.map(drop)
    }

    /// Another function of the document, to read or to inline. `None` if it has no valid body.
    pub(crate) fn editor_of(&self, name: Name) -> Option<Editor> {
        let item = self.document.definition(Symbol::Global(name))?;
        self.open(item, &self.document.parse(item)).ok()
    }

    /// Passes may rely on all that the verifier demands.
    fn open(&self, item: Item, parsed: &ParsedItem) -> Result<Editor, Decline> {
        if let Some(error) = diagnostics::first_error(self.document, item) {
            return Err(Decline::new(error.span, format!("it has an error: {}", error.message)));
        }
        let function =
            parsed.function().ok_or_else(|| Decline::new(parsed.span, "it has no body"))?;
        let text = &parsed.text[..parsed.span.end as usize];
        Ok(Editor::new(function, self.document.module(), text, self.dialect()))
    }

    fn dialect(&self) -> Dialect {
        *self.dialect.get_or_init(|| {
            let text = &*self.document.text();

            let is_poison = |token: parser::Token| {
                token.kind == TokenKind::Word && &text[token.span] == "poison"
            };
            Dialect {
                newline: self.document.line_ending(),
                has_poison: parser::pointer_style(text) == Some(ir::PointerStyle::Opaque)
                    || parser::tokens(text).any(is_poison),
            }
        })
    }

    /// `wish`, with a suffix if a global has that name.
    pub(crate) fn fresh_global(&mut self, wish: &str) -> Name {
        self.fresh_name(wish, Symbol::Global)
    }

    pub(crate) fn fresh_type(&mut self, wish: &str) -> Name {
        self.fresh_name(wish, Symbol::Type)
    }

    pub(crate) fn add_type(&mut self, name: Name, body: Type) {
        self.add(Addition::Line(format!("%{name} = type {body}")));
    }

    /// `text` is the whole definition of a variable, on one line.
    pub(crate) fn add_global(&mut self, text: impl Into<String>) {
        self.add(Addition::Line(text.into()));
    }

    /// Declares a function, unless the module has. It declines if that is with another type.
    pub(crate) fn declare(&mut self, editor: &Editor, name: Name, ty: Type) -> Result<(), Decline> {
        let signature = ty.signature().expect("a function has a function type");
        if editor.module.global(name).is_some_and(|known| !known.value_type.matches(ty)) {
            let why =
                format!("it needs `@{name}` to be a `{ty}`, and the module declares it otherwise");
            return Err(Decline::new(editor.header.name_span, why));
        }
        if self.reserve(Symbol::Global(name)) {
            self.add(Addition::Line(signature.declaration(name)));
        }
        Ok(())
    }

    /// Puts the result of [`Editor::clone_as`] after the function that the pass is running on.
    pub(crate) fn add_function(&mut self, editor: Editor) {
        self.add(Addition::Function(Box::new(Finished::new(editor))));
    }

    /// `members` is what stands between the braces. Functions that ask for the same share a group.
    pub(super) fn add_attribute_group(&mut self, members: &str) -> u32 {
        if let Some(&id) = self.groups.get(members) {
            return id;
        }
        let id = self.fresh_id(Symbol::AttributeGroup);

        self.groups.insert(members.to_owned(), id);
        self.add(Addition::Line(format!("attributes #{id} = {{ {members} }}")));
        id
    }

    /// `node` gives what follows the `=`, from the node's own id.
    pub(crate) fn add_metadata(&mut self, node: impl FnOnce(u32) -> String) -> u32 {
        let id = self.fresh_id(Symbol::Metadata);
        self.add(Addition::Line(format!("!{id} = {}", node(id))));
        id
    }

    fn add(&mut self, addition: Addition) {
        self.additions.push((self.current.expect("only a running pass adds items"), addition));
    }

    fn fresh_name(&mut self, wish: &str, symbol: fn(Name) -> Symbol) -> Name {
        let (mut name, mut suffix) = (Name::new(wish), 0);
        while !self.reserve(symbol(name)) {
            suffix += 1;
            name = Name::new(&format!("{wish}.{suffix}"));
        }
        name
    }

    /// Above all ids of its kind: a lower one may be mentioned without being defined.
    fn fresh_id(&mut self, symbol: fn(u32) -> Symbol) -> u32 {
        let id_of = |other: Symbol| match other {
            Symbol::AttributeGroup(id) | Symbol::Metadata(id) if symbol(id) == other => Some(id),
            _ => None,
        };
        let defined =
            self.document.items().filter_map(|item| self.document.declaration(item).symbol());
        let last = self.reserved.iter().rev().find_map(|&other| id_of(other));
        let mut id = last.or_else(|| defined.filter_map(id_of).max()).unwrap_or(0);
        while !self.reserve(symbol(id)) {
            id = id.wrapping_add(1);
        }
        id
    }

    /// Whether the symbol was free.
    fn reserve(&mut self, symbol: Symbol) -> bool {
        let is_free = !self.document.module().defines(symbol) && self.is_reserved.insert(symbol);
        self.reserved.extend(is_free.then_some(symbol));
        is_free
    }

    pub(crate) fn into_edits(self) -> Vec<FileEdit> {
        let mut numbers = BlockNumbers::default();
        let mut edits = Vec::new();
        self.changed.iter().for_each(|(_, function)| function.note_block_numbers(&mut numbers));
        for (item, function) in &self.changed {
            let absolute = |edit: Edit| edit.in_file(item.span.start);
            edits.extend(function.edits(&numbers).into_iter().map(absolute));
        }
        if !self.changed.is_empty() {
            self.update_other_items(&numbers, &mut edits);
            self.insert_additions(&numbers, &mut edits);
        }
        edits.sort_by_key(|edit| edit.span);
        edits
    }

    /// Follows renumbered blocks, and drops the `uselistorder`s that count a changed function's uses.
    fn update_other_items(&self, numbers: &BlockNumbers, edits: &mut Vec<FileEdit>) {
        let document = self.document;
        let changed: FxHashSet<Item> = self.changed.iter().map(|(item, _)| *item).collect();
        let mut mentioned: Option<FxHashSet<Name>> = None;
        for item in document.items().filter(|item| !changed.contains(item)) {
            let is_directive = *document.declaration(item) == Declaration::Nothing
                && document.slice(item.span).starts_with("uselistorder");
            if is_directive {
                let mentioned = mentioned.get_or_insert_with(|| {
                    self.changed.iter().flat_map(|(_, function)| function.globals()).collect()
                });
                let directive = document.parse(item);
                let mut symbols = directive.references.iter().map(|reference| reference.symbol);
                if symbols.any(
                    |symbol| matches!(symbol, Symbol::Global(name) if mentioned.contains(&name)),
                ) {
                    edits.push(Edit {
                        span: directive.span.in_file(item.span.start),
                        text: String::new(),
                    });
                    continue;
                }
            }
            if !numbers.is_empty() {
                let patches = addresses::patches(&document.slice(item.span), numbers).into_iter();
                edits.extend(
                    patches.map(|(span, text)| Edit { span: span.in_file(item.span.start), text }),
                );
            }
        }
    }

    fn insert_additions(&self, numbers: &BlockNumbers, edits: &mut Vec<FileEdit>) {
        let newline = self.dialect().newline;
        let mut lines = Vec::new();
        for (item, addition) in &self.additions {
            match addition {
                Addition::Function(function) => {
                    let text = format!("{newline}{newline}{}", function.text(numbers));
                    edits.push(Edit {
                        span: FileSpan::empty(placement::end_of_last_line(self.document, *item)),
                        text,
                    });
                }
                Addition::Line(text) => lines.push(text.as_str()),
            }
        }
        edits.extend(placement::additions(self.document, lines));
    }
}
