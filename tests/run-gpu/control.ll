; What OpenCL cannot say: a loop with two entries, calls to an address that lanes differ in, a growing stack, and recursion.

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-n32:64-S32-A5-G1"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @two_entries(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %first, label %second
first:
  %a = phi i32 [ %lane, %entry ], [ %b.next, %second ]
  %a.next = add i32 %a, 7
  %a.done = icmp ugt i32 %a.next, 200
  br i1 %a.done, label %exit, label %second
second:
  %b = phi i32 [ %lane, %entry ], [ %a.next, %first ]
  %b.next = mul i32 %b, 2
  %b.done = icmp ugt i32 %b.next, 230
  br i1 %b.done, label %exit, label %first
exit:
  %result = phi i32 [ %a.next, %first ], [ %b.next, %second ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}

define internal i32 @doubled(i32 %value) {
  %result = shl i32 %value, 1
  ret i32 %result
}

define internal i32 @through_the_stack(i32 %value) {
  %count = add i32 %value, 1
  %items = alloca i32, i32 %count, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %items, i32 %value
  store volatile i32 %count, ptr addrspace(5) %last
  %other = call i32 @doubled(i32 %value)
  %kept = load volatile i32, ptr addrspace(5) %last
  %result = add i32 %kept, %other
  ret i32 %result
}

define amdgpu_kernel void @either_function(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  %callee = select i1 %odd, ptr @doubled, ptr @through_the_stack
  %small = and i32 %lane, 6
  %result = call i32 %callee(i32 %small)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}

define internal i32 @depth(i32 %count) noinline {
entry:
  %kept = alloca i32, addrspace(5)
  store volatile i32 %count, ptr addrspace(5) %kept
  %is.last = icmp eq i32 %count, 0
  br i1 %is.last, label %last, label %deeper
deeper:
  %fewer = sub i32 %count, 1
  %below = call i32 @depth(i32 %fewer)
  %own = load volatile i32, ptr addrspace(5) %kept
  %product = mul i32 %below, %own
  ret i32 %product
last:
  ret i32 1
}

define amdgpu_kernel void @recursion(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %count = and i32 %lane, 7
  %result = call i32 @depth(i32 %count)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}
