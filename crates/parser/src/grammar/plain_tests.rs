//! What is read without tokens must be what the grammar reads.

use ir::{Dialect, Module, Releases};

use super::plain_node;
use crate::{Parsed, Reader, parse, parse_reusing, tokens};

const NODES: &[&str] = &[
    "!1 = !DILocation(line: 1234567, column: 65535, scope: !20, inlinedAt: !3)\n",
    "!1 = !DILocation(line: 0, scope: !2, isImplicitCode: true, atomGroup: 7, atomRank: 1)\r\n",
    "!20 = distinct !DISubprogram(name: \"a, b)\", linkageName: \"\", scope: null, flags: DIFlagPublic | DIFlagArtificial, spFlags: 0, isLocal: false, templateParams: !4)\n",
    "!300 = !DIDerivedType(tag: DW_TAG_rvalue_reference_type, size: 64, baseType: !7)",
    "!4 = !DIEnumerator(name: \"e\", value: 3, isUnsigned: true)\n",
    "!5 = distinct !DIAssignID()\n",
    "!6 = !{!1, null, !9999999}\n\n",
    "!7 = distinct !{}\n",
];

const FUNCTION: &str = "define i8 @f(ptr %p) {
  %a = alloca i8, align 1, !dbg !1
    #dbg_assign(ptr %p, !2, !DIExpression(), !3, ptr %a, !DIExpression(), !4)
  %1 = load i8, ptr %p, align 8, !dbg !1234567, !tbaa !6, !range !7
  store i8 %1, ptr %a, align 16
  %2 = getelementptr i8, ptr %p, i64 7, !dbg !1
  store i8 200, ptr %2, align 1
  ret i8 %1, !tbaa !8
}";

/// With a tab for each space between tokens, every span stays, and only the grammar can read it.
fn by_the_grammar(text: &str, module: &Module) -> String {
    let mut tabbed = text.replace(' ', "\t");
    for token in tokens(text) {
        tabbed.replace_range(token.span.range(), &text[token.span]);
    }
    format!("{:?}", parse(&tabbed, module))
}

/// `text`, and each text that differs from it in one byte.
fn with_damage(text: &str) -> impl Iterator<Item = String> {
    let changes = ["", "0", "9", "x", "_", "-", ".", ":", ",", ")", "!", "\"", "\n", " "];
    let damaged = (0..text.len()).flat_map(move |at| {
        let replaced = changes.map(|new| [&text[..at], new, &text[at + 1..]].concat());
        replaced.into_iter().chain(changes.map(|new| [&text[..at], new, &text[at..]].concat()))
    });
    damaged.chain([text.to_owned()])
}

fn module_for(target: u32) -> Module {
    Module::new([], Dialect { target: Some(target), ..Dialect::default() })
}

#[test]
fn a_plain_node_is_what_the_grammar_reads() {
    for module in [module_for(22), module_for(14)] {
        let (mut reader, target) = (Reader::new(&module), module.dialect().target().unwrap());
        let mut buffers = plain_node::empty();
        let readers = Releases { first: target, last: target };
        for text in NODES {
            assert!(
                target == 14 || plain_node::read(text, readers, &mut buffers).is_some(),
                "{text}"
            );
            for text in with_damage(text) {
                if plain_node::read(&text, readers, &mut buffers).is_some() {
                    // The grammar never claims that a node is bare.
                    let plain = Parsed { is_bare_node: false, ..reader.parse(&text).clone() };
                    let plain = format!("{plain:?}");
                    assert_eq!(plain, by_the_grammar(&text, &module), "{text}");
                }
            }
        }
    }
}

#[test]
fn plain_operands_are_what_the_grammar_reads() {
    let module = module_for(22);
    for text in with_damage(FUNCTION) {
        assert_eq!(
            format!("{:?}", parse(&text, &module)),
            by_the_grammar(&text, &module),
            "{text}"
        );
    }
}

#[test]
fn nothing_is_left_of_a_function_whose_memory_is_reused() {
    let module = module_for(22);
    let spare = FUNCTION.replace("  ret", "  call void @g(i8 noundef 1) [\"b\"(i8 2)]\n  ret");
    for text in ["define i1 @h(i1 %c) {\n  ret i1 true\n}", "@v = global i8 1", "!0 = !{!\"a\"}"] {
        let reused = parse_reusing(text, &module, parse(&spare, &module));
        assert_eq!(format!("{reused:?}"), format!("{:?}", parse(text, &module)));
    }
}

#[test]
fn a_run_of_nodes_tells_of_a_new_field_once() {
    let module = Module::default();
    let mut reader = Reader::new(&module);
    assert_eq!([(); 2].map(|()| reader.parse(NODES[1]).features.len()), [1, 0]);
}
