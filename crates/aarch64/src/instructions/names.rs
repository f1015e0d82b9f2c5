//! The operands that are numbers with names: system registers, barriers and the like.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Barrier,
    Prefetch,
    BranchTarget,
    SystemRegister,
    /// A part of the processor's state that takes a small number.
    State,
    DataCache,
    InstructionCache,
    Translation,
    TranslationCache,
}

/// Each name is followed by its number, in hexadecimal.
const BARRIERS: &str = "oshld 1 oshst 2 osh 3 nshld 5 nshst 6 nsh 7 ishld 9 ishst a ish b ld d st e sy f";
const PREFETCHES: &str = "pldl1keep 0 pldl1strm 1 pldl2keep 2 pldl2strm 3 pldl3keep 4 pldl3strm 5 plil1keep 8 \
    plil1strm 9 plil2keep a plil2strm b plil3keep c plil3strm d pstl1keep 10 pstl1strm 11 pstl2keep 12 pstl2strm 13 \
    pstl3keep 14 pstl3strm 15";
const SYSTEM_REGISTERS: &str = "tpidr_el0 5e82 tpidrro_el0 5e83 tpidr2_el0 5e85 fpcr 5a20 fpsr 5a21 nzcv 5a10 \
    daif 5a11 dit 5a15 ssbs 5a16 tco 5a17 pan 4213 uao 4214 spsel 4210 currentel 4212 rndr 5920 rndrrs 5921 \
    svcr 5a12 ctr_el0 5801 dczid_el0 5807 cntfrq_el0 5f00 cntpct_el0 5f01 cntvct_el0 5f02 cntpctss_el0 5f05 \
    cntvctss_el0 5f06 cntp_ctl_el0 5f11 cntp_cval_el0 5f12 cntp_tval_el0 5f10 cntv_ctl_el0 5f19 cntv_cval_el0 5f1a \
    cntv_tval_el0 5f18 pmccntr_el0 5ce8 pmcr_el0 5ce0 pmcntenset_el0 5ce1 pmuserenr_el0 5cf0 midr_el1 4000 \
    mpidr_el1 4005 revidr_el1 4006 id_aa64isar0_el1 4030 id_aa64isar1_el1 4031 id_aa64isar2_el1 4032 \
    id_aa64pfr0_el1 4020 id_aa64pfr1_el1 4021 id_aa64mmfr0_el1 4038 id_aa64mmfr1_el1 4039 id_aa64mmfr2_el1 403a \
    id_aa64dfr0_el1 4028 id_aa64zfr0_el1 4024 ccsidr_el1 4800 clidr_el1 4801 csselr_el1 5000 cntkctl_el1 4708 \
    cpacr_el1 4082 contextidr_el1 4681 mdscr_el1 12 par_el1 43a0 ttbr1_el1 4101 sp_el0 4208 sp_el1 6208 sp_el2 7208 \
    hcr_el2 6088 cptr_el2 608a cnthctl_el2 6708 cntvoff_el2 6703 vtcr_el2 610a vttbr_el2 6108 scr_el3 7088 \
    cptr_el3 708a sctlr_el1 4080 sctlr_el2 6080 sctlr_el3 7080 tcr_el1 4102 tcr_el2 6102 tcr_el3 7102 ttbr0_el1 4100 \
    ttbr0_el2 6100 ttbr0_el3 7100 mair_el1 4510 mair_el2 6510 mair_el3 7510 vbar_el1 4600 vbar_el2 6600 \
    vbar_el3 7600 esr_el1 4290 esr_el2 6290 esr_el3 7290 far_el1 4300 far_el2 6300 far_el3 7300 elr_el1 4201 \
    elr_el2 6201 elr_el3 7201 spsr_el1 4200 spsr_el2 6200 spsr_el3 7200 tpidr_el1 4684 tpidr_el2 6682 tpidr_el3 7682";
