//! A module as opt printed it, brought back to the document's own numbers.
//!
//! opt renumbers metadata and attribute groups. The anchor, a named node that lists each node of
//! the input, comes out renumbered as well, and so tells which is which.

use std::borrow::Cow;

use ir::{Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{self, number_after};

pub(super) const ANCHOR: &str = "!phiscope.anchor";
/// Holds the address of each global, so that no pass deletes one or changes its interface.
pub(super) const KEEPER: &str = "@phiscope.keep";
/// Names a numbered global or type while opt has it, since opt would renumber it.
pub(super) const NUMBERED: &str = "phiscope.numbered.";
pub(super) const UNNAMED: &str = "unnamed.";
/// Ids from here on stand for nodes and groups that the document does not have yet.
pub(super) const FIRST_PROVISIONAL: u32 = 1 << 30;

/// The items of a module that define a symbol, without comments between them.
pub(super) struct Listing {
    items: Vec<(Symbol, String)>,
    index: FxHashMap<Symbol, usize>,
}

/// The ids that the listings of one input share.
#[derive(Clone, Default)]
pub(super) struct Numbering {
    /// The document's nodes, in the order of the anchor.
    pub(super) anchored: Vec<u32>,
    /// Attribute groups by [`group_key`], and new nodes by their text.
    pub(super) by_content: FxHashMap<String, u32>,
    /// No global of the document is called `unnamed.N` with this N or a higher one.
    pub(super) first_unnamed: u32,
    pub(super) provisional: u32,
}

impl Listing {
    pub(super) fn new(module: &str, numbering: &mut Numbering) -> Self {
        let items = split(module);
        let nodes = numbering.trace_nodes(&items);
        let twins = numbering.twins(&items, &nodes);
        let groups: FxHashMap<_, _> = (items.iter())
            .filter_map(|&(symbol, text)| match symbol {
                Symbol::AttributeGroup(id) => Some((id, numbering.id_for(group_key(text)))),
                _ => None,
            })
            .collect();
        let restore = |token: &str| {
            if let Some(id) = number_after('!', token) {
                return Some(format!("!{}", nodes.get(&id)?));
            }
            if let Some(id) = number_after('#', token) {
                return Some(format!("#{}", groups.get(&id)?));
            }
            // A global that the pass made without a name gets one: numbers must come in order.
            if let Some(number) = number_after('@', token) {
                return Some(format!(
                    "@{UNNAMED}{}",
                    numbering.first_unnamed.saturating_add(number)
                ));
            }
            restore_numbered(token)
        };
        let items = items.iter().filter(|(_, text)| !is_scaffolding(text));
        let twins = twins
            .iter()
            .map(|(id, content)| format!("!{id} = {}", tokens::rewrite(content, restore)));
        Self::of(items.map(|(_, text)| tokens::rewrite(text, restore)).chain(twins))
    }

    fn of(items: impl Iterator<Item = String>) -> Self {
        let items: Vec<_> = items.filter_map(|text| Some((defined_symbol(&text)?, text))).collect();
        let index = items.iter().enumerate().map(|(index, item)| (item.0, index)).collect();
        Self { items, index }
    }

    pub(super) fn renamed(&self, names: &FxHashMap<Symbol, Symbol>) -> Self {
        Self::of(self.items().map(|(_, text)| rename(text, names)))
    }

    pub(super) fn get(&self, symbol: Symbol) -> Option<&str> {
        self.index.get(&symbol).map(|&index| &*self.items[index].1)
    }

    pub(super) fn items(&self) -> impl Iterator<Item = (Symbol, &str)> {
        self.items.iter().map(|(symbol, text)| (*symbol, &**text))
    }
}

pub(super) fn rename(text: &str, names: &FxHashMap<Symbol, Symbol>) -> String {
    tokens::rewrite(text, |word| Some(names.get(&symbol(word)?)?.to_string()))
}

impl Numbering {
    pub(super) fn renamed(&self, names: &FxHashMap<Symbol, Symbol>) -> Self {
        let entry = |(content, &id): (&String, &u32)| {
            let id =
                match names.get(&Symbol::Metadata(id)).or(names.get(&Symbol::AttributeGroup(id))) {
                    Some(&(Symbol::Metadata(id) | Symbol::AttributeGroup(id))) => id,
                    _ => id,
                };
            (rename(content, names), id)
        };
        Self { by_content: self.by_content.iter().map(entry).collect(), ..self.clone() }
    }

    fn fresh(&mut self) -> u32 {
        self.provisional += 1;
        FIRST_PROVISIONAL + self.provisional
    }

    fn id_for(&mut self, content: String) -> u32 {
        let fresh = self.fresh();
        *self.by_content.entry(content).or_insert(fresh)
    }

    /// opt prints equal nodes of the document once. These are the others, with their content.
    fn twins<'a>(
        &self,
        items: &[(Symbol, &'a str)],
        ids: &FxHashMap<u32, u32>,
    ) -> Vec<(u32, &'a str)> {
        let contents: FxHashMap<_, _> = items.iter().copied().collect();
        let twin = |(printed, own): (u32, u32)| {
            let text = contents.get(&Symbol::Metadata(printed)).filter(|_| ids[&printed] != own)?;
            Some((own, text.split_once(" = ")?.1))
        };
        self.anchored_pairs(items).filter_map(twin).collect()
    }

    /// The printed id of each node of the document, with its own.
    fn anchored_pairs(&self, items: &[(Symbol, &str)]) -> impl Iterator<Item = (u32, u32)> {
        let anchor = items.iter().find(|(_, text)| text.starts_with(ANCHOR));
        let printed = anchor.map(|(_, text)| elements(text)).unwrap_or_default();
        printed.into_iter().zip(&self.anchored).filter_map(|(printed, &own)| Some((printed?, own)))
    }

    /// Our id for each printed one. Nodes outside the anchor are new, or were written inline; equal
    /// ones get equal ids in every listing, so that they do not look like a change.
    fn trace_nodes(&mut self, items: &[(Symbol, &str)]) -> FxHashMap<u32, u32> {
        let mut ids = FxHashMap::default();
        for (printed, own) in self.anchored_pairs(items) {
            ids.entry(printed).or_insert(own);
        }
        let unknown = items.iter().filter_map(|&(symbol, text)| match symbol {
            Symbol::Metadata(id) if !ids.contains_key(&id) => Some((id, text.split_once(" = ")?.1)),
            _ => None,
        });
        let unknown: Vec<_> = unknown.collect();
        let contents: FxHashMap<_, _> = unknown.iter().copied().collect();
        let mut opened = FxHashSet::default();
        let mut pending: Vec<_> = unknown.iter().rev().map(|&(id, _)| (id, false)).collect();
        while let Some((id, operands_done)) = pending.pop() {
            let Some(&content) = contents.get(&id) else { continue };
            let operands = tokens::words(content).filter_map(|word| number_after('!', word));
            if operands_done {
                // A node in a cycle has an operand without an id, and counts as distinct.
                let is_unique = content.starts_with("distinct") || { operands }
                    .any(|it| !ids.contains_key(&it));
                let own = |word: &str| Some(format!("!{}", ids.get(&number_after('!', word)?)?));
                let own = if is_unique {
                    self.fresh()
                } else {
                    self.id_for(tokens::rewrite(content, own))
                };
                ids.insert(id, own);
            } else if opened.insert(id) {
                pending.push((id, true));
                pending.extend(operands.map(|operand| (operand, false)));
            }
        }
        ids
    }
}

/// The id of each element of a named node. A `!DIExpression` is printed in place, and has none.
fn elements(named_node: &str) -> Vec<Option<u32>> {
    let mut depth = 0;
    let words = tokens::words(named_node).skip_while(|&word| word != "{").skip(1);
    let element = |word: &str| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        (depth == 0 && word.starts_with('!')).then(|| number_after('!', word))
    };
    words.filter_map(element).collect()
}

/// What an attribute group holds, whatever its number, order and spacing.
pub(super) fn group_key(definition: &str) -> String {
    let mut members: Vec<String> = Vec::new();
    let (mut depth, mut is_value) = (0, false);
    for word in tokens::words(definition).skip(4).filter(|&word| word != "}") {
        depth += i32::from(word == "(");
        match members.last_mut() {
            Some(last) if depth > 0 || is_value || word == "=" => last.push_str(word),
            _ => members.push(word.into()),
        }
        depth -= i32::from(word == ")");
        is_value = word == "=";
    }
    members.sort_unstable();
    members.join(" ")
}

/// opt's `output` as it would be had the input had no anchor, but for nodes that nothing uses.
pub(crate) fn without_anchor(output: &str) -> Cow<'_, str> {
    let Some((above, rest)) = output.rsplit_once(&format!("\n{ANCHOR} = ")) else {
        return output.into();
    };
    format!("{above}\n{}", rest.split_once('\n').map_or("", |(_, below)| below)).into()
}

