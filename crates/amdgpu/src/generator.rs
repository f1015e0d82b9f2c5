//! The stages from selection on.

use std::sync::PoisonError;

use lowr_codegen::{Code, Generator, Goal, Stage, Task};
use lowr_ir::{Editor, Function, Module, Result};
use lowr_mc::assembler::Syntax;

use crate::allocate::{self, Allocation};
use crate::attributes::{Convention, Inputs, Limits};
use crate::emit::{self, Emitter};
use crate::features::Platform;
use crate::flow::Flow;
use crate::frame::{self, Frame};
use crate::instructions::Op;
use crate::kernel::arguments::Arguments;
use crate::kernel::{Summary, Usage};
use crate::machine::{self, Operand};
use crate::registers::{self, Bank, SCALAR_COUNT, SPARE};
use crate::{Amdgpu, adapt, assembler, copies, jumps, local_data, prune, schedule, select, syntax, timing};

/// What is settled about a function before any code is chosen.
pub struct Profile {
    pub platform: Platform,
    pub convention: Convention,
    pub limits: Limits,
    pub shared: local_data::Layout,
    pub makes_calls: bool,
    pub moves_stack: bool,
    /// From the arguments' address that the function is given to the hidden ones.
    pub hidden_offset: u32,
}

#[derive(Default)]
pub struct Buffers {
    machine: machine::Function,
    selection: select::Buffers,
}

pub struct WaveCode<'c> {
    target: &'c Amdgpu,
    machine: &'c mut machine::Function,
    profile: Profile,
    inputs: Inputs,
    has_hidden_arguments: bool,
    allocation: Allocation,
    /// How many of each real bank are used.
    register_counts: [u32; 3],
}

impl Generator for Amdgpu {
    type Buffers = Buffers;
    type Code<'c> = WaveCode<'c>;

    const SYNTAX: &'static dyn Syntax = &assembler::Parser;

    fn adapt_function(
        platform: &Platform,
        module: &Module,
        function: &mut Function,
        editor: &mut Editor,
    ) -> Result<()> {
        adapt::function(platform.system, module, function, editor)
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        let named = registers::NAMED.iter().find(|it| it.0.as_bytes() == name && it.1.overlaps(registers::EXEC));
        named.map(|it| it.1.first)
    }

    fn select<'c>(&'c self, _: &Platform, task: &mut Task, buffers: &'c mut Buffers) -> Result<WaveCode<'c>> {
        let (Buffers { machine, selection }, profile) = (buffers, self.profile(task)?);
        let flow = Flow::new(task.view(), profile.convention)?;
        let (inputs, has_hidden_arguments) = select::run(task, &profile, &flow, selection, machine)?;
        prune::run(machine);
        let (allocation, register_counts) = Default::default();
        Ok(WaveCode { target: self, machine, profile, inputs, has_hidden_arguments, allocation, register_counts })
    }
}

impl Code for WaveCode<'_> {
    type Frame = Frame;

    fn refine(&mut self, task: &Task) {
        if task.goal != Goal::Quick {
            schedule::run(self.machine);
        }
    }

    fn allocate(&mut self, _: &mut Task) -> Result<()> {
        allocate::run(self.machine, &self.profile).map(|allocation| self.allocation = allocation)
    }

    /// The blocks stay in the order that the wave follows.
    fn arrange(&mut self, _: &Task) {}

    fn frame(&mut self, _: &Task) -> Result<Frame> {
        let frame = frame::open(self.machine, &self.allocation, &self.profile)?;
        self.count_registers();
        copies::expand(self.machine, &frame, &self.allocation.lane_registers);
        jumps::shorten(self.machine);
        Ok(frame)
    }

    fn emit(&mut self, frame: &Frame, task: &mut Task) -> Result<()> {
        timing::run(self.machine, self.profile.platform.retries());
        let (program, view, function) = (task.program, task.view(), &*self.machine);
        let positions = &emit::positions(view, function);
        let emitter = Emitter { program, view, function, convention: self.profile.convention, positions };
        match function.instructions().any(|instruction| instruction.op == Op::p_assembly) {
            true => task.session.write(program, task.stream, |stream, session| emitter.run(stream, session)),
            false => emitter.run(task.stream, task.session),
        }?;
        task.progress.listing(|stream| emitter.run(stream, task.session));

        self.count_registers();
        if emit::may_branch_far(positions) {
            self.register_counts[0] = self.register_counts[0].max(SPARE.numbers().end);
        }
        let summary = self.summary(frame, task);
        self.target.summaries.lock().unwrap_or_else(PoisonError::into_inner).insert(view.function.global, summary);
        Ok(())
    }

    fn print(&self, _: &Module, _: Stage, out: &mut Vec<u8>) {
        syntax::dump(self.machine, out);
    }
}

impl WaveCode<'_> {
    /// Raises the counts to cover the operands.
    fn count_registers(&mut self) {
        let all = self.machine.instructions().flat_map(|it| &it.operands).filter_map(Operand::registers);
        for registers in all.filter(|it| it.bank != Bank::Scalar || it.first < SCALAR_COUNT) {
            if let Some(count) = self.register_counts.get_mut(registers.bank as usize) {
                *count = registers.numbers().end.max(*count);
            }
        }
    }

    fn summary(&self, frame: &Frame, task: &Task) -> Summary {
        let WaveCode { machine, profile, allocation, .. } = self;
        let stack_size = frame.size + machine.outgoing_size;
        Summary {
            convention: profile.convention,
            limits: profile.limits,
            inputs: self.inputs,
            has_hidden_arguments: self.has_hidden_arguments,
            usage: Usage { registers: self.register_counts, stack_size, is_unbounded: machine.has_dynamic_stack },
            spills: [allocation.lane_count, allocation.stack_count],
            shared_size: profile.shared.size,
            has_dynamic_shared: profile.shared.has_dynamic,
            callees: local_data::callees(task.view()).collect(),
        }
    }
}

impl Amdgpu {
    fn profile(&self, task: &mut Task) -> Result<Profile> {
        let (platform, view) = (self.platform, task.view());
        let convention = Convention::of_function(view.module, view.function.global)?;
        let makes_calls = local_data::callees(view).next().is_some();
        let arguments = (convention == Convention::Kernel)
            .then(|| Arguments::of(view.module, view.function.global, platform.system));
        Ok(Profile {
            platform,
            convention,
            limits: Limits::of(view, task.decoder, platform.processor)?,
            shared: self.shared.layout(view, convention, platform.processor.shared_size)?,
            makes_calls,
            moves_stack: makes_calls || frame::is_dynamic(view),
            hidden_offset: arguments.transpose()?.map_or(0, |it| it.hidden_offset()),
        })
    }
}
