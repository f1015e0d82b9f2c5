//! Each intrinsic in clang's `arm_neon.h`, for the extensions that lowr has, computes what llc's code for it does.

use fastrand::Rng;

use crate::{AARCH64, Machine, by_llc_with, by_lowr_with, compare, llvm, output, random_for, results, text};

const CLANG: [&str; 4] = ["--target=aarch64-linux-gnu", "-march=armv8.2-a+aes+sha2+dotprod+fp16", "-w", "-xc"];

/// Parts of the names that belong to other extensions.
const FOREIGN: &str = "bf16 bfdot bfml bfmm mf8 fpm vcadd vcmla vfmlal vfmlsl usdot sudot mmla vsm3 vsm4 sha512 veor3 \
    vrax1 vxar vbcax rnd32 rnd64 vamax vamin luti ldap1 stl1 vscale";

/// Which of several NaNs comes out depends on the order of the operands, which is free. So every NaN is the default.
const PRELUDE: &str = "#include <arm_neon.h>
__attribute__((constructor)) static void use_default_nan(void) { __builtin_arm_wsr64(\"fpcr\", 1 << 25); }\n";

#[test]
fn in_the_header() {
    let (mut random, header) = (random_for("arm_neon"), clang(&["-E", "-dD"], PRELUDE));
    let header = text(&header);
    let declared = header.lines().filter_map(|line| function(line).or_else(|| of_macro(line)));
    let own = declared.filter(|it| it.name.starts_with('v') && !FOREIGN.split(' ').any(|part| it.name.contains(part)));
    let cases = Vec::from_iter(own.enumerate().map(|(index, intrinsic)| intrinsic.case(&mut random, index)));
    assert!(cases.len() > 3500, "only {} intrinsics were found", cases.len());
    let bitcode = clang(&["-O1", "-c", "-emit-llvm"], &(PRELUDE.to_owned() + &cases.concat()));
    let run = |object: Vec<u8>| results("arm-neon", Machine::AArch64, cases.len(), &[&object]);
    let expected = run(by_llc_with(&bitcode, AARCH64));
    for level in ["-O0", "-O2"] {
        compare(level, &cases, &expected, &run(by_lowr_with(&bitcode, &[level])));
    }
}

fn clang(flags: &[&str], source: &str) -> Vec<u8> {
    output(llvm(22, "clang").args(CLANG).args(flags).args(["-", "-o", "-"]), source.as_bytes())
}

struct Declared<'h> {
    name: &'h str,
    /// The types. `None` stands for a constant, or for an address that comes first.
    parameters: Vec<Option<&'h str>>,
}

/// `static ... int8x8_t vadd_s8(int8x8_t __p0, int8x8_t __p1) {`
fn function(line: &str) -> Option<Declared<'_>> {
    let (head, parameters) = line.strip_prefix("static ")?.strip_suffix(") {")?.rsplit_once('(')?;
    let parameters = parameters.split(", ").map(|parameter| parameter.split(' ').next()).collect();
    Some(Declared { name: head.rsplit(' ').next()?, parameters })
}

/// A macro copies each argument that is a value: `int8x8_t __s0 = __p0;`.
fn of_macro(line: &str) -> Option<Declared<'_>> {
    let (name, rest) = line.strip_prefix("#define ")?.split_once('(')?;
    let (parameters, body) = rest.split_once(") __extension__")?;
    let ty = |parameter| body.split_once(&format!(" = {parameter};"))?.0.rsplit(' ').nth(1);
    Some(Declared { name, parameters: parameters.split(',').map(ty).collect() })
}

impl Declared<'_> {
    fn case(&self, random: &mut Rng, index: usize) -> String {
        let stores = self.name.starts_with("vst");
        let argument = |(slot, ty): (usize, &Option<&str>)| match ty {
            Some(ty) => format!("*({ty} *)(in + {})", 64 * slot),
            None if slot == 0 => if stores { "out" } else { "in" }.to_owned(),
            None => self.constant(random, slot).to_string(),
        };
        let call =
            format!("{}({})", self.name, Vec::from_iter(self.parameters.iter().enumerate().map(argument)).join(", "));
        let body = if stores { call } else { format!("__auto_type r = {call}; __builtin_memcpy(out, &r, sizeof r)") };
        format!("void case{index}(void *in, void *out) {{ {body}; }}\n")
    }

    /// A count that suits every shift, or a lane of the vector before it.
    fn constant(&self, random: &mut Rng, slot: usize) -> u32 {
        let lanes = self.parameters[slot - 1].and_then(|ty| ty.split(['x', '_']).nth(1)?.parse::<u32>().ok());
        match lanes.filter(|_| !self.name.contains("_n_")) {
            Some(lanes) => random.u32(..if self.name.contains("dot") { lanes / 4 } else { lanes }),
            None => random.u32(1..8),
        }
    }
}
