//! Calls that need something besides the data, such as a database or a schema's file.

use shardpath_vm::kernels::values::IS_OUTAGE;
use shardpath_vm::{End, Kernel, Site, SiteKind, Target};

use super::Lowering;
use crate::ir::{Id, Op};

impl Lowering<'_> {
    /// As [`run_on`](Self::run_on). An [outage](shardpath_vm::Fault::outage) ends the run, whatever the validation
    /// mode and the enclosing calls make of errors.
    pub(crate) fn run_outside(&mut self, kernel: &'static Kernel, target: Target, rows: Id, args: &[Id]) -> Id {
        let rows = self.running(rows);
        let result = self.run_on(kernel, target, rows, args);
        let faults = self.ir.faults(result);
        let faults = self.ir.and(rows, faults);
        let outages = self.ir.call(&IS_OUTAGE, faults, &[result]);
        let outages = self.ir.and(faults, outages);
        if outages != Id::NO {
            let site =
                self.tables.site(Site { reported: false, shown: false, ..Site::new(SiteKind::Fault, self.chain()) });
            self.ir.add(Op::Log(site), outages, &[result]);
            self.ir.add(Op::Exit(End::Outage), outages, &[]);
        }
        result
    }
}
