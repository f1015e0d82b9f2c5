; Every form of attribute survives being read and printed.
; flags: -filetype=ll
; llvm: sees no change

declare noundef nonnull align 8 dereferenceable(16) ptr @pointers(ptr noalias captures(none) readonly, ptr byval({ i8, i32 }) align 4, ptr captures(address_is_null, ret: address, provenance) dereferenceable_or_null(2), ptr captures(ret: read_provenance) "key"="value" "alone") #0

declare void @result(ptr dead_on_unwind writable sret([4 x i64]) initializes((0, 4), (8, 32)), ptr nest, ptr swiftself) #1

declare fastcc zeroext range(i8 -3, 7) i8 @numbers(i16 signext inreg, i128 range(i128 -18446744073709551617, 5), float nofpclass(nan ninf zero), double nofpclass(all)) #2

declare preserve_mostcc ptr @allocate(i64, i64 allocalign, ptr allocptr) #3

declare riscv_vls_cc(256) void @lengths() #4

attributes #0 = { nounwind uwtable memory(read, argmem: readwrite, inaccessiblemem: none) "frame-pointer"="all" }
attributes #1 = { alignstack=16 uwtable(sync) memory(argmem: write) }
attributes #2 = { cold noreturn memory(errnomem: write) vscale_range(1,16) }
attributes #3 = { allocsize(0,1) allockind("realloc,aligned") }
attributes #4 = { vscale_range(2) }
