//! The keys of JSONL, for rules that take it as a table or that name the columns to write.

use std::collections::HashMap;
use std::ptr;

use shardpath_vm::Headers;

use super::RunContext;
use super::meter::Stopwatch;
use super::shards::Shards;
use crate::Error;
use crate::input::Input;
use crate::lines::{Layout, Records, first_keys};

/// The keys of the first records, and after them those among the `named` that only later records have.
///
/// A name also stands for a key in another letter case. To look for one, the input is read ahead of the run.
pub(super) fn with_named(
    named: &[String],
    input: &mut Input,
    layout: &Layout,
    context: &RunContext,
) -> Result<Vec<String>, Error> {
    let first = first_keys(input, layout, &context.options.read);
    let (lacking, mut keys) = (lacking(named, &first), first.names().to_vec());
    if !lacking.is_empty() {
        let lowered: Vec<String> = lacking.iter().map(|name| name.to_lowercase()).collect();
        let is_enough = |found: &FirstPlaces| lacking.iter().all(|&name| found.contains_key(name));
        let later = search(input, layout, context, |key| lowered.contains(&key.to_lowercase()), is_enough)?;
        for (name, lowered) in lacking.into_iter().zip(&lowered) {
            let found =
                later.iter().find(|&key| key == name).or(later.iter().find(|key| key.to_lowercase() == *lowered));
            keys.extend(found.filter(|key| !keys.contains(key)).cloned());
        }
    }
    Ok(keys)
}

/// The names that stand for none of the keys.
pub(super) fn lacking<'n>(named: &'n [String], keys: &Headers) -> Vec<&'n String> {
    let is_key =
        |name: &str| keys.find(name).is_some() || keys.names().iter().any(|key| key.eq_ignore_ascii_case(name));
    named.iter().filter(|name| !is_key(name)).collect()
}

/// The keys of all records, in the order in which they first come.
pub(super) fn all(input: &mut Input, layout: &Layout, context: &RunContext) -> Result<Vec<String>, Error> {
    let most = context.options.read.max_columns;
    let keys = search(input, layout, context, |_| true, |found| found.len() > most)?;
    if keys.len() > most {
        let reason = format!("its records have more than {most} different keys; --max-columns raises this limit");
        return Err(Error::refusal(&input.name, reason));
    }
    Ok(keys)
}

/// Refuses lines that have no keys to make columns of.
pub(super) fn check_objects(keys: &[String], input: &Input) -> Result<(), Error> {
    let reason = "it has no columns, because its first lines are no JSON objects with keys";
    if keys.is_empty() && !input.head.trim_ascii().is_empty() {
        Err(Error::refusal(&input.name, reason))
    } else {
        Ok(())
    }
}

/// The line on which a key first comes, and its index there.
type FirstPlaces = HashMap<String, (u64, usize)>;

/// The keys that are wanted, in the order in which they first come, until a worker has enough. A stream is spooled.
fn search(
    input: &mut Input,
    layout: &Layout,
    context: &RunContext,
    is_wanted: impl Fn(&str) -> bool + Sync,
    is_enough: impl Fn(&FirstPlaces) -> bool + Sync,
) -> Result<Vec<String>, Error> {
    input.spool()?;
    let name = input.name.clone();
    let shards = Shards::new(input, layout, context)?;
    let search = || {
        let (mut records, mut found, mut watch) = (Records::new(layout), FirstPlaces::new(), Stopwatch::start(None));
        // What cannot be read is left to the run, which reports it if it gets so far.
        while shards.next(&mut records, &mut watch).is_some() {
            context.check_cancelled()?;
            let (lines, first_line, mut latest) = (records.lines(), records.shard.position().line, ptr::null());
            for (line, keys) in (0..lines.count()).filter_map(|line| Some((line, lines.keys(line)?))) {
                if std::mem::replace(&mut latest, ptr::from_ref(keys)) == ptr::from_ref(keys) {
                    continue;
                }
                for (index, key) in keys.names().iter().enumerate() {
                    if !found.contains_key(key) && is_wanted(key) {
                        found.insert(key.clone(), (first_line + line as u64, index));
                    }
                }
            }
            if is_enough(&found) {
                shards.close();
            }
        }
        Ok(found)
    };
    let found = context.within_memory(None, name, || shards.share(search, || ()))?;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_unstable();
    found.dedup_by(|later, first| later.0 == first.0);
    found.sort_unstable_by_key(|&(_, place)| place);
    Ok(found.into_iter().map(|(key, _)| key).collect())
}
