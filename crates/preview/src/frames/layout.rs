//! A frame's fields, as they are shown.

use ir::FileSpan;

use super::short;
use crate::plural::bytes;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameLayout {
    pub size: u64,
    pub align: u64,
    /// By offset, without padding.
    pub fields: Vec<FrameField>,
    /// Whether the fields are only the places that optimised code still touches. What lies between
    /// them is then not known to be padding.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameField {
    pub offset: u64,
    pub size: u64,
    pub kind: FieldKind,
    pub ty: String,
    /// Such as `%x`, or `resume`. Several where a slot is shared, and none where it is unknown.
    pub names: Vec<String>,
    /// The source variable, from debug information.
    pub variable: Option<String>,
    pub reason: String,
    /// Where each value in the slot is defined. Empty in IR that is already split.
    pub definitions: Vec<FileSpan>,
    /// The suspend that keeps it in the frame, where one alone does.
    pub suspend: Option<FileSpan>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FieldKind {
    /// The address of the resume or the destroy function.
    Header,
    Promise,
    Index,
    #[default]
    Value,
}

/// A field that every switch-ABI frame has.
#[derive(Clone, Copy)]
pub(super) struct OwnField {
    pub(super) name: &'static str,
    kind: FieldKind,
    reason: &'static str,
}

impl OwnField {
    pub(super) const RESUME: Self = Self {
        name: "resume",
        kind: FieldKind::Header,
        reason: "the function that resumes it; null once done",
    };
    pub(super) const DESTROY: Self =
        Self { name: "destroy", kind: FieldKind::Header, reason: "the function that destroys it" };
    pub(super) const INDEX: Self =
        Self { name: "index", kind: FieldKind::Index, reason: "the suspend at which it waits" };

    pub(super) fn describe(self, field: &mut FrameField) {
        (field.names, field.kind) = (vec![self.name.to_owned()], self.kind);
        field.reason = self.reason.to_owned();
    }
}

impl FrameLayout {
    pub fn padding(&self) -> u64 {
        self.size.saturating_sub(self.fields.iter().map(|field| field.size).sum())
    }

    /// Such as `aligned to 8, with 3 bytes of padding`.
    pub(super) fn alignment_and_padding(&self) -> String {
        let padding = match self.padding() {
            _ if self.is_partial || self.fields.is_empty() => String::new(),
            0 => ", with no padding".to_owned(),
            padding => format!(", with {} of padding", bytes(padding)),
        };
        format!("aligned to {}{padding}", self.align)
    }

    pub fn field_of(&self, name: &str) -> Option<&FrameField> {
        self.fields.iter().find(|field| field.names.iter().any(|known| known == name))
    }
}

impl FrameField {
    /// The source variable if there is one, and the names in the IR.
    pub fn label(&self) -> String {
        match (&self.variable, self.names.join(", ")) {
            (Some(variable), names) if names.is_empty() => variable.clone(),
            (Some(variable), names) => format!("{variable} ({names})"),
            (None, names) if names.is_empty() => "?".to_owned(),
            (None, names) => names,
        }
    }

    /// One short name: that in the source, or else that in the IR.
    pub fn display_name(&self) -> String {
        match (self.kind, self.variable.as_ref().or(self.names.first())) {
            (FieldKind::Promise, _) => "promise".to_owned(),
            (_, Some(name)) => short::name(name),
            (_, None) => "?".to_owned(),
        }
    }

    /// The type without namespaces and template arguments, short enough for a narrow column.
    pub fn short_type(&self) -> String {
        short::type_name(&self.ty)
    }
}
