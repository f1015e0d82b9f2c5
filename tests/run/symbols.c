// Linkages, sections, aliases, constructors and thread-local variables, in each code model.
// clang: -O1 -fcommon
// clang: -O1 -fno-semantic-interposition -fno-plt
// clang-x86-64: -O1 -mcmodel=medium
// clang-x86-64: -O1 -mcmodel=large
// flags: -function-sections -data-sections
// output: first
// output: second
// output: alias 5 10
// output: weak 1
// output: section 3
// output: pointers two 7 0
// output: threads 41 1 40 0
// output: chosen 9
// output: last
#include <pthread.h>
#include <stdio.h>

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int original = 5, common;
extern int other __attribute__((alias("original")));
__attribute__((noinline, visibility("protected"))) int twice(int x) { return 2 * x; }
int doubled(int) __attribute__((weak, alias("twice")));
extern void absent(void) __attribute__((weak));

__attribute__((used, retain, section("numbers"))) static const int one = 1, two = 2;
extern const int __start_numbers[] __attribute__((visibility("hidden"))), __stop_numbers[] __attribute__((visibility("hidden")));

long huge[1 << 15];
struct { const char *name; long *place; } const table[] = {{"one", huge}, {"two", &huge[30000]}};

_Thread_local int shared = 40;
static _Thread_local volatile long own;
static void *count(void *results) {
  ((int *)results)[0] = ++shared, ((int *)results)[1] = ++own;
  return 0;
}

static int nine(void) { return 9; }
static void *choose(void) { return nine; }
static int chosen(void) __attribute__((ifunc("choose")));

int main(int index, char **arguments) {
  printf("alias %d %d\n", other, doubled(original));
  printf("weak %d\n", absent == 0);
  int total = 0;
  for (const int *number = __start_numbers; number < __stop_numbers; number++) total += *number;
  printf("section %d\n", total);
  *table[index].place = 7;
  printf("pointers %s %ld %d\n", table[index].name, huge[30000], common);
  int results[2];
  pthread_t thread;
  pthread_create(&thread, 0, count, results);
  pthread_join(thread, 0);
  printf("threads %d %d %d %ld\n", results[0], results[1], shared, own);
  printf("chosen %d\n", chosen());
}
