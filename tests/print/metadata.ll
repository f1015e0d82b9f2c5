; Every form of metadata survives being read and printed.
; flags: -filetype=ll
; llvm: sees no change

@counter = global i32 0, !dbg !20

declare i64 @llvm.read_register.i64(metadata)

define void @f(i32 %x, ptr %p) !dbg !30 {
    #dbg_declare(ptr %p, !33, !DIExpression(), !34)
    #dbg_value(!DIArgList(i32 %x, i64 %later), !33, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !34)
    #dbg_label(!35, !34)
  %later = call i64 @llvm.read_register.i64(metadata !{!"rsp"}), !dbg !DILocation(line: 9, scope: !32, isImplicitCode: true, atomGroup: 1, atomRank: 2)
  store i32 %x, ptr %p, align 4, !DIAssignID !36
    #dbg_assign(i32 %x, !33, !DIExpression(), !36, ptr %p, !DIExpression(), !34)
    #dbg_value(!{}, !33, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !34)
  ret void, !dbg !34
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!odd\20name = !{!3, !4, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !22, !23, !24}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test; \22quoted\22", isOptimized: true, flags: "-O2", runtimeVersion: 1, splitDebugFilename: "a.dwo", emissionKind: FullDebug, globals: !{!20}, macros: !{!25}, dwoId: 18446744073709551615, splitDebugInlining: false, nameTableKind: None, sysroot: "/", sdk: "x")
!1 = !DIFile(filename: "a.c", directory: "/tmp", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !{!3, null, ptr @counter, <2 x i8> <i8 1, i8 2>, !{!{}}}
!4 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!1, null})
!5 = !DIBasicType(name: "int", size: 32, align: 32, encoding: DW_ATE_signed, flags: DIFlagBigEndian)
!6 = !DISubrange(count: -1, lowerBound: 0, stride: !DIExpression(DW_OP_constu, 4))
!7 = !DIGenericSubrange(lowerBound: !DIExpression(DW_OP_consts, 1), upperBound: 7, stride: 2)
!8 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!9 = !DIEnumerator(name: "low", value: -9223372036854775808)
!10 = !DIFixedPointType(name: "q", size: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 3)
!11 = !DIStringType(name: "s", stringLengthExpression: !DIExpression(), size: 8)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !14, baseType: !5, size: 3, offset: 5, flags: DIFlagPublic | DIFlagBitField, extraData: i64 0)
!14 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "t", file: !1, line: 2, size: 32, flags: DIFlagTypePassByValue | DIFlagVirtualInheritance, elements: !{!13}, runtimeLang: DW_LANG_Rust, templateParams: !{!15, !16}, identifier: "id")
!15 = !DITemplateTypeParameter(name: "T", type: !5, defaulted: true)
!16 = !DITemplateValueParameter(name: "N", type: !5, value: i32 3)
!17 = !DISubrangeType(name: "r", size: 8, baseType: !5, lowerBound: i64 -1, upperBound: i64 9)
!18 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !19, file: !1, line: 1)
!19 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "counter", scope: !0, file: !1, line: 1, type: !5, isLocal: false, isDefinition: true)
!22 = !DIModule(scope: null, name: "m", configMacros: "-DX", includePath: "/", isDecl: true)
!23 = !DIObjCProperty(name: "p", setter: "set", getter: "get", attributes: 7, type: !5)
!24 = !DICommonBlock(scope: !30, declaration: !21, name: "c")
!25 = !DIMacroFile(file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 1, name: "A", value: "1")})
!30 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 3, type: !DISubroutineType(cc: DW_CC_nocall, types: !{null, !5}), scopeLine: 4, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!31 = distinct !DILexicalBlock(scope: !30, file: !1, line: 5, column: 6)
!32 = !DILexicalBlockFile(scope: !31, file: !1, discriminator: 2)
!33 = !DILocalVariable(name: "x", arg: 1, scope: !30, file: !1, line: 3, type: !5)
!34 = !DILocation(line: 3, column: 1, scope: !30)
!35 = !DILabel(scope: !30, name: "out", file: !1, line: 8, coroSuspendIdx: 0)
!36 = distinct !DIAssignID()
