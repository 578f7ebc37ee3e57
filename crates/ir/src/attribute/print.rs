//! Attributes as text.

use std::fmt::{self, Display, Formatter};

use super::{Access, MemoryEffects};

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
