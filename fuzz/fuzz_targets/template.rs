//! Any text is a print template.
#![cfg_attr(fuzzing, no_main)]

use shardpath_compiler::csvpath::syntax::{Piece, parse_template};

shardpath_fuzz::target!(|text: &str| {
    let pieces = parse_template(text);
    assert!(!pieces.windows(2).any(|pair| matches!(pair, [Piece::Text(_), Piece::Text(_)])));
    match &pieces[..] {
        [] => assert_eq!(text, ""),
        [Piece::Text(plain)] => assert_eq!(plain, text),
        _ => assert!(text.contains('$')),
    }
});
