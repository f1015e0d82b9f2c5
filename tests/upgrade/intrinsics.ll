; flags: -filetype=ll -o -
; llvm: accepts the output

; --- arguments that came later, and attributes that are wrong
; CHECK-NOT: declare i32 @llvm.ctlz.i32(i32)
; CHECK: %zeros = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
; CHECK-NEXT: %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
; CHECK-NEXT: call void @llvm.var.annotation.p0.p0(ptr %p, ptr %p, ptr %p, i32 1, ptr null)
; CHECK-NEXT: ret void
; CHECK: declare i32 @llvm.bswap.i32(i32) [[PURE:#[0-9]+]]
; CHECK: declare i32 @llvm.ctlz.i32(i32, i1 immarg) [[PURE]]
; CHECK: [[PURE]] = { nounwind speculatable willreturn nofree nosync nocallback memory(none) }
declare i32 @llvm.ctlz.i32(i32)
declare i64 @llvm.objectsize.i64(i8*, i1)
declare void @llvm.var.annotation(i8*, i8*, i8*, i32)
declare void @llvm.stackprotectorcheck(i8**)
define void @f(i32 %a, i8* %p) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %a)
  %size = call i64 @llvm.objectsize.i64(i8* %p, i1 true)
  call void @llvm.var.annotation(i8* %p, i8* %p, i8* %p, i32 1)
  call void @llvm.stackprotectorcheck(i8** null)
  ret void
}
declare i32 @llvm.bswap.i32(i32) noreturn

; --- the alignment of a copy
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 8 %p, ptr align 8 %q, i64 16, i1 false)
; CHECK: call void @llvm.memset.p0.i32(ptr align 1 %p, i8 0, i32 3, i1 true)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
define void @f(i8* %p, i8* %q) {
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %q, i64 16, i32 8, i1 false)
  call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 3, i32 0, i1 true)
  ret void
}

; --- experimental names
; CHECK: call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %v)
; CHECK: call float @llvm.vector.reduce.fadd.v4f32(float %start, <4 x float> %w)
; CHECK: shufflevector <4 x i32> %v, <4 x i32> %v, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
define void @f(<4 x i32> %v, <4 x float> %w, float %start) {
  %most = call i32 @llvm.experimental.vector.reduce.umax.i32.v4i32(<4 x i32> %v)
  %sum = call float @llvm.experimental.vector.reduce.v2.fadd.f32.v4f32(float %start, <4 x float> %w)
  %spliced = call <4 x i32> @llvm.experimental.vector.splice.v4i32(<4 x i32> %v, <4 x i32> %v, i32 -1)
  store <4 x i32> %spliced, <4 x i32>* null
  ret void
}

