//! What one search may spend. Work is counted in operations and not in seconds, so that it is the same on any machine.

/// The limits of one search.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Operations, of which a core does some tens of millions a second.
    pub work: u64,
    /// The memory that the engine may hold, with the rows from earlier searches.
    pub bytes: usize,
}

/// The count of operations at which a search must stop, and use what it has found so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deadline {
    work: u64,
    /// Whether any work has been refused because of this deadline.
    has_cut: bool,
}

/// Counts work against a deadline.
#[derive(Debug, Default)]
pub struct Meter {
    work: u64,
    deadline: Deadline,
}

impl Meter {
    /// The operations so far.
    #[inline]
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The operations left before the deadline.
    pub fn work_left(&self) -> u64 {
        self.deadline.work.saturating_sub(self.work)
    }

    #[inline]
    pub fn spend(&mut self, work: u64) {
        self.work = self.work.saturating_add(work);
    }

    /// Whether `work` more would pass the deadline. If so, the caller must leave it undone, and the meter notes that.
    #[inline]
    pub fn refuses(&mut self, work: u64) -> bool {
        crate::task::stop_if_asked();
        let is_too_much = self.work.saturating_add(work) > self.deadline.work;
        self.deadline.has_cut |= is_too_much;
        is_too_much
    }

    /// Whether it has refused any work since the deadline was set.
    pub fn has_refused(&self) -> bool {
        self.deadline.has_cut
    }

    /// Sets the deadline `work` operations ahead, and returns the one before.
    pub fn allow(&mut self, work: u64) -> Deadline {
        std::mem::replace(&mut self.deadline, Deadline { work: self.work.saturating_add(work), has_cut: false })
    }

    /// Goes back to an earlier deadline.
    pub fn restore(&mut self, deadline: Deadline) {
        self.deadline = deadline;
    }
}
