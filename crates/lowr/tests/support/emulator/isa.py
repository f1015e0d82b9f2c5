"""What gfx942's arithmetic instructions compute. To add an opcode, add a line to a table.

A vector function gets one array of 64 lanes per source: integers as wide integers, floats as
doubles, lane masks (type `m`) as booleans. The caller saturates, truncates and rounds the result.
"""
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

LANES = np.arange(64)
FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


@dataclass(frozen=True)
class Op:
    results: tuple[str, ...]
    sources: tuple[str, ...]  # the last type stands for any further source
    compute: Callable


VECTOR: dict[str, Op] = {}
SCALAR: dict[str, Op] = {}


def expand(pattern: str) -> list[str]:
    """`a_{b,c} d` is a_b, a_c and d."""
    if " " in pattern:
        return [name for word in pattern.split() for name in expand(word)]
    if not (group := re.search(r"\{(.*?)\}", pattern)):
        return [pattern]
    return [name for part in group[1].split(",") for name in expand(pattern.replace(group[0], part, 1))]


def define(pattern: str, compute: Callable, types: str = "T=S") -> None:
    """`types` is RESULTS=SOURCES; T and S are the first and the last type in the opcode's name.

    On the scalar side `c` is SCC, and a result `z` sets SCC when the value is not zero.
    """
    for name in expand(pattern):
        named = re.findall(r"_([biuf]\d+)", name) or [""]
        results, sources = types.replace("T", named[0]).replace("S", named[-1]).replace("b", "u").split("=")
        (VECTOR if name[0] == "v" else SCALAR)[name] = Op(tuple(results.split()), tuple(sources.split()), compute)


def each(function: Callable, dtype=np.int64) -> Callable:
    return lambda *sources: np.array(list(map(function, *(source.tolist() for source in sources))), dtype)


def field(value, offset, width, signed: bool):
    value = value >> offset & (1 << width) - 1
    return value - ((value << 1 & 1 << width) if signed else 0)


def first_one(value: int) -> int:
    return (value & -value).bit_length() - 1


def leading_zeros(value: int, bits: int = 32) -> int:
    """Of a negative value, the leading ones."""
    value = ~value if value < 0 else value
    return bits - value.bit_length() if value else -1


def reverse(value: int, bits: int = 32) -> int:
    return int(f"{value:0{bits}b}"[::-1], 2)


def permute(high: int, low: int, selectors: int) -> int:
    data = (high << 32 | low).to_bytes(8, "little")
    choices = [*data, *(255 * (data[at] >> 7) for at in (1, 3, 5, 7)), 0, 255]
    return int.from_bytes(bytes(choices[min(13, selector)] for selector in selectors.to_bytes(4, "little")), "little")


def median(a, b, c):
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def fmin(a, b):
    return np.where(a == b, np.where(np.signbit(a), a, b), np.fmin(a, b))


def fmax(a, b):
    return -fmin(-a, -b)


def fma_narrow(a, b, c):
    """The product is exact in a double; rounding the sum to odd makes the later rounding the only one."""
    product = a * b
    total = product + c
    error = (product - (total - (total - product))) + (c - (total - product))
    inexact_even = np.isfinite(total) & (error != 0) & (total.view(np.int64) & 1 == 0)
    return np.where(inexact_even, np.nextafter(total, error * np.inf), total)


def fma_double(a: float, b: float, c: float, scale: int = 0) -> float:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = (Fraction(a) * Fraction(b) + Fraction(c)) * Fraction(2) ** scale
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def estimate(function: Callable, kind: str) -> Callable:
    """The hardware only approximates these, so the result is cut short: code must not count on more."""
    def flush(x):
        return np.where(abs(x) < 2.0 ** -126, x * 0, x) if kind == "f32" else x

    keep = -1 << {"f16": 0, "f32": 29, "f64": 26}[kind]

    def compute(a):
        bits = function(flush(a)).view(np.int64)
        # Division counts on the reciprocal of a significand of all ones, which no refinement mends.
        rounds_up = (kind == "f32" and function is np.reciprocal) & (abs(np.frexp(a)[0]) == 1 - 2.0 ** -24)
        return flush(((bits & keep) - keep * rounds_up).view(np.float64))
    return compute


