//! Running totals. Rules see each as a float, but it is kept exactly, so the order of adding does not matter.

use shardpath_scalar::number::{Decimal, Scaled};

use crate::keys::Key;
use crate::state::Variable;
use crate::{Fault, Notation, Table, Value};

/// The digits of a total that has more than its float shows. They count for as long as that float stands.
#[derive(Debug, Clone, Default)]
pub(crate) struct Unrounded(Option<Box<(u64, Decimal)>>);

impl Unrounded {
    /// The exact value of a total. Rules may have put anything there, such as a cell of this notation.
    pub(crate) fn total(&self, rounded: &Value, notation: Notation) -> Result<Decimal, Fault> {
        match (rounded, self.0.as_deref()) {
            (Value::Float(float), Some((bits, exact))) if float.to_bits() == *bits => Ok(exact.clone()),
            (Value::None, _) => Ok(Decimal::default()),
            _ => rounded.read_decimal(notation).unwrap_or_else(|| Err(Fault::misfit(rounded, "a number to add to"))),
        }
    }

    /// Adds to a total, and gives it.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        rounded: &mut Value<'static>,
        notation: Notation,
        amount: &Decimal,
    ) -> Result<f64, Fault> {
        match self.0.is_none().then(|| add_short(rounded, amount)).flatten() {
            Some(total) => Ok(total),
            None => self.add_at_any_size(rounded, notation, amount),
        }
    }

    #[inline(never)]
    fn add_at_any_size(
        &mut self,
        rounded: &mut Value<'static>,
        notation: Notation,
        amount: &Decimal,
    ) -> Result<f64, Fault> {
        let total = self.total(rounded, notation)?.plus(amount);
        let float = total.to_float();
        *rounded = float.into();
        match (&mut self.0, total.to_scaled()) {
            (kept, Some(_)) => *kept = None,
            (Some(kept), None) => **kept = (float.to_bits(), total),
            (kept, None) => *kept = Some(Box::new((float.to_bits(), total))),
        }
        Ok(float)
    }
}

/// Adds to a float that is all there is to a total, if that stays so.
#[inline(always)]
fn add_short(total: &mut Value<'static>, amount: &Decimal) -> Option<f64> {
    let (Value::Float(total), Scaled { units, places }) = (total, amount.to_scaled()?) else { return None };
    *total = Scaled::new(Scaled::of_float(*total, places)?.units + units, places)?.to_float();
    Some(*total)
}

impl Variable {
    /// Adds to the total that it holds or starts, and gives that.
    #[inline(always)]
    pub(crate) fn add(&mut self, notation: Notation, amount: &Decimal) -> Result<f64, Fault> {
        self.1.add(self.0.get_or_insert_default(), notation, amount)
    }
}

/// What a table keeps beside its totals, by the places of their keys.
#[derive(Debug, Clone, Default)]
pub(crate) struct Subtotals {
    unrounded: Vec<Unrounded>,
    /// What has yet to be added, in units of so many places. While there is any, all values are floats.
    pending: Vec<i128>,
    places: u8,
}

impl Table {
    /// Adds to the total of a key, and gives that.
    #[inline(always)]
    pub(crate) fn add(&mut self, key: Key, notation: Notation, amount: &Decimal) -> Result<f64, Fault> {
        let place = self.place(key);
        self.add_at(place, notation, amount)
    }

    #[inline(always)]
    fn add_at(&mut self, place: usize, notation: Notation, amount: &Decimal) -> Result<f64, Fault> {
        let total = &mut self.entries.values_mut()[place];
        if let Some(unrounded) = self.subtotals.as_mut().and_then(|kept| kept.unrounded.get_mut(place)) {
            return unrounded.add(total, notation, amount);
        }
        let mut unrounded = Unrounded::default();
        let sum = unrounded.add(total, notation, amount);
        if unrounded.0.is_some() {
            let all = &mut self.subtotals.get_or_insert_default().unrounded;
            all.resize(place, Unrounded::default());
            all.push(unrounded);
        }
        sum
    }

    /// The exact total at a place.
    pub(crate) fn total_at(&self, place: usize) -> Result<Decimal, Fault> {
        let (none, kept) = (Unrounded::default(), self.subtotals.as_ref().and_then(|kept| kept.unrounded.get(place)));
        kept.unwrap_or(&none).total(&self.entries.values()[place], Notation::LITERAL)
    }

    /// The place of each key that has an id, and a sum for each place, to which units of so many places can be added.
    /// Nothing may read the table until it has been [settled](Self::settle). None if some value is no total.
    pub(crate) fn pending(&mut self, places: u8) -> Option<(&[u32], &mut [i128])> {
        if self.subtotals.as_ref().is_some_and(|kept| kept.places != places) {
            self.settle();
        }
        let kept = self.subtotals.get_or_insert_default();
        let values = self.entries.values();
        values[kept.pending.len()..].iter().all(|value| matches!(value, Value::Float(_))).then_some(())?;
        kept.pending.resize(values.len(), 0);
        kept.places = places;
        Some((self.entries.places_by_id(), &mut kept.pending))
    }

    /// Adds what is pending.
    pub(crate) fn settle(&mut self) {
        let Some(kept) = &mut self.subtotals else { return };
        let (pending, places) = (std::mem::take(&mut kept.pending), kept.places);
        for (place, units) in pending.into_iter().enumerate().filter(|&(_, units)| units != 0) {
            self.add_at(place, Notation::LITERAL, &Decimal::new(units, places.into())).expect("it is a float");
        }
    }
}
