//! The ways in which this CPU can build an index, so that tests and benchmarks reach those that it would not choose.

use fearless_simd::Level;

use super::Index;
use super::bitmap::Bitmap;
use crate::Dialect;

/// An instruction set, and a form for the separators.
#[derive(Debug, Clone, Copy)]
pub struct Variant {
    /// Such as `avx2`, or `avx2-bitmap` where the separators are not listed.
    pub name: &'static str,
    level: Level,
    keeps_bitmap: bool,
}

impl Variant {
    /// All that this CPU can run, from the widest instruction set down.
    pub fn all() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let optional = {
            let (best, listing) = (Level::new(), |name, level| Self { name, level, keeps_bitmap: false });
            let avx2 = best.as_avx2().map(Level::Avx2);
            let bitmap = avx2.filter(|&level| Bitmap::new(level).is_some());
            [
                best.as_avx512().map(|simd| listing("avx512", Level::Avx512(simd))),
                avx2.map(|level| listing("avx2", level)),
                bitmap.map(|level| Self { name: "avx2-bitmap", level, keeps_bitmap: true }),
                best.as_sse4_2().map(|simd| listing("sse4.2", Level::Sse4_2(simd))),
            ]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let optional = [Some(Self { name: "detected", level: Level::new(), keeps_bitmap: false })];
        let baseline = Self { name: "baseline", level: Level::baseline(), keeps_bitmap: false };
        optional.into_iter().flatten().chain([baseline]).collect()
    }
}

impl Index {
    /// As [`build`](Self::build), in the given way.
    pub fn build_as(&mut self, variant: Variant, text: &[u8], dialect: Dialect) {
        self.bitmap = variant.keeps_bitmap.then(|| self.bitmap.take().or_else(|| Bitmap::new(variant.level))).flatten();
        self.build_at(variant.level, text, dialect);
    }
}

#[cfg(test)]
mod tests {
    use std::mem::discriminant;

    use fearless_simd::Simd;

    use super::*;

    #[test]
    fn each_variant_runs_at_its_own_level_and_the_first_at_the_best() {
        let all = Variant::all();
        assert_eq!(discriminant(&all[0].level), discriminant(&Level::new()));
        for Variant { name, level, .. } in all {
            let dispatched = fearless_simd::dispatch!(level, simd => simd.level());
            assert_eq!(discriminant(&dispatched), discriminant(&level), "{name}");
        }
    }
}
