//! What rules can know about their own run.

use shardpath_scalar::date::{DateTime, Strftime};
use shardpath_vm::kernels::cells::{DELIMITER, QUOTE, header_names};
use shardpath_vm::kernels::position::{FILE_NAME, IS_LAST, LINE_COUNT, LINE_NUMBER, TOTAL_LINES};
use shardpath_vm::kernels::values::{join, same_value};
use shardpath_vm::kernels::variables::add_truths;
use shardpath_vm::{Bindings, Kernel, Value};

use super::{Call, Lowering};
use crate::ir::Id;

/// The keys of `$.csvpath`, between spaces.
pub(crate) const RUNTIME_KEYS: &str = "delimiter quotechar file_name total_lines count_lines line_number count_scans \
    count_matches errors_count lines_collected identity scan_part match_part headers valid stopped unmatched-mode \
    validation-mode source-mode run-mode logic-mode explain-mode return-mode print-mode lines_time last_line_time \
    run_started_at year month day hour hour_of_day minute second month_of_year day_of_week";

impl Lowering<'_> {
    /// The operand of a kernel's `Supplied` parameter.
    pub(super) fn supplied(&mut self, name: &str, call: Call) -> Id {
        match name {
            "headers" => self.headers(),
            "width" => self.width(call.rows),
            "line_count" => self.line_count(call.rows),
            "matches_before" => self.count("matches", call.rows),
            "on_header_row" => self.header_rows(call.rows),
            "_is_read" => self.parent().is_some().into(),
            "call_site" => self.ir.constant(call.expr.span.start),
            _ => self.runtime(name, call.rows).expect("the parameter is named after a fact"),
        }
    }

    /// The value of `$.csvpath.name`, if there is such a fact.
    pub(crate) fn runtime(&mut self, name: &str, rows: Id) -> Option<Id> {
        Some(match name {
            "line_number" => self.line_number(rows),
            "count_lines" => {
                let number = self.line_number(rows);
                self.plus(number, Id::YES, rows)
            }
            "count_scans" => self.count("scans", rows),
            "count_matches" => self.matches_so_far(rows),
            "lines_collected" => {
                let (count, none_yet) = (self.count("collected", rows), self.ir.constant(-1i64));
                let is_zero = self.equals(count, 0, rows);
                self.ir.select(rows, is_zero, none_yet, count)
            }
            "errors_count" => self.count("errors", rows),
            "total_lines" => self.by_scan(&TOTAL_LINES, Id::YES),
            "delimiter" => self.ir.call(&DELIMITER, Id::YES, &[]),
            "quotechar" => self.ir.call(&QUOTE, Id::YES, &[]),
            "headers" => {
                let headers = self.headers();
                self.ir.call(&header_names::KERNEL, rows, &[headers])
            }
            "valid" => {
                let failed = self.failed(rows);
                let valid = self.ir.not(failed);
                self.ir.truth(rows, valid)
            }
            "stopped" => self.ir.truth(rows, self.line.flow.stopped),
            "file_name" => self.ir.call(&FILE_NAME, Id::YES, &[]),
            "scan_part" => {
                let brackets = self.path.scan_part(self.source);
                let parts = [self.ir.text("$"), self.ir.call(&FILE_NAME, Id::YES, &[]), self.ir.text(brackets)];
                self.ir.call(&join::KERNEL, rows, &parts)
            }
            part if clock_fact(part, self.options.bindings.now()).is_some() => {
                match self.ir.bindings().map(Bindings::now) {
                    Some(now) => self.ir.constant(clock_fact(part, now)?),
                    None => self.ir.unbound(),
                }
            }
            fixed => self.ir.constant(self.fixed_fact(fixed)?),
        })
    }

    /// A fact that is known when compiling.
    fn fixed_fact(&self, name: &str) -> Option<Value<'static>> {
        Some(match name {
            "identity" => self.path.identity.clone().into(),
            "match_part" => self.source[self.path.match_span.clone()].to_owned().into(),
            "print-mode" => self.path.field(name).unwrap_or("default").to_owned().into(),
            mode if mode.ends_with("-mode") && RUNTIME_KEYS.split(' ').any(|key| key == mode) => {
                self.path.field(mode).map(str::to_owned).into()
            }
            // The clock stands still during a run, so that its results can be repeated.
            "lines_time" | "last_line_time" => 0.0.into(),
            _ => return None,
        })
    }

    /// The matches before this line, and this one too once a look-ahead has found that it matches.
    pub(crate) fn matches_so_far(&mut self, rows: Id) -> Id {
        let before = self.count("matches", rows);
        self.plus(before, self.line.flow.hits, rows)
    }

    /// The table of the fields that the run has added to the metadata, or None.
    pub(crate) fn recorded_metadata(&mut self, rows: Id) -> Id {
        if !self.path.calls(&["file_fingerprint", "store_line_fingerprint"]) {
            return Id::NONE;
        }
        let (fields, empty) = (self.tables.metadata(), self.ir.constant(shardpath_vm::Table::default()));
        self.ir.load(fields, rows, empty)
    }

    /// The field that the run has added to the metadata under this key, or else `otherwise`.
    pub(crate) fn recorded_field(&mut self, key: Id, otherwise: Id, rows: Id) -> Id {
        match self.recorded_metadata(rows) {
            Id::NONE => otherwise,
            fields => self.ir.call(&shardpath_vm::kernels::stacks::look_up::KERNEL, rows, &[fields, key, otherwise]),
        }
    }

    pub(crate) fn line_number(&mut self, rows: Id) -> Id {
        self.ir.call(&LINE_NUMBER, rows, &[])
    }

    /// How many lines so far are not blank.
    pub(crate) fn line_count(&mut self, rows: Id) -> Id {
        self.by_scan(&LINE_COUNT, rows)
    }

    /// Calls a kernel that asks the scan which lines are blank.
    pub(crate) fn by_scan(&mut self, kernel: &'static Kernel, rows: Id) -> Id {
        let scan = self.scan();
        self.ir.call(kernel, rows, &[scan])
    }

    /// How many `scans`, `errors` or `printouts` there have been so far, or `matches` before this line.
    pub(crate) fn count(&mut self, what: &str, rows: Id) -> Id {
        let (variable, zero) = (self.hidden(what), self.ir.constant(0i64));
        self.ir.load(variable, rows, zero)
    }

    /// The count, plus one where `mask` holds.
    pub(crate) fn plus(&mut self, count: Id, mask: Id, rows: Id) -> Id {
        if mask == Id::NO { count } else { self.ir.call(&add_truths::KERNEL, rows, &[count, mask]) }
    }

    /// Whether a number equals a constant.
    pub(crate) fn equals(&mut self, number: Id, constant: i64, rows: Id) -> Id {
        let constant = self.ir.constant(constant);
        self.ir.call(&same_value::KERNEL, rows, &[number, constant])
    }

    /// Whether the file is invalid by now.
    pub(crate) fn failed(&mut self, rows: Id) -> Id {
        let failed = self.hidden("failed");
        self.ir.load(failed, rows, Id::NO)
    }

    /// The row of the first scanned line.
    pub(crate) fn first_scanned(&mut self) -> Id {
        let evaluated = self.line.flow.evaluated;
        let scans = self.count("scans", evaluated);
        let is_first = self.equals(scans, 1, evaluated);
        let is_first = if self.line.handed.skips { is_first } else { self.on_edge(is_first) };
        self.ir.and(evaluated, is_first)
    }

    /// Whether this is the last line.
    pub(crate) fn is_last(&mut self) -> Id {
        if self.line.flow.closing {
            return Id::YES;
        }
        let is_last = self.by_scan(&IS_LAST, Id::YES);
        self.on_edge(is_last)
    }
}

/// A fact about the time at which the run started.
fn clock_fact(name: &str, now: DateTime) -> Option<Value<'static>> {
    let clock = |codes| {
        let mut text = String::new();
        Strftime::new(codes).ok()?.write(now, &mut text);
        Some(text.into())
    };
    Some(match name {
        "run_started_at" => Value::from(now).to_string().into(),
        "year" => i64::from(now.civil.year()).into(),
        "month" => i64::from(now.civil.month()).into(),
        "day" => i64::from(now.civil.day()).into(),
        "hour" => i64::from(now.civil.hour()).into(),
        "minute" => i64::from(now.civil.minute()).into(),
        "second" => i64::from(now.civil.second()).into(),
        "hour_of_day" => clock("%H")?,
        "month_of_year" => clock("%B")?,
        "day_of_week" => clock("%A")?,
        _ => return None,
    })
}
