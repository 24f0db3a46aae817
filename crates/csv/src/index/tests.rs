use fearless_simd::Level;
use proptest::prelude::*;

use super::masks::{BLOCK, STRETCH};
use super::reference::{check, read};
use super::strategies::{awkward_text, seeded};
use super::{Bitmap, Index, records};
use crate::Dialect;

fn cells(text: &str) -> Vec<Vec<String>> {
    records(text, Dialect::default()).collect()
}

fn index_of(text: &str) -> Index {
    let mut index = Index::default();
    index.build(text.as_bytes(), Dialect::default());
    index
}

#[test]
fn lists_separators_and_record_ends() {
    let index = index_of("a,b\r\n\n\"c,\n\"\rd");
    assert_eq!(index.separators(), [u32::MAX, 1, 4, 5, 11, 13]);
    assert_eq!(index.record_ends(), [0, 2, 3, 4, 5]);
    assert_eq!(index.blank_records(), [1]);
    assert_eq!((index.records(), index.quoted_line_breaks(), index.line_breaks()), (4, 1, 4));
    assert!(index.is_ascii() && index.has_quotes() && index.has_plain_quoting() && !index.has_unclosed_quote());
}

#[test]
fn quotes_as_python_does() {
    assert_eq!(cells("5\" pipe,x\ny"), [vec!["5\" pipe", "x"], vec!["y"]]);
    assert_eq!(cells("\"a\"\"b\",\"c\"d\"e\"\"\", \"f,g\""), [["a\"b", "cd\"e\"\"\"", " \"f", "g\""]]);
    assert_eq!(cells("\"a\r\nb\"\r\n\r\n\"\"\r,"), [vec!["a\r\nb"], vec![], vec![""], vec!["", ""]]);
    assert_eq!(cells("\"a\\\",b"), [["a\\", "b"]]);
    assert_eq!(cells("a,\"b\nc\r"), [["a", "b\nc\r"]]);
}

#[test]
fn quoting_is_plain_only_if_every_quoted_cell_is_its_inside() {
    assert!(index_of("\"\",5\" pipe,\"a\"").has_plain_quoting());
    for text in ["\"a\"\"b\"", "\"a\"b", "\"a"] {
        assert!(!index_of(text).has_plain_quoting(), "{text}");
    }
}

#[test]
fn a_stray_quote_spans_lines_and_is_followed_by_text() {
    assert_eq!(index_of("\"a\"b\n\"c\nd\"\n\"e\nf\"g,\"h\ri\"j\n").stray_quotes(), [2]);
}

#[test]
fn agrees_on_texts_of_one_repeated_piece() {
    let mut index = Index::default();
    for piece in [",", "\n", "\r", "\r\n", "\"", "a\"", "\"\n\"a,", "\"\","] {
        check(&mut index, piece.repeat(4200).as_bytes(), Dialect::default());
    }
}

#[test]
fn carries_its_state_from_stretch_to_stretch() {
    let mut index = Index::default();
    let pieces = [&b",\"a\"\"\r\n\"b\r\n\r\n"[..], b"a\"\",\"\n", "😀\"é".as_bytes(), b"\xf0\x9f\x98", b"\x80"];
    let filler = [b'x'; STRETCH * BLOCK];
    for piece in pieces {
        for before_boundary in 0..=piece.len() {
            let text = [&filler[before_boundary..], piece, &filler, b"\",\n"].concat();
            check(&mut index, &text, Dialect::default());
        }
    }
}

#[test]
fn finds_padding_wherever_it_is() {
    let mut index = Index::default();
    for (piece, boundary) in
        ["a b", " ", " ,", ", ", "\u{a0}\r\n"].iter().flat_map(|piece| [(piece, BLOCK), (piece, STRETCH * BLOCK)])
    {
        for before_boundary in 0..=piece.len() {
            for end in ["", "x"] {
                let text = "x".repeat(boundary - before_boundary) + piece + end;
                check(&mut index, text.as_bytes(), Dialect::default());
            }
        }
    }
}

