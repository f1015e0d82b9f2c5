// More values than registers, in each bank, and frames of each kind.

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define HUNDRED(X, n) TEN(X, n##0) TEN(X, n##1) TEN(X, n##2) TEN(X, n##3) TEN(X, n##4) TEN(X, n##5) TEN(X, n##6) TEN(X, n##7) TEN(X, n##8) TEN(X, n##9)
#define OWN(n) int v##n = words[ID + n];
#define SHARED(n) int v##n = words[n];
#define STEP(n) v##n = v##n * 3 + (sum >> 3), sum ^= v##n;

__attribute__((noinline)) static int scramble(int value) { return value * 77 + LANE; }

KERNEL(vectors_to_the_stack) {
  global const int *words = (global const int *)in;
  int sum = 1;
  HUNDRED(OWN, 1) HUNDRED(OWN, 2) HUNDRED(OWN, 3) HUNDRED(OWN, 4) HUNDRED(OWN, 5) HUNDRED(OWN, 6)
  for (int round = 0; round <= (NUMBER(ID) & 1); round++) {
    HUNDRED(STEP, 1) HUNDRED(STEP, 2) HUNDRED(STEP, 3) HUNDRED(STEP, 4) HUNDRED(STEP, 5) HUNDRED(STEP, 6)
  }
  ((global int *)out)[ID] = sum;
}

KERNEL(scalars_to_lanes) {
  global const int *words = (global const int *)in;
  int sum = 1, own = 0;
  HUNDRED(SHARED, 1) HUNDRED(SHARED, 2)
  for (int round = 0; round < 2 + (NUMBER(0) & 1); round++) {
    HUNDRED(STEP, 1) HUNDRED(STEP, 2)
    if (NUMBER(ID + round) & 1) own += scramble(sum);
  }
  ((global int *)out)[ID] = sum + own;
}

__attribute__((noinline)) static int keeps_much(global const int *words, int rounds) {
  int sum = 1;
  HUNDRED(OWN, 1) HUNDRED(OWN, 2)
  for (; rounds; rounds--) { sum = scramble(sum); HUNDRED(STEP, 1) HUNDRED(STEP, 2) }
  return sum;
}

KERNEL(across_calls) { ((global int *)out)[ID] = NUMBER(ID) + keeps_much((global const int *)in, NUMBER(ID + 1) % 3); }

typedef struct { int items[40]; } Large;
__attribute__((noinline)) static Large rotated(Large from, int by) {
  Large to;
  for (int i = 0; i < 40; i++) to.items[i] = from.items[(i + by) % 40];
  return to;
}

KERNEL(large_arguments) {
  Large all;
  for (int i = 0; i < 40; i++) all.items[i] = NUMBER(ID + i);
  out[ID] = rotated(all, LANE).items[NUMBER(ID) % 40];
}

KERNEL(far_slots) {
  int items[3000];
  for (int i = 0; i < 8; i++) items[i * 400 + NUMBER(ID)] = scramble(i);
  out[ID] = items[LANE % 8 * 400 + NUMBER(ID)];
}
