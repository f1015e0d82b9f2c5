//! What is added for others' sake: marks on the targets of indirect branches, signed return addresses, and room for
//! tracers at an entry.

use lowr_codegen::Program;
use lowr_codegen::attributes::Patchable;
use lowr_codegen::machine::{Block, MachineFunction};
use lowr_ir::{AttributeSet, Result, bail, ensure};
use lowr_mc::Stream;
use object::elf;

use crate::instructions::{Op, Word};

/// The operands of `bti`.
pub const FOR_CALLS: i64 = 1;
pub const FOR_JUMPS: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signing {
    Never,
    /// Where the return address is stored.
    IfSaved,
    Always,
}

#[derive(Clone, Copy)]
pub struct Protection {
    pub marks_targets: bool,
    pub signing: Signing,
    pub patchable: Patchable,
}

impl Protection {
    pub fn of(attributes: &AttributeSet, features: &str) -> Result<Protection> {
        let is_on = |key| attributes.string(key).is_some_and(|value| value != b"false");
        let signing = match attributes.string("sign-return-address") {
            None | Some(b"none") => Signing::Never,
            Some(b"all") => Signing::Always,
            Some(_) => Signing::IfSaved,
        };
        ensure!(
            signing == Signing::Never || attributes.string("sign-return-address-key") != Some(b"b_key"),
            "signing return addresses with the B key is not supported"
        );
        let others = [
            "branch-protection-pauth-lr",
            "ptrauth-returns",
            "ptrauth-indirect-gotos",
            "aarch64_pstate_sm_enabled",
            "aarch64_pstate_sm_body",
            "aarch64_new_za",
        ];
        if let Some(key) = others.into_iter().find(|&key| is_on(key)) {
            bail!("the attribute '{key}' is not supported");
        }
        ensure!(!features.contains("+harden-sls-"), "hardening against straight-line speculation is not supported");
        Ok(Protection {
            marks_targets: is_on("branch-target-enforcement"),
            signing,
            patchable: Patchable::of(attributes)?,
        })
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
    lowr_codegen::attributes::note_property(elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND, bits.sum(), stream);
}
