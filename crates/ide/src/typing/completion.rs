//! Completion: what may stand at the cursor, the likeliest first.

use analysis::Cfg;
use db::Document;
use edit::text::placement;
use edit::{Edit, FileEdit};
use ir::{
    Block, FileSpan, Function, GlobalKind, Name, Opcode, Predicate, RmwOperation, Span, Symbol,
    Type,
};
use parser::{Token, TokenKind};

use super::{Typed, keywords, open_levels, values};
use crate::heading::heading;
use crate::names::Scope;
use crate::reference;
use crate::text::holds_in_order;

const MAX_ITEMS: usize = 200;
const TYPES: &[&str] =
    &["i1", "i8", "i16", "i32", "i64", "ptr", "float", "double", "half", "void", "token"];
const ITEMS: &[&str] =
    &["define", "declare", "attributes", "source_filename", "target datalayout", "target triple"];

pub struct Completions {
    /// What an item replaces: the word before the cursor, with its sigil.
    pub span: FileSpan,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// Markdown.
    pub description: Option<&'static str>,
    /// Declares an intrinsic that the module lacks.
    pub declaration: Option<FileEdit>,
}

#[derive(Clone, Copy)]
pub enum CompletionKind {
    Keyword,
    Type,
    Value,
    Block,
    Function,
}

pub fn completions(document: &Document, offset: u32) -> Option<Completions> {
    let scope = Scope::at(document, offset);
    let cursor = offset - scope.start;
    let word = word_before(&scope, cursor)?;
    let typed = Typed::up_to(&scope, word.start)?;
    let mut list = List { typed: &typed, word: &scope.text[word.range()], items: Vec::new() };
    match scope.function().filter(|_| typed.is_in_body) {
        _ if list.word.starts_with('#') => list.attribute_groups(),
        Some(function) => list.in_body(function, cursor),
        None if typed.tokens.is_empty() => list.keywords(ITEMS.iter().copied()),
        // After `define`, it is the name of a new function.
        None if list.word.starts_with('@') && is_function_name(&typed) => {}
        None if list.word.starts_with('@') => list.globals(false),
        None => list.types_and_keywords(),
    }
    // What has been typed in full is never swapped for something longer.
    list.items.sort_by_key(|item| (item.text != list.word, !item.text.starts_with(list.word)));
    Some(Completions { span: word.in_file(scope.start), items: list.items })
}

fn is_function_name(typed: &Typed<'_>) -> bool {
    typed.tokens.first().is_some_and(|&first| matches!(typed.text(first), "define" | "declare"))
        && typed.tokens.iter().all(|token| token.kind != TokenKind::Global)
}

/// `None` inside a string.
fn word_before(scope: &Scope<'_>, cursor: u32) -> Option<Span> {
    let line = &scope.text[scope.line_at(cursor).start as usize..cursor as usize];
    let is_quoted = line.matches('"').count() % 2 == 1;
    let rest = match is_quoted {
        true => &line[..line.rfind('"')?],
        false => {
            line.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "-$._".contains(it))
        }
    };
    let rest = rest.strip_suffix(['%', '@', '#', '!']).or((!is_quoted).then_some(rest))?;
    Some(Span::new(cursor - (line.len() - rest.len()) as u32, cursor))
}

struct List<'a> {
    typed: &'a Typed<'a>,
    word: &'a str,
    items: Vec<Completion>,
}

