//! Writes a finished function to a stream.

use lowr_codegen::Program;
use lowr_codegen::assembly::{self, Session, template};
use lowr_ir::{InstructionId, Result, View, bail};
use lowr_mc::{Label, Stream, Symbol};

use crate::attributes::Convention;
use crate::encode;
use crate::instructions::Op::{self, *};
use crate::machine::{Exit, Function, Instruction, Operand, Reach, Referent};
use crate::registers::{RETURN_ADDRESS, Registers, SPARE};
use crate::syntax::Line;

/// The dwords that a branch reaches over, either way.
const BRANCH_REACH: u32 = (1 << 15) - 1;
/// The most dwords in a block's branches, were both far.
const EXIT_SIZE: u32 = 14;
/// The dwords that a far branch's condition skips.
const FAR_JUMP_SIZE: u64 = 6;

/// By block, and then for the end: no fewer dwords than come before it.
pub fn positions(view: View, function: &Function) -> Vec<u32> {
    let size = |instruction: &Instruction| match instruction.referent {
        Referent::Statement(id) => {
            statement(view, id).map_or(0, |it| 3 * it.text.split(|&byte| byte == b'\n').count() as u32)
        }
        Referent::Global(_) => 5,
        _ => 2,
    };
    let sizes = function.blocks.iter().map(|block| block.instructions.iter().map(size).sum::<u32>() + EXIT_SIZE);
    [0].into_iter().chain(sizes.scan(0, |sum, size| Some(*sum + size).inspect(|&next| *sum = next))).collect()
}

pub fn may_branch_far(positions: &[u32]) -> bool {
    positions.last().is_some_and(|&end| end > BRANCH_REACH)
}

fn statement<'v>(view: View<'v>, call: InstructionId) -> Option<&'v lowr_ir::InlineAsm> {
    assembly::of(view, view.operands(&view.function[call])[0])
}

pub struct Emitter<'e> {
    pub program: &'e Program<'e>,
    pub view: View<'e>,
    pub function: &'e Function,
    pub convention: Convention,
    pub positions: &'e [u32],
}

