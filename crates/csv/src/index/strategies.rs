//! What property tests of the index and the splitter draw their texts from.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Runs of the characters that matter, in texts that range from all structure to mostly words.
pub fn awkward_text(max_pieces: usize) -> impl Strategy<Value = String> {
    const PIECES: [&str; 18] = [
        ",",
        "\n",
        "a",
        "\"",
        "\r\n",
        "\r",
        "\"\"",
        " ",
        "é",
        "\u{a0}",
        ",\"",
        "\",",
        "\"\n",
        "\0",
        ",\"b\",",
        "some words",
        ",,,,,,,,,,,,,,,,,,,,,,,,",
        "a cell that is long enough to fill a whole block of sixty-four bytes",
    ];
    (2..=PIECES.len())
        .prop_flat_map(move |kinds| prop::collection::vec(prop::sample::select(&PIECES[..kinds]), 0..max_pieces))
        .prop_map(|pieces| pieces.concat())
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
