//! What went wrong, and where. Each layer adds what it knows of the place on the error's way up.

use std::fmt;

use crate::GlobalId;

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that a `Result` on a hot path stays in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    position: Option<u32>,
    global: Option<GlobalId>,
    origin: Option<u32>,
    notes: Vec<(Option<u32>, String)>,
}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::Error::new(format!($($message)*))) };
}

/// Returns an [`Error`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => { if !$condition { $crate::bail!($($message)*) } };
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Error {
        Error(Box::new(Details {
            message: message.into(),
            position: None,
            global: None,
            origin: None,
            notes: Vec::new(),
        }))
    }

    /// Notes the byte offset in textual input, unless a more exact one is known.
    #[cold]
    pub fn at(mut self, position: u32) -> Error {
        self.0.position.get_or_insert(position);
        self
    }

    /// Notes the function or variable at fault.
    #[cold]
    pub fn in_global(mut self, global: GlobalId) -> Error {
        self.0.global.get_or_insert(global);
        self
    }

    /// Notes the instruction at fault, by its [`origin`](crate::Instruction::origin).
    #[cold]
    pub fn in_instruction(mut self, origin: u32) -> Error {
        self.0.origin.get_or_insert(origin);
        self
    }

    /// Makes the message longer.
    #[cold]
    pub fn adding(mut self, text: &str) -> Error {
        self.0.message.push_str(text);
        self
    }

    /// Says something more, perhaps of another instruction in the function.
    #[cold]
    pub fn noting(mut self, origin: Option<u32>, note: String) -> Error {
        self.0.notes.push((origin, note));
        self
    }

    pub fn notes(&self) -> &[(Option<u32>, String)] {
        &self.0.notes
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn position(&self) -> Option<u32> {
        self.0.position
    }

    pub fn global(&self) -> Option<GlobalId> {
        self.0.global
    }

    pub fn origin(&self) -> Option<u32> {
        self.0.origin
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
