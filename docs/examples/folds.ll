; phiscope diff docs/examples/folds.ll

; No multiple of 13 is 100, but a product that wraps can be.
define i1 @src(i32 %x) {
  %product = mul i32 %x, 13
  %r = icmp eq i32 %product, 100
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  ret i1 false
}

; With nsw, wrapping gives poison, and the fold is right.
define i1 @src_nsw(i32 %x) {
  %product = mul nsw i32 %x, 13
  %r = icmp eq i32 %product, 100
  ret i1 %r
}

define i1 @tgt_nsw(i32 %x) {
  ret i1 false
}
