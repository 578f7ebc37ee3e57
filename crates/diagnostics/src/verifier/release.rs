//! What only some releases reject.
//!
//! A check that not every release has marks its finding with [`Diagnostic::since`] or the like.
//! The finding becomes an error once it is known that each release which can read the rest of the
//! file rejects it, and is dropped otherwise.

use db::Document;
use edit::Edit;
use ir::{
    AttributeKind, AttributeMeaning, Dialect, Feature, FileSpan, PointerStyle, Releases, Span,
};
use parser::TokenKind;

use crate::{Diagnostic, Fix, ItemContext, Severity, Sink, fixes};

rule! {
    /// The [target release](#a-target-release) does not read this, though others do. The message
    /// says which, and what to write instead. A release is taken with its default options, so
    /// `ptr` is an error for LLVM 14.
    ///
    /// ```llvm
    /// ; phiscope: llvm(15)
    /// declare i32 @square(i32) memory(none)
    /// ```
    pub(crate) const RELEASE = error("release");

    /// There is no [target release](#a-target-release), and no one release reads both of these.
    /// That happens when IR is pasted together from different sources.
    ///
    /// ```llvm
    /// @count = global i32 0
    /// @is_null = global i1 icmp eq (ptr @count, ptr null)
    /// declare void @keep(ptr captures(none))
    /// ```
    pub(crate) const MIXED_RELEASES = error("mixed-releases");
}

impl<S> Diagnostic<S> {
    pub(crate) fn rejected_by(&mut self, releases: Releases) -> &mut Self {
        self.rejected_by = Some(releases).filter(|it| !it.includes(Releases::ALL));
        self
    }

    pub(crate) fn since(&mut self, first: u32) -> &mut Self {
        self.rejected_by(Releases { first, ..Releases::ALL })
    }

    pub(crate) fn until(&mut self, last: u32) -> &mut Self {
        self.rejected_by(Releases { last, ..Releases::ALL })
    }
}

/// For the findings on a call of `llvm.dbg.*`. Later releases make a record of it, or drop it,
/// before they verify anything.
pub(super) fn limit_to_debug_intrinsics(cx: &ItemContext<'_>, found: &mut [Diagnostic<Span>]) {
    let last = if super::debug_info::is_kept(cx) { 20 } else { 18 };
    let calling = Releases { last, ..Releases::ALL };
    for diagnostic in found.iter_mut().filter(|it| it.severity == Severity::Error) {
        diagnostic
            .rejected_by(diagnostic.rejected_by.unwrap_or(Releases::ALL).intersection(calling));
    }
}

pub(crate) fn check(cx: &ItemContext<'_>, sink: &mut Sink) {
    let Some(target) = cx.module.dialect().target() else { return };
    let mut has_renumbering = false;
    for &(feature, span) in &cx.parsed.features {
        let diagnostic = sink.report(
            RELEASE,
            span,
            not_in(target, feature, feature.releases(), feature.instead()),
        );
        diagnostic.fixes.extend(replacement(cx, feature, span));
        if let Some(function) = cx.parsed.function()
            && feature == Feature::NumberingGap
            && !std::mem::replace(&mut has_renumbering, true)
        {
            diagnostic.fix(fixes::renumbering::renumber(function, span));
        }
    }
}

pub(super) fn not_in(
    target: u32,
    what: impl std::fmt::Display,
    releases: Releases,
    instead: &str,
) -> String {
    let link = if instead.is_empty() { "" } else { ": " };
    format!("LLVM {target} does not read {what}, which is for {releases}{link}{instead}")
}