; --- Arm
; CHECK: @llvm.ctlz.v4i32(<4 x i32> %v, i1 false)
; CHECK: @llvm.ctpop.v4i32(<4 x i32> %v)
; CHECK: @llvm.roundeven.v4f32(<4 x float> %w)
; CHECK: @llvm.aarch64.neon.faddp.v4f32(<4 x float> %w, <4 x float> %w)
; CHECK: @llvm.thread.pointer.p0()
; CHECK: @llvm.vector.extract.nxv4i32.nxv8i32(<vscale x 8 x i32> %tuple, i64 4)
; CHECK: @llvm.aarch64.sve.ld2.sret.nxv4i32(
; CHECK: fptrunc <4 x float> %w to <4 x bfloat>
define <8 x bfloat> @f(<4 x i32> %v, <4 x float> %w, <vscale x 8 x i32> %tuple, <vscale x 4 x i1> %lanes) {
  %zeros = call <4 x i32> @llvm.arm.neon.vclz.v4i32(<4 x i32> %v)
  %ones = call <4 x i32> @llvm.arm.neon.vcnt.v4i32(<4 x i32> %v)
  %rounded = call <4 x float> @llvm.aarch64.neon.frintn.v4f32(<4 x float> %w)
  %pairs = call <4 x float> @llvm.aarch64.neon.addp.v4f32(<4 x float> %w, <4 x float> %w)
  %own = call i8* @llvm.aarch64.thread.pointer()
  %part = call <vscale x 4 x i32> @llvm.aarch64.sve.tuple.get.nxv4i32.nxv8i32(<vscale x 8 x i32> %tuple, i32 1)
  %both = call <vscale x 8 x i32> @llvm.aarch64.sve.ld2.nxv8i32.nxv4i1.p0i32(<vscale x 4 x i1> %lanes, i32* null)
  %narrow = call <8 x bfloat> @llvm.aarch64.neon.bfcvtn(<4 x float> %w)
  ret <8 x bfloat> %narrow
}

; --- AMDGPU
; CHECK: atomicrmw volatile uinc_wrap ptr addrspace(1) %global, i32 9 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory
; CHECK: atomicrmw fadd ptr addrspace(3) %shared, float %x syncscope("agent") seq_cst, align 4{{$}}
; CHECK: @llvm.ldexp.f32.i32(float %x, i32 2)
; CHECK: @llvm.amdgcn.readfirstlane.i32(i32 %old)
; CHECK: @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %old, i32 0, i32 1)
define void @f(i32 addrspace(1)* %global, float addrspace(3)* %shared, float %x, <4 x i32> %buffer) {
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p1i32(i32 addrspace(1)* %global, i32 9, i32 2, i32 0, i1 true)
  %sum = call float @llvm.amdgcn.ds.fadd.f32(float addrspace(3)* %shared, float %x, i32 0, i32 0, i1 false)
  %scaled = call float @llvm.amdgcn.ldexp.f32(float %x, i32 2)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %old)
  %loaded = call float @llvm.amdgcn.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 %old, i1 true, i1 false)
  ret void
}

; --- BPF
; CHECK: @llvm.preserve.struct.access.index.p0.p0(ptr elementtype({ i8, i32 }) %p, i32 1, i32 1), !llvm.preserve.access.index
; CHECK: @llvm.bpf.preserve.field.info.p0(ptr %field, i64 0)
; CHECK: call i64 @llvm.bpf.btf.type.id(i32 0, i64 1), !llvm.preserve.access.index
define i32 @f({ i8, i32 }* %p) {
  %field = call i32* @llvm.preserve.struct.access.index.p0i32.p0sl_i8i32s({ i8, i32 }* %p, i32 1, i32 1), !llvm.preserve.access.index !{}
  %offset = call i32 @llvm.bpf.preserve.field.info.p0i32(i32* %field, i64 0)
  %id = call i32 @llvm.bpf.btf.type.id.p0i32.i32(i32* %field, i32 1, i64 1), !llvm.preserve.access.index !{}
  ret i32 %id
}

; --- x86's with new types, and its streaming stores
; CHECK: @llvm.x86.sse41.ptestz(<2 x i64>
; CHECK: @llvm.x86.sse41.insertps(<4 x float> %v, <4 x float> %v, i8 17)
; CHECK: @llvm.x86.avx512.mask.cmp.ps.128(<4 x float> %v, <4 x float> %v, i32 1, <4 x i1> splat (i1 true))
; CHECK: store <4 x float> %v, ptr %p, align 16, !nontemporal
define void @f(<4 x float> %v, i8* %p) {
  %zero = call i32 @llvm.x86.sse41.ptestz(<4 x float> %v, <4 x float> %v)
  %inserted = call <4 x float> @llvm.x86.sse41.insertps(<4 x float> %v, <4 x float> %v, i32 17)
  %less = call i8 @llvm.x86.avx512.mask.cmp.ps.128(<4 x float> %v, <4 x float> %v, i32 1, i8 -1)
  call void @llvm.x86.sse.movnt.ps(i8* %p, <4 x float> %v)
  ret void
}

; --- a lifetime marker that names no alloca takes the others with it
; CHECK-LABEL: @stray(
; CHECK-NOT: call
; CHECK-LABEL: @plain(
; CHECK: call void @llvm.lifetime.start.p0(ptr %a)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @stray(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  %either = select i1 %c, ptr %a, ptr %b
  call void @llvm.lifetime.start.p0(i64 4, ptr %either)
  ret void
}
define void @plain() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @llvm.lifetime.start.p0(i64 4, ptr undef)
  ret void
}
