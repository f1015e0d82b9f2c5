//! The guards on control flow: marks on the targets of indirect branches, and signed return addresses.

use lowr_codegen::machine::{Block, MachineFunction};
use lowr_codegen::{ModuleFlags, Program};
use lowr_ir::{AttributeSet, Result, bail, ensure};
use lowr_mc::Stream;
use object::elf;

use crate::instructions::{Op, Word};

/// The operands of `bti`.
pub const FOR_CALLS: i64 = 1;
pub const FOR_JUMPS: i64 = 2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Signing {
    #[default]
    Never,
    /// Where the return address is stored.
    IfSaved,
    Always,
}

#[derive(Clone, Copy, Default)]
pub struct Protection {
    pub marks_targets: bool,
    pub signing: Signing,
    pub has_second_key: bool,
}

impl Protection {
    /// Before LLVM 19, the module's flags spoke for the functions that did not say otherwise. They then had the value 1.
    pub fn of_module(flags: &ModuleFlags) -> Protection {
        let is_set = |name| flags.number(name) == Some(1);
        let signing = match (is_set("sign-return-address"), is_set("sign-return-address-all")) {
            (false, _) => Signing::Never,
            (true, false) => Signing::IfSaved,
            (true, true) => Signing::Always,
        };
        Protection {
            marks_targets: is_set("branch-target-enforcement"),
            signing,
            has_second_key: is_set("sign-return-address-with-bkey"),
        }
    }

    /// As a function changes it.
    pub fn with(self, attributes: &AttributeSet, features: &str) -> Result<Protection> {
        let is_on = |key| attributes.string(key).map(|value| value != b"false");
        let signing = attributes.string("sign-return-address").map_or(self.signing, |scope| match scope {
            b"none" => Signing::Never,
            b"all" => Signing::Always,
            _ => Signing::IfSaved,
        });
        let others = [
            "branch-protection-pauth-lr",
            "ptrauth-returns",
            "ptrauth-indirect-gotos",
            "aarch64_pstate_sm_enabled",
            "aarch64_pstate_sm_body",
            "aarch64_new_za",
        ];
        if let Some(key) = others.into_iter().find(|&key| is_on(key) == Some(true)) {
            bail!("the attribute '{key}' is not supported");
        }
        ensure!(!features.contains("+harden-sls-"), "hardening against straight-line speculation is not supported");
        let has_second_key =
            attributes.string("sign-return-address-key").map_or(self.has_second_key, |key| key == b"b_key");
        Ok(Protection {
            marks_targets: is_on("branch-target-enforcement").unwrap_or(self.marks_targets),
            signing,
            has_second_key,
        })
    }

    /// The instruction that signs a return address, and the one that checks it.
    pub fn signing_ops(self) -> [Op; 2] {
        if self.has_second_key { [Op::Pacibsp, Op::Autibsp] } else { [Op::Paciasp, Op::Autiasp] }
    }

    /// The blocks that need a mark, sorted.
    pub fn marked_blocks(self, function: &MachineFunction) -> Vec<Block> {
        let mut marked = Vec::new();
        for &block in function.layout.iter().take_while(|_| self.marks_targets) {
            let data = &function.blocks[block.index()];
            let jumps = function.instructions_of(block).last().is_some_and(|last| last.opcode == Op::Br.into());
            let edges = function.edges_of(block);
            marked.extend(edges.iter().filter(|_| jumps).chain(data.action.map(|_| &edges[1])).map(|edge| edge.target));
            marked.extend(data.address_of.map(|_| block));
        }
        marked.sort_unstable();
        marked
    }
}

pub fn mark(kind: i64) -> Word {
    Word::wide(Op::Bti).number(kind)
}

/// Tells the linker which of the processor's checks on control flow the code is fit for.
pub fn note(program: &Program, stream: &mut Stream) {
    let flags = ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];
    let bits =
        (0..).zip(flags).map(|(bit, flag)| u32::from(program.flags.number(flag).is_some_and(|it| it != 0)) << bit);
    stream.note_property(elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND, bits.sum());
}
