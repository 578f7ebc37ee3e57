//! Prints the random programs of a range of seeds, to look into a failure of a property test:
//! `cargo run -p test-support --example generate -- coroutine 7 8`.

use test_support::{pointer_programs, random_cfg, random_coroutine};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kind, first, end] = &arguments[..] else { panic!("usage: generate KIND FIRST END") };
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let module = match &**kind {
        "cfg" => random_cfg::module(seeds),
        "coroutine" => random_coroutine::module(seeds),
        "memory" => pointer_programs::memory::module(seeds),
        "gc" => pointer_programs::collected::module(seeds),
        _ => panic!("KIND is cfg, coroutine, memory or gc"),
    };
    print!("{module}");
}