def exponent(x):
    return np.frexp(x)[1].astype(np.int64)


def div_scale(kind: str, gap: int, step: int) -> Callable:
    info = np.finfo(FLOATS[kind])

    def compute(x, divisor, dividend):
        huge_divisor, tiny_quotient = abs(1 / divisor) < info.tiny, abs(dividend / divisor) < info.tiny
        rules = [  # when, the power of two to scale by, whether v_div_fmas must undo it
            (exponent(dividend) - exponent(divisor) >= gap, step * (x == divisor), True),
            (abs(divisor) < info.tiny, step, False),
            (huge_divisor & tiny_quotient, -step * (x == divisor), True),
            (huge_divisor, -step, False),
            (tiny_quotient, step * (x == dividend), True),
            (exponent(dividend) <= info.minexp + info.nmant, step, False),
        ]
        when, power, undo = zip(*rules)
        zero = (divisor == 0) | (dividend == 0)
        return np.where(zero, np.nan, np.ldexp(x, np.select(when, power))), np.select(when, undo, False) & ~zero
    return compute


def div_fixup(quotient, divisor, dividend):
    plain = dividend / divisor
    special = ~np.isfinite(divisor) | ~np.isfinite(dividend) | (divisor == 0) | (plain == 0)
    return np.where(special, plain, np.copysign(np.where(np.isnan(quotient), np.inf, quotient), plain))


def float_class(kind: str) -> Callable:
    info = np.finfo(FLOATS[kind])

    def test(bits: int, classes: int) -> bool:
        fraction, power = bits % (1 << info.nmant), field(bits, info.nmant, info.nexp, False)
        top = power == (1 << info.nexp) - 1
        if top and fraction:
            return bool(classes >> (fraction >> info.nmant - 1) & 1)
        size = 3 if top else 2 if power else 1 if fraction else 0
        return bool(classes >> (5 - size if bits >> info.bits - 1 else 6 + size) & 1)
    return each(test, bool)


def to_integer(low: int, high: int) -> Callable:
    return lambda a: np.clip(np.nan_to_num(a), low, high).astype(np.int64)


def with_carry(total, bits: int = 32):
    return total, total >> bits != 0


def signed_overflow(total: int) -> tuple[int, bool]:
    return total, not -1 << 31 <= total < 1 << 31


ORDER = {"eq": operator.eq, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "xnor": lambda a, b: ~(a ^ b),
         "nand": lambda a, b: ~(a & b), "nor": lambda a, b: ~(a | b), "andn2": lambda a, b: a & ~b, "orn2": lambda a, b: a | ~b}

# Vector integers.
define("v_mov_{b32,b64} v_accvgpr_{read,write,mov}_b32", lambda a: a)
define("v_cndmask_b32", lambda a, b, mask: np.where(mask, b, a), "T=T T m")
define("v_add_{u16,i16,u32,i32,f16,f32,f64}", operator.add)
define("v_sub_{u16,i16,u32,i32,f16,f32}", operator.sub)
define("v_subrev_{u16,u32,f16,f32}", lambda a, b: b - a)
define("v_add_co_u32 v_addc_co_u32", lambda a, b, carry=0: with_carry(a + b + carry), "T m=T T m")
define("v_sub_co_u32 v_subb_co_u32", lambda a, b, carry=0: with_carry(a - b - carry), "T m=T T m")
define("v_subrev_co_u32 v_subbrev_co_u32", lambda a, b, carry=0: with_carry(b - a - carry), "T m=T T m")
define("v_mul_lo_{u16,u32} v_mul_{u32_u24,i32_i24,f16,f32,f64}", operator.mul)
define("v_mul_hi_{u32,i32,u32_u24,i32_i24} s_mul_hi_{u32,i32}", lambda a, b: a * b >> 32)
define("v_mad_{u16,i16,legacy_u16,legacy_i16,u32_u24,i32_i24,u32_u16,i32_i16}", lambda a, b, c: a * b + c, "T=S S T")
define("v_mad_{u64_u32,i64_i32}", lambda a, b, c: with_carry(a.astype(object) * b + c, 64), "T m=S S T")
define("v_not_b32", operator.invert)
for name in ("and", "or", "xor", "xnor"):
    define(f"v_{name}_b32", LOGIC[name])
