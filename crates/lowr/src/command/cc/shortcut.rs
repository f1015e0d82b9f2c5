//! Knows the commonest command lines by sight, which saves asking clang what they mean. Any doubt is a no.

use std::ffi::OsString;
use std::path::Path;

/// Flags whose value is the next argument.
const WITH_VALUE: &[&str] =
    &["-o", "-D", "-U", "-I", "-MF", "-MJ", "-MT", "-MQ", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"];
/// How the flags start that leave clang's jobs as they are.
const NEUTRAL: &[&str] =
    &["-D", "-U", "-I", "-O", "-W", "-f", "-g", "-m", "-std=", "-stdlib=", "-isystem", "-pedantic"];
const NEUTRAL_WORDS: &[&str] = &["-w", "-MD", "-MMD", "-MP", "-ansi", "-pipe", "-pthread", "-nostdinc", "-nostdinc++"];
/// Parts of the flags that start in the same way, but do not.
const EXCEPTIONS: &[&str] =
    &["lto", "integrated", "syntax-only", "bitcode", "module", "offload", "openmp-", "mllvm", "driver"];
const SOURCES: &[&str] = &["c", "i", "cc", "cp", "cpp", "cxx", "c++", "C", "ii"];

/// Whether the arguments ask for no more than clang's list of jobs, or for preprocessing on the host.
pub fn makes_no_code(arguments: &[OsString]) -> bool {
    arguments.iter().any(|it| it == "-###") || sources_for("-E", arguments).is_some()
}

/// Whether the arguments turn one source into an object in a plain file, in one job.
pub fn only_compiles(arguments: &[OsString]) -> bool {
    let is_special = |path: &OsString| path == "-" || Path::new(path).symlink_metadata().is_ok_and(|it| !it.is_file());
    sources_for("-c", arguments) == Some(1) && !arguments.windows(2).any(|it| it[0] == "-o" && is_special(&it[1]))
}

/// How many sources there are, if `action` is the one argument that is not neutral.
fn sources_for(action: &str, arguments: &[OsString]) -> Option<usize> {
    let (mut rest, mut has_action, mut sources) = (arguments.iter(), false, 0);
    while let Some(argument) = rest.next() {
        match argument.to_str()? {
            flag if flag == action => has_action = true,
            flag if WITH_VALUE.contains(&flag) => _ = rest.next(),
            flag if flag.starts_with(['-', '@']) => is_neutral(flag).then_some(())?,
            path => sources += SOURCES.contains(&path.rsplit_once('.')?.1).then_some(1)?,
        }
    }
    has_action.then_some(sources)
}

fn is_neutral(flag: &str) -> bool {
    let name = flag.split('=').next().unwrap_or(flag);
    let is_exception =
        (name.starts_with("-f") || name.starts_with("-m")) && EXCEPTIONS.iter().any(|it| name.contains(it));
    NEUTRAL_WORDS.contains(&flag) || NEUTRAL.iter().any(|start| flag.starts_with(start)) && !is_exception
}
