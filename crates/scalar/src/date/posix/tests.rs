use super::PosixFormat;

fn convert(text: &str, from: &str, to: &str) -> Option<String> {
    let (moment, mut out) = (PosixFormat::for_reading(from).unwrap().read(text)?, String::new());
    PosixFormat::for_writing(to).unwrap().write(&moment, &mut out);
    Some(out)
}

#[test]
fn writes_every_directive() {
    let written = |to| convert("2021-01-03 07:05:09.25 -03:30", "%F %T.%f %z", to).unwrap();
    assert_eq!(written("%Y %C %y %m %d %e %B %b %h"), "2021 20 21 01 03  3 January Jan Jan");
    assert_eq!(written("%H %k %I %l %M %S %f %p %P %z|%Z|"), "07  7 07  7 05 09 250000000 AM am -0330||");
    assert_eq!(written("%A %a %u %w %j %U %W %V %G %g"), "Sunday Sun 7 0 003 01 00 53 2020 20");
    assert_eq!(written("%s %+"), "1609670109 2021-01-03T07:05:09-03:30");
    assert_eq!(written("%D|%x|%X|%R|%r|%v"), "01/03/21|01/03/21|07:05:09|07:05|07:05:09 AM| 3-Jan-2021");
    assert_eq!(written("%c%n%t%%"), "Sun Jan  3 07:05:09 2021\n\t%");
}

#[test]
fn reads_the_rarer_directives() {
    for (text, format, moment) in [
        ("-1", "%s", "1969-12-31T23:59:59Z"),
        ("2020年060", "%Y年%j", "2020-02-29T00:00:00Z"),
        ("1812 CET 12 pm", "%C%y %Z %l %P", "1812-01-01T12:00:00Z"),
        ("Friday 5 23:59:60Z", "%A %u %T%z", "1900-01-01T23:59:60Z"),
    ] {
        assert_eq!(convert(text, format, "%+").as_deref(), Some(moment));
    }
    for (text, format) in
        [("2021 366", "%Y %j"), ("13 AM", "%H %p"), ("1  2", "%m %d"), ("999999999999", "%s"), ("+2400", "%z")]
    {
        assert_eq!(convert(text, format, "%+"), None, "{text}");
    }
}

#[test]
fn refuses_what_it_cannot_do() {
    assert!(["%Q", "%", "%é", "%V"].iter().all(|format| PosixFormat::for_reading(format).is_err()));
}
