//! The C and C++ library functions that LLVM knows by name, and so may fold, move or rewrite.

mod table;

pub use self::table::LibraryFunction;
use self::table::ROWS;
use crate::keywords::keywords;
use crate::{FloatType, Module, Target, Type};

/// How much LLVM makes of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryClass {
    /// It may treat the call as having no effect, even when the declaration does not say so.
    Pure,
    /// It rewrites one such call into another, but assumes nothing of the result.
    Output,
    /// It may know what the call returns, reads or writes.
    Other,
    /// It only adds attributes to the declaration.
    Opaque,
}

keywords! {
    /// A type in a prototype.
    CType {
        Void = "void",
        Int = "int",
        Long = "long",
        LongLong = "llong",
        Size = "size",
        I16 = "i16",
        I32 = "i32",
        Float = "float",
        Double = "double",
        LongDouble = "ldouble",
        Pointer = "ptr",
        /// A pointer that is read up to a NUL.
        String = "string",
        /// A string that is a format of `printf`, for the arguments that `...` takes.
        PrintFormat = "format",
        /// A string that is a format of `scanf`, for the arguments that `...` takes.
        ScanFormat = "scan",
        /// A `va_list`.
        ArgumentList = "list",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    pub function: LibraryFunction,
    pub result: CType,
    pub parameters: Vec<CType>,
    pub variadic: bool,
}

/// What a system's headers append to a name, for a function that LLVM knows as well.
const VARIANTS: &[&str] = &["_chk", "_finite", "_unlocked", "_stret"];

/// Those whose prototype is up to the target's ABI or the compiler, without their underscores.
const UNTYPED: &[(&str, LibraryClass)] = &[
    ("cabs", LibraryClass::Pure),
    ("cabsf", LibraryClass::Pure),
    ("cabsl", LibraryClass::Pure),
    ("sincospi", LibraryClass::Pure),
    ("sincospif", LibraryClass::Pure),
    ("nvvm_reflect", LibraryClass::Pure),
    ("small_fprintf", LibraryClass::Output),
    ("small_printf", LibraryClass::Output),
    ("small_sprintf", LibraryClass::Other),
];

/// The other kinds of `new` and `delete`, and the run times that have passes of their own.
const PREFIXES: &[&str] = &[
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "??2",
    "??3",
    "??_U",
    "??_V",
    "__size_returning_new",
    "objc_",
    "__kmpc_",
    "omp_",
    "__tgt_",
];

impl LibraryFunction {
    /// The function that has exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::with_precision(name).map(|(function, _)| function)
    }

    /// Also gives what `real` stands for in its prototype.
    fn with_precision(name: &str) -> Option<(Self, CType)> {
        let suffixed = |suffix, real| {
            let function = Self::from_keyword(name.strip_suffix(suffix)?)?;
            ROWS[function as usize].1.contains("real").then_some((function, real))
        };
        let plain = Self::from_keyword(name).map(|function| (function, CType::Double));
        plain.or_else(|| suffixed('f', CType::Float)).or_else(|| suffixed('l', CType::LongDouble))
    }

    pub fn class(self) -> LibraryClass {
        ROWS[self as usize].0
    }
}

impl LibraryClass {
    /// `None` if LLVM does not know the name. Variants such as `__memcpy_chk` count.
    pub fn of(name: &str) -> Option<Self> {
        let plain = VARIANTS.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
        let plain = plain.trim_start_matches("\\01").trim_start_matches('_');
        let function =
            LibraryFunction::from_name(name).or_else(|| LibraryFunction::from_name(plain));
        let untyped = || UNTYPED.iter().find(|row| row.0 == plain).map(|row| row.1);
        let prefixed = || PREFIXES.iter().any(|it| name.starts_with(it)).then_some(Self::Other);
        function.map(LibraryFunction::class).or_else(untyped).or_else(prefixed)
    }
}

impl Prototype {
    /// Of the function that has exactly this name.
    pub fn of(name: &str) -> Option<Self> {
        let (function, real) = LibraryFunction::with_precision(name)?;
        let text = ROWS[function as usize].1;
        let words = text.split(['(', ')', ',', ' ']).filter(|word| !matches!(*word, "" | "..."));
        let mut types = words.map(|word| match word {
            "real" => real,
            _ => CType::from_keyword(word).expect("a test reads every row"),
        });
        let result = types.next()?;
        Some(Self { function, result, parameters: types.collect(), variadic: text.contains("...") })
    }
}

impl CType {
    /// Whether the callee reads it up to a NUL.
    pub fn is_string(self) -> bool {
        matches!(self, Self::String | Self::PrintFormat | Self::ScanFormat)
    }

    /// The type that it has in `module`, with pointers opaque. `None` where the module does not
    /// tell: for `long` without a triple, and always for `long double` and `va_list`.
    pub fn in_module(self, module: &Module) -> Option<Type> {
        let target = Target::parse(module.triple());
        let size = module.has_known_layout().then(|| module.data_layout().index_bits(0));
        match self {
            Self::Void => Some(Type::VOID),
            Self::Int => {
                target.map(Target::int_bits).or(size.map(|bits| bits.min(32))).map(Type::int)
            }
            Self::Long => target?.long_bits().map(Type::int),
            Self::LongLong => Some(Type::I64),
            Self::Size => size.map(Type::int),
            Self::I16 => Some(Type::int(16)),
            Self::I32 => Some(Type::I32),
            Self::Float => Some(Type::float(FloatType::Float)),
            // On AVR it may be either width.
            Self::Double if size.is_none_or(|bits| bits < 32) => None,
            Self::Double => Some(Type::float(FloatType::Double)),
            Self::LongDouble | Self::ArgumentList => None,
            Self::Pointer | Self::String | Self::PrintFormat | Self::ScanFormat => Some(Type::PTR),
        }
    }
}

#[test]
fn every_row_is_a_prototype() {
    for &function in LibraryFunction::ALL {
        assert_eq!(Prototype::of(function.keyword()).unwrap().function, function);
    }
}

#[test]
fn a_suffix_gives_the_precision() {
    assert_eq!(Prototype::of("ldexpf").unwrap().parameters, [CType::Float, CType::Int]);
    assert_eq!(Prototype::of("modf").unwrap().result, CType::Double);
    assert_eq!(Prototype::of("modff").unwrap().result, CType::Float);
    assert_eq!(Prototype::of("putsf"), None);
    assert_eq!(LibraryClass::of("__memcpy_chk"), Some(LibraryClass::Other));
    assert_eq!(LibraryClass::of("__exp_finite"), Some(LibraryClass::Pure));
    assert_eq!(LibraryClass::of("main"), None);
}
