// What the passes on the IR change keeps its meaning, also where memory or control could get in their way.
// clang: -O2
// link: -lm
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline, weak))

APART uint32_t big_endian(uint8_t *p) { return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
APART uint32_t middle(uint8_t *p) { return p[2] << 16 | p[3] << 8; }
APART uint32_t across_a_store(uint8_t *p, uint8_t *q) { uint32_t high = p[0]; *q = 9; return high << 8 | p[1]; }
APART void put(uint8_t *p, uint64_t x) { p[1] = x >> 32, p[0] = x >> 40, p[3] = x >> 16, p[2] = x >> 24; }

struct fields { int8_t a, b; int16_t c; int32_t d; void *e; long f; };
APART void fill(struct fields *p) { p->c = -2, p->a = -1, p->d = 4, p->b = 0, p->f = 0, p->e = 0; }
APART int fill_and_look(struct fields *p, int8_t *seen) { p->a = 5; int old = *seen; p->b = 6; return old; }

static void bytes(void) {
  uint8_t p[] = {1, 2, 3, 4, 5};
  assert(big_endian(p + 1) == 0x02030405 && middle(p) == 0x030400 && across_a_store(p, p + 1) == 0x109);
  put(p, 0x1122334455667788);
  assert(big_endian(p) == 0x33445566 && p[4] == 5);
  struct fields f = {7, 7, 7, 7, &f, 7};
  assert(fill_and_look(&f, &f.a) == 5);
  fill(&f);
  assert(f.a == -1 && f.b == 0 && f.c == -2 && f.d == 4 && !f.e && !f.f);
}

struct point { long x, y, z; };
APART long walk(struct point *p, long from, long to) {
  long sum = 0;
  for (long i = from; i > to; i -= 2) sum = 3 * sum + p[i].y + (sum & 1 ? p[i - 1].z : 0);
  return sum;
}

APART int load_before_store(int *p, int *q, int wanted) { int old = *p; *q = 0; return wanted ? old / wanted : -1; }
APART int between(int x, int low, int high, int *p) { return x > low && x < high && x != 5 ? *p = x : low; }
APART double ratio(double x, double y, int wanted) { double quotient = x / y; return wanted ? quotient : x; }

static void control(void) {
  struct point points[6];
  for (int i = 0; i < 6; i++) points[i] = (struct point){-1, i, 10 * i};
  assert(walk(points, 5, 0) == 115);
  int x = 6;
  assert(load_before_store(&x, &x, 2) == 3);
  assert(between(4, 1, 9, &x) == 4 && between(5, 1, 9, &x) == 1 && between(9, 2, 9, &x) == 2 && x == 4);
  assert(ratio(6, 3, 1) == 2 && ratio(6, 3, 0) == 6);
}

APART char *mark(char *p, int value) { return memset(p, value, 40); }

APART void slots(int rounds) {
  char outer[40];
  mark(outer, 1);
  for (int i = 0; i < rounds; i++) {
    char each[40];
    mark(each, 2);
    if (i & 1) {
      char small[40];
      assert(mark(small, 3)[0] == 3);
    } else {
      _Alignas(32) char aligned[40];
      assert((uintptr_t)mark(aligned, 4) % 32 == 0);
    }
    assert(outer[39] == 1 && each[39] == 2);
  }
}

APART double root(double x) { return sqrt(x) + sqrt(x); }
APART int same(char *p, char *q) { return !memcmp(p, q, 3) + 2 * !memcmp(p, q, 13); }

APART unsigned distances(uint8_t *p, uint8_t *q, int count) {
  unsigned sum = 1;
  for (int i = 0; i < count; i++) sum += __builtin_abs(p[i] - q[i]);
  return sum;
}

static void library(void) {
  errno = 0;
  assert(root(9) == 6 && signbit(root(-0.0)) && errno == 0 && isnan(root(-1)) && errno == EDOM);
  assert(same("abcdefghijklmn", "abcdefghijklm.") == 3 && same("abcdefghijklm", "abcdefghijkl.") == 1);
  assert(same("abcdefghijklm", "ab.defghijklm") == 0);
  uint8_t p[50], q[50];
  for (int i = 0; i < 50; i++) p[i] = i & 1 ? 255 : 0, q[i] = 100;
  assert(distances(p, q, 50) == 1 + 25 * 255);
}

int main(void) {
  bytes(), control(), slots(3), library();
  puts("done");
  // output: done
}
