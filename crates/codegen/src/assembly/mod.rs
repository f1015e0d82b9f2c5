//! Inline and module assembly.
//!
//! A call to inline assembly becomes one machine instruction, whose [`Statement`] says what each operand of the
//! template is. Once registers are allocated the template is filled in, and is assembled or passed on as text.

pub mod constraints;
mod emit;
mod finish;
mod select;
pub mod template;

use std::ops::RangeInclusive;

use lowr_ir::{ConstantKind, InlineAsm, Result, Type, Value, View, bail};
use lowr_mc::assembler::Syntax;

pub use self::emit::Session;
pub(crate) use self::finish::{check_registers, finish};
use crate::emit::{Emit, Emitter};
use crate::machine::{Address, Anchor, Class, Register, RegisterSet, Virtual};
use crate::select::{Select, Selector};

/// The target's part of inline assembly: what its constraints mean, and how an operand is spelt.
pub trait Assembly: Select + Emit {
    const SYNTAX: &'static dyn Syntax;

    /// Adds what one code allows an operand of this type to be. A code is a letter, the letters after a `^`, or
    /// a name in braces. The shared code knows `i`, `n`, `s`, `X`, `g`, `m`, `o`, `V` and `p`.
    fn constraint(&self, code: &[u8], ty: Type, allowed: &mut Allowed);

    /// The registers that a clobber's name stands for, which may be none that matter. `None` if it is unknown.
    fn clobber(name: &[u8]) -> Option<RegisterSet>;

    /// Adds the code for the operand that is what `pointer` points to.
    fn memory(s: &mut Selector<Self>, pointer: Value) -> Memory<Virtual>;

    fn store(_: &mut Selector<Self>, _to: Memory<Virtual>, _value: Virtual, _: Type) -> Result<()> {
        bail!("an operand that passes through memory on its way to or from a register is not supported")
    }

    /// Copies a value's bits to another kind of register.
    fn transfer(_: &mut Selector<Self>, _to: Virtual, _from: Virtual) -> Result<()> {
        bail!("the operand's type does not suit the registers of its constraint")
    }

    /// Adds the code, just before the statement, for the inputs that are in [`Allowed::special`] places.
    /// They are sorted by their codes.
    fn pass_special(_: &mut Selector<Self>, _inputs: &[Special]) -> Result<()> {
        Ok(())
    }

    /// Likewise for the outputs, just after it.
    fn take_special(
        _: &mut Selector<Self>,
        _outputs: &[Special],
        _inputs: &[Special],
        _clobbers: &[&[u8]],
    ) -> Result<()> {
        Ok(())
    }

    /// Appends an operand as a modifier asks. Returns false if the modifier does not apply to it.
    fn print(frame: &Self::Frame, emitter: &Emitter, operand: &Printed, style: Style, out: &mut Vec<u8>) -> bool;
}

/// What the codes of a constraint allow, all together.
#[derive(Clone, Default)]
pub struct Allowed {
    /// With the class that a value gets if its own does not have them.
    pub registers: Option<(RegisterSet, Class)>,
    /// The two registers of a value that needs both, lowest first.
    pub pair: Option<[Register; 2]>,
    /// One that the allocator never hands out, such as the stack pointer.
    pub reserved: Option<Register>,
    /// The target's code for a place that only it knows how to reach.
    pub special: Option<u8>,
    pub numbers: Vec<RangeInclusive<i64>>,
    /// For further numbers, which lie in no few ranges.
    pub tests: Vec<fn(i64) -> bool>,
    pub symbols: bool,
    pub memory: bool,
    /// The operand is a pointer, and is printed as the memory that it points to.
    pub address: bool,
    /// The target's code for how a register is spelt, where the constraint decides that.
    pub spelling: u8,
}

impl Allowed {
    pub fn add_registers(&mut self, registers: RegisterSet, class: Class) {
        let (known, class) = self.registers.unwrap_or((RegisterSet::EMPTY, class));
        self.registers = Some((known | registers, class));
    }
}

/// An operand in a place of [`Allowed::special`].
#[derive(Clone, Copy)]
pub struct Special {
    pub code: u8,
    pub value: Virtual,
    pub ty: Type,
    /// Whether it is an input that is tied to an output.
    pub is_tied: bool,
}

#[derive(Clone, Copy)]
pub struct Memory<R> {
    pub base: Option<R>,
    pub index: Option<R>,
    pub address: Address,
}

impl<R> Memory<R> {
    fn map<S>(self, mut change: impl FnMut(R) -> S) -> Memory<S> {
        Memory { base: self.base.map(&mut change), index: self.index.map(change), address: self.address }
    }
}

/// An operand as the target prints it. A symbol's text includes its offset.
pub enum Printed {
    Register(Register, Type),
    Number(i64),
    Symbol(Vec<u8>),
    Label(Vec<u8>),
    /// With the name of its anchor, unless that is in the frame.
    Memory(Memory<Register>, Option<Vec<u8>>),
    /// With its position among the special inputs, if it is one.
    Special(u8, u8),
}

#[derive(Clone, Copy)]
pub struct Style {
    pub modifier: Option<u8>,
    pub is_intel: bool,
    /// See [`Allowed::spelling`].
    pub spelling: u8,
}

/// What an instruction with the opcode `ASSEMBLY` stands for. Its immediate is the index of this.
pub struct Statement {
    callee: Value,
    arguments: Vec<Argument>,
    spellings: Vec<u8>,
}

impl Statement {
    /// Of its operands in memory.
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        self.arguments
            .iter()
            .filter_map(|it| if let Argument::Memory(memory) = it { Some(memory.address.anchor) } else { None })
    }
}

/// One of the template's operands. Registers go by their position among the instruction's operands.
#[derive(Clone, Copy)]
enum Argument {
    Register(usize, Type),
    Reserved(Register, Type),
    Number(i64),
    Symbol(Anchor, i64),
    Memory(Memory<usize>),
    Special(u8, u8),
    /// The target of this one among the block's edges.
    Label(usize),
}

/// The assembly that a call's callee is, if it is any.
#[inline]
pub fn of<'a>(view: View<'a>, callee: Value) -> Option<&'a InlineAsm> {
    let (constant, pool) = view.constant(callee)?;
    if let ConstantKind::InlineAsm(index) = constant.kind { Some(&pool.asm[index as usize]) } else { None }
}
