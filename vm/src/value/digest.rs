//! What has been worked out from a stack or a table, so that the next line need not go over all of it again.

use std::any::Any;
use std::sync::{Mutex, PoisonError};

/// One result of each type. A copy of the collection starts without any.
#[derive(Debug, Default)]
pub(crate) struct DigestCache(Mutex<Vec<Box<dyn Any + Send>>>);

impl DigestCache {
    /// Lends the result of this type, for `update` to bring up to date.
    pub(crate) fn with<T: Any + Send + Default, R>(&self, update: impl FnOnce(&mut T) -> R) -> R {
        let mut digests = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(digest) = digests.iter_mut().find_map(|digest| digest.downcast_mut()) {
            return update(digest);
        }
        let mut digest = T::default();
        let result = update(&mut digest);
        digests.push(Box::new(digest));
        result
    }

    /// Drops all results, as the collection changes in a way that they cannot follow.
    #[inline]
    pub(crate) fn forget(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl Clone for DigestCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}
