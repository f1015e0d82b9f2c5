; flags: -filetype=ll -o -
; llvm: accepts the output

; --- attributes
; CHECK: declare void @f(ptr captures(none)) #0
; CHECK: attributes #0 = { memory(argmem: read) }
declare void @f(i8* nocapture) argmemonly readonly

; --- lifetime markers name their slot, or go
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
; CHECK: declare void @llvm.lifetime.start.p0(ptr captures(none))
; CHECK: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NEXT: ret void
define void @f(i8* %other) {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %other)
  ret void
}

; --- the alignment of a masked access
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)
; CHECK: call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> %mask, <2 x i32> undef)
define <2 x i32> @f(<2 x i32>* %p, <2 x i1> %mask) {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %p, i32 8, <2 x i1> %mask, <2 x i32> undef)
  ret <2 x i32> %v
}

; --- renamed intrinsics
; CHECK: declare i32 @llvm.get.rounding()
declare i32 @llvm.flt.rounds()

; --- constant expressions that became instructions
@weak = extern_weak global i32
; CHECK: [[TEST:%.*]] = icmp ne ptr @weak, null
; CHECK-NEXT: [[WIDE:%.*]] = zext i1 [[TEST]] to i32{{$}}
; CHECK-NEXT: store i32 [[WIDE]], ptr %p, align 4, !nontemporal
define void @f(i32* %p) {
  store i32 zext (i1 icmp ne (i32* @weak, i32* null) to i32), i32* %p, !nontemporal !{i32 1}
  ret void
}

; --- assembly operands in memory
; CHECK: (ptr elementtype(i32) %p, i32 1)
define void @f(i32* %p) {
  %r = call i32 asm "", "=r,=*m,r"(i32* %p, i32 1)
  ret void
}

; --- debug intrinsics
declare void @llvm.dbg.value(metadata, metadata, metadata)
; CHECK: #dbg_value(i32 %a, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NEXT: ret void
define void @f(i32 %a) !dbg !3 {
  call void @llvm.dbg.value(metadata i32 %a, metadata !4, metadata !DIExpression()), !dbg !5
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "f.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", unit: !1)
!4 = !DILocalVariable(name: "a", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
