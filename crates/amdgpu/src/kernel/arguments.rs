//! Where a kernel's arguments lie in the memory that they arrive in.

use lowr_ir::{Align, AttributeKind, GlobalId, Module, Result};

use crate::features::System;

/// The bytes of the arguments that the runtime adds after the kernel's own.
pub const HIDDEN_SIZE: u32 = 256;
/// Without a system, the sizes of the launch come first.
const LAUNCH_SIZE: u32 = 36;
const MAX_SIZE: u64 = 1 << 20;

pub struct Place {
    pub offset: u32,
    pub size: u32,
}

pub struct Arguments {
    pub places: Vec<Place>,
    pub size: u32,
    pub align: Align,
}

impl Arguments {
    pub fn of(module: &Module, kernel: GlobalId, system: System) -> Result<Arguments> {
        let (start, list) = (if system == System::None { LAUNCH_SIZE } else { 0 }, module.attribute_list(kernel));
        let mut all = Arguments { places: Vec::new(), size: start, align: Align::new(4) };
        for (index, &ty) in module.types.signature(module[kernel].value_type).parameters.iter().enumerate() {
            let attributes = module.attributes.parameter(list, index);
            let pointee = attributes.ty(AttributeKind::ByRef);
            let layout = module.sized(pointee.unwrap_or(ty))?;
            let align = pointee.and(attributes.int(AttributeKind::Align)).map_or(Ok(layout.align), Align::checked)?;
            let offset = align.round_up((all.size - start).into()) + u64::from(start);
            lowr_ir::ensure!(
                offset.saturating_add(layout.size) <= MAX_SIZE,
                "a kernel's arguments take over {MAX_SIZE} bytes"
            );
            all.places.push(Place { offset: offset as u32, size: layout.size as u32 });
            (all.size, all.align) = ((offset + layout.size) as u32, all.align.max(align));
        }
        Ok(all)
    }

    pub fn hidden_offset(&self) -> u32 {
        self.size.next_multiple_of(8)
    }
}
