//! Names and numbers that nothing has yet. Nor does anything mention them: a new definition must
//! not take over a dangling reference, such as a `#0` that LLVM reads as no attributes.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use db::Document;
use ir::{Function, Name, Symbol};
use parser::TokenKind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Hands out names for the values and blocks of one function. Names are without `%` and quotes;
/// [`ir::LocalName`] prints them.
#[derive(Default)]
pub struct FreshLocals {
    /// The hashes of the names. Should two be equal, a name gets a suffix that it does not need.
    taken: FxHashSet<u64>,
    /// The last suffix that each wish was given, so that many equal wishes take linear time.
    suffixes: FxHashMap<u64, u32>,
}

impl FreshLocals {
    /// Avoids every name that the function defines or uses.
    pub fn new(function: &Function) -> Self {
        let names = function.values().filter_map(|value| function.text_name(value));
        Self { taken: names.map(hash).collect(), ..Self::default() }
    }

    /// Takes `name`, and says whether it was free.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(hash(name))
    }

    /// `wish`, with a number after it if it is taken.
    pub fn name(&mut self, wish: &str) -> String {
        let suffix = self.suffixes.entry(hash(wish)).or_default();
        let dot = if wish.ends_with(|last: char| last.is_ascii_digit()) { "." } else { "" };
        let mut name = wish.to_owned();
        while !self.taken.insert(hash(&name)) {
            *suffix += 1;
            name = format!("{wish}{dot}{suffix}");
        }
        name
    }
}

fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name)
}

/// Hands out the names and numbers of new items in one module.
pub struct FreshSymbols<'a> {
    document: &'a Document,
    mentions: OnceCell<Mentions>,
    /// In the order in which they were taken.
    reserved: Vec<Symbol>,
    is_reserved: FxHashSet<Symbol>,
}

#[derive(Default)]
struct Mentions {
    undefined: FxHashSet<Symbol>,
    highest_group: Option<u32>,
    highest_node: Option<u32>,
}

impl<'a> FreshSymbols<'a> {
    /// The document's text is read once, when the first fresh symbol is asked for.
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            mentions: OnceCell::new(),
            reserved: Vec::new(),
            is_reserved: FxHashSet::default(),
        }
    }

    /// Takes `symbol`, and says whether it had no definition. It may have mentions.
    pub fn reserve(&mut self, symbol: Symbol) -> bool {
        let is_free = !self.document.module().defines(symbol) && self.is_reserved.insert(symbol);
        self.reserved.extend(is_free.then_some(symbol));
        is_free
    }

    /// `wish`, with `.1` or the like after it if it is taken.
    pub fn global(&mut self, wish: &str) -> Name {
        self.name(wish, Symbol::Global)
    }

    pub fn type_name(&mut self, wish: &str) -> Name {
        self.name(wish, Symbol::Type)
    }

    pub fn attribute_group(&mut self) -> u32 {
        self.number(self.mentions().highest_group, Symbol::AttributeGroup)
    }

    pub fn metadata(&mut self) -> u32 {
        self.number(self.mentions().highest_node, Symbol::Metadata)
    }

    /// How many symbols were taken, for [`Self::release_after`].
    pub fn count(&self) -> usize {
        self.reserved.len()
    }

    /// Gives back all but the first `count` symbols that were taken.
    pub fn release_after(&mut self, count: usize) {
        self.reserved.drain(count..).for_each(|symbol| _ = self.is_reserved.remove(&symbol));
    }

    fn name(&mut self, wish: &str, symbol: fn(Name) -> Symbol) -> Name {
        let (mut name, mut suffix) = (Name::new(wish), 0);
        while !self.take(symbol(name)) {
            suffix += 1;
            name = Name::new(&format!("{wish}.{suffix}"));
        }
        name
    }

    /// Numbers rise from the highest, so that new items are in order at the end of their kind.
    fn number(&mut self, highest: Option<u32>, symbol: fn(u32) -> Symbol) -> u32 {
        let last = self.reserved.iter().rev().find_map(|&other| match other {
            Symbol::AttributeGroup(number) | Symbol::Metadata(number) => {
                (symbol(number) == other).then_some(number)
            }
            _ => None,
        });
        let mut number = last.or(highest).unwrap_or(0);
        while !self.take(symbol(number)) {
            number = number.wrapping_add(1);
        }
        number
    }

    fn take(&mut self, symbol: Symbol) -> bool {
        !self.mentions().undefined.contains(&symbol) && self.reserve(symbol)
    }

    fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::find(self.document))
    }
}

impl Mentions {
    /// By tokens, since the parser does not note what a broken statement mentions.
    fn find(document: &Document) -> Self {
        let mut found = Self::default();
        for item in document.items() {
            let text = &*document.slice(item.span);
            for token in parser::tokens(text) {
                let spelling = || &text[token.span][1..];
                let number = |highest: &mut Option<u32>| {
                    let number = spelling().trim_start().parse().ok();
                    *highest = number.max(*highest);
                    number
                };
                let symbol = match token.kind {
                    TokenKind::Global => Some(Symbol::Global(Name::from_spelling(spelling()))),
                    TokenKind::AttributeGroup => {
                        number(&mut found.highest_group).map(Symbol::AttributeGroup)
                    }
                    TokenKind::MetadataId => number(&mut found.highest_node).map(Symbol::Metadata),
                    _ => None,
                };
                found.undefined.extend(symbol.filter(|&it| !document.module().defines(it)));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_fresh_takes_over_a_dangling_reference() {
        let text =
            "declare void @f() #0\ndefine void @g() {\n  oops @f.1 #7, !x !9 ; #50\n}\n!3 = !{}";
        let document = Document::new(text.into());
        let mut fresh = FreshSymbols::new(&document);
        assert_eq!(
            [fresh.attribute_group(), fresh.metadata(), fresh.attribute_group()],
            [8, 10, 9]
        );
        assert_eq!([fresh.global("f"), fresh.global("f")].map(Name::as_str), ["f.2", "f.3"]);
        fresh.release_after(1);
        assert_eq!((fresh.attribute_group(), fresh.global("f").as_str()), (9, "f.2"));
    }

    #[test]
    fn after_the_highest_number_come_the_free_ones() {
        let document = Document::new("declare void @f() #4294967295 #0".into());
        assert_eq!(FreshSymbols::new(&document).attribute_group(), 1);
        assert_eq!(FreshSymbols::new(&Document::new(String::new())).metadata(), 0);
    }

    #[test]
    fn a_local_avoids_what_is_defined_or_used() {
        let document = Document::new("define i8 @f(i8 %a, i8 %x1) {\n  ret i8 %a1\n}".into());
        let parsed = document.parse(document.item_at(0));
        let mut fresh = FreshLocals::new(parsed.function().unwrap());
        assert_eq!(["a", "a", "x1", "b"].map(|wish| fresh.name(wish)), ["a2", "a3", "x1.1", "b"]);
    }
}
