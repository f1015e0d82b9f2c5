// Namespaces, inheritance, templates, references, and an argument that is passed by a hidden address.
extern "C" __attribute__((noinline, weak)) int stop(int value) { return value; }

namespace zoo {
enum class Diet : unsigned char { Plants, Meat = 200 };

struct Animal {
    static constexpr int LIMIT = -9;
    int legs = 4;
    __attribute__((noinline)) virtual int weight(int extra) const { return extra; }
};

struct Tag {
    long number = 12;
    ~Tag() { stop(0); }
};

template <class T, int N> struct Pack : virtual Animal {
    T members[N] = {1.5, 2.5};
    Diet diet = Diet::Meat;
    __attribute__((noinline)) int weight(int extra) const override;
};

template <class T, int N> int Pack<T, N>::weight(int extra) const { return stop(legs) + members[0] + extra; }

__attribute__((noinline, weak)) int weigh(const Animal &animal, Tag tag) {
    int kilos = animal.weight(3);
    return kilos + tag.number + animal.legs;
}
}

int main() { return zoo::weigh(zoo::Pack<float, 2>(), zoo::Tag()) != 24; }

// gdb: break zoo::Pack<float, 2>::weight
// gdb: run
// CHECK: Breakpoint 1{{.*}}zoo::Pack<float, 2>::weight (this=0x{{.*}}, extra=3) at {{.*}}classes.cpp:24
// gdb: print *this
// CHECK: = {<zoo::Animal> = {{.*}}legs = 4, {{.*}}LIMIT = -9}, {{.*}}members = {1.5, 2.5}, diet = zoo::Diet::Meat
// gdb: delete
// gdb: break 28
// gdb: continue
// gdb: print kilos
// CHECK: = 8
// gdb: print tag
// CHECK-NEXT: = {number = 12}
// gdb: print animal.legs
// CHECK-NEXT: = 4
// gdb: ptype zoo::Animal
// CHECK: virtual int weight(int) const;
