//! The names that DWARF and LLVM give to tags, encodings, operations and flags.

/// Whether `prefix` and `rest` make a name, other than one that [`ir::Feature::dwarf_name`] dates.
pub(super) fn is_known(prefix: &str, rest: &str) -> bool {
    match prefix {
        "DW_TAG_" => TAGS.contains(&rest) || VENDOR_TAGS.contains(&rest),
        "DW_ATE_" => ENCODINGS.contains(&rest) || VENDOR_ENCODINGS.contains(&rest),
        "DW_OP_" => {
            OPERATIONS.contains(&rest) || VENDOR_OPERATIONS.contains(&rest) || is_numbered(rest)
        }
        "DW_LANG_" => LANGUAGES.contains(&rest),
        "DW_CC_" => CONVENTIONS.contains(&rest),
        "DW_VIRTUALITY_" => matches!(rest, "none" | "virtual" | "pure_virtual"),
        "DW_MACINFO_" => {
            matches!(rest, "define" | "undef" | "start_file" | "end_file" | "vendor_ext")
        }
        "DIFlag" => FLAGS.contains(&rest),
        "DISPFlag" => SUBPROGRAM_FLAGS.contains(&rest) || rest.starts_with("Defaulted"),
        _ => !rest.is_empty(),
    }
}

/// `lit0` to `lit31`, and the like for registers.
fn is_numbered(operation: &str) -> bool {
    let number = ["lit", "reg", "breg"].iter().find_map(|stem| operation.strip_prefix(stem));
    number.and_then(|it| it.parse::<u8>().ok()).is_some_and(|it| it < 32)
}

/// Whether a later release may have added the name. Vendors' names start with a capital.
pub(super) fn may_be_new(prefix: &str, rest: &str) -> bool {
    prefix == "DW_LANG_"
        || prefix.starts_with("DW_") && rest.starts_with(|first: char| first.is_ascii_uppercase())
}

/// The largest number that can stand for a name.
pub(super) fn largest(prefix: &str) -> u64 {
    match prefix {
        "DW_VIRTUALITY_" => 2,
        "DW_ATE_" | "DW_CC_" | "DW_MACINFO_" => u8::MAX.into(),
        _ => u16::MAX.into(),
    }
}

#[rustfmt::skip]
const TAGS: &[&str] = &[
    "member", "pointer_type", "typedef", "structure_type", "const_type", "array_type",
    "enumeration_type", "class_type", "union_type", "reference_type", "rvalue_reference_type",
    "imported_declaration", "imported_module", "inheritance", "variant_part", "variant",
    "volatile_type", "restrict_type", "atomic_type", "base_type", "unspecified_type",
    "ptr_to_member_type", "template_type_parameter", "template_value_parameter", "variable",
    "friend", "null", "entry_point", "formal_parameter", "label", "lexical_block", "compile_unit",
    "string_type", "subroutine_type", "unspecified_parameters", "common_block", "common_inclusion",
    "inlined_subroutine", "module", "set_type", "subrange_type", "with_stmt", "access_declaration",
    "catch_block", "constant", "enumerator", "file_type", "namelist", "namelist_item",
    "packed_type", "subprogram", "thrown_type", "try_block", "dwarf_procedure", "interface_type",
    "namespace", "partial_unit", "imported_unit", "condition", "shared_type", "type_unit",
    "template_alias", "coarray_type", "generic_subrange", "dynamic_type", "call_site",
    "call_site_parameter", "skeleton_unit", "immutable_type", "property", "property_getter",
    "property_setter", "property_stored", "format_label", "function_template", "class_template",
    "upc_shared_type", "upc_strict_type", "upc_relaxed",
];

#[rustfmt::skip]
const ENCODINGS: &[&str] = &[
    "signed", "unsigned", "signed_char", "unsigned_char", "float", "boolean", "address",
    "complex_float", "imaginary_float", "packed_decimal", "numeric_string", "edited",
    "signed_fixed", "unsigned_fixed", "decimal_float",
];

