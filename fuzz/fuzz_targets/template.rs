//! Any text is a print template.
#![cfg_attr(fuzzing, no_main)]

use shardpath_compiler::csvpath::syntax::{TemplatePiece, parse_template};

shardpath_fuzz::target!(|text: &str| {
    let pieces = parse_template(text);
    assert!(!pieces.windows(2).any(|pair| matches!(pair, [TemplatePiece::Text(_), TemplatePiece::Text(_)])));
    match &pieces[..] {
        [] => assert_eq!(text, ""),
        [TemplatePiece::Text(plain)] => assert_eq!(plain, text),
        _ => assert!(text.contains('$')),
    }
});
