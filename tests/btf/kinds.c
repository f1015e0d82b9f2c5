// Every kind of type, with maps, externs and tags.
#define SEC(name) __attribute__((section(name)))
struct distant { long unseen; };
struct value { int seen; };
typedef struct __attribute__((btf_decl_tag("on_struct"))) node {
  unsigned flag : 3;
  struct distant *far;
  struct node __attribute__((btf_type_tag("outer"))) *next __attribute__((btf_decl_tag("on_member")));
  short grid[2][3];
  union { float real; _Bool truth; };
  enum { BELOW = -1 } sign;
  enum wide { LARGE = 1ul << 40 } size;
  int (*callback)(const volatile char *restrict, ...);
} node_t;

struct { int (*type)[1]; struct value *value; } map SEC(".maps");
extern int in_kernel(node_t *) SEC(".ksyms"), never_called(void) SEC(".ksyms");
extern unsigned setting SEC(".kconfig");
const volatile int limit = 4;
static long counter;

SEC("syscall") int entry(node_t *first __attribute__((btf_decl_tag("on_argument")))) {
  if (counter++ > limit) __builtin_trap();
  return in_kernel(first) + setting;
}

// CHECK-DAG: STRUCT 'value' size=4 vlen=1
// CHECK-DAG: [[#NODE:]]] STRUCT 'node' size=64 vlen=8
// CHECK-DAG: 'flag' type_id={{[0-9]+}} bits_offset=0 bitfield_size=3
// CHECK-DAG: TYPEDEF 'node_t' type_id=[[#NODE]]
// CHECK-DAG: TYPE_TAG 'outer' type_id=[[#NODE]]
// CHECK-DAG: DECL_TAG 'on_struct' type_id=[[#NODE]] component_idx=-1
// CHECK-DAG: DECL_TAG 'on_member' type_id=[[#NODE]] component_idx=2
// CHECK-DAG: DECL_TAG 'on_argument' type_id={{[0-9]+}} component_idx=0
// CHECK-DAG: [[#ROW:]]] ARRAY '(anon)' {{.*}} nr_elems=3
// CHECK-DAG: ARRAY '(anon)' type_id=[[#ROW]] {{.*}} nr_elems=2
// CHECK-DAG: FLOAT 'float' size=4
// CHECK-DAG: INT '_Bool' size=1 bits_offset=0 nr_bits=8 encoding=BOOL
// CHECK-DAG: 'BELOW' val=-1
// CHECK-DAG: ENUM64 'wide' encoding=UNSIGNED size=8 vlen=1
// CHECK-DAG: RESTRICT '(anon)'
// CHECK-DAG: FUNC 'entry' type_id={{[0-9]+}} linkage=global
// CHECK-DAG: VAR 'counter' type_id={{[0-9]+}}, linkage=static
// CHECK: DATASEC '.bss' size=0 vlen=1
// CHECK: DATASEC '.kconfig' size=0 vlen=1
// CHECK: DATASEC '.ksyms' size=0 vlen=2
// CHECK-NEXT: (FUNC 'in_kernel')
// CHECK-NEXT: (FUNC '__bpf_trap')
// CHECK-NEXT: DATASEC '.maps' size=0 vlen=1
// CHECK-NEXT: size=16 (VAR 'map')
// CHECK-NEXT: DATASEC '.rodata' size=0 vlen=1
// CHECK: FWD 'distant' fwd_kind=struct
// CHECK-DAG: R_BPF_64_64 .bss
// CHECK-DAG: R_BPF_64_32 in_kernel
