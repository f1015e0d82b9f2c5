; Every form of global, type and constant survives being read and printed.
; flags: -filetype=ll
; llvm: sees no change

source_filename = "globals.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl first"
module asm "first: ret"

%pair = type { i32, %inner }
%inner = type <{ i8, [2 x i16] }>
%hidden = type opaque
%"odd name" = type {}
%0 = type { ptr }

$group = comdat any
$own = comdat largest

@plain = global i32 7
@0 = private unnamed_addr constant [6 x i8] c"a\22\5C\0A\FF\00", align 1
@"needs quotes\01" = internal global %"odd name" zeroinitializer
@outside = external dllimport global %hidden
@maybe = extern_weak hidden global i8
@own = linkonce_odr dso_local local_unnamed_addr global %0 { ptr @later }, comdat
@member = weak_odr protected global i8 0, section ".data.x", partition "part", comdat($group), align 64
@shared = common global i64 0
@copy = available_externally constant i8 1
@slot = thread_local global i32 0
@fast_slot = thread_local(initialexec) addrspace(1) externally_initialized global i32 0
@far = global i32 0, code_model "large", no_sanitize_address, sanitize_address_dyninit, !note !0 #0
@later = weak global %pair { i32 -1, %inner <{ i8 -128, [2 x i16] [i16 1, i16 undef] }> }
@llvm.used = appending global [1 x ptr] [ptr @plain], section "llvm.metadata"
@integers = global { i1, i7, i64, i65, i128, i300 } { i1 true, i7 -64, i64 -9223372036854775808, i65 18446744073709551615, i128 -170141183460469231731687303715884105728, i300 10000000000000000000000000000000000000000000000000000000000000000000001 }
@floats = global { half, bfloat, float, float, double, double } { half 0xH3C00, bfloat 0xR7FC1, float 1.500000e+00, float 0x7FF4000000000000, double -0.000000e+00, double 0x3FD5555555555555 }
@long_floats = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, ppc_fp128 0xM40080000000000000000000000000000 }
@vectors = global { <2 x i8>, <4 x float>, <2 x ptr> } { <2 x i8> <i8 1, i8 poison>, <4 x float> splat (float 2.000000e+00), <2 x ptr> <ptr null, ptr @plain> }
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @plain to i64), i64 ptrtoaddr (ptr @0 to i64)) to i32)
@inside = global ptr getelementptr inbounds nuw inrange(-4, 8) (%pair, ptr @later, i64 0, i32 1)
@other_space = global ptr addrspace(2) addrspacecast (ptr @plain to ptr addrspace(2))
@wrapped = global [3 x ptr] [ptr dso_local_equivalent @resolver, ptr no_cfi @resolver, ptr ptrauth (ptr @resolver, i32 2, i64 7)]
@labels = global [2 x ptr] [ptr blockaddress(@resolver, %named), ptr blockaddress(@resolver, %1)]
@same = hidden alias i32, ptr @plain
@offset = internal unnamed_addr alias i8, getelementptr (i8, ptr @plain, i64 1)
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() section ".text.x" comdat($group) align 32 gc "shadow-stack" prefix { i32 } { i32 1 } prologue i8 -112 {
  indirectbr ptr blockaddress(@resolver, %named), [label %named, label %1]

named:
  ret ptr null

1:
  ret ptr @1
}

declare !note !0 extern_weak cc 99 void @1(target("thing", i8, 3), <vscale x 2 x i64>, ...) unnamed_addr addrspace(0)

attributes #0 = { "key"="value" }

!0 = !{}
