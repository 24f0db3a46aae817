//! A date, and a format on the next line. The fixed-width readers agree with the general ones.
#![cfg_attr(fuzzing, no_main)]

use shardpath_fuzz::TODAY;
use shardpath_scalar::date::{DateTime, Strftime, Strptime, fixed, guess, posix, write_datetime};

fn shown(time: Option<DateTime>) -> String {
    let mut text = String::new();
    time.inspect(|&time| write_datetime(time, &mut text));
    text
}

shardpath_fuzz::target!(|input: &str| {
    let (text, format) = input.split_once('\n').unwrap_or((input, "%Y-%m-%d"));
    let guessed = guess(text, TODAY);
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        assert_eq!(shown(guessed), shown(guess(&format!(" {text}"), TODAY)));
    }
    if let (Ok(quick), Ok(general)) = (Strptime::new(format), Strptime::new(&format!("é{format}"))) {
        assert_eq!(shown(quick.parse(text)), shown(general.parse(&format!("é{text}"))));
    }
    if let (Some(time), Ok(format)) = (guessed, Strftime::new(format)) {
        format.write(time, &mut String::new());
    }
    if let Some(moment) = posix::PosixFormat::for_reading(format).ok().and_then(|format| format.read(text)) {
        posix::PosixFormat::for_writing("%c %+ %s %G-%V %U %j").unwrap().write(&moment, &mut String::new());
    }
    fixed::xsd_date(text);
    fixed::xsd_time(text);
    fixed::xsd_date_time(text, false);
    fixed::uk_date(text);
    if let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] {
        fixed::date_of_parts(year, month, day);
        fixed::is_partial_date(year, month, day, format.is_empty());
    }
});
