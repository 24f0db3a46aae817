use super::*;

#[test]
fn numbers_keep_their_kind_and_size() {
    let Ok(Json::List(numbers)) = parse("[7, 7.0, 1e3, -Infinity, 123456789012345678901234567890]", 1) else {
        panic!("it is a list")
    };
    let big = number::plain_int("123456789012345678901234567890").unwrap();
    let floats = [7.0, 1000.0, f64::NEG_INFINITY].map(Json::Float);
    assert_eq!(numbers, [&[Json::Int(Integer::Small(7))], &floats[..], &[Json::Int(big)]].concat());
}

#[test]
fn an_error_names_its_place() {
    let message = parse("{\n  \"é\": 1 2}", 9).unwrap_err().message;
    assert_eq!(message, "not JSON: expected ',' or '}' at line 2, column 10, but found '2'");
}

#[test]
fn a_line_fits_a_template_only_as_the_grammar_reads_it() {
    const VALUES: [&str; 22] = [
        "0",
        "7",
        "10.25",
        "-3",
        "1e5",
        "12345678901234567",
        "null",
        "true",
        "[1]",
        r#"{"a":1}"#,
        r#""""#,
        r#""a""#,
        r#""a\"b""#,
        r#""a\"""#,
        r#""\\""#,
        r#""\u00e9é""#,
        r#"":""#,
        r#""a\",\"b\":""#,
        "0.5",
        "1234567890123456",
        r#""a longer text, which crosses the end of a block of sixty-four bytes\n""#,
        r#""a\"}""#,
    ];
    const GAPS: [[&str; 4]; 3] = [
        [r#"{"a":"#, r#","b":"#, r#","c":"#, "}"],
        [r#"{"": "#, r#", "a key that is longer than thirty-two bytes": "#, r#", "é": "#, "} "],
        [r#"{"a\"":"#, r#" ,"b" :"#, r#",":":"#, "}"],
    ];
    let outlined = |line: &str| {
        let mut values = Vec::new();
        outline(line, 9, |_, value| values.push(value)).ok().map(|()| values)
    };
    let (mut random, mut fitting) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..40_000 {
        let gaps = GAPS[random.usize(..GAPS.len())];
        let model = gaps.join("1");
        let template = Template::new(&model, outlined(&model).unwrap().into_iter());
        let parts = gaps.iter().flat_map(|gap| [VALUES[random.usize(..VALUES.len())], gap]).skip(1);
        let mut line: Vec<char> = parts.flat_map(str::chars).collect();
        for _ in 0..random.usize(..3) {
            let (at, new) = (random.usize(..line.len()), random.choice(*b"\"\"\\\t0.-:,} x").map(char::from));
            line.splice(at..at + random.usize(..2), new.filter(|_| random.u8(..4) > 0));
        }
        let line = String::from_iter(line);
        let expected = outlined(&line).filter(|values| {
            let (ends, starts) = (values.iter().map(|value| value.end), values.iter().map(|value| value.start));
            [0].into_iter().chain(ends).zip(starts.chain([line.len()])).map(|(start, end)| &line[start..end]).eq(gaps)
        });
        let (text, mut found) = (format!("\n{line}\n{}", model.repeat(random.usize(..6))), Vec::new());
        let fits = template.fits(&text, 1..1 + line.len(), 8, &mut Vec::new(), &mut found);
        let found = Vec::from_iter(found.into_iter().map(|value| value.start as usize - 1..value.end as usize - 1));
        assert_eq!(fits.then_some(found), expected, "{line}");
        fitting += usize::from(fits);
    }
    assert!(fitting > 10_000);
}
