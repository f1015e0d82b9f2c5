; What is added to a function for the sake of the processor's checks, of tracers and of profilers.
; flags: -O2

; --- the targets of indirect branches are marked, and the object says so
; CHECK-LABEL: f:
; CHECK:      endbr64
; CHECK:      call{{.*}}setjmp
; CHECK-NEXT: endbr64
; CHECK:      .byte {{62|0x3e}}
; CHECK-NEXT: callq *
; CHECK:      endbr64
; CHECK:      _Unwind_Resume
; CHECK-LABEL: unmarked:
; CHECK-NOT:  endbr64
; CHECK:      .note.gnu.property
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
define void @f(ptr %p) personality ptr @personality {
  call i32 @setjmp(ptr null)
  invoke void %p() nocf_check to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
define void @unmarked() nocf_check {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

; --- which functions get a stack protector
; CHECK-LABEL: short:
; CHECK-NOT:   %fs:40
; CHECK-LABEL: long:
; CHECK:       %fs:40
; CHECK:       __stack_chk_fail
; CHECK-LABEL: private:
; CHECK-NOT:   %fs:40
; CHECK-LABEL: passed:
; CHECK:       %fs:40
declare void @use(ptr)
define void @short() ssp {
  %p = alloca [7 x i8]
  call void @use(ptr %p)
  ret void
}
define void @long() ssp {
  %p = alloca { i32, [8 x i8] }
  call void @use(ptr %p)
  ret void
}
define void @private() sspstrong {
  %p = alloca { i32, i32 }
  %field = getelementptr i8, ptr %p, i64 4
  store volatile i32 1, ptr %field
  ret void
}
define void @passed() sspstrong {
  %p = alloca i32
  call void @use(ptr %p)
  ret void
}

; --- a guard elsewhere in a segment
; CHECK: %gs:64
define void @f() sspreq {
  ret void
}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard-reg", !"gs"}
!1 = !{i32 1, !"stack-protector-guard-offset", i32 64}

; --- a guard in a variable
; CHECK: __stack_chk_guard
define void @f() sspreq {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"global"}

; --- room for a patch, and a tracer
; CHECK:      [[ROOM:.LBB[0-9_]+]]:
; CHECK-NEXT: {{144|0x90|220}}
; CHECK:      f:
; CHECK:      call{{.*}}__fentry__
; CHECK:      __patchable_function_entries
; CHECK:      .quad [[ROOM]]
define void @f() "patchable-function-prefix"="1" "patchable-function-entry"="2" "fentry-call"="true" {
  ret void
}

; --- profilers
; CHECK:      call{{.*}}mcount
; CHECK:      $f, %edi
; CHECK:      call{{.*}}__cyg_profile_func_exit
define dso_local void @f() "instrument-function-entry-inlined"="mcount" "instrument-function-exit-inlined"="__cyg_profile_func_exit" {
  ret void
}

; --- a routine in place of a trap
; CHECK: call{{.*}}report
define void @f() {
  call void @llvm.trap() "trap-func-name"="report"
  unreachable
}
