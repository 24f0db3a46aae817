use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::notation::DateOrder::{DayFirst, MonthFirst};
use crate::notation::{Clue, DateOrder};

const TODAY: Date = Date::constant(2027, 1, 31);

/// The time as text without a midnight, or `-` for none.
fn show(time: Option<DateTime>) -> String {
    let Some(time) = time else { return "-".into() };
    let mut out = String::new();
    write_datetime(time, &mut out);
    out.trim_end_matches(" 00:00:00").into()
}

fn strftime(format: &str, time: DateTime) -> String {
    let mut out = String::new();
    Strftime::new(format).unwrap().write(time, &mut out);
    out
}

#[test]
fn guesses() {
    for (texts, expected) in [
        (
            "2024-03-09|2024/3/9|20240309|03/09/2024|9.3.24|9 March 2024|Mar 9th, 2024|09MAR2024|٩ Mar 2024",
            "2024-03-09",
        ),
        ("13/09/2024|Sept 13 2024|Fri, 13-Sep-24|130924", "2024-09-13"),
        ("3/9/2024 7:05 PM|20240309T1905|2024-03-09 19h05|9 Mar 2024 at 7:05 p.m.", "2024-03-09 19:05:00"),
        ("2024-03-09T07:05:01.2500009Z|2024-03-09 07:05:01,25 GMT", "2024-03-09 07:05:01.250000+00:00"),
        ("2024-03-09T07:05:00-03:00|2024-03-09 7:05 -0300 (BRT)|2024-03-09 7:05 GMT-3", "2024-03-09 07:05:00-03:00"),
        ("2024-03-09 7:05 EST|2024-03-09 7:05 CDT|2024-03-09 7:05 EST+5", "2024-03-09 07:05:00-05:00"),
        ("2024-03-09 7:05 CEST|Sat Mar 09 2024 07:05:00 GMT+0200 (Eastern European Time)", "2024-03-09 07:05:00+02:00"),
        ("Feb|2/28|28 feb|5|5th|5.9|Monday|10:30|March 2024", "-"),
        ("1/2/76", "2076-01-02"),
        ("1/2/77|2 January of 77", "1977-01-02"),
        ("0024-01-02", "0024-01-02"),
        ("|soon|n/a|at|Tues|March of time|2023-02-29|2024-13-01|32/01/2024|0000-01-01|1 2 3 4|99999999999999999", "-"),
        ("2024-03-09 25:00|2024-03-09 7:05 XQT|2024-03-09T07:05:00+24:00|2024-03-09Z|13:00 pm|10:|5 é", "-"),
    ] {
        texts.split('|').for_each(|text| assert_eq!(show(guess(text, TODAY)), expected, "{text}"));
    }
}

#[test]
fn an_order_decides_two_way_dates_alone() {
    let read = |text, order| guess_in(text, order, TODAY).map(|date| (show(Some(date.moment)), date.clue)).unwrap();
    for (text, clue, day_first, month_first) in [
        ("11/03/2026", Clue::TwoWay, "2026-03-11", "2026-11-03"),
        ("Wed 1.3.26", Clue::TwoWay, "2026-03-01", "2026-01-03"),
        ("13/03/2026", Clue::Unmistakable(DayFirst), "2026-03-13", "2026-03-13"),
        ("3-13-2026", Clue::Unmistakable(MonthFirst), "2026-03-13", "2026-03-13"),
        ("03/03/2026", Clue::Plain, "2026-03-03", "2026-03-03"),
        ("2026/03/11", Clue::Plain, "2026-03-11", "2026-03-11"),
    ] {
        assert_eq!(
            [DayFirst, MonthFirst].map(|order| read(text, Some(order))),
            [day_first, month_first].map(|day| (day.into(), clue))
        );
        assert!(clue == Clue::Plain || day_and_month(text).is_some(), "{text}");
    }
    assert_eq!(read("26/03/11", DateOrder::of_format("%y/%m/%d")).0, "2026-03-11");
}

#[test]
fn says_why_a_text_is_no_date() {
    let reason = |text| guess_in(text, None, TODAY).unwrap_err();
    assert_eq!(reason("2026-07-01 10:00 XQT"), NoDate::UnknownZone("XQT".into()));
    assert_eq!([reason("9 March"), reason("soon")], [NoDate::Incomplete, NoDate::Unreadable]);
    let order = |text| time_order(text, TODAY).unwrap();
    assert!(order("9:30") < order("10:30") && order("10:30") < order("1:00 pm"));
    assert!(order("Dec 2025") < order("2026-01") && order("2026-01") < order("02/2026"));
}

#[test]
fn reads_by_format() {
    for (format, text, expected) in [
        ("%m/%d/%Y", "03/09/2024", "2024-03-09"),
        ("%m/%d/%Y", "3/ 9/２０２４", "2024-03-09"),
        ("%m/%d/%Y", "02/30/2024", "-"),
        ("%m/%d/%Y", "03/09/24", "-"),
        ("%m/%d/%Y", "03/09/2024 ", "-"),
        ("%Y-%m-%d", "0000-01-01", "-"),
        ("%Y%m%d", "2024111", "2024-11-01"),
        ("%d.%m.%y", "01.02.69", "1969-02-01"),
        ("%a %d %b T", "MON 9 \t mar t", "1900-03-09"),
        ("%b", "March", "-"),
        ("%I:%M%p %Z", "12:05am utc", "1900-01-01 00:05:00"),
        ("%X.%f%z", "7:5:1.25+02:00", "1900-01-01 07:05:01.250000+02:00"),
        ("%H%z", "7+02", "-"),
        ("%S", "60", "-"),
        ("%Y %j", "2023 366", "2024-01-01"),
        ("%Y %U %w", "2024 0 0", "2023-12-31"),
        ("%G-%V-%u", "2020-53-7", "2021-01-03"),
        ("%G-%V", "2020-53", "-"),
    ] {
        assert_eq!(show(Strptime::new(format).unwrap().parse(text)), expected, "{format} on {text}");
    }
}

