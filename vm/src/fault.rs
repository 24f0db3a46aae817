//! Why a call gave no value on one row.

use std::fmt::Display;

use shardpath_scalar::date::NoDate;

use crate::Value;

/// An error that belongs to one row. The rest of the batch goes on.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault(Box<Details>);

#[derive(Debug, Clone, PartialEq)]
struct Details {
    code: &'static str,
    message: String,
    gist: Option<&'static str>,
    operand: Option<usize>,
    cell: Option<[String; 2]>,
}

impl Fault {
    /// The code of an [outage](Self::outage).
    pub const OUTAGE: &str = "outage";

    /// A failure of the surroundings, such as a database that is gone. It says nothing about the row.
    pub fn outage(message: impl Display) -> Self {
        Self::new(Self::OUTAGE, message)
    }

    /// A fault with a stable `code` for programs and a `message` for people.
    #[cold]
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self::worded(code, message.to_string())
    }

    /// As [`new`](Self::new), without a copy of the message.
    pub fn worded(code: &'static str, message: String) -> Self {
        Self(Box::new(Details { code, message, gist: None, operand: None, cell: None }))
    }

    /// Sums up what is wrong, whatever the value, in a few words such as "below the minimum".
    #[must_use]
    pub fn in_short(mut self, gist: &'static str) -> Self {
        self.0.gist = Some(gist);
        self
    }

    /// Names the column and the value that the fault is about.
    #[must_use]
    pub fn about(mut self, column: String, value: &str) -> Self {
        self.0.cell = Some([column, value.to_owned()]);
        self
    }

    /// The column and the value that it is about, if it names them.
    pub fn cell(&self) -> Option<&[String; 2]> {
        self.0.cell.as_ref()
    }

    /// The value is not what was `wanted`, such as "a number".
    #[cold]
    pub fn misfit(value: &Value, wanted: &str) -> Self {
        // A conversion has left its own fault in the value's place.
        if let Some(fault) = value.as_object::<Self>() {
            return fault.clone();
        }
        const USUAL: [&str; 4] = ["not a number", "not a whole number", "not a date", "not text"];
        let mut fault = Self::new("type", format_args!("{} is not {wanted}", value.brief()));
        fault.0.gist = USUAL.into_iter().find(|gist| gist.strip_prefix("not ") == Some(wanted));
        fault
    }

    /// The value is no date, for this reason.
    #[cold]
    pub(crate) fn no_date(value: &Value, reason: &NoDate) -> Self {
        let mut fault = Self::misfit(value, "a date");
        fault.0.message += &match reason {
            NoDate::Unreadable => String::new(),
            NoDate::UnknownZone(zone) => {
                format!(": the time zone {zone} is unknown, so write its offset, such as +0100")
            }
            _ => ": a date needs a day, a month and a year".to_owned(),
        };
        fault
    }

    /// There is no value where one must be, but only this, which is none-like.
    #[cold]
    pub fn required(value: &Value) -> Self {
        const REQUIRED: &str = "a value is required";
        match value.as_text().filter(|_| !value.is_blank()) {
            Some(_) => Self::new(
                "required",
                format_args!("{REQUIRED}, and {} counts as missing; --missing sets the words that do", value.brief()),
            ),
            None => Self::new("required", REQUIRED),
        }
    }

    /// Blames one of the kernel's operands, so that the error can name its column.
    #[must_use]
    pub fn of_operand(mut self, operand: usize) -> Self {
        self.0.operand = Some(operand);
        self
    }

    /// The kind of fault.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What went wrong [in short](Self::in_short), if that says more than the code.
    pub fn gist(&self) -> Option<&'static str> {
        self.0.gist
    }

    /// The operand to blame, if one is.
    pub fn operand(&self) -> Option<usize> {
        self.0.operand
    }
}
