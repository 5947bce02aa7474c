//! Work that another thread can stop, for a program that lives on after Ctrl-C.
//!
//! Long loops call [`stop_if_asked`], which unwinds the thread's stack as a panic does, but prints nothing. So what the
//! work holds is dropped as after an error, and no function needs a parameter or an error for stopping.
//!
//! ```
//! use reachmap_enumerator::task::{Task, stop_if_asked};
//!
//! let task = Task::new(());
//! task.stop();
//! let worker = std::thread::spawn(move || {
//!     task.join();
//!     loop {
//!         stop_if_asked();
//!     }
//! });
//! assert!(worker.join().is_err());
//! ```

use std::any::Any;
use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static CURRENT: OnceCell<Task> = const { OnceCell::new() };
}

/// Until some task has been stopped, a check costs only a look at this.
static IS_ANY_STOPPED: AtomicBool = AtomicBool::new(false);

/// What the threads of one piece of work share. A [`Budget`](crate::memory::Budget) hands it on to those that it starts.
#[derive(Clone)]
pub struct Task {
    is_stopped: Arc<AtomicBool>,
    data: Arc<dyn Any + Send + Sync>,
}

impl Task {
    /// A task whose threads can all read `data`.
    pub fn new(data: impl Any + Send + Sync) -> Self {
        Self { is_stopped: Arc::default(), data: Arc::new(data) }
    }

    /// The task that this thread works for.
    pub fn current() -> Option<Self> {
        CURRENT.with(|task| task.get().cloned())
    }

    /// Makes this thread work for the task until the thread ends, unless it has a task already.
    pub fn join(&self) {
        CURRENT.with(|task| drop(task.set(self.clone())));
    }

    /// The task's data, if that has this type.
    pub fn data<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.data.clone().downcast().ok()
    }

    /// Asks the task's threads to stop.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
        IS_ANY_STOPPED.store(true, Relaxed);
    }
}

/// Unwinds this thread, if its task has been stopped. Call it with no lock held that another thread would unwrap.
#[inline]
pub fn stop_if_asked() {
    #[cold]
    fn look() {
        if CURRENT.with(|task| task.get().is_some_and(|task| task.is_stopped.load(Relaxed))) {
            std::panic::resume_unwind(Box::new("the work was stopped"));
        }
    }
    if IS_ANY_STOPPED.load(Relaxed) {
        look();
    }
}
