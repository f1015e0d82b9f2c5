//! The stages from selection on, for the targets that share the machine IR.

use lowr_ir::{Editor, Function, Module, Result};
use lowr_mc::assembler::Syntax;

use crate::allocate::{self, GlobalAllocator, LocalAllocator};
use crate::arrange::Arranger;
use crate::assembly::{self, Assembly};
use crate::machine::{self, MachineFunction, RegisterFile};
use crate::module::Image;
use crate::refine::Refiner;
use crate::{Code, Generator, Goal, Stage, Subtarget, Target, Task, emit, select};

#[derive(Default)]
pub struct Buffers {
    machine: MachineFunction,
    selection: select::Scratch,
    refiner: Refiner,
    global_allocator: GlobalAllocator,
    local_allocator: LocalAllocator,
    arranger: Arranger,
    image: Image,
}

pub struct MachineCode<'c, T> {
    target: &'c T,
    buffers: &'c mut Buffers,
    registers: RegisterFile,
    /// Whether it is fit for the global allocator, and for all of arrange.
    is_refined: bool,
}

impl<T: Target<Subtarget: Subtarget>> Generator for T {
    type Buffers = Buffers;
    type Code<'c>
        = MachineCode<'c, T::Subtarget>
    where
        T: 'c;

    const SYNTAX: &'static dyn Syntax = T::Subtarget::SYNTAX;
    const HAS_DEBUG_INFO: bool = true;
    const HAS_VERIFIER: bool = T::Subtarget::HAS_VERIFIER;

    fn adapt_function(target: &T::Subtarget, module: &Module, body: &mut Function, editor: &mut Editor) -> Result<()> {
        target.adapt_function(module, body, editor)
    }

    fn named_register(name: &[u8]) -> Option<u32> {
        T::Subtarget::named_register(name)
    }

    fn select<'c>(
        &'c self,
        target: &'c T::Subtarget,
        task: &mut Task,
        buffers: &'c mut Buffers,
    ) -> Result<Self::Code<'c>> {
        let Buffers { machine, selection, .. } = buffers;
        select::run(task.program, target, task.function, task.flow, task.weights, selection, machine)?;
        Ok(MachineCode { target, registers: machine.registers(T::Subtarget::REGISTERS), buffers, is_refined: false })
    }
}

impl<T: Subtarget> Code for MachineCode<'_, T> {
    type Frame = T::Frame;

    fn refine(&mut self, task: &Task) {
        let Buffers { machine, refiner, .. } = self.buffers;
        self.is_refined = task.goal != Goal::Quick && refiner.run(machine, &self.registers, task.goal, T::HAS_VERIFIER);
        if self.is_refined {
            T::combine(machine);
        }
    }

    fn allocate(&mut self, task: &mut Task) -> Result<()> {
        let Buffers { machine, global_allocator, local_allocator, .. } = self.buffers;
        if !(self.is_refined && global_allocator.run(machine, &self.registers)) {
            local_allocator.run(machine, &self.registers);
        }
        if task.program.options.verify_machine_code || cfg!(debug_assertions) {
            allocate::check(machine, &self.registers)?;
        }
        if !machine.assembly.is_empty() {
            assembly::finish(task.view(), machine)?;
        }
        if let Some(describer) = &mut task.describer {
            task.progress.timings.lap(Stage::Allocate);
            describer.track(task.decoder, task.function, machine)?;
            task.progress.timings.lap(Stage::Debug);
        }
        Ok(())
    }

    fn arrange(&mut self, task: &Task) {
        let Buffers { machine, arranger, .. } = self.buffers;
        if self.is_refined { arranger.run::<T>(machine, task.goal) } else { arranger.shorten_jumps(machine) }
    }

    fn frame(&mut self, task: &Task) -> Result<T::Frame> {
        let frame = self.target.lay_out_frame(task.view(), &mut self.buffers.machine)?;
        if self.is_refined {
            T::polish_in_frame(&frame, &mut self.buffers.machine);
        }
        Ok(frame)
    }

    fn emit(&mut self, frame: &T::Frame, task: &mut Task) -> Result<()> {
        let &mut Task { program, function, .. } = task;
        let Task { decoder, stream, session, progress, describer, outcome, .. } = task;
        let Buffers { machine, image, .. } = self.buffers;

        let stops = describer.as_mut().map_or(Ok(&[][..]), |it| it.plan(*decoder, function, machine))?;
        progress.timings.lap(Stage::Debug);
        let mut emit = |stream: &mut _, session: &mut _| {
            emit::run(program, self.target, function, machine, (frame, stops), image, (stream, session))
        };
        let (remarks, first_stop) = if machine.assembly.is_empty() {
            emit(stream, session)
        } else {
            session.write(program, stream, &mut emit)
        }?;
        progress.listing(|stream| emit(stream, session));

        let described = describer.as_mut().map(|it| it.finish::<T>(*decoder, (machine, frame), (stream, first_stop)));
        progress.timings.lap(Stage::Debug);
        *outcome = (remarks, described.transpose()?.map(Box::new));
        Ok(())
    }

    fn print(&self, module: &Module, stage: Stage, out: &mut Vec<u8>) {
        machine::print::<T>(module, &self.buffers.machine, stage, out);
    }
}