const STATES: &str = "spsel 205 daifset 1a06 daifclr 1a07 pan 204 uao 203 dit 1a02 ssbs 1a01 tco 1a04";
const DATA_CACHE: &str = "zva 1ba1 ivac 3b1 isw 3b2 cvac 1bd1 csw 3d2 cvau 1bd9 cvap 1be1 cvadp 1be9 civac 1bf1 \
    cisw 3f2 gva 1ba3 gzva 1ba4";
const INSTRUCTION_CACHE: &str = "ivau 1ba9 iallu 3a8 ialluis 388";
const TRANSLATIONS: &str = "s1e0r 3c2 s1e0w 3c3 s1e1r 3c0 s1e1w 3c1 s1e2r 23c0 s1e2w 23c1 s12e1r 23c4 s12e1w 23c5";
const TRANSLATION_CACHE: &str = "vae1 439 vae1is 419 vale1 43d vale1is 41d vaae1 43b vaae1is 41b vaale1 43f \
    vaale1is 41f aside1 43a aside1is 41a vae2 2439 vae2is 2419 ipas2e1 2421 ipas2e1is 2401 vmalle1 438 vmalle1is 418 \
    vmalls12e1 243e vmalls12e1is 241e alle1 243c alle1is 241c alle2 2438 alle2is 2418 alle3 3438 alle3is 3418";

pub const THREAD_POINTER: i64 = 0x5e82;
pub const FLOAT_CONTROL: i64 = 0x5a20;
pub const FLOAT_STATUS: i64 = 0x5a21;
pub const VIRTUAL_COUNTER: i64 = 0x5f02;
pub const INNER_SHARED: i64 = 0xb;
pub const INNER_SHARED_LOADS: i64 = 9;

impl Names {
    /// The lowest bit of the field, and how many it has.
    pub fn field(self) -> (u8, u8) {
        match self {
            Names::Barrier => (8, 4),
            Names::Prefetch => (0, 5),
            Names::BranchTarget => (6, 2),
            Names::SystemRegister => (5, 15),
            _ => (5, 14),
        }
    }

    /// Whether a plain number may stand for a name.
    pub fn takes_numbers(self) -> bool {
        matches!(self, Names::Barrier | Names::Prefetch)
    }

    pub fn all(self) -> impl Iterator<Item = (&'static str, i64)> {
        let mut words = match self {
            Names::Barrier => BARRIERS,
            Names::Prefetch => PREFETCHES,
            Names::BranchTarget => "c 1 j 2 jc 3",
            Names::SystemRegister => SYSTEM_REGISTERS,
            Names::State => STATES,
            Names::DataCache => DATA_CACHE,
            Names::InstructionCache => INSTRUCTION_CACHE,
            Names::Translation => TRANSLATIONS,
            Names::TranslationCache => TRANSLATION_CACHE,
        }
        .split(' ');
        std::iter::from_fn(move || Some((words.next()?, i64::from_str_radix(words.next()?, 16).ok()?)))
    }

    pub fn name(self, number: i64) -> Option<&'static str> {
        self.all().find(|known| known.1 == number).map(|known| known.0)
    }

    /// A system register may also be spelt by its numbers, as `s3_3_c13_c0_2` or `3:3:13:0:2`.
    pub fn number(self, name: &[u8]) -> Option<i64> {
        let known = self.all().find(|known| name.eq_ignore_ascii_case(known.0.as_bytes()));
        known.map(|known| known.1).or_else(|| spelt_out(name).filter(|_| self == Names::SystemRegister))
    }
}

fn spelt_out(name: &[u8]) -> Option<i64> {
    let mut parts = str::from_utf8(name).ok()?.split(['_', ':']);
    let number = [2, 3, 4, 4, 3].into_iter().try_fold(0, |number, bits| {
        let part: u8 = parts.next()?.trim_start_matches(['s', 'S', 'c', 'C']).parse().ok()?;
        (part < 1 << bits).then_some(number << bits | i64::from(part))
    })?;
    (parts.next().is_none() && (number >> 15 == 1 || name.contains(&b':'))).then_some(number & 0x7fff)
}
