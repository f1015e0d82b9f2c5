//! What the user may choose, whatever the target.

use lowr_ir::{AttributeKind, CodeModel, GlobalId, keywords};
use lowr_mc::Format;

use crate::{Program, Stage};

#[derive(Clone, Debug)]
pub struct Options {
    pub format: Format,
    pub level: Level,
    pub relocation_model: RelocationModel,
    /// `None` leaves it to the module.
    pub code_model: Option<CodeModel>,
    pub function_sections: bool,
    pub data_sections: bool,
    /// For the functions that have no `frame-pointer` attribute.
    pub frame_pointer: FramePointer,
    /// Whether `fastcc` is `tailcc`.
    pub guarantees_tail_calls: bool,
    /// Whether to verify the IR. Invalid IR that goes unverified gives an internal error or wrong code.
    pub verify: bool,
    /// Whether to prove each register allocation. Builds with debug assertions always do.
    pub verify_machine_code: bool,
    pub print_after: Vec<Stage>,
    pub time_stages: bool,
    /// For a process that is about to end, which frees the fragments faster.
    pub leak_memory: bool,
    /// The most threads to use, the caller's included.
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            format: Format::Assembly,
            level: Level::O2,
            relocation_model: RelocationModel::Static,
            code_model: None,
            function_sections: false,
            data_sections: false,
            frame_pointer: FramePointer::None,
            guarantees_tail_calls: false,
            verify: true,
            verify_machine_code: false,
            print_after: Vec::new(),
            time_stages: false,
            leak_memory: false,
            jobs: 1,
        }
    }
}

keywords! {
    Level {
        O0 = "0",
        O1 = "1",
        O2 = "2",
        O3 = "3",
    }
}

/// What one function is compiled for, as the level and its attributes have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// To be done soon.
    Quick,
    Speed,
    Size,
}

impl Program<'_> {
    pub fn goal(&self, function: GlobalId) -> Goal {
        let has = |kind| self.module.function_attributes(function).has(kind);
        if self.has_verifier {
            Goal::Size
        } else if self.options.level == Level::O0 || has(AttributeKind::OptNone) {
            Goal::Quick
        } else if has(AttributeKind::OptSize) || has(AttributeKind::MinSize) || has(AttributeKind::Cold) {
            Goal::Size
        } else {
            Goal::Speed
        }
    }
}

keywords! {
    /// Whether position-independent code is for an executable or a library is for the module to say.
    RelocationModel {
        Static = "static",
        Pic = "pic",
    }
}

keywords! {
    /// Which functions keep a frame pointer though they could do without.
    FramePointer {
        None = "none",
        /// None, but the register is not put to other use.
        Reserved = "reserved",
        NonLeaf = "non-leaf",
        NonLeafNoReserve = "non-leaf-no-reserve",
        All = "all",
    }
}
