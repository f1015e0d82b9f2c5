//! Lists of changes to a processor's features, such as `+avx2,-bmi`.

use std::ops::{BitOr, Sub};

/// One item of a list.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub name: &'a str,
    pub turns_on: bool,
}

pub fn changes(list: &str) -> impl DoubleEndedIterator<Item = Change<'_>> {
    let items = list.split(',').filter(|item| !item.is_empty());
    items.map(|item| Change { name: item.trim_start_matches(['+', '-']), turns_on: !item.starts_with('-') })
}

impl Change<'_> {
    /// The warning for one that is not known.
    pub fn ignored(self) -> String {
        format!(
            "'{}{}' is not a feature that lowr knows; ignoring it",
            if self.turns_on { '+' } else { '-' },
            self.name
        )
    }
}

/// The warning for a processor that is not known.
pub fn unknown_cpu(name: &str, instead: &str) -> String {
    format!("'{name}' is not a known processor; compiling for {instead}")
}

/// Each row is LLVM's name for a feature, its flag, and the flags that it needs, whose rows come before it.
#[derive(Clone, Copy)]
pub struct Table<F: 'static>(pub &'static [(&'static str, F, F)]);

impl<F: Copy + Eq + BitOr<Output = F> + Sub<Output = F>> Table<F> {
    pub fn find(self, name: &str) -> Option<F> {
        self.0.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|row| row.0)
    }

    pub fn names_in(self, set: F) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(move |row| set | row.1 == set).map(|row| row.0)
    }

    pub fn with_needs(self, set: F) -> F {
        self.0.iter().rev().fold(set, |set, &(_, flag, needs)| if set | flag == set { set | needs } else { set })
    }

    /// Features bring what they need, and take away what needs them.
    pub fn turn(self, set: F, flags: F, turns_on: bool) -> F {
        match turns_on {
            true => self.with_needs(set | flags),
            false => self
                .0
                .iter()
                .fold(set - flags, |set, &(_, flag, needs)| if set | needs == set { set } else { set - flag }),
        }
    }
}
