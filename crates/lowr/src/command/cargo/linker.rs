//! Stands in for the linker: compiles the bitcode among the arguments, and runs the real one on the results.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::archive;
use lowr_read::is_bitcode;

use super::batch::Batch;
use super::cache::Cache;
use crate::command::{Outcome, files, tools};

pub const REAL_LINKER: &str = "LOWR_LINKER";
const FLAGS: &str = "LOWR_LINKER_FLAGS";
const CACHE: &str = "LOWR_LINKER_CACHE";

/// Has rustc hand down what [`run`] needs.
pub fn prepare(rustc: &mut Command, linker: &str, flags: &str, cache: Option<&Path>) {
    rustc.env(REAL_LINKER, linker).env(FLAGS, flags).envs(cache.map(|folder| (CACHE, folder)));
}

pub fn run(linker: &OsStr, arguments: Vec<OsString>) -> Outcome {
    let cache = env::var_os(CACHE).map(|folder| Cache::new(folder.into()));
    let batch = Batch::new(&env::var(FLAGS).unwrap_or_default(), cache)?;
    // rustc puts a command line that is too long in a file.
    let list = arguments.first().and_then(|first| first.to_str()?.strip_prefix('@')).map(|it| read_list(it.as_ref()));
    let (has_list, mut arguments) = (list.is_some(), list.unwrap_or(Ok(arguments))?);
    arguments.retain(|it| !it.as_encoded_bytes().starts_with(b"-Wl,-plugin-opt="));
    // Beside the output there is room, and `cargo clean` removes what an interruption leaves.
    let output = arguments.iter().skip_while(|it| *it != "-o").nth(1);
    let scratch = tools::scratch_in(output.and_then(|it| Path::new(it).parent()).unwrap_or(".".as_ref()))?;
    compile_inputs(&mut arguments, &batch, scratch.path())?;
    if has_list {
        arguments = vec![write_list(&arguments, &scratch.path().join("arguments"))?];
    }
    tools::run(Command::new(linker).args(arguments))
}

/// The inputs stay as they are, as rustc keeps them for its next run. Each result has its input's name, in `scratch`,
/// or in a folder of its own there if another has that name.
fn compile_inputs(arguments: &mut [OsString], batch: &Batch, scratch: &Path) -> Outcome {
    let mut folders = (0..).map(|number: u32| scratch.join(number.to_string()));
    let mut replace = |argument: &mut OsString, bytes: &[u8]| -> Outcome {
        let name = Path::new(argument).file_name().unwrap_or_default();
        let mut path = scratch.join(name);
        if path.exists()
            && let Some(folder) = folders.next()
        {
            _ = std::fs::create_dir(&folder);
            path = folder.join(name);
        }
        *argument = path.into();
        Ok(files::write(Some(argument.as_ref()), bytes)?)
    };
    let mut objects = Vec::new();
    for argument in arguments.iter_mut().filter(|it| Path::new(it).is_file()) {
        let path = Path::new(argument);
        if path.extension().is_some_and(|it| it == "o") {
            let (name, contents) = (path.display().to_string(), files::read(Some(path))?);
            objects.extend(is_bitcode((*contents).as_ref()).then_some((argument, name, contents)));
        } else if path.extension().is_some_and(|it| it == "rlib")
            && let Some(compiled) = archive::compile(path, batch)?
        {
            replace(argument, &compiled)?;
        }
    }
    let compiled = batch.compile(&Vec::from_iter(objects.iter().map(|it| (&*it.1, (*it.2).as_ref()))))?;
    objects.into_iter().zip(compiled).try_for_each(|(object, bytes)| replace(object.0, &bytes))
}

/// Each line is an argument, with a backslash before each space and backslash.
fn read_list(path: &Path) -> Outcome<Vec<OsString>> {
    let unescape =
        |line: &str| Vec::from_iter(line.split("\\\\").map(|part| part.replace("\\ ", " "))).join("\\").into();
    Ok(String::from_utf8_lossy((*files::read(Some(path))?).as_ref()).lines().map(unescape).collect())
}

/// Returns the argument that stands for them all.
fn write_list(arguments: &[OsString], path: &Path) -> Outcome<OsString> {
    let escape = |argument: &OsString| argument.to_string_lossy().replace('\\', "\\\\").replace(' ', "\\ ") + "\n";
    files::write(Some(path), String::from_iter(arguments.iter().map(escape)).as_bytes())?;
    Ok(OsString::from_iter([OsStr::new("@"), path.as_ref()]))
}