for bits in (16, 32, 64):
    define(f"v_lshlrev_b{bits}", lambda n, a, bits=bits: a << n % bits, "T=u16 T")
    define(f"v_lshrrev_b{bits} v_ashrrev_i{bits}", lambda n, a, bits=bits: a >> n % bits, "T=u16 T")
define("v_add3_u32", lambda a, b, c: a + b + c)
define("v_or3_b32", lambda a, b, c: a | b | c)
define("v_and_or_b32", lambda a, b, c: a & b | c)
define("v_xad_u32", lambda a, b, c: (a ^ b) + c)
define("v_lshl_or_b32", lambda a, n, c: a << n % 32 | c)
define("v_lshl_add_u32", lambda a, n, c: (a << n % 32) + c)
define("v_lshl_add_u64", lambda a, n, c: (a << np.where(n % 8 > 4, 0, n % 8)) + c, "T=T u32 T")  # shifts stop at 4
define("v_add_lshl_u32", lambda a, b, n: a + b << n % 32)
define("v_bfe_u32", lambda a, at, width: field(a, at % 32, width % 32, False))
define("v_bfe_i32", lambda a, at, width: field(a, at % 32, width % 32, True))
define("v_bfi_b32", lambda mask, a, b: mask & a | ~mask & b)
define("v_bfm_b32 s_bfm_b32", lambda width, at: (1 << width % 32) - 1 << at % 32)
define("v_alignbit_b32", lambda a, b, n: (a << 32 | b) >> n % 32)
define("v_alignbyte_b32", lambda a, b, n: (a << 32 | b) >> n % 4 * 8)
define("v_perm_b32", each(permute))
define("v_bfrev_b32", each(reverse))
define("v_ffbl_b32", each(first_one))
define("v_ffbh_{u32,i32}", each(leading_zeros))
define("v_bcnt_u32_b32", lambda a, b: np.bitwise_count(a) + b)
define("v_mbcnt_lo_u32_b32", lambda a, b: np.bitwise_count(a & (1 << np.minimum(LANES, 32)) - 1) + b)
define("v_mbcnt_hi_u32_b32", lambda a, b: np.bitwise_count(a & (1 << np.maximum(LANES - 32, 0)) - 1) + b)
define("v_min_{u16,i16,u32,i32}", np.minimum)
define("v_max_{u16,i16,u32,i32}", np.maximum)
define("v_min3_{u16,i16,u32,i32}", lambda *three: np.min(three, 0))
define("v_max3_{u16,i16,u32,i32}", lambda *three: np.max(three, 0))
define("v_med3_{u16,i16,u32,i32}", median)
define("v_sad_u32", lambda a, b, c: abs(a - b) + c)
define("v_pack_b32_f16", lambda low, high: high << 16 | low, "T=u16")
define("v_cvt_pk_u16_u32", lambda a, b: np.minimum(b, 0xffff) << 16 | np.minimum(a, 0xffff), "u32=S")
define("v_cvt_pk_i16_i32", lambda a, b: b.clip(-0x8000, 0x7fff) << 16 | a.clip(-0x8000, 0x7fff) & 0xffff, "u32=S")
for name, signed in (("v_dot4_u32_u8", False), ("v_dot4{,c}_i32_i8", True)):
    define(name, lambda a, b, c, signed=signed: c + sum(field(a, at, 8, signed) * field(b, at, 8, signed) for at in (0, 8, 16, 24)), "T=T")
for name, test in {**ORDER, "ne": operator.ne}.items():
    define(f"v_cmp{{,x}}_{name}_{{u,i}}{{16,32,64}}", test, "m=S")

# Vector floats.
for name, test in {**ORDER, "lg": lambda a, b: (a < b) | (a > b), "o": lambda a, b: (a == a) & (b == b)}.items():
    define(f"v_cmp{{,x}}_{name}_f{{16,32,64}}", test, "m=S")
    define(f"v_cmp{{,x}}_{'u' if name == 'o' else 'n' + name}_f{{16,32,64}}", lambda a, b, test=test: ~test(a, b), "m=S")
