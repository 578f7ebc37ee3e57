//! What only some releases of LLVM read.

use crate::Releases;
use crate::release::{since, until};

macro_rules! features {
    ($($variant:ident = $name:literal, $releases:expr, $instead:literal;)*) => {
        /// A piece of syntax that some releases read and others reject.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature {
            $(#[doc = $name] $variant,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// A noun phrase for a message.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// Those that read it with their default options.
            pub fn releases(self) -> Releases {
                match self {
                    $(Self::$variant => $releases,)*
                }
            }

            /// What to write for the other releases. Empty if they have nothing like it.
            pub fn instead(self) -> &'static str {
                match self {
                    $(Self::$variant => $instead,)*
                }
            }
        }
    };
}

features! {
    Poison = "`poison`", since(12), "write `undef`";
    OpaquePointers = "`ptr`", since(15), "write a typed pointer, such as `i8*`";
    PresplitCoroutine = "`presplitcoroutine`", since(15), "write `\"coroutine.presplit\"=\"0\"`";
    MemoryAttribute = "`memory(…)`", since(16), "write `readnone`, `readonly`, `argmemonly` or their kin";
    DebugRecords = "a debug record", since(19), "call `llvm.dbg.value` or its kin";
    Splat = "`splat`", since(18), "write out each lane";
    CapturesAttribute = "`captures(…)`", since(21), "write `nocapture`";
    ImplicitIntrinsics = "a call of an intrinsic that is not declared", since(19), "declare it";
    NumberingGaps = "a gap in the numbers of unnamed values", since(18), "renumber them";
    X86Mmx = "`x86_mmx`", until(19), "write `<1 x i64>`";
}
