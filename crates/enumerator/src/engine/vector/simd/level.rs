//! The vector instructions to use, chosen at run time.

use fearless_simd::{Fallback, Level, Simd};
use itertools::Itertools;
use std::{env, fmt};

/// A set of vector instructions that this CPU has. Every level gives the same bitmaps.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    name: &'static str,
    level: Level,
}

/// `REACHMAP_SIMD` names a level that this CPU lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("REACHMAP_SIMD is `{wanted}`, but this CPU has only: {available}")]
pub struct UnknownVectorLevel {
    /// The level named.
    pub wanted: String,
    /// The levels that would work.
    pub available: String,
}

/// Work that is written once, for any vector level.
pub(crate) trait VectorTask {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

impl VectorLevel {
    /// The levels that the kernel is compiled for, the fastest first. Each has a `Level` only if this CPU supports it.
    fn compiled() -> Vec<(&'static str, Option<Level>)> {
        vec![
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", Level::new().as_neon().map(Level::Neon)),
            ("portable", Some(Level::fallback())),
        ]
    }

    /// The levels of this CPU, the fastest first.
    pub fn available() -> Vec<Self> {
        Self::compiled().into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The level that `REACHMAP_SIMD` names or, without it, the fastest.
    pub fn from_env() -> Result<Self, UnknownVectorLevel> {
        let wanted = env::var_os("REACHMAP_SIMD").unwrap_or_default().to_string_lossy().to_lowercase();
        let available = Self::available();
        let found = available.iter().find(|level| wanted.is_empty() || level.name == wanted);
        found.copied().ok_or_else(|| UnknownVectorLevel { wanted, available: available.iter().join(", ") })
    }

    /// The names of the levels that the kernel is compiled for and this CPU lacks.
    #[cfg(test)]
    pub(super) fn unavailable() -> Vec<&'static str> {
        Self::compiled().into_iter().filter(|(_, level)| level.is_none()).map(|(name, _)| name).collect()
    }

    /// Runs plain code with this level's instructions. They reach `work` only if it is inlined, with all that it calls.
    #[inline]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        struct Plain<Work>(Work);
        impl<T, Work: FnOnce() -> T> VectorTask for Plain<Work> {
            type Output = T;

            fn run<S: Simd>(self, simd: S) -> T {
                simd.vectorize(self.0)
            }
        }
        self.run(Plain(work))
    }

    /// Runs the copy of `task` that was compiled for this level.
    pub(crate) fn run<Task: VectorTask>(self, task: Task) -> Task::Output {
        match self.level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => task.run(simd),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => task.run(simd),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(simd) => task.run(simd),
            _ => task.run(Fallback::new()),
        }
    }
}

impl fmt::Display for VectorLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