impl List<'_> {
    fn in_body(&mut self, function: &Function, cursor: u32) {
        let typed = self.typed;
        let Some((opcode, tokens)) = typed.instruction() else { return self.opcodes() };
        let last = tokens.last().map(|&token| typed.text(token));
        let has =
            |is_keyword: fn(&str) -> bool| tokens.iter().any(|&it| is_keyword(typed.text(it)));
        let block = function.block_at(cursor);
        match opcode {
            _ if last == Some("label") => self.labels(function, cursor),
            Opcode::ICmp | Opcode::FCmp if !has(|it| Predicate::from_keyword(it).is_some()) => {
                for &predicate in Predicate::ALL.iter().filter(|it| it.suits(opcode)) {
                    let detail = || reference::predicate(predicate, opcode).replace('`', "");
                    self.add(predicate.keyword().into(), CompletionKind::Keyword, detail);
                }
                self.accepted_keywords();
            }
            Opcode::AtomicRmw if !has(|it| RmwOperation::from_keyword(it).is_some()) => {
                self.keywords(RmwOperation::ALL.iter().map(|it| it.keyword()));
                self.accepted_keywords();
            }
            _ => {
                let is_callee = opcode.is_call() && open_levels(tokens).len() == 1;
                match values::expected_type(typed, opcode, tokens) {
                    ty if is_callee
                        && (ty.is_some() || last == Some("void") || self.word.starts_with('@')) =>
                    {
                        self.globals(true);
                        self.intrinsics(if last == Some("void") { Some(Type::VOID) } else { ty });
                        self.values(function, block.map(|it| (it, typed.start)), Type::is_pointer);
                    }
                    None => return self.types_and_keywords(),
                    Some(ty) if opcode == Opcode::Phi => {
                        block.into_iter().for_each(|it| self.phi(function, it, ty, tokens, cursor));
                    }
                    Some(ty) => {
                        self.values(function, block.map(|it| (it, typed.start)), |it| {
                            it.matches(ty)
                        });
                        self.constants(ty);
                    }
                }
                // A value is so much likelier here that an attribute has to be begun.
                if !self.word.is_empty() {
                    self.accepted_keywords();
                }
            }
        }
    }

    fn labels(&mut self, function: &Function, cursor: u32) {
        let scope = self.typed.scope;
        let cfg = Cfg::compute(function);
        // Text after a terminator is a block with no label, and so is the rest of a branch that is
        // being typed. Such a block is meant only if a branch on another line leads to it.
        let line = scope.line_at(cursor);
        let is_meant = |block: Block| {
            let is_elsewhere = |&from: &Block| {
                function.terminator(from).is_some_and(|it| !line.touches(function[it].span.start))
            };
            !function.definition(function[block].value).is_empty()
                || cfg.predecessors(block).iter().any(is_elsewhere)
        };
        for block in function.blocks().skip(1).filter(|&block| is_meant(block)) {
            self.block(function.block_name(block));
        }
    }

    fn phi(&mut self, function: &Function, block: Block, ty: Type, tokens: &[Token], cursor: u32) {
        let scope = self.typed.scope;
        let rest: Vec<_> = scope.tokens(Span::new(cursor, scope.line_at(cursor).end)).collect();
        let label = |pair: &[Token]| {
            let is_label =
                pair[0].kind == TokenKind::Local && pair[1].kind == TokenKind::RightBracket;
            is_label.then(|| self.typed.text(pair[0]))
        };
        let cfg = Cfg::compute(function);
        let named = |&from: &Block| (function.block_name(from), from);
        let edges: Vec<_> = cfg.predecessors(block).iter().map(named).collect();
        let mut missing = edges.clone();
        for written in tokens.windows(2).chain(rest.windows(2)).filter_map(label) {
            if let Some(index) = missing.iter().position(|(name, _)| name == written) {
                missing.remove(index);
            }
        }
        missing.dedup();
        match open_levels(tokens).get(1) {
            None => missing.iter().for_each(|(name, _)| self.block(format!("[ poison, {name} ]"))),
            Some(entry) if entry.commas.is_empty() => {
                let own_label =
                    rest.split_inclusive(|it| it.kind == TokenKind::RightBracket).next();
                let own_label = own_label.and_then(|entry| entry.windows(2).find_map(label));
                let own_edge = edges.iter().find(|(name, _)| Some(&**name) == own_label);
                let sources = own_edge.map_or(&missing[..], std::slice::from_ref);
                let ends = sources.iter().map(|&(_, from)| (from, u32::MAX));
                self.values(function, ends, |it| it.matches(ty));
                self.constants(ty);
            }
            Some(_) => missing.into_iter().for_each(|(name, _)| self.block(name)),
        }
    }

    fn values(
        &mut self,
        function: &Function,
        places: impl IntoIterator<Item = (Block, u32)>,
        suits: impl Fn(Type) -> bool,
    ) {
        let (scope, places) = (self.typed.scope, places.into_iter().collect::<Vec<_>>());
        for value in values::available(function, &Cfg::compute(function), &places) {
            let ty = function.type_of(value);
            if suits(ty) && !ty.is_unknown() && !self.is_full() {
                let detail = || match function.as_inst(value) {
                    Some(inst) => scope.statement(function, inst),
                    None => format!("{ty} parameter"),
                };
                self.add(function.local(value).to_string(), CompletionKind::Value, detail);
            }
        }
    }

    fn constants(&mut self, ty: Type) {
        let own: &[_] = match () {
            _ if ty.int_bits() == Some(1) => &["true", "false"],
            _ if ty.is_pointer() => &["null"],
            _ if ty.is_aggregate() || ty.lanes().is_some() => &["zeroinitializer"],
            _ => &[],
        };
        self.keywords(own.iter().copied().chain(["poison", "undef"]));
        if ty.is_pointer() {
            self.globals(false);
        }
    }

    fn opcodes(&mut self) {
        for &opcode in Opcode::ALL {
            let Some(entry) = reference::instruction(opcode) else { continue };
            let detail = || entry.forms.first().copied().unwrap_or_default().to_owned();
            if let Some(item) = self.add(opcode.keyword().into(), CompletionKind::Keyword, detail) {
                item.description = Some(entry.description);
            }
        }
        self.keywords(["tail", "musttail"].into_iter());
    }

    fn globals(&mut self, only_callable: bool) {
        let module = self.typed.scope.document.module();
        let is_wanted = |global: &&ir::Global| {
            (!only_callable || global.kind != GlobalKind::Variable) && self.may_be(global.name)
        };
        let mut globals: Vec<_> = module.globals().filter(is_wanted).collect();
        globals.sort_by_key(|global| (global.name.as_str(), global.name.number()));
        for global in globals.into_iter().take(MAX_ITEMS) {
            let is_function = global.kind == GlobalKind::Function;
            let kind = if is_function { CompletionKind::Function } else { CompletionKind::Value };
            self.add(format!("@{}", global.name), kind, || global.value_type.to_string());
        }
    }

    fn intrinsics(&mut self, result: Option<Type>) {
        let scope = self.typed.scope;
        let (document, module) = (scope.document, scope.document.module());
        let line_end = document.line_ending();
        let end = FileSpan::empty(placement::end_of_last_line(document, scope.item));
        let is_closed = scope.text[scope.span.range()].ends_with('}');
        // Among hundreds of long names, a loose match finds mostly noise.
        let wanted = self.word.trim_start_matches('@').trim_start_matches("llvm.");
        for &intrinsic in ir::Intrinsic::ALL {
            let overload =
                reference::intrinsic::overload(intrinsic, module, result.unwrap_or(Type::UNKNOWN));
            let Some(overload) = overload else { continue };
            if !overload.name.as_str().contains(wanted)
                || document.definition(Symbol::Global(overload.name)).is_some()
            {
                continue;
            }
            let (name, detail) = (format!("@{}", overload.name), || overload.declaration.clone());
            if let Some(item) = self.add(name, CompletionKind::Function, detail) {
                let text = format!("{line_end}{line_end}{}", overload.declaration);
                item.description = Some(intrinsic.description());
                item.declaration = is_closed.then(|| Edit::new(end, text));
            }
        }
    }

    fn types_and_keywords(&mut self) {
        if self.typed.accepts("i32") {
            self.types();
        }
        self.accepted_keywords();
    }

    fn accepted_keywords(&mut self) {
        let (typed, word) = (self.typed, self.word);
        let is_last =
            |keyword| typed.tokens.last().is_some_and(|&last| typed.text(last) == keyword);
        let begun = keywords::candidates().filter(|&it| it.starts_with(word) && !is_last(it));
        self.keywords(begun.filter(|keyword| typed.accepts(keyword)));
    }

    fn types(&mut self) {
        let module = self.typed.scope.document.module();
        let mut names: Vec<_> = module.type_names().filter(|&name| self.may_be(name)).collect();
        names.sort_by_key(|name| (name.as_str(), name.number()));
        let begun = TYPES.iter().filter(|it| it.starts_with(self.word));
        let basic: Vec<_> =
            begun.filter(|&&it| it != "ptr" || !module.dialect().has_typed_pointers()).collect();
        for name in
            basic.iter().map(|it| it.to_string()).chain(names.iter().map(|it| format!("%{it}")))
        {
            self.add(name, CompletionKind::Type, String::new);
        }
    }

    fn attribute_groups(&mut self) {
        let document = self.typed.scope.document;
        for item in document.items() {
            if let Some(group @ Symbol::AttributeGroup(_)) = document.declaration(item).symbol() {
                self.add(group.to_string(), CompletionKind::Keyword, || heading(document, item));
            }
        }
    }

    fn keywords<'k>(&mut self, words: impl Iterator<Item = &'k str>) {
        words.for_each(|word| _ = self.add(word.into(), CompletionKind::Keyword, String::new));
    }

    fn block(&mut self, text: String) {
        self.add(text, CompletionKind::Block, String::new);
    }

    fn is_full(&self) -> bool {
        self.items.len() >= MAX_ITEMS
    }

    /// A quick test, before a large module's names are sorted and spelt.
    fn may_be(&self, name: Name) -> bool {
        name.number().is_some()
            || holds_in_order(name.as_str(), self.word.trim_start_matches(['%', '@', '"']))
    }

    /// Adds it if it fits what has been typed.
    fn add(
        &mut self,
        text: String,
        kind: CompletionKind,
        detail: impl FnOnce() -> String,
    ) -> Option<&mut Completion> {
        if self.is_full() || !holds_in_order(&text, self.word) {
            return None;
        }
        let detail = detail();
        self.items.push(Completion { text, kind, detail, description: None, declaration: None });
        self.items.last_mut()
    }
}
