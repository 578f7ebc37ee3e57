//! What a target triple says of sizes when a module has no data layout, as it does to `opt`.

use crate::DataLayout;

/// Only sizes and alignments: how the text is read must not depend on the triple. An unknown
/// architecture gets the language's defaults.
pub(crate) fn usual_layout(triple: &str) -> DataLayout {
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_arm = ["armv", "thumbv"].iter().any(|family| architecture.starts_with(family));
    let layout = match architecture {
        "x86_64" if triple.ends_with("x32") => "p:32:32-i64:64-i128:128-f80:128",
        "x86_64" | "amd64" => "p270:32:32-p271:32:32-i64:64-i128:128-f80:128",
        "i386" | "i486" | "i586" | "i686" if triple.contains("-windows") => {
            "p:32:32-i64:64-i128:128"
        }
        "i386" | "i486" | "i586" | "i686" => "p:32:32-i128:128-f64:32:64-f80:32",
        "aarch64" if triple.contains("-linux") => "i8:8:32-i16:16:32-i64:64-i128:128",
        "aarch64" | "arm64" | "riscv64" | "powerpc64le" | "ppc64le" | "nvptx64" | "wasm64"
        | "loongarch64" => "i64:64-i128:128",
        "powerpc64" | "ppc64" => "E-i64:64-i128:128",
        "wasm32" | "nvptx" => "p:32:32-i64:64-i128:128",
        "riscv32" => "p:32:32-i64:64",
        "amdgcn" => "p2:32:32-p3:32:32-p5:32:32-p6:32:32-i64:64",
        _ if is_arm && triple.contains("eabi") => "p:32:32-i64:64-v128:64:128",
        _ => return DataLayout::default(),
    };
    DataLayout::parse(layout).0
}
