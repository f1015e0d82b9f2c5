"""One wave of 64 lanes, and the memories it reaches."""
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from decode import EXEC, PRIVATE_BASE, SHARED_BASE, VCC, VGPR, Fault, Instruction, Operand
from isa import ATOMIC, FLOATS, KEEPS_HALF, LANES, LOGIC, MATRIX, SCALAR, VECTOR, Op, field, fma_narrow
from timing import Scoreboard

READ, WRITE = 1, 2
JUNK = np.random.default_rng(0).integers(1 << 32, size=(512, 64), dtype=np.uint64)  # what nobody has written yet
EXEC_PAIR = Operand(range(EXEC, EXEC + 2))
PARTS = {"DWORD": (0, 32), "WORD_0": (0, 16), "WORD_1": (16, 16), **{f"BYTE_{n}": (8 * n, 8) for n in range(4)}}
SIZES = {"byte": 1, "short": 2, "dword": 4}
DPP = {  # the lane that each lane reads, or -1
    "quad_perm": lambda order: LANES & ~3 | np.array(order)[LANES % 4],
    "row_shl": lambda n: np.where(LANES % 16 + n < 16, LANES + n, -1),
    "row_shr": lambda n: np.where(LANES % 16 >= n, LANES - n, -1),
    "row_ror": lambda n: LANES & ~15 | (LANES - n) % 16,
    "wave_shl": lambda _: np.where(LANES < 63, LANES + 1, -1),
    "wave_shr": lambda _: LANES - 1,
    "wave_rol": lambda _: (LANES + 1) % 64,
    "wave_ror": lambda _: (LANES - 1) % 64,
    "row_mirror": lambda _: LANES ^ 15,
    "row_half_mirror": lambda _: LANES ^ 7,
    "row_bcast": lambda n: (LANES & ~n) - 1,
    "row_newbcast": lambda n: LANES & ~15 | n,
}


@dataclass
class Memory:
    name: str
    data: np.ndarray
    access: np.ndarray | None = None  # READ and WRITE for each byte
    base: int = 0

    @staticmethod
    def junk(name: str, size: int) -> "Memory":
        return Memory(name, np.full(size, 0xa5, np.uint8))

    def cells(self, addresses: np.ndarray, size: int, access: int) -> np.ndarray:
        cells = (addresses - self.base)[:, None] + np.arange(size)
        bad = (cells < 0) | (cells >= len(self.data))
        if not bad.any() and self.access is not None:
            bad = self.access[cells] & access == 0
        if bad.any():
            raise Fault(f"{'read' if access == READ else 'write'} outside {self.name} at {addresses[bad.any(1)][0]:#x}")
        return cells


def width(kind: str) -> int:
    return int(kind[1:] or 64)


def typed(bits: np.ndarray, kind: str) -> np.ndarray:
    if kind in FLOATS:
        return bits.astype(f"u{width(kind) // 8}").view(FLOATS[kind]).astype(float)
    if width(kind) == 64:
        return bits.view(f"{kind[0]}8").astype(object)
    return field(bits.view(np.int64), 0, width(kind), kind[0] == "i")


def untyped(values: np.ndarray, kind: str, modifiers: dict) -> np.ndarray:
    size = width(kind)
    if kind in FLOATS:
        if "mul" in modifiers or "div" in modifiers:
            raise Fault("output modifiers do nothing in IEEE mode")
        values = np.nan_to_num(values).clip(0, 1) if "clamp" in modifiers else values
        return values.astype(FLOATS[kind]).view(f"u{size // 8}").astype(np.uint64)
    if "clamp" in modifiers:
        low = -(kind[0] == "i") << size - 1
        values = values.clip(low, low + (1 << size) - 1)
    return (values & (1 << size) - 1).astype(np.uint64)


def lanes_of(mask: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(mask.to_bytes(8, "little"), np.uint8), bitorder="little").view(bool)


HANDLERS: list[tuple[re.Pattern, Callable]] = []


