//! Changes to what an instruction or the header says beyond its operands.

use ir::{Flags, Inst, Span};

use super::Editor;

impl Editor {
    /// Replaces a part of an instruction's text. Operands inside `span` are no longer printed.
    pub(crate) fn rewrite(&mut self, inst: Inst, span: Span, text: impl Into<String>) {
        let patches = &mut self.provenance.insts[inst].patches;
        patches.retain(|(earlier, _)| span.is_empty() || *earlier != span);
        patches.push((span, text.into()));
    }

    /// Replaces a part of the text before the function's `{`.
    pub(crate) fn rewrite_header(&mut self, span: Span, text: impl Into<String>) {
        self.provenance.header_patches.push((span, text.into()));
    }

    /// Sets the marker before `call`: `TAIL`, `MUSTTAIL`, `NOTAIL` or none.
    pub(crate) fn set_tail_marker(&mut self, call: Inst, marker: Flags) {
        let markers =
            [(Flags::MUSTTAIL, "musttail "), (Flags::NOTAIL, "notail "), (Flags::TAIL, "tail ")];
        let keyword = self[call].opcode_span;
        let before = self.text(Span::new(self[call].span.start, keyword.start)).trim_end();
        let written = markers.iter().find_map(|(_, word)| before.strip_suffix(word.trim_end()));
        let start = written.map_or(keyword.start, |rest| self[call].span.start + rest.len() as u32);
        let word = markers.iter().find(|(flag, _)| *flag == marker).map_or("", |(_, word)| word);
        self.rewrite(call, Span::new(start, keyword.end), format!("{word}call"));
        self[call].flags =
            (self[call].flags - Flags::TAIL - Flags::MUSTTAIL - Flags::NOTAIL) | marker;
    }

    /// Keeps the metadata attachments whose kind, such as `dbg`, passes the test.
    pub(crate) fn retain_attachments(&mut self, inst: Inst, keep: impl Fn(&str) -> bool) {
        let (kept, dropped): (Vec<_>, Vec<_>) =
            self.attachments(inst).iter().partition(|attachment| keep(attachment.kind.as_str()));
        self[inst].attachments = self.add_attachments(kept);
        for ir::Attachment { span, .. } in dropped {
            let before = &self.provenance.text[..span.start as usize];
            let comma = before.rfind(',').map_or(span.start, |comma| comma as u32);
            let patches = &mut self.provenance.insts[inst].patches;
            let added = format!(", {}", &self.provenance.text[span.range()]);
            if self.function[inst].span.touches(span.start) {
                patches.push((Span::new(comma, span.end), String::new()));
            } else {
                patches.retain(|(_, text)| *text != added);
            }
        }
    }

    /// Gives `inst` the attachment of one kind that `source` has, if any, in place of its own.
    pub(crate) fn copy_attachment(&mut self, inst: Inst, source: Inst, kind: &str) {
        self.retain_attachments(inst, |other| other != kind);
        let found = self.attachments(source).iter().find(|found| found.kind.as_str() == kind);
        let Some(&attachment) = found else { return };
        let text = format!(", {}", self.text(attachment.span));
        self.rewrite(inst, Span::empty(self[inst].span.end), text);
        let all: Vec<_> = self.attachments(inst).iter().copied().chain([attachment]).collect();
        self[inst].attachments = self.add_attachments(all);
    }
}
