//! The indexer agrees with its scalar definition.
#![no_main]

#[allow(dead_code, unused_imports, reason = "the engine uses the rest")]
#[path = "../../src/index/mod.rs"]
mod index;
#[allow(dead_code, reason = "the engine uses the rest")]
#[path = "../../src/source/dialect.rs"]
mod source;

use index::{Index, reference};
use source::Dialect;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut index = Index::default();
    for dialect in [Dialect::default(), Dialect { delimiter: 0, quote: b'\'' }] {
        reference::check(&mut index, text, dialect);
    }
});