def handles(pattern: str) -> Callable:
    """The method runs the opcodes that match, and gets the pattern's groups."""
    return lambda method: HANDLERS.append((re.compile(pattern), method)) or method


@cache
def handler(name: str) -> tuple[Callable, tuple]:
    if name in VECTOR or name in SCALAR:
        return (Wave.vector, (VECTOR[name],)) if name in VECTOR else (Wave.scalar, (SCALAR[name],))
    for pattern, method in HANDLERS:
        if match := pattern.fullmatch(name):
            return method, match.groups()
    raise Fault(f"unknown opcode {name}")


class Wave:
    def __init__(self, pc: int, memory: Memory, lds: Memory, scratch_size: int, allotted: frozenset[int]):
        self.pc, self.memory, self.lds, self.scratch_size, self.allotted = pc, memory, lds, scratch_size, allotted
        self.scratch = Memory.junk("scratch", 64 * scratch_size)
        self.s, self.v, self.scc = JUNK[:2].ravel().tolist(), JUNK.copy(), False
        self.active = lanes_of(0)
        self.indexing: tuple[int, str] | None = None
        self.state = "running"  # or "barrier" or "done"
        self.scoreboard = Scoreboard()

    def step(self, inst: Instruction) -> None:
        method, arguments = handler(inst.name)
        if self.indexing and inst.unit == "valu":
            inst = self.indexed(inst)
        if not (inst.reads <= self.allotted and inst.writes <= self.allotted):
            raise Fault("a register past the count in the kernel descriptor")
        self.scoreboard.issue(inst)
        self.pc += inst.size
        method(self, inst, *arguments)

    # Registers.

    def get(self, source: Operand, kind: str = "u64") -> int:
        if not source.registers:
            return source.constant(kind)
        return sum(self.s[register] << 32 * at for at, register in enumerate(source.registers))

    def put(self, result: Operand, value: int) -> None:
        for at, register in enumerate(result.registers):
            self.s[register] = value >> 32 * at & 0xffffffff
        if result.registers.stop > EXEC:
            self.active = lanes_of(self.get(EXEC_PAIR))

    def rows(self, vector: Operand) -> np.ndarray:
        return self.v[vector.registers.start - VGPR:vector.registers.stop - VGPR]

    def read(self, source: Operand, kind: str = "u32") -> np.ndarray:
        if not source.is_vector:
            return np.full(64, self.get(source, kind), np.uint64)
        rows = self.rows(source)
        return rows[0].copy() if len(rows) == 1 else rows[0] | rows[1] << 32

    def write(self, result: Operand, bits: np.ndarray, lanes: np.ndarray) -> None:
        for at, row in enumerate(self.rows(result)):
            np.copyto(row, bits >> 32 * at & 0xffffffff, where=lanes)

    def indexed(self, inst: Instruction) -> Instruction:
        def moved(operand: Operand, role: str) -> Operand:
            by = self.indexing[0] * (role in self.indexing[1] and operand.is_vector)
            return replace(operand, registers=range(operand.registers.start + by, operand.registers.stop + by))
        return replace(inst, results=[moved(result, "DST") for result in inst.results],
                       sources=[moved(source, f"SRC{at}") for at, source in enumerate(inst.sources)])

    # Scalar instructions.

    def scalar(self, inst: Instruction, op: Op) -> None:
        kinds = [*op.sources, *op.sources[-1:] * 2]
        values = [field(self.get(source, kind), 0, width(kind), kind[0] == "i") for source, kind in zip(inst.sources, kinds)]
        result = op.compute(*values, *[self.scc] * ("c" in op.sources))
        if op.results == ("c",):
            self.scc = result
            return
        if "c" in op.results:
            result, self.scc = result
        self.put(inst.results[0], result)
        if "z" in op.results:
            self.scc = self.get(inst.results[0]) != 0

    @handles(r"s_cmov_b(32|64)")
    def conditional_move(self, inst: Instruction, bits: str) -> None:
        if self.scc:
            self.put(inst.results[0], self.get(inst.sources[0], "u" + bits))

    @handles(rf"s_({'|'.join(LOGIC)})_saveexec_b64")
    def save_exec(self, inst: Instruction, logic: str) -> None:
        old = self.get(EXEC_PAIR)
        self.put(EXEC_PAIR, LOGIC[logic](self.get(inst.sources[0]), old))
        self.put(inst.results[0], old)
        self.scc = self.get(EXEC_PAIR) != 0

    @handles(r"s_branch|s_cbranch_(scc|vcc|exec)(0|1|z|nz)")
    def branch(self, inst: Instruction, tested: str | None, sense: str | None) -> None:
        value = self.scc if tested == "scc" else any(self.s[VCC if tested == "vcc" else EXEC:][:2])
        if not tested or bool(value) == (sense in ("1", "nz")):
            self.pc += 4 * field(inst.sources[0].value, 0, 16, True)

    @handles(r"s_(?:getpc|setpc|swappc)_b64|s_(call)_b64")
    def jump(self, inst: Instruction, relative: str | None) -> None:
        here = self.pc
        if inst.sources:
            self.pc = here + 4 * field(inst.sources[0].value, 0, 16, True) if relative else self.get(inst.sources[0])
        if inst.results:
            self.put(inst.results[0], here)

    @handles(r"s_set_gpr_idx_(on|off)")
    def set_indexing(self, inst: Instruction, switch: str) -> None:
        self.indexing = (self.get(inst.sources[0]) & 255, inst.modifiers["gpr_idx"]) if switch == "on" else None

    @handles(r"s_(endpgm|barrier|trap)")
    def stop(self, inst: Instruction, why: str) -> None:
        if why == "trap":
            raise Fault("trap")
        self.state = "done" if why == "endpgm" else why

    @handles(r"[sv]_nop|s_(?:waitcnt|sleep|setprio|dcache_inv|dcache_wb)|buffer_(?:wbl2|inv)")
    def nothing(self, inst: Instruction) -> None:
        pass

    # Vector arithmetic.

    def source(self, source: Operand, kind: str, bits: np.ndarray) -> np.ndarray:
        sign = np.uint64(1 << width(kind) - 1)
        bits = bits & ~sign if source.absolute else bits
        return typed(bits ^ sign if source.negate else bits, kind)

    def vector(self, inst: Instruction, op: Op) -> None:
        modifiers, lanes, values = inst.modifiers, self.active, []
        halves = modifiers.get("op_sel", [0] * 5)
        for at, source in enumerate(inst.sources):
            kind = op.sources[min(at, len(op.sources) - 1)]
            if kind == "m":
                values.append(lanes_of(self.get(source)))
                continue
            bits = self.read(source, "f" + kind[1:] if "class" in inst.name and not at or "pack" in inst.name else kind)
            if part := modifiers.get(f"src{at}_sel"):
                bits = field(bits.view(np.int64), *PARTS[part], source.sext).view(np.uint64)
            elif halves[at]:
                bits = bits >> 16
            elif at == 0 and "row_mask" in modifiers:
                bits, lanes = self.from_other_lanes(bits, modifiers)
            values.append(self.source(source, kind, bits))
        computed = op.compute(*values)
        for result, kind, value in zip(inst.results, op.results, computed if len(op.results) > 1 else [computed]):
            if kind == "m":
                mask = int.from_bytes(np.packbits(value.astype(bool) & lanes, bitorder="little"), "little")
                for target in (result, EXEC_PAIR) if "cmpx" in inst.name else (result,):
                    self.put(target, mask)
                continue
            bits = untyped(value, kind, modifiers)
            if "dst_sel" in modifiers:
                bits = self.placed(result, bits, modifiers["dst_sel"], modifiers["dst_unused"])
            elif inst.name in KEEPS_HALF:
                bits = self.placed(result, bits, f"WORD_{halves[-1]}", "UNUSED_PRESERVE")
            self.write(result, bits, lanes)

    def placed(self, result: Operand, bits: np.ndarray, part: str, rest: str) -> np.ndarray:
        at, size = PARTS[part]
        bits = (field(bits.view(np.int64), 0, size, rest == "UNUSED_SEXT") << at).view(np.uint64)
        return bits | self.read(result) & ~np.uint64((1 << size) - 1 << at) if rest == "UNUSED_PRESERVE" else bits

    def from_other_lanes(self, bits: np.ndarray, modifiers: dict) -> tuple[np.ndarray, np.ndarray]:
        origin = next(DPP[key](value) for key, value in modifiers.items() if key in DPP)
        valid = (origin >= 0) & self.active[origin]
        enabled = modifiers["row_mask"] >> LANES // 16 & modifiers["bank_mask"] >> LANES // 4 % 4 & 1 == 1
        return np.where(valid, bits[origin], 0), self.active & enabled & (valid | ("bound_ctrl" in modifiers))

    @handles(r"v_pk_((?:add|sub|mul|mul_lo|mad|fma|min|max|lshlrev|lshrrev|ashrrev)_[biuf]16|(?:add|mul|fma)_f32|mov_b32)")
    def packed(self, inst: Instruction, name: str) -> None:
        op, modifiers, bits = VECTOR["v_" + name], inst.modifiers, 0
        kind, size = op.results[0], width(op.results[0])
        for half, (select, negate) in enumerate((("op_sel", "neg_lo"), ("op_sel_hi", "neg_hi"))):
            chosen, flipped = modifiers.get(select, [half] * 3), modifiers.get(negate, [0] * 3)
            operands = list(zip(inst.sources, chosen, flipped))
            if name == "mov_b32":
                operands = [(inst.sources[half], modifiers.get("op_sel", [0, 0])[half], 0)]
            values = [self.source(Operand(negate=flip), kind, self.read(source, kind) >> size * high) for source, high, flip in operands]
            bits |= untyped(op.compute(*values), kind, modifiers) << size * half
        self.write(inst.results[0], bits, self.active)

    @handles(r"v_fma_mix(?:_f32|(lo|hi)_f16)")
    def mixed(self, inst: Instruction, half: str | None) -> None:
        values = []
        for source, narrow, high in zip(inst.sources, *(inst.modifiers.get(key, [0] * 3) for key in ("op_sel_hi", "op_sel"))):
            kind = "f16" if narrow else "f32"
            values.append(self.source(source, kind, self.read(source, kind) >> 16 * high * narrow))
        bits = untyped(fma_narrow(*values), "f16" if half else "f32", inst.modifiers)
        if half:
            bits = self.placed(inst.results[0], bits, "WORD_1" if half == "hi" else "WORD_0", "UNUSED_PRESERVE")
        self.write(inst.results[0], bits, self.active)

    @handles(r"v_(read|readfirst|write)lane_b32")
    def one_lane(self, inst: Instruction, how: str) -> None:
        lane = self.active.argmax() if how == "readfirst" else self.get(inst.sources[1]) % 64
        if how == "write":
            self.write(inst.results[0], self.read(inst.sources[0]), LANES == lane)
        else:
            self.put(inst.results[0], int(self.read(inst.sources[0])[lane]))

    @handles("v_swap_b32")
    def swap(self, inst: Instruction) -> None:
        first, second = self.read(inst.results[0]), self.read(inst.sources[0])
        self.write(inst.results[0], second, self.active)
        self.write(inst.sources[0], first, self.active)

    @handles("|".join(MATRIX))
    def matrix(self, inst: Instruction) -> None:
        kind, n, element = re.match(r"v_mfma_(\w32)_(\d+)x\w+_(\w+)", inst.name).groups()
        n, result = int(n), self.rows(inst.results[0])

        def factor(source: Operand) -> np.ndarray:  # lane l holds a run of row l % n
            raw = self.read(source, "f32").astype("u4" if element == "f32" else "u8")
            items = (raw.view("u2").astype("u4") << 16).view("f4") if element == "bf16" else raw.view(FLOATS.get(element, "i1"))
            return items.astype(float if kind == "f32" else int).reshape(64 // n, n, -1).transpose(1, 0, 2).reshape(n, -1)

        product, register = factor(inst.sources[0]) @ factor(inst.sources[1]).T, np.arange(len(result))[:, None]
        addend = self.rows(inst.sources[2]) if inst.sources[2].is_vector else self.read(inst.sources[2])
        result[:] = untyped(product[register // 4 * 8 + LANES // n * 4 + register % 4, LANES % n] + typed(addend, kind), kind, {})

    # Memory. A place is a memory, the lanes that go to it, and the addresses of all lanes.

    def places(self, inst: Instruction, space: str, sources: list[Operand]) -> list[tuple[Memory, np.ndarray, np.ndarray]]:
        vector, scalar, offset = sources[0], sources[-1], inst.modifiers.get("offset", 0)
        address = (self.read(vector).view(np.int64) if vector.registers else 0 * LANES) + offset
        if space == "ds":
            return [(self.lds, self.active, address & 0xffffffff)]
        if space == "buffer":  # raw buffers only; lanes past the end read zero and store nothing
            descriptor = self.get(sources[-2])
            if descriptor >> 48 & 0xffff:
                raise Fault("buffers with a stride are not modelled")
            return [(self.memory, self.active & (address < field(descriptor, 64, 32, False)), address + descriptor % (1 << 48) + self.get(scalar, "u32"))]
        if space != "flat" and scalar.registers:
            address = address + field(self.get(scalar), 0, 64, True)
        if space == "flat":
            shared, private = address >> 32 == SHARED_BASE >> 32, address >> 32 == PRIVATE_BASE >> 32
        else:
            shared, private = LANES < 0, np.full(64, space == "scratch")
        low = address & 0xffffffff
        found = [(self.memory, ~shared & ~private, address), (self.lds, shared, low), (self.scratch, private, low)]
        return [(memory, lanes & self.active, addresses) for memory, lanes, addresses in found if lanes.any()]

    def cells(self, memory: Memory, lanes: np.ndarray, addresses: np.ndarray, size: int, access: int) -> np.ndarray:
        if memory is self.scratch:
            if (addresses[lanes] + size > self.scratch_size).any():
                raise Fault(f"scratch access past the {self.scratch_size} bytes in the kernel descriptor")
            addresses = addresses + LANES * self.scratch_size
        return memory.cells(addresses[lanes], size, access)

    def load(self, places: list, size: int, signed: bool = False) -> np.ndarray:
        data = np.zeros((64, max(4, size)), np.uint8)
        for memory, lanes, addresses in places:
            data[lanes, :size] = memory.data[self.cells(memory, lanes, addresses, size, READ)]
        words = data.view(np.uint32).T.astype(np.int64)
        return (field(words, 0, 8 * size, True) & 0xffffffff if signed else words).view(np.uint64)

    def store(self, places: list, size: int, words: np.ndarray) -> None:
        data = np.ascontiguousarray(words.T, np.uint32).view(np.uint8)
        for memory, lanes, addresses in places:
            memory.data[self.cells(memory, lanes, addresses, size, WRITE)] = data[lanes, :size]

    def update(self, inst: Instruction, places: list, name: str, kind: str, operands: list[np.ndarray]) -> None:
        dtype, old = np.dtype(f"{kind[0]}{width(kind) // 8}"), np.zeros(64, np.uint64)
        operands = [bits.astype(f"u{dtype.itemsize}").view(dtype) for bits in operands]
        for memory, lanes, addresses in places:
            if (addresses[lanes] % dtype.itemsize).any():
                raise Fault("misaligned atomic")
            for lane, cells in zip(LANES[lanes], self.cells(memory, lanes, addresses, dtype.itemsize, WRITE)):
                cell = memory.data[cells[0]:cells[-1] + 1]
                old[lane] = int.from_bytes(cell, "little")
                cell.view(dtype)[0] = ATOMIC[name](cell.view(dtype)[0], *(values[lane] for values in operands))
        for result in inst.results:
            self.write(result, old, self.active)

    @handles(r"s_load_dword(?:x\d+)?")
    def scalar_load(self, inst: Instruction) -> None:
        base, offset = inst.sources
        address = self.get(base) + (self.get(offset) if offset.registers else offset.value) + inst.modifiers.get("offset", 0)
        cells = self.memory.cells(np.array([field(address & ~3, 0, 64, True)]), 4 * len(inst.results[0].registers), READ)
        self.put(inst.results[0], int.from_bytes(self.memory.data[cells[0]], "little"))

    @handles(r"(flat|global|scratch|buffer)_load_([us]?)(byte|short|dword)(?:x(\d))?")
    def vector_load(self, inst: Instruction, space: str, sign: str, unit: str, count: str | None) -> None:
        words = self.load(self.places(inst, space, inst.sources), SIZES[unit] * int(count or 1), sign == "s")
        np.copyto(self.rows(inst.results[0]), words, where=self.active)

    @handles(r"(flat|global|scratch|buffer)_store_(byte|short|dword)(?:x(\d))?(_d16_hi)?")
    def vector_store(self, inst: Instruction, space: str, unit: str, count: str | None, high: str | None) -> None:
        data, address = (inst.sources[0], inst.sources[1:]) if space == "buffer" else (inst.sources[1], inst.sources)
        self.store(self.places(inst, space, address), SIZES[unit] * int(count or 1), self.rows(data) >> 16 * bool(high))

    @handles(rf"(flat|global)_atomic_([us]?)({'|'.join(ATOMIC)})(_x2|_f32|_f64)?")
    def vector_atomic(self, inst: Instruction, space: str, sign: str, name: str, suffix: str | None) -> None:
        kind = suffix[1:] if suffix in ("_f32", "_f64") else ("i" if sign == "s" else "u") + ("64" if suffix else "32")
        data, step = inst.sources[1].registers, width(kind) // 32
        operands = [self.read(Operand(data[at:at + step])) for at in range(0, len(data), step)]
        self.update(inst, self.places(inst, space, inst.sources), name, kind, operands)

    @handles(r"ds_(read|write)(2|2st64)?_([biu])(\d+)(?:(?<=[86])(_d16_hi))?")
    def lds_access(self, inst: Instruction, direction: str, pair: str | None, sign: str, bits: str, high: str | None) -> None:
        size, [(_, lanes, address)] = int(bits) // 8, self.places(inst, "ds", inst.sources)
        stride = size * (64 if pair == "2st64" else 1)
        places = [[(self.lds, lanes, address + stride * inst.modifiers.get(f"offset{at}", 0) & 0xffffffff)] for at in range(2 if pair else 1)]
        if direction == "read":
            words = np.concatenate([self.load(place, size, sign == "i") for place in places])
            np.copyto(self.rows(inst.results[0]), words << 16 & 0xffffffff if high else words, where=lanes)
        for place, data in zip(places, inst.sources[1:]):
            self.store(place, size, self.rows(data) >> 16 * bool(high))

    @handles(r"ds_(add|sub|min|max|and|or|xor|inc|dec|wrxchg|cmpst)(?:_rtn)?_([biuf](?:32|64))")
    def lds_atomic(self, inst: Instruction, name: str, kind: str) -> None:
        operands = [self.read(source) for source in reversed(inst.sources[1:])]
        name = {"wrxchg": "swap", "cmpst": "cmpswap"}.get(name, name)
        self.update(inst, self.places(inst, "ds", inst.sources), name, kind.replace("b", "u"), operands)

    @handles(r"ds_(b?)permute_b32")
    def permute(self, inst: Instruction, backward: str) -> None:
        other = (self.read(inst.sources[0]) + inst.modifiers.get("offset", 0)) // 4 % 64
        data, bits = np.where(self.active, self.read(inst.sources[1]), 0), np.zeros(64, np.uint64)
        bits[other[self.active]] = data[self.active]
        self.write(inst.results[0], data[other] if backward else bits, self.active)