fn replacement(cx: &ItemContext<'_>, feature: Feature, span: Span) -> Option<Fix> {
    let old = &cx.text[span];
    let new = match (feature, old) {
        (Feature::Poison, _) => "undef",
        (Feature::NoDeduplicate, _) => "noduplicates",
        (Feature::NoDuplicates, _) => "nodeduplicate",
        (Feature::SingleThread, _) => "syncscope(\"singlethread\")",
        (Feature::UnwindTableKind, _) => "uwtable",
        (Feature::TypedSRet, _) => "sret",
        (Feature::TypedInAlloca, _) => "inalloca",
        (Feature::Attribute(_), "captures(none)") => "nocapture",
        (Feature::Attribute(_), "memory(none)") => "readnone",
        (Feature::Attribute(_), "memory(read)") => "readonly",
        (Feature::Attribute(_), "memory(write)") => "writeonly",
        (Feature::Attribute(_), "memory(argmem: read)") => "argmemonly readonly",
        (Feature::Attribute(_), "memory(argmem: write)") => "argmemonly writeonly",
        (Feature::Attribute(_), "memory(argmem: readwrite)") => "argmemonly",
        (Feature::Attribute(_), "memory(inaccessiblemem: readwrite)") => "inaccessiblememonly",
        (Feature::Attribute(AttributeKind::PresplitCoroutine), _) => "\"coroutine.presplit\"=\"0\"",
        (Feature::UntypedByVal | Feature::UntypedInAlloca, _) => {
            let typed = format!("{old}({})", pointee_at(cx, span)?);
            return Some(Fix::exact(format!("Change to `{typed}`"), vec![Edit::new(span, typed)]));
        }
        _ => return removal(cx, feature, span),
    };
    Some(Fix::exact(format!("Change to `{new}`"), vec![Edit::new(span, new)]))
}

/// Of what only tells the optimiser or a debugger more.
fn removal(cx: &ItemContext<'_>, feature: Feature, span: Span) -> Option<Fix> {
    let before = cx.text[..span.start as usize].trim_end_matches([' ', '\t']);
    let before = match feature {
        Feature::Attribute(kind) => {
            use AttributeMeaning::{Hint, Poison, Promise};
            let target = cx.module.dialect().likely_release();
            // A group cannot be empty, so one member that stays is needed.
            let is_emptied = matches!(&cx.parsed.content, parser::Content::AttributeGroup(_, members)
                if members.iter().all(|it| !it.kind.releases().contains(target)));
            (matches!(kind.meaning(), Hint | Poison | Promise) && !is_emptied).then_some(before)?
        }
        Feature::Flag(_, flag) if flag != ir::Flags::ELEMENTWISE => before,
        Feature::InRangeIndex | Feature::InRangeOffsets => before,
        Feature::Field(..) => before.strip_suffix(',')?,
        _ => return None,
    };
    let edit = Edit::new(Span::new(before.len() as u32, span.end), "");
    let fix = Fix::exact(format!("Remove `{}`", &cx.text[span]), vec![edit]);
    Some(fix.exact_if(!matches!(feature, Feature::Field(..))))
}

/// What the parameter or argument that has the attribute at `span` points to.
fn pointee_at(cx: &ItemContext<'_>, span: Span) -> Option<ir::Type> {
    let parser::Content::Function(function) = &cx.parsed.content else { return None };
    let index_in = |list: &[ir::Attribute]| match list.iter().find(|it| it.span == span)?.position {
        ir::AttributePosition::Parameter(index) => Some(index as usize),
        ir::AttributePosition::Function | ir::AttributePosition::Return => None,
    };
    match function.inst_at(span.start) {
        Some(call) => function.arguments(call).get(index_in(function.attributes(call))?)?.ty,
        None => {
            *function.header.signature()?.parameters.get(index_in(&function.header.attributes)?)?
        }
    }
    .pointee()
}

/// Decides the findings of one item as far as the dialect tells, so that passes and fixes see them.
pub(crate) fn decide_in_item<S>(dialect: Dialect, found: &mut Vec<Diagnostic<S>>) {
    found.retain_mut(|diagnostic| {
        let Some(rejecting) = diagnostic.rejected_by else { return true };
        if rejecting.includes(dialect.releases()) {
            confirm(diagnostic, dialect.target());
        }
        !rejecting.intersection(dialect.releases()).is_empty()
    });
}

