//! Changes to what an instruction or the header says beyond its operands.

use ir::{Attachment, AttachmentKind, Attribute, CallingConvention, Flags, Inst, Span};
use parser::TokenKind;

use super::Editor;

/// What may stand before `call`. Each comes before those that it ends in.
pub(in crate::ir) const TAIL_MARKERS: [(Flags, &str); 3] =
    [(Flags::MUSTTAIL, "musttail "), (Flags::NOTAIL, "notail "), (Flags::TAIL, "tail ")];

impl Editor {
    /// Replaces a part of a written instruction's text. Operands inside `span` are no longer printed.
    pub fn rewrite(&mut self, inst: Inst, span: Span, text: impl Into<String>) {
        let patches = &mut self.provenance.insts[inst].patches;
        patches.retain(|(earlier, _)| span.is_empty() || *earlier != span);
        patches.push((span, text.into()));
    }

    /// Replaces a part of the text before the function's `{`.
    pub fn rewrite_header(&mut self, span: Span, text: impl Into<String>) {
        self.provenance.header_patches.push((span, text.into()));
    }

    /// Leaves each `; preds =` comment as it is, even if it is stale. For a change that touches no
    /// edge and no number.
    pub fn keep_predecessor_comments(&mut self) {
        self.provenance.keeps_predecessor_comments = true;
    }

    /// Sets the marker before `call`: `TAIL`, `MUSTTAIL`, `NOTAIL` or none.
    pub fn set_tail_marker(&mut self, call: Inst, marker: Flags) {
        self[call].flags =
            (self[call].flags - Flags::TAIL - Flags::MUSTTAIL - Flags::NOTAIL) | marker;
        if self[call].span.is_empty() {
            return;
        }
        let keyword = self[call].opcode_span;
        let before = self.text(Span::new(self[call].span.start, keyword.start)).trim_end();
        let written =
            TAIL_MARKERS.iter().find_map(|(_, word)| before.strip_suffix(word.trim_end()));
        let start = written.map_or(keyword.start, |rest| self[call].span.start + rest.len() as u32);
        let word =
            TAIL_MARKERS.iter().find(|(flag, _)| *flag == marker).map_or("", |(_, word)| word);
        self.rewrite(call, Span::new(start, keyword.end), format!("{word}call"));
    }

    /// For a call that has the C convention.
    pub fn set_convention(&mut self, call: Inst, convention: CallingConvention) {
        self[call].convention = convention;
        if !self[call].span.is_empty() {
            self.rewrite(call, Span::empty(self[call].opcode_span.end), format!(" {convention}"));
        }
    }

    /// Keeps those of the attributes written on a call that pass the test.
    pub fn retain_attributes(&mut self, call: Inst, keep: impl Fn(&Attribute) -> bool) {
        let (kept, dropped): (Vec<_>, Vec<_>) =
            self.attributes(call).iter().partition(|it| keep(it));
        self[call].attributes = self.add_attributes(kept);
        for Attribute { span, .. } in dropped {
            let start = self.text(Span::new(0, span.start)).trim_end_matches(' ').len();
            self.rewrite(call, Span::new(start as u32, span.end), "");
        }
    }

    /// Keeps the metadata attachments that pass the test.
    pub fn retain_attachments(&mut self, inst: Inst, keep: impl Fn(&Attachment) -> bool) {
        if self.attachments(inst).iter().all(&keep) {
            return;
        }
        let (kept, dropped): (Vec<_>, Vec<_>) =
            self.attachments(inst).iter().partition(|it| keep(it));
        self[inst].attachments = self.add_attachments(kept);
        let own = self[inst].span;
        for Attachment { span, .. } in
            dropped.into_iter().filter(|it: &Attachment| it.span.end <= own.end)
        {
            let before = parser::tokens(self.text(Span::new(own.start, span.start)));
            let comma = before.filter(|token| token.kind == TokenKind::Comma).last();
            let start = comma.map_or(span.start, |comma| own.start + comma.span.start);
            self.rewrite(inst, Span::new(start, span.end), "");
        }
    }

    pub fn remove_attachment(&mut self, inst: Inst, kind: AttachmentKind) {
        self.retain_attachments(inst, |other| other.known_kind() != Some(kind));
    }

    /// Gives `inst` the attachment of one kind that `source` has, if any, in place of its own.
    pub fn copy_attachment(&mut self, inst: Inst, source: Inst, kind: AttachmentKind) {
        match self.attachments(source).iter().find(|found| found.known_kind() == Some(kind)) {
            Some(&found) => self.set_attachment(inst, found, &String::from(self.text(found.span))),
            None => self.remove_attachment(inst, kind),
        }
    }

    /// Puts `attachment`, written as `text`, last, in place of any of its kind.
    pub fn set_attachment(&mut self, inst: Inst, attachment: Attachment, text: &str) {
        self.retain_attachments(inst, |other| other.kind != attachment.kind);
        // The emitter adds those that lie beyond the instruction's own text.
        let added = Attachment { span: self.provenance.append(text), ..attachment };
        let all: Vec<_> = self.attachments(inst).iter().copied().chain([added]).collect();
        self[inst].attachments = self.add_attachments(all);
    }
}
