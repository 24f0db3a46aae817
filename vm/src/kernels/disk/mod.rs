//! Checking the files that cells name.
//!
//! A listing of terabytes may be a single batch, so the rows of a call are shared out among the threads of a [`Disk`].

mod digest;
mod inventory;
mod paths;

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::{fs, io};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub use self::digest::Algorithm;
pub use self::inventory::{LISTED_PATH, LISTED_ROOT, unlisted};
use crate::lift::Call;
use crate::{Column, Effect, Kernel, MAX_THREADS, Value};

/// How files are reached.
#[derive(Debug, Clone, Default)]
pub struct DiskOptions {
    /// Pairs of `FROM` and `TO`. The first `FROM` that occurs in a path is replaced, once.
    pub substitutions: Vec<(String, String)>,
    /// Whether a name must have the exact letter case, even on a file system that ignores it.
    pub exact_case: bool,
    /// The most files that are looked at or read at once, or None for one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// The file system, as the first operand of these kernels.
#[derive(Debug)]
pub struct Disk {
    options: DiskOptions,
    /// All workers share it, so its size limits the whole run.
    pool: OnceLock<Result<ThreadPool, ThreadPoolBuildError>>,
}

impl Disk {
    /// No thread starts until a file is checked.
    pub fn new(options: DiskOptions) -> Self {
        Self { options, pool: OnceLock::new() }
    }

    fn pool(&self) -> Result<&ThreadPool, &ThreadPoolBuildError> {
        let threads = self.options.threads.map_or(0, NonZeroUsize::get).min(MAX_THREADS);
        self.pool.get_or_init(|| ThreadPoolBuilder::new().num_threads(threads).build()).as_ref()
    }
}

/// `disk base name`: None if there is such a file or folder, and otherwise the reason.
pub static MISSING_FILE: Kernel = Kernel::by_hand("missing_file", Effect::Line, |call, out| {
    check(call, out, |disk, [base, name]| disk.existing(base, name).map(drop));
});

/// `disk base name digest algorithm`: None if the file has that digest, and otherwise the reason.
pub static WRONG_DIGEST: Kernel = Kernel::by_hand("wrong_digest", Effect::Line, |call, out| {
    let algorithm = *call.operands.get(4).object::<Algorithm>(0).expect("the operand is a constant algorithm");
    check(call, out, |disk, [base, name, expected]| {
        let mut files = disk.matches(base, name)?;
        files.retain(|path| path.is_file());
        let [file] = &files[..] else { return Err(format!("{name:?} must name one file, and names {}", files.len())) };
        let digest = algorithm.digest(file).map_err(|cause| unreadable(file, &cause))?;
        if digest == expected { Ok(()) } else { Err(format!("the checksum of {file:?} is {digest}")) }
    });
});

/// `disk base name count`: None if that is the number of files, and otherwise the reason.
pub static WRONG_FILE_COUNT: Kernel = Kernel::by_hand("wrong_file_count", Effect::Line, |call, out| {
    check(call, out, |disk, [base, name, expected]| {
        let found = match &disk.matches(base, name)?[..] {
            [folder] if !name.contains('*') && folder.is_dir() => {
                let count = |count, entry: io::Result<fs::DirEntry>| Ok(count + usize::from(entry?.path().is_file()));
                let files = fs::read_dir(folder).and_then(|mut entries| entries.try_fold(0, count));
                files.map_err(|cause| unreadable(folder, &cause))?
            }
            matches => matches.len(),
        };
        if expected.parse() == Ok(found) { Ok(()) } else { Err(format!("found {found}")) }
    });
});

fn unreadable(path: &std::path::Path, cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => format!("{path:?} is not found"),
        _ => format!("{path:?} cannot be read: {cause}"),
    }
}

/// Gives each row None, or why it fails.
fn check<'a, const N: usize>(
    call: Call<'_, 'a>,
    out: &mut Column<'a>,
    test: impl Fn(&Disk, [&str; N]) -> Result<(), String> + Sync,
) {
    let context = call.context;
    for (row, result) in in_parallel(call, test) {
        out.set(row, result.err().map(|reason| context.scratch.keep(&reason)).into());
    }
}

/// Does `work` for each row, on the `N` texts that follow the disk among the operands.
fn in_parallel<T: Send, const N: usize>(
    call: Call,
    work: impl Fn(&Disk, [&str; N]) -> Result<T, String> + Sync,
) -> Vec<(usize, Result<T, String>)> {
    let disk: &Disk = call.operands.get(0).object(0).expect("the operand is a constant disk");
    let mut jobs: Vec<(usize, [Value; N])> = Vec::new();
    call.rows.each(|row| jobs.push((row, std::array::from_fn(|place| call.operands.get(place + 1).get(row)))));
    let run = |(row, values): &(usize, [Value; N])| match values.iter().any(Value::is_none) {
        true => (*row, Err("an argument has no value".to_owned())),
        false => (*row, work(disk, values.each_ref().map(|value| value.as_text().unwrap_or_default()))),
    };
    match disk.pool() {
        Ok(pool) => pool.install(|| jobs.par_iter().with_max_len(1).map(run).collect()),
        Err(cause) => jobs.iter().map(|(row, _)| (*row, Err(format!("no thread could be started: {cause}")))).collect(),
    }
}
