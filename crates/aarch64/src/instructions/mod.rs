//! The instructions. Each is one [`Row`] of the table, which the encoder, the printer and the parser all follow.
//!
//! A row stands for all the sizes or arrangements that share an encoding. An alias, such as `cmp` or `ubfx`, is a row
//! like any other.

pub mod immediates;
pub mod names;
mod operands;
mod size;
mod table;

use lowr_codegen::machine::{Opcode, Register};
use lowr_mc::Symbol;

pub use self::operands::{Condition, Field, Index, Kind, Modifier, Reach, Which};
pub use self::size::{Shape, Size, Sizes, Sizing};
pub use self::table::Op;
use crate::features::Features;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Traits: u16 {
        /// It does nothing but work out its result from its operands.
        const PURE = 1;
        const READS_FLAGS = 1 << 1;
        const SETS_FLAGS = 1 << 2;
        /// The mnemonic ends in `b` or `h` at those sizes.
        const SIZED = 1 << 3;
        /// And in `w` at 32 bits.
        const SIGNED = 1 << 4;
        /// Before that comes its ordering, which is encoded in bits 23 and 22.
        const ORDERED = 1 << 5;
        /// The same, in bits 22 and 15.
        const ORDERED_SWAP = 1 << 6;
        /// The mnemonic ends in a dot and a condition.
        const CONDITIONAL = 1 << 7;
        /// The mnemonic ends in `2` for vectors of 128 bits, whose upper half it reads or writes.
        const UPPER = 1 << 8;
        /// It reads its result's register too.
        const UPDATES = 1 << 9;
    }
}

const MAX_MNEMONIC: usize = 12;
const MAX_OPERANDS: usize = 4;

/// It holds no pointers, so the table needs no relocation when lowr starts.
pub struct Row {
    mnemonic: [u8; MAX_MNEMONIC],
    mnemonic_length: u8,
    operands: [Kind; MAX_OPERANDS],
    operand_count: u8,
    pub bits: u32,
    pub sizing: Sizing,
    pub sizes: Sizes,
    pub traits: Traits,
    features: Features,
}

impl Row {
    const fn new(
        name: &str,
        bits: u32,
        (sizing, sizes): (Sizing, u32),
        kinds: &[Kind],
        traits: u16,
        features: u32,
    ) -> Row {
        let (mut mnemonic, mut operands) = ([0; MAX_MNEMONIC], [Kind::Base; MAX_OPERANDS]);
        mnemonic.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        operands.split_at_mut(kinds.len()).0.copy_from_slice(kinds);
        Row {
            mnemonic,
            mnemonic_length: name.len() as u8,
            operands,
            operand_count: kinds.len() as u8,
            bits,
            sizing,
            sizes: Sizes(sizes),
            traits: Traits::from_bits_retain(traits),
            features: Features::from_bits_retain(features),
        }
    }

    /// Without the endings that [`Traits`] add.
    pub fn stem(&self) -> &str {
        str::from_utf8(&self.mnemonic[..self.mnemonic_length.into()]).unwrap_or_default()
    }

    #[inline]
    pub fn operands(&self) -> &[Kind] {
        &self.operands[..self.operand_count.into()]
    }

    /// The features that it takes at a size, or `None` if it has no such size.
    #[inline]
    pub fn needs(&self, size: Size) -> Option<Features> {
        let computes_on_halves = size.lane() == Size::H && self.sizing.is_for_floats();
        self.sizes.contains(size).then_some(if computes_on_halves {
            self.features | Features::FP16
        } else {
            self.features
        })
    }
}

impl Op {
    #[inline]
    pub fn of(opcode: Opcode) -> Option<Op> {
        Op::ALL.get(usize::from(opcode.0.wrapping_sub(FIRST_OP))).copied()
    }
}

impl From<Op> for Opcode {
    #[inline]
    fn from(op: Op) -> Opcode {
        Opcode(FIRST_OP + op as u16)
    }
}

const FIRST_OP: u16 = Opcode::FIRST_OF_TARGET + Pseudo::ALL.len() as u16;

lowr_ir::keywords! {
    /// What stays one machine instruction until it is emitted.
    Pseudo {
        /// Any integer.
        Number = "number",
        /// A float, by way of the scratch register.
        FloatNumber = "float-number",
        /// Of its anchor. [`Reach`] names the relocation of the first instruction, or `Bits0` for absolute ones.
        AddressOf = "address-of",
        /// The frame pointer. Its anchor only says that it needs the frame.
        FrameAddress = "frame-address",
        /// A return address without its signature.
        Strip = "strip",
        /// The offset of a thread's variable, from its descriptor.
        Descriptor = "descriptor",
        /// These two free as many bytes of arguments as the immediate says.
        Return = "return",
        TailCall = "tail-call",
        /// Moves its third operand to its result under a condition.
        Choose = "choose",
        GrowStack = "grow-stack",
        /// Loops over a count of bytes, in steps of their size: `spare, to, from or pattern, count`.
        Copy = "copy-loop",
        Fill = "fill-loop",
        /// The exclusive loops, inside which nothing may be spilled. The immediate of the first is its operation.
        Modify = "modify-loop",
        Swap = "swap-loop",
        SwapPair = "swap-pair-loop",
    }
}

