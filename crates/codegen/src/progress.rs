//! What happens between a worker's stages: their time is counted, and the function is printed if that was asked for.

use lowr_ir::{Function, GlobalId, View, print};
use lowr_mc::Stream;

use crate::{Code, Program, Stage, Timings};

pub struct Progress<'a> {
    program: &'a Program<'a>,
    function: GlobalId,
    pub(crate) timings: Timings,
    pub(crate) dump: Vec<u8>,
}

impl<'a> Progress<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let timings = Timings::new(program.options.time_stages);
        Progress { program, function: GlobalId::default(), timings, dump: Vec::new() }
    }

    #[inline]
    pub fn ir(&mut self, stage: Stage, function: &Function) {
        self.function = function.global;
        if self.passed(stage) {
            print::function(View::new(self.program.module, function), &mut self.dump);
        }
    }

    #[inline]
    pub fn code(&mut self, stage: Stage, code: &impl Code) {
        if self.passed(stage) {
            code.print(self.program.module, stage, &mut self.dump);
        }
    }

    /// `emit` writes the function once more, as text.
    #[inline]
    pub fn listing<R>(&mut self, emit: impl FnOnce(&mut Stream<'a>) -> R) {
        if self.passed(Stage::Emit) {
            let mut listing = Stream::new(&self.program.unit, lowr_mc::Format::Assembly);
            emit(&mut listing);
            self.dump.extend(listing.take().iter().flat_map(|fragment| fragment.text()));
        }
    }

    /// Returns whether the function is to be printed, and if so writes its heading.
    #[inline]
    fn passed(&mut self, stage: Stage) -> bool {
        self.timings.lap(stage);
        let is_wanted = self.program.options.print_after.contains(&stage);
        if is_wanted {
            let name = self.program.module[self.function].name.escape_ascii();
            self.dump.extend(format!("; *** {name} after {} ***\n", stage.name()).bytes());
        }
        is_wanted
    }
}
