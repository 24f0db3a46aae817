//! The indexer agrees with its scalar definition.
#![cfg_attr(fuzzing, no_main)]

use shardpath_csv::Dialect;
use shardpath_csv::index::{Index, check_against_reference};

shardpath_fuzz::target!(|text: &[u8]| {
    let mut index = Index::default();
    for dialect in [Dialect::default(), Dialect { delimiter: 0, quote: b'\'' }] {
        check_against_reference(&mut index, text, dialect);
    }
});
