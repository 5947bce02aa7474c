//! The flags that bound what a job takes of the machine.

use super::caller::Caller;
use anyhow::Context;
use reachmap_enumerator::memory::{Budget, Memory};

/// The flags that bound what a job takes of the machine.
#[derive(clap::Args)]
pub struct ResourceFlags {
    /// The number of threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// A bound on peak memory, such as 500M or 2G [default: half of what the system allows]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Memory>,
}

impl ResourceFlags {
    /// Sets the number of threads for the rest of the process, and gives the memory budget.
    pub fn apply(&self) -> anyhow::Result<Memory> {
        self.apply_with(None)
    }

    /// The same, with no more threads than can each have `thread_bytes` of the budget.
    pub fn apply_with(&self, thread_bytes: Option<u64>) -> anyhow::Result<Memory> {
        // Read the system's limits before any thread starts, since each thread uses some of what `ulimit -v` allows.
        let memory = self.memory.map_or_else(Memory::default, Memory::within_addresses);
        let asked = self.threads.map(usize::from);
        let fewer = thread_bytes.and_then(|bytes| {
            let wanted = asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
            Some(Budget::from(memory).threads_up_to(wanted, bytes)).filter(|&fitting| fitting < wanted)
        });
        // A caller has started the threads already, for this command alone.
        if let Some(threads) = fewer.or(asked).filter(|_| Caller::current().is_none()) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
            pool.with_context(|| format!("cannot start {threads} threads; pass fewer with --threads"))?;
        }
        Ok(memory)
    }
}
