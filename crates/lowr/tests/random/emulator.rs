//! Runs programs that need AVX-512: on this processor if it has all that Ice Lake has, and otherwise in Bochs.
//!
//! The emulated machine has no operating system. Its memory starts out holding a static program, as Linux would have
//! loaded it, and its ROM serves the few system calls that the C library makes.

use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSegment};

use crate::support::{output, run, text};

const BASE: u64 = 2 << 20;
const STACK_SIZE: u64 = 8 << 20;
const MEMORY: u64 = 256 << 20;
const PAGE: u64 = 4096;
/// What the ROM prints when the program has exited with status 0.
const SUCCESS: char = '\u{2}';

/// The standard output of a static program.
pub fn run_on_ice_lake(program: &Path) -> String {
    macro_rules! host_has {
        ($($name:tt)*) => { $(std::arch::is_x86_feature_detected!($name))&&* };
    }
    if host_has!("avx512vl" "avx512dq" "avx512cd" "avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512ifma" "avx512bitalg")
        && host_has!("avx512vpopcntdq" "gfni" "vaes" "vpclmulqdq" "sha")
    {
        return text(&output(&mut Command::new(program), &[]));
    }
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("rom", &rom(folder.path()));
    write("ram", &ram(&std::fs::read(program).unwrap()));
    write("machine", machine().as_bytes());
    write("commands", b"continue\nquit\n");
    let mut bochs = Command::new("timeout");
    bochs.args(["-s", "KILL", "600", "bochs-bin", "-q", "-f", "machine", "-rc", "commands"]);
    let done = run(bochs.current_dir(&folder).env("TERM", "xterm"), &[]);
    // Its debugger first shows the instruction at which the machine starts, and last the one at which it faults.
    let printed = text(&done.stdout);
    let result = printed.split_once("ea000000f0\n").and_then(|(_, rest)| rest.split_once(SUCCESS));
    result.unwrap_or_else(|| panic!("{program:?} failed in Bochs:\n{printed}{}", text(&done.stderr))).0.to_owned()
}

fn machine() -> String {
    let megabytes = MEMORY >> 20;
    format!(
        "memory: guest={megabytes}, host={megabytes}
        cpu: model=tigerlake, reset_on_triple_fault=0
        romimage: file=rom
        vgaromimage: file=/usr/share/vgabios/vgabios.bin
        optramimage1: file=ram, address={BASE:#x}
        display_library: term
        port_e9_hack: enabled=1
        speaker: enabled=0
        sound: waveoutdrv=dummy, waveindrv=dummy, midioutdrv=dummy
        log: log\n"
    )
}

/// The top 64 KiB of the first megabyte. The processor starts 16 bytes before its end, with a jump to its start.
fn rom(folder: &Path) -> Vec<u8> {
    let layout = "SECTIONS { . = 0xF0000; .rom : { *(.reset) *(.text*) *(.rodata*) } /DISCARD/ : { *(*) } }";
    std::fs::write(folder.join("layout"), layout).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args("-O1 -ffreestanding -fno-pie -no-pie -mgeneral-regs-only -nostdlib -fcf-protection=none -xc -".split(' '));
    gcc.args(["-Wl,-Tlayout,--oformat=binary,--build-id=none", "-o", "code"]).current_dir(folder);
    output(&mut gcc, include_bytes!("rom.c"));
    let mut rom = std::fs::read(folder.join("code")).unwrap();
    rom.resize(0xfff0, 0);
    rom.extend([0xea, 0, 0, 0, 0xf0]);
    rom.resize(1 << 16, 0);
    rom
}

/// The memory from `BASE` on: the figures that the ROM reads, the page tables, the program and its stack.
fn ram(elf: &[u8]) -> Vec<u8> {
    const PRESENT_AND_WRITABLE: u64 = 3;
    const LARGE: u64 = 0x80;
    let program = object::read::elf::ElfFile64::<object::Endianness>::parse(elf).unwrap();
    let end = program.segments().map(|segment| segment.address() + segment.size()).max().unwrap();
    let stack = (end + STACK_SIZE).next_multiple_of(PAGE);
    let mut memory = vec![0; (stack + PAGE - BASE) as usize];
    let mut place = |at: u64, bytes: &[u8]| memory[(at - BASE) as usize..][..bytes.len()].copy_from_slice(bytes);
    let words = |words: &[u64]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));

    program.segments().for_each(|segment| place(segment.address(), segment.data().unwrap()));
    let headers = program.segments().next().unwrap().address() + program.elf_header().e_phoff.get(program.endian());
    let header_count = program.elf_program_headers().len() as u64;
    // No arguments and no environment. Then where the headers are, the page size, and some "random" bytes.
    place(stack, &words(&[0, 0, 0, 3, headers, 4, 56, 5, header_count, 6, PAGE, 25, stack, 0, 0]));
    place(BASE, &words(&[program.entry(), stack, stack + PAGE, MEMORY]));
    for level in 1..3 {
        place(BASE + level * PAGE, &words(&[(BASE + (level + 1) * PAGE) | PRESENT_AND_WRITABLE]));
    }
    let pages = (0..MEMORY).step_by(2 << 20).map(|page| page | LARGE | PRESENT_AND_WRITABLE);
    place(BASE + 3 * PAGE, &words(&Vec::from_iter(pages)));
    memory
}
