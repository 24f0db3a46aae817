//! Checking the files that cells name.
//!
//! A listing of terabytes may be a single batch, so the rows of a call are shared out among the threads of the host's
//! [`Disk`]. The operand `disk` holds the [`DiskOptions`].

mod inventory;

use std::sync::OnceLock;

pub use self::inventory::{LISTED_PATH, LISTED_ROOT, unlisted};
use crate::host::{Algorithm, Disk, DiskOptions};
use crate::lift::KernelCall;
use crate::{Column, Effect, Kernel, Value};

/// `disk base name`: None if there is such a file or folder, and otherwise the reason.
pub static MISSING_FILE: Kernel = Kernel::by_hand("missing_file", Effect::Line, |call, out| {
    check(call, out, |disk, [base, name]| disk.existing(base, name).map(drop));
});

/// `disk base name digest algorithm`: None if the file has that digest, and otherwise the reason.
pub static WRONG_DIGEST: Kernel = Kernel::by_hand("wrong_digest", Effect::Line, |call, out| {
    let algorithm = *call.operands.get(4).object::<Algorithm>(0).expect("the operand is a constant algorithm");
    check(call, out, |disk, [base, name, expected]| {
        let (file, digest) = disk.digest(base, name, algorithm)?;
        if digest == expected { Ok(()) } else { Err(format!("the checksum of {file:?} is {digest}")) }
    });
});

/// `disk base name count`: None if that is the number of files, and otherwise the reason.
pub static WRONG_FILE_COUNT: Kernel = Kernel::by_hand("wrong_file_count", Effect::Line, |call, out| {
    check(call, out, |disk, [base, name, expected]| {
        let found = disk.count(base, name)?;
        if expected.parse() == Ok(found) { Ok(()) } else { Err(format!("found {found}")) }
    });
});

/// Gives each row None, or why it fails.
fn check<'a, const N: usize>(
    call: KernelCall<'_, 'a>,
    out: &mut Column<'a>,
    test: impl Fn(&dyn Disk, [&str; N]) -> Result<(), String> + Sync,
) {
    let context = call.context;
    for (row, result) in in_parallel(call, test) {
        out.set(row, result.err().map(|reason| context.scratch.keep(&reason)).into());
    }
}

/// Does `work` for each row, on the `N` texts that follow the disk among the operands.
fn in_parallel<T: Send + Sync, const N: usize>(
    call: KernelCall,
    work: impl Fn(&dyn Disk, [&str; N]) -> Result<T, String> + Sync,
) -> Vec<(usize, Result<T, String>)> {
    let options: &DiskOptions = call.operands.get(0).object(0).expect("the options are a constant");
    let disk = &*call.context.host().disk(options);
    let mut jobs: Vec<(usize, [Value; N])> = Vec::new();
    call.rows.each(|row| jobs.push((row, std::array::from_fn(|place| call.operands.get(place + 1).get(row)))));
    let results: Vec<OnceLock<_>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let run = |values: &[Value; N]| match values.iter().any(Value::is_none) {
        true => Err("an argument has no value".to_owned()),
        false => work(disk, values.each_ref().map(|value| value.as_text().unwrap_or_default())),
    };
    let failure =
        disk.in_parallel(jobs.len(), &|job| _ = results[job].set(run(&jobs[job].1))).err().unwrap_or_default();
    let results = results.into_iter().map(|result| result.into_inner().unwrap_or_else(|| Err(failure.clone())));
    jobs.iter().map(|(row, _)| *row).zip(results).collect()
}
