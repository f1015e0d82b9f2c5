; Every form of instruction survives being read and printed.
; flags: -filetype=ll
; llvm: sees no change

declare i32 @printf(ptr, ...)

declare void @callee(i32)

declare i32 @personality(...)

define i64 @integers(i32 %a, i32 %0) {
entry:
  %1 = add nuw nsw i32 %a, %0
  %2 = sub i32 %1, -1
  %3 = mul nsw i32 %2, 100000000
  %4 = udiv exact i32 %3, %a
  %5 = sdiv i32 %4, %a
  %6 = urem i32 %5, %a
  %7 = srem i32 %6, %a
  %8 = shl nuw i32 %7, 1
  %9 = lshr exact i32 %8, 1
  %10 = ashr i32 %9, 1
  %11 = and i32 %10, undef
  %12 = or disjoint i32 %11, poison
  %"a name" = xor i32 %12, %a
  %13 = icmp samesign ult i32 %"a name", 3
  %14 = select i1 %13, i32 %a, i32 0
  %15 = freeze i32 %14
  %16 = trunc nuw nsw i32 %15 to i8
  %17 = zext nneg i8 %16 to i16
  %18 = sext i16 %17 to i64
  %19 = inttoptr i64 %18 to ptr
  %20 = addrspacecast ptr %19 to ptr addrspace(1)
  %21 = ptrtoaddr ptr %19 to i64
  %22 = ptrtoint ptr addrspace(1) %20 to i64
  ret i64 %22
}

define i32 @floats(float %x) {
  %1 = fadd fast float %x, 1.000000e+00
  %2 = fsub nnan ninf float %1, %x
  %3 = fmul reassoc nsz arcp contract afn float %2, %x
  %4 = fdiv float %3, %x
  %5 = frem float %4, %x
  %6 = fneg nsz float %5
  %7 = fcmp nnan uno float %6, %x
  %8 = fpext nnan float %6 to double
  %9 = fptrunc double %8 to half
  %10 = fptoui half %9 to i8
  %11 = uitofp nneg i8 %10 to float
  %12 = fptosi float %11 to i8
  %13 = sitofp i8 %12 to float
  %14 = bitcast float %13 to i32
  ret i32 %14
}

define void @memory(ptr %p, i64 %n, <2 x i64> %v) {
  %1 = alloca { i8, [2 x i32] }, align 16
  %2 = alloca i8, i64 %n, align 1, addrspace(5)
  %3 = getelementptr inbounds nuw { i8, [2 x i32] }, ptr %1, i64 0, i32 1, i64 %n
  %4 = getelementptr nusw i8, ptr %p, <2 x i64> %v
  %5 = load volatile i32, ptr %3, align 4, !range !0
  %6 = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store i32 %5, ptr %p, align 1
  store atomic volatile i32 %6, ptr %p seq_cst, align 4
  fence syncscope("agent") acq_rel
  %7 = cmpxchg weak volatile ptr %p, i32 %5, i32 %6 release monotonic, align 4
  %8 = atomicrmw volatile usub_sat ptr %p, i32 1 monotonic, align 8
  %9 = va_arg ptr %p, double
  ret void
}

define { i8, [2 x i32] } @members(<4 x i32> %v, { i8, [2 x i32] } %s) {
  %1 = extractelement <4 x i32> %v, i64 1
  %2 = insertelement <4 x i32> %v, i32 %1, i8 0
  %3 = shufflevector <4 x i32> %2, <4 x i32> poison, <2 x i32> <i32 7, i32 poison>
  %4 = extractvalue { i8, [2 x i32] } %s, 1, 0, !note !1
  %5 = insertvalue { i8, [2 x i32] } %s, i32 %4, 1, 1
  ret { i8, [2 x i32] } %5
}

define i32 @branches(i32 %x, i1 %c) {
  br label %test

after:
  ret i32 %count

test:
  %count = phi i32 [ 0, %0 ], [ %x, %1 ], !note !1
  switch i32 %x, label %1 [
    i32 1, label %after
    i32 -70000000, label %2
  ]

1:
  br i1 %c, label %test, label %after

2:
  unreachable
}

define i32 @calls(ptr %p, ...) personality ptr @personality {
  tail call void @callee(i32 noundef 1) #0 [ "deopt"(i32 1, ptr %p), "empty"() ]
  %1 = notail call nnan coldcc noundef float %p()
  %2 = call i32 asm sideeffect alignstack inteldialect "mov $0, 1", "=r"()
  callbr void asm "jmp ${0:l}", "!i"() to label %3 [label %last]

3:
  %4 = invoke i32 (ptr, ...) @printf(ptr %p, double 2.000000e+00) to label %last unwind label %pad

pad:
  %5 = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @callee]
  resume { ptr, i32 } %5

last:
  %6 = musttail call i32 (ptr, ...) @printf(ptr %p, ...)
  ret i32 %6
}

define void @funclets() personality ptr @personality {
  invoke void @callee(i32 0) to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean

handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done

clean:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:
  ret void
}

attributes #0 = { nounwind }

!0 = !{i32 0, i32 10}
!1 = !{}
