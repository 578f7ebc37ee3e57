//! The inputs. Each is made once, and kept under `target`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use parser::TokenKind;
use test_support::{llvm, random_cfg};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

fn cached(name: &str, make: impl FnOnce(&Path)) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !path.exists() {
        let unfinished = path.with_extension("part");
        make(&unfinished);
        fs::rename(unfinished, &path).unwrap();
    }
    path
}

pub(crate) fn text(name: &str, make: impl FnOnce() -> String) -> PathBuf {
    cached(name, |path| fs::write(path, make()).unwrap())
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

fn clang(flags: &str, source: &Path, output: &Path) {
    let mut clang = Command::new(llvm::tool("clang", 22));
    run(clang.args(flags.split(' ')).args(["-S", "-emit-llvm", "-o"]).arg(output).arg(source));
}

pub(crate) fn sqlite() -> PathBuf {
    cached("sqlite.ll", |path| {
        let folder = tempfile::tempdir().unwrap();
        let manifest = "package = { name = 'input', edition = '2024' }\nlib.path = 'none.rs'\n\
                        dependencies.libsqlite3-sys = '=0.41.0'\n";
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        let vendor = ["vendor", "--quiet", "--respect-source-config"];
        run(Command::new(env!("CARGO")).args(vendor).current_dir(&folder));
        clang("-O2 -g", &folder.path().join("vendor/libsqlite3-sys/sqlite3/sqlite3.c"), path);
    })
}

/// A program with the standard library linked in.
pub(crate) fn rust() -> PathBuf {
    cached("rust.ll", |path| {
        let flags =
            ["--edition=2021", "-g", "-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir", "-o"];
        run(Command::new("rustc")
            .args(flags)
            .arg(path)
            .arg(format!("{FIXTURES}/programs/words.rs")));
    })
}

/// Many instances of standard templates, with full debug information.
pub(crate) fn cpp() -> PathBuf {
    let source = text("templates.cpp", || {
        let mut source = "#include <bits/stdc++.h>\n".to_owned();
        for index in 0..60 {
            _ = writeln!(
                source,
                "struct T{index} {{ std::string name; }};
                 auto f{index}(std::map<int, std::vector<T{index}>> &map) {{
                   map[{index}].resize(2);
                   return std::make_shared<std::deque<T{index}>>();
                 }}"
            );
        }
        source
    });
    cached("cpp.ll", |path| clang("-std=c++20 -g -fstandalone-debug", &source, path))
}

pub(crate) fn small_files() -> PathBuf {
    cached("small-files", |folder| {
        fs::create_dir_all(folder).unwrap();
        for seed in 0..3000 {
            fs::write(folder.join(format!("{seed}.ll")), random_cfg::module(seed..seed + 1))
                .unwrap();
        }
    })
}

/// Each copy has globals and metadata of its own, and shares the rest.
pub(crate) fn ten_sqlites() -> PathBuf {
    text("ten-sqlites.ll", || {
        let original = fs::read_to_string(sqlite()).unwrap();
        let nodes = original.matches("\n!").count();
        let is_shared = |line: &&str| {
            ["target ", "source_filename", "attributes ", "%", "!llvm."]
                .iter()
                .any(|it| line.starts_with(it))
                || line.starts_with("declare") && line.contains("@llvm.")
        };
        let own: String = original.split_inclusive('\n').filter(|it| !is_shared(it)).collect();
        let mut all = original.clone();
        for copy in 1..10 {
            let mut copied = 0;
            for token in parser::tokens(&own) {
                let word = &own[token.span.range()];
                let new = match token.kind {
                    TokenKind::Global if !word.starts_with("@llvm.") => {
                        format!("@c{copy}.{}", &word[1..])
                    }
                    TokenKind::MetadataId => {
                        format!("!{}", word[1..].parse::<usize>().unwrap() + copy * nodes)
                    }
                    _ => continue,
                };
                all.extend([&own[copied..token.span.start as usize], &new]);
                copied = token.span.end as usize;
            }
            all += &own[copied..];
        }
        all
    })
}
