//! The instruction table, which selection, the encoder, the printer and the assembler all read.
//!
//! BPF has no mnemonics, so a row holds the instruction's whole syntax, with these placeholders:
//!
//! | | |
//! |---|---|
//! | `$d`, `$s`, `$z` | The destination, the source and register 0, with `r` or `w` as the instruction is wide or not. |
//! | `$D`, `$S` | The destination and the source, always with `r`. |
//! | `$x`, `$X` | `$s` or `$S`, or else the immediate. |
//! | `$t`, `$p` | The size in bits; and as `_64` or `32_32`. |
//! | `$o` | The offset, after its sign. |
//! | `$i`, `$I` | The immediate; and one of 64 bits, or a symbol. |
//! | `$h`, `$k` | The upper and the lower half of the immediate. |
//! | `$n` | The source's field, as a number. |
//! | `$l`, `$L`, `$c` | A jump's target in the offset; one in the immediate; a callee. |

use lowr_codegen::machine::{Instruction, Opcode};
use lowr_ir::IntPredicate;
use lowr_mc::Symbol;

/// How the rest of a [`Word`] joins a row's code.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Has a width, and a source or an immediate. The offset tells variants apart.
    Arithmetic {
        offset: i16,
    },
    /// A move whose offset is its size.
    Extension,
    /// The immediate is the size.
    Swap,
    /// Like `Arithmetic`, with a target.
    Comparison,
    /// Has a size.
    Load,
    /// Has a size, and a source or an immediate.
    Store,
    /// Has a size. The immediate tells the operation.
    Atomic(i32),
    /// A load at a source or at an immediate.
    Packet,
    /// Takes two words, for an immediate of 64 bits.
    Double,
    Plain {
        offset: i16,
    },
}

pub struct Row {
    pub syntax: &'static str,
    pub code: u8,
    pub form: Form,
}

macro_rules! table {
    ($($name:ident $syntax:literal $code:literal $form:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($name,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name,)*];

            pub fn row(self) -> Row {
                use Form::*;
                match self { $(Op::$name => Row { syntax: $syntax, code: $code, form: $form },)* }
            }
        }
    };
}

const UNSIGNED: Form = Form::Arithmetic { offset: 0 };
const SIGNED: Form = Form::Arithmetic { offset: 1 };
const PLAIN: Form = Form::Plain { offset: 0 };

// Where one syntax could be read as the start of another, the assembler tries the earlier row first.
table! {
    Add          "$d += $x"                                    0x00 UNSIGNED;
    Sub          "$d -= $x"                                    0x10 UNSIGNED;
    Mul          "$d *= $x"                                    0x20 UNSIGNED;
    Div          "$d /= $x"                                    0x30 UNSIGNED;
    SignedDiv    "$d s/= $x"                                   0x30 SIGNED;
    Or           "$d |= $x"                                    0x40 UNSIGNED;
    And          "$d &= $x"                                    0x50 UNSIGNED;
    Shl          "$d <<= $x"                                   0x60 UNSIGNED;
    Shr          "$d >>= $x"                                   0x70 UNSIGNED;
    Rem          "$d %= $x"                                    0x90 UNSIGNED;
    SignedRem    "$d s%= $x"                                   0x90 SIGNED;
    Xor          "$d ^= $x"                                    0xa0 UNSIGNED;
    SignedShr    "$d s>>= $x"                                  0xc0 UNSIGNED;
    Neg          "$d = -$d"                                    0x80 UNSIGNED;
    SignExtend   "$d = (s$t)$s"                                0xb0 Extension;
    ToLittle     "$D = le$t $D"                                0xd4 Swap;
    ToBig        "$D = be$t $D"                                0xdc Swap;
    SwapBytes    "$D = bswap$t $D"                             0xd7 Swap;
    CastSpace    "$D = addr_space_cast($S, $h, $k)"            0xbf Plain { offset: 1 };

    LoadPacket   "r0 = *(u$t *)skb[$X]"                        0x20 Packet;
    Load         "$d = *(u$t *)($S $o)"                        0x61 Load;
    LoadSigned   "$D = *(s$t *)($S $o)"                        0x81 Load;
    Store        "*(u$t *)($D $o) = $x"                        0x62 Store;
    LoadAcquire  "$d = load_acquire((u$t *)($S $o))"           0xc3 Atomic(0x100);
    StoreRelease "store_release((u$t *)($D $o), $s)"           0xc3 Atomic(0x110);
    LockAdd      "lock *(u$t *)($D $o) += $s"                  0xc3 Atomic(0x00);
    LockOr       "lock *(u$t *)($D $o) |= $s"                  0xc3 Atomic(0x40);
    LockAnd      "lock *(u$t *)($D $o) &= $s"                  0xc3 Atomic(0x50);
    LockXor      "lock *(u$t *)($D $o) ^= $s"                  0xc3 Atomic(0xa0);
    FetchAdd     "$s = atomic_fetch_add((u$t *)($D $o), $s)"   0xc3 Atomic(0x01);
    FetchOr      "$s = atomic_fetch_or((u$t *)($D $o), $s)"    0xc3 Atomic(0x41);
    FetchAnd     "$s = atomic_fetch_and((u$t *)($D $o), $s)"   0xc3 Atomic(0x51);
    FetchXor     "$s = atomic_fetch_xor((u$t *)($D $o), $s)"   0xc3 Atomic(0xa1);
    Exchange     "$s = xchg$p($D $o, $s)"                      0xc3 Atomic(0xe1);
    CompareSwap  "$z = cmpxchg$p($D $o, $z, $s)"               0xc3 Atomic(0xf1);

    Constant     "$D = $I ll"                                  0x18 Double;
    LoadPseudo   "ld_pseudo $D, $n, $i"                        0x18 Double;
    Mov          "$d = $x"                                     0xb0 UNSIGNED;

    IfEq         "if $d == $x goto $l"                         0x10 Comparison;
    IfNe         "if $d != $x goto $l"                         0x50 Comparison;
    IfUge        "if $d >= $x goto $l"                         0x30 Comparison;
    IfUgt        "if $d > $x goto $l"                          0x20 Comparison;
    IfUle        "if $d <= $x goto $l"                         0xb0 Comparison;
    IfUlt        "if $d < $x goto $l"                          0xa0 Comparison;
    IfSge        "if $d s>= $x goto $l"                        0x70 Comparison;
    IfSgt        "if $d s> $x goto $l"                         0x60 Comparison;
    IfSle        "if $d s<= $x goto $l"                        0xd0 Comparison;
    IfSlt        "if $d s< $x goto $l"                         0xc0 Comparison;
    IfAny        "if $d & $x goto $l"                          0x40 Comparison;
    GotoFar      "gotol $L"                                    0x06 PLAIN;
    GotoIndirect "gotox $D"                                    0x0d PLAIN;
    Goto         "goto $l"                                     0x05 PLAIN;
    MayGoto      "may_goto $l"                                 0xe5 PLAIN;
    CallIndirect "callx $D"                                    0x8d PLAIN;
    Call         "call $c"                                     0x85 PLAIN;
    Exit         "exit"                                        0x95 PLAIN;
}

