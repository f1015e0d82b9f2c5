"""Finds a missing s_waitcnt or s_nop on the path that a wave takes, whatever the values."""
import re

from decode import EXEC, VCC, VGPR, Fault, Instruction
from isa import MATRIX

COUNTERS = {"vmem": ("vmcnt",), "ds": ("lgkmcnt",), "smem": ("lgkmcnt",), "flat": ("vmcnt", "lgkmcnt")}
IN_ORDER = ("vmem", "ds")  # the others may finish in any order, so only a count of 0 says they are done
TRANSCENDENTAL = re.compile(r"v_(rcp|rsq|sqrt|exp|log|sin|cos)_")
LANE_ACCESS = ("v_readlane_b32", "v_readfirstlane_b32", "v_writelane_b32")


def matrix_latency(inst: Instruction) -> int:
    return MATRIX[inst.name] + (2 if inst.name.endswith("_f32") else 3)


def writes_part(inst: Instruction) -> bool:
    high_half = not inst.name.startswith(("v_pk_", "v_fma_mix")) and inst.modifiers.get("op_sel", [0])[-1]
    return inst.modifiers.get("dst_sel", "DWORD") != "DWORD" or bool(high_half) or inst.name == "v_fma_mixhi_f16"


def read_gap(writer: Instruction, reader: Instruction, register: int) -> int:
    """The wait states needed between a vector ALU instruction that writes `register` and a read of it."""
    if writer.name in MATRIX:
        if reader.name not in MATRIX or any(register in source.registers for source in reader.sources[:2]):
            return matrix_latency(writer)
        return 0 if reader.sources[2] == writer.results[0] else matrix_latency(writer) - 2
    if writer.name.startswith("v_dot") and not (reader.name == writer.name and register in reader.sources[2].registers):
        return 3
    if reader.unit != "valu":
        return 5 if register < VGPR and reader.unit in ("vmem", "flat") else 0
    if register < VGPR:
        selects_lane = reader.name in LANE_ACCESS and register in reader.sources[-1].registers
        return 4 if selects_lane or register == VCC and reader.name.startswith("v_div_fmas") else 2
    if "row_mask" in reader.modifiers or reader.name in MATRIX:
        return 2
    late = TRANSCENDENTAL.match(writer.name) and not TRANSCENDENTAL.match(reader.name)
    return int(bool(late) or writes_part(writer) or reader.name in LANE_ACCESS)


class Scoreboard:
    def __init__(self):
        self.in_flight: dict[str, list[Instruction]] = {"vmcnt": [], "lgkmcnt": []}
        self.loading: dict[int, Instruction] = {}
        self.clock = 0
        self.written: dict[int, tuple[int, Instruction]] = {}  # when, and by which vector ALU instruction
        self.held: dict[int, tuple[int, Instruction]] = {}  # until when the vector ALU must not overwrite it

    def issue(self, inst: Instruction) -> None:
        self.check_counters(inst)
        self.check_wait_states(inst)

    def check_counters(self, inst: Instruction) -> None:
        if inst.name == "s_waitcnt":
            for counter in self.in_flight.keys() & inst.modifiers.keys():
                self.wait(counter, inst.modifiers[counter])
            self.loading = {register: load for queue in self.in_flight.values() for load in queue for register in load.writes}
        for register in self.loading.keys() & (inst.reads | inst.writes):
            load = self.loading[register]
            if register in inst.reads or not (load.unit == inst.unit and load.unit in IN_ORDER):
                raise Fault(f"no s_waitcnt after `{load.text}`")
        if inst.name == "s_barrier":
            for store in self.in_flight["lgkmcnt"]:
                if store.unit == "ds" and not store.results:
                    raise Fault(f"no s_waitcnt after `{store.text}`")
        if inst.name not in ("buffer_wbl2", "buffer_inv"):
            for counter in COUNTERS.get(inst.unit, ()):
                self.in_flight[counter].append(inst)
                self.loading.update(dict.fromkeys(inst.writes, inst))

    def wait(self, counter: str, allowed: int) -> None:
        queue = self.in_flight[counter]
        done = set([at for at, inst in enumerate(queue) if inst.unit in IN_ORDER][:-allowed] if allowed else range(len(queue)))
        queue[:] = [inst for at, inst in enumerate(queue) if at not in done]

    def check_wait_states(self, inst: Instruction) -> None:
        def need(ready: int, earlier: Instruction) -> None:
            if self.clock < ready:
                raise Fault(f"{ready - self.clock} wait states short after `{earlier.text}`")

        for register in inst.reads & self.written.keys():
            when, writer = self.written[register]
            if self.clock - when < 20:
                need(when + read_gap(writer, inst, register), writer)
        if EXEC in self.written:
            when, writer = self.written[EXEC]
            need(when + (5 if "row_mask" in inst.modifiers else 4 if inst.name in (*LANE_ACCESS, *MATRIX) else 0), writer)
        for register in inst.writes:
            when, writer = self.written.pop(register, (0, None))
            if writer and writer.name in MATRIX and inst.name not in MATRIX:
                need(when + matrix_latency(writer), writer)
            if inst.unit == "valu" and inst.name not in MATRIX and register in self.held:
                need(*self.held[register])
        self.clock += 1 + (inst.sources[0].value % 16 if inst.name == "s_nop" else 0)
        if inst.unit == "valu":
            self.written.update(dict.fromkeys(inst.writes, (self.clock, inst)))
        if inst.name in MATRIX and not inst.name.endswith("_f32"):
            self.held.update(dict.fromkeys(inst.sources[2].registers, (self.clock + MATRIX[inst.name] - 1, inst)))
        if inst.name.endswith(("store_dwordx3", "store_dwordx4")):
            buffer = inst.name.startswith("buffer")
            if not (buffer and inst.sources[3].registers):
                self.held.update(dict.fromkeys(inst.sources[0 if buffer else 1].registers, (self.clock + 2, inst)))
