//! The `llvm.amdgcn.*` intrinsics: what each stands for.

use lowr_ir::{Module, Result, TargetIntrinsic, Type, bail, ensure};

use crate::attributes::Input;
use crate::instructions::Op::{self, *};
use crate::instructions::{Kind, Traits};

/// Whether a result is the same in all lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// It is, if the operands are.
    Inherited,
    Uniform,
    Divergent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// The arguments are the instruction's sources.
    Plain(Op),
    /// Likewise, with the instruction for halves, for floats or for doubles.
    ByType([Option<Op>; 3]),
    /// Likewise, but the result depends on the lane.
    AcrossLanes(Op),
    /// The last argument says whether to saturate.
    Dot(Op),
    Matrix(Op),
    /// From floats of eight bits, and to them. The last argument chooses a part of a dword.
    Unpack(Op),
    Pack(Op),
    Input(Input),
    HiddenArguments,
    WaveSize,
    SharedSize,
    Relocated,
    ReadLane,
    ReadFirstLane,
    WriteLane,
    Ballot,
    InverseBallot,
    CompareLanes,
    MoveDpp,
    UpdateDpp,
    Swizzle,
    DivScale,
    DivFmas,
    IsIn(u32),
    CastNotNull,
    MakeBuffer,
    /// Whether it has an index as well as an offset.
    BufferLoad(bool),
    BufferStore(bool),
    /// With the instructions for 32 and for 64 bits.
    BufferAtomic(bool, [Op; 2]),
    ScalarBufferLoad,
    /// The second argument goes in `m0`.
    Message(Op),
    /// Only keeps instructions from moving across it.
    Boundary,
}

impl Action {
    pub fn spread(self) -> Spread {
        use Action::*;
        match self {
            Input(input) if input >= crate::attributes::Input::ItemX => Spread::Divergent,
            AcrossLanes(_) | Matrix(_) | WriteLane | InverseBallot | MoveDpp | UpdateDpp | Swizzle
            | BufferAtomic(..) => Spread::Divergent,
            ReadLane | ReadFirstLane | Ballot | CompareLanes => Spread::Uniform,
            _ => Spread::Inherited,
        }
    }

    fn argument_count(self) -> usize {
        use Action::*;
        match self {
            Plain(op) | AcrossLanes(op) | ByType([_, Some(op), _] | [.., Some(op)]) => op.row().sources().len(),
            Input(_) | HiddenArguments | WaveSize | SharedSize | Boundary | ByType(_) => 0,
            Relocated | ReadFirstLane | Ballot | InverseBallot | IsIn(_) | CastNotNull => 1,
            Unpack(_) | Message(_) | ReadLane | Swizzle => 2,
            WriteLane | CompareLanes | DivScale | ScalarBufferLoad => 3,
            Dot(_) | Pack(_) | DivFmas | MakeBuffer => 4,
            MoveDpp => 5,
            Matrix(_) | UpdateDpp => 6,
            BufferLoad(has_index) => 4 + usize::from(has_index),
            BufferStore(has_index) => 5 + usize::from(has_index),
            BufferAtomic(has_index, [op, _]) => 5 + usize::from(has_index) + usize::from(op == atomic_cmpswap),
        }
    }
}

const fn by_type(half: Op, float: Op, double: Op) -> Action {
    Action::ByType([Some(half), Some(float), Some(double)])
}

const fn up_to_float(half: Op, float: Op) -> Action {
    Action::ByType([Some(half), Some(float), None])
}

