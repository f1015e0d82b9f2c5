//! The stages that a function goes through, all on one worker while it is in the cache.

use lowr_ir::{GlobalId, Result, View};

use crate::worker::{Outcome, Task, Worker};
use crate::{Code, Generator, Goal, Stage, lower};

impl<T: Generator> Worker<'_, T> {
    pub(crate) fn compile_function(&mut self, id: GlobalId, number: u32) -> Result<Outcome> {
        let (program, module, goal) = (self.program, self.program.module, self.program.goal(id));
        let target = self.subtarget(id);
        let Worker { decoder, function, flow, weights, passes, describer, stream, session, progress, .. } = self;
        let decoder = &mut **decoder;

        decoder.body(id, function)?;
        progress.ir(Stage::Decode, function);

        flow.compute(function);
        if program.options.verify {
            passes.verifier.function(View::new(module, function), flow)?;
        }
        progress.ir(Stage::Verify, function);
        if !module[id].is_emitted() {
            return Ok(Outcome::default());
        }
        let describer = describer.as_mut().map_or(Ok(None), |it| it.start(decoder, function, number))?;

        let target = &target?;
        T::adapt_function(target, module, function, &mut passes.editor)?;
        weights.clear();
        if goal != Goal::Quick {
            weights.read(module, function, decoder)?;
            passes.improver.run(program, function, flow, passes.verifier.dominators(), weights, target)?;
        }
        progress.ir(Stage::Improve, function);

        if lower::is_needed(program, id) {
            passes.lowerer.run(program, function, weights, decoder, T::named_register)?;
            flow.compute(function);
        }
        if passes.legaliser.run(module, function, target)? {
            flow.compute(function);
        }
        progress.ir(Stage::Legalise, function);

        let outcome = Outcome::default();
        let mut task =
            Task { program, function, flow, goal, decoder, stream, session, progress, weights, describer, outcome };

        let mut code = self.target.select(target, &mut task, &mut self.buffers)?;
        task.progress.code(Stage::Select, &code);

        code.refine(&task);
        task.progress.code(Stage::Refine, &code);

        code.allocate(&mut task)?;
        task.progress.code(Stage::Allocate, &code);

        code.arrange(&task);
        task.progress.code(Stage::Arrange, &code);

        let frame = code.frame(&task)?;
        task.progress.code(Stage::Frame, &code);

        code.emit(&frame, &mut task)?;
        Ok(task.outcome)
    }
}
