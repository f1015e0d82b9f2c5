//! The 64 bytes from which the hardware starts a kernel's waves.

use lowr_codegen::Program;
use lowr_mc::{Directives, Section, SectionKind, Stream, Symbol};

use super::Kernel;
use crate::attributes::{Convention, Input};
use crate::object::REL64;
use crate::registers::Bank;

const SIZE: usize = 64;
/// The byte at which the distance to the code is.
const ENTRY: usize = 16;
/// The dwords of the three words of resources, and that of the flags.
const RESOURCES_3: usize = 11;
const RESOURCES: [usize; 2] = [12, 13];
const FLAGS: usize = 14;
const KEEPS_DENORMALS: u32 = 3;

/// What assembly calls it and says of it; and its dword, its lowest bit and what stands there.
type Field = (&'static str, u32, usize, u32, u32);

fn fields(kernel: &Kernel) -> [Field; 21] {
    let (usage, inputs, [first, second]) = (kernel.usage, kernel.own.inputs, RESOURCES);
    let plain = |name, dword, bit, value| (name, value, dword, bit, value);
    let given = |name, dword, bit, input| plain(name, dword, bit, inputs.contains(input).into());
    let user_scalars = inputs
        .in_kernel()
        .filter(|it| it.0 < Input::GroupX && it.1.bank == Bank::Scalar)
        .map(|it| u32::from(it.1.count));
    let last_axis = (0..3).rev().find(|&axis| inputs.contains(Input::ALL[Input::ItemX as usize + axis])).unwrap_or(0);
    let (vectors, granule) = (kernel.vector_count().max(1), kernel.platform.processor.register_granule);
    [
        plain("group_segment_fixed_size", 0, 0, kernel.own.shared_size),
        plain("private_segment_fixed_size", 1, 0, usage.stack_size),
        plain("kernarg_size", 2, 0, kernel.arguments_size()),
        plain("user_sgpr_count", second, 1, user_scalars.sum()),
        given("user_sgpr_dispatch_ptr", FLAGS, 1, Input::Dispatch),
        given("user_sgpr_queue_ptr", FLAGS, 2, Input::Queue),
        given("user_sgpr_kernarg_segment_ptr", FLAGS, 3, Input::Arguments),
        given("user_sgpr_dispatch_id", FLAGS, 4, Input::DispatchId),
        plain("uses_dynamic_stack", FLAGS, 11, usage.is_unbounded.into()),
        plain("enable_private_segment", second, 0, (usage.stack_size > 0 || usage.is_unbounded).into()),
        given("system_sgpr_workgroup_id_x", second, 7, Input::GroupX),
        given("system_sgpr_workgroup_id_y", second, 8, Input::GroupY),
        given("system_sgpr_workgroup_id_z", second, 9, Input::GroupZ),
        plain("system_vgpr_workitem_id", second, 11, last_axis as u32),
        ("next_free_vgpr", vectors, first, 0, vectors.div_ceil(granule) - 1),
        ("next_free_sgpr", usage.registers[0], first, 6, kernel.scalar_count().div_ceil(8) - 1),
        ("accum_offset", kernel.first_accumulator(), RESOURCES_3, 0, kernel.first_accumulator() / 4 - 1),
        plain("float_denorm_mode_32", first, 16, KEEPS_DENORMALS),
        plain("float_denorm_mode_16_64", first, 18, KEEPS_DENORMALS),
        plain("dx10_clamp", first, 21, 1),
        plain("ieee_mode", first, 23, 1),
    ]
}

fn dwords(kernel: &Kernel) -> [u32; SIZE / 4] {
    let mut dwords = [0; SIZE / 4];
    fields(kernel).into_iter().for_each(|(.., dword, bit, bits)| dwords[dword] |= bits << bit);
    dwords
}

pub fn write(program: &Program, kernel: &Kernel, stream: &mut Stream) {
    let (code, entry) = (Symbol::Listed(kernel.id.0), program.symbol_entry(kernel.id));
    let group = program.function_section(kernel.id);
    stream.begin(
        Section { group: group.group, comdat: group.comdat, ..Section::new(".rodata", SectionKind::ReadOnly) },
        SIZE.ilog2() as u8,
    );
    match stream {
        Stream::Assembly(stream) => {
            stream.text("\t.amdhsa_kernel ");
            stream.symbol(code);
            fields(kernel).into_iter().for_each(|(name, value, ..)| write!(stream, "\n\t\t.amdhsa_{name} {value}"));
            stream.text("\n\t.end_amdhsa_kernel\n");
        }
        Stream::Object(stream) => {
            let (symbol, bytes) =
                (stream.named(&[&entry.name[..], b".kd"].concat()), dwords(kernel).map(u32::to_le_bytes).concat());
            stream.define(symbol);
            stream.declare_data(symbol, SIZE as u64, entry.binding, entry.visibility);
            stream.bytes(&bytes[..ENTRY]);
            stream.address_as(REL64, 8, code, ENTRY as i64);
            stream.bytes(&bytes[ENTRY + 8..]);
        }
    }
}

/// Where no descriptor is read: the numbers of the hardware's two registers of resources, with their values.
pub fn settings(kernel: &Kernel) -> [(u32, u32); 2] {
    const NUMBERS: [u32; 2] = [0x2e12, 0x2e13];
    const SHARED_GRANULE: u32 = 512;
    let [first, second] = RESOURCES.map(|it| dwords(kernel)[it]);
    // The driver says itself what a shader is given.
    let second = if kernel.own.convention == Convention::Shader { second & 1 } else { second };
    [(NUMBERS[0], first), (NUMBERS[1], second | kernel.own.shared_size.div_ceil(SHARED_GRANULE) << 15)]
}

/// As pairs of a register's address and its value, for a driver without a system.
pub fn write_settings(kernel: &Kernel, stream: &mut Stream) {
    const SCRATCH_SIZE: u32 = 0x2e18;
    /// In bytes for each lane.
    const SCRATCH_GRANULE: u32 = 16;
    stream.begin(Section::new(".AMDGPU.config", SectionKind::Unloaded), 0);
    let scratch = (SCRATCH_SIZE, kernel.usage.stack_size.div_ceil(SCRATCH_GRANULE) << 12);
    for (register, value) in settings(kernel).into_iter().chain([scratch]) {
        stream.bytes(&[4 * register, value].map(u32::to_le_bytes).concat());
    }
}
