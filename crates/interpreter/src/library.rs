//! The C and C++ library functions that LLVM knows by name, and so may fold, move or rewrite.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    /// LLVM may treat it as having no effect, even when its declaration does not say so.
    Pure,
    /// LLVM rewrites one such call into another, but assumes nothing of its result.
    Output,
    /// LLVM may know what it returns, reads or writes.
    Other,
}

/// Each also has a form that ends in `f` and one that ends in `l`.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi \
    erf exp exp10 exp2 expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod hypot \
    ilogb ldexp log log10 log1p log2 logb nan nearbyint nextafter nexttoward pow remainder rint \
    round roundeven scalbln scalbn sin sincospi sinh sinpi sqrt tan tanh tgamma trunc";

const PURE: &str = "abs atof atoi atol atoll bcmp ffs ffsl ffsll fls flsl flsll htonl htons \
    isascii isdigit labs llabs memchr memcmp memrchr ntohl ntohs nvvm_reflect strcasecmp strchr \
    strcmp strcoll strcspn strlen strncasecmp strncmp strnlen strpbrk strrchr strspn strstr \
    toascii wcslen";

const OUTPUT: &str = "Exit abort exit fiprintf fprintf fputc fputs fwrite iprintf printf putc \
    putchar puts small_fprintf small_printf";

/// Those that only gain attributes, such as `fopen`, are like any other external function.
const OTHER: &str = "aligned_alloc atexit bcopy bzero calloc cxa_atexit fgetc fgets fread free \
    frexp frexpf frexpl getc kmpc_alloc_shared kmpc_free_shared malloc memalign memccpy memcpy \
    memmove mempcpy memset memset_pattern16 memset_pattern4 memset_pattern8 modf modff modfl \
    posix_memalign pvalloc realloc reallocarray reallocf remquo remquof remquol sincos sincosf \
    sincosl siprintf small_sprintf snprintf sprintf stpcpy stpncpy strcat strcpy strdup strlcat \
    strlcpy strncat strncpy strndup strtod strtof strtol strtold strtoll strtoul strtoull valloc \
    vec_calloc vec_free vec_malloc vec_realloc vsnprintf vsprintf";

/// `new`, `delete`, and the run times that have passes of their own.
const OTHER_PREFIXES: &str =
    "_Znw _Zna _Zdl _Zda ??2 ??3 ??_U ??_V __size_returning_new objc_ __kmpc_ omp_ __tgt_";

pub(crate) fn classify(name: &str) -> Option<Library> {
    let variants = ["_chk", "_finite", "_unlocked", "_stret"];
    let plain = variants.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let plain = plain.trim_start_matches(['_', '\u{1}']);
    let has = |list: &str, name| list.split(' ').any(|listed| listed == name);
    let is_math =
        has(MATH, plain) || plain.strip_suffix(['f', 'l']).is_some_and(|it| has(MATH, it));
    if is_math || has(PURE, plain) {
        Some(Library::Pure)
    } else if has(OUTPUT, plain) {
        Some(Library::Output)
    } else {
        let is_known = OTHER_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix));
        (is_known || has(OTHER, plain)).then_some(Library::Other)
    }
}
