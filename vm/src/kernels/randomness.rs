//! Random numbers. They depend on the seed, the call and the line alone, and so not on shards or threads.

use fastrand::Rng;

use crate::lift::{Supplied, VariableView};
use crate::state::Variable;
use crate::{Context, Fault, List, Value};

/// The most numbers that one deck holds.
const LARGEST_DECK: u64 = 10_000_000;

kernel! {
    /// A random whole number from `low` to `high`, both included.
    pub fn random(
        low: i64,
        high: i64,
        call_site: Supplied<i64>,
        line_number: Supplied<i64>,
        context: &Context<'a>,
    ) -> Result<i64, Fault> {
        check_bounds(low, high)?;
        Ok(generator(call_site.0, line_number.0, context).i64(low..=high))
    }

    /// Takes the next number off the deck, which starts as those from `low` to just below `high`, in random order.
    pub fn deal(
        low: i64,
        high: i64,
        call_site: i64,
        line_number: i64,
        context: &Context<'a>,
        deck: &mut Variable,
    ) -> Result<Option<Value<'a>>, Fault> {
        check_bounds(low, high)?;
        if deck.value().is_none() {
            if high.abs_diff(low) > LARGEST_DECK {
                return Err(Fault::new("limit", format_args!("at most {LARGEST_DECK} numbers can be shuffled")));
            }
            let mut numbers: Vec<i64> = (low..high).collect();
            generator(call_site, line_number, context).shuffle(&mut numbers);
            deck.set(&List::from_iter(numbers).into());
        }
        Ok(List::open(deck)?.pop())
    }
}

/// The source of one call's randomness on one line.
pub(crate) fn generator(call_site: i64, line_number: i64, context: &Context) -> Rng {
    // Neighbouring numbers are spread over all bits, and the generator itself mixes each into the seed.
    const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |seed: u64, part: i64| Rng::with_seed(seed ^ part.cast_unsigned().wrapping_mul(SPREAD)).u64(..);
    Rng::with_seed(mix(mix(context.seed(), call_site), line_number))
}

fn check_bounds(low: i64, high: i64) -> Result<(), Fault> {
    match low < high {
        true => Ok(()),
        false => Err(Fault::new("range", format_args!("the upper bound {high} is not above the lower bound {low}"))),
    }
}
