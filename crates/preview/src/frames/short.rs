//! Names and types cut down to fit a narrow column.

const WIDTH: usize = 24;

pub(super) fn name(name: &str) -> String {
    match name.char_indices().nth(WIDTH - 1) {
        Some((end, _)) if name.chars().count() > WIDTH => format!("{}…", &name[..end]),
        _ => name.to_owned(),
    }
}

/// `[2 x %"class.std::vector<int>.7"]` is `[2 x vector<…>]`.
pub(super) fn type_name(ty: &str) -> String {
    let (mut short, mut copied) = (String::new(), 0);
    for token in parser::tokens(ty) {
        if let Some(spelling) = ty[token.span].strip_prefix('%') {
            short += &ty[copied..token.span.start as usize];
            short += &struct_name(spelling.trim_matches('"'));
            copied = token.span.end as usize;
        }
    }
    name(&(short + &ty[copied..]))
}

/// Front ends write the kind and the whole path of a struct, and number those of one name.
fn struct_name(written: &str) -> String {
    let kinds = ["struct.", "class.", "union."];
    let path = kinds.iter().find_map(|kind| written.strip_prefix(kind)).unwrap_or(written);
    let path = match path.rsplit_once('.') {
        Some((stem, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => path,
    };
    let (mut outline, mut depth) = (String::new(), 0u32);
    for character in path.chars() {
        match character {
            '<' if depth == 0 => outline += "<…>",
            '<' | '>' => {}
            _ if depth == 0 => outline.push(character),
            _ => {}
        }
        depth = (depth + u32::from(character == '<')).saturating_sub(u32::from(character == '>'));
    }
    match outline.rsplit("::").next() {
        Some(last) if !last.is_empty() && last.parse::<u32>().is_err() => last.to_owned(),
        _ => format!("%{written}"),
    }
}

#[test]
fn types_lose_paths_and_arguments() {
    for (ty, short) in [
        ("i32", "i32"),
        ("%struct.Big", "Big"),
        (r#"%"class.std::__cxx11::basic_string""#, "basic_string"),
        (r#"%"struct.Generator<std::basic_string<char>>::promise_type""#, "promise_type"),
        (r#"[2 x %"class.std::vector<std::pair<a::b, c>>.7"]"#, "[2 x vector<…>]"),
        ("%7", "%7"),
        ("{ ptr, ptr, ptr, ptr, ptr, ptr, ptr }", "{ ptr, ptr, ptr, ptr, p…"),
    ] {
        assert_eq!(type_name(ty), short);
    }
}