impl Pseudo {
    #[inline]
    pub fn of(opcode: Opcode) -> Option<Pseudo> {
        Pseudo::ALL.get(usize::from(opcode.0.wrapping_sub(Opcode::FIRST_OF_TARGET))).copied()
    }
}

impl From<Pseudo> for Opcode {
    #[inline]
    fn from(pseudo: Pseudo) -> Opcode {
        Opcode(Opcode::FIRST_OF_TARGET + pseudo as u16)
    }
}

/// In the `condition` of a load or a store: it is volatile or atomic, and is never joined with another.
pub const EXACT: u8 = 0x80;

/// In a call's immediate: the bytes of arguments that the callee frees, and whether it may return twice.
pub const FREED: i64 = u32::MAX as i64;
pub const RETURNS_TWICE: i64 = 1 << 32;

/// An instruction with all its operands known.
///
/// In a machine instruction the size is the `width`, the first number is the sum of the `immediate` and the address's
/// offset, and the second is the address's `scale_log2`.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub op: Op,
    pub size: Size,
    /// By [`Field`]. One that is not given is 31.
    pub registers: [u8; 5],
    /// With a symbol, its addend.
    pub number: i64,
    /// The count of a shift, the width of a bit field, a lane, or the like.
    pub second: u8,
    pub modifier: Modifier,
    pub condition: Condition,
    pub symbol: Option<Symbol>,
    pub reach: Reach,
}

impl Word {
    #[inline]
    pub fn new(op: Op, size: Size) -> Word {
        let (modifier, condition, reach) = (Modifier::NONE, Condition::Equal, Reach::Plain);
        Word { op, size, registers: [31; 5], number: 0, second: 0, modifier, condition, symbol: None, reach }
    }

    /// At 64 bits, which is also the size of what has none.
    #[inline]
    pub fn wide(op: Op) -> Word {
        Word::new(op, Size::X)
    }

    #[inline]
    pub fn register(&self, field: Field) -> u8 {
        self.registers[field as usize]
    }

    #[inline]
    pub fn with(mut self, field: Field, register: Register) -> Word {
        self.registers[field as usize] = register.0 & 31;
        self
    }

    pub fn d(self, register: Register) -> Word {
        self.with(Field::D, register)
    }

    pub fn n(self, register: Register) -> Word {
        self.with(Field::N, register)
    }

    pub fn m(self, register: Register) -> Word {
        self.with(Field::M, register)
    }

    pub fn a(self, register: Register) -> Word {
        self.with(Field::A, register)
    }

    pub fn number(self, number: i64) -> Word {
        Word { number, ..self }
    }

    pub fn second(self, second: u8) -> Word {
        Word { second, ..self }
    }

    pub fn modified(self, modifier: Modifier) -> Word {
        Word { modifier, ..self }
    }

    pub fn when(self, condition: Condition) -> Word {
        Word { condition, ..self }
    }

    pub fn symbol(self, symbol: Symbol, reach: Reach) -> Word {
        Word { symbol: Some(symbol), reach, ..self }
    }

    #[inline]
    pub fn pick(&self, which: Which) -> i64 {
        if which == Which::First { self.number } else { self.second.into() }
    }

    /// The mnemonic, in pieces.
    pub fn mnemonic(&self) -> [&'static str; 3] {
        let row = self.op.row();
        let is_ordered =
            row.traits.intersects(Traits::ORDERED | Traits::ORDERED_SWAP) && self.modifier != Modifier::NONE;
        let ending = match self.size {
            _ if row.traits.contains(Traits::CONDITIONAL) => return [row.stem(), ".", self.condition.name()],
            size if size.is_long() && row.traits.contains(Traits::UPPER) => "2",
            _ if !row.traits.intersects(Traits::SIZED | Traits::SIGNED) => "",
            Size::B => "b",
            Size::H => "h",
            Size::W if row.traits.contains(Traits::SIGNED) => "w",
            _ => "",
        };
        [row.stem(), if is_ordered { self.modifier.name() } else { "" }, ending]
    }
}

/// In the table, the form that takes one lane of its last operand follows the form that takes all.
impl Op {
    pub fn by_lane(self) -> Option<Op> {
        let takes_lane = |op: &Op| matches!(op.row().operands(), [_, _, Kind::Lane(Field::M, ..) | Kind::FourBytes]);
        Op::ALL.get(self as usize + 1).copied().filter(takes_lane)
    }

    pub fn on_whole_vector(self) -> Op {
        Op::ALL[self as usize - 1]
    }
}
