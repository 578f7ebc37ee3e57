//! The forms of `debug-info` that take several nodes to see. Each makes LLVM drop all of it.

use ir::{Inst, Metadata, MetadataKind, Name, Node, Opcode, Pool, Symbol, ValueKind};
use parser::Content;
use rustc_hash::FxHashMap;

use crate::verifier::DEBUG_INFO;
use crate::verifier::debug_info::{VERSION, VERSION_KEY, is_large, listed, reference, version};
use crate::{FunctionContext, ItemContext, Sink};

/// Scopes can form a cycle, which has an error of its own.
const MOST_LINKS: usize = 1000;

/// Checks that a compile unit is listed, and that the list has a version to go with it.
#[inline]
pub(crate) fn check_item(cx: &ItemContext<'_>, sink: &mut Sink) {
    match cx.parsed.content {
        Content::NamedMetadata { name, ref pool, root: Some(root) }
            if name.as_str() == "llvm.dbg.cu" && !pool.fields(root).is_empty() =>
        {
            let fault = match version(cx) {
                Some(VERSION) => return,
                Some(other) => format!("its \"{VERSION_KEY}\" is {other}, not {VERSION}"),
                None => format!(
                    "`!llvm.module.flags` lacks `!{{i32 2, !\"{VERSION_KEY}\", i32 {VERSION}}}`"
                ),
            };
            let span = parser::tokens(cx.text).find(|it| it.span.start == cx.parsed.span.start);
            let message = format!("LLVM drops all debug info of this module: {fault}");
            sink.report(DEBUG_INFO, span.map_or(cx.parsed.span, |it| it.span), message);
        }
        Content::Metadata { id, .. } => {
            if let Some((pool, node)) = cx.parsed.node()
                && pool.node(node).kind == MetadataKind::CompileUnit
                && !listed(cx, "llvm.dbg.cu").contains(&id)
            {
                let message = "`!llvm.dbg.cu` does not list this unit, so LLVM drops all debug info if it is used";
                sink.report(DEBUG_INFO, pool.node(node).span, message);
            }
        }
        _ => {}
    }
}

/// The subprograms that a location belongs to.
#[derive(Clone, Copy)]
struct Owners {
    /// That of its own scope.
    innermost: u32,
    /// That of the function into which it was inlined in the end.
    outermost: u32,
}

/// Checks that the locations and variables of a function lead to its own subprogram.
pub(super) struct Scopes<'a> {
    cx: &'a FunctionContext<'a>,
    subprogram: u32,
    /// For locations, variables and scopes. `None` where a link is missing or of a wrong kind.
    owners: FxHashMap<u32, Option<Owners>>,
    /// In a large module: the first and the last instruction that have a location.
    ends: Option<[Inst; 2]>,
    is_reported: bool,
}

impl<'a> Scopes<'a> {
    /// `None` for a function without debug info, whose locations LLVM does not check.
    pub(super) fn new(cx: &'a FunctionContext<'a>) -> Option<Self> {
        let attached = cx.function.header_attachments.iter().find(|it| it.kind == Name::DBG)?;
        let subprogram = reference(attached.node)?;
        cx.module.metadata_kind(subprogram).filter(|&kind| kind == MetadataKind::Subprogram)?;
        let ends = is_large(cx.module).then_some(()).and_then(|()| {
            let has_location =
                |&inst: &Inst| cx.function.attachments(inst).iter().any(|it| it.kind == Name::DBG);
            Some([
                cx.function.insts().find(has_location)?,
                cx.function.insts().rfind(has_location)?,
            ])
        });
        Some(Self { cx, subprogram, owners: FxHashMap::default(), ends, is_reported: false })
    }

    /// A builder that keeps its location from another function shows at one end of this one. And as
    /// LLVM numbers nodes by their first use, a location below the subprogram was used elsewhere.
    fn is_worth_following(&self, inst: Inst, location: Metadata) -> bool {
        self.ends.is_none_or(|ends| ends.contains(&inst))
            || reference(location).is_none_or(|id| id < self.subprogram)
    }