fn confirm<S>(diagnostic: &mut Diagnostic<S>, target: Option<u32>) {
    let Some(rejecting) = diagnostic.rejected_by.take() else { return };
    if diagnostic.code != RELEASE.code && !rejecting.includes(Releases::TARGETS) {
        diagnostic.message += &format!(" (in {rejecting})");
    } else if diagnostic.code == RELEASE.code && target.is_none() {
        diagnostic.code = MIXED_RELEASES.code;
    }
}

/// The features of a file that rule out the most releases, from below and from above.
#[derive(Default)]
pub(crate) struct Evidence {
    newest: Option<(Feature, FileSpan)>,
    oldest: Option<(Feature, FileSpan)>,
    /// From the first release that has `newest` to the last that has `oldest`.
    readers: Option<Releases>,
}

impl Evidence {
    pub(crate) fn add(&mut self, feature: Feature, span: FileSpan) {
        let (known, releases) = (self.readers(), feature.releases());
        if releases.first > known.first {
            self.newest = Some((feature, span));
        }
        if releases.last < known.last {
            self.oldest = Some((feature, span));
        }
        self.readers = Some(known.intersection(releases));
    }

    pub(crate) fn readers(&self) -> Releases {
        self.readers.unwrap_or(Releases::ALL)
    }

    /// Decides what is left in `all`, and adds a clash between features.
    pub(crate) fn decide(mut self, document: &Document, all: &mut Vec<Diagnostic>) {
        let dialect = document.module().dialect();
        all.extend(check_comment(document));
        all.extend(super::across_items::check(document));
        let is_open = all.iter().any(|it| it.rejected_by.is_some());
        if dialect.target().is_some() || !is_open && self.oldest.is_none() {
            return;
        }
        // A test of LLVM 14 that asks for opaque pointers gets them.
        if dialect.pointers == Some(PointerStyle::Opaque)
            && !document.head().contains("-opaque-pointers")
        {
            self.add(Feature::OpaquePointers, first_opaque_pointer(document).unwrap_or_default());
        }
        let mut readers = self.readers();
        if let (true, Some(old), Some(new)) = (readers.is_empty(), self.oldest, self.newest) {
            let message = format!(
                "{} is for {}, but {} is for {}",
                old.0,
                old.0.releases(),
                new.0,
                new.0.releases()
            );
            all.push_mut(Diagnostic::new(MIXED_RELEASES, old.1, message))
                .related(new.1, needs(new.0));
        }
        // Nothing is known of how the older ones differ, so only their own syntax counts for them.
        readers = Some(readers.intersection(Releases::TARGETS))
            .filter(|it| !it.is_empty())
            .unwrap_or(readers);
        all.retain_mut(|diagnostic| {
            let Some(rejecting) = diagnostic.rejected_by else { return true };
            if readers.is_empty() || !rejecting.includes(readers) {
                return false;
            }
            let is_too_new = rejecting.first > Releases::TARGETS.first;
            let is_too_old = rejecting.last < Releases::NEWEST;
            for (feature, span) in
                [self.newest.filter(|_| is_too_new), self.oldest.filter(|_| is_too_old)]
                    .into_iter()
                    .flatten()
            {
                diagnostic.related(span, needs(feature));
            }
            confirm(diagnostic, None);
            true
        });
    }
}

fn needs(feature: Feature) -> String {
    format!("{feature} needs {}", feature.releases())
}

fn first_opaque_pointer(document: &Document) -> Option<FileSpan> {
    document.items().find_map(|item| {
        let text = document.slice(item.span);
        let mut words = parser::tokens(&text).filter(|token| token.kind == TokenKind::Word);
        Some(words.find(|token| &text[token.span] == "ptr")?.span.in_file(item.span.start))
    })
}

fn check_comment(document: &Document) -> Option<Diagnostic> {
    let span = document.target_comment()?;
    let fault = Releases::parse_target(document.slice(span).trim()).err()?;
    let mut diagnostic =
        Diagnostic::new(RELEASE, span, format!("this comment is ignored: {fault}"));
    diagnostic.severity(Severity::Warning);
    Some(diagnostic)
}
