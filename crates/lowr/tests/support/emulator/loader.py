"""Loads a linked code object and dispatches its kernels the way the HSA runtime does.

Arguments go where the metadata note says, and a wave gets only the registers, LDS and scratch
that the kernel descriptor asks for.
"""
import io
import itertools
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from decode import AGPR, EXEC, M0, VCC, VGPR, Fault, Instruction, decode
from isa import LANES, field
from execute import EXEC_PAIR, READ, WRITE, Memory, Wave

DYNAMIC_STACK = 16384  # bytes a lane gets on top when its kernel cannot bound its stack
BOUNDARY = 0x7f01 << 32  # the first buffer lies across it, so a lost carry shows
Shape = tuple[int, ...]


def unpack(stream: io.BytesIO):
    """One MessagePack value."""
    def number(size: int) -> int:
        return int.from_bytes(stream.read(size), "big")

    tag = number(1)
    if tag < 0x80 or 0xcc <= tag <= 0xcf:
        return tag if tag < 0x80 else number(1 << tag - 0xcc)
    if tag < 0x90 or tag == 0xde:
        return {unpack(stream): unpack(stream) for _ in range(tag - 0x80 if tag < 0x90 else number(2))}
    if tag < 0xa0 or tag == 0xdc:
        return [unpack(stream) for _ in range(tag - 0x90 if tag < 0xa0 else number(2))]
    if tag < 0xc0 or tag in (0xd9, 0xda):
        return stream.read(tag - 0xa0 if tag < 0xc0 else number(tag - 0xd8)).decode()
    if tag in (0xc2, 0xc3):
        return tag == 0xc3
    raise Fault(f"MessagePack tag {tag:#x} in the metadata note")


@dataclass(frozen=True)
class Usage:
    executed: int  # instructions, over all waves
    vgprs: int
    sgprs: int
    scratch: int


