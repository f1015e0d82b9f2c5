//! What x86's old intrinsics are upgraded to computes what llc's code for them does.

use crate::{Machine, assemble, by_llc, by_lowr_with, compare, results};

const CPU: &str = "icelake-server";

#[test]
fn compute_what_they_did() {
    let rows = include_str!("old_intrinsics.txt").lines().filter(|line| !line.starts_with('#'));
    let cases = Vec::from_iter(rows.enumerate().map(case));
    let run = |object: Vec<u8>| results("old-intrinsics", Machine::IceLake, cases.len(), &[&object]);
    // lowr must get the text, as `llvm-as` upgrades it.
    let ours = by_lowr_with(cases.concat().as_bytes(), &["-O2", &format!("-mcpu={CPU}")]);
    compare("old intrinsics", &cases, &run(by_llc(&assemble(&cases), CPU)), &run(ours));
}

fn spelt(tag: &str) -> String {
    let Some((lanes, element)) = tag.strip_prefix('v').and_then(|rest| rest.split_at_checked(rest.find(['i', 'f'])?))
    else {
        return tag.to_owned();
    };
    if tag == "void" {
        tag.to_owned()
    } else {
        format!("<{lanes} x {}>", element.replace("f32", "float").replace("f64", "double"))
    }
}

fn case((index, row): (usize, &str)) -> String {
    let [name, result, operands @ ..] = &Vec::from_iter(row.split_whitespace())[..] else {
        panic!("a short row: {row}")
    };
    let (mut body, mut parameters, mut arguments) = (String::new(), Vec::new(), Vec::new());
    for (slot, operand) in operands.iter().enumerate() {
        let (tag, given) = operand.split_once('=').unwrap_or((operand, ""));
        let (ty, offset) = (spelt(tag), 128 * slot);
        body +=
            &format!("  %p{slot} = getelementptr i8, ptr %in, i64 {offset}\n  %a{slot} = load {ty}, ptr %p{slot}\n");
        arguments.push(if given.is_empty() { format!("{ty} %a{slot}") } else { format!("{ty} {given}") });
        parameters.push(ty);
    }
    let ty = spelt(result);
    let call = format!("call {ty} @llvm.x86.{name}({})", arguments.join(", "));
    body += &match result.split_once('f') {
        // Which of several NaNs comes out depends on the order of the operands, which is free.
        Some((lanes, _)) => format!(
            "  %r = {call}\n  %m = fcmp ord {ty} %r, %r\n  %s = select <{} x i1> %m, {ty} %r, {ty} zeroinitializer
  store {ty} %s, ptr %out, align 1\n",
            &lanes[1..]
        ),
        None if ty == "void" => format!("  {call}\n"),
        None => {
            format!("  %r = {call}\n  %second = getelementptr i8, ptr %out, i64 64\n  store {ty} %r, ptr %second\n")
        }
    };
    let declaration = format!("declare {ty} @llvm.x86.{name}({})", parameters.join(", "));
    format!("{declaration}\ndefine void @case{index}(ptr %in, ptr %out) {{\n{body}  ret void\n}}\n")
}
