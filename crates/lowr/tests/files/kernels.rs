//! Tests that run a GPU's kernels in an emulator, beside llc's code for them.

use libtest_mimic::Trial;

use crate::gpu::{self, Launch};
use crate::support::{llvm, lowr, output, text};
use crate::trial;

const BUFFER_SIZE: usize = 1 << 16;

pub fn trials(file: &str, source: &str) -> [Trial; 2] {
    // Assembly is checked at one level, and the object writer at the other.
    [("-O0", "-filetype=asm"), ("-O2", "-filetype=obj")].map(|(level, file_type)| {
        let (is_ir, source) = (file.ends_with(".ll"), source.to_owned());
        trial(format!("{file}: {level} {file_type}"), move || {
            let module = if is_ir { source } else { from_opencl(&source) };
            let mut ours = output(lowr().args(gpu::FLAGS).args([level, file_type]), module.as_bytes());
            if file_type.ends_with("asm") {
                let flags = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj"];
                ours = output(llvm(22, "llvm-mc").args(flags), &ours);
            }
            let flags = ["-filetype=obj", "-amdgpu-atomic-optimizer-strategy=None"];
            compare(&module, &output(llvm(22, "llc").args(gpu::FLAGS).args(flags), module.as_bytes()), &ours);
        })
    })
}

fn from_opencl(source: &str) -> String {
    let target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-cl-std=CL2.0"];
    let flags = ["-cl-fp32-correctly-rounded-divide-sqrt", "-O2", "-S", "-emit-llvm", "-xcl", "-", "-o", "-"];
    let prelude = include_str!("kernels.h");
    text(&output(llvm(22, "clang").args(target).args(flags), [prelude, "#line 1\n", source].concat().as_bytes()))
}

fn compare(module: &str, theirs: &[u8], ours: &[u8]) {
    let headers = module.lines().filter(|line| line.starts_with("define") && line.contains("amdgpu_kernel"));
    let kernels =
        Vec::from_iter(headers.filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0.to_owned())));
    assert!(!kernels.is_empty(), "there is no kernel");
    // Sums of these floats are exact, in any order.
    let mut random = fastrand::Rng::with_seed(1);
    let input = Vec::from_iter((0..BUFFER_SIZE / 4).flat_map(|_| (f32::from(random.i8(-64..64)) / 8.0).to_le_bytes()));
    let launch = Launch { groups: 2, group_size: 128, input: &input, output_size: BUFFER_SIZE };
    let [expected, actual] = [theirs, ours].map(|object| gpu::run(object, &kernels, &launch));
    for (kernel, (expected, actual)) in kernels.iter().zip(expected.chunks(BUFFER_SIZE).zip(actual.chunks(BUFFER_SIZE)))
    {
        assert!(expected.iter().any(|&byte| byte != 0x5a), "{kernel} writes nothing");
        assert_eq!(expected.iter().zip(actual).position(|it| it.0 != it.1), None, "{kernel} differs at this byte");
    }
}
