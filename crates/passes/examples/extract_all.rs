//! Extracts every function of a module, for LLVM to judge: `extract_all FILE FOLDER [--strip-debug]`.
//! The n-th function goes to `FOLDER/n.ll`.

use std::path::Path;
use std::{env, fs, io};

use db::Document;
use ir::Symbol;
use phiscope_passes::{DebugInfo, extract};

fn main() -> io::Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let (file, folder, debug_info) = match &arguments[..] {
        [file, folder] => (file, folder, DebugInfo::Keep),
        [file, folder, flag] if flag == "--strip-debug" => (file, folder, DebugInfo::Strip),
        _ => return Err(io::Error::other("usage: extract_all FILE FOLDER [--strip-debug]")),
    };
    let document = Document::new(fs::read_to_string(file)?);
    fs::create_dir_all(folder)?;
    for (index, item) in document.functions().enumerate() {
        if let Some(Symbol::Global(name)) = document.declaration(item).symbol() {
            let module = extract(&document, name, debug_info).expect("it is a definition");
            fs::write(Path::new(folder).join(format!("{index}.ll")), module)?;
        }
    }
    Ok(())
}
