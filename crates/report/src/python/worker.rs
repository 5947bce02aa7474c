//! Long work, on threads of its own, while Python's thread watches for Ctrl-C.

use super::values::refusal;
use crate::cli::caller::Caller;
use anyhow::Context;
use pyo3::prelude::*;
use reachmap_enumerator::task::Task;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

/// How often Python's thread looks for signals and shows progress.
const TICK: Duration = Duration::from_millis(100);

/// How long stopped work may take to let go of its files. After that it is left to end by itself.
const STOPPING_TIME: Duration = Duration::from_secs(2);

/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` for `caller` without the GIL, and gives `on_tick` its progress and its new notes now and then.
///
/// Each call has a new pool of threads. So calls do not wait for each other, and one works in a forked process too.
pub fn run<T: Send + 'static>(
    caller: Caller,
    threads: Option<u16>,
    on_tick: &Bound<'_, PyAny>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<(T, Arc<Caller>)> {
    let (py, task) = (on_tick.py(), Task::new(caller));
    let (caller, for_threads) = (task.data::<Caller>().expect("it is the task's data"), task.clone());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).stack_size(STACK_BYTES);
    let pool = pool.start_handler(move |_| for_threads.join()).build();
    let pool = pool.context("cannot start the threads; pass fewer with --threads").map_err(refusal)?;
    let (sender, receiver) = mpsc::channel();
    pool.spawn(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(work)))));
    let receiver = Mutex::new(receiver);
    let wait = |time| py.detach(|| receiver.lock().expect("one thread takes it").recv_timeout(time).ok());
    let tick = || {
        let mut received = caller.received();
        let share = received.progress.map(|progress| progress.done as f64 / progress.total.max(1) as f64);
        let notes = std::mem::take(&mut received.notes);
        drop(received);
        py.check_signals().and_then(|()| on_tick.call1((share, notes)))
    };
    loop {
        if let Some(result) = wait(TICK) {
            tick()?;
            return Ok((result.unwrap_or_else(|panic| panic::resume_unwind(panic)).map_err(refusal)?, caller));
        }
        if let Err(error) = tick() {
            task.stop();
            wait(STOPPING_TIME);
            return Err(error);
        }
    }
}
