int printf(const char *, ...);

struct shape {
  long sides[4];
  double scale;
  const char *name;
} shapes[] = {{{1, 2, 3}, 0.5, "triangle"}, {{4, 4, 4, 4}, -2, "square"}};

int calls;

__attribute__((noinline)) double measure(struct shape shape, int how) {
  __atomic_fetch_add(&calls, 1, __ATOMIC_SEQ_CST);
  switch (how) {
  case 0: return shape.sides[0];
  case 1: return shape.scale * shape.sides[calls & 3];
  case 2: return printf("%s\n", shape.name);
  case 7: return (__int128)shape.sides[1] * shape.sides[2] >> 64;
  }
  return 0;
}

int main(int count, char **arguments) {
  static void *const next[] = {&&again, &&done};
  double total = 0;
again:
  total += measure(shapes[count & 1], arguments[0][count]);
  goto *next[--count < 0];
done:
  return total > 4;
}
