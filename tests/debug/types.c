// Globals and arguments of each kind of type, and locals in nested and inlined scopes.
typedef unsigned long count;
enum mood { CALM = -1, KEEN = 7 };
union either { int whole; unsigned char bytes[4]; };
struct shape { short grid[2][3]; enum mood mood; signed low : 3, high : 9; union either id; const char *name; };

struct shape shape = {{{1, 2, 3}, {4, 5, 6}}, KEEN, -2, 200, {65}, "kite"};
static volatile count seen = 3;
_Thread_local int own = 17;

__attribute__((noinline, weak)) int stop(int value) { return value; }
int (*hook)(int) = stop;

static inline __attribute__((always_inline)) int twice(int half) { return stop(half) + half; }

__attribute__((noinline)) double measure(struct shape *of, int steps, double scale) {
    static int calls = 40;
    int total = ++calls;
    for (int step = 0; step < steps; step++) {
        int width = of->grid[1][step] + seen;
        total += twice(width);
    }
    return total * scale + steps + of->low;
}

int main(int argc, char **argv) { return measure(&shape, argc + 2, argc / 2.0) != 45.5; }

// gdb: break stop
// gdb: run
// gdb: continue
// gdb: backtrace
// CHECK: #0 stop (value=8)
// CHECK-NEXT: #1 {{.*}}twice (half=8) at {{.*}}types.c:14
// CHECK-NEXT: #2 measure (of=0x{{.*}} <shape>, steps=3, scale=0.5) at {{.*}}types.c:21
// CHECK-NEXT: #3 {{.*}}main (argc={{.*}}types.c:26
// gdb: frame 2
// gdb: info locals
// CHECK: width = 8
// CHECK-NEXT: step = 1
// CHECK-DAG: total = 55
// CHECK-DAG: calls = 41
// gdb: print *of
// CHECK: grid = {{[{][{]}}1, 2, 3}, {4, 5, 6}}, mood = KEEN, low = -2, high = 200, id = {whole = 65, bytes = "A\000\000"}
// CHECK-SAME: name = 0x{{.*}} "kite"}
// gdb: print own
// CHECK-NEXT: = 17
// gdb: whatis seen
// CHECK-NEXT: type = volatile count
// gdb: print hook
// CHECK-NEXT: = (int (*)(int)) 0x{{.*}} <stop>
// gdb: print measure
// CHECK-NEXT: = {double (struct shape *, int, double)}
// gdb: delete
// gdb: break 23
// gdb: continue
// gdb: print total
// CHECK: = 89
// gdb: delete
// gdb: continue
// CHECK: exited normally
