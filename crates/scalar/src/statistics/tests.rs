use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn moments(numbers: &[f64]) -> Moments {
    let mut moments = Moments::default();
    numbers.chunks(2).for_each(|pair| moments.extend(pair));
    moments
}

fn stdev(numbers: &[f64]) -> Option<f64> {
    moments(numbers).stdev()
}

fn pstdev(numbers: &[f64]) -> Option<f64> {
    moments(numbers).pstdev()
}

#[test]
fn deviations_are_rounded_once() {
    assert_eq!(pstdev(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]), Some(2.0));
    assert_eq!(stdev(&[1e15, 1e15 + 1.0, 1e15 + 2.0]), Some(1.0));
    assert_eq!(stdev(&[0.0, 2.0]), Some(2f64.sqrt()));
    assert_eq!(stdev(&[-f64::MAX, f64::MAX]), Some(f64::INFINITY));
    assert_eq!((pstdev(&[0.1]), stdev(&[0.0, 0.0])), (Some(0.0), Some(0.0)));
    assert_eq!((stdev(&[1.0]), stdev(&[]), pstdev(&[])), (None, None, None));
    assert!(stdev(&[1.0, f64::INFINITY]).unwrap().is_nan());
}

#[test]
fn a_median_needs_numbers_that_have_an_order() {
    let mut running = RunningMedian::default();
    assert_eq!(running.median(), None);
    [1.0, f64::NAN, 2.0].into_iter().for_each(|number| running.add(number));
    assert!(running.median().unwrap().is_nan());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn opposites_deviate_by_their_size(number: f64) {
        prop_assert_eq!(pstdev(&[number, -number]), Some(number.abs()));
    }

    #[test]
    fn the_median_is_the_middle_of_the_sorted_numbers(numbers in prop::collection::vec(-9..9i32, 1..30)) {
        let (mut running, mut sorted) = (RunningMedian::default(), Vec::new());
        for number in numbers {
            let foreseen = running.median_with(number.into());
            running.add(number.into());
            prop_assert_eq!(running.median(), Some(foreseen));
            sorted.push(number);
            sorted.sort_unstable();
            let middle_two = sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2];
            prop_assert_eq!(running.median(), Some(f64::from(middle_two) / 2.0));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_estimate_brackets_the_exact_deviation(
        offsets in prop::collection::vec(prop_oneof![-1e3..1e3, Just(0.0), prop::num::f64::NORMAL], 2..40),
        mean in prop_oneof![Just(0.0), Just(0.1), -1e15..1e15],
    ) {
        let numbers: Vec<f64> = offsets.iter().map(|offset| mean + offset).collect();
        let mut estimate = Estimate::default();
        for (count, &number) in (1..).zip(&numbers) {
            estimate.add(number);
            for (population, exact) in [(true, pstdev(&numbers[..count])), (false, stdev(&numbers[..count]))] {
                let holds = |[low, high]: [f64; 2]| exact.is_some_and(|exact| low <= exact && exact <= high);
                prop_assert!(estimate.bounds(population).is_none_or(holds));
            }
        }
    }
}
