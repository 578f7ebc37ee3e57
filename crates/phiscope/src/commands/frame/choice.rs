//! Which coroutines `--function` means.

use ir::Name;

/// The one with that name in the IR, or else all with that name in the source: overloads and the
/// instances of a template share one. The error suggests the nearest.
pub(super) fn choose(coroutines: &[Name], wanted: &str) -> Result<Vec<Name>, String> {
    let bare = wanted.strip_prefix('@').unwrap_or(wanted);
    let in_ir = [Name::from_spelling(bare), Name::new(&ir::escape(bare.as_bytes()))];
    if let Some(exact) = in_ir.into_iter().find(|name| coroutines.contains(name)) {
        return Ok(vec![exact]);
    }
    let spellings = coroutines.iter().map(|&name| (name, spellings(name)));
    let spellings: Vec<_> = spellings.collect();
    let named = spellings.iter().filter(|(_, spellings)| spellings.iter().any(|it| it == bare));
    let named: Vec<_> = named.map(|&(name, _)| name).collect();
    if !named.is_empty() {
        return Ok(named);
    }
    let all = spellings.iter().flat_map(|(_, spellings)| spellings);
    let nearest = all.min_by_key(|spelling| strsim::osa_distance(bare, spelling));
    let advice = nearest.map(|nearest| format!("; the nearest is `{nearest}`"));
    Err(format!("has no coroutine `{wanted}`{}", advice.unwrap_or_default()))
}

/// For `void ns::job<int>(char)`: `job`, `ns::job`, `ns::job<int>`, all of it, and its symbol.
fn spellings(symbol: Name) -> Vec<String> {
    let Some(whole) = ide::demangle(symbol) else { return vec![symbol.to_string()] };
    let (mut depth, mut plain, mut instance) = (0u32, String::new(), String::new());
    let unnamed_dropped = whole.replace("(anonymous namespace)::", "");
    // A tag such as `[abi:cxx11]` is the compiler's, not the author's.
    let mut pieces = unnamed_dropped.split("[abi:");
    let head = pieces.next().unwrap_or_default();
    let name: String =
        [head].into_iter().chain(pieces.filter_map(|it| Some(it.split_once(']')?.1))).collect();
    for character in name.chars() {
        match character {
            '(' if depth == 0 => break,
            // What came before was the type of the result.
            ' ' if depth == 0 => (plain, instance) = Default::default(),
            _ => {
                depth += u32::from(character == '<');
                plain.extend((depth == 0).then_some(character));
                instance.push(character);
                depth = depth.saturating_sub(u32::from(character == '>'));
            }
        }
    }
    let last = plain.rsplit("::").next().unwrap_or_default().to_owned();
    vec![last, plain, instance, whole, symbol.to_string()]
}

#[test]
fn a_source_name_or_a_symbol_will_do() {
    let symbols = ["_Z5namesB5cxx11i", "_Z5namesc", "_ZN2io4readIiEE4TaskT_", "plain"];
    let coroutines = symbols.map(Name::new);
    let chosen = |wanted| {
        choose(&coroutines, wanted).map(|names| Vec::from_iter(names.into_iter().map(Name::as_str)))
    };
    assert_eq!(chosen("@plain").unwrap(), ["plain"]);
    assert_eq!(chosen("names").unwrap(), symbols[..2]);
    for wanted in ["names(char)", "_Z5namesc"] {
        assert_eq!(chosen(wanted).unwrap(), ["_Z5namesc"]);
    }
    for wanted in ["read", "io::read", "io::read<int>"] {
        assert_eq!(chosen(wanted).unwrap(), [symbols[2]]);
    }
    assert_eq!(chosen("nmaes").unwrap_err(), "has no coroutine `nmaes`; the nearest is `names`");
}
