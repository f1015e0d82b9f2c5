"""Turns a line of llvm-objdump's text into an instruction, with the registers it reads and writes."""
import re
import struct
from dataclasses import dataclass, field, replace
from functools import cached_property

from isa import ACCUMULATES, VECTOR

VCC, M0, EXEC, VGPR, AGPR = 106, 124, 126, 256, 512  # one numbering for all registers
SHARED_BASE, PRIVATE_BASE = 1 << 48, 2 << 48  # where flat addresses reach LDS and scratch
NAMED = {"vcc": (VCC, 2), "vcc_lo": (VCC, 1), "vcc_hi": (VCC + 1, 1), "m0": (M0, 1),
         "exec": (EXEC, 2), "exec_lo": (EXEC, 1), "exec_hi": (EXEC + 1, 1)}
APERTURES = {"src_shared_base": SHARED_BASE, "src_private_base": PRIVATE_BASE}
MODIFIERS = set("""offset offset0 offset1 offen sc0 sc1 nt glc clamp mul div op_sel op_sel_hi neg_lo neg_hi vmcnt lgkmcnt
    expcnt dst_sel dst_unused src0_sel src1_sel gpr_idx quad_perm row_shl row_shr row_ror wave_shl wave_shr wave_rol
    wave_ror row_mirror row_half_mirror row_bcast row_newbcast row_mask bank_mask bound_ctrl""".split())
NO_RESULT = re.compile(r"s_(cmp|bitcmp|c?branch|setpc|set_gpr|nop|sleep|setprio|trap)|ds_(?!read|\w*(rtn|permute|swizzle))|\w+_store")


class Fault(Exception):
    """The code would go wrong on the hardware, or needs something that is not modelled."""


@dataclass(frozen=True)
class Operand:
    registers: range = range(0)
    value: int | float | None = None  # `off` has neither registers nor a value
    literal: bool = False
    negate: bool = False
    absolute: bool = False
    sext: bool = False

    @property
    def is_vector(self) -> bool:
        return self.registers.start >= VGPR

    def constant(self, kind: str) -> int:
        """The bits that a constant stands for as a source of type `kind`."""
        if isinstance(self.value, float):
            return int.from_bytes(struct.pack("<e" if kind == "f16" else "<d" if kind[1:] == "64" else "<f", self.value), "little")
        if self.literal and self.value >> 32 == 0 and kind in ("f64", "i64"):
            return self.value << 32 if kind == "f64" else (self.value - (self.value >> 31 << 32)) % (1 << 64)
        return self.value % (1 << (64 if kind[1:] in ("64", "") else 32))


def operand(word: str) -> Operand | None:
    word = re.sub(r"^lit\((.*)\)$", r"\1", word)
    for pattern, flag in ((r"-([a-z|].*)", "negate"), (r"neg\((.*)\)", "negate"), (r"\|(.*)\|", "absolute"), (r"sext\((.*)\)", "sext")):
        if match := re.fullmatch(pattern, word):
            return (inner := operand(match[1])) and replace(inner, **{flag: True})
    if match := re.fullmatch(r"([sva])\[?(\d+)(?::(\d+)\])?", word):
        base, first, last = {"s": 0, "v": VGPR, "a": AGPR}[match[1]], int(match[2]), int(match[3] or match[2])
        if last > first and first % 2:
            raise Fault(f"{word} does not start at an even register")
        return Operand(range(base + first, base + last + 1))
    if word in NAMED:
        return Operand(range(NAMED[word][0], sum(NAMED[word])))
    if re.fullmatch(r"-?(0x[0-9a-f]+|\d+(\.\d+)?)", word):
        return Operand(value=float(word) if "." in word else int(word, 0), literal="x" in word)
    return Operand(value=APERTURES.get(word)) if word == "off" or word in APERTURES else None


@dataclass
class Instruction:
    text: str
    size: int
    name: str
    results: list[Operand] = field(default_factory=list)
    sources: list[Operand] = field(default_factory=list)
    modifiers: dict = field(default_factory=dict)

    @cached_property
    def unit(self) -> str:
        """valu, salu, smem, ds, flat, or vmem for the other vector memory instructions."""
        prefix = self.name.split("_")[0]
        return "smem" if self.name.startswith("s_load") else {"v": "valu", "s": "salu", "ds": "ds", "flat": "flat"}.get(prefix, "vmem")

    @cached_property
    def reads(self) -> frozenset[int]:
        return frozenset(register for source in self.sources for register in source.registers)

    @cached_property
    def writes(self) -> frozenset[int]:
        sets_exec = "saveexec" in self.name or "cmpx" in self.name
        return frozenset([*(register for result in self.results for register in result.registers), *(EXEC, EXEC + 1) * sets_exec])


def decode(text: str, size: int) -> Instruction:
    mnemonic, *words = (word.rstrip(",") for word in re.findall(r"(?:[^\s(]|\(.*?\))+", text))
    name = re.sub(r"_(e32|e64|sdwa|dpp)$", "", mnemonic)
    name += "_b32" * (name in ("v_accvgpr_read", "v_accvgpr_write"))
    operands, modifiers = [], {}
    for word in words:
        if parsed := operand(word):
            operands.append(parsed)
            continue
        key, value = re.match(r"(\w*)[:(]?(.*)", word).groups()
        if key not in MODIFIERS:
            raise Fault(f"unknown operand or modifier {word}")
        value = value.removesuffix(")")
        modifiers[key] = ([int(item) for item in value[1:-1].split(",")] if value[:1] == "[" else
                          int(value, 0) if re.match(r"-?\d", value) else value or True)
    count = len(VECTOR[name].results) if name in VECTOR else int("sc0" in modifiers if "_atomic" in name else not NO_RESULT.match(name))
    if name.startswith("buffer_atomic"):
        raise Fault(f"unknown opcode {name}")
    results, sources = operands[:count], operands[count:]
    sources += results[:1] * (name in ACCUMULATES)
    sources += [operand("vcc")] * name.startswith(("v_div_fmas", "s_cbranch_vcc"))
    if name[0] == "v" and name != "v_writelane_b32":
        on_bus = {source.registers[0] if source.registers else -source.value for source in sources
                  if source.literal or source.registers and not source.is_vector}
        if len(on_bus) > 1 + name.startswith("v_div_fmas"):
            raise Fault("more than one SGPR or literal in a vector instruction")
    return Instruction(text, size, name, results, sources, modifiers)
