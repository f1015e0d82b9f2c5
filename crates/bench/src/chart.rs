//! Draws how many times as fast as `llc` lowr is, in SVG: a panel for each level, and a group of bars for each program.

use crate::table::{Column, Figures, all_cores};

const PANEL_WIDTH: usize = 420;
const LONGEST_BAR: f64 = 300.0;
const BAR_PITCH: usize = 14;
const GROUP_PITCH: usize = 4 * BAR_PITCH;
const TOP: usize = 70;
const COLOURS: [&str; 3] = ["#b4b4b4", "#7fb2e0", "#1f5fa0"];

/// A level, and each program's figures at it.
pub type Panel<'a> = (&'a str, Vec<(&'a str, Figures)>);

pub fn draw(panels: &[Panel]) -> String {
    let (mut svg, mut height) = (String::new(), TOP);
    let series = ["LLVM, only reading".into(), "lowr, 1 core".into(), format!("lowr, {}", all_cores())];
    for (left, (name, colour)) in (10..).step_by(140).zip(series.iter().zip(COLOURS)) {
        svg += &bar(left, 12, 10.0, colour, name);
    }
    for (left, (level, rows)) in (10..).step_by(PANEL_WIDTH).zip(panels) {
        svg += &format!("<text x='{left}' y='52' font-weight='bold'>Times as fast as llc {level}</text>\n");
        let groups = Vec::from_iter(rows.iter().filter_map(|(name, figures)| Some((name, speeds(figures)?))));
        let most = groups.iter().flat_map(|group| group.1).fold(1.0, f64::max);
        for (top, (name, speeds)) in (TOP..).step_by(GROUP_PITCH).zip(groups) {
            svg += &format!("<text x='{left}' y='{}'>{name}</text>\n", top + BAR_PITCH + 10);
            for (top, (speed, colour)) in (top..).step_by(BAR_PITCH).zip(speeds.into_iter().zip(COLOURS)) {
                svg += &bar(left + 50, top, LONGEST_BAR * speed / most, colour, &format!("{speed:.0}×"));
            }
            height = height.max(top + GROUP_PITCH);
        }
    }
    let size = format!("width='{}' height='{height}'", PANEL_WIDTH * panels.len());
    let style = "font-family='sans-serif' font-size='12'";
    format!("<svg xmlns='http://www.w3.org/2000/svg' {size} {style}>\n<rect {size} fill='white'/>\n{svg}</svg>\n")
}

fn speeds(figures: &Figures) -> Option<[f64; 3]> {
    let reading = figures.get(&Column::Llc)? / figures.get(&Column::Reading)?;
    Some([reading, *figures.get(&Column::OneCore)?, *figures.get(&Column::AllCores)?])
}

fn bar(left: usize, top: usize, length: f64, colour: &str, label: &str) -> String {
    let text = format!("<text x='{:.0}' y='{}'>{label}</text>", left as f64 + length + 4.0, top + 10);
    format!("<rect x='{left}' y='{top}' width='{length:.0}' height='12' fill='{colour}'/>{text}\n")
}
