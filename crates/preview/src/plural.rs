//! Counts with their nouns.

/// Such as `1 use`, `3 uses` or `2 passes`.
pub fn counted(count: u64, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

pub fn bytes(count: u64) -> String {
    counted(count, "byte")
}