#[rustfmt::skip]
const NAMED: &[(&str, Action)] = {
    use Action::{AcrossLanes, Dot, Pack, Plain, Unpack};
    &[
        ("kernarg.segment.ptr", Action::Input(Input::Arguments)), ("implicitarg.ptr", Action::HiddenArguments),
        ("dispatch.ptr", Action::Input(Input::Dispatch)), ("dispatch.id", Action::Input(Input::DispatchId)),
        ("queue.ptr", Action::Input(Input::Queue)), ("workgroup.id.x", Action::Input(Input::GroupX)),
        ("workgroup.id.y", Action::Input(Input::GroupY)), ("workgroup.id.z", Action::Input(Input::GroupZ)),
        ("workitem.id.x", Action::Input(Input::ItemX)), ("workitem.id.y", Action::Input(Input::ItemY)),
        ("workitem.id.z", Action::Input(Input::ItemZ)), ("wavefrontsize", Action::WaveSize),
        ("groupstaticsize", Action::SharedSize), ("reloc.constant", Action::Relocated),
        ("is.shared", Action::IsIn(3)), ("is.private", Action::IsIn(5)), ("addrspacecast.nonnull", Action::CastNotNull),
        ("make.buffer.rsrc", Action::MakeBuffer), ("s.buffer.load", Action::ScalarBufferLoad),

        ("readlane", Action::ReadLane), ("readfirstlane", Action::ReadFirstLane), ("writelane", Action::WriteLane),
        ("ballot", Action::Ballot), ("inverse.ballot", Action::InverseBallot), ("icmp", Action::CompareLanes),
        ("fcmp", Action::CompareLanes), ("mov.dpp", Action::MoveDpp), ("update.dpp", Action::UpdateDpp),
        ("ds.swizzle", Action::Swizzle), ("ds.permute", AcrossLanes(ds_permute_b32)),
        ("ds.bpermute", AcrossLanes(ds_bpermute_b32)), ("mbcnt.lo", AcrossLanes(v_mbcnt_lo_u32_b32)),
        ("mbcnt.hi", AcrossLanes(v_mbcnt_hi_u32_b32)),

        ("wave.barrier", Action::Boundary), ("sched.barrier", Action::Boundary), ("iglp.opt", Action::Boundary),
        ("sched.group.barrier", Action::Boundary), ("s.barrier", Plain(s_barrier)), ("endpgm", Plain(s_endpgm)),
        ("s.waitcnt", Plain(s_waitcnt)), ("s.nop", Plain(s_nop)), ("s.sleep", Plain(s_sleep)),
        ("s.setprio", Plain(s_setprio)), ("s.sethalt", Plain(s_sethalt)), ("s.getreg", Plain(s_getreg_b32)),
        ("s.setreg", Plain(s_setreg_b32)), ("s.getpc", Plain(s_getpc_b64)), ("s.memtime", Plain(s_memtime)),
        ("s.memrealtime", Plain(s_memrealtime)), ("s.dcache.inv", Plain(s_dcache_inv)),
        ("s.dcache.wb", Plain(s_dcache_wb)), ("s.dcache.inv.vol", Plain(s_dcache_inv_vol)),
        ("s.dcache.wb.vol", Plain(s_dcache_wb_vol)), ("s.incperflevel", Plain(s_incperflevel)),
        ("s.decperflevel", Plain(s_decperflevel)), ("s.sendmsg", Action::Message(s_sendmsg)),
        ("s.sendmsghalt", Action::Message(s_sendmsghalt)),

        ("rcp", by_type(v_rcp_f16, v_rcp_f32, v_rcp_f64)), ("rsq", by_type(v_rsq_f16, v_rsq_f32, v_rsq_f64)),
        ("sqrt", by_type(v_sqrt_f16, v_sqrt_f32, v_sqrt_f64)), ("fract", by_type(v_fract_f16, v_fract_f32, v_fract_f64)),
        ("frexp.mant", by_type(v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64)),
        ("frexp.exp", by_type(v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64)),
        ("class", by_type(v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64)),
        ("div.fixup", by_type(v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64)), ("div.scale", Action::DivScale),
        ("div.fmas", Action::DivFmas), ("sin", up_to_float(v_sin_f16, v_sin_f32)), ("cos", up_to_float(v_cos_f16, v_cos_f32)),
        ("log", up_to_float(v_log_f16, v_log_f32)), ("exp2", up_to_float(v_exp_f16, v_exp_f32)),
        ("fmed3", up_to_float(v_med3_f16, v_med3_f32)), ("trig.preop", Plain(v_trig_preop_f64)),
        ("fmul.legacy", Plain(v_mul_legacy_f32)), ("cubeid", Plain(v_cubeid_f32)), ("cubema", Plain(v_cubema_f32)),
        ("cubesc", Plain(v_cubesc_f32)), ("cubetc", Plain(v_cubetc_f32)),

        ("ubfe", Plain(v_bfe_u32)), ("sbfe", Plain(v_bfe_i32)), ("sffbh", Plain(v_ffbh_i32)), ("perm", Plain(v_perm_b32)),
        ("alignbyte", Plain(v_alignbyte_b32)), ("lerp", Plain(v_lerp_u8)), ("mul.i24", Plain(v_mul_i32_i24)),
        ("mul.u24", Plain(v_mul_u32_u24)), ("mulhi.i24", Plain(v_mul_hi_i32_i24)), ("mulhi.u24", Plain(v_mul_hi_u32_u24)),
        ("sad.u8", Plain(v_sad_u8)), ("sad.hi.u8", Plain(v_sad_hi_u8)), ("sad.u16", Plain(v_sad_u16)),
        ("msad.u8", Plain(v_msad_u8)), ("qsad.pk.u16.u8", Plain(v_qsad_pk_u16_u8)),
        ("mqsad.pk.u16.u8", Plain(v_mqsad_pk_u16_u8)), ("mqsad.u32.u8", Plain(v_mqsad_u32_u8)),
        ("fdot2", Dot(v_dot2_f32_f16)), ("sdot2", Dot(v_dot2_i32_i16)), ("udot2", Dot(v_dot2_u32_u16)),
        ("sdot4", Dot(v_dot4_i32_i8)), ("udot4", Dot(v_dot4_u32_u8)), ("sdot8", Dot(v_dot8_i32_i4)),
        ("udot8", Dot(v_dot8_u32_u4)),

        ("cvt.pkrtz", Plain(v_cvt_pkrtz_f16_f32)), ("cvt.pknorm.i16", Plain(v_cvt_pknorm_i16_f32)),
        ("cvt.pknorm.u16", Plain(v_cvt_pknorm_u16_f32)), ("cvt.pk.i16", Plain(v_cvt_pk_i16_i32)),
        ("cvt.pk.u16", Plain(v_cvt_pk_u16_u32)), ("cvt.pk.u8.f32", Plain(v_cvt_pk_u8_f32)),
        ("cvt.off.f32.i4", Plain(v_cvt_off_f32_i4)), ("cvt.f32.fp8", Unpack(v_cvt_f32_fp8)),
        ("cvt.f32.bf8", Unpack(v_cvt_f32_bf8)), ("cvt.pk.f32.fp8", Unpack(v_cvt_pk_f32_fp8)),
        ("cvt.pk.f32.bf8", Unpack(v_cvt_pk_f32_bf8)), ("cvt.pk.fp8.f32", Pack(v_cvt_pk_fp8_f32)),
        ("cvt.pk.bf8.f32", Pack(v_cvt_pk_bf8_f32)),
    ]
};

