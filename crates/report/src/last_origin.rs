//! Most errors come from the same rule as the one before, so what a report says of that is written once and then copied.

use std::ops::Range;
use std::ptr;

use shardpath_engine::Finding;

/// The last finding that was written to a buffer, and where its origin stands there.
#[derive(Default)]
pub(super) struct LastOrigin<'f>(Option<(&'f Finding<'f>, Range<usize>)>);

impl<'f> LastOrigin<'f> {
    /// Appends what `write` would, which depends on nothing but a finding's kind, scope, code, source and header.
    #[inline(always)]
    pub(super) fn write(&mut self, finding: &'f Finding<'f>, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        // The texts are a rule's own, so their places tell them apart sooner than their bytes.
        let texts = |of: &Finding| [Some(of.code), Some(of.source), of.header].map(|text| text.map(ptr::from_ref));
        let origin = |of: &Finding| (of.kind, of.whole_file, of.builtin, texts(of));
        match &self.0 {
            Some((last, written)) if origin(last) == origin(finding) => out.extend_from_within(written.clone()),
            _ => {
                let start = out.len();
                write(out);
                self.0 = Some((finding, start..out.len()));
            }
        }
    }
}
