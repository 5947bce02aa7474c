//! The vector instructions to use, chosen at run time.

use crate::enumerate::EnumerateError;
use fearless_simd::Level;
use itertools::Itertools;
use std::{env, fmt};

/// A set of vector instructions that this CPU has. Every level gives the same bitmaps.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    name: &'static str,
    pub(super) level: Level,
}

impl VectorLevel {
    /// The levels of this CPU, the fastest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", Level::new().as_neon().map(Level::Neon)),
            ("portable", Some(Level::fallback())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The level that `REACHMAP_SIMD` names or, without it, the fastest.
    pub fn from_env() -> Result<Self, EnumerateError> {
        let wanted = env::var_os("REACHMAP_SIMD").unwrap_or_default().to_string_lossy().to_lowercase();
        let available = Self::available();
        let found = available.iter().find(|level| wanted.is_empty() || level.name == wanted);
        found.copied().ok_or_else(|| EnumerateError::VectorLevel { wanted, available: available.iter().join(", ") })
    }
}

impl fmt::Display for VectorLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
