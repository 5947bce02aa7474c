//! How a bound on memory is divided among uses and among threads.

use super::allocator;
use super::bound::Memory;
use crate::task::Task;
use rayon::prelude::*;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What a process holds before any work: the pages of its code that it has run, its stacks, and small buffers. Linux
/// maps twice as many pages of code if it has the program's file cached in large pieces, as it does after a build.
const PROCESS_BYTES: u64 = 22_000_000;

/// The least share for a thread whose need is not known beforehand. It holds the search of any usual puzzle.
pub(crate) const USUAL_SHARE_BYTES: u64 = 16_000_000;

/// With this many bytes to spare, let the allocator keep freed buffers: returning them would only cost page faults.
const SPARE_BYTES: u64 = 500_000_000;

/// Items are handed out in about this many runs for each thread, so that the threads end together.
const CHUNKS_PER_THREAD: usize = 64;

/// Some of the bytes that a [`Memory`] allows. It remembers how it was cut from that bound, so that a refusal can
/// name the bound that would do.
///
/// ```
/// use reachmap_enumerator::memory::{Budget, Memory};
///
/// let half = Budget::from(Memory::from_bytes(100_000_000)).share(2);
/// let refusal = half.less(half.bytes() + 5_000_000).unwrap_err();
/// assert_eq!(refusal.needed, Some(Memory::from_bytes(110_000_000)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    limit: Memory,
    /// The bytes of `limit` that are set aside for other uses. It may be more than all of them.
    set_aside: u64,
    /// The number of equal shares of the rest. This budget is one of them.
    shares: u64,
    /// What each thread holds, whatever work it does.
    thread_bytes: u64,
    /// The threads that [`Budget::retry`] is trying the work on.
    threads: usize,
}

impl From<Memory> for Budget {
    /// All that the bound leaves for work.
    fn from(memory: Memory) -> Self {
        Self { limit: memory.within_addresses(), set_aside: PROCESS_BYTES, shares: 1, thread_bytes: 0, threads: 1 }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Memory::default().into()
    }
}

impl Budget {
    /// The bytes that the holder may use.
    pub fn bytes(self) -> u64 {
        self.limit.bytes().saturating_sub(self.set_aside) / self.shares
    }

    /// The peak memory of the process, if the holder of each share uses `bytes`.
    pub fn peak_with(self, bytes: u64) -> Memory {
        Memory::from_bytes(self.set_aside.saturating_add(bytes.saturating_mul(self.shares)))
    }

    /// As [`Budget::peak_with`], for a holder that would like `bytes` and keeps to the budget.
    pub fn expected_peak(self, bytes: u64) -> Memory {
        self.peak_with(bytes).min(self.limit)
    }

    /// What is left once `bytes` are set aside for something else, which may be nothing.
    pub fn after(self, bytes: u64) -> Self {
        Self { set_aside: self.peak_with(bytes).bytes(), ..self }
    }

    /// As [`Budget::after`], but a refusal if the bytes do not fit.
    pub fn less(self, bytes: u64) -> Result<Self, OverBudget> {
        match self.peak_with(bytes) {
            needed if needed > self.limit => Err(OverBudget { limit: self.limit, needed: Some(needed) }),
            _ => Ok(self.after(bytes)),
        }
    }

    /// The same, or less if that is more than `bytes`.
    pub fn at_most(self, bytes: u64) -> Self {
        self.after(self.bytes().saturating_sub(bytes))
    }

    /// One of `shares` equal shares.
    pub fn share(self, shares: usize) -> Self {
        Self { shares: self.shares.saturating_mul(shares.max(1) as u64), ..self }
    }

    /// For work that makes and frees buffers of some megabytes, and may come to hold `bytes`. If that leaves little of
    /// the budget, such buffers go back to the system as they are freed, for the rest of the process.
    pub fn free_large_buffers_near(self, bytes: u64) {
        if self.bytes().saturating_sub(bytes) < SPARE_BYTES {
            allocator::free_buffers_from(1 << 18);
        }
    }

    /// For the start of a program that streams blocks of some megabytes. Where the budget has room, freed buffers are
    /// kept for the next block, since fresh pages cost about a tenth of the time.
    pub fn prepare_for_blocks(self) {
        allocator::free_buffers_from(1 << 25);
        self.free_large_buffers_near(0);
    }

    /// The refusal for work that has filled this budget, and whose whole need is not known.
    pub fn exceeded(self) -> OverBudget {
        OverBudget { limit: self.limit, needed: None }
    }

    /// The same budget, for work in which each thread holds `bytes` more, whatever it does.
    pub fn with_thread_cost(self, bytes: u64) -> Self {
        Self { thread_bytes: self.thread_bytes.saturating_add(bytes), ..self }
    }

    /// The most threads of the current rayon pool that can each have `bytes_each`, and at least one.
    pub fn threads(self, bytes_each: u64) -> usize {
        self.threads_up_to(rayon::current_num_threads(), bytes_each)
    }

