//! The calls to a profiler that `-pg` and `-finstrument-functions-after-inlining` leave to the code generator.

use lowr_ir::{AttributeKind, AttributeSet, Block, ConstantKind, Flags, InstructionId, Intrinsic, Result, Type, bail};

use super::exit_of;
use crate::body::Body;

const ON_ENTRY: &str = "instrument-function-entry-inlined";
const ON_EXIT: &str = "instrument-function-exit-inlined";
/// With whether each takes the addresses of the function and of its caller.
const ROUTINES: [(&str, bool); 6] = [
    ("mcount", false),
    ("_mcount", false),
    ("__mcount", false),
    ("__cyg_profile_func_enter_bare", false),
    ("__cyg_profile_func_enter", true),
    ("__cyg_profile_func_exit", true),
];

#[inline]
pub(super) fn is_wanted(attributes: &AttributeSet) -> bool {
    (attributes.string(ON_ENTRY).is_some() || attributes.string(ON_EXIT).is_some())
        && !attributes.has(AttributeKind::Naked)
}

pub(super) fn add(body: &mut Body) -> Result<()> {
    let attributes = body.module.function_attributes(body.function.global);
    if let Some(name) = attributes.string(ON_ENTRY) {
        call_before(body, InstructionId(body.function.range(Block(0)).start), name)?;
    }
    if let Some(name) = attributes.string(ON_EXIT) {
        let exits =
            Vec::from_iter(body.function.block_ids().filter_map(|block| exit_of(body, block, Flags::MUST_TAIL)));
        exits.into_iter().try_for_each(|exit| call_before(body, exit, name))?;
    }
    Ok(())
}

fn call_before(body: &mut Body, place: InstructionId, name: &[u8]) -> Result<()> {
    // A leading 1 asks for the name just as it is.
    let name = name.strip_prefix(&[1]).unwrap_or(name);
    let Some((routine, takes_addresses)) = ROUTINES.into_iter().find(|routine| routine.0.as_bytes() == name) else {
        bail!("the profiling routine '{}' is not supported", name.escape_ascii());
    };
    body.go_before(place);
    let mut arguments = Vec::new();
    if takes_addresses {
        let depth = body.int(Type::I32, 0);
        arguments.extend([body.function.global.into(), body.intrinsic(Intrinsic::Returnaddress, Type::PTR, &[depth])]);
    }
    body.call(ConstantKind::Runtime(routine), Type::VOID, &arguments);
    Ok(())
}
