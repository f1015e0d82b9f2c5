//! The command line: flags, names of outputs, and files that are not plain.

use std::fs::{self, File};
use std::process::Command;

use crate::folder::{Folder, assert_holds};
use crate::sample;
use crate::support::{llvm, lowr, output, run, text};

const MODULE: &str = "@g = global i32 1\ndefine i32 @f() {\n  ret i32 7\n}\n";

impl Folder {
    /// With `in.ll` in it.
    fn new() -> Folder {
        Folder::with(&[("in.ll", MODULE)])
    }

    fn lowr(&self, arguments: &str) -> Command {
        let mut command = lowr();
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    fn prints(&self, arguments: &str) -> String {
        text(&output(&mut self.lowr(arguments), MODULE.as_bytes()))
    }

    /// Standard error, from a run that must end with `status`.
    fn reports(&self, arguments: &str, status: i32) -> String {
        let done = run(&mut self.lowr(arguments), &[]);
        assert_eq!(done.status.code(), Some(status), "{arguments}: {}", text(&done.stderr));
        text(&done.stderr)
    }
}

#[test]
fn names_outputs_as_llc_does() {
    let folder = Folder::new();
    folder.write("other.txt", MODULE);
    for arguments in ["in.ll", "in.ll -filetype=obj", "other.txt", "other.txt -filetype=null", "in.ll -o named"] {
        assert_eq!(folder.prints(arguments), "");
    }
    assert_eq!(folder.names(), ["in.ll", "in.o", "in.s", "named", "other.txt", "other.txt.s"]);
    assert!(folder.read("in.o").starts_with(b"\x7fELF"));
    for arguments in ["", "-", "in.ll -o -"] {
        assert_holds(&folder.prints(arguments), "f:");
    }
    assert_holds(&folder.prints("in.ll -filetype=ll"), "source_filename = \"in.ll\"");
}

#[test]
fn takes_every_spelling_of_a_flag() {
    let folder = Folder::new();
    folder.write("outer", "-O0\r\n'@inner file'\n");
    folder.write("inner file", "\"-function-sections\" -j 2");
    let expected = folder.prints("-O0 -function-sections");
    assert_holds(&expected, ".text.f");
    for arguments in [
        "--O=0 --function-sections=true -j1 -data-sections=0",
        "-O 0 -function-sections -filetype asm --mtriple x86_64-linux-gnu -march=x86-64 -mattr +sse2 -- -",
        "@outer",
    ] {
        assert_eq!(folder.prints(arguments), expected, "{arguments}");
    }
}

#[test]
fn takes_the_flags_of_ghc_and_of_the_kernel() {
    let folder = Folder::new();
    let expected = folder.prints("-relocation-model=pic");
    let ghc = "-O1 -enable-tbaa -relocation-model=dynamic-no-pic -mcpu=x86-64 -mattr=+sse2,+sse -stack-alignment=16";
    for arguments in [ghc, "-relocation-model=pic -regalloc greedy -fast-isel=false -asm-verbose"] {
        assert_eq!(folder.prints(arguments), expected, "{arguments}");
    }
    assert_holds(&folder.reports("in.ll -stack-alignment=32", 0), "warning: the stack is aligned to 16");
    assert_holds(&folder.reports("-march=bpf -mattr=help", 0), "dwarfris");
    assert_holds(&folder.prints("-march=bpf -mcpu=v2 -mattr=dwarfris -mattr=+alu32"), "w0 = 7");
}

#[test]
fn explains_a_bad_command_line() {
    let folder = Folder::new();
    folder.write("cycle", "@cycle");
    for (arguments, message) in [
        ("-filetpye=obj", "unknown flag '-filetpye'; the nearest is '-filetype'"),
        ("-filetype=exe", "'exe' is not one of asm, obj, ll, null"),
        ("-O4", "'4' is not one of 0, 1, 2, 3"),
        ("-j0", "'0' is not a positive number"),
        ("-o", "'-o' needs a value"),
        ("-data-sections=maybe", "'maybe' is not one of true"),
        ("-print-after=lunch", "'lunch' is not one of decode"),
        ("in.ll in.ll", "only one input"),
        ("@missing", "cannot read arguments from 'missing'"),
        ("@cycle", "nest over 16 deep"),
        ("missing.ll", "cannot read 'missing.ll'"),
        (". -o -", "cannot read '.'"),
        ("in.ll -o no/out.s", "cannot write 'no/out.s'"),
        ("in.ll -o .", "cannot write '.'"),
        ("in.ll -mtriple=mips-linux", "no target for 'mips-linux'"),
        ("in.ll -mtriple=x86_64-apple-macosx14", "only 64-bit ELF"),
    ] {
        assert_holds(&folder.reports(arguments, 1), message);
    }
    assert_eq!(folder.names(), ["cycle", "in.ll"]);
}

#[test]
fn tells_about_itself() {
    let folder = Folder::new();
    assert_holds(&folder.prints("--version"), env!("CARGO_PKG_VERSION"));
    assert_holds(&folder.prints("--help"), "-relocation-model=MODEL");
    assert_holds(&folder.reports("-mcpu=help", 0), "x86-64-v2");
    assert_holds(&folder.reports("-mattr=help", 0), "sse4.2");
    assert_holds(&folder.reports("in.ll -mcpu=abacus", 0), "warning: 'abacus'");
    assert_holds(&folder.prints("-mcpu=native"), "f:");
    assert_holds(&folder.reports("in.ll -time-passes", 0), "allocate");
    assert_holds(&folder.reports("in.ll -print-after=decode,select", 0), "ret i32 7");
}

#[test]
fn points_at_an_error_and_keeps_the_old_output() {
    let folder = Folder::new();
    let invalid = "define i32 @f() {\r\n\t%sum = add i32 %sum, 1\r\n\tret i32 0\r\n}\r\n";
    let message = "an operand is not defined on every path to this use";
    folder.write("bad.ll", invalid);
    folder.write("bad.bc", output(llvm(22, "llvm-as").arg("-disable-verify"), invalid.as_bytes()));
    folder.write("bad.s", "earlier");
    assert_eq!(
        folder.reports("bad.ll", 1),
        format!("bad.ll:2:2: error: {message}\n\t%sum = add i32 %sum, 1\n\t^\nnote: in @f\n")
    );
    assert_eq!(folder.reports("bad.bc", 1), format!("bad.bc: error: in @f: {message}\n  %sum = add i32 %sum, 1\n"));
    assert_eq!(folder.read("bad.s"), b"earlier");
    assert_holds(&folder.prints("bad.ll -disable-verify -filetype=ll"), "%sum = add");
}

#[test]
fn writes_through_links_and_fifos() {
    let folder = Folder::new();
    let expected = folder.prints("in.ll -filetype=ll");
    std::os::unix::fs::symlink("real", folder.0.path().join("link")).unwrap();
    folder.prints("in.ll -filetype=ll -o link");
    assert_eq!(text(&folder.read("real")), expected);

    let fifo = folder.0.path().join("fifo");
    output(Command::new("mkfifo").arg(&fifo), &[]);
    let reader = std::thread::spawn(|| fs::read_to_string(fifo).unwrap());
    folder.prints("in.ll -filetype=ll -o fifo");
    assert!(!folder.0.path().join("fifo").is_file());
    assert_eq!(reader.join().unwrap(), expected);
}

#[test]
fn reports_a_full_disk() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let done = Folder::new().lowr("in.ll -filetype=ll").stdout(full).output().unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert_holds(&text(&done.stderr), "No space left");
}