    /// One report is enough for a function, as one wrong scope is shared by many locations.
    pub(super) fn check(&mut self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        let metadata = |operand: Option<&ir::Operand>| match function.kind(operand?.value) {
            &ValueKind::Metadata(metadata) => Some((metadata, operand?.span)),
            _ => None,
        };
        let attached = || {
            function
                .attachments(inst)
                .iter()
                .find(|it| it.kind == Name::DBG)
                .map(|it| (it.node, it.span))
        };
        let (location, variable) = match function[inst].opcode {
            _ if self.is_reported => return,
            Opcode::DebugRecord => {
                (metadata(function.operands(inst).last()), metadata(function.operands(inst).get(1)))
            }
            Opcode::Call if function.is_debug(inst) => {
                (attached(), metadata(function.arguments(inst).get(1)))
            }
            _ => (attached(), None),
        };
        let location = location.filter(|&(it, _)| self.is_worth_following(inst, it));
        let Some((owners, span)) =
            location.and_then(|(it, span)| Some((self.owners(function, it, 0)?, span)))
        else {
            return;
        };
        let is_variable = |it: &(Metadata, _)| {
            reference(it.0).and_then(|id| self.cx.module.metadata_kind(id))
                == Some(MetadataKind::LocalVariable)
        };
        let variable = variable.filter(is_variable);
        let fault = if owners.outermost != self.subprogram {
            let (theirs, own, name) = (owners.outermost, self.subprogram, function.header.name);
            Some((
                span,
                format!(
                    "this location is in the subprogram `!{theirs}`, but that of `@{name}` is `!{own}`"
                ),
            ))
        } else {
            variable.and_then(|(variable, span)| {
                let (theirs, own) = (self.owners(function, variable, 0)?.innermost, owners.innermost);
                (theirs != own).then(|| (span, format!("this variable is in the subprogram `!{theirs}`, but its location is in `!{own}`")))
            })
        };
        if let Some((span, fault)) = fault {
            sink.report(DEBUG_INFO, span, format!("{fault}, so LLVM drops all debug info"));
            self.is_reported = true;
        }
    }

    fn owners(&mut self, pool: &Pool, metadata: Metadata, depth: usize) -> Option<Owners> {
        let id = match metadata {
            _ if depth > MOST_LINKS => return None,
            Metadata::Inline(node) => return self.follow(pool, node, depth),
            other => reference(other)?,
        };
        if let Some(&known) = self.owners.get(&id) {
            return known;
        }
        // A cycle finds this entry, and ends.
        self.owners.insert(id, None);
        let found = match self.cx.module.metadata_kind(id)? {
            MetadataKind::Subprogram => Some(Owners { innermost: id, outermost: id }),
            _ => {
                let item = self.cx.item.definition(Symbol::Metadata(id))?;
                item.node().and_then(|(pool, node)| self.follow(pool, node, depth))
            }
        };
        self.owners.insert(id, found);
        found
    }

    fn follow(&mut self, pool: &Pool, node: Node, depth: usize) -> Option<Owners> {
        use MetadataKind::{LexicalBlock, LexicalBlockFile, LocalVariable, Location};
        if !matches!(
            pool.node(node).kind,
            Location | LocalVariable | LexicalBlock | LexicalBlockFile
        ) {
            return None;
        }
        let own = self.owners(pool, pool.field(node, "scope")?.value, depth + 1)?;
        match pool.field(node, "inlinedAt") {
            Some(site) => Some(Owners {
                outermost: self.owners(pool, site.value, depth + 1)?.outermost,
                ..own
            }),
            None => Some(own),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    const NODES: &str = r#"
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "callee", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "caller", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DILexicalBlock(scope: !4, file: !1)
!7 = !DILocation(line: 1, scope: !6)
!8 = !DILocation(line: 2, scope: !5)
!9 = !DILocation(line: 1, scope: !6, inlinedAt: !8)
!10 = !DILocalVariable(name: "x", scope: !6)"#;
    const LISTS: &str = "\n!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}";

    #[test]
    fn a_location_leads_to_the_subprogram_of_its_function() {
        let functions = r"
define void @callee() !dbg !4 {
    #dbg_value(i32 0, !10, !DIExpression(), !7)
  fence seq_cst, !dbg !7
  ret void, !dbg !9
  ;         ^ warning[debug-info]: this location is in the subprogram `!5`, but that of `@callee` is `!4`, so LLVM drops all debug info
}
define void @caller() !dbg !5 {
    #dbg_value(i32 0, !10, !DIExpression(), !9)
    #dbg_value(i32 0, !10, !DIExpression(), !8)
    ;                 ^^^ warning: this variable is in the subprogram `!4`, but its location is in `!5`, so LLVM drops all debug info
  ret void, !dbg !8
}";
        check(&[functions, NODES, LISTS].concat());
    }

    #[test]
    fn a_large_module_is_checked_at_the_ends_of_its_functions() {
        let function = r"
define void @caller() !dbg !5 {
  fence seq_cst, !dbg !8
  ret void, !dbg !7
  ;         ^ warning: this location is in the subprogram `!4`, but that of `@caller` is `!5`, so LLVM drops all debug info
}
!5000 = !{}";
        check(&[function, NODES, LISTS].concat());
    }

    #[test]
    fn a_unit_needs_its_list_and_the_list_a_version() {
        let unversioned = r#"
!llvm.dbg.cu = !{!0}
;^^^^^^^^^^^ warning: LLVM drops all debug info of this module: `!llvm.module.flags` lacks `!{i32 2, !"Debug Info Version", i32 3}`"#;
        check(&[NODES, unversioned].concat());
        let unlisted = r"
!11 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
;              ^ warning: `!llvm.dbg.cu` does not list this unit, so LLVM drops all debug info if it is used";
        check(&[NODES, LISTS, unlisted].concat());
    }
}