for kind in FLOATS:
    define(f"v_cmp_class_{kind}", float_class(kind), f"m=u{kind[1:]} u32")
    for name, function in {"rcp": np.reciprocal, "sqrt": np.sqrt, "rsq": lambda a: 1 / np.sqrt(a), "exp": np.exp2, "log": np.log2}.items():
        define(f"v_{name}_{kind}", estimate(function, kind))
for name, function in {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "rndne": np.rint, "min": fmin, "max": fmax,
                       "fract": lambda a: a - np.floor(a), "frexp_mant": lambda a: np.frexp(a)[0], "div_fixup": div_fixup}.items():
    define(f"v_{name}_f{{16,32,64}}", function)
define("v_rcp_iflag_f32", estimate(np.reciprocal, "f32"))
define("v_sin_{f16,f32}", lambda a: np.sin(a * 2 * np.pi))
define("v_cos_{f16,f32}", lambda a: np.cos(a * 2 * np.pi))
define("v_min3_{f16,f32}", lambda a, b, c: fmin(fmin(a, b), c))
define("v_max3_{f16,f32}", lambda a, b, c: fmax(fmax(a, b), c))
define("v_med3_{f16,f32}", lambda a, b, c: np.where(np.isnan([a, b, c]).any(0), fmin(fmin(a, b), c), median(a, b, c)))
define("v_fma_{f16,f32} v_fma{c,mk,ak}_f32", fma_narrow)
define("v_fma{,c}_f64", each(fma_double, float))
define("v_ldexp_{f32,f64}", lambda a, n: np.ldexp(a, n.clip(-9999, 9999)), "T=T i32")
define("v_ldexp_f16", np.ldexp, "T=T i16")
define("v_frexp_exp_{i16_f16,i32_f32,i32_f64}", exponent)
define("v_div_scale_f32", div_scale("f32", 96, 64), "T m=T")
define("v_div_scale_f64", div_scale("f64", 768, 128), "T m=T")
define("v_div_fmas_f32", lambda a, b, c, undo: np.ldexp(fma_narrow(a, b, c), undo * np.where(abs(c) >= 1, 64, -64)), "T=T T T m")
define("v_div_fmas_f64", each(lambda a, b, c, undo: fma_double(a, b, c, undo * (128 if abs(c) >= 1 else -128)), float), "T=T T T m")
define("v_cvt_{f32,f64}_{i32,u32} v_cvt_f16_{i16,u16,f32} v_cvt_f32_{f16,f64} v_cvt_f64_f32", lambda a: a.astype(float))
define("v_cvt_i32_{f32,f64}", to_integer(-1 << 31, (1 << 31) - 1))
define("v_cvt_u32_{f32,f64}", to_integer(0, (1 << 32) - 1))
define("v_cvt_i16_f16", to_integer(-0x8000, 0x7fff))
define("v_cvt_u16_f16", to_integer(0, 0xffff))
for byte in range(4):
    define(f"v_cvt_f32_ubyte{byte}", lambda a, byte=byte: (a >> 8 * byte & 255).astype(float), "T=u32")

