//! C++ and Rust symbol names as their authors wrote them.

use std::fmt;

use ir::Name;

/// Substitutions let a short mangled name expand exponentially.
const MAX_LENGTH: usize = 4096;

pub fn demangle(symbol: Name) -> Option<String> {
    // A leading \01 only tells LLVM to leave the name alone.
    let symbol = symbol.as_str().trim_start_matches(r"\01");
    let is_mangled = ["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix));
    if !is_mangled {
        return None;
    }
    let mut name = Bounded(String::new());
    // Rust's older scheme is a subset of C++'s, so it goes first. A C++ variable fits it too.
    let written = match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => fmt::write(&mut name, format_args!("{rust:#}")),
        Err(_) => {
            let cpp = cpp_demangle::Symbol::new(symbol).ok()?;
            cpp.structured_demangle(&mut name, &cpp_demangle::DemangleOptions::new())
        }
    };
    match written {
        Ok(()) => Some(name.0),
        Err(fmt::Error) => (name.0.len() >= MAX_LENGTH).then(|| name.0 + "…"),
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.0.len() >= MAX_LENGTH {
            return Err(fmt::Error);
        }
        self.0.push_str(piece);
        Ok(())
    }
}

#[test]
fn demangles_cpp_and_rust_only() {
    let check = |symbol, expected: Option<&str>| {
        assert_eq!(demangle(Name::new(symbol)).as_deref(), expected);
    };
    check("_ZN3geo4areaEdd", Some("geo::area(double, double)"));
    check(r"\01__ZN3geo4areaEdd", Some("geo::area(double, double)"));
    check("_Z4taskv.resume", Some("task() [clone .resume]"));
    check("_ZN4core3fmt5write17h0123456789abcdefE", Some("core::fmt::write"));
    check("_RNvCs1234_4demo4main", Some("demo::main"));
    check("main", None);
    check("i", None);
    check("_Zebra", None);
}
