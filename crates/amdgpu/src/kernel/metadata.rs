//! What a runtime reads to launch a kernel: its arguments, and what it uses.

use lowr_codegen::Program;
use lowr_ir::{AttributeKind, Module, Type};

use super::document::Document::{self, Flag, List, Map, Number, Text, Word};
use super::{Kernel, descriptor};
use crate::attributes::address_space::{CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED};
use crate::features::Platform;
use crate::registers::LANE_COUNT;

/// Each with its offset among them, its size, and the attribute that says it is not needed.
const HIDDEN: [(&str, u32, u32, &str); 19] = [
    ("hidden_block_count_x", 0, 4, ""),
    ("hidden_block_count_y", 4, 4, ""),
    ("hidden_block_count_z", 8, 4, ""),
    ("hidden_group_size_x", 12, 2, ""),
    ("hidden_group_size_y", 14, 2, ""),
    ("hidden_group_size_z", 16, 2, ""),
    ("hidden_remainder_x", 18, 2, ""),
    ("hidden_remainder_y", 20, 2, ""),
    ("hidden_remainder_z", 22, 2, ""),
    ("hidden_global_offset_x", 40, 8, ""),
    ("hidden_global_offset_y", 48, 8, ""),
    ("hidden_global_offset_z", 56, 8, ""),
    ("hidden_grid_dims", 64, 2, ""),
    ("hidden_hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"),
    ("hidden_multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"),
    ("hidden_heap_v1", 96, 8, "amdgpu-no-heap-ptr"),
    ("hidden_default_queue", 104, 8, "amdgpu-no-default-queue"),
    ("hidden_completion_action", 112, 8, "amdgpu-no-completion-action"),
    ("hidden_queue_ptr", 200, 8, "amdgpu-no-queue-ptr"),
];
const DYNAMIC_SHARED_SIZE: (&str, u32, u32, &str) = ("hidden_dynamic_lds_size", 120, 4, "");

fn name(program: &Program, kernel: &Kernel, suffix: &str) -> Document {
    Text(String::from_utf8_lossy(&program.symbol_entry(kernel.id).name).into_owned() + suffix)
}

pub fn for_hsa(program: &Program, platform: Platform, kernels: &[Kernel]) -> Document {
    Document::map([
        ("amdhsa.kernels", List(kernels.iter().map(|kernel| of_kernel(program, kernel)).collect())),
        ("amdhsa.target", Text(platform.name())),
        ("amdhsa.version", List(vec![Number(1), Number(2)])),
    ])
}

fn of_kernel(program: &Program, kernel: &Kernel) -> Document {
    let (module, own) = (program.module, kernel.own);
    let attributes = module.function_attributes(kernel.id);
    let mut hidden = Vec::from_iter(HIDDEN.into_iter().filter(|it| attributes.string(it.3).is_none()));
    hidden.extend(own.has_dynamic_shared.then_some(DYNAMIC_SHARED_SIZE));
    hidden.sort_by_key(|it| it.1);
    let hidden = hidden.into_iter().filter(|_| own.has_hidden_arguments).map(|(kind, offset, size, _)| {
        Document::map([
            (".offset", Number(kernel.arguments.hidden_offset() + offset)),
            (".size", Number(size)),
            (".value_kind", Word(kind)),
        ])
    });
    let types = &module.types.signature(module[kernel.id].value_type).parameters;
    let arguments = types.iter().enumerate().map(|(index, &ty)| of_argument(module, kernel, index, ty));
    let required = own.limits.required_size.map(|size| (".reqd_workgroup_size", List(size.map(Number).into())));
    let is_uniform = attributes.string("uniform-work-group-size") == Some(b"true");
    let always = [
        (".name", name(program, kernel, "")),
        (".symbol", name(program, kernel, ".kd")),
        (".args", List(arguments.chain(hidden).collect())),
        (".kernarg_segment_size", Number(kernel.arguments_size())),
        (
            ".kernarg_segment_align",
            Number((kernel.arguments.align.bytes() as u32).max(8 * u32::from(own.has_hidden_arguments))),
        ),
        (".group_segment_fixed_size", Number(own.shared_size)),
        (".private_segment_fixed_size", Number(kernel.usage.stack_size)),
        (".uses_dynamic_stack", Flag(kernel.usage.is_unbounded)),
        (".max_flat_workgroup_size", Number(own.limits.work_items)),
        (".wavefront_size", Number(LANE_COUNT)),
        (".sgpr_count", Number(kernel.scalar_count())),
        (".vgpr_count", Number(kernel.vector_count())),
        (".agpr_count", Number(kernel.usage.registers[2])),
        (".sgpr_spill_count", Number(own.spills[0])),
        (".vgpr_spill_count", Number(own.spills[1])),
    ];
    Document::map(
        always.into_iter().chain(required).chain(is_uniform.then_some((".uniform_work_group_size", Number(1)))),
    )
}

fn of_argument(module: &Module, kernel: &Kernel, index: usize, ty: Type) -> Document {
    let (attributes, place) =
        (module.attributes.parameter(module.attribute_list(kernel.id), index), &kernel.arguments.places[index]);
    let space = (ty.is_ptr() && !attributes.has(AttributeKind::ByRef)).then(|| ty.address_space());
    let names =
        [(FLAT, "generic"), (GLOBAL, "global"), (SHARED, "local"), (CONSTANT, "constant"), (PRIVATE, "private")];
    let kind =
        space.map_or("by_value", |space| if space == SHARED { "dynamic_shared_pointer" } else { "global_buffer" });
    let mut entries =
        vec![(".offset", Number(place.offset)), (".size", Number(place.size)), (".value_kind", Word(kind))];
    entries.extend(names.into_iter().find(|it| Some(it.0) == space).map(|it| (".address_space", Word(it.1))));
    entries.extend(
        (space == Some(SHARED))
            .then(|| (".pointee_align", Number(attributes.int(AttributeKind::Align).unwrap_or(1) as u32))),
    );
    let accesses = [(AttributeKind::ReadOnly, "read_only"), (AttributeKind::WriteOnly, "write_only")];
    let access = accesses
        .into_iter()
        .find(|it| space.is_some() && attributes.has(AttributeKind::NoAlias) && attributes.has(it.0));
    Document::map(entries.into_iter().chain(access.map(|it| (".actual_access", Word(it.1)))))
}

/// A pipeline has one compute stage.
pub fn for_pal(program: &Program, kernel: &Kernel) -> Document {
    let stage = Document::map([
        (".entry_point", Word("_amdgpu_cs_main")),
        (".entry_point_symbol", name(program, kernel, "")),
        (".scratch_memory_size", Number(kernel.usage.stack_size.next_multiple_of(16))),
        (".sgpr_count", Number(kernel.scalar_count())),
        (".vgpr_count", Number(kernel.vector_count())),
        (".agpr_count", Number(kernel.usage.registers[2])),
    ]);
    let registers = Map(descriptor::settings(kernel).map(|(register, value)| (Number(register), Number(value))).into());
    let pipeline = Document::map([(".hardware_stages", Document::map([(".cs", stage)])), (".registers", registers)]);
    Document::map([("amdpal.pipelines", List(vec![pipeline]))])
}
