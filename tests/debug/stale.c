// A variable in memory whose store is optimised away.
volatile int sink;

__attribute__((noinline, weak)) void use(int *place) { sink = *place; }
__attribute__((noinline, const)) int pure(int number) { return number * number * number + 7; }

int main(int argc, char **argv) {
    int kept = 1;
    use(&kept);
    kept = 5;
    kept = pure(argc);
    use(&kept);
    return kept != 8;
}

// gdb: break pure
// gdb: run
// gdb: up
// gdb: print kept
// CHECK: $1 = 5
// gdb: break use
// gdb: continue
// gdb: up
// gdb: print kept
// CHECK: $2 = 8