#[test]
fn bad_formats_are_refused() {
    let error = |format| Strptime::new(format).unwrap_err().to_string();
    assert_eq!(error("%F"), "`%F` is no directive for reading a date");
    assert_eq!(error("%x %d"), "the date format has `%d` twice");
    assert_eq!(error("%Y%"), "the date format ends in a lone `%`");
    assert!(Strftime::new("%99999999999d").is_err());
}

#[test]
fn writes_by_format() {
    let time = guess("2021-01-03 00:05:07.25+05:30", TODAY).unwrap();
    for (format, expected) in [
        ("%F %T.%f%z%Z", "2021-01-03 00:05:07.250000+0530"),
        ("%c|%D|%r|%l%P", "Sun Jan  3 00:05:07 2021|01/03/21|12:05:07 AM|12am"),
        ("%U %W %w %u %G-%V %j", "01 00 0 7 2020-53 003"),
        ("%-d/%_m %^B %8A %5d %Ey", "3/ 1 JANUARY   Sunday 00003 21"),
        ("%% %é %Q %", "% %é %Q %"),
    ] {
        assert_eq!(strftime(format, time), expected);
    }
}

#[test]
fn rolls() {
    for (start, amount, unit, expected) in [
        ("2024-03-31", -13, "months", "2023-02-28 00:00:00+00:00"),
        ("2024-02-29", 1, "year", "2025-02-28 00:00:00+00:00"),
        ("2024-12-31 23:00+02:00", 2, "hours", "2025-01-01 01:00:00+02:00"),
        ("0001-01-01", -1, "second", "-"),
        ("9999-12-31", 1, "day", "-"),
        ("2024-01-01", i64::MIN, "minutes", "-"),
    ] {
        assert_eq!(show(roll(guess(start, TODAY).unwrap(), amount, TimeUnit::parse(unit).unwrap())), expected);
    }
    assert_eq!(["weeks", "Day", "dayss"].map(TimeUnit::parse), [None; 3]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_reads_back(instant in -30_000_000_000_000_000i64..253_000_000_000_000_000) {
        let time = DateTime::from_instant(instant).unwrap();
        prop_assert_eq!(guess(&show(Some(time)), TODAY).map(DateTime::instant), Some(instant));
        for format in ["%d %B %Y %I:%M:%S.%f %p%z", "%G %V %a %X %f", "%Y %W %u %X %f", "%Y%j%H%M%S%f"] {
            let read = Strptime::new(format).unwrap().parse(&strftime(format, time));
            prop_assert_eq!(read.map(DateTime::instant), Some(instant));
        }
    }

    /// A leading space keeps a text off the fixed-width paths.
    #[test]
    fn the_fixed_width_paths_change_nothing(
        text in r"[0-3]?[0-9/]/[0-3]?[0-9]/[0-9:]{4}|[0-3]?[0-9]\.[01]?[0-9]\.[0-9]{4}|[0-9]{4}-[01][0-9]-[0-3][0-9]([T ][0-2][0-9]:[0-6]0:[0-6]0(\.[0-9]{0,8})?(Z|[+-][0-2][0-9]:30)?)?",
    ) {
        let spaced = format!(" {text}");
        for order in [None, Some(DayFirst), Some(MonthFirst)] {
            prop_assert_eq!(guess_in(&text, order, TODAY), guess_in(&spaced, order, TODAY));
        }
        for format in ["%d/%m/%Y", "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S"] {
            let general = Strptime::new(&format!("é{format}")).unwrap().parse(&format!("é{text}"));
            prop_assert_eq!(show(Strptime::new(format).unwrap().parse(&text)), show(general));
        }
    }
}

#[test]
fn padding_does_not_make_a_date_too_long() {
    for padding in [" ", "\u{a0}"] {
        let padded = format!("{}9 March 2024", padding.repeat(200));
        assert_eq!(show(guess(&padded, TODAY)), "2024-03-09");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_block_has_the_instants_of_its_cells(
        form in 0..4usize,
        parts in [("0000|0001|9999|[0-9]{4}|202[a:]", "0[0-9]|1[0-3]", "[0-3][0-9]|3[01]", "[0-2][0-9]:[0-6][0-9]:[0-6][0-9]"); 16],
    ) {
        let texts = parts.map(|(year, month, day, time)| match form {
            0 => format!("{year}-{month}-{day}"),
            1 => format!("{month}/{day}/{year}"),
            _ => format!("{year}-{month}-{day}{}{time}", ["T", " "][form - 2]),
        });
        let cells = std::array::from_fn(|at| &texts[at % 16][at / 48..]);
        let mut instants = [0.0; crate::window::BLOCK];
        let done = common_instants(cells[0], None, &cells, &mut instants).done;
        for (at, cell) in cells.iter().enumerate() {
            let expected = common_form(cell.as_bytes(), None, |date| date.moment.instant() as f64);
            if done >> at & 1 == 1 {
                prop_assert_eq!(Some(instants[at]), expected, "{}", cell);
            } else {
                prop_assert!(expected.is_none() || form == 1 || cell.contains("-02-29"), "{}", cell);
            }
        }
    }
}
