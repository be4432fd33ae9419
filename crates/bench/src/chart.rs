//! Draws the table of the `views` benchmark, as `docs/performance.md` has it.

use std::error::Error;

use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/images/views.svg";
const BARS: [(&str, RGBColor); 3] = [
    ("no portals", RGBColor(150, 155, 165)),
    ("Doorway", RGBColor(25, 115, 240)),
    ("bevy_basic_portals", RGBColor(235, 125, 40)),
];

pub fn draw() -> Result<(), Box<dyn Error>> {
    let page = std::fs::read_to_string(PAGE)?;
    let table = page
        .lines()
        .skip_while(|line| !line.contains("screen covered"))
        .skip(2)
        .take_while(|line| line.starts_with('|'));
    let rows: Vec<Vec<_>> =
        table.map(|line| line.split('|').map(str::trim).skip(1).collect()).collect();

    let sheet = SVGBackend::new(CHART, (760, 50 + 92 * rows.len() as u32)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let write = |text: &str, size: u32, place, side| {
        sheet.draw_text(
            text,
            &TextStyle::from(("sans-serif", size)).pos(Pos::new(side, VPos::Center)),
            place,
        )
    };
    write(
        "Time of a frame, as a multiple of one without portals (software renderer)",
        20,
        (10, 20),
        HPos::Left,
    )?;
    for (top, row) in (50..).step_by(92).zip(&rows) {
        write(row[0], 18, (10, top + 5), HPos::Left)?;
        for ((y, (name, colour)), time) in (top + 26..).step_by(20).zip(BARS).zip(&row[2..]) {
            let ratio = time.parse::<f64>()? / row[2].parse::<f64>()?;
            let end = 150 + (26.0 * ratio) as i32;
            sheet.draw(&Rectangle::new([(150, y - 8), (end, y + 8)], colour.filled()))?;
            write(name, 16, (142, y), HPos::Right)?;
            write(&format!("{ratio:.2}×"), 16, (end + 6, y), HPos::Left)?;
        }
    }
    Ok(sheet.present()?)
}