fn is_scaffolding(item: &str) -> bool {
    item.starts_with(ANCHOR) || item.starts_with(KEEPER)
}

pub(crate) fn restore_numbered(token: &str) -> Option<String> {
    let (sigil, rest) =
        token.split_once(NUMBERED).filter(|(sigil, _)| ["@", "%"].contains(sigil))?;
    Some(format!("{sigil}{}{rest}", if rest.parse::<u32>().is_ok() { "" } else { "from." }))
}

/// opt prints one item to a line, but for a function's body.
pub(super) fn split(module: &str) -> Vec<(Symbol, &str)> {
    let mut items = Vec::new();
    let mut rest = module;
    while !rest.is_empty() {
        let end = match rest.starts_with("define ") {
            true => rest.find("\n}").map(|end| end + 2),
            false => rest.find('\n'),
        };
        let (item, tail) = rest.split_at(end.unwrap_or(rest.len()));
        items.extend(defined_symbol(item).map(|symbol| (symbol, item)));
        rest = tail.trim_start_matches('\n');
    }
    items
}

fn defined_symbol(item: &str) -> Option<Symbol> {
    let mut words = tokens::words(item);
    symbol(match words.next()? {
        "define" | "declare" => words.find(|word| word.starts_with('@'))?,
        "attributes" => words.next()?,
        first => first,
    })
}

/// What a token names if it names something of the module. `%a` and `!a` need not.
pub(crate) fn symbol(token: &str) -> Option<Symbol> {
    let spelling = token.get(1..).filter(|spelling| !spelling.is_empty())?;
    let name = || Name::from_spelling(spelling);
    Some(match token.as_bytes()[0] {
        b'@' => Symbol::Global(name()),
        b'%' => Symbol::Type(name()),
        b'$' => Symbol::Comdat(name()),
        b'#' => Symbol::AttributeGroup(spelling.parse().ok()?),
        b'!' if spelling.starts_with('"') => return None,
        b'!' => spelling.parse().map_or_else(|_| Symbol::NamedMetadata(name()), Symbol::Metadata),
        _ => return None,
    })
}