impl Emitter<'_> {
    pub fn run(&self, stream: &mut Stream, session: &mut Session) -> Result<()> {
        let (id, labels) = (self.view.function.global, stream.labels(self.function.blocks.len() as u32));
        let least_align = if self.convention == Convention::Function { 2 } else { 8 };
        stream.begin(
            self.program.function_section(id),
            self.view.module[id].align.map_or(0, |it| it.log2()).max(least_align),
        );
        stream.define(Symbol::Listed(id.0));
        for (number, block) in (0..).zip(&self.function.blocks) {
            stream.define(labels.nth(number).into());
            for instruction in &block.instructions {
                match (instruction.op, instruction.referent) {
                    (_, Referent::Statement(call)) => self.assembly(instruction, call, stream, session)?,
                    (p_address, _) => self.address(instruction, labels, stream),
                    (p_call, _) => self.put(
                        &Instruction::of(s_swappc_b64, &[RETURN_ADDRESS.into(), instruction.sources()[0]]),
                        labels,
                        stream,
                    ),
                    (p_leave, _) => self.put(&Instruction::of(s_setpc_b64, &[RETURN_ADDRESS.into()]), labels, stream),
                    _ => self.put(instruction, labels, stream),
                }
            }
            self.exit(number, block.exit, labels, stream);
        }
        stream.end_symbol();
        Ok(())
    }

    fn put(&self, instruction: &Instruction, labels: Label, stream: &mut Stream) {
        debug_assert!(crate::validity::is_valid(instruction), "{}", Line(instruction, "symbol"));
        let symbol = match instruction.referent {
            Referent::None | Referent::Statement(_) => None,
            Referent::Global(id) => Some(self.program.code_symbol(id)),
            Referent::Name(name) => Some(stream.named(&self.function.names[name as usize])),
            Referent::Block(block) => Some(labels.nth(block).into()),
        };
        match stream {
            Stream::Object(stream) => encode::encode(instruction, symbol, stream),
            Stream::Assembly(stream) => {
                // The stream alone knows how to spell a symbol.
                let line = format!("\t{}\n", Line(instruction, "\0"));
                let (before, after) = line.split_once('\0').unwrap_or((&line, ""));
                stream.text(before);
                symbol.into_iter().for_each(|symbol| stream.symbol(symbol));
                stream.text(after);
            }
        }
    }

    /// The addends are the distances from the first instruction's end to the two literals.
    fn address(&self, original: &Instruction, labels: Label, stream: &mut Stream) {
        let [Operand::Physical(result), Operand::Symbol(reach)] = original.operands[..] else { return };
        self.put(&Instruction::of(s_getpc_b64, &[result.into()]), labels, stream);
        for (half, op, addend) in [(0, s_add_u32, 4), (1, s_addc_u32, 12)] {
            let (register, reach) = (Registers::nth(result, half).into(), Reach::ALL[reach as usize + half as usize]);
            let sum = Instruction::of(op, &[register, register, Operand::Symbol(reach)]);
            self.put(&Instruction { referent: original.referent, addend, ..sum }, labels, stream);
        }
    }

    fn exit(&self, block: u32, exit: Exit, labels: Label, stream: &mut Stream) {
        let (ops, [first, second]) = match exit {
            Exit::Stop => return,
            Exit::Jump([target]) => return self.jump(None, block, target, labels, stream),
            Exit::OnCondition(targets) => ([s_cbranch_scc1, s_cbranch_scc0], targets),
            Exit::OnLanes(targets) => ([s_cbranch_execnz, s_cbranch_execz], targets),
        };
        let (ops, taken, other) =
            if first == block + 1 { ([ops[1], ops[0]], second, first) } else { (ops, first, second) };
        self.jump(Some(ops), block, taken, labels, stream);
        self.jump(None, block, other, labels, stream);
    }

    /// `condition` is the branch, and its opposite.
    fn jump(&self, condition: Option<[Op; 2]>, from: u32, to: u32, labels: Label, stream: &mut Stream) {
        let referent = Referent::Block(to);
        if to == from + 1 && condition.is_none() {
            return;
        }
        if self.positions[from as usize + 1].abs_diff(self.positions[to as usize]) + EXIT_SIZE <= BRANCH_REACH {
            let branch = Instruction::of(condition.map_or(s_branch, |ops| ops[0]), &[Operand::Symbol(Reach::Whole)]);
            return self.put(&Instruction { referent, ..branch }, labels, stream);
        }
        condition
            .into_iter()
            .for_each(|ops| self.put(&Instruction::of(ops[1], &[Operand::Number(FAR_JUMP_SIZE)]), labels, stream));
        self.address(
            &Instruction { referent, ..Instruction::of(p_address, &[SPARE.into(), Operand::Symbol(Reach::NearLow)]) },
            labels,
            stream,
        );
        self.put(&Instruction::of(s_setpc_b64, &[SPARE.into()]), labels, stream);
    }

    fn assembly(
        &self,
        instruction: &Instruction,
        id: InstructionId,
        stream: &mut Stream,
        session: &mut Session,
    ) -> Result<()> {
        let Some(statement) = statement(self.view, id).filter(|it| !it.text.is_empty()) else { return Ok(()) };
        let (outputs, origin) = (&instruction.operands[..instruction.addend as usize], self.view.function[id].origin);
        let unique = u64::from(id.0) * self.view.module.globals.len() as u64 + u64::from(self.view.function.global.0);
        let text = template::fill(statement, unique, ";", |number, modifier, out| {
            match (outputs.iter().chain(instruction.sources()).nth(number), modifier) {
                (Some(Operand::Physical(registers)), None | Some(b'r')) => out.extend(registers.to_string().bytes()),
                (Some(&Operand::Number(bits)), None | Some(b'c')) => out.extend((bits as i64).to_string().bytes()),
                (Some(&Operand::Number(bits)), Some(b'n')) => {
                    out.extend((bits as i64).wrapping_neg().to_string().bytes())
                }
                _ => bail!("the assembly has no operand {number} that suits its modifier"),
            }
            Ok(())
        });
        session.put(stream, &text.map_err(|error| error.in_instruction(origin))?, 0, Some(origin));
        Ok(())
    }
}
