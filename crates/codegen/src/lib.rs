//! The way from IR to machine code. Names no target.
//!
//! [`compile`] settles what the module's functions share, hands each function to a worker that takes it through the
//! stages in [`pipeline`], and joins the results.

pub mod allocate;
mod arrange;
pub mod assembly;
pub mod attributes;
mod body;
mod debug;
pub mod emit;
mod exceptions;
pub mod features;
pub mod frame;
mod generator;
pub mod improve;
mod jobs;
pub mod legalise;
mod lower;
pub mod machine;
mod module;
mod options;
pub mod patchable;
mod pipeline;
mod progress;
mod refine;
pub mod select;
pub mod sets;
mod stage;
mod target;
mod threads;
mod weights;
mod worker;

use jobs::Products;
pub use lower::text_of;
use lowr_ir::{Error, Result, Source, verify};
pub use lowr_mc::Format;
use lowr_mc::Stream;
pub use module::{ModuleFlags, Program, Referent, Relocatable};
pub use options::{FramePointer, Goal, Level, Options, RelocationModel};
pub use stage::{Stage, Timings};
pub use target::{Code, Generator, Subtarget, Target};
pub use worker::Task;

/// What a panic becomes.
pub const INTERNAL_ERROR: &str = "internal error; please report it, with the input and the command line";

pub struct Compiled {
    /// The object file or the assembly.
    pub output: Vec<u8>,
    /// What [`Options::print_after`] asked for, in the module's order.
    pub dumps: Vec<u8>,
    /// Summed over all workers. All zero without [`Options::time_stages`].
    pub timings: Timings,
}

/// Gives the module the target's data layout, as `llc` does, and compiles it.
pub fn compile<T: Generator>(source: &mut dyn Source<'_>, target: &mut T, options: &Options) -> Result<Compiled> {
    source.module_mut().set_data_layout(target.data_layout().as_bytes().into())?;
    let mut timings = Timings::new(options.time_stages);
    if options.verify {
        verify::module(source.module())?;
        timings.lap(Stage::Verify);
    }
    target.adapt_module(source)?;
    let mut program = Program::new(source, target, options)?;
    timings.lap(Stage::Join);
    let mut products = jobs::run(source, &program, target, &mut timings)?;
    if program.learn_foreign_blocks() {
        products = jobs::run(source, &program, target, &mut timings)?;
    }
    let Products { mut fragments, remarks, debug_parts, dumps } = products;
    let mut stream = Stream::new(&program.unit, options.format);
    stream.start(fragments.len() as u32);
    target.describe(source, &program, &remarks, &mut stream)?;
    timings.lap(Stage::Join);
    if let Some(info) = &program.debug_info {
        debug::join(info, &mut *source.decoder(false), &debug_parts, target.relocates_debug_offsets(), &mut stream)?;
        timings.lap(Stage::Debug);
    }
    fragments.push(stream.take().map_err(|error| Error::new(error.0))?);
    let output = program.unit.join(options.format, &fragments).map_err(|error| Error::new(error.0))?;
    if options.leak_memory {
        std::mem::forget((fragments, debug_parts, program));
    }
    timings.lap(Stage::Join);
    Ok(Compiled { output, dumps, timings })
}