impl Op {
    pub fn jump_if(predicate: IntPredicate) -> Op {
        use Op::*;
        [IfEq, IfNe, IfUgt, IfUge, IfUlt, IfUle, IfSgt, IfSge, IfSlt, IfSle][predicate as usize]
    }
}

/// One instruction, with all that varies in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub op: Op,
    /// Whether it works on whole registers.
    pub wide: bool,
    /// In bytes.
    pub size: u8,
    pub destination: u8,
    pub source: Option<u8>,
    pub offset: i16,
    pub immediate: i64,
    /// A target, a callee, or what is loaded. The field that it goes in holds the addend.
    pub symbol: Option<Symbol>,
}

impl Word {
    pub fn new(op: Op) -> Word {
        Word { op, wide: true, size: 8, destination: 0, source: None, offset: 0, immediate: 0, symbol: None }
    }

    /// Not every operation comes in every size.
    pub fn has_valid_size(&self) -> bool {
        match (self.op, self.op.row().form) {
            (Op::LoadAcquire | Op::StoreRelease, _) => true,
            (_, Form::Atomic(_)) => self.size >= 4,
            (_, Form::Extension) => self.size < if self.wide { 8 } else { 4 },
            (_, Form::Swap) => self.size > 1,
            (Op::LoadSigned | Op::LoadPacket, _) => self.size < 8,
            _ => true,
        }
    }
}

/// What selection makes that is more or less than one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pseudo {
    /// Compares its destination with its source or immediate, and takes the first edge if the condition holds.
    Branch,
    /// `result, kept, left, right?, other?`: keeps its tied operand if the comparison holds. What is not a register is
    /// an immediate: the lower half for `right`, and the upper for `other`.
    Select,
    /// The address of its anchor, plus the immediate.
    Address,
    Return,
    Trap,
}

/// A machine instruction's opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Shared(Opcode),
    Real(Op),
    Pseudo(Pseudo),
}

impl Kind {
    const PSEUDOS: [Pseudo; 5] = [Pseudo::Branch, Pseudo::Select, Pseudo::Address, Pseudo::Return, Pseudo::Trap];

    pub fn of(instruction: &Instruction) -> Kind {
        match instruction.opcode.0.checked_sub(Opcode::FIRST_OF_TARGET).map(usize::from) {
            None => Kind::Shared(instruction.opcode),
            Some(index) if index < Op::ALL.len() => Kind::Real(Op::ALL[index]),
            Some(index) => Kind::Pseudo(Kind::PSEUDOS[index - Op::ALL.len()]),
        }
    }

    pub fn name(self) -> String {
        match self {
            Kind::Shared(opcode) => format!("{opcode:?}"),
            Kind::Real(op) => format!("{op:?}"),
            Kind::Pseudo(pseudo) => format!("{pseudo:?}"),
        }
    }
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Opcode {
        Opcode(Opcode::FIRST_OF_TARGET + op as u16)
    }
}

impl From<Pseudo> for Opcode {
    fn from(pseudo: Pseudo) -> Opcode {
        Opcode(Opcode::FIRST_OF_TARGET + Op::ALL.len() as u16 + pseudo as u16)
    }
}

/// Where a machine instruction's operand goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    None,
    Destination,
    Source,
    /// What a [`Pseudo::Select`] moves.
    Other,
}

/// In a machine instruction's width, beside its size.
pub const WIDE: u8 = 0x10;
/// Likewise, for the move in a [`Pseudo::Select`].
pub const MOVES_WIDE: u8 = 0x20;
pub const SIZE_MASK: u8 = 0xf;
