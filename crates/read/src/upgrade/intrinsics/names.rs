//! The names that intrinsics have today, where nothing else about them has changed.

use lowr_ir::{Intrinsic, Module, Signature, Type, TypeKind};

use super::matches;

/// The start of a name after `llvm.`, and what it is today.
const RENAMED: &[(&str, &str)] = &[
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
    ("bitset.test", "type.test"),
    ("frameescape", "localescape"),
    ("framerecover", "localrecover"),
    ("x86.seh.recoverfp", "eh.recoverfp"),
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.extract.v", "vector.extract.v"),
    ("experimental.vector.extract.nxv", "vector.extract.nxv"),
    ("experimental.vector.insert.", "vector.insert."),
    ("experimental.vector.reverse.", "vector.reverse."),
    ("experimental.vector.interleave2.", "vector.interleave2."),
    ("experimental.vector.deinterleave2.", "vector.deinterleave2."),
    ("experimental.vector.partial.reduce.", "vector.partial.reduce."),
    ("experimental.vector.reduce.v2.", "vector.reduce."),
    ("experimental.vector.reduce.s", "vector.reduce.s"),
    ("experimental.vector.reduce.u", "vector.reduce.u"),
    ("experimental.vector.reduce.a", "vector.reduce.a"),
    ("experimental.vector.reduce.mul.", "vector.reduce.mul."),
    ("experimental.vector.reduce.or.", "vector.reduce.or."),
    ("experimental.vector.reduce.xor.", "vector.reduce.xor."),
    ("experimental.vector.reduce.fmax.", "vector.reduce.fmax."),
    ("experimental.vector.reduce.fmin.", "vector.reduce.fmin."),
    ("aarch64.thread.pointer", "thread.pointer"),
    ("aarch64.rbit", "bitreverse"),
    ("aarch64.neon.rbit", "bitreverse"),
    ("aarch64.neon.frintn", "roundeven"),
    ("aarch64.sve.rev.nxv", "vector.reverse.nxv"),
    ("arm64.neon.rbit", "bitreverse"),
    ("arm64.neon.frintn", "roundeven"),
    ("arm64.", "aarch64."),
    ("arm.thread.pointer", "thread.pointer"),
    ("arm.rbit", "bitreverse"),
    ("arm.neon.vcnt.", "ctpop."),
    ("arm.neon.vqadds.", "sadd.sat."),
    ("arm.neon.vqaddu.", "uadd.sat."),
    ("arm.neon.vqsubs.", "ssub.sat."),
    ("arm.neon.vqsubu.", "usub.sat."),
    ("arm.neon.vrinta.", "round."),
    ("arm.neon.vrintm.", "floor."),
    ("arm.neon.vrintn.", "roundeven."),
    ("arm.neon.vrintp.", "ceil."),
    ("arm.neon.vrintx.", "rint."),
    ("arm.neon.vrintz.", "trunc."),
    ("amdgcn.alignbit", "fshr"),
    ("amdgcn.ldexp", "ldexp"),
    ("AMDGPU.ldexp", "ldexp"),
    ("AMDGPU.rsq.clamped", "amdgcn.rsq.clamp"),
    ("AMDGPU.rsq", "amdgcn.rsq"),
    ("AMDGPU.rcp", "amdgcn.rcp"),
    ("AMDGPU.class", "amdgcn.class"),
    ("AMDGPU.div.", "amdgcn.div."),
    ("AMDGPU.trig.preop", "amdgcn.trig.preop"),
    ("AMDGPU.barrier.local", "amdgcn.s.barrier"),
];

pub fn renamed(name: &[u8]) -> Option<Vec<u8>> {
    let name = name.strip_prefix(b"llvm.")?;
    RENAMED
        .iter()
        .find_map(|(old, new)| name.strip_prefix(old.as_bytes()).map(|rest| [b"llvm.", new.as_bytes(), rest].concat()))
}

/// The name with a suffix for each overloaded type, unless one is an aggregate.
pub fn full_name(module: &Module, intrinsic: Intrinsic, ty: Type) -> Option<Vec<u8>> {
    with_suffixes(intrinsic.name(), &intrinsic.overloads(&module.types, ty)?).map(String::into_bytes)
}

pub fn with_suffixes(stem: &str, overloads: &[Type]) -> Option<String> {
    overloads.iter().try_fold(stem.to_owned(), |name, &overload| Some(format!("{name}.{}", suffix(overload)?)))
}

/// Today's name for an intrinsic that is not one of [`Intrinsic`], if it has another.
pub fn of_target(name: &[u8], signature: &Signature) -> Option<Vec<u8>> {
    if matches("llvm.amdgcn.{readlane,readfirstlane,writelane,permlane16,permlanex16,permlane64,mul.i24,mul.u24}", name)
    {
        return Some([name, b".i32"].concat());
    }
    let renamed = renamed(name);
    let pointers = signature.parameters.iter().chain([&signature.result]).filter(|ty| ty.scalar().is_ptr()).count();
    (pointers != 0).then(|| without_pointees(renamed.as_deref().unwrap_or(name))).flatten().or(renamed)
}

/// A suffix such as `p1i32` named what its pointer pointed to. A struct's name may have dots, and ends the name.
fn without_pointees(name: &[u8]) -> Option<Vec<u8>> {
    let mut parts = Vec::new();
    for part in name.split(|&byte| byte == b'.') {
        let digits = part.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
        let is_pointer = part.starts_with(b"p") && digits != 0;
        parts.push(if is_pointer { &part[..1 + digits] } else { part });
        if is_pointer && part.contains(&b'_') {
            break;
        }
    }
    Some(parts.join(&b'.')).filter(|shorter| shorter != name)
}

fn suffix(ty: Type) -> Option<String> {
    Some(match ty.kind() {
        TypeKind::Vector => {
            format!("{}v{}{}", if ty.is_scalable() { "nx" } else { "" }, ty.lanes(), suffix(ty.scalar())?)
        }
        TypeKind::Int => format!("i{}", ty.bits()),
        TypeKind::Ptr => format!("p{}", ty.address_space()),
        TypeKind::BFloat => "bf16".to_owned(),
        TypeKind::PpcFp128 => "ppcf128".to_owned(),
        _ if ty.is_float() => format!("f{}", ty.bits()),
        _ => return None,
    })
}
