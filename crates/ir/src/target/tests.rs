use test_support::llvm;

use super::*;
use crate::{Declaration, Dialect, FloatType, Module, Name, NoLayout, Type, TypeKind};

fn module(triple: &str) -> Module {
    Module::new([&Declaration::Triple(Name::new(triple))], Dialect::default())
}

#[test]
fn an_unknown_architecture_has_no_sizes() {
    assert_eq!(module("z80-unknown-none").layout(Type::PTR), Err(NoLayout::UnknownTarget));
    assert_eq!(module("z80-unknown-none").layout(Type::VOID), Err(NoLayout::Unsized));
    assert_eq!(module("").size_of(Type::PTR), Some(8));
    assert_eq!(module("avr").size_of(Type::PTR), Some(2));
    assert!(module("mips-unknown-linux-gnu").data_layout().big_endian);
}

#[test]
fn long_follows_the_system() {
    let long = |triple| Target::parse(triple).unwrap().long_bits();
    assert_eq!(long("x86_64-unknown-linux-gnu"), Some(64));
    assert_eq!(long("x86_64-pc-windows-msvc"), Some(32));
    assert_eq!(long("msp430"), Some(32));
    assert_eq!(long("nvptx64-nvidia-cuda"), None);
}

const SYSTEMS: &str = "aarch64-apple-macosx14.0.0 aarch64-pc-windows-msvc arm64e-apple-ios \
    aarch64-unknown-linux-gnu_ilp32 arm64_32-apple-watchos arm-linux-gnueabi armv7-apple-ios \
    thumbv7k-apple-watchos thumbv7em-apple-darwin thumbv7-unknown-none-macho armv6-unknown-netbsd \
    armv7-unknown-netbsd-eabihf thumbv7-pc-windows-msvc armv7-unknown-linux-android \
    mips64-unknown-linux-gnuabin32 powerpc-ibm-aix powerpc64-ibm-aix powerpc64le-unknown-linux-gnu \
    powerpc64-scei-lv2 s390x-ibm-zos wasm32-unknown-emscripten i686-pc-windows-msvc \
    i686-w64-windows-gnu i686-w64-mingw32 i386-apple-darwin i586-intel-elfiamcu \
    x86_64-pc-windows-msvc x86_64-unknown-linux-gnux32 mipsn32 dxil-pc-shadermodel6.3-library";

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_lays_out_every_target_alike() {
    let vector = |len| Type::new(TypeKind::Vector { len, scalable: false, element: Type::I8 });
    let types: Vec<Type> = ([1, 8, 16, 32, 64, 128, 256].map(Type::int).into_iter())
        .chain(FloatType::ALL.iter().copied().map(Type::float))
        .chain((0..=10).chain([20, 270, 271, 272]).map(Type::pointer))
        .chain([2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, 2048].map(vector))
        .chain([Type::new(TypeKind::Struct { packed: false, fields: &[Type::I8] })])
        .collect();
    // The first spelling of each family, in each byte order.
    let families = SPELLINGS.iter().flat_map(|row| [row.1, row.2]);
    let families = families.filter_map(|spellings| spellings.split_whitespace().next());
    for triple in families.chain(SYSTEMS.split_whitespace()) {
        let printed =
            llvm::run("opt", 22, &["-S"], &format!("target triple = \"{triple}\"")).unwrap();
        let written = printed.split("target datalayout = \"").nth(1).expect(triple);
        let (layout, errors) = DataLayout::parse(written.split('"').next().unwrap());
        assert_eq!(errors, []);
        let theirs = Module::new([&Declaration::DataLayout(layout.into())], Dialect::default());
        let ours = module(triple);
        assert_eq!(ours.data_layout().big_endian, theirs.data_layout().big_endian, "{triple}");
        assert_eq!(ours.data_layout().non_integral, theirs.data_layout().non_integral, "{triple}");
        for &ty in &types {
            assert_eq!(ours.layout(ty), theirs.layout(ty), "{ty} on {triple}");
            let index_bits = |it: &Module| Some(it.data_layout().index_bits(ty.address_space()?));
            assert_eq!(index_bits(&ours), index_bits(&theirs), "{ty} on {triple}");
        }
    }
    let registered = llvm::run("llc", 22, &["--version"], "").unwrap();
    let names = registered.split("Registered Targets:").nth(1).unwrap().lines();
    for name in names.filter_map(|line| line.split_whitespace().next()) {
        // These two name a back end, and are no part of a triple.
        assert!(Target::parse(name).is_some() || matches!(name, "x86" | "x86-64"), "{name}");
    }
}
