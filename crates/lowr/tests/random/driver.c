// Runs each case on the same rows of awkward bytes, and prints a hash of what it wrote.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// ROWS comes from the command line.
enum { SIZE = 2048 };
typedef void Case(const void *in, void *out);
extern Case *const cases[];

static uint64_t state = 1;
static unsigned next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

// Runs of one byte with another at an end make zeros, limits, small numbers, infinities and long carries.
static void fill(unsigned char *bytes) {
  static const unsigned char edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0xfc};
  for (size_t run = 1 << next() % 8, at = 0; at < SIZE; at += run) {
    memset(bytes + at, next() % 2 ? 0 : 0xff, run);
    switch (next() % 4) {
    case 0: bytes[at] = next(); break;
    case 1: bytes[at + run - 1] = edges[next() % 8]; break;
    case 2: for (size_t i = 0; i < run; i++) bytes[at + i] = next();
    }
  }
}

// With an argument it prints the rows instead, for a machine that runs the cases elsewhere.
int main(int argc, char **argv) {
  static _Alignas(64) unsigned char in[ROWS][SIZE], out[SIZE];
  for (int row = 0; row < ROWS; row++) fill(in[row]);
  if (argc > 1) return fwrite(in, sizeof in, 1, stdout) != 1;
  for (int index = 0; cases[index]; index++) {
    uint64_t hash = 0;
    for (int row = 0; row < ROWS; row++) {
      memset(out, 0x5a, SIZE);
      cases[index](in[row], out);
      for (int at = 0; at < SIZE; at += 8) {
        uint64_t word;
        memcpy(&word, out + at, 8);
        hash = (hash + word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
      }
    }
    printf("%016llx\n", (unsigned long long)hash);
  }
}
