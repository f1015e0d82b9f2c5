; flags: -filetype=ll -o -
; llvm: accepts the output

; --- typed metadata, scalar access tags and the vectoriser's hints
; CHECK: load i32, ptr %p, align 4, !tbaa [[TAG:![0-9]+]]
; CHECK: store i32 %n, ptr %p, align 4, !tbaa [[CONSTANT:![0-9]+]]
; CHECK-DAG: [[TAG]] = !{[[INT:![0-9]+]], [[INT]], i64 0}
; CHECK-DAG: [[CONSTANT]] = !{[[SCALAR:![0-9]+]], [[SCALAR]], i64 0, i64 1}
; CHECK-DAG: !{!"llvm.loop.interleave.count", i32 4}
; CHECK-DAG: !{!"llvm.loop.vectorize.width", i32 8}
define void @f(i32* %p) {
  br label %loop
loop:
  %n = load i32* %p, !tbaa !1
  store i32 %n, i32* %p, !tbaa !2
  br label %loop, !llvm.loop !3
}
!0 = metadata !{metadata !"root"}
!1 = metadata !{metadata !"int", metadata !0}
!2 = metadata !{metadata !"fixed", metadata !0, i64 1}
!3 = metadata !{metadata !3, metadata !4, metadata !5}
!4 = metadata !{metadata !"llvm.vectorizer.unroll", i32 4}
!5 = metadata !{metadata !"llvm.vectorizer.width", i32 8}

; --- weights for the wrong number of targets
; CHECK: br i1 %c, label %next, label %next{{$}}
define void @f(i1 %c) {
  br i1 %c, label %next, label %next, !prof !{!"branch_weights", i32 1}
next:
  ret void
}

; --- debug info of an outdated version
; CHECK: warning: ignoring debug info that has the outdated version 1
; CHECK-NOT: dbg
declare void @llvm.dbg.declare(metadata, metadata)
declare void @llvm.dbg.value(metadata, i64, metadata)
define void @f(i32 %a) {
  %slot = alloca i32
  call void @llvm.dbg.declare(metadata !{i32* %slot}, metadata !0), !dbg !1
  call void @llvm.dbg.value(metadata !{i32 %a}, i64 0, metadata !0), !dbg !1
  ret void, !dbg !1
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = metadata !{i32 786449, null}
!1 = metadata !{i32 3, i32 1, metadata !0, null}
!2 = metadata !{i32 1, metadata !"Debug Info Version", i32 1}

; --- debug info of LLVM 4
; CHECK-NOT: warning
; CHECK: #dbg_declare(ptr %p, {{![0-9]+}}, !DIExpression(),
; CHECK-NEXT: #dbg_value(i32 %a, {{![0-9]+}}, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_constu, 2, DW_OP_minus),
; CHECK-NEXT: #dbg_value(ptr %p, {{![0-9]+}}, !DIExpression(DW_OP_deref),
; CHECK-NEXT: ret void
; CHECK-DAG: !DIGlobalVariableExpression(var: {{![0-9]+}}, expr: !DIExpression())
; CHECK-DAG: spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagMainSubprogram, unit: {{![0-9]+}}, retainedNodes:
; CHECK-DAG: !DINamespace(name: "n", scope: null)
@g = global i32 0, !dbg !7
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
define void @f(i32 %a, i32* %p) !dbg !3 {
  call void @llvm.dbg.declare(metadata i32* %p, metadata !4, metadata !DIExpression(DW_OP_deref)), !dbg !5
  call void @llvm.dbg.value(metadata i32 %a, i64 0, metadata !4, metadata !DIExpression(DW_OP_plus, 4, DW_OP_minus, 2)), !dbg !5
  call void @llvm.dbg.value(metadata i32 %a, i64 8, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.addr(metadata i32* %p, metadata !4, metadata !DIExpression()), !dbg !5
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, producer: "clang version 4.0.1", emissionKind: FullDebug, globals: !{!7})
!2 = !DIFile(filename: "old.c", directory: "")
!3 = distinct !DISubprogram(name: "f", scope: !9, file: !2, isLocal: true, isDefinition: true, flags: DIFlagMainSubprogram, unit: !1, variables: !{!4})
!4 = !DILocalVariable(name: "a", scope: !3, type: !6)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIGlobalVariableExpression(var: !8)
!8 = distinct !DIGlobalVariable(name: "g", scope: !1, type: !6, isLocal: false, isDefinition: true)
!9 = !DINamespace(name: "n", scope: null, file: !2, line: 1)