    /// The same of `most` threads. It starts no pool.
    pub fn threads_up_to(self, most: usize, bytes_each: u64) -> usize {
        let each = bytes_each.saturating_add(self.thread_bytes).max(1);
        (self.bytes() / each).min(most as u64).max(1) as usize
    }

    /// What is left once so many threads have what [each holds](Budget::with_thread_cost).
    pub fn after_threads(self, threads: usize) -> Self {
        Self { thread_bytes: 0, ..self.after(self.thread_bytes.saturating_mul(threads as u64)) }
    }

    /// Runs `work` on a rayon pool of [`Budget::threads`] threads, and gives it one thread's share.
    pub fn install<T: Send>(self, bytes_each: u64, work: impl FnOnce(Self) -> T + Send) -> T {
        let threads = self.threads(bytes_each);
        self.on_threads(threads, |budget| work(budget.share(threads)))
    }

    /// Runs `work` on a rayon pool of no more than `threads` threads, and gives it what they leave.
    pub(crate) fn on_threads<T: Send>(self, threads: usize, work: impl FnOnce(Self) -> T + Send) -> T {
        let (is_fewer, budget) = ((1..rayon::current_num_threads()).contains(&threads), self.after_threads(threads));
        if !is_fewer {
            return work(budget);
        }
        // The threads end before this returns, so that the next pool's threads take over their heaps.
        let mut work = Some(work);
        let mut run = || work.take().expect("the work runs once")(budget);
        let (pool, task) = (rayon::ThreadPoolBuilder::new().num_threads(threads), Task::current());
        let pool = pool.start_handler(move |_| task.iter().for_each(Task::join));
        pool.build_scoped(|thread| thread.run(), |pool| pool.install(&mut run)).unwrap_or_else(|_| run())
    }

    /// Runs `work` on a rayon pool of `threads` threads. If `lacks_memory` says that it ran short of memory, runs it
    /// again on half as many threads, and so on down to one.
    pub fn retry<T: Send>(
        self,
        mut threads: usize,
        mut work: impl FnMut(Self) -> T + Send,
        lacks_memory: impl Fn(&T) -> bool,
    ) -> T {
        loop {
            let result = self.on_threads(threads, |budget| work(Self { threads, ..budget }));
            if threads <= 1 || !lacks_memory(&result) {
                return result;
            }
            threads /= 2;
        }
    }

    /// Whether this share would be `bytes` or more, if the work had [`Budget::retry`] use fewer threads.
    pub(crate) fn fewer_threads_would_give(self, bytes: u64) -> bool {
        self.threads > 1 && bytes <= self.bytes().saturating_mul(self.threads as u64)
    }

    /// Does `work` for each item in parallel, where the memory for an item is not known beforehand.
    ///
    /// `start` makes a thread's state from its share. Items whose result `lacks_memory` are [retried](Budget::retry).
    pub fn map<Item: Sync, State, Output: Send>(
        self,
        items: &[Item],
        start: impl Fn(Self) -> State + Sync,
        work: impl Fn(&mut State, &Item) -> Output + Sync,
        lacks_memory: impl Fn(&Output) -> bool + Sync,
    ) -> Vec<Output> {
        let mut outputs = Vec::from_iter(items.iter().map(|_| None));
        let mut pending = Vec::from_iter(0..items.len());
        let do_pending = |budget: Self| {
            // There is one task for each share, so that work which is itself parallel cannot start more states.
            let (threads, next) = (budget.threads, AtomicUsize::new(0));
            let chunk_len = (pending.len() / (CHUNKS_PER_THREAD * threads)).max(1);
            let task = |_| {
                let (mut state, mut done) = (start(budget.share(threads)), Vec::new());
                while let Some(chunk) = pending.chunks(chunk_len).nth(next.fetch_add(1, Relaxed)) {
                    done.extend(chunk.iter().map(|&at| (at, work(&mut state, &items[at]))));
                }
                done
            };
            let done: Vec<_> = (0..threads).into_par_iter().map(task).collect();
            done.into_iter().flatten().for_each(|(at, output)| outputs[at] = Some(output));
            pending.retain(|&at| outputs[at].as_ref().is_some_and(&lacks_memory));
            !pending.is_empty()
        };
        self.retry(self.threads(USUAL_SHARE_BYTES).min(items.len()).max(1), do_pending, |&is_any_left| is_any_left);
        outputs.into_iter().flatten().collect()
    }
}

/// Work that does not fit the memory allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverBudget {
    /// The bound on the whole process.
    pub limit: Memory,
    /// A bound that would do, where that can be known without doing the work.
    pub needed: Option<Memory>,
}

impl fmt::Display for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.needed {
            Some(needed) => write!(f, "it needs about {needed} of memory, and {} is allowed", self.limit),
            None => {
                write!(f, "it needs more than the {} of memory allowed, by an amount that is not known", self.limit)
            }
        }
    }
}

impl std::error::Error for OverBudget {}
