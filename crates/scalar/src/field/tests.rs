use std::cmp::Ordering;

use super::*;
use crate::window::BLOCK;

fn number(decimal: &str, group: &str, is_bare: bool) -> FieldType {
    FieldType::Number(NumberSpelling { decimal: decimal.into(), group: group.into(), is_bare })
}

fn iso(kind: MomentKind) -> FieldType {
    FieldType::Moment(kind, MomentFormat::iso())
}

/// Each row has the spellings of one value, with `|` between them, and the rows rise if the type is ordered.
#[track_caller]
fn check(kind: &FieldType, rows: &[&str], misfits: &str) {
    let ranked = || rows.iter().enumerate().flat_map(|(rank, row)| row.split('|').map(move |cell| (rank, cell)));
    let value = |cell| kind.value(cell).unwrap_or_else(|| panic!("{cell} is refused"));
    for ((a, left), (b, right)) in ranked().flat_map(|left| ranked().map(move |right| (left, right))) {
        assert!(kind.fits(left) && (!kind.is_canonical(left) || value(left) == left), "{left}");
        assert_eq!(value(left) == value(right), a == b, "{left} and {right}");
        for (side, is_exclusive) in
            [Ordering::Less, Ordering::Greater].into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let range = ValueRange::new(kind.clone(), vec![Bound { value: value(right), side, is_exclusive }]);
            let is_inside = a.cmp(&b) == side || a == b && !is_exclusive;
            assert!(!kind.is_ordered() || range.has(left) == is_inside, "{left} is {side:?} than {right}");
        }
    }
    misfits.split('|').for_each(|cell| assert!(!kind.fits(cell) && kind.value(cell).is_none(), "{cell} is taken"));
}

#[test]
fn numbers_are_exact_at_any_size() {
    let rising = [
        "-INF|-inf|-Infinity",
        "-1e400",
        "-0.5|-.50|-5E-1",
        "0|-0|+.0|0e9| 0 ",
        "1e-400",
        "0.1",
        "0.10000000000000000001",
        "50|50.|+050|0.5e+2",
        "9007199254741000",
        "9007199254741001",
        "1e40|10000000000000000000000000000000000000000",
        "INF",
    ];
    check(&number(".", "", true), &rising, "|.|-|e1|1e|1_0|1,5|1.2.3|--1|- 1|٣|1e99999999999");
    let integer = FieldType::Integer(NumberSpelling::default());
    check(&integer, &["-7", "0|-0", "7|+007| 7", "9007199254741000", "9007199254741001"], "1.0|1e3|NaN|x|");
    let least = Bound { value: "0".into(), side: Ordering::Greater, is_exclusive: false };
    assert!(number(".", "", true).fits("nan") && !ValueRange::new(number(".", "", true), vec![least]).has("NaN"));
}

#[test]
fn numbers_follow_their_spelling() {
    check(&number(",", ".", true), &["1,5", "1500|1.500|1.500,00"], "1,5.5|.1|1..0");
    check(&number(",", "", true), &["1,5"], "1.5");
    check(&number(".", ",", false), &["-95|-€95|EUR -95", "0.5|$.5", "95|95%|Rs.95", "1200|$1,200.00"], "€|1 kg 2");
}

#[test]
fn moments_are_instants() {
    check(&iso(MomentKind::Date), &["0001-01-01", "2020-02-29|2020-2-29"], "2021-02-29|20200101|0000-01-01");
    check(
        &iso(MomentKind::Time),
        &["00:00:00|24:00:00", "09:00:00Z|10:00:00+01", "09:00:00.5"],
        "10:00|24:00:01|10:00:60|10:00:00.",
    );
    let stamps = [
        "2020-01-01T24:00:00|2020-01-02 00:00:00|2020-01-02T01:30:00+01:30",
        "9999-01-01T00:00:00",
        "9999-01-01T00:00:00.000001",
    ];
    check(&iso(MomentKind::DateTime), &stamps, "2020-01-01|2020-01-01T10:00|2020-01-01é10:00:00");
    let days = MomentFormat::pattern("%d/%m/%Y %H").unwrap();
    check(&FieldType::Moment(MomentKind::Date, days), &["02/01/2020 00|2/1/2020 23", "01/02/2020 00"], "2020-01-02");
    check(&FieldType::Moment(MomentKind::Time, MomentFormat::any(None)), &["10:30", "3pm|15:00:00"], "7|x");
    check(&FieldType::Year, &["0999", "2020"], "20|-200|12345");
    check(&FieldType::YearMonth, &["2019-12", "2020-01|2020-1"], "2020-00|2020-13|202001");
    check(
        &FieldType::Duration,
        &["-P1D", "PT1.5S|PT1,50S", "P1W|P7D|PT168H", "P1M", "P1Y|P12M"],
        "P|PT|P1YT|P1M1Y|p1y|P1H|1D",
    );
}

#[test]
fn a_block_of_moments_is_read_as_its_cells_are() {
    let stamps =
        ["2020-01-01T10:00:00", "2020-01-01T10:00:60", "2020-01-01T10:00:61", "0000-01-01T10:00:00", "2020-1-1T1:0:0"];
    let cells: [&str; BLOCK] = std::array::from_fn(|at| stamps[at % stamps.len()]);
    let (format, mut instants) = (MomentFormat::iso(), [0.0; BLOCK]);
    let done = format.instants(MomentKind::DateTime, cells[0], &cells, &mut instants);
    assert_eq!(done & 1, 1);
    for at in (0..BLOCK).filter(|at| done >> at & 1 == 1) {
        assert_eq!(iso(MomentKind::DateTime).quick_value(cells[at]), Some(instants[at]), "{}", cells[at]);
    }
}

#[test]
fn json_is_equal_by_value() {
    let json = |kind| FieldType::Json(kind, 10);
    check(&json(JsonKind::Object), &[r#"{"a":1,"b":[2]}|{"b":[2.0], "a":1}"#, r#"{"a":"1","b":[2]}"#], "[]|{|1");
    check(&json(JsonKind::Array), &["[1,2]", "[12]", "[[1],2]"], "{}|[[[[[[[[[[[[1]]]]]]]]]]]]");
    check(&FieldType::Point, &["1,2|1.0, 2", "2,1"], "181,0|0,91|1|NaN,1|1,2,3");
    check(&json(JsonKind::PointObject), &[r#"{"lon":1,"lat":2}|{"lat":"2","lon":1.0}"#], r#"{"lon":1}|[1,2]"#);
    let shapes = [r#"{"type":"Point","coordinates":[1,2,3]}"#, r#"{"type":"Feature","geometry":null,"properties":{}}"#];
    check(&json(JsonKind::GeoJson), &shapes, r#"{}|{"type":"Point"}|{"type":"LineString","coordinates":[[1,2]]}"#);
}

#[test]
fn texts_and_lists_have_their_formats() {
    check(&FieldType::Text(TextFormat::Base64), &["YQ==", "YWJj\nZA=="], "YQ|!!!!|YQ==YQ==|Y===");
    check(&FieldType::Text(TextFormat::Uri), &["mailto:a@b.org", "https://a.org/b:c"], "a.org|/a:b|http://a b");
    let list = FieldType::List(FieldType::Integer(NumberSpelling::default()).into(), ";".into());
    check(&list, &["1;2|01; 2", "12"], "1;;2|1,2");
    assert_eq!(list.length("1;2;3"), Some(3));
}
