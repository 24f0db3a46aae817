//! Kernels with a short cut for whole blocks of rows give what they give a row at a time, as the harness checks.

use crate::harness::run;

const CELLS: &str = "|  |nan| nan |NaN|none|NONE|\u{a0}None\u{2003}|nano|nones|a|ab|abc|abcd|abcde| ab c|é|éé|ééé|😀😀|\
    0|-0|1|9|10|-1|007|+5|5.|.5|-.5|.|-|1.0|9.01|1.2.3|1-2|12345678|123456789|1e1|$5|inf";

#[test]
fn blocks_of_odd_cells_vote_as_single_rows_do() {
    let long = [14, 15, 16, 17, 62, 63, 64, 65, 200].map(|length| "ab".repeat(length)[..length].to_owned());
    let cells: Vec<&str> = CELLS.split('|').chain(long.iter().map(String::as_str)).collect();
    let mut random = fastrand::Rng::with_seed(4);
    let lines = (0..1100).map(|line| match cells[random.usize(..cells.len())] {
        _ if line % 97 == 0 => format!("{line}\n"),
        cell => format!("{line},{cell}\n"),
    });
    let data = format!("n,a\n{}", lines.collect::<String>());
    let tests = [
        "#a",
        "exists(#a)",
        "empty(#a)",
        "all(#n, #a)",
        "length.notnone(#a)",
        r#"#a == """#,
        r#"#a == " ab ""#,
        r#"starts_with(#a, "ab ")"#,
        r#"starts_with(#a, "abababababababa")"#,
        r#"starts_with(concat(#a, " "), "é")"#,
        "string(#a, 2)",
        "string(#a, 63, 2)",
        "string(#a, none(), 16)",
        "string.notnone(#a)",
        "string.notnone(#a, 64)",
        "gt(int(#a), 1)",
        "integer(#a)",
        "integer.strict.notnone(#a, 9, 0)",
        "decimal(#a)",
        "decimal(#a, 9, -0.5)",
        "decimal.strict(#a, none(), 1)",
    ];
    for test in tests {
        let rules = format!("~ validation-mode: no-raise, no-stop, collect ~ $[1*][ {test} ]");
        let matched = run(&rules, &data).lines[0][0].lines().count();
        assert!((1..1100).contains(&matched), "{test} matches {matched} lines");
    }
}
