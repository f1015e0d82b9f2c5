; Each global goes in the section that llc puts it in.
; llvm: makes the same object
target triple = "x86_64-unknown-linux-gnu"

; --- by contents
@data = global i32 1
@zero = global i32 0
@undefined = global i32 undef
@constant = constant i32 2
@zero_constant = constant i32 0
@address = constant ptr @data
@changed_outside = externally_initialized global i32 3

; --- addresses in position-independent code
; flags: -relocation-model=pic
@data = internal global i32 1
@address = constant ptr @data
@number = constant i64 5

; --- what the linker may merge
@text = private unnamed_addr constant [3 x i8] c"ab\00"
@empty = private unnamed_addr constant [1 x i8] zeroinitializer
@inner_zero = private unnamed_addr constant [5 x i8] c"a\00bc\00"
@unended = private unnamed_addr constant [3 x i8] c"abc"
@named = constant [3 x i8] c"cd\00"
@four = private unnamed_addr constant float 1.0
@eight = private unnamed_addr constant double 2.0
@sixteen = private unnamed_addr constant <4 x i32> splat (i32 3)
@users = global [2 x ptr] [ptr @text, ptr getelementptr (i8, ptr @text, i64 1)]

; --- wide and aligned strings
@wide = private unnamed_addr constant [3 x i16] [i16 97, i16 98, i16 0]
@wider = private unnamed_addr constant [3 x i32] [i32 97, i32 98, i32 0]
@aligned = private unnamed_addr constant [3 x i8] c"ab\00", align 16

; --- named by the module
@data = global i32 1, section "mine"
@zero = global i32 0, section "mine"
@constant = constant i32 2, section ".rodata.mine"
@bss = global i32 0, section ".bss.mine"
@note = constant i32 3, section ".note.mine"
@hook = global ptr @function, section ".init_array"
@local = thread_local global i32 4, section ".tdata.mine"
@large = global [40 x i8] zeroinitializer, section "roomy"
@comment = global i32 5, section "llvm.metadata"
define void @function() section ".text.mine" { ret void }
define void @elsewhere() section "code" { ret void }

; --- odd names
@space = global i8 1, section "a b"
@comma = global i8 2, section "a,b"
@digit = global i8 4, section "1st"
@hash = global i8 5, section "a#b;c"

; --- one for each
; flags: -function-sections -data-sections
@data = global i32 1
@zero = global i32 0
@constant = constant i32 2
@local = thread_local global i32 3
@private = private global i32 4
@text = private unnamed_addr constant [3 x i8] c"ab\00"
define void @function() { ret void }
define void @"a b"() { ret void }

; --- comdats
$inline = comdat any
$unsigned = comdat any
$kept = comdat nodeduplicate
$"a b" = comdat any
@counter = linkonce_odr global i32 0, comdat($inline)
@table = linkonce_odr constant ptr @inline, comdat($inline)
@member = global i32 1, comdat($unsigned)
@kept = global i32 2, comdat
@"a b" = weak global i32 3, comdat
@placed = weak global i32 4, section "mine", comdat($inline)
define linkonce_odr void @inline() comdat { ret void }

; --- retained
@kept = internal global i32 1
@kept_here = internal global i32 2, section "mine"
@plain = internal global i32 3
@llvm.used = appending global [3 x ptr] [ptr @kept, ptr @kept_here, ptr @function], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @plain], section "llvm.metadata"
define internal void @function() { ret void }

; --- constructors and destructors
$key = comdat any
@key = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @first, ptr null },
  { i32, ptr, ptr } { i32 101, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @first, ptr @key }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @first, ptr null }]
define internal void @first() { ret void }
define void @second() { ret void }

; --- names that the toolchain knows, and data that is not loaded
@coverage = constant i32 1, section "__llvm_covfun"
@bitcode = constant i32 1, section ".llvmbc"
@offloaded = constant i32 1, section ".llvm.offloading", !exclude !0
@unlinked = constant i32 1, section "private", !exclude !0
@short = global i32 0, section ".sbss"
@once = global i32 0, section ".gnu.linkonce.b.once"
@note = constant i32 0, section ".notes"
!0 = !{}

; --- the medium code model
; flags: -code-model=medium
@small = global i32 1
@zero = global [70000 x i8] zeroinitializer

; --- the module's threshold for large data, which clang heeds and llc does not
; flags: -code-model=medium
; llvm: accepts
; CHECK: .section .bss,
; CHECK: small:
; CHECK: .section .lbss,
; CHECK: large:
@small = global [8 x i8] zeroinitializer
@large = global [9 x i8] zeroinitializer
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Large Data Threshold", i64 8}
