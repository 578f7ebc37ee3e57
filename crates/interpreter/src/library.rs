//! How the interpreter plays each library function that LLVM knows by name.

use ir::{Intrinsic, LibraryClass, LibraryFunction, Name};

use crate::arithmetic::float::Operation;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Library {
    Heap(Heap),
    Text(Text),
    Output(Output),
    /// It computes what this intrinsic does.
    Like(Intrinsic),
    Float(Operation),
    /// It has no model, and LLVM may treat it as having no effect.
    Pure,
    /// It has no model, and LLVM may know what it returns, reads or writes.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Heap {
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Text {
    Memcpy,
    Memmove,
    Mempcpy,
    Memset,
    Memcmp,
    Bcmp,
    Memchr,
    Strlen,
    Strnlen,
    Strcmp,
    Strncmp,
    Strchr,
    Strrchr,
    Strcpy,
    Stpcpy,
    Strncpy,
    Strcat,
    Strstr,
    Strspn,
    Strcspn,
    Strpbrk,
    Sprintf,
    Snprintf,
    Abs,
    Isdigit,
    Isascii,
    Toascii,
    Ffs,
    Fls,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    Printf,
    Puts,
    Putchar,
    Fprintf,
    Fputs,
    Fputc,
    Fwrite,
    /// `exit`, `abort` and `llvm.trap`, which write no text.
    Exit,
}

/// `None` if LLVM knows nothing of the function that its declaration cannot say.
pub(crate) fn classify(name: Name) -> Option<Library> {
    let modelled = LibraryFunction::from_name(name.as_str()).and_then(model);
    modelled.or_else(|| match LibraryClass::of(name.as_str())? {
        LibraryClass::Pure => Some(Library::Pure),
        LibraryClass::Output | LibraryClass::Other => Some(Library::Other),
        LibraryClass::Opaque => None,
    })
}

fn model(function: LibraryFunction) -> Option<Library> {
    /// The functions that have the name of their model.
    macro_rules! alike {
        ($($wrapper:ident($model:ident): $($name:ident)*;)*) => {
            match function {
                $($(LibraryFunction::$name => return Some(Library::$wrapper($model::$name)),)*)*
                other => other,
            }
        };
    }
    let other = alike! {
        Like(Intrinsic): Acos Asin Atan Atan2 Ceil Copysign Cos Cosh Exp Exp10 Exp2 Fabs Floor Fma
            Ldexp Log Log10 Log2 Nearbyint Pow Rint Round Roundeven Sin Sinh Sqrt Tan Tanh Trunc;
        Heap(Heap): Malloc Calloc Realloc AlignedAlloc Free;
        Text(Text): Memcpy Memmove Mempcpy Memset Memcmp Bcmp Memchr Strlen Strnlen Strcmp Strncmp
            Strchr Strrchr Strcpy Stpcpy Strncpy Strcat Strstr Strspn Strcspn Strpbrk Sprintf
            Snprintf Abs Isdigit Isascii Toascii;
        Output(Output): Printf Puts Putchar Fprintf Fputs Fputc Fwrite;
    };
    use LibraryFunction::*;
    Some(match other {
        Fmod => Library::Float(Operation::Rem),
        Fmin => Library::Like(Intrinsic::Minnum),
        Fmax => Library::Like(Intrinsic::Maxnum),
        FminimumNum => Library::Like(Intrinsic::Minimumnum),
        FmaximumNum => Library::Like(Intrinsic::Maximumnum),
        Scalbn => Library::Like(Intrinsic::Ldexp),
        Labs | Llabs => Library::Text(Text::Abs),
        Ffs | Ffsl | Ffsll => Library::Text(Text::Ffs),
        Fls | Flsl | Flsll => Library::Text(Text::Fls),
        Putc => Library::Output(Output::Fputc),
        Abort | Exit | ExitAtOnce => Library::Output(Output::Exit),
        OperatorNew | OperatorNew32 | OperatorNewArray | OperatorNewArray32 => {
            Library::Heap(Heap::Malloc)
        }
        OperatorDelete | OperatorDeleteSized | OperatorDeleteArray | OperatorDeleteArraySized => {
            Library::Heap(Heap::Free)
        }
        _ => return None,
    })
}
