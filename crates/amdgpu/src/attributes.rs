//! What a function's convention and attributes say of how it is started, and of what it may use.

use lowr_ir::metadata::Node;
use lowr_ir::{AttributeSet, CallingConvention, Decoder, GlobalId, Module, Result, View, bail};

use crate::features::Processor;
use crate::registers::{LANE_COUNT, Registers, VECTOR_COUNT, scalars, vectors};

pub mod address_space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    pub const BUFFER: u32 = 8;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Function,
    Kernel,
    /// A compute shader, whose arguments arrive in registers.
    Shader,
}

impl Convention {
    pub fn of_function(module: &Module, id: GlobalId) -> Result<Convention> {
        Convention::of(module[id].as_function().map_or(CallingConvention::C, |header| header.convention))
    }

    pub fn of(convention: CallingConvention) -> Result<Convention> {
        Ok(match convention {
            CallingConvention::C | CallingConvention::FAST | CallingConvention::COLD => Convention::Function,
            CallingConvention(76 | 91) => Convention::Kernel,
            CallingConvention(90) => Convention::Shader,
            CallingConvention(number) => bail!("calling convention {number} is not supported on a GPU"),
        })
    }
}

lowr_ir::keywords! {
    /// What a wave is given as it starts, in the order of its registers. Each has an attribute to say that it is unused.
    Input {
        Dispatch = "amdgpu-no-dispatch-ptr",
        Queue = "amdgpu-no-queue-ptr",
        /// For a kernel the address of all its arguments, and for a function that of the hidden ones.
        Arguments = "amdgpu-no-implicitarg-ptr",
        DispatchId = "amdgpu-no-dispatch-id",
        GroupX = "amdgpu-no-workgroup-id-x",
        GroupY = "amdgpu-no-workgroup-id-y",
        GroupZ = "amdgpu-no-workgroup-id-z",
        /// These share one register, with ten bits each.
        ItemX = "amdgpu-no-workitem-id-x",
        ItemY = "amdgpu-no-workitem-id-y",
        ItemZ = "amdgpu-no-workitem-id-z",
    }
}

impl Input {
    /// Where a function gets it.
    pub fn registers(self) -> Registers {
        match self as u32 {
            index @ ..4 => scalars(4 + 2 * index, 2),
            index @ ..7 => scalars(8 + index, 1),
            _ => vectors(31, 1),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Inputs(u16);

impl Inputs {
    /// Those that none of the sets rules out.
    pub fn allowed_by(sets: &[&AttributeSet]) -> Inputs {
        let allowed = Input::ALL.iter().filter(|input| sets.iter().all(|set| set.string(input.name()).is_none()));
        allowed.fold(Inputs::default(), |all, &input| all.with(input))
    }

    pub fn with(self, input: Input) -> Inputs {
        Inputs(self.0 | 1 << input as u32)
    }

    pub fn union(self, other: Inputs) -> Inputs {
        Inputs(self.0 | other.0)
    }

    pub fn contains(self, input: Input) -> bool {
        self.0 >> input as u32 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Input> {
        Input::ALL.iter().copied().filter(move |&input| self.contains(input))
    }

    /// Where a kernel gets each: the scalars follow one another.
    pub fn in_kernel(self) -> impl Iterator<Item = (Input, Registers)> {
        self.iter().scan(0, |next, input| {
            let count = input.registers().count;
            *next += u32::from(count);
            Some((input, if input >= Input::ItemX { vectors(0, 1) } else { scalars(*next - u32::from(count), count) }))
        })
    }
}

const MOST_WORK_ITEMS: u32 = 1024;
/// A compute unit has this many vector units, which share a work-group's waves.
const VECTOR_UNITS: u32 = 4;

#[derive(Clone, Copy)]
pub struct Limits {
    /// In a work-group.
    pub work_items: u32,
    pub required_size: Option<[u32; 3]>,
    /// Vector and accumulation registers together.
    pub registers: u32,
}

impl Limits {
    pub fn of(view: View, decoder: &mut dyn Decoder, processor: &Processor) -> Result<Limits> {
        let number = |name: &str, index: usize| {
            let text = str::from_utf8(view.attributes().string(name)?).ok()?;
            text.split(',').nth(index)?.trim().parse::<u32>().ok().filter(|&it| it > 0)
        };
        let work_items = number("amdgpu-flat-work-group-size", 1).unwrap_or(MOST_WORK_ITEMS).min(MOST_WORK_ITEMS);
        let waves = work_items.div_ceil(LANE_COUNT * VECTOR_UNITS).max(number("amdgpu-waves-per-eu", 0).unwrap_or(1));
        let share = processor.register_count / waves.min(processor.most_waves);
        let registers = (share - share % processor.register_granule)
            .min(number("amdgpu-num-vgpr", 0).map_or(share, |it| 2 * it.min(VECTOR_COUNT)));
        Ok(Limits { work_items, required_size: required_size(view, decoder)?, registers })
    }

    /// The most work-items along an axis.
    pub fn extent(&self, axis: usize) -> u32 {
        self.required_size.map_or(self.work_items, |size| size[axis].clamp(1, MOST_WORK_ITEMS))
    }
}

fn required_size(view: View, decoder: &mut dyn Decoder) -> Result<Option<[u32; 3]>> {
    let Some(id) = view.module.attached(&view.function.notes.function_attachments, "reqd_work_group_size").next()
    else {
        return Ok(None);
    };
    let (mut list, mut item, mut sizes) = (Node::default(), Node::default(), Vec::new());
    decoder.node(id, &mut list)?;
    for &id in list.elements.iter().flatten() {
        decoder.node(id, &mut item)?;
        let small = item
            .as_value()
            .filter(|it| matches!(it.kind(), lowr_ir::ValueKind::SmallInt(..) | lowr_ir::ValueKind::ModuleConstant(_)));
        sizes.extend(small.and_then(|it| u32::try_from(view.unsigned(it)?).ok()));
    }
    Ok(sizes.try_into().ok())
}
