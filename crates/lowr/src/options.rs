//! What a caller may choose. The defaults are those of `llc`.

use std::path::Path;

use lowr_codegen::Format;

use crate::{Architecture, CodeModel, FileType, FramePointer, Level, RelocationModel, Stage};

type ReadSource = fn(&Path) -> Option<Vec<u8>>;

/// Start from [`Options::default`], and set the fields that differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What to make.
    pub file_type: FileType,
    /// Stands in for the module's `source_filename` if it has none.
    pub input_name: String,
    /// Replaces the module's triple. With neither, the target is x86-64 Linux.
    pub triple: Option<String>,
    /// Replaces the architecture in the triple.
    pub architecture: Option<Architecture>,
    /// For the functions that have no `target-cpu`. Empty for the target's baseline; `native` for this machine.
    pub cpu: String,
    /// Such as `+avx2,-fma`.
    pub features: String,
    /// How hard to try.
    pub level: Level,
    /// Whether the code must run at any address.
    pub relocation_model: RelocationModel,
    /// `None` leaves it to the module.
    pub code_model: Option<CodeModel>,
    /// Whether each function gets a section of its own.
    pub function_sections: bool,
    /// Whether each variable gets a section of its own.
    pub data_sections: bool,
    /// For the functions that have no `frame-pointer`.
    pub frame_pointer: FramePointer,
    /// Whether `fastcc` functions free their own arguments, as `tailcc` ones do, so that every tail call is a jump.
    pub guarantees_tail_calls: bool,
    /// The most bytes in one BPF function's frame.
    pub bpf_stack_size: u32,
    /// The fewest cases for which a BPF switch gets a jump table. `None` for never, as most kernels refuse them.
    pub bpf_min_jump_table_entries: Option<u32>,
    /// Fetches a source file that the debug info names, for BTF to quote its lines.
    pub read_source: Option<ReadSource>,
    /// Whether to verify the IR. Invalid IR that goes unverified gives an internal error or wrong code.
    pub verify: bool,
    /// Whether to prove each register allocation.
    pub verify_machine_code: bool,
    #[doc(hidden)]
    pub print_after: Vec<Stage>,
    #[doc(hidden)]
    pub time_stages: bool,
    /// The most threads to use, the caller's included.
    pub jobs: usize,
    /// Saves the time of freeing the module, for a process that is about to exit.
    #[doc(hidden)]
    pub leak_memory: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            file_type: FileType::Assembly,
            input_name: String::new(),
            triple: None,
            architecture: None,
            cpu: String::new(),
            features: String::new(),
            level: Level::O2,
            relocation_model: RelocationModel::Static,
            code_model: None,
            function_sections: false,
            data_sections: false,
            frame_pointer: FramePointer::None,
            guarantees_tail_calls: false,
            bpf_stack_size: 512,
            bpf_min_jump_table_entries: None,
            read_source: None,
            verify: true,
            verify_machine_code: false,
            print_after: Vec::new(),
            time_stages: false,
            jobs: 1,
            leak_memory: false,
        }
    }
}

impl Options {
    pub(crate) fn for_codegen(&self) -> lowr_codegen::Options {
        lowr_codegen::Options {
            format: if self.file_type == FileType::Object { Format::Object } else { Format::Assembly },
            level: self.level.into_inner(),
            relocation_model: self.relocation_model.into_inner(),
            code_model: self.code_model.map(CodeModel::into_inner),
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            frame_pointer: self.frame_pointer.into_inner(),
            guarantees_tail_calls: self.guarantees_tail_calls,
            verify: self.verify,
            verify_machine_code: self.verify_machine_code,
            print_after: self.print_after.clone(),
            time_stages: self.time_stages,
            leak_memory: self.leak_memory,
            jobs: self.jobs,
        }
    }
}