#[test]
fn finds_empty_rows_wherever_they_are() {
    let (mut index, long) = (Index::default(), ", ".repeat(2 * BLOCK));
    let rows = [",,", "\t", "\"\",\" \n\"\r", "\u{3000},\u{a0}", &long];
    let others = ["\",\"", "東,京", &format!("x{long}"), &format!("{long}x"), "\r"];
    for (row, is_empty) in rows.map(|row| (row, true)).into_iter().chain(others.map(|row| (row, false))) {
        for (boundary, before) in [BLOCK, STRETCH * BLOCK].into_iter().flat_map(|at| (1..12).map(move |by| (at, by))) {
            for end in ["", "\n", "\nx"] {
                let text = format!("{}\n{row}{end}", "x".repeat(boundary - before));
                check(&mut index, text.as_bytes(), Dialect::default());
                assert_eq!(index.empty_rows() == [1], is_empty, "{row:?}");
            }
        }
    }
}

#[test]
fn only_the_columns_with_a_padded_cell_need_decoding() {
    let index = index_of(&("a b,c,d,e,f\r\n".repeat(999) + "a,\"c, d\",d,e ,f\r\n"));
    assert_eq!([0, 1, 2, 3, 4].map(|column| index.is_bare(column, column == 4)), [true, false, true, false, false]);
}

#[test]
fn the_form_follows_how_many_cells_are_read() {
    let text = ("0123456789,".repeat(30) + "\n").repeat(50);
    let mut index = index_of(&text);
    for (reads, picks) in [(50, true), (1500, false), (0, true)] {
        index.note_reads(reads);
        index.adapt();
        index.build(text.as_bytes(), Dialect::default());
        assert_eq!(index.bitmap().is_some(), picks && Bitmap::new(Level::new()).is_some());
        assert_eq!(index.cells(&text, 49, b'"').nth(29).unwrap(), "0123456789");
    }
}

#[test]
fn halves_of_a_character_do_not_join_across_ascii() {
    let mut index = Index::default();
    for (at, gap) in [(BLOCK, BLOCK), (STRETCH * BLOCK, BLOCK), (STRETCH * BLOCK, STRETCH * BLOCK)] {
        index.build(&[&vec![b'x'; at - 1][..], b"\xc3", &vec![b'x'; gap], b"\xa9"].concat(), Dialect::default());
        assert!(!index.is_utf8());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn agrees_at_every_split_point_and_level(text in awkward_text(50)) {
        let mut index = Index::default();
        for at in 0..=text.len() {
            let (before, after) = text.as_bytes().split_at(at);
            check(&mut index, before, Dialect::default());
            check(&mut index, after, Dialect::default());
        }
    }

    #[test]
    fn agrees_on_long_texts_in_any_dialect(text in awkward_text(3000)) {
        let mut index = Index::default();
        for [delimiter, quote] in [*b",\"", *b"\0a", *b"\"\0", *b" \""] {
            check(&mut index, text.as_bytes(), Dialect { delimiter, quote });
        }
    }

    #[test]
    fn judges_utf8_as_the_standard_library_does(
        pieces in prop::collection::vec((prop::sample::select(&["a", "é", "配", "😀"][..]), 0..150usize), 1..200),
        spoilt in any::<prop::sample::Index>(),
        byte in any::<u8>(),
    ) {
        let mut text: Vec<u8> = pieces.iter().flat_map(|(piece, count)| piece.repeat(*count).into_bytes()).collect();
        let mut index = Index::default();
        check(&mut index, &text, Dialect::default());
        text.insert(spoilt.index(text.len() + 1), byte);
        check(&mut index, &text, Dialect::default());
    }

    #[test]
    fn cells_have_the_content_that_the_definition_gives(text in awkward_text(500)) {
        let expected: Vec<_> = read(text.as_bytes(), Dialect::default()).records.into_iter().map(|r| r.cells).collect();
        let found: Vec<Vec<_>> =
            cells(&text).into_iter().map(|cells| cells.into_iter().map(String::into_bytes).collect()).collect();
        prop_assert_eq!(found, expected);
    }
}
