// Exceptions pass through clean-ups, filters and the library's own frames, and values survive the way to a handler.
// clang: -std=c++14 -O0
// clang: -std=c++14 -O2
// clang-aarch64: -std=c++14 -O2 -mbranch-protection=pac-ret+b-key+bti
// output: ~3 ~2 ~1 ~0 derived 7
// output: int 1, text two, other, nothing
// output: inner outer 5
// output: let through 4, unexpected replaced
// output: sums 45 285 2025 15333 120825 978405 8080425 22.5
// output: results 12 2.5 9 1, failures 4
// output: ~9 aligned 1 variable 3
// output: vector::at
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <vector>

#define APART __attribute__((noinline))

struct Noisy {
    int number;
    ~Noisy() { printf("~%d ", number); }
};
struct Base { virtual ~Base() {} int code = 7; };
struct Derived : Base {};

static volatile int zero;

APART static void descend(int depth) {
    Noisy noisy{depth};
    if (depth == 3) throw Derived();
    descend(depth + 1);
}

APART static void raise(int kind) {
    if (kind == 1) throw 1;
    if (kind == 2) throw "two";
    if (kind == 3) throw 3.0;
}

// Inline, so that it and its table are in a comdat.
APART inline void sort_out(int kind) {
    try { raise(kind); puts("nothing"); }
    catch (int number) { printf("int %d, ", number); }
    catch (const char *text) { printf("text %s, ", text); }
    catch (...) { printf("other, "); }
}

APART static void only_integers(int kind) throw(int, char) { raise(kind); }

// More values than there are saved registers, all changed between the calls that share one handler.
APART static void keep_sums() {
    long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
    double half = 0;
    try {
        for (long n = zero;; n++) {
            raise(n == 10);
            a += n, b += n * n, c += n * n * n;
            raise(zero);
            d += n * n * n * n, e += n * n * n * n * n, f += n * n * n * n * n * n, g += n * n * n * n * n * n * n;
            half += n * 0.5;
        }
    } catch (int) { printf("sums %ld %ld %ld %ld %ld %ld %ld %g\n", a, b, c, d, e, f, g, half); }
}

struct Pair { long first, second; };
struct Large { long words[9]; };
APART Pair pair(int kind) { raise(kind); return {5 + zero, 7}; }
APART long double extended(int kind) { raise(kind); return 2.5L + zero; }
APART Large large(int kind) { raise(kind); return {{1, 2, 3, 4, 5, 6, 7, 8, 9}}; }
APART bool truth(int kind) { raise(kind); return !zero; }

APART static void results() {
    long sum = 0, last = 0;
    long double real = 0;
    int is_true = 0, failures = 0;
    for (int kind = zero; kind < 2; kind++) {
        try { Pair both = pair(kind); sum = both.first + both.second; } catch (int) { failures++; }
        try { real = extended(kind); } catch (int) { failures++; }
        try { last = large(kind).words[8]; } catch (int) { failures++; }
        try { is_true = truth(kind); } catch (int) { failures++; }
    }
    printf("results %ld %Lg %ld %d, failures %d\n", sum, real, last, is_true, failures);
}

APART static void odd_frame(int count) {
    alignas(128) volatile char aligned[4] = {};
    volatile int *variable = (int *)__builtin_alloca(count * sizeof(int));
    variable[count - 1] = count;
    try { Noisy noisy{9}; raise(1); }
    catch (int) { printf("aligned %d variable %d\n", (uintptr_t)aligned % 128 == aligned[1], variable[count - 1]); }
}

int main() {
    try { descend(zero); } catch (int) { abort(); } catch (Base &base) { printf("derived %d\n", base.code); }
    for (int kind : {1, 2, 3, 0}) sort_out(kind);
    try {
        try { throw 5; } catch (...) { printf("inner "); throw; }
    } catch (int number) { printf("outer %d\n", number); }
    try { only_integers(1); } catch (int number) { printf("let through %d, ", number + 3); }
    std::set_unexpected([] { printf("unexpected "); throw 'r'; });
    try { only_integers(2); } catch (char) { puts("replaced"); }
    keep_sums();
    results();
    odd_frame(3 + zero);
    try { std::vector<int>(2).at(5 + zero); } catch (const std::out_of_range &) { puts("vector::at"); }
}
