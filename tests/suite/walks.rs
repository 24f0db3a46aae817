//! A walk tells after each line what the unplanned program, run a row at a time, has there.

use std::sync::Arc;

use shardpath::input::Data;
use shardpath::{CompileOptions, Error, Event, Language, Rules, RunOptions, Value, Verdict, Walk};
use shardpath_scalar::date::DateTime;

use crate::generated::generator::Generator;

fn compile(rules: &str, planned: bool) -> Option<Arc<Rules>> {
    let (now, seed) = (DateTime::from_instant(0), Some(1));
    let options = CompileOptions { collect: true, unmatched: true, planned, ..CompileOptions::default() };
    Rules::compile("rules", rules, Language::CsvPath, &options)
        .ok()?
        .bind(RunOptions { now, seed, ..RunOptions::default() })
        .ok()
        .map(Arc::new)
}

fn bytes(data: impl Into<Vec<u8>>) -> Option<Data> {
    Some(Data::Bytes { name: "data.csv".into(), bytes: data.into() })
}

fn shown<'v>(variables: impl Iterator<Item = (&'v str, &'v Value<'static>)>) -> String {
    variables.map(|(name, value)| format!("@{name} = {value} ")).collect()
}

fn summary(verdict: &Verdict) -> String {
    let Verdict { valid, raised, line_count, scan_count, match_count, error_count, headers, metadata, .. } = verdict;
    let variables = shown(verdict.variables.iter().map(|(name, value)| (name.as_str(), value)));
    format!("{:?}", (valid, raised, line_count, scan_count, match_count, error_count, headers, metadata, variables))
}

/// Each event with how things stand there and, from the event `first_look` on, with the variables.
fn transcript(rules: &Arc<Rules>, data: &str, options: &RunOptions, first_look: usize) -> Vec<(String, String)> {
    let (mut walk, mut events) = (Walk::start(rules.clone(), bytes(data), options.clone()).unwrap(), Vec::new());
    loop {
        let event = match walk.advance().unwrap() {
            Event::Line(line) => format!("{:?}", line.cells().collect::<Vec<_>>()),
            Event::Unmatched(line) => format!("not {:?}", line.cells().collect::<Vec<_>>()),
            Event::Notice(notice) => format!("{notice:?}"),
            Event::End(verdict) => return [events, vec![(summary(verdict), String::new())]].concat(),
        };
        let variables = (events.len() >= first_look).then(|| walk.state(|state| shown(state.variables()))).flatten();
        events.push((format!("{event} {:?} {:?}", walk.status(), walk.headers()), variables.unwrap_or_default()));
    }
}

#[test]
fn generated_programs_walk_as_they_run() {
    let whole = RunOptions { allow_missing_headers: true, ..RunOptions::default() };
    for seed in 0..100 {
        let mut generator = Generator::new(seed);
        let (text, data) = (generator.csvpath(), generator.data(seed as usize % 20));
        let Some((unplanned, planned)) = compile(&text, false).zip(compile(&text, true)) else { continue };
        let by_row = transcript(&unplanned, &data, &RunOptions { batch_rows: 1, ..whole.clone() }, 0);
        let verdicts = shardpath::run(&planned, bytes(&*data), &whole, &[]).unwrap();
        assert_eq!(by_row.last().unwrap().0, summary(&verdicts[0]), "{text}\n{data}");

        let small = RunOptions { shard_size: 100, batch_rows: 3, ..whole.clone() };
        for (options, first_look) in [(&whole, by_row.len() / 3), (&small, by_row.len() / 2), (&whole, usize::MAX)] {
            let mut expected = by_row.clone();
            expected.iter_mut().take(first_look).for_each(|(_, variables)| variables.clear());
            assert_eq!(transcript(&planned, &data, options, first_look), expected, "{text}\n{data}");
        }
    }
}

#[test]
fn rules_run_by_batch_until_the_caller_looks_at_their_variables() {
    let is_ahead_after_a_look = |rules: &str| {
        let mut walk =
            Walk::start(compile(rules, true).unwrap(), bytes("1\n2\n3\n4\n"), RunOptions::default()).unwrap();
        [false, true, false].map(|looks| {
            walk.advance().unwrap();
            _ = looks.then(|| walk.state(|_| ()));
            walk.is_ready()
        })
    };
    assert_eq!(is_ahead_after_a_look("$[*][ sum(#0) ]"), [true, false, false]);
    assert_eq!(is_ahead_after_a_look("$[*][ not(has_dups(#0)) ]"), [true, true, true]);
}

#[test]
fn a_fault_in_the_data_comes_after_the_lines_before_it() {
    let data = bytes([&b"a\n".repeat(20_000)[..], b"\xff\n"].concat());
    let mut walk = Walk::start(compile("$[*][yes()]", true).unwrap(), data, RunOptions::default()).unwrap();
    (0..20_000).for_each(|_| assert!(matches!(walk.advance(), Ok(Event::Line(_)))));
    assert!(matches!(walk.advance(), Err(Error::Input(_))));
}

#[test]
fn several_csvpaths_are_refused() {
    let rules = compile("$[*][yes()]\n---- CSVPATH ----\n$[*][no()]", true).unwrap();
    assert!(matches!(Walk::start(rules, bytes("a\n"), RunOptions::default()), Err(Error::Usage(_))));
}

#[test]
fn an_outage_ends_a_walk_after_the_lines_before_it() {
    let rules =
        compile(r#"$[1*][ counter.n() eq.nocontrib(#a, 3) -> sql_in(#a, "t", "c", "sqlite:///no/such.db") ]"#, true);
    let (mut walk, mut lines) =
        (Walk::start(rules.unwrap(), bytes("a\n1\n2\n3\n4\n"), RunOptions::default()).unwrap(), String::new());
    let error = loop {
        match walk.advance() {
            Ok(Event::Line(line)) => lines.extend(line.cells()),
            Ok(event) => assert!(matches!(event, Event::Unmatched(_)), "{event:?}"),
            Err(error) => break error,
        }
    };
    assert!(matches!(error, Error::Outage(_)) && lines == "12", "{error} after {lines}");
}
