//! Writes any number of orders, in the shape of `orders.csv`, to standard output.

use std::io::{self, BufWriter, Write};

use clap::Parser;

mod shape;

/// Writes generated orders to standard output.
#[derive(Parser)]
struct Arguments {
    /// How many orders; a million take about 75 MB
    orders: u64,
    /// The same seed gives the same file
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> io::Result<()> {
    let Arguments { orders, seed } = Arguments::parse();
    let mut out = BufWriter::with_capacity(1 << 20, io::stdout().lock());
    shape::write_orders(orders, seed, &mut out)?;
    out.flush()
}
