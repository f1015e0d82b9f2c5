; flags: -O2 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942

; --- the descriptor and the note hold what the kernel uses
; CHECK: .amdhsa_group_segment_fixed_size 400
; CHECK: .amdhsa_private_segment_fixed_size 0
; CHECK: .amdgpu_metadata
; CHECK-DAG: global_buffer
; CHECK-DAG: by_value
; CHECK-DAG: amdgcn-amd-amdhsa--gfx942
@shared = addrspace(3) global [100 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %to, i32 %index) {
  %from = getelementptr i32, ptr addrspace(3) @shared, i32 %index
  %value = load i32, ptr addrspace(3) %from
  store i32 %value, ptr addrspace(1) %to
  ret void
}

; --- a uniform load is on the scalar unit, and loads are counted
; CHECK: s_load_dword s
; CHECK: global_load_dword
; CHECK: global_load_dword
; CHECK: vmcnt(1)
define amdgpu_kernel void @k(ptr addrspace(1) noalias %data, ptr addrspace(4) %scale) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr float, ptr addrspace(1) %data, i32 %lane
  %second = getelementptr float, ptr addrspace(1) %first, i32 100
  %s = load float, ptr addrspace(4) %scale
  %a = load float, ptr addrspace(1) %first
  %b = load float, ptr addrspace(1) %second
  %scaled = fmul float %a, %s
  %sum = fadd float %scaled, %b
  store float %sum, ptr addrspace(1) %first
  ret void
}

; --- too much shared memory
@shared = addrspace(3) global [20000 x i32] poison
define amdgpu_kernel void @k() {
; error: the shared variables take 80000 bytes
  store volatile i32 0, ptr addrspace(3) @shared
  ret void
}

; --- a name stays a name in the note
; CHECK: .name: !str "k\x22\x0a.end_amdgpu_metadata"
define amdgpu_kernel void @"k\22\0A.end_amdgpu_metadata"() {
  ret void
}
