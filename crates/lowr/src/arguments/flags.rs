//! The table of flags, which both the parser and `--help` read.

use std::path::PathBuf;

use super::{Action, Command};
use crate::{Architecture, CodeModel, FileType, FramePointer, Level, RelocationModel, Stage};

pub struct Flag {
    pub name: &'static str,
    help: &'static str,
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub enum Effect {
    /// Turned on by its name alone, or set by `=true` or `=false`.
    Switch(fn(&mut Command, bool)),
    /// With what `--help` calls the value.
    Value(&'static str, fn(&mut Command, &str) -> Result<(), String>),
    Path(fn(&mut Command, PathBuf)),
    /// Ignored, as it cannot change what the code does.
    Tuning {
        has_value: bool,
    },
}

const fn tuning(name: &'static str) -> Flag {
    Flag { name, help: "", effect: Effect::Tuning { has_value: false } }
}

const fn tuning_value(name: &'static str) -> Flag {
    Flag { name, help: "", effect: Effect::Tuning { has_value: true } }
}

const fn switch(name: &'static str, help: &'static str, set: fn(&mut Command, bool)) -> Flag {
    Flag { name, help, effect: Effect::Switch(set) }
}

const fn value(
    [name, placeholder]: [&'static str; 2],
    help: &'static str,
    set: fn(&mut Command, &str) -> Result<(), String>,
) -> Flag {
    Flag { name, help, effect: Effect::Value(placeholder, set) }
}

pub static FLAGS: &[Flag] = &[
    Flag {
        name: "o",
        help: "Where to write; - for standard output (default: the input's name with .s or .o)",
        effect: Effect::Path(|command, path| command.output = Some(path)),
    },
    value(["filetype", "TYPE"], "asm (default), obj, ll (IR as text; default: standard output) or null", file_type),
    value(["O", "LEVEL"], "0, 1, 2 (default) or 3, as in -O0", |command, text| {
        keyword(Level::ALL, Level::name, text).map(|level| command.options.level = level)
    }),
    value(["mtriple", "TRIPLE"], "Replace the module's target triple", |command, text| {
        command.options.triple = Some(text.into()).filter(|_| !text.is_empty());
        Ok(())
    }),
    value(["march", "NAME"], "Replace the triple's architecture; --version lists them", |command, text| {
        keyword(Architecture::ALL, Architecture::name, text).map(|it| command.options.architecture = Some(it))
    }),
    value(["mcpu", "NAME"], "The CPU to compile for; native for this one; help lists them", |command, text| {
        if text == "help" {
            command.action = Action::ListProcessors
        } else {
            command.options.cpu = text.into()
        }
        Ok(())
    }),
    value(["mattr", "+A,-B"], "Turn features of the CPU on and off; help lists them", features),
    value(["relocation-model", "MODEL"], "static (default) or pic", |command, text| {
        // Only Mach-O and 32-bit x86 have code that is between the two.
        let text = if text == "dynamic-no-pic" { "pic" } else { text };
        keyword(RelocationModel::ALL, RelocationModel::name, text).map(|it| command.options.relocation_model = it)
    }),
    value(["code-model", "MODEL"], "tiny, small, kernel, medium or large (default: the module's)", |command, text| {
        keyword(CodeModel::ALL, CodeModel::name, text).map(|model| command.options.code_model = Some(model))
    }),
    switch("function-sections", "Give each function a section", |command, on| command.options.function_sections = on),
    switch("data-sections", "Give each variable a section", |command, on| command.options.data_sections = on),
    value(
        ["frame-pointer", "KIND"],
        "Where to keep one: none (default), reserved, non-leaf, non-leaf-no-reserve or all",
        |command, text| {
            keyword(FramePointer::ALL, FramePointer::name, text).map(|kind| command.options.frame_pointer = kind)
        },
    ),
    switch("tailcallopt", "Make every tail call between fastcc functions a jump", |command, on| {
        command.options.guarantees_tail_calls = on
    }),
    value(["stack-alignment", "N"], "Changes nothing: the stack is aligned to 16 at each call", |command, text| {
        if number(text)? > 16 {
            command.warnings.push(format!("the stack is aligned to 16 at each call, not to {text}"));
        }
        Ok(())
    }),
    value(["bpf-stack-size", "N"], "The most bytes of stack for a BPF function (default: 512)", |command, text| {
        number(text).map(|size| command.options.bpf_stack_size = size)
    }),
    value(["bpf-min-jump-table-entries", "N"], "Give a BPF switch of N cases a jump table", |command, text| {
        number(text).map(|count| command.options.bpf_min_jump_table_entries = Some(count))
    }),
    switch("bpf-expand-memcpy-in-order", "Changes nothing: each load always stands next to its store", |_, _| {}),
    switch("bpf-disable-trap-unreachable", "As -mattr=-trap-unreachable", |it, on| disable(it, on, "trap-unreachable")),
    switch("disable-bswap", "As -mattr=-bswap", |command, on| disable(command, on, "bswap")),
    switch("disable-gotol", "As -mattr=-gotol", |command, on| disable(command, on, "gotol")),
    switch("disable-gotox", "As -mattr=-gotox", |command, on| disable(command, on, "gotox")),
    switch("disable-ldsx", "As -mattr=-ldsx", |command, on| disable(command, on, "ldsx")),
    switch("disable-load-acq-store-rel", "As -mattr=-load-acq-store-rel", |it, on| {
        disable(it, on, "load-acq-store-rel")
    }),
    switch("disable-movsx", "As -mattr=-movsx", |command, on| disable(command, on, "movsx")),
    switch("disable-sdiv-smod", "As -mattr=-sdiv-smod", |command, on| disable(command, on, "sdiv-smod")),
    switch("disable-storeimm", "As -mattr=-storeimm", |command, on| disable(command, on, "storeimm")),
    value(["j", "N"], "Use at most N threads (default: one for each core)", |command, text| {
        let jobs = text.parse().ok().filter(|&jobs| jobs > 0);
        command.options.jobs = jobs.ok_or_else(|| format!("'{text}' is not a positive number"))?;
        command.has_jobs = true;
        Ok(())
    }),
    switch("disable-verify", "Trust the IR to be valid", |command, on| command.options.verify = !on),
    switch("verify-machineinstrs", "Prove each register allocation", |it, on| it.options.verify_machine_code = on),
    value(["print-after", "STAGE,..."], "Print each function to standard error after these stages", |command, text| {
        text.split(',').try_for_each(|name| {
            keyword(&printable_stages(), Stage::name, name).map(|stage| command.options.print_after.push(stage))
        })
    }),
    switch("print-after-all", "The same, after every stage", |command, on| {
        command.options.print_after = if on { printable_stages() } else { Vec::new() };
    }),
    switch("time-passes", "Print the time spent in each stage", |command, on| command.options.time_stages = on),
    switch("version", "Print the version and the targets", |command, _| command.action = Action::ShowVersion),
    switch("help", "Print this", |command, _| command.action = Action::ShowHelp),
    tuning("addrsig"),
    tuning("asm-verbose"),
    tuning("disable-block-placement"),
    tuning("disable-branch-fold"),
    tuning("disable-cgp"),
    tuning("disable-lsr"),
    tuning("disable-machine-cse"),
    tuning("disable-machine-licm"),
    tuning("disable-machine-sink"),
    tuning("disable-post-ra"),
    tuning("disable-tail-duplicate"),
    tuning("enable-misched"),
    tuning("enable-no-infs-fp-math"),
    tuning("enable-no-nans-fp-math"),
    tuning("enable-no-signed-zeros-fp-math"),
    tuning("enable-post-misched"),
    tuning("enable-shrink-wrap"),
    tuning("enable-tail-merge"),
    tuning("enable-tbaa"),
    tuning("enable-unsafe-fp-math"),
    tuning("fast-isel"),
    tuning("global-isel"),
    tuning("opaque-pointers"),
    tuning_value("debugger-tune"),
    tuning_value("global-isel-abort"),
    tuning_value("mtune"),
    tuning_value("pre-RA-sched"),
    tuning_value("regalloc"),
];

fn file_type(command: &mut Command, text: &str) -> Result<(), String> {
    command.discards_output = text == "null";
    let file_type = keyword(FileType::ALL, FileType::name, if command.discards_output { "obj" } else { text });
    command.options.file_type = file_type.map_err(|problem| problem + ", null")?;
    Ok(())
}

fn features(command: &mut Command, text: &str) -> Result<(), String> {
    let features = &mut command.options.features;
    for feature in text.split(',').filter(|feature| !feature.is_empty()) {
        if matches!(feature, "help" | "+help") {
            command.action = Action::ListProcessors;
        }
        let sign = if feature.starts_with(['+', '-']) { "" } else { "+" };
        features.extend([if features.is_empty() { "" } else { "," }, sign, feature]);
    }
    Ok(())
}

fn disable(command: &mut Command, is_asked: bool, feature: &str) {
    let features = &mut command.options.features;
    if is_asked {
        features.extend([if features.is_empty() { "-" } else { ",-" }, feature]);
    }
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("'{text}' is not a number"))
}

fn keyword<T: Copy>(choices: &[T], name: fn(T) -> &'static str, text: &str) -> Result<T, String> {
    let found = choices.iter().copied().find(|&choice| name(choice) == text);
    found.ok_or_else(|| format!("'{text}' is not one of {}", names(choices, name)))
}

fn names<T: Copy>(choices: &[T], name: fn(T) -> &'static str) -> String {
    choices.iter().copied().map(name).collect::<Vec<_>>().join(", ")
}

pub fn truth(text: &str) -> Result<bool, String> {
    let choices = [("true", true), ("1", true), ("false", false), ("0", false)];
    keyword(&choices, |row| row.0, &text.to_ascii_lowercase()).map(|row| row.1)
}

fn printable_stages() -> Vec<Stage> {
    Stage::ALL.iter().copied().filter(|stage| stage.is_per_function()).collect()
}

pub fn help() -> String {
    let mut text = String::from(
        "lowr compiles LLVM IR, as text or bitcode, to assembly or an object file.\n\n\
         Usage: lowr [FLAG...] [INPUT]\n\n\
         With no input, or with -, it reads standard input. A flag may have one dash or two, and a space may\n\
         stand for its '='. @FILE stands for the arguments in that file.\n\n",
    );
    let mut ignored = Vec::new();
    for flag in FLAGS {
        let usage = match flag.effect {
            Effect::Tuning { .. } => {
                ignored.push(flag.name);
                continue;
            }
            Effect::Switch(_) => flag.name.into(),
            Effect::Value(placeholder, _) => format!("{}={placeholder}", flag.name),
            Effect::Path(_) => format!("{} FILE", flag.name),
        };
        text += &format!("  -{usage:<30}{}\n", flag.help);
    }
    text += "\nThese only tune llc, and are ignored:\n";
    text.extend(ignored.chunks(4).map(|row| format!("  -{}\n", row.join(" -"))));
    text + &format!("\nStages: {}\n", names(&printable_stages(), Stage::name))
}

pub fn version() -> String {
    let available = Vec::from_iter(Architecture::ALL.iter().copied().filter(|it| it.is_available()));
    let targets = names(&available, Architecture::name);
    format!("lowr {}\nReads the IR of LLVM version 22.\nTargets: {targets}\n", env!("CARGO_PKG_VERSION"))
}

pub fn processors(architecture: Architecture) -> String {
    let (name, cpus, features) = (architecture.name(), architecture.cpus(), architecture.features());
    format!("CPUs for {name}:\n  {}\n\nFeatures for {name}:\n  {}\n", cpus.join("\n  "), features.join("\n  "))
}
