//! Numbers that the loader patches to suit the running kernel ("compile once, run everywhere").
//!
//! Clang turns each into a load from a global that does not exist, named `llvm.TYPE:KIND:VALUE$ACCESS`.

use lowr_ir::{GlobalId, Module, Opcode, Value, View};

pub struct Patch<'a> {
    pub kind: u32,
    /// What holds by the program's own types.
    pub value: i64,
    /// The path from the type to the field, such as `0:2:1`.
    pub access: &'a [u8],
}

const FIELD_OFFSET: u32 = 0;

impl<'a> Patch<'a> {
    pub fn of_global(module: &'a Module, id: GlobalId) -> Option<Self> {
        let name = module[id].name.strip_prefix(b"llvm.").filter(|_| module[id].is_declaration())?;
        let (numbers, access) = name.split_at(memchr::memrchr(b'$', name)?);
        let mut numbers = numbers.rsplit(|&byte| byte == b':');
        let mut number = || str::from_utf8(numbers.next()?).ok()?.parse::<i128>().ok();
        Some(Patch { value: number()? as i64, kind: number()?.try_into().ok()?, access: &access[1..] })
    }

    /// If `value` is the load of one.
    pub fn of(view: View<'a>, value: Value) -> Option<(GlobalId, Self)> {
        let id = view.operands(view.defined_by(value, Opcode::Load)?)[0].as_global()?;
        Some((id, Patch::of_global(view.module, id)?))
    }

    /// Whether a load or a store can have it as its offset.
    pub fn is_short_offset(&self) -> bool {
        self.kind == FIELD_OFFSET && i16::try_from(self.value).is_ok()
    }

    /// Loaders expect the ids of types and the values of enumerators in an instruction of two words.
    pub fn is_double(&self) -> bool {
        matches!(self.kind, 6 | 7 | 10 | 11)
    }
}