class CodeObject:
    def __init__(self, path: Path, disassembler: Path):
        elf = path.read_bytes()
        if (elf[7], elf[18], elf[48]) != (64, 224, 0x4c):
            raise Fault("the ELF header does not say AMDHSA, AMDGPU and gfx942")
        table, count = struct.unpack_from("<Q12xH", elf, 40)
        sections = [struct.unpack_from("<4xIQQQQI", elf, table + 64 * at) for at in range(count)]
        size = max(address + size for _, _, address, _, size, _ in sections) + 256 & -256
        self.image, self.access = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
        self.symbols, self.relocations, self.kernels = {}, [], {}
        values = []
        for kind, flags, address, offset, size, link in sorted(sections, key=lambda section: section[0] != 11):
            body = elf[offset:offset + size]
            if flags & 2:
                self.access[address:address + size + 15 & -16] |= READ | WRITE * (flags & 1)
                self.image[address:address + size] = 0 if kind == 8 else np.frombuffer(body, np.uint8)
            if kind == 11:  # .dynsym
                for name, section, value in struct.iter_unpack("<I2xHQ8x", body):
                    start = sections[link][3] + name
                    name = elf[start:elf.index(0, start)].decode()
                    if name and not section:
                        raise Fault(f"undefined symbol {name}")
                    self.symbols[name] = value
                    values.append(value)
            elif kind == 4:  # R_AMDGPU_ABS64 and R_AMDGPU_RELATIVE64
                self.relocations += [(at, values[symbol] + addend) for at, _, symbol, addend in struct.iter_unpack("<QIIq", body)]
            elif kind == 7 and body[8:20] == b"\x20\0\0\0AMDGPU\0\0":
                self.kernels |= {kernel[".name"]: kernel for kernel in unpack(io.BytesIO(body[20:]))["amdhsa.kernels"]}
        listing = subprocess.run([disassembler, "-dz", path], stdout=subprocess.PIPE, text=True, check=True)
        lines = re.findall(r"^\t(.*?) *// ([0-9A-F]+):((?: [0-9A-F]{8})+)", listing.stdout, re.M)
        self.text = {int(address, 16): (text, len(words) // 9 * 4) for text, address, words in lines}
        self.decoded: dict[int, Instruction] = {}

    def launch(self, name: str, groups: Shape, group: Shape, *arguments, lds: int = 0, limit: int = 10_000_000) -> Usage:
        """Arrays are buffers, updated in place; numpy scalars go by value.

        The limit stops endless loops. A random function that divides wide integers in nested loops can need 4 million.
        """
        try:
            with np.errstate(all="ignore"):
                return Dispatch(self, self.kernels[name], (*groups, 1, 1)[:3], (*group, 1, 1)[:3], arguments, lds).run(limit)
        except KeyError as missing:
            raise Fault(f"the code object has no {missing}") from None


class Dispatch:
    def __init__(self, code: CodeObject, kernel: dict, groups: Shape, group: Shape, arguments: tuple, dynamic_lds: int):
        self.code, self.kernel, self.groups, self.group = code, kernel, groups, group
        descriptor = code.symbols[kernel[".symbol"]]
        (lds, scratch, kernarg_size, entry, self.rsrc3, self.rsrc1, self.rsrc2, self.properties,
         self.preload) = struct.unpack_from("<III4xq20xIIIHH", code.image, descriptor)
        if (lds, scratch) != (kernel[".group_segment_fixed_size"], kernel[".private_segment_fixed_size"]):
            raise Fault("the descriptor and the metadata disagree on LDS or scratch")
        if field(self.rsrc1, 12, 8, False) != 0xf0 or not self.rsrc1 >> 23 & 1:
            raise Fault("only IEEE mode with denormals and rounding to nearest is modelled")
        if np.prod(group) > kernel[".max_flat_workgroup_size"]:
            raise Fault("the workgroup is larger than the metadata allows")
        self.lds_size = lds + dynamic_lds
        self.scratch_size = (scratch + DYNAMIC_STACK * (self.properties >> 11 & 1)) * (self.rsrc2 & 1)
        self.allotted = self.registers()

        arrays = [argument for argument in arguments if isinstance(argument, np.ndarray)]
        sizes = [len(code.image), *(array.nbytes for array in arrays), kernel[".kernarg_segment_size"], 64]
        starts = list(itertools.accumulate((size + 511 & -256 for size in sizes), initial=0))
        base = BOUNDARY - (starts[1] + sizes[1] // 2 & -256)
        self.memory = Memory("any buffer", np.zeros(starts[-1], np.uint8), np.zeros(starts[-1], np.uint8), base)
        self.entry, self.buffers = base + descriptor + entry, list(zip(arrays, starts[1:]))
        if (descriptor + entry) % 256:
            raise Fault("the kernel's entry is not aligned to 256 bytes")
        self.place(0, code.image, 0)
        self.memory.access[:len(code.access)] = code.access
        for at, value in code.relocations:
            self.memory.data[at:at + 8].view(np.uint64)[0] = base + value
        pointers = iter([self.place(start, array.tobytes(), WRITE * array.flags.writeable) for array, start in self.buffers])
        self.kernarg = self.segment([np.uint64(next(pointers)) if isinstance(item, np.ndarray) else item for item in arguments])
        self.kernarg_address = self.place(starts[-3], self.kernarg, 0)
        grid = [count * size for count, size in zip(groups, group)]
        self.packet_address = self.place(starts[-2], struct.pack(
            "<HH3H2x3IIIQQ16x", 2, 3, *group, *grid, self.scratch_size, self.lds_size, base + descriptor, self.kernarg_address), 0)

    def place(self, start: int, data, access: int) -> int:
        self.memory.data[start:start + len(data)] = np.frombuffer(data, np.uint8)
        self.memory.access[start:start + len(data) + 63 & -64] = READ  # loads may be widened
        self.memory.access[start:start + len(data)] |= access
        return self.memory.base + start

    def segment(self, arguments: list) -> bytearray:
        segment, slots = bytearray(self.kernel[".kernarg_segment_size"]), self.kernel.get(".args", [])
        explicit = [slot for slot in slots if not slot[".value_kind"].startswith("hidden")]
        if [slot[".size"] for slot in explicit] != [argument.nbytes for argument in arguments]:
            raise Fault("the metadata does not describe the kernel's arguments")
        hidden = {"hidden_grid_dims": 3}
        for axis, count, size in zip("xyz", self.groups, self.group):
            hidden |= {f"hidden_block_count_{axis}": count, f"hidden_group_size_{axis}": size}
        given = iter(arguments)
        for slot in slots:
            data = next(given).tobytes() if slot in explicit else hidden.get(slot[".value_kind"], 0).to_bytes(slot[".size"], "little")
            segment[slot[".offset"]:slot[".offset"] + len(data)] = data
        return segment

    def registers(self) -> frozenset[int]:
        total, first_agpr = 8 * (self.rsrc1 % 64 + 1), 4 * (self.rsrc3 % 64 + 1)
        if total * -(-np.prod(self.group) // 256) > 512:
            raise Fault(f"a workgroup with {total} VGPRs a lane does not fit on a compute unit")
        sgprs = 8 * ((self.rsrc1 >> 6) % 16 + 1) - 6  # the top six back VCC, XNACK_MASK and FLAT_SCRATCH
        return frozenset([*range(min(102, sgprs)), VCC, VCC + 1, M0, EXEC, EXEC + 1,
                          *range(VGPR, VGPR + min(total, first_agpr)), *range(AGPR, AGPR + total - first_agpr)])

    def wave(self, ids: Shape, first: int, lds: Memory) -> Wave:
        wave = Wave(self.entry, self.memory, lds, self.scratch_size, self.allotted)
        offered = [(0, 16), (self.packet_address, 8), (0, 8), (self.kernarg_address, 8), (0, 8), (0, 8), (self.scratch_size, 4)]
        user = b"".join(value.to_bytes(size, "little") for bit, (value, size) in enumerate(offered) if self.properties >> bit & 1)
        user += self.kernarg[4 * (self.preload >> 7):][:4 * (self.preload % 128)]
        count = self.rsrc2 >> 1 & 31
        if len(user) > 4 * count:
            raise Fault("the descriptor enables more user SGPRs than it counts")
        wave.s[:len(user) // 4] = np.frombuffer(user, np.uint32).tolist()
        system = [value for axis, value in enumerate(ids) if self.rsrc2 >> 7 + axis & 1]
        wave.s[count:count + len(system)] = system
        wave.pc += 256 * bool(self.preload)  # skips the prologue for firmware that cannot preload
        items, (x, y, z) = first + LANES, self.group
        axes = [items % x, items // x % y, items // (x * y)][:(self.rsrc2 >> 11 & 3) + 1]
        wave.v[0] = sum(values << 10 * axis for axis, values in enumerate(axes))
        wave.put(EXEC_PAIR, (1 << min(64, x * y * z - first)) - 1)
        return wave

    def run(self, limit: int) -> Usage:
        """Each wave runs alone up to its next barrier."""
        executed = 0
        for ids in itertools.product(*map(range, self.groups)):
            lds = Memory.junk("LDS", self.lds_size)
            waves = [self.wave(ids, first, lds) for first in range(0, np.prod(self.group), 64)]
            while waves := [wave for wave in waves if wave.state != "done"]:
                for wave in waves:
                    wave.state = "running"
                    while wave.state == "running":
                        self.step(wave)
                        if (executed := executed + 1) > limit:
                            raise Fault(f"still running after {limit} instructions")
        for array, start in self.buffers:
            if array.flags.writeable:
                array.flat = self.memory.data[start:start + array.nbytes].view(array.dtype)
        return Usage(executed, *(self.kernel[key] for key in (".vgpr_count", ".sgpr_count", ".private_segment_fixed_size")))

    def step(self, wave: Wave) -> None:
        code, at = self.code, wave.pc - self.memory.base
        if at not in code.text:
            raise Fault(f"jump to {wave.pc:#x}, where no instruction starts")
        try:
            if at not in code.decoded:
                code.decoded[at] = decode(*code.text[at])
            wave.step(code.decoded[at])
        except Fault as fault:
            raise Fault(f"{fault}, at {at:#x} `{code.text[at][0]}`") from None
