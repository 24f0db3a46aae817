//! Generated orders, for the example that writes them and for the benchmarks.

use std::io::{self, Write};

const STORES: [&str; 6] = ["Leeds", "Cork", "Malmö", "Porto", "Kraków", "Den Haag"];
/// The category, the prefix of the SKU, and the product as a cell.
const PRODUCTS: [(&str, &str, &str); 8] = [
    ("Bakery", "BA", "Rye loaf"),
    ("Drinks", "DR", "Green tea"),
    ("Drinks", "DR", "Apple juice"),
    ("Garden", "GA", "Watering can"),
    ("Hardware", "HA", r#""Hinge, 3"" brass""#),
    ("Stationery", "ST", r#""Notebook, ruled""#),
    ("Stationery", "ST", "Fountain pen"),
    ("Toys", "TO", "Kite"),
];
/// Each of the four faults that `orders.csvpath` looks for is in one order of so many.
const FAULT_RARITY: u32 = 1000;

/// Writes the header row and `count` orders. The same seed gives the same bytes.
pub fn write_orders(count: u64, seed: u64, out: &mut impl Write) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    writeln!(out, "order,date,store,category,product,sku,upc,quantity,price")?;
    for order in (1001u64..).take(count as usize) {
        let [bad_category, no_sku, no_upc, bad_price] = [(); 4].map(|()| random.u32(..FAULT_RARITY) == 0);
        let store = STORES[random.u32(..STORES.len() as u32) as usize];
        let (category, prefix, product) = PRODUCTS[random.u32(..PRODUCTS.len() as u32) as usize];
        let category = if bad_category { "Sundries" } else { category };
        write!(out, "{order},2025-{:02}-{:02},{store},{category},{product},", random.u8(1..=12), random.u8(1..=28))?;
        if !no_sku {
            write!(out, "{prefix}-{}", random.u32(10_000..100_000))?;
        }
        write!(out, ",")?;
        if !no_upc {
            write!(out, "4800{:08}", random.u32(..100_000_000))?;
        }
        let point = if bad_price { '-' } else { '.' };
        writeln!(out, ",{},{}{point}{:02}", random.u8(1..=24), random.u8(..60), random.u8(..100))?;
    }
    Ok(())
}