#[rustfmt::skip]
const BUFFER_ATOMICS: [(&str, [Op; 2]); 16] = [
    ("swap", [atomic_swap, atomic_swap_x2]), ("cmpswap", [atomic_cmpswap, atomic_cmpswap_x2]),
    ("add", [atomic_add, atomic_add_x2]), ("sub", [atomic_sub, atomic_sub_x2]), ("and", [atomic_and, atomic_and_x2]),
    ("or", [atomic_or, atomic_or_x2]), ("xor", [atomic_xor, atomic_xor_x2]), ("inc", [atomic_inc, atomic_inc_x2]),
    ("dec", [atomic_dec, atomic_dec_x2]), ("smin", [atomic_smin, atomic_smin_x2]), ("umin", [atomic_umin, atomic_umin_x2]),
    ("smax", [atomic_smax, atomic_smax_x2]), ("umax", [atomic_umax, atomic_umax_x2]),
    ("fadd", [atomic_add_f32, atomic_add_f64]), ("fmin", [atomic_min_f64; 2]), ("fmax", [atomic_max_f64; 2]),
];

/// The codes after those of [`NAMED`]: each way to use a buffer, without and with an index, and then each instruction.
const FIRST_BUFFER: usize = NAMED.len();
const FIRST_MATRIX: usize = FIRST_BUFFER + 2 * (2 + BUFFER_ATOMICS.len());

/// The address of a kernel's arguments.
pub const ARGUMENTS: TargetIntrinsic = TargetIntrinsic { code: 0, has_side_effects: false };

