// What llc refuses: many arguments, aggregates, wide arithmetic and signed division on any processor.
#define CHECK(holds) do { if (!(holds)) return __LINE__; } while (0)
#define OPAQUE(value) ({ __auto_type copy = value; asm volatile("" : "+r"(copy)); copy; })
#define INTERNAL static __attribute__((noinline))
typedef __int128 wide;
struct big { long words[5]; };

INTERNAL long weigh(char a, short b, int c, long d, _Bool e, unsigned char f, long *g, int h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * *g + 8 * h;
}

INTERNAL wide combine(long a, wide b, wide c, wide d) { return a + b * c / d; }

INTERNAL struct big turn(struct big old, int by) {
  old.words[by] = -old.words[by];
  return old;
}

INTERNAL int classify(int number) {
  switch (number) {
  case -7: return 1;
  case 0: case 3: case 5: case 9: case 17: return 2;
  case 100 ... 120: return 3;
  case 0x7fffffff: return 4;
  default: return OPAQUE(0);
  }
}

long entry(void) {
  long seven = OPAQUE(7), product;
  CHECK(weigh(OPAQUE(-1), OPAQUE(-2), OPAQUE(-3), OPAQUE(4), OPAQUE(1), OPAQUE(200), OPAQUE(&seven), OPAQUE(-8)) == 1192);
  CHECK(combine(seven, (wide)-seven << 70, seven * 1000, (wide)seven << 66) == -111993);
  struct big first = {{1, seven, 3, 4, 5}}, second = turn(first, OPAQUE(1));
  CHECK(OPAQUE(&first)->words[1] == 7 && second.words[1] == -7 && second.words[4] == 5);
  CHECK(-100 / seven == -14 && -100 % seven == -2 && (int)seven / OPAQUE(-2) == -3 && -seven / 4 == -1);
  CHECK(__builtin_mul_overflow(seven, 1l << 61, &product) && !__builtin_mul_overflow(seven, -1l << 60, &product));
  CHECK(classify(-seven) == 1 && classify(seven + 10) == 2 && classify(seven + 113) == 3 && !classify(seven));
  CHECK(classify(OPAQUE(0x7fffffffl)) == 4 && classify(OPAQUE(0x500000003l)) == 2);
  return 0;
}
