//! What can be done at a place: the fixes of its diagnostics, passes on its function, and the
//! upgrade of its file.

use db::Document;
use diagnostics::Diagnostic;
use edit::FileEdit;
use ir::{FileSpan, Name, Releases};
use passes::upgrade;

pub struct Action<'a> {
    pub title: String,
    /// What it mends.
    pub diagnostic: Option<&'a Diagnostic>,
    pub is_preferred: bool,
    pub effect: Effect<'a>,
}

pub enum Effect<'a> {
    Edit(Vec<FileEdit>),
    /// Nothing has run yet.
    Pass {
        pass: &'a str,
        function: Name,
        uses_opt: bool,
        is_preview: bool,
    },
    /// Of the whole file, to this release. Nothing has run yet.
    Upgrade(u32),
}

/// Making the edits of a fix can take a check of its whole function.
const MOST_FIXES: usize = 100;

/// A pass, a diagnostic on which it is offered as a fix, and whether it is the preferred one.
const CURES: [(&str, &str, bool); 3] = [
    ("structurize-cfg", "unstructured-cfg", true),
    ("structurize-cfg", "undef-flow-phi", false),
    ("structurize-cfg", "constant-loop-exit", false),
];

/// The actions for `selection`. `diagnostics` cover at least the items that it touches, and
/// `pipelines` are offered for opt.
pub fn actions<'a>(
    document: &Document,
    selection: FileSpan,
    diagnostics: &'a [Diagnostic],
    pipelines: &'a [String],
) -> Vec<Action<'a>> {
    let lines = whole_lines(document, selection);
    let is_selected =
        |it: &Diagnostic| it.span.start <= selection.end && selection.start <= it.span.end;
    let mut nearby: Vec<_> = diagnostics.iter().filter(|it| is_selected(it)).collect();
    if nearby.is_empty() {
        nearby.extend(diagnostics.iter().filter(|it| is_on(lines, it)));
    }

    let mut actions = Vec::new();
    let fixes = nearby.iter().flat_map(|&it| it.fixes.iter().map(move |fix| (it, fix)));
    for (diagnostic, fix) in fixes.take(MOST_FIXES) {
        actions.extend(fix.edits(document).map(|edits| Action {
            title: fix.title.clone(),
            diagnostic: Some(diagnostic),
            is_preferred: fix.is_exact,
            effect: Effect::Edit(edits),
        }));
    }
    let item = document.item_at(selection.start);
    let is_error_here =
        |it: &Diagnostic| it.is_error() && item.span.range().contains(&(it.span.start as usize));
    if let Some(function) = function_at(document, selection.start)
        && !diagnostics.iter().any(is_error_here)
    {
        actions.extend(builtin_passes(document, selection.start, &nearby));
        let both = |pipeline: &'a String| [true, false].map(|it| run(pipeline, function, true, it));
        actions.extend(pipelines.iter().flat_map(both));
    }
    actions
}

/// The upgrade to the file's target release, or else to the newest. It is a fix for a diagnostic
/// of old IR on the selected lines. `is_asked` offers it anywhere in a file that looks old.
pub fn upgrade_action<'a>(
    document: &Document,
    selection: FileSpan,
    diagnostics: &'a [Diagnostic],
    is_asked: bool,
) -> Option<Action<'a>> {
    let release = document.module().dialect().target().unwrap_or(Releases::CURRENT);
    let lines = whole_lines(document, selection);
    let mut nearby = diagnostics.iter().filter(|it| is_on(lines, it)).take(MOST_FIXES).peekable();
    let item = document.item_at(selection.start);
    let is_old_here =
        (is_asked || nearby.peek().is_some()) && upgrade::has_old_syntax(document, item, release);
    let diagnostic = nearby.find(|it| match it.code {
        "outdated-intrinsic" => true,
        "release" | "mixed-releases" | "syntax" => is_old_here,
        _ => false,
    });
    let is_offered = diagnostic.is_some()
        || is_asked && (is_old_here || upgrade::looks_outdated(document, release));
    is_offered.then(|| Action {
        title: format!("Upgrade the file to LLVM {release}"),
        diagnostic,
        is_preferred: false,
        effect: Effect::Upgrade(release),
    })
}

/// An editor's light bulb stands for a whole line, wherever the cursor is on it.
fn whole_lines(document: &Document, selection: FileSpan) -> FileSpan {
    let [first, last] =
        [selection.start, selection.end].map(|at| document.line_span(document.line_of(at)));
    first.cover(last)
}

fn is_on(lines: FileSpan, diagnostic: &Diagnostic) -> bool {
    diagnostic.span.start < lines.end && lines.start < diagnostic.span.end
}

fn builtin_passes<'a>(
    document: &Document,
    offset: u32,
    nearby: &[&'a Diagnostic],
) -> Vec<Action<'a>> {
    let parsed = document.parse(document.item_at(offset));
    let Some(function) = parsed.function() else { return Vec::new() };
    let mut actions = Vec::new();
    for pass in passes::PASSES.iter().filter(|pass| pass.applies(document, function)) {
        let mut apply = run(pass.name, function.header.name, false, false);
        let cured =
            CURES.iter().filter(|cure| cure.0 == pass.name).find_map(|&(_, code, is_preferred)| {
                Some((*nearby.iter().find(|diagnostic| diagnostic.code == code)?, is_preferred))
            });
        if let Some((diagnostic, is_preferred)) = cured {
            (apply.diagnostic, apply.is_preferred) = (Some(diagnostic), is_preferred);
        }
        actions.extend([apply, run(pass.name, function.header.name, false, true)]);
    }
    actions
}

fn run(pass: &str, function: Name, uses_opt: bool, is_preview: bool) -> Action<'_> {
    let verb = if is_preview { "Preview" } else { "Apply" };
    Action {
        title: format!("{verb} {pass}{}", if uses_opt { " with opt" } else { "" }),
        diagnostic: None,
        is_preferred: false,
        effect: Effect::Pass { pass, function, uses_opt, is_preview },
    }
}

/// The function whose code, from `define` to `}`, is at `offset`.
pub fn function_at(document: &Document, offset: u32) -> Option<Name> {
    let item = document.item_at(offset);
    let parsed = document.parse(item);
    let function = parsed.function().filter(|_| offset - item.span.start <= parsed.span.end)?;
    Some(function.header.name)
}
