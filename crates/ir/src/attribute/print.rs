//! Attributes as text.

use std::fmt::{self, Display, Formatter};

use super::{Access, Attribute, AttributeArgument, AttributePosition, MemoryEffects};
use crate::AttributeKind;

impl Attribute {
    /// As on a call or in a header. `None` for one whose argument is only copied from the text.
    pub fn printed(&self) -> Option<String> {
        let is_on_value = self.position != AttributePosition::Function;
        Some(match (self.kind, self.argument) {
            (AttributeKind::AllocKind, AttributeArgument::None) => return None,
            (kind, AttributeArgument::None) => kind.to_string(),
            (kind, AttributeArgument::Type(ty)) => format!("{kind}({ty})"),
            (AttributeKind::Group, AttributeArgument::Int(id)) => format!("#{id}"),
            (kind @ AttributeKind::Align, AttributeArgument::Int(bytes)) if is_on_value => {
                format!("{kind} {bytes}")
            }
            (kind @ AttributeKind::Dereferenceable, AttributeArgument::Int(bytes)) => {
                format!("{kind}({bytes})")
            }
            (_, AttributeArgument::Text { key, value }) => match (key.as_str(), value.as_str()) {
                (key, "") => format!("\"{key}\""),
                (key, value) => format!("\"{key}\"=\"{value}\""),
            },
            _ => return None,
        })
    }
}

/// The whole attribute, as LLVM prints it: `memory(read, argmem: readwrite)`.
impl Display for MemoryEffects {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let locations = [("argmem", self.argument), ("inaccessiblemem", self.inaccessible)];
        let others = locations.iter().filter(|(_, access)| *access != self.other);
        let mut parts: Vec<_> = others.map(|&(name, it)| format!("{name}: {}", word(it))).collect();
        if parts.is_empty() || !self.other.is_empty() {
            parts.insert(0, word(self.other).into());
        }
        write!(f, "memory({})", parts.join(", "))
    }
}

fn word(access: Access) -> &'static str {
    match (access.contains(Access::READ), access.contains(Access::WRITE)) {
        (false, false) => "none",
        (true, false) => "read",
        (false, true) => "write",
        (true, true) => "readwrite",
    }
}
