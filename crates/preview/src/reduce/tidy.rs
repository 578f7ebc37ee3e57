//! Takes out of LLVM's print of a module what a test does not need.

use db::Document;
use ir::Declaration;
use rustc_hash::FxHashSet;

use crate::merge::tokens;

/// `printed` without comments, the source file's name, use-list orders, and the attributes of
/// intrinsics. LLVM adds those by itself, and other releases may not read them.
pub(super) fn tidy(printed: &str) -> String {
    let code = tokens::rewrite(printed, |token| tokens::is_comment(token).then(String::new));
    let document = Document::new(code);
    let mut text = String::new();
    for item in document.items() {
        let source = document.slice(item.span);
        match document.declaration(item) {
            Declaration::Global(global) if global.name.intrinsic().is_some() => {
                let bare = global.signature().map(|it| it.declaration(global.name));
                text += &bare.map_or(source.to_string(), |it| source.replace(source.trim(), &it));
            }
            _ => text += &source,
        }
    }
    let groups = |line| tokens::words(line).filter(|it| tokens::number_after('#', it).is_some());
    let is_group = |line: &str| line.starts_with("attributes #");
    let users = text.lines().filter(|line| line.contains('#') && !is_group(line));
    let used: FxHashSet<_> = users.flat_map(groups).collect();
    let is_needed = |line: &&str| match line.trim_start() {
        _ if is_group(line) => line.split(' ').nth(1).is_some_and(|it| used.contains(it)),
        code => !["source_filename ", "uselistorder ", "uselistorder_bb "]
            .iter()
            .any(|it| code.starts_with(it)),
    };
    let (mut tidy, mut previous, mut has_gap) = (String::new(), "", false);
    for line in text.lines().map(str::trim_end).filter(is_needed) {
        if !line.is_empty() {
            let is_in_list = [previous, line].iter().all(|it| it.starts_with("declare "));
            let needs_gap = has_gap && !previous.is_empty() && line != "}" && !is_in_list;
            tidy.extend([if needs_gap { "\n" } else { "" }, line, "\n"]);
            previous = line;
        }
        has_gap = line.is_empty();
    }
    tidy
}

#[test]
fn only_the_code_stays() {
    let printed = "; ModuleID = '/tmp/a.ll'\nsource_filename = \"/tmp/a.c\"\n\n\
        ; Function Attrs: cold\ndefine void @f(i1 %c) #1 {\nb:    ; preds = %b\n  br label %b\n\n\
        ; uselistorder directives\n  uselistorder i1 %c, { 1, 0 }\n}\n\n\
        ; Function Attrs: nounwind\ndeclare void @llvm.assume(i1 noundef) #0\n\n\
        attributes #0 = { nounwind }\nattributes #1 = { cold }\n";
    let expected = "define void @f(i1 %c) #1 {\nb:\n  br label %b\n}\n\n\
        declare void @llvm.assume(i1)\n\nattributes #1 = { cold }\n";
    assert_eq!(tidy(printed), expected);
    assert_eq!(tidy(expected), expected);
}
