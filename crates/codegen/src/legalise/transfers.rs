//! Copying, filling and comparing memory, for a target that has no library to call.
//!
//! Short runs become straight code, each load next to its store. The others become loops that count up to the length
//! itself, so that whatever bounds the length bounds the loop.

use lowr_ir::{Align, AttributeKind, Flags, IntPredicate, Intrinsic, Opcode, Type, Value};
use lowr_mc::ByteOrder;

use super::Operation;
use super::memory::{Place, accesses};
use super::rewriter::{List, Rewriter};
use crate::module::Image;

const WIDEST: Align = Align::new(8);
/// The most accesses of the widest size that straight code makes.
const MAX_UNROLLED: u64 = 128;
/// Up to this many units are all loaded before any is stored, which lets the two runs overlap in any way.
const MAX_HELD: u64 = 6;

#[derive(Clone, Copy)]
enum Content {
    Copy(Place),
    Fill(Value),
}

#[derive(Clone, Copy)]
struct Transfer {
    /// With the alignment that both sides have.
    to: Place,
    content: Content,
    length: Value,
}

impl Rewriter<'_> {
    /// The rule for a call that the target declines, which has to be one to `memcpy` or its kin.
    pub fn library_call(&self, operation: Operation) -> Option<Value> {
        let &[callee, first, second, length] = operation.operands else { return None };
        let (ty, types) = (operation.ty(), [first, second, length].map(|argument| self.ty(argument)));
        let (length, are_pointers) = (types[2].is_int().then(|| self.zext(length, Type::I64))?, types[1].is_ptr());
        let transfer = |intrinsic, content| {
            self.intrinsic_as(intrinsic, Type::VOID, &[first, content, length, Value::FALSE]);
            first
        };
        match &*self.module()[callee.as_global().filter(|_| types[0].is_ptr())?].name {
            b"memcmp" | b"bcmp" if are_pointers && ty.is_int() => Some(self.compare_memory(first, second, length, ty)),
            _ if ty != types[0] && ty != Type::VOID => None,
            b"memcpy" if are_pointers => Some(transfer(Intrinsic::Memcpy, second)),
            b"memmove" if are_pointers => Some(transfer(Intrinsic::Memmove, second)),
            b"memset" if types[1].is_int() => Some(transfer(Intrinsic::Memset, self.truncate(second, Type::I8))),
            _ => None,
        }
    }

    pub fn transfer(&self, intrinsic: Intrinsic, operation: Operation) -> Value {
        let [to, second, length, is_volatile] = [0, 1, 2, 3].map(|index| operation.operands[index]);
        let flags = if is_volatile == Value::TRUE { Flags::VOLATILE } else { Flags::empty() };
        if let Some(bytes) = self.constant_source(second, length).filter(|_| flags.is_empty()) {
            let align = self.shared_align(operation, 1, length);
            self.store_bytes(&bytes, Place { address: to, align, flags });
            return to;
        }
        let align = self.shared_align(operation, 2, length);
        let place = |address| Place { address, align, flags };
        let content = if self.ty(second).is_ptr() { Content::Copy(place(second)) } else { Content::Fill(second) };
        let transfer = Transfer { to: place(to), content, length: self.zext(length, Type::I64) };
        match content {
            Content::Copy(from) if intrinsic == Intrinsic::Memmove => self.move_overlapping(transfer, from),
            _ => self.transfer_in_order(transfer, false),
        }
        to
    }

    /// What a copy reads from a small constant, which a verifier can then follow into the destination.
    fn constant_source(&self, from: Value, length: Value) -> Option<Vec<u8>> {
        let ((base, offset), module, mut image) = (self.underlying(from), self.module(), Image::default());
        let global = Some(&module[base.as_global()?]).filter(|it| !it.linkage.is_weak())?;
        let variable = global.as_variable().filter(|it| it.is_constant && !it.externally_initialised)?;
        let value = variable
            .initialiser
            .filter(|_| module.layout(global.value_type).is_some_and(|it| it.size <= MAX_UNROLLED * WIDEST.bytes()))?;
        self.inspect(|view| image.set_constant(view, value)).ok()?;
        Some(image.plain_bytes()?.get(usize::try_from(offset?).ok()?..)?.get(..self.known(length)? as usize)?.into())
    }

    fn store_bytes(&self, bytes: &[u8], to: Place) {
        let order = if self.module().data_layout.big_endian { ByteOrder::Big } else { ByteOrder::Little };
        for (offset, ty) in accesses(0, bytes.len() as u64, to.align) {
            let number = order.read(&bytes[offset as usize..][..ty.bits() as usize / 8]);
            self.store(self.int(ty, number as i64), self.further(to, offset));
        }
    }

    /// The size of the widest accesses that the first `count` operands allow. A length that varies is covered byte by byte.
    fn shared_align(&self, operation: Operation, count: usize, length: Value) -> Align {
        let Some(log) = self.known(length).and_then(u64::checked_ilog2) else { return Align::ONE };
        let (to, widest) = (operation.operands[0], WIDEST.min(Align::new(1 << log.min(WIDEST.log2().into()))));
        let load = self.instruction(Opcode::Load, Type::I64).with_access(lowr_ir::Access::plain(Align::ONE));
        if self.is_legal(Operation::plain(&load, &[to])) {
            return widest;
        }
        let pointers =
            operation.operands[..count].iter().enumerate().filter(|(_, pointer)| self.ty(**pointer).is_ptr());
        // The source goes first, so that the destination's slot is aligned no further than is of use.
        pointers.rev().fold(widest, |wanted, (index, &pointer)| {
            let stated = self.inspect(|view| {
                let site = view.function.call_sites.get(operation.instruction.call_site());
                let site = site.filter(|_| operation.instruction.operands.len > 0)?;
                view.module.attributes.parameter(site.attributes, index).int(AttributeKind::Align)
            });
            wanted.min(stated.map_or(Align::ONE, Align::new).max(self.known_align(pointer, wanted)))
        })
    }

    fn move_overlapping(&self, transfer: Transfer, from: Place) {
        let (to, length) = (transfer.to, self.known(transfer.length));
        let [(to_base, to_offset), (from_base, from_offset)] = [to, from].map(|it| self.underlying(it.address));
        let is_object = |base: Value| {
            base.as_global().is_some_and(|id| self.module()[id].as_variable().is_some())
                || self.inspect(|view| view.defined_by(base, Opcode::Alloca).is_some())
        };
        match (to_offset.zip(from_offset).filter(|_| to_base == from_base), length) {
            (Some((to_offset, from_offset)), _) => self.transfer_in_order(transfer, to_offset > from_offset),
            _ if to_base != from_base && is_object(to_base) && is_object(from_base) => {
                self.transfer_in_order(transfer, false)
            }
            (_, Some(length)) if length <= MAX_HELD * to.align.bytes() => {
                let units = || accesses(0, length, to.align);
                let loaded: List = units().map(|(offset, ty)| self.load(ty, self.further(from, offset))).collect();
                units().zip(loaded).for_each(|((offset, _), unit)| _ = self.store(unit, self.further(to, offset)));
            }
            _ => {
                let is_upwards = self.icmp(IntPredicate::Ugt, to.address, from.address);
                for (condition, backwards) in [(is_upwards, true), (self.not(is_upwards), false)] {
                    self.when(condition, None, || {
                        self.transfer_in_order(transfer, backwards);
                        condition
                    });
                }
            }
        }
    }

    fn transfer_in_order(&self, transfer: Transfer, backwards: bool) {
        let (align, zero) = (transfer.to.align, self.int(Type::I64, 0));
        let unit = Type::int(8 * align.bytes() as u32);
        let content = match transfer.content {
            Content::Fill(byte) => Content::Fill(self.repeated_byte(byte, unit)),
            copy => copy,
        };
        let step = |ty: Type, offset: Value| {
            let at = |place: Place| Place { address: self.add_to_address(place.address, offset), ..place };
            let value = match content {
                Content::Copy(from) => self.load(ty, at(from)),
                Content::Fill(bytes) => self.truncate(bytes, ty),
            };
            self.store(value, at(transfer.to));
        };
        let length = self.known(transfer.length);
        let looped = length.map(|it| if it > MAX_UNROLLED * align.bytes() { it - it % align.bytes() } else { 0 });
        let mut rest = Vec::from_iter(accesses(looped.unwrap_or(0), length.unwrap_or(0), align));
        let straight = |(offset, ty): (u64, Type)| step(ty, self.int(Type::I64, offset as i64));
        if backwards {
            rest.drain(..).rev().for_each(straight);
        }
        let end = looped.map_or(transfer.length, |looped| self.int(Type::I64, looped as i64));
        self.unless_zero(end, None, || {
            let size = self.int(Type::I64, align.bytes() as i64);
            self.repeat([if backwards { end } else { zero }], |[offset]| {
                let next = if backwards { self.sub(offset, size) } else { self.add(offset, size) };
                step(unit, if backwards { next } else { offset });
                ([next], if backwards { self.is_zero(next) } else { self.icmp(IntPredicate::Uge, next, end) })
            })[0]
        });
        rest.into_iter().for_each(straight);
    }

    fn repeated_byte(&self, byte: Value, ty: Type) -> Value {
        const ONES: u64 = u64::MAX / 0xff;
        match self.known(byte) {
            Some(byte) => self.int(ty, (byte * ONES) as i64),
            None if ty == Type::I8 => byte,
            None => self.mul(self.zext(byte, ty), self.int(ty, ONES as i64)),
        }
    }

    fn unless_zero(&self, count: Value, otherwise: Option<Value>, action: impl FnOnce() -> Value) -> Option<Value> {
        let is_any = match self.known(count) {
            Some(0) => Value::FALSE,
            Some(_) => Value::TRUE,
            None => self.is_nonzero(count),
        };
        self.when(is_any, otherwise, action)
    }

    fn compare_memory(&self, left: Value, right: Value, length: Value, ty: Type) -> Value {
        let zero = self.int(Type::I64, 0);
        let difference = self.unless_zero(length, Some(zero), || {
            self.repeat([zero, zero], |[offset, _]| {
                let [left, right] = [left, right].map(|start| {
                    let address = self.add_to_address(start, offset);
                    self.zext(
                        self.load(Type::I8, Place { address, align: Align::ONE, flags: Flags::empty() }),
                        Type::I64,
                    )
                });
                let (next, difference) = (self.add(offset, self.like(offset, 1)), self.sub(left, right));
                let is_done = self.or(self.is_nonzero(difference), self.icmp(IntPredicate::Uge, next, length));
                ([next, difference], is_done)
            })[1]
        });
        self.resize(difference.unwrap_or(zero), ty, super::integers::Extension::Sign)
    }
}
