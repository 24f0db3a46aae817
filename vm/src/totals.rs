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

impl Table {
    /// Adds to the total of a key, and gives that.
    #[inline(always)]
    pub(crate) fn add(&mut self, key: Key, notation: Notation, amount: &Decimal) -> Result<f64, Fault> {
        let place = self.place(key);
        self.add_at(place, notation, amount)
    }

    #[inline(always)]
    pub(crate) fn add_at(&mut self, place: usize, notation: Notation, amount: &Decimal) -> Result<f64, Fault> {
        let total = &mut self.entries.values_mut()[place];
        if let Some(unrounded) = self.unrounded.get_mut(place) {
            return unrounded.add(total, notation, amount);
        }
        let mut unrounded = Unrounded::default();
        let sum = unrounded.add(total, notation, amount);
        if unrounded.0.is_some() {
            self.unrounded.resize(place, Unrounded::default());
            self.unrounded.push(unrounded);
        }
        sum
    }

    /// The exact total at a place.
    pub(crate) fn total_at(&self, place: usize) -> Result<Decimal, Fault> {
        let none = Unrounded::default();
        self.unrounded.get(place).unwrap_or(&none).total(&self.entries.values()[place], Notation::LITERAL)
    }
}
