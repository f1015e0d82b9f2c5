// What stands before each test in OpenCL.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL(name) \
  kernel __attribute__((reqd_work_group_size(128, 1, 1))) void name(global const float *restrict in, global float *restrict out)
#define LANE __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define ID (GROUP * __builtin_amdgcn_workgroup_size_x() + LANE)
// The input at an index, as an integer from 0 to 127.
#define NUMBER(index) ((int)(in[index] * 8) + 64)
#define BARRIER() \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
