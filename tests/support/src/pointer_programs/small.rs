//! Functions of six blocks whose loads are partly redundant, small enough to be proved.

use fastrand::Rng;

/// A diamond, which for some seeds is the body of a loop, with accesses and calls in each block.
pub fn module(seed: u64) -> String {
    let (mut random, mut count) = (Rng::with_seed(seed), 0);
    let [entry, left, right, join] = [(); 4].map(|()| {
        let statements = (0..random.usize(..3)).map(|_| {
            count += 1;
            let pointer = ["%a", "%b", "%next", "@shared", "%local"][random.usize(..5)];
            match random.u8(..6) {
                0..3 => format!(
                    "  %v{count} = load i32, ptr {pointer}\n  call void @use(i32 %v{count})\n"
                ),
                3 | 4 => format!("  store i32 {}, ptr {pointer}\n", ["%x", "7"][random.usize(..2)]),
                _ => "  call void @unknown()\n".into(),
            }
        });
        statements.collect::<String>()
    });
    let again = if random.bool() { "%head" } else { "%exit" };
    format!(
        "@shared = global i32 0
declare void @unknown()
declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn

define i32 @f(ptr noundef %a, ptr noundef %b, i32 noundef %x) {{
entry:
  %local = alloca i32
  store i32 0, ptr %local
  %next = getelementptr i32, ptr %a, i64 1
{entry}  br label %head
head:
  %first = load i32, ptr %b
  %is_low = icmp slt i32 %first, %x
  br i1 %is_low, label %left, label %right
left:
{left}  %early = load i32, ptr %a
  call void @use(i32 %early)
  br label %join
right:
{right}  br label %join
join:
  %late = load i32, ptr %a
{join}  %is_done = icmp eq i32 %late, %x
  br i1 %is_done, label %exit, label {again}
exit:
  ret i32 %late
}}
"
    )
}