#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "stack_value", "plus_uconst", "constu", "deref", "consts", "plus", "minus", "mul", "div", "mod",
    "and", "or", "xor", "not", "neg", "shl", "shr", "shra", "abs", "dup", "drop", "over", "pick",
    "swap", "rot", "xderef", "addr", "const1u", "const1s", "const2u", "const2s", "const4u",
    "const4s", "const8u", "const8s", "bra", "eq", "ge", "gt", "le", "lt", "ne", "skip", "regx",
    "fbreg", "bregx", "piece", "deref_size", "xderef_size", "nop", "push_object_address",
    "call_ref", "form_tls_address", "call_frame_cfa", "bit_piece", "implicit_value",
    "implicit_pointer", "addrx", "constx", "entry_value", "const_type", "regval_type", "deref_type",
    "xderef_type", "convert", "reinterpret", "call2", "call4",
];

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    "Prototyped", "AllCallsDescribed", "Artificial", "Public", "Private", "Protected", "FwdDecl",
    "ObjectPointer", "StaticMember", "TypePassByValue", "TypePassByReference", "NonTrivial",
    "Explicit", "Virtual", "BitField", "EnumClass", "NoReturn", "AppleBlock",
    "ObjcClassComplete", "Vector", "LValueReference", "RValueReference", "SingleInheritance",
    "MultipleInheritance", "VirtualInheritance", "IntroducedVirtual", "Thunk", "BigEndian",
    "LittleEndian", "IndirectVirtualBase",
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: &[&str] = &[
    "Definition", "Optimized", "LocalToUnit", "Virtual", "PureVirtual", "Pure", "Elemental",
    "Recursive", "MainSubprogram",
];

#[rustfmt::skip]
const VENDOR_TAGS: &[&str] = &[
    "MIPS_loop", "GNU_BINCL", "GNU_EINCL", "GNU_template_template_param",
    "GNU_template_parameter_pack", "GNU_formal_parameter_pack", "GNU_call_site",
    "GNU_call_site_parameter", "APPLE_property", "SUN_function_template", "SUN_class_template",
    "SUN_struct_template", "SUN_union_template", "SUN_indirect_inheritance", "SUN_codeflags",
    "SUN_memop_info", "SUN_omp_child_func", "SUN_rtti_descriptor", "SUN_dtor_info", "SUN_dtor",
    "SUN_f90_interface", "SUN_fortran_vax_structure", "SUN_hi", "ALTIUM_circ_type",
    "ALTIUM_mwa_circ_type", "ALTIUM_rev_carry_type", "ALTIUM_rom", "GHS_namespace",
    "GHS_using_namespace", "GHS_using_declaration", "GHS_template_templ_param", "UPC_shared_type",
    "UPC_strict_type", "UPC_relaxed", "PGI_kanji_type", "PGI_interface_block", "BORLAND_property",
    "BORLAND_Delphi_string", "BORLAND_Delphi_dynamic_array", "BORLAND_Delphi_set",
    "BORLAND_Delphi_variant",
];

#[rustfmt::skip]
const VENDOR_ENCODINGS: &[&str] = &[
    "UTF", "UCS", "ASCII", "HP_complex_float", "HP_float128", "HP_complex_float128",
    "HP_floathpintel", "HP_imaginary_float90", "HP_imaginary_float128",
];

#[rustfmt::skip]
const VENDOR_OPERATIONS: &[&str] = &[
    "LLVM_fragment", "LLVM_convert", "LLVM_tag_offset", "GNU_push_tls_address", "HP_is_value",
    "HP_fltconst4", "HP_fltconst8", "HP_mod_range", "HP_unmod_range", "HP_tls", "INTEL_bit_piece",
    "APPLE_uninit", "GNU_entry_value", "PGI_omp_thread_num", "GNU_addr_index", "GNU_const_index",
];

#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "C89", "C", "Ada83", "C_plus_plus", "Cobol74", "Cobol85", "Fortran77", "Fortran90", "Pascal83",
    "Modula2", "Java", "C99", "Ada95", "Fortran95", "PLI", "ObjC", "ObjC_plus_plus", "UPC", "D",
    "Python", "OpenCL", "Go", "Modula3", "Haskell", "C_plus_plus_03", "C_plus_plus_11", "OCaml",
    "Rust", "C11", "Swift", "Julia", "Dylan", "C_plus_plus_14", "Fortran03", "Fortran08",
    "RenderScript", "BLISS", "Mips_Assembler", "GOOGLE_RenderScript", "BORLAND_Delphi",
];

#[rustfmt::skip]
const CONVENTIONS: &[&str] = &[
    "normal", "program", "nocall", "pass_by_reference", "pass_by_value", "GNU_renesas_sh",
    "GNU_borland_fastcall_i386", "BORLAND_safecall", "BORLAND_stdcall", "BORLAND_pascal",
    "BORLAND_msfastcall", "BORLAND_msreturn", "BORLAND_thiscall", "BORLAND_fastcall",
    "LLVM_vectorcall", "LLVM_Win64", "LLVM_X86_64SysV", "LLVM_AAPCS", "LLVM_AAPCS_VFP",
    "LLVM_IntelOclBicc", "LLVM_SpirFunction", "LLVM_Swift", "LLVM_PreserveMost", "LLVM_PreserveAll",
    "LLVM_X86RegCall", "GDB_IBM_OpenCL",
];
