//! The progress bar.

use super::caller::Caller;
use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::task::stop_if_asked;
use std::fmt::Write;

const TEMPLATE: &str = "{prefix} {wide_bar} {percent}% of {human_len} {msg}, {rate}/s, {eta} left";

/// A bar on standard error, drawn only on a terminal and wiped when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    /// A bar of hands that appears with the first [`Bar::show`].
    pub fn new(label: &str) -> Self {
        Self::counting("hands", label)
    }

    /// The same for other things.
    pub fn counting(counted: &str, label: &str) -> Self {
        let rate = |state: &ProgressState, text: &mut dyn Write| {
            let _ = write!(text, "{}", HumanCount(state.per_sec() as u64));
        };
        let style = ProgressStyle::with_template(&TEMPLATE.replace("{msg}", counted))
            .expect("the template is valid")
            .with_key("rate", rate);
        Self(ProgressBar::no_length().with_style(style).with_prefix(label.to_owned()))
    }

    /// Runs `print` with the bar out of its way.
    pub fn hidden_for<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    /// Moves the bar. Threads may report out of order, and it never moves back.
    pub fn show(&self, progress: Progress) {
        stop_if_asked();
        if let Some(caller) = Caller::current() {
            caller.received().progress = Some(progress);
            return;
        }
        self.0.update(|state| {
            state.set_len(progress.total);
            state.set_pos(progress.done.max(state.pos()));
        });
    }
}
