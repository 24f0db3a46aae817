use super::*;

fn text(text: &str) -> GridCell {
    GridCell::Text(text.into())
}

fn int(number: i64) -> GridCell {
    GridCell::Int(Integer::Small(number))
}

fn grid(headers: &[&str], rows: &[Vec<GridCell>]) -> String {
    simple_grid(&headers.iter().map(ToString::to_string).collect::<Vec<_>>(), rows)
}

/// The lines between the borders of a table with one column and no header, joined by `|`.
fn column(cells: &[GridCell]) -> String {
    let table = grid(&[], &cells.iter().map(|cell| vec![cell.clone()]).collect::<Vec<_>>());
    table.lines().filter_map(|line| line.strip_prefix("│ ")?.strip_suffix(" │")).collect::<Vec<_>>().join("|")
}

#[test]
fn draws_headers_short_rows_and_cells_of_several_lines() {
    let rows = [vec![int(1), text("語\r\nbolt"), text("2.50")], vec![int(22), text(" nut ")]];
    let expected = "\
┌────┬────────┬─────┐
│    │ item   │   a │
│    │        │   b │
├────┼────────┼─────┤
│  1 │ 語     │ 2.5 │
│    │ bolt   │     │
├────┼────────┼─────┤
│ 22 │ nut    │     │
└────┴────────┴─────┘";
    assert_eq!(grid(&["item", "a\nb"], &rows), expected);
}

#[test]
fn draws_tables_without_rows() {
    assert_eq!(grid(&[], &[]), "");
    assert_eq!(grid(&["a"], &[]), "┌─────┐\n│ a   │\n├─────┤\n└─────┘");
}

#[test]
fn types_and_aligns_a_column_by_all_its_cells() {
    for (cells, expected) in [
        (vec![text("007"), int(1), GridCell::None], "007|  1|   "),
        (vec![int(12_345_678), GridCell::Float(1.5)], "1.23457e+07|1.5        "),
        (vec![text("1e3"), text("inf"), GridCell::Bool(true), text(".25")], "1000   | inf   |   1   |   0.25"),
        (vec![GridCell::Float(1.0), text("Infinity")], "1.0     |Infinity"),
        (vec![int(10), text("")], "10|  "),
        (vec![GridCell::Bool(true), GridCell::Bool(false)], "True |False"),
        (vec![text("\x1b[31m1.50\x1b[0m"), int(2)], "\x1b[31m1.5\x1b[0m|2  "),
    ] {
        assert_eq!(column(&cells), expected);
    }
}

#[test]
fn shows_the_cells_that_tabulate_drops_or_fails_on() {
    assert_eq!(column(&[text("True"), GridCell::Float(1.5)]), "True  |   1.5");
    assert!(column(&[text(&"9".repeat(400)), GridCell::Float(1.5)]).starts_with(&"9".repeat(400)));
    assert!(grid(&["a"], &[vec![int(1)], vec![int(2), text("extra")]]).contains("extra"));
    assert!(grid(&[], &[vec![text("\x01"), text("kept")]]).contains("kept"));
}

#[test]
fn measures_text_by_clusters() {
    for (text, columns) in
        [("語", 2), ("e\u{301}", 1), ("👍🏽", 2), ("السلام", 6), ("हिन्दी", 4), ("বাংলা", 4), ("a\u{ad}", 2), ("a\tb", -1)]
    {
        assert_eq!(width::display_width(text), columns, "{text}");
    }
}
