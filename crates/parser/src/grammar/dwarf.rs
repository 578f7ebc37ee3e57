//! The names that DWARF and LLVM give to tags, encodings, operations and flags.

/// Whether `prefix` and `rest` make a name. Vendors' names, which start with a capital, and the
/// lists that grow with every release are taken on trust.
pub(super) fn is_known(prefix: &str, rest: &str) -> bool {
    let is_vendors = rest.starts_with(|first: char| first.is_ascii_uppercase());
    match prefix {
        "DW_TAG_" => TAGS.contains(&rest) || is_vendors,
        "DW_ATE_" => ENCODINGS.contains(&rest) || is_vendors,
        "DW_OP_" => {
            is_vendors
                || OPERATIONS.contains(&rest.trim_end_matches(|last: char| last.is_ascii_digit()))
        }
        "DW_VIRTUALITY_" => matches!(rest, "none" | "virtual" | "pure_virtual"),
        "DW_MACINFO_" => {
            matches!(rest, "define" | "undef" | "start_file" | "end_file" | "vendor_ext")
        }
        "DIFlag" => FLAGS.contains(&rest),
        "DISPFlag" => SUBPROGRAM_FLAGS.contains(&rest) || rest.starts_with("Defaulted"),
        _ => !rest.is_empty(),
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
    "upc_shared_type", "upc_strict_type", "upc_relaxed", "auto_variable", "arg_variable",
    "expression",
];

#[rustfmt::skip]
const ENCODINGS: &[&str] = &[
    "signed", "unsigned", "signed_char", "unsigned_char", "float", "boolean", "address",
    "complex_float", "imaginary_float", "packed_decimal", "numeric_string", "edited",
    "signed_fixed", "unsigned_fixed", "decimal_float",
];

/// Without the numbers at their ends: `lit` stands for `lit0` to `lit31`.
#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "stack_value", "plus_uconst", "constu", "deref", "consts", "plus", "minus", "mul", "div", "mod",
    "and", "or", "xor", "not", "neg", "shl", "shr", "shra", "abs", "dup", "drop", "over", "pick",
    "swap", "rot", "xderef", "addr", "const1u", "const1s", "const2u", "const2s", "const4u",
    "const4s", "const8u", "const8s", "bra", "eq", "ge", "gt", "le", "lt", "ne", "skip", "lit",
    "reg", "breg", "regx", "fbreg", "bregx", "piece", "deref_size", "xderef_size", "nop",
    "push_object_address", "call", "call_ref", "form_tls_address", "call_frame_cfa", "bit_piece",
    "implicit_value", "implicit_pointer", "addrx", "constx", "entry_value", "const_type",
    "regval_type", "deref_type", "xderef_type", "convert", "reinterpret",
];

#[rustfmt::skip]
const FLAGS: &[&str] = &[
    "Prototyped", "AllCallsDescribed", "Artificial", "Public", "Private", "Protected", "FwdDecl",
    "ObjectPointer", "StaticMember", "TypePassByValue", "TypePassByReference", "NonTrivial",
    "Explicit", "Virtual", "BitField", "EnumClass", "NoReturn", "Zero", "AppleBlock",
    "BlockByrefStruct", "ReservedBit4", "ObjcClassComplete", "Vector", "LValueReference",
    "RValueReference", "ExternalTypeRef", "Reserved", "ExportSymbols", "SingleInheritance",
    "MultipleInheritance", "VirtualInheritance", "IntroducedVirtual", "MainSubprogram", "FixedEnum",
    "Thunk", "Trivial", "BigEndian", "LittleEndian", "ArgumentNotModified", "IndirectVirtualBase",
    "NameIsSimplified",
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: &[&str] = &[
    "Definition", "Optimized", "LocalToUnit", "Zero", "Virtual", "PureVirtual", "Pure", "Elemental",
    "Recursive", "MainSubprogram", "Deleted", "ObjCDirect",
];
