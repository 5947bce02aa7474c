//! Work on many threads, with results in a fixed order. So no answer depends on the number of threads.

use crate::query::error::Result;
use crate::query::sql::values::Rows;
use itertools::Itertools;
use reachmap_enumerator::task::stop_if_asked;
use std::collections::VecDeque;
use std::iter;

/// A piece is set aside once this much of its output waits for earlier pieces.
const WAITING_BYTES: usize = 1 << 20;

/// Items that are computed only as they are asked for.
pub type Stream<'a, T = Rows> = Box<dyn Iterator<Item = Result<T>> + Send + 'a>;

/// A step's rows, in stretches that can be computed at the same time, such as the parts of a dataset.
pub type Pieces<'a> = Box<dyn Iterator<Item = Stream<'a>> + Send + 'a>;

/// The items of `start`, which is not called until the first is asked for.
pub fn lazily<'a, T: 'a, I>(start: impl FnOnce() -> Result<I> + Send + 'a) -> Stream<'a, T>
where
    I: Iterator<Item = Result<T>> + Send + 'a,
{
    Box::new(iter::once_with(start).flatten_ok().map(|item| item?))
}

/// A piece for each frame.
pub fn one_each<'a>(frames: impl Iterator<Item = Result<Rows>> + Send + 'a) -> Pieces<'a> {
    Box::new(frames.map(|frame| Box::new(iter::once(frame)) as Stream))
}

/// Turns each frame into any number of frames, and drops those that are empty.
pub fn flat_map<'a, I>(pieces: Pieces<'a>, change: impl Fn(Rows) -> Result<I> + Send + Sync + 'a) -> Pieces<'a>
where
    I: Iterator<Item = Result<Rows>> + Send + 'a,
{
    let change = std::sync::Arc::new(change);
    Box::new(pieces.map(move |piece| {
        let change = change.clone();
        let frames = piece.map(move |rows| change(rows?)).flatten_ok().map(|rows| rows?).inspect(|_| stop_if_asked());
        Box::new(frames.filter_ok(|rows: &Rows| rows.len > 0)) as Stream
    }))
}

/// Turns each frame into one.
pub fn map<'a>(pieces: Pieces<'a>, change: impl Fn(Rows) -> Result<Rows> + Send + Sync + 'a) -> Pieces<'a> {
    flat_map(pieces, move |rows| Ok(iter::once(change(rows))))
}

/// A piece that has been started.
struct Started<'a, T> {
    waiting: VecDeque<Result<T>>,
    rest: Option<Stream<'a, T>>,
}

impl<T> Started<'_, T> {
    fn advance(&mut self, bytes: fn(&T) -> usize) {
        let mut waiting: usize = self.waiting.iter().flatten().map(bytes).sum();
        while waiting < WAITING_BYTES
            && let Some(rest) = &mut self.rest
        {
            let item = rest.next();
            match &item {
                Some(Ok(item)) => waiting += bytes(item),
                _ => self.rest = None,
            }
            self.waiting.extend(item);
        }
    }
}

/// The items of all pieces in order, computed `at_once` pieces at a time.
pub fn in_order<'a, T: Send + 'a>(
    pieces: impl Iterator<Item = Stream<'a, T>> + Send + 'a,
    at_once: usize,
    bytes: fn(&T) -> usize,
) -> Stream<'a, T> {
    let (mut pieces, mut started) = (pieces.fuse(), VecDeque::<Started<T>>::new());
    Box::new(iter::from_fn(move || {
        loop {
            match started.front_mut() {
                Some(first) if !first.waiting.is_empty() => return first.waiting.pop_front(),
                Some(Started { rest: None, .. }) => drop(started.pop_front()),
                _ => {
                    let mut new = Vec::from_iter((started.len()..at_once).map(|_| None));
                    // Taking a piece may read a file, so work on each starts as soon as it is taken.
                    rayon::in_place_scope(|scope| {
                        let start = |piece| Started { waiting: VecDeque::new(), rest: Some(piece) };
                        let new = new.iter_mut().zip(pieces.by_ref()).map(|(slot, piece)| slot.insert(start(piece)));
                        started.iter_mut().chain(new).for_each(|piece| scope.spawn(move |_| piece.advance(bytes)));
                    });
                    started.extend(new.into_iter().flatten());
                    started.front()?;
                }
            }
        }
    }))
}
