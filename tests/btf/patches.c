// Each kind of number that a loader patches.
struct task { int id; long flags : 5; struct task *parent; short name[4]; } __attribute__((preserve_access_index));
enum state { RUNNING, DEAD = -5 };
volatile long sink;

void entry(struct task *task) {
  // CHECK: [[#TASK:]]] STRUCT 'task'
  // CHECK: *(u32 *)(r1 + 0x0) = 0x3
  // CHECK-NEXT: CO-RE <byte_off> [[[#TASK]]] struct task::id (0:0)
  task->id = 3;
  // CHECK: = *(u64 *)(r1 + 0x8)
  // CHECK-NEXT: CO-RE <byte_off> {{.*}} struct task::parent (0:2)
  // CHECK: += 0x14
  // CHECK-NEXT: CO-RE <byte_off> {{.*}} struct task::name[2] (0:3:2)
  sink = (long)&task->parent->name[2];
  // CHECK: = 0x1b
  // CHECK-NEXT: CO-RE <lshift_u64> {{.*}} struct task::flags
  sink = __builtin_preserve_field_info(task->flags, 4);
  // CHECK: = 0x[[#%x,TASK]] ll
  // CHECK-NEXT: CO-RE <local_type_id> {{.*}} struct task
  sink = __builtin_btf_type_id(*task, 0);
  // CHECK: = 0x18
  // CHECK-NEXT: CO-RE <type_size> {{.*}} struct task
  sink = __builtin_preserve_type_info(*task, 1);
  // CHECK: = -0x5 ll
  // CHECK-NEXT: CO-RE <enumval_value> {{.*}} enum state::DEAD = -5
  sink = __builtin_preserve_enum_value(*(enum state *)DEAD, 1);
}
