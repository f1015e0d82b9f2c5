//! Calls, the form in which values cross them, and the stack pointer.

use lowr_ir::{AttributeKind, AttributeSet, Call, ConstantKind, Error, InstructionId, Result, Type, bail, ensure};
use smallvec::smallvec;

use super::address::Place;
use super::build::dwords_of;
use super::entry::WORD;
use super::memory::Manner;
use super::values::{pair, size_of, take};
use super::{Dword, Dwords, Selector};
use crate::abi::{Assigner, MOST_RESULT_DWORDS, Spot};
use crate::attributes::{Convention, Input, Inputs};
use crate::frame;
use crate::instructions::Op;
use crate::legality::lane_bits;
use crate::machine::{Instruction, Role};
use crate::registers::{Bank, Registers, STACK, vectors};

pub const STACK_POINTER: Dword = Dword::Fixed(STACK.first as u8);

/// Each of its lanes takes a whole dword.
fn is_spread(ty: Type) -> bool {
    ty.is_vector() && lane_bits(ty) == 8
}

fn passed_size(leaf: Type) -> usize {
    match leaf {
        Type::I1 => 1,
        _ if is_spread(leaf) => leaf.lanes() as usize,
        _ => size_of(leaf),
    }
}

impl Selector<'_> {
    pub(super) fn passed_size(&self, ty: Type) -> usize {
        self.leaves(ty).into_iter().map(passed_size).sum()
    }

    pub(super) fn passed(&mut self, ty: Type, dwords: &[Dword], attributes: &[&AttributeSet]) -> Dwords {
        let has = |kind| attributes.iter().any(|set| set.has(kind));
        let (is_signed, is_unsigned) = (has(AttributeKind::SignExt), has(AttributeKind::ZeroExt));
        self.map_leaves(ty, dwords, |s, leaf, rest| match take(rest, size_of(leaf)) {
            own if is_spread(leaf) => s.lanes(own, leaf).concat().into(),
            own if leaf == Type::I1 || (is_signed || is_unsigned) && own.len() == 1 => {
                s.resized(own, leaf, Type::I32, is_signed)
            }
            own => own.into(),
        })
    }

    /// The reverse of [`Self::passed`].
    pub(super) fn received(&mut self, ty: Type, dwords: &[Dword]) -> Dwords {
        self.map_leaves(ty, dwords, |s, leaf, rest| match take(rest, passed_size(leaf)) {
            own if is_spread(leaf) => s.pack(leaf, &Vec::from_iter(own.chunks(1).map(Dwords::from))),
            own if leaf == Type::I1 => s.resized(own, Type::I32, leaf, false),
            own => own.into(),
        })
    }

    /// The size and the alignment of what a `byval` argument points to.
    pub(super) fn copied_layout(&self, attributes: &[&AttributeSet]) -> Result<Option<(u32, u32)>> {
        let Some(ty) = attributes.iter().find_map(|set| set.ty(AttributeKind::ByVal)) else { return Ok(None) };
        let layout = self.view.module.sized(ty)?;
        let align = attributes.iter().find_map(|set| set.int(AttributeKind::Align)).unwrap_or(layout.align.bytes());
        Ok(Some((frame::check_size(layout.size)?, frame::check_size(align)?)))
    }

    pub(super) fn inputs_for(&self, call: Call) -> Inputs {
        let attributes = &self.view.module.attributes;
        let [site, callee] =
            [call.site.attributes, self.view.callee_attributes(call)].map(|it| attributes.function(it));
        Inputs::allowed_by(&[site, callee, self.view.attributes()])
    }

    pub(super) fn hidden_arguments(&mut self) -> Result<Dwords> {
        let start = self.input(Input::Arguments)?;
        self.has_hidden_arguments = true;
        Ok(self.sum(&start, &pair(self.profile.hidden_offset.into())))
    }

    pub(super) fn input(&self, input: Input) -> Result<Dwords> {
        Some(self.inputs[input as usize].clone())
            .filter(|it| !it.is_empty())
            .ok_or_else(|| Error::new("a shader is not given this"))
    }

    pub(super) fn call(&mut self, id: InstructionId, instruction: &lowr_ir::Instruction) -> Result<Dwords> {
        let (call, module) = (self.view.call(instruction), self.view.module);
        if let Some(assembly) = lowr_codegen::assembly::of(self.view, call.callee) {
            return self.assembly(id, assembly);
        }
        if let Some(ConstantKind::Runtime(name)) = self.view.constant(call.callee).map(|it| it.0.kind) {
            bail!("this needs `{name}`, and a GPU has no such library");
        }
        call.callee.as_global().map_or(Ok(()), |id| lowr_codegen::select::check_callee(module, id, self.goal))?;
        ensure!(Convention::of(call.site.convention)? == Convention::Function, "a kernel or a shader cannot be called");
        ensure!(!module.types.signature(call.site.signature).variadic, "a variadic call is not supported on a GPU");
        ensure!(!instruction.flags.contains(lowr_ir::Flags::MUST_TAIL), "`musttail` is not supported on a GPU");

        let (ty, mut assigner, mut passed) = (instruction.ty, Assigner::new(Convention::Function), Vec::new());
        let result_size = self.passed_size(ty);
        let result_slot = if result_size > MOST_RESULT_DWORDS { Some(self.new_slot(module.sized(ty)?)?) } else { None };
        let result_place = result_slot.map(|offset| Place::private(self.frame_address(offset, WORD)));
        let mut pass = |s: &mut Self, spot, dword| match spot {
            Spot::Register(registers) => passed.push((registers, smallvec![dword])),
            Spot::Stack(offset) => {
                s.store_bytes(&[dword], 4, &Place::private(STACK_POINTER).further(offset.into()), Manner::plain(WORD))
            }
        };
        result_place.iter().for_each(|place| pass(self, assigner.next(false), place.base[0]));
        for (index, &argument) in call.arguments.iter().enumerate() {
            let attributes = [call.site.attributes, self.view.callee_attributes(call)]
                .map(|it| module.attributes.parameter(it, index));
            let (value, is_scalar) = (self.value(argument), attributes.iter().any(|set| set.has(AttributeKind::InReg)));
            match self.copied_layout(&attributes)? {
                Some(_) if value.len() != 1 => bail!("a `byval` argument must point to the stack"),
                Some((size, align)) => {
                    let place = Place::private(STACK_POINTER).further(assigner.on_stack(size, align).into());
                    self.copy_private(&place, value[0], size.into());
                }
                None => self
                    .passed(self.view.type_of(argument), &value, &attributes)
                    .into_iter()
                    .for_each(|it| pass(self, assigner.next(is_scalar), it)),
            }
        }
        self.machine.outgoing_size = self.machine.outgoing_size.max(frame::check_size(assigner.stack_size.into())?);
        for input in self.inputs_for(call).iter().filter(|_| self.profile.convention != Convention::Shader) {
            if passed.iter().all(|it| it.0 != input.registers()) {
                passed.push((
                    input.registers(),
                    if input == Input::Arguments { self.hidden_arguments() } else { self.input(input) }?,
                ));
            }
        }
        let (callee, count) = (self.value(call.callee), if result_place.is_some() { 0 } else { result_size as u32 });
        let results = self.with_uniform(&callee, self.flow.is_divergent(call.callee, self.node), |s, callee| {
            s.jump_to(callee, &passed, count)
        });
        Ok(match result_place {
            Some(place) => self.load_value(ty, &place, Manner::plain(WORD)),
            None => self.received(ty, &results),
        })
    }

    fn jump_to(&mut self, callee: &[Dword], passed: &[(Registers, Dwords)], result_count: u32) -> Dwords {
        let mut call = Instruction::of(Op::p_call, &[self.registers(Bank::Scalar, callee)]);
        for (registers, value) in passed {
            call.operands.push(self.copy(registers.bank, value, Role::Fixed(registers.first as u8)).into());
        }
        let index = self.machine.blocks.last().map_or(0, |block| block.instructions.len());
        self.emit(call);
        // Keeping a result across the call would cost more than making it again.
        self.buffers.known.clear();
        (0..result_count).flat_map(|number| self.arriving(index, vectors(number, 1))).collect()
    }

    pub(super) fn stack_pointer(&mut self) -> Dwords {
        let saved = self.new_register(Bank::Scalar, 1, Role::Value);
        self.emit(Instruction::copy(saved, STACK).pinned());
        dwords_of(saved)
    }

    pub(super) fn move_stack(&mut self, to: Dword) {
        let to = self.registers(Bank::Scalar, &[to]);
        self.emit(Instruction::copy(STACK, to).pinned());
        self.buffers.known.clear();
    }

    /// The lanes share one stack pointer, so it moves once for each size that they ask for.
    pub(super) fn grow_stack(&mut self, alloca: &lowr_ir::Instruction) -> Result<Dwords> {
        let (count, each) =
            (self.view.operands(alloca)[0], frame::check_size(self.view.module.sized(alloca.element())?.size)?);
        let (is_divergent, value) = (self.flow.is_divergent(count, self.node), self.value(count));
        let count = self.resized(&value, self.view.type_of(count), Type::I32, false);
        self.machine.has_dynamic_stack = true;
        let address = self.with_uniform(&count, is_divergent, |s, count| {
            let (top, size) = (s.stack_pointer()[0], s.multiply(count[0], Dword::Number(each)));
            let start = if alloca.alloca_align() > frame::ALIGN { s.aligned(top, alloca.alloca_align()) } else { top };
            let end = s.add(start, size);
            let end = s.aligned(end, frame::ALIGN);
            s.move_stack(end);
            smallvec![start]
        });
        Ok(if lane_bits(alloca.ty) == 32 {
            address
        } else {
            self.in_aperture(address[0], crate::attributes::address_space::PRIVATE)
        })
    }
}