# Scalars.
define("s_mov_{b32,b64}", lambda a: a)
define("s_movk_i32", lambda a: a, "T=i16")
define("s_sext_i32_{i8,i16}", lambda a: a)
define("s_cselect_{b32,b64}", lambda a, b, scc: a if scc else b, "T=T T c")
define("s_add_u32", lambda a, b: with_carry(a + b), "T c=T")
define("s_sub_u32", lambda a, b: with_carry(a - b), "T c=T")
define("s_addc_u32", lambda a, b, carry: with_carry(a + b + carry), "T c=T T c")
define("s_subb_u32", lambda a, b, carry: with_carry(a - b - carry), "T c=T T c")
define("s_add_i32", lambda a, b: signed_overflow(a + b), "T c=T")
define("s_sub_i32", lambda a, b: signed_overflow(a - b), "T c=T")
define("s_addk_i32", lambda a, b: signed_overflow(a + b), "T c=i16 T")
define("s_mul_i32", operator.mul)
define("s_mulk_i32", operator.mul, "T=i16 T")
define("s_min_{u32,i32}", lambda a, b: (min(a, b), a < b), "T c=T")
define("s_max_{u32,i32}", lambda a, b: (max(a, b), a > b), "T c=T")
define("s_abs_i32", abs, "T z=T")
define("s_absdiff_i32", lambda a, b: abs(field(a - b, 0, 32, True)), "T z=T")
define("s_not_{b32,b64}", operator.invert, "T z=T")
define("s_bcnt1_i32_{b32,b64}", int.bit_count, "T z=S")
define("s_ff1_i32_{b32,b64}", first_one)
define("s_flbit_i32{,_b32}", leading_zeros)
define("s_flbit_i32_{b64,i64}", lambda a: leading_zeros(a, 64))
define("s_bfm_b64", lambda width, at: (1 << width % 64) - 1 << at % 64, "T=u32")
define("s_pack_ll_b32_b16", lambda a, b: b << 16 | a)
define("s_pack_lh_b32_b16", lambda a, b: b & ~0xffff | a & 0xffff, "T=T")
define("s_pack_hh_b32_b16", lambda a, b: b & ~0xffff | a >> 16, "T=T")
for name, function in LOGIC.items():
    define(f"s_{name}_{{b32,b64}}", function, "T z=T")
for shift in range(1, 5):
    define(f"s_lshl{shift}_add_u32", lambda a, b, shift=shift: with_carry((a << shift) + b), "T c=T")
for bits in (32, 64):
    define(f"s_lshl_b{bits}", lambda a, n, bits=bits: a << n % bits, "T z=T u32")
    define(f"s_lshr_b{bits} s_ashr_i{bits}", lambda a, n, bits=bits: a >> n % bits, "T z=T u32")
    define(f"s_brev_b{bits}", lambda a, bits=bits: reverse(a, bits))
    define(f"s_bfe_u{bits}", lambda a, n, bits=bits: field(a, n % bits, n >> 16 & 127, False), "T z=T u32")
    define(f"s_bfe_i{bits}", lambda a, n, bits=bits: field(a, n % bits, n >> 16 & 127, True), "T z=T u32")
    define(f"s_bitset0_b{bits}", lambda n, a, bits=bits: a & ~(1 << n % bits), "T=u32 T")
    define(f"s_bitset1_b{bits}", lambda n, a, bits=bits: a | 1 << n % bits, "T=u32 T")
    for bit in (0, 1):
        define(f"s_bitcmp{bit}_b{bits}", lambda a, n, bits=bits, bit=bit: a >> n % bits & 1 == bit, "c=T u32")
for name, test in {**ORDER, "lg": operator.ne}.items():
    define(f"s_cmp_{name}_{{i32,u32,u64}}", test, "c=S")
    define(f"s_cmpk_{name}_i32", test, "c=S i16")
    define(f"s_cmpk_{name}_u32", test, "c=S u16")

# The destination is also the last source.
ACCUMULATES = set(expand("v_fmac_{f32,f64} v_dot4c_i32_i8 s_{addk,mulk}_i32 s_bitset{0,1}_b{32,64}"))
# A 16-bit result keeps the other half of its register; all the others clear it.
KEEPS_HALF = set(expand("v_{add,sub}_i16 v_{min3,max3,med3}_{u16,i16,f16} v_mad_{u16,i16} v_{fma,div_fixup}_f16"))
# Passes through the matrix core, which set the wait states after it.
MATRIX = {"v_mfma_f32_32x32x2_f32": 16, "v_mfma_f32_16x16x4_f32": 8,
          **dict.fromkeys(expand("v_mfma_f32_32x32x8_{f16,bf16} v_mfma_i32_32x32x16_i8"), 8),
          **dict.fromkeys(expand("v_mfma_f32_16x16x16_{f16,bf16} v_mfma_i32_16x16x32_i8"), 4)}
# The new value in memory, from the old one and the operands.
ATOMIC = {"add": operator.add, "sub": operator.sub, "min": min, "max": max, "and": operator.and_, "or": operator.or_,
          "xor": operator.xor, "swap": lambda old, new: new, "cmpswap": lambda old, new, seen: new if old == seen else old,
          "inc": lambda old, top: 0 if old >= top else old + 1, "dec": lambda old, top: top if not 0 < old <= top else old - 1}
