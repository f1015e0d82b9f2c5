// Data in either byte order, misaligned accesses, and memcpy and its kin at every kind of length.
#define CHECK(holds) do { if (!(holds)) return __LINE__; } while (0)
#define OPAQUE(value) ({ __auto_type copy = value; asm volatile("" : "+r"(copy)); copy; })
typedef unsigned char u8;
typedef unsigned long u64;
enum { IS_BIG = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

struct __attribute__((packed)) odd { u8 tag; unsigned number; u64 wide; short last; } odd = {1, 0x01020304, -2, -3};
short table[3] = {0x0102, -2, 7};
unsigned __int128 huge = (unsigned __int128)0x0102030405060708 << 64 | 9;
struct { unsigned low : 3, middle : 11, high : 18; } fields = {5, 1000, 77777};
const char *name = "bytes" + 1;
u8 buffer[3000] __attribute__((aligned(8))), other[3000] __attribute__((aligned(8)));

static __attribute__((noinline)) void count_up(void) {
  for (int at = 0; at < 3000; at++) buffer[OPAQUE(at)] = at % 251;
}

static __attribute__((noinline)) int counts_up(u8 *from, int first, int length) {
  for (int at = 0; at < length; at++) if (from[OPAQUE(at)] != (unsigned)(first + at) % 251) return 0;
  return 1;
}

long entry(void) {
  struct odd *packed = OPAQUE(&odd);
  CHECK(packed->number == 0x01020304 && packed->wide == -2ul && packed->last == -3);
  CHECK(((u8 *)packed)[1] == (IS_BIG ? 1 : 4) && *(u8 *)OPAQUE(&table) == (IS_BIG ? 1 : 2));
  packed->wide = OPAQUE(0x1122334455667788ul);
  CHECK(((u8 *)OPAQUE(packed))[5] == (IS_BIG ? 0x11 : 0x88) && OPAQUE(packed)->wide == 0x1122334455667788);
  CHECK(table[OPAQUE(1)] == -2 && *OPAQUE(&huge) >> 64 == 0x0102030405060708 && (u64)*OPAQUE(&huge) == 9);
  CHECK(OPAQUE(&fields)->middle == 1000 && OPAQUE(&fields)->high == 77777 && name[1] == 't');
  CHECK(__builtin_bswap32(OPAQUE(0x01020304)) == 0x04030201 && __builtin_bswap16(OPAQUE(0x10102)) == 0x0201);

  char text[] = "a constant goes in as numbers";
  CHECK(OPAQUE(&text[0])[0] == 'a' && OPAQUE(&text[0])[9] == 't' && OPAQUE(&text[0])[28] == 's');

  count_up();
  __builtin_memcpy(other, buffer, 2999);
  CHECK(counts_up(other, 0, 2999) && other[2999] == 0);
  __builtin_memset(other, OPAQUE(7), 2003);
  CHECK(other[0] == 7 && other[2002] == 7 && counts_up(other + 2003, 2003, 900));
  __builtin_memset(other + 1, 9, OPAQUE(0));
  __builtin_memset(other + 1, 9, OPAQUE(2));
  CHECK(other[0] == 7 && other[2] == 9 && other[3] == 7);
  __builtin_memmove(buffer + 8, buffer, 2003);
  CHECK(counts_up(buffer + 8, 0, 2003) && counts_up(buffer + 2011, 2011, 10));
  for (int shift = -3; shift <= 3; shift += 3) {
    count_up();
    __builtin_memmove(OPAQUE(buffer + 10 + shift), OPAQUE(buffer + 10), 5);
    __builtin_memmove(OPAQUE(buffer + 100 + shift), OPAQUE(buffer + 100), 40);
    __builtin_memmove(OPAQUE(buffer + 200 + shift), OPAQUE(buffer + 200), OPAQUE(33));
    CHECK(counts_up(buffer + 10 + shift, 10, 5) && counts_up(buffer + 100 + shift, 100, 40));
    CHECK(counts_up(buffer + 200 + shift, 200, 33) && counts_up(buffer + 236, 236, 5));
  }
  count_up();
  CHECK(__builtin_memcmp(OPAQUE(buffer + 1), buffer + 252, 300) == 0 && __builtin_memcmp(buffer, other, OPAQUE(0)) == 0);
  CHECK(__builtin_memcmp(OPAQUE(buffer + 1), buffer + 200, OPAQUE(9)) < 0 && __builtin_memcmp(buffer + 200, OPAQUE(&buffer[0]), 9) > 0);
  return 0;
}
