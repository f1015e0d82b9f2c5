/* A load balancer for XDP: parses a packet, hashes its flow, counts it, and rewrites its destination. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define INLINE static inline __attribute__((always_inline))
enum { DROP = 1, PASS, TRANSMIT };

struct packet { u32 start, end; };
struct flow { u32 source[4], destination[4]; u16 ports[2]; u32 protocol; };
struct server { u32 address[4]; u64 packets, bytes; };

static void *(*const look_up)(void *map, const void *key) = (void *)1;
static long (*const update)(void *map, const void *key, const void *value, u64 flags) = (void *)2;
extern char flows, servers;

INLINE u32 hash(const struct flow *flow) {
  u32 state = 0x9747b28c;
#pragma unroll
  for (int word = 0; word < sizeof *flow / 4; word++) {
    u32 mixed = __builtin_rotateleft32(((const u32 *)flow)[word] * 0xcc9e2d51, 15) * 0x1b873593;
    state = __builtin_rotateleft32(state ^ mixed, 13) * 5 + 0xe6546b64;
  }
  return state ^ state >> 16;
}

INLINE void set_checksum(u16 *header) {
  u32 sum = header[5] = 0;
#pragma unroll
  for (int half = 0; half < 10; half++) sum += header[half];
  sum = (sum & 0xffff) + (sum >> 16);
  header[5] = ~(sum + (sum >> 16));
}

INLINE int balance(u8 *header, u8 *end, int words) {
  struct flow flow = {};
  u8 *next = header + (words == 1 ? 20 : 40);
  if (next > end) return DROP;
  u32 *addresses = (u32 *)(header + (words == 1 ? 12 : 8));
  for (int word = 0; word < words; word++) flow.source[word] = addresses[word], flow.destination[word] = addresses[words + word];
  flow.protocol = header[words == 1 ? 9 : 6];
#pragma unroll
  for (int option = 0; option < 6 && words == 4; option++) {
    if (flow.protocol != 0 && flow.protocol != 43 && flow.protocol != 60) break;
    if (next + 2 > end) return DROP;
    flow.protocol = next[0];
    next += 8 * next[1] + 8;
  }
  if (flow.protocol != 6 && flow.protocol != 17) return PASS;
  if (next + 4 > end) return DROP;
  flow.ports[0] = ((u16 *)next)[0], flow.ports[1] = ((u16 *)next)[1];

  u32 *known = look_up(&flows, &flow), choice = known ? *known : hash(&flow) % 251;
  if (!known) update(&flows, &flow, &choice, 0);
  struct server *server = look_up(&servers, &choice);
  if (!server) return DROP;
  __sync_fetch_and_add(&server->packets, 1);
  __sync_fetch_and_add(&server->bytes, end - header);
  for (int word = 0; word < words; word++) addresses[words + word] = server->address[word];
  if (words == 1) set_checksum((u16 *)header);
  return TRANSMIT;
}

__attribute__((section("xdp"))) int filter(struct packet *packet) {
  u8 *next = (u8 *)(long)packet->start + 12, *end = (u8 *)(long)packet->end;
#pragma unroll
  for (int tag = 0; tag < 3; tag++, next += 4) {
    if (next + 2 > end) return DROP;
    switch (__builtin_bswap16(*(u16 *)next)) {
    case 0x0800: return balance(next + 2, end, 1);
    case 0x86dd: return balance(next + 2, end, 4);
    case 0x8100: case 0x88a8: continue;
    default: return PASS;
    }
  }
  return DROP;
}
