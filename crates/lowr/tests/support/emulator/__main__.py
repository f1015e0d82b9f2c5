"""An emulator of gfx942, which also faults on a missing wait, a hazard, or a register that was not asked for.

Usage: emulator LLVM_OBJDUMP CODE_OBJECT GROUPS GROUP_SIZE OUTPUT_BYTES KERNEL...

Each kernel gets two buffers: standard input, and one full of 0x5a that then goes to standard output.
"""
import sys
from pathlib import Path

import numpy as np

from decode import Fault
from loader import CodeObject

disassembler, path = map(Path, sys.argv[1:3])
groups, group_size, output_size = map(int, sys.argv[3:6])
code, given = CodeObject(path, disassembler), np.frombuffer(sys.stdin.buffer.read(), np.uint8)
for kernel in sys.argv[6:]:
    output = np.full(output_size, 0x5a, np.uint8)
    try:
        code.launch(kernel, (groups,), (group_size,), given, output)
    except Fault as fault:
        sys.exit(f"{kernel}: {fault}")
    sys.stdout.buffer.write(output.tobytes())
