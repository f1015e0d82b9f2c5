//! Changes text by words and lines. Changed bytes seldom get past the parser, and these often reach the pipeline.

use fastrand::Rng;

/// Words that can stand for one another.
const FAMILIES: [&str; 9] = [
    "i1 i2 i7 i8 i16 i24 i32 i33 i64 i65 i128 i129 i256 i1000 half bfloat float double x86_fp80 fp128 ptr void",
    "i8 i32 i64 ptr double {} {i8,i64} {float,float,i128} [0xi8] [3xi16] [40xdouble] <{i8,ptr}> ptr_addrspace(3)",
    "i32 i64 float <1xi64> <2xptr> <3xi8> <4xi32> <4xfloat> <8xi1> <8xhalf> <16xi8> <5xdouble> <64xi8> <2xi128>",
    "0 1 -1 2 3 7 8 31 32 63 64 127 128 255 256 4096 65536 2147483647 -2147483648 4294967296 9223372036854775807",
    "0 null undef poison zeroinitializer true false",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem nand max umin xchg",
    "zext sext trunc bitcast fpext fptrunc sitofp uitofp fptosi fptoui ptrtoint inttoptr addrspacecast",
    "eq ne ult ule ugt uge slt sle sgt sge oeq olt one ord uno ueq",
    "private internal weak linkonce_odr external common thread_local hidden fastcc tailcc preserve_nonecc win64cc",
];

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.%@!#-".contains(character)
}

fn from_family(word: &str, random: &mut Rng) -> Option<String> {
    let is_number = word.parse::<i128>().is_ok();
    let holds = |family: &&str| family.split(' ').any(|it| it == word || is_number && it == "0");
    let family = random.choice(Vec::from_iter(FAMILIES.into_iter().filter(holds)))?;
    let other = random.choice(Vec::from_iter(family.split(' ')))?;
    Some(if other.starts_with(['<', '[']) { other.replace('x', " x ") } else { other.replace("ptr_", "ptr ") })
}

fn change_words(text: &str, random: &mut Rng) -> Option<String> {
    let parts = Vec::from_iter(text.split_inclusive(|it| !is_in_word(it)).map(|part| {
        let word = part.trim_end_matches(|it| !is_in_word(it));
        part.split_at(word.len())
    }));
    let at = random.choice(Vec::from_iter((0..parts.len()).filter(|&index| !parts[index].0.is_empty())))?;
    let old = parts[at].0;
    let alike = Vec::from_iter(parts.iter().map(|part| part.0).filter(|word| word.get(..1) == old.get(..1)));
    let new = from_family(old, random).or_else(|| random.choice(alike).map(String::from))?;
    let is_everywhere = random.bool();
    let changes = |index: usize| index == at || is_everywhere && parts[index].0 == old;
    Some(String::from_iter((0..parts.len()).flat_map(|it| [if changes(it) { &new } else { parts[it].0 }, parts[it].1])))
}

fn change_lines(text: &str, random: &mut Rng) -> Option<String> {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    let (one, other) = (random.choice(0..lines.len())?, random.usize(..lines.len()));
    match random.u8(..3) {
        0 => _ = lines.remove(one),
        1 => lines.swap(one, other),
        _ => lines.insert(one, lines[other]),
    }
    Some(lines.concat())
}

/// As libFuzzer asks: changes the first `size` bytes of `data` in place, and gives their new size.
pub fn text(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let changed = data[..size].split_last().and_then(|(&choice, bytes)| {
        let text = str::from_utf8(bytes).ok()?;
        let (text, choice) = match random.u8(..10) {
            0..4 => (change_words(text, &mut random)?, choice),
            4 => (change_lines(text, &mut random)?, choice),
            5 => (text.into(), random.u8(..)),
            _ => return None,
        };
        Some([text.as_bytes(), &[choice]].concat()).filter(|bytes| bytes.len() <= most)
    });
    let Some(changed) = changed else { return libfuzzer_sys::fuzzer_mutate(data, size, most) };
    data[..changed.len()].copy_from_slice(&changed);
    changed.len()
}
