//! Measurements as tables.

use std::path::Path;
use std::time::Duration;

use shardpath_scalar::text::printable;

use super::{CORES, Measurement, PERCENTILES};

/// The measurements on this data side by side, and then for each what its rules cost.
pub fn to_text(data: &Path, measurements: &[Measurement]) -> String {
    let Some(first) = measurements.first() else { return String::new() };
    let title = format!("{} (timed runs: {}, threads: {})\n", data.display(), first.seconds.len(), first.threads);
    let tables = [title, side_by_side(measurements)].into_iter().chain(measurements.iter().map(costs));
    printable(&tables.collect::<Vec<_>>().join("\n")).into_owned()
}

fn side_by_side(measurements: &[Measurement]) -> String {
    let mut rows = Vec::new();
    let mut row = |label: &str, cell: &dyn Fn(&Measurement) -> String| {
        rows.push(std::iter::once(label.to_owned()).chain(measurements.iter().map(cell)).collect());
    };
    row("", &|measured| measured.rules.clone());
    row("MB read", &|measured| megabytes(measured.bytes));
    row("lines read", &|measured| measured.lines.to_string());
    row("median run", &|measured| time(Duration::from_secs_f64(measured.median())));
    row("MB/s", &|measured| format!("{:.1}", measured.megabytes_per_second()[0]));
    row("  slowest to fastest run", &|measured| {
        let [_, slowest, fastest] = measured.megabytes_per_second();
        format!("{slowest:.1} to {fastest:.1}")
    });
    row("lines/s", &|measured| format!("{:.0}", measured.lines_per_second()[0]));
    row("spread of the runs", &|measured| percent(measured.spread()));
    for (place, percentile) in PERCENTILES.iter().enumerate() {
        row(&format!("shard latency, p{percentile}"), &|measured| time(measured.latencies[place]));
    }
    row("peak memory, MB", &|measured| measured.peak_memory.map_or("unknown".into(), megabytes));
    row("work done in order", &|measured| percent(measured.serial.total()));
    row("  placing shards", &|measured| percent(measured.serial.place));
    row("  state", &|measured| percent(measured.serial.state));
    row("  merge", &|measured| percent(measured.serial.merge));
    for cores in CORES {
        row(&format!("speed-up allowed on {cores} cores"), &|measured| {
            format!("{:.1}x", measured.serial.speed_up(cores))
        });
    }
    table(&rows, 0)
}

fn costs(measured: &Measurement) -> String {
    let in_group = measured.costs.iter().any(|cost| cost.program != measured.costs[0].program);
    let rules = measured.costs.iter().map(|cost| {
        let program = if in_group { format!(" ({})", cost.program) } else { String::new() };
        (cost.time, format!("line {}{program}: {}", cost.line, cost.rule))
    });
    let parts = [(measured.reading, "reading alone".to_owned())].into_iter().chain(rules);
    let rows = parts.chain([(measured.other, "votes, output and all else".to_owned())]).map(|(cost, what)| {
        let per_line = cost.as_nanos() as f64 / measured.lines.max(1) as f64;
        vec![percent(measured.share(cost)), time(cost), format!("{per_line:.1}"), what]
    });
    let heading = ["share", "time", "ns/line", &measured.rules].map(str::to_owned).to_vec();
    table(&std::iter::once(heading).chain(rows).collect::<Vec<_>>(), 3)
}

/// All columns are set to the right but `text_column`.
fn table(rows: &[Vec<String>], text_column: usize) -> String {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width_of).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column == text_column { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join("   ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / 1e6)
}

fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn time(time: Duration) -> String {
    format!("{time:.1?}")
}
