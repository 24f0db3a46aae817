//! `bench`.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use shardpath::Error;
use shardpath::bench::{self, Baseline, BenchOptions, Comparison};
use shardpath_scalar::text::printable;

use super::ExitStatus;
use super::inspect::{AnswerFormat, show};
use super::options::{DataOptions, RuleOptions, compile};

#[derive(Args)]
#[command(after_help = "Exit status: 0 if all is measured, 1 on a regression, 2 if rules cannot be run.")]
pub(super) struct Bench {
    /// The rules files, which are compared side by side
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    /// The data file
    data: PathBuf,
    /// How many runs of each rules file are timed
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroU32,
    /// How many runs come before those
    #[arg(long, value_name = "N", default_value_t = 1)]
    warm_up: u32,
    /// Also encode the matched lines, as `collect` does. They are not written
    #[arg(long)]
    collect: bool,
    /// Also word the JSON report. It is not written
    #[arg(long)]
    with_report: bool,
    /// How the results are written
    #[arg(long, value_name = "NAME", default_value = "text")]
    format: AnswerFormat,
    /// Fail if rules are slower than in this output of `--format json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How many percent of the baseline's MB/s may be lost
    #[arg(long, value_name = "P", default_value_t = 10.0, value_parser = percentage, requires = "baseline")]
    tolerance: f64,
    #[command(flatten)]
    rule_options: RuleOptions,
    #[command(flatten)]
    data_options: DataOptions,
}

impl Bench {
    pub(super) fn run(self) -> Result<ExitStatus, Error> {
        // Whatever can be refused is refused before the runs take their time.
        let settings = self.rule_options.settings(&self.data_options);
        let sets = self.rules.iter().map(|path| compile(path, &settings, self.collect));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        let baseline = self.baseline.as_deref().map(Baseline::from_file).transpose()?;
        let earlier = baseline.iter().flat_map(|baseline| sets.iter().map(|rules| baseline.speed_of(rules.name())));
        let earlier = earlier.collect::<Result<Vec<_>, _>>()?;

        let Self { runs, warm_up: warm_ups, with_report: report, tolerance, .. } = self;
        let options = BenchOptions { runs, warm_ups, report, run: settings.run_options() };
        let measured = sets.iter().map(|rules| bench::measure(rules, &self.data, &options));
        let measured = measured.collect::<Result<Vec<_>, _>>()?;
        show(match self.format {
            AnswerFormat::Text => bench::to_text(&self.data, &measured),
            AnswerFormat::Json => bench::to_json(&self.data, &measured),
        })?;
        let mut status = ExitStatus::Valid;
        for (now, before) in measured.into_iter().zip(earlier) {
            let comparison = Comparison { now: now.megabytes_per_second()[0], rules: now.rules, before, tolerance };
            writeln!(io::stderr(), "{}", printable(&comparison.to_string()))?;
            status = status.max(if comparison.is_regression() { ExitStatus::Invalid } else { ExitStatus::Valid });
        }
        Ok(status)
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("give a percentage from 0 to 100, such as 5")
}
