//! The memory that a job may use.

use bytesize::ByteSize;
use std::{fmt, str::FromStr, sync::LazyLock};
use sysinfo::{MemoryRefreshKind, System};

/// A bound on peak memory. The default is half of the machine's, or of its container's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memory(u64);

impl Memory {
    /// A budget of this many bytes.
    pub const fn from_bytes(bytes: u64) -> Self {
        Self(bytes)
    }

    /// The budget in bytes.
    pub const fn bytes(self) -> u64 {
        self.0
    }
}

impl Default for Memory {
    fn default() -> Self {
        static MACHINE_BYTES: LazyLock<u64> = LazyLock::new(|| {
            let mut system = System::new();
            system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
        });
        Self(*MACHINE_BYTES / 2)
    }
}

impl FromStr for Memory {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = text.parse::<ByteSize>();
        size.map(|size| Self(size.0))
            .map_err(|_| format!("cannot read `{text}` as a size; write one such as 500M or 2G"))
    }
}

impl fmt::Display for Memory {
    /// Rounds up, so that the text is a budget that is large enough.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.div_ceil(1_000_000) {
            megabytes @ ..10_000 => write!(f, "{megabytes}M"),
            megabytes => write!(f, "{}G", megabytes.div_ceil(1000)),
        }
    }
}
