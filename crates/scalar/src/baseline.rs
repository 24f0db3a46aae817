//! The vector instructions that every CPU of the target has. They need no dispatch, so they inline into any loop.

cfg_select! {
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2", target_feature = "fxsr") => {
        pub(crate) type Baseline = fearless_simd::Sse2;
        // SAFETY: the whole program is compiled for these features.
        pub(crate) const BASELINE: Baseline = unsafe { Baseline::assume_supported() };
    }
    all(target_arch = "aarch64", target_feature = "neon") => {
        pub(crate) type Baseline = fearless_simd::Neon;
        // SAFETY: the whole program is compiled for this feature.
        pub(crate) const BASELINE: Baseline = unsafe { Baseline::assume_supported() };
    }
    _ => {
        pub(crate) type Baseline = fearless_simd::Fallback;
        pub(crate) const BASELINE: Baseline = Baseline::new();
    }
}
