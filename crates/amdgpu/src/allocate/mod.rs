//! Gives virtual registers real ones.
//!
//! Copies join virtual registers into *groups*, in which each has its place. Each group then takes the lowest
//! registers that are free wherever its units live. One that finds none moves to a slower bank, and all is done again.
//! The scalars come first, since those that are spilled take up vector registers.

mod assign;
mod groups;
mod liveness;
mod occupancy;
mod spill;

use lowr_ir::{Result, ensure};

use self::assign::Assigner;
use self::groups::Groups;
use crate::attributes::Convention;
use crate::generator::Profile;
use crate::machine::{Function, Operand};
use crate::registers::{
    Bank, FRAME, LANE_COUNT, RETURN_ADDRESS, Registers, SCALAR_COUNT, SPARE, STACK, Set, VECTOR_COUNT,
};

const TOO_MANY_SCALARS: &str = "the function keeps more scalars than its registers have room for: 64 in each";

#[derive(Default)]
pub struct Allocation {
    /// Of the three real banks.
    pub used: [Set; 3],
    pub lane_count: u32,
    pub stack_count: u32,
    /// The scalars that the function must give back as it found them.
    pub saved_scalars: Set,
    /// The vector registers whose lanes hold the spilled scalars, and then the saved ones.
    pub lane_registers: Vec<u32>,
}

pub fn run(function: &mut Function, profile: &Profile) -> Result<Allocation> {
    let has_accumulators = function.units.iter().any(|unit| unit.bank == Bank::Accumulator);
    let total = profile.limits.registers;
    let vector_count = if has_accumulators && total <= VECTOR_COUNT { total / 2 } else { total.min(VECTOR_COUNT) };
    let (vectors, accumulators) = (Set::of(0..vector_count), Set::of(0..total - vector_count));
    let reserved =
        [RETURN_ADDRESS, STACK, FRAME, SPARE].into_iter().fold(Set::default(), |all, it| all | Set::of(it.numbers()));
    let (scalars, is_function) = (Set::of(0..SCALAR_COUNT) & !reserved, profile.convention == Convention::Function);
    loop {
        let groups = Groups::new(function, liveness::find(function));
        let mut assigner = Assigner::new(function, &groups, is_function);
        let (used_scalars, failed) = assigner.run(Bank::Scalar, scalars);
        if !failed.is_empty() {
            spill::demote(function, &groups, &failed, Bank::Lane)?;
            continue;
        }
        let saved_scalars = if is_function { saved_scalars(used_scalars, profile) } else { Set::default() };
        let lane_count = assigner.run_unbounded(Bank::Lane);
        let needed = (lane_count + saved_scalars.iter().count() as u32).div_ceil(LANE_COUNT) as usize;
        let suitable = if profile.makes_calls { vectors & Set::preserved(Bank::Vector) } else { vectors };
        let leaves_a_vector_register = needed == 0 || needed < vectors.iter().count();
        ensure!(needed <= suitable.iter().count() && leaves_a_vector_register, "{TOO_MANY_SCALARS}");
        let withheld = Vec::from_iter(suitable.iter().skip(suitable.iter().count() - needed));
        let (used_vectors, failed) =
            assigner.run(Bank::Vector, withheld.iter().fold(vectors, |all, &it| all & !Set::of(it..it + 1)));
        if !failed.is_empty() {
            spill::demote(
                function,
                &groups,
                &failed,
                if total > vector_count { Bank::Accumulator } else { Bank::Stack },
            )?;
            continue;
        }
        let (used_accumulators, failed) = assigner.run(Bank::Accumulator, accumulators);
        if !failed.is_empty() {
            spill::demote(function, &groups, &failed, Bank::Stack)?;
            continue;
        }
        let lane_registers = Vec::from_iter((suitable & !used_vectors).iter().take(needed));
        ensure!(lane_registers.len() == needed, "{TOO_MANY_SCALARS}");
        let (stack_count, numbers) = (assigner.run_unbounded(Bank::Stack), assigner.numbers);
        crate::frame::check_size(4 * u64::from(stack_count))?;
        for operand in
            function.blocks.iter_mut().flat_map(|block| &mut block.instructions).flat_map(|it| &mut it.operands)
        {
            if let Operand::Virtual(units) = *operand {
                let (first, bank) =
                    (numbers[groups.leader(units.first) as usize], function.units[units.first as usize].bank);
                *operand = Registers { bank, first, count: units.count }.into();
            }
        }
        return Ok(Allocation {
            used: [used_scalars, used_vectors, used_accumulators],
            lane_count,
            stack_count,
            saved_scalars,
            lane_registers,
        });
    }
}

fn saved_scalars(used: Set, profile: &Profile) -> Set {
    let changed = [(profile.makes_calls, RETURN_ADDRESS), (profile.moves_stack, FRAME)].into_iter().filter(|it| it.0);
    changed.fold(used & Set::preserved(Bank::Scalar), |all, it| all | Set::of(it.1.numbers()))
}
