// Uses most of what has changed in the IR. It includes nothing, so that any clang can compile it.
// output: passed 6 15 21
// output: atomic 1 0 7 9
// output: destroyed 2
// output: caught 5
// output: virtual 12 30
// output: vector 11 44 3
// output: assembly 42
// output: switch 10 20 -1 2

extern "C" int printf(const char *, ...);
#define APART __attribute__((noinline))

struct Triple { long first, second, third; };
enum Colour { Red = -1, Green = 5 };
namespace shapes { int table[4] = {1, 2, 3, 4}; int *third = &table[2]; Colour colour = Green; }
extern "C" { int original(int n) { return n + 1; } int aliased(int) __attribute__((alias("original"))); }
static int started;
__attribute__((constructor)) static void start() { started = printf("%s", "") + 1; }
static __thread int own = 20;

APART Triple make(long n) { Triple t = {n, n + 1, n + 2}; return t; }
APART long sum(Triple t) { return t.first + t.second + t.third; }
APART long sum_variadic(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  long total = 0;
  while (count--) total += sum(__builtin_va_arg(list, Triple));
  __builtin_va_end(list);
  return total;
}

struct Noisy { int number; ~Noisy() { printf("destroyed %d\n", number); } };
APART void fail(int n) { Noisy noisy = {2}; if (n) throw n; }

struct Shape { virtual int area() const = 0; };
template <int Sides> struct Regular : Shape { int side; Regular(int n) : side(n) {} int area() const { return Sides * side; } };
APART int area(const Shape &shape) { return shape.area(); }

typedef int Lanes __attribute__((vector_size(16)));
APART Lanes add(Lanes left, Lanes right) { return left + right; }
APART int choose(int n) { switch (n) { case 1: return 10; case 7: case 8: return own; case 900: return 0; default: return -1; } }
APART int last_of(int count) { int numbers[count]; for (int i = 0; i < count; i++) numbers[i] = i; return numbers[count - 1]; }

int main() {
  Triple copy = make(4);
  printf("passed %ld %ld %ld\n", sum(make(started)), sum(copy), sum_variadic(2, make(1), copy));
  int cell = 3;
  int first = __sync_bool_compare_and_swap(&cell, 3, 7), second = __sync_bool_compare_and_swap(&cell, 3, 8);
  int before = __sync_fetch_and_add(&cell, 2);
  printf("atomic %d %d %d %d\n", first, second, before, cell);
  try { fail(shapes::colour); } catch (int n) { printf("caught %d\n", n); }
  printf("virtual %d %d\n", area(Regular<4>(3)), area(Regular<6>(5)));
  Lanes ones = {1, 2, 3, 4}, tens = {10, 20, 30, 40}, both = add(ones, tens);
  printf("vector %d %d %d\n", both[0], both[3], *shapes::third);
  __asm__("addl $32, %0" : "+m"(cell));
  printf("assembly %d\n", aliased(cell));
  printf("switch %d %d %d %d\n", choose(1), choose(8), choose(started + 1), last_of(started + 2));
}