pub fn action(intrinsic: TargetIntrinsic) -> Action {
    match usize::from(intrinsic.code) {
        code @ ..FIRST_BUFFER => NAMED[code].1,
        code @ FIRST_MATRIX.. => Action::Matrix(Op::ALL[code - FIRST_MATRIX]),
        code => match ((code - FIRST_BUFFER) / 2, (code - FIRST_BUFFER) % 2 == 1) {
            (0, has_index) => Action::BufferLoad(has_index),
            (1, has_index) => Action::BufferStore(has_index),
            (index, has_index) => Action::BufferAtomic(has_index, BUFFER_ATOMICS[index - 2].1),
        },
    }
}

/// `None` for one that lowr lacks, which is an error only where it is called.
pub fn find(module: &Module, name: &[u8], ty: Type) -> Result<Option<TargetIntrinsic>> {
    let name = String::from_utf8_lossy(name);
    let named = || NAMED.iter().position(|row| is_named(&name, row.0));
    let Some(code) = named().or_else(|| buffer_code(&name)).or_else(|| matrix_code(&name)) else { return Ok(None) };
    let mut intrinsic = TargetIntrinsic { code: code as u16, has_side_effects: false };
    let (action, signature) = (action(intrinsic), module.types.signature(ty));
    ensure!(
        action == Action::Boundary || signature.parameters.len() == action.argument_count(),
        "the intrinsic has the wrong type"
    );
    if let Action::Plain(op) = action
        && op.row().results().first().is_some_and(|&it| it != Kind::Mask) == (signature.result == Type::VOID)
    {
        bail!("the intrinsic has the wrong type");
    }
    // Those that involve other lanes must stay among the same ones, so nothing may move them either.
    intrinsic.has_side_effects = match action {
        Action::Plain(op) => op.has(Traits::EFFECTS),
        Action::BufferLoad(_) | Action::BufferStore(_) | Action::Boundary | Action::Message(_) => true,
        Action::Input(_) => false,
        _ => action.spread() != Spread::Inherited,
    };
    Ok(Some(intrinsic))
}

/// Whether only the names of types follow the stem.
fn is_named(name: &str, stem: &str) -> bool {
    let is_type = |part: &str| {
        let digits = part.trim_start_matches("bf").trim_start_matches(['i', 'f', 'p', 'v']);
        digits.len() < part.len() && digits.starts_with(|it: char| it.is_ascii_digit())
    };
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(|it| it.split('.').all(is_type)))
}

fn buffer_code(name: &str) -> Option<usize> {
    let (mode, rest) = name.split_once('.').filter(|(mode, _)| matches!(*mode, "raw" | "struct"))?;
    let rest = rest.strip_prefix("ptr.").unwrap_or(rest).strip_prefix("buffer.")?;
    let index = match rest.strip_prefix("atomic.") {
        Some(operation) => 2 + BUFFER_ATOMICS.iter().position(|row| is_named(operation, row.0))?,
        None => ["load", "store"].iter().position(|stem| is_named(rest, stem))?,
    };
    Some(FIRST_BUFFER + 2 * index + usize::from(mode == "struct"))
}

/// The mnemonic has the same parts, and also the number of blocks if there are several.
fn matrix_code(name: &str) -> Option<usize> {
    let mut parts = name.splitn(3, '.');
    let (family, sum, rest) =
        (parts.next().filter(|it| matches!(*it, "mfma" | "smfmac"))?, parts.next()?, parts.next()?);
    let (rest, is_recent) = rest.strip_suffix(".1k").map_or((rest, false), |rest| (rest, true));
    let (shape, element) = rest.split_at(rest.find(['.', 'f', 'b', 'i'])?);
    // The first `bf16` instructions, without `1k`, are gone.
    let element = Some(element.trim_start_matches('.').replace('.', "_")).filter(|_| element != "bf16" || is_recent)?;
    let named = |blocks| Op::named(&format!("v_{family}_{sum}_{shape}{blocks}_{element}"));
    ["", "_2b", "_4b", "_16b"].into_iter().find_map(named).map(|op| FIRST_MATRIX + op as usize)
}
