use db::Document;
use expect_test::expect;

use super::{FrameReport, frames};

fn rows(report: &FrameReport) -> String {
    let fields = report.layout.iter().flat_map(|layout| &layout.fields).map(|it| {
        let row = format!("{} {} {} {} {}", it.offset, it.size, it.label(), it.ty, it.reason);
        format!("{}\n", row.trim_end())
    });
    format!("{}\n{}", report.headline().unwrap_or_default(), fields.collect::<String>())
}

const LOOP: &str = "\
define ptr @f(ptr %memory, i32 %early, i32 %saved, i32 %late) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  call void @use(i32 %early)
  %save = call token @llvm.coro.save(ptr null)
  call void @use(i32 %saved)
  %state = call i8 @llvm.coro.suspend(token %save, i1 false)
  call void @use(i32 %late)
  br label %loop
}
declare void @use(i32)
";

#[test]
fn a_reason_agrees_with_the_order_of_the_lines() {
    expect![[r#"
        32 bytes before optimisation, aligned to 8, with 3 bytes of padding
        0 8 resume ptr the function that resumes it; null once done
        8 8 destroy ptr the function that destroys it
        16 4 %early i32 used by the call of @use at line 6, to which the suspend at line 9 leads back
        20 4 %saved i32 used by the call of @use at line 8, once the coro.save at line 7 has begun the suspend at line 9
        24 4 %late i32 used by the call of @use at line 10, after the suspend at line 9
        28 1 index i1 the suspend at which it waits
    "#]].assert_eq(&rows(&frames(&Document::new(LOOP.to_owned()), None)[0]));
}

#[test]
fn a_field_links_to_its_definition_and_its_suspend() {
    let document = Document::new(format!("@first = global i8 0\n{LOOP}"));
    let reports = frames(&document, None);
    let field = reports[0].layout.as_ref().unwrap().field_of("%late").unwrap();
    assert_eq!(document.slice(field.definitions[0]), "%late");
    assert!(document.slice(field.suspend.unwrap()).starts_with("%state = call"));
}

#[test]
fn an_unknown_target_gets_no_size() {
    let document = Document::new(format!("target triple = \"abacus-unknown-none\"\n{LOOP}"));
    let [report] = &frames(&document, None)[..] else { panic!() };
    assert_eq!((&report.layout, report.title()), (&None, None));
    assert!(report.source.contains("abacus-unknown-none"), "{}", report.source);
}

#[test]
fn optimised_code_still_tells_the_size_and_some_offsets() {
    let text = "
define internal fastcc void @f.resume(ptr align 8 dereferenceable(96) %0) {
  %2 = getelementptr i8, ptr %0, i64 17
  %3 = load i2, ptr %2
  %4 = getelementptr i8, ptr %0, i64 32
  call void @fill(ptr %4)
  ret void
}
define internal fastcc void @f.destroy(ptr align 8 dereferenceable(96) %0) {
  ret void
}
define void @player.resume(ptr align 8 dereferenceable(96) %0) {
  ret void
}
declare void @fill(ptr)";
    let [report] = &frames(&Document::new(text.to_owned()), None)[..] else { panic!() };
    expect![[r#"
        96 bytes, aligned to 8
        0 8 resume ptr the function that resumes it; null once done
        8 8 destroy ptr the function that destroys it
        17 1 ? i2
        32 64 ? at most [64 x i8]
    "#]]
    .assert_eq(&rows(report));
    assert!(report.source.contains("-disable-llvm-passes"));
}

mod needs_llvm {
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use test_support::{batches, cpp_coroutines, llvm, random_coroutine};
    use toolchain::{Limits, Opt};

    use super::*;
    use crate::frames::FrameConfirmation;

    fn confirmed(module: &str) -> Vec<FrameReport> {
        let opt = Opt::find(llvm::tool("opt", 22).to_str()).unwrap();
        let limits = Limits { timeout: Duration::from_secs(600), cancel: &AtomicBool::new(false) };
        let document = Document::new(module.to_owned());
        frames(&document, Some(&FrameConfirmation::run(&document, &opt, &limits).unwrap()))
    }

    /// With `--nocapture` it prints the manual's figure.
    fn assert_all_confirmed(modules: impl IntoIterator<Item = String>) {
        let (mut count, mut different) = (0, Vec::new());
        for module in modules {
            let reports = confirmed(&module);
            assert!(!reports.is_empty(), "{module}");
            count += reports.len();
            let triple = module.lines().find(|line| line.starts_with("target triple"));
            let unequal = reports.iter().filter(|report| !report.is_confirmed);
            different
                .extend(unequal.map(|it| format!("{triple:?} @{}: {}", it.function, it.source)));
        }
        println!("{} of {count} frames differ", different.len());
        assert!(count > 0 && different.is_empty(), "{different:#?}");
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn random_frames_equal_those_of_llvm() {
        assert_all_confirmed(batches(50).map(random_coroutine::module));
    }

    /// A spill and an alloca of each type whose size or alignment differs between targets. AMD's
    /// GPUs get no allocas, as theirs are in another address space than the frame.
    fn coroutine_of_many_types(triple: &str) -> String {
        let has_allocas = !triple.starts_with("amdgcn") && triple != "r600";
        let (alloca, slot) =
            if has_allocas { ("%slot# = alloca TY\n", "%slot#") } else { ("", "%memory") };
        let types = "i1|i8|i16|i32|i64|i128|half|float|double|fp128|ptr|ptr addrspace(1)|<2 x i32>\
                     |<4 x i32>|<8 x i32>|{ i8, i64 }|{ i8 }|[3 x i16]";
        let lines = |line: &str| -> String {
            let each = types.split('|').enumerate();
            each.map(|(at, ty)| line.replace("TY", ty).replace('#', &at.to_string())).collect()
        };
        format!(
            "target triple = \"{triple}\"
            define void @f(ptr %memory) presplitcoroutine {{
              {}
              %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
              %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
              {}
              %state = call i8 @llvm.coro.suspend(token none, i1 false)
              switch i8 %state, label %end [ i8 0, label %resumed ]
            resumed:
              {}
              br label %end
            end:
              call void @llvm.coro.end(ptr %handle, i1 false, token none)
              ret void
            }}",
            lines(alloca),
            lines(&format!("%value# = load volatile TY, ptr {slot}\n")),
            lines(&format!("store volatile TY %value#, ptr {slot}\n")),
        )
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_triple_of_any_target_stands_in_for_a_missing_data_layout() {
        // Not AVR, for which LLVM's own `coro-split` writes invalid IR.
        let triples = "aarch64-linux-gnu aarch64_32 aarch64_be arm64-apple-macos arm64e-apple-ios \
            arm64_32-apple-watchos amdgcn-amd-amdhsa arm-linux-gnueabi armeb armv7-apple-ios bpf \
            bpfeb bpfel hexagon lanai loongarch32 loongarch64 m68k mips mips64 mips64el mipsel msp430 \
            nvptx nvptx64 powerpc powerpcle powerpc64-linux powerpc64le powerpc64-ibm-aix r600 riscv32 \
            riscv32be riscv64 riscv64be sparc sparcel sparcv9 spirv spirv32 spirv64 s390x thumb thumbeb \
            ve wasm32 wasm64 i686-linux-gnu i686-pc-windows-msvc x86_64-linux-gnu x86_64-linux-gnux32 \
            xcore xtensa";
        assert_all_confirmed(triples.split(' ').map(coroutine_of_many_types));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn cpp_frames_equal_those_of_llvm() {
        assert_all_confirmed(cpp_coroutines::modules());
    }

    fn compiled(flags: &[&str]) -> String {
        let source = include_str!("../../../../tests/fixtures/coroutines/frame-after-inlining.cpp");
        let common = ["-x", "c++", "-std=c++20", "-S", "-emit-llvm", "-o", "-", "-"];
        llvm::run("clang", 22, &[flags, &common].concat(), source).unwrap()
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn the_optimised_size_is_what_clang_allocates() {
        let unsplit = confirmed(&compiled(&["-O2", "-Xclang", "-disable-llvm-passes"]));
        let size = |report: &FrameReport| report.layout.as_ref().map(|layout| layout.size);
        let sizes: Vec<_> = unsplit.iter().map(|it| (it.optimized_size, size(it))).collect();
        assert_eq!(sizes, [(Some(24), Some(4120)), (Some(1632), Some(24))]);
        assert!(unsplit[1].headline().unwrap().starts_with("1632 bytes after default<O2>"));

        let shipped = frames(&Document::new(compiled(&["-O2"])), None);
        assert_eq!(shipped.iter().map(size).collect::<Vec<_>>(), [Some(24), Some(1632)]);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn debug_information_names_the_fields_of_a_split_frame() {
        let reports = frames(&Document::new(compiled(&["-O0", "-g"])), None);
        let fields = &reports[0].layout.as_ref().unwrap().fields;
        let names: Vec<_> = fields.iter().take(5).map(|field| field.display_name()).collect();
        assert_eq!(names, ["resume", "destroy", "promise", "b", "index"]);
    }
}
