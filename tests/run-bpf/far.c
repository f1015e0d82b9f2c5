// Jumps over more than 32767 instructions.
// cpus: v4
#define TIMES_8(code) code code code code code code code code
volatile long counter;

long entry(void) {
  for (volatile int round = 0; round < 3; round++)
    if (round != 1) { TIMES_8(TIMES_8(TIMES_8(TIMES_8(counter += 3; counter -= 1; counter -= 1;)))) }
  return counter == 8192 ? 0 : __LINE__;
}
