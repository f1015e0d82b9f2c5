//! The figures of one program, and their table in Markdown.

use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    /// Times in seconds: `llc`'s, LLVM's for only reading the module, and lowr's on all cores.
    Llc,
    Reading,
    Lowr,
    /// How many times as fast as `llc` lowr is.
    OneCore,
    AllCores,
    /// The share of lowr's time on one core that more cores cannot shorten, and the speed that follows from it.
    Serial,
    ManyCores,
    /// As shares of `llc`'s.
    Memory,
    RunTime,
    Size,
}

pub type Figures = BTreeMap<Column, f64>;

/// Each with its title, the factor and the digits that it is shown with, and its unit.
const COLUMNS: [(Column, &str, f64, usize, &str); 10] = [
    (Column::Llc, "llc", 1e3, 0, " ms"),
    (Column::Reading, "Reading", 1e3, 0, " ms"),
    (Column::Lowr, "lowr", 1e3, 1, " ms"),
    (Column::OneCore, "1 core", 1.0, 1, "×"),
    (Column::AllCores, "", 1.0, 1, "×"),
    (Column::Serial, "Serial", 1e2, 0, "%"),
    (Column::ManyCores, "16 cores", 1.0, 0, "×"),
    (Column::Memory, "Memory", 1.0, 2, "×"),
    (Column::RunTime, "Run time", 1.0, 2, "×"),
    (Column::Size, "Size", 1.0, 2, "×"),
];

pub fn all_cores() -> String {
    format!("{} cores", std::thread::available_parallelism().map_or(1, usize::from))
}

pub fn print_head(title: &str) {
    print_row(
        title,
        COLUMNS.map(|(column, title, ..)| if column == Column::AllCores { all_cores() } else { title.into() }),
    );
    println!("|---------{}|", "|---------:".repeat(COLUMNS.len()));
}

pub fn print(title: &str, figures: &Figures) {
    let cell = |(column, _, factor, digits, unit): (Column, &str, f64, usize, &str)| {
        figures.get(&column).map_or_else(String::new, |figure| format!("{:.digits$}{unit}", figure * factor))
    };
    print_row(title, COLUMNS.map(cell));
}

fn print_row(title: &str, cells: [String; COLUMNS.len()]) {
    println!("| {title:<7} | {} |", cells.map(|cell| format!("{cell:>8}")).join(" | "));
}

pub fn geometric_mean(rows: &[(&str, Figures)]) -> Figures {
    let mean = |column| {
        let logarithms = Vec::from_iter(rows.iter().filter_map(|row| row.1.get(&column)).map(|figure| figure.ln()));
        (!logarithms.is_empty()).then(|| (column, (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()))
    };
    COLUMNS.into_iter().filter_map(|(column, ..)| mean(column)).collect()
}