#[test]
fn keeps_the_old_output_when_a_write_fails_half_way() {
    let folder = Folder::with(&[("in.ll", "@g = constant [100000 x i8] zeroinitializer"), ("real", "old")]);
    std::os::unix::fs::symlink("real", folder.0.path().join("link")).unwrap();
    for name in ["real", "link"] {
        let script = format!("ulimit -f 8; exec \"$0\" in.ll -filetype=obj -o {name}");
        let done = run(Command::new("sh").current_dir(&folder.0).args(["-c", &script]).arg(lowr().get_program()), &[]);
        assert_eq!(done.status.code(), Some(1));
        assert_holds(&text(&done.stderr), "File too large");
        assert_eq!((folder.read("real"), fs::read_dir(&folder.0).unwrap().count()), (b"old".into(), 3));
    }
}

#[test]
fn reports_an_interrupt() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    output(Command::new("mkfifo").arg(folder.0.path().join("fifo")), &[]);
    let child = folder.lowr("fifo -o out").stderr(std::process::Stdio::piped()).spawn().unwrap();
    // This waits until lowr is reading.
    let _writer = File::create(folder.0.path().join("fifo")).unwrap();
    output(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]), &[]);
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.signal(), text(&done.stderr).as_str()), (Some(15), "lowr: error: interrupted\n"));
    assert!(!folder.0.path().join("out").exists());
}

#[test]
fn reads_text_however_it_is_encoded() {
    let clean = text(&sample(22, &["-S", "-O1", "-g"]));
    let reprint = |input: &[u8]| output(lowr().arg("-filetype=ll"), input);
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let expected = reprint(clean.as_bytes());
    for variant in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.replace("\n  ", "\n\t").replace(" = ", "\t=\t").into_bytes(),
        clean.trim_end().into(),
    ] {
        assert!(reprint(&variant) == expected);
    }
}

#[test]
fn gives_the_same_bytes_on_any_number_of_threads() {
    let function = |n| format!("define double @f{n}(double %x) {{\n%y = fmul double %x, {n}.5\nret double %y\n}}\n");
    let module: String = (0..300).map(function).collect();
    for file_type in ["-filetype=obj", "-filetype=asm"] {
        let [one, many] = ["-j1", "-j7"].map(|jobs| output(lowr().args([file_type, jobs]), module.as_bytes()));
        assert!(one == many, "{file_type}");
    }
}
