; The kernel takes only C's names, members in the order that they lie, and unions whose members all start at 0.
@state = global i64 0, !dbg !3

define internal void @helper() {
  ret void
}

define i32 @entry(ptr %context) section "syscall" !dbg !20 {
  call void @helper(), !dbg !22
  ret i32 0, !dbg !22
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !1, emissionKind: FullDebug, globals: !{!3})
!1 = !DIFile(filename: "probe.rs", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())
!4 = distinct !DIGlobalVariable(name: "state", scope: !0, file: !1, type: !5, isDefinition: true)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "Option<char>", size: 64, elements: !{!6})
!6 = !DICompositeType(tag: DW_TAG_variant_part, scope: !5, size: 64, elements: !{!8}, discriminator: !7)
!7 = !DIDerivedType(tag: DW_TAG_member, scope: !5, baseType: !10, size: 32, offset: 32, flags: DIFlagArtificial)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "Some", scope: !6, baseType: !11, size: 64, extraData: i32 1)
!10 = !DIBasicType(name: "char", size: 32, encoding: DW_ATE_UTF)
!11 = !DICompositeType(tag: DW_TAG_structure_type, name: "(char, ())", size: 64, elements: !{!12, !13})
!12 = !DIDerivedType(tag: DW_TAG_member, name: "__0", scope: !11, baseType: !10, size: 32, offset: 32)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "__1", scope: !11, baseType: !14)
!14 = !DIBasicType(name: "()", encoding: DW_ATE_unsigned)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "*mut char", baseType: !10, size: 64)
!20 = distinct !DISubprogram(name: "entry", scope: !1, file: !1, line: 3, type: !21, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DISubroutineType(types: !{!10, !15})
!22 = !DILocation(line: 4, scope: !20)

; CHECK: FUNC 'helper' type_id={{[0-9]+}} linkage=static
; CHECK: INT 'char' size=4
; CHECK: PTR '(anon)'
; CHECK: 'arg0' type_id=
; CHECK: STRUCT 'Option_3C_char_3E_' size=8 vlen=1
; CHECK: UNION '(anon)' size=8 vlen=2
; CHECK-NEXT: 'Some' type_id={{[0-9]+}} bits_offset=0
; CHECK-NEXT: '(anon)' type_id={{[0-9]+}} bits_offset=0
; CHECK: STRUCT '_28_char_2C__20__28__29__29_' size=8 vlen=2
; CHECK-NEXT: '__1' type_id={{[0-9]+}} bits_offset=0
; CHECK-NEXT: '__0' type_id={{[0-9]+}} bits_offset=32
; CHECK: STRUCT '_28__29_' size=0 vlen=0
