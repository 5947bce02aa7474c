//! Phase 2: the stored rows of a region, built one size after another.

use super::bounds::Bounds;
use super::cost_model::{ALWAYS_EXACT, CostModel, PARTIAL_SPLIT};
use super::recurrence::{Recurrence, RowBuffer, RowRequest};
use super::row_writer::{FreeSpace, RowWriter};
use super::rows::{RowKind, RowPlace, StoredRows, SumsAndProducts, TINY, keeps_sums_and_products};
use super::sign::Sign;
use super::simd::pages::map_memory;
use super::simd::value::{LINE, Value};
use super::sub_hands::{SubHand, SubHandIndex};
use super::unfinished::Unfinished;
use crate::engine::room::{OutOfRoom, Reservation, Room};
use crate::task::stop_if_asked;
use fearless_simd::prelude::*;
use memmap2::MmapMut;
use rayon::prelude::*;
use std::{iter, marker::PhantomData, sync::Mutex};

/// The most memory for rows: their vectors are counted in 32 bits.
const MOST_BYTES: u64 = 1 << 36;

/// The rows of a region's sub-hands.
pub struct RowStore<S, V> {
    simd: S,
    pub bounds: Bounds,
    pub model: CostModel,
    pub index: SubHandIndex,
    room: Room,
    /// Address space for all the rows allowed. Only what is written takes memory.
    table: MmapMut,
    /// For each sign.
    places: [Vec<RowPlace>; 2],
    /// For each size from one tile: what was asked of its rows.
    requests: Vec<RowRequest>,
    /// For each size from none: the bytes used by its rows and all smaller ones.
    used: Vec<usize>,
    value: PhantomData<V>,
}

/// One thread's working memory.
struct RowMemory<V: Value> {
    sub_hand: SubHand,
    buffer: RowBuffer<V>,
    writer: RowWriter<V>,
    /// A row's sums, its products, and all its values.
    lists: [Vec<V>; 3],
    /// The memory for `writer` and `lists`.
    reservation: Reservation,
}

impl<S: Simd, V: Value> RowStore<S, V> {
    /// A store with no rows yet. They and the threads' lists may take `room` bytes; the rows are `expected` to take
    /// less.
    pub fn new(
        simd: S,
        (bounds, model, index): (Bounds, CostModel, SubHandIndex),
        room: u64,
        expected: u64,
    ) -> Result<Self, OutOfRoom> {
        // Address space may be limited too, and the threads' lists need some of it.
        let halves =
            iter::successors(Some(room.min(MOST_BYTES)), |&bytes| Some(bytes / 2).filter(|&half| half > expected));
        let table = halves.map(|bytes| map_memory(bytes as usize, expected)).find_map(Result::ok).ok_or(OutOfRoom)?;
        let (room, places) = (Room::new(room as usize), Default::default());
        Ok(Self {
            simd,
            bounds,
            model,
            index,
            room,
            table,
            places,
            requests: Vec::new(),
            used: vec![0],
            value: PhantomData,
        })
    }

    /// A view of these rows, from which larger sub-hands' values are computed.
    pub fn recurrence(&self) -> Recurrence<'_, S, V> {
        let Self { simd, bounds, model, index, room, requests, .. } = self;
        let rows = self.places.each_ref().map(|places| StoredRows::new(&self.table[..self.bytes()], places));
        Recurrence { simd: *simd, bounds, model, index, sign: Sign::Positive, rows, requests, room }
    }

    /// The bytes of the rows.
    pub fn bytes(&self) -> usize {
        self.used[self.requests.len()]
    }

    /// Adds exact rows, up to `last` tiles, for the sub-hands that are `unfinished`. No others may be read.
    #[inline(never)]
    pub fn add_exact_rows(&mut self, last: usize, unfinished: &Unfinished) -> Result<(), OutOfRoom> {
        (self.requests.len() + 1..=last).try_for_each(|size| {
            let (bits_end, cap) = (self.model.exact_bits_end(size), self.bounds.caps[size]);
            let request =
                RowRequest { kind: RowKind::Exact, bits_end, cap, most_small: size / 2, steps: self.bounds.steps };
            self.add_rows(request, unfinished)
        })
    }

    /// Adds rows that hold only what small values and small splits make, up to `last` tiles.
    #[inline(never)]
    pub fn add_partial_rows(&mut self, last: usize) -> Result<(), OutOfRoom> {
        (self.requests.len() + 1..=last).try_for_each(|size| {
            let (bits_end, cap) = (self.model.partial_bits_end(), self.bounds.caps[size]);
            // Past the first size, rows are so full that pairs add little.
            let most_small = if size == ALWAYS_EXACT + 1 { PARTIAL_SPLIT } else { 1 };
            let request = RowRequest { kind: RowKind::Partial, bits_end, cap, most_small, steps: self.bounds.steps };
            self.add_rows(request, &Unfinished::ALL)
        })
    }

    /// Drops the rows of more than `last` tiles. Later rows overwrite them, so their bytes count as free.
    pub fn truncate(&mut self, last: usize) {
        self.room = Room::new(self.room.left() + self.bytes() - self.used[last]);
        self.requests.truncate(last);
        self.used.truncate(last + 1);
        self.places.iter_mut().for_each(|places| places.truncate(self.index.ids(last).end as usize));
    }

    /// Adds the rows of the next size.
    fn add_rows(&mut self, request: RowRequest, unfinished: &Unfinished) -> Result<(), OutOfRoom> {
        let (signs, start) = (self.bounds.row_signs(), self.bytes());
        let end = signs.iter().try_fold(start, |start, &sign| self.add_rows_of(sign, start, request, unfinished))?;
        self.used.push(end);
        self.requests.push(request);
        Ok(())
    }

    /// Adds those of one sign, from the byte `start` of the table, and returns where they end.
    fn add_rows_of(
        &mut self,
        sign: Sign,
        start: usize,
        request: RowRequest,
        unfinished: &Unfinished,
    ) -> Result<usize, OutOfRoom> {
        let Self { simd, bounds, model, index, room, table, places, requests, .. } = self;
        let size = requests.len() + 1;
        let ids = index.ids(size);
        places[sign as usize].resize(ids.end as usize, RowPlace::default());
        let (done, free) = table.split_at_mut(start);
        let [positive, negative] =
            places.each_mut().map(|places| places.split_at_mut_checked(ids.start as usize).unwrap_or_default());
        let rows = [&*positive.0, &*negative.0].map(|places| StoredRows::<V>::new(done, places));
        let new_places = if sign == Sign::Positive { positive.1 } else { negative.1 };
        let recurrence = Recurrence { simd: *simd, bounds, model, index, sign, rows, requests, room };
        let space = Mutex::new(FreeSpace { bytes: free, start });
        // Enough groups of rows to share among threads, each small enough to stay in the cache.
        let group_len = (ids.len() / (16 * rayon::current_num_threads())).clamp(1, 64);
        let groups = new_places.par_chunks_mut(group_len).enumerate();
        groups.try_for_each_init(
            || RowMemory::new(recurrence.room),
            |scratch, (nth, places)| {
                stop_if_asked();
                for id in (ids.start + (nth * group_len) as u32..).take(places.len()) {
                    if unfinished.contains(id) {
                        recurrence.index.load(&mut scratch.sub_hand, size, id);
                        scratch.write_row(&recurrence, request)?;
                    } else {
                        scratch.writer.skip();
                    }
                }
                scratch.writer.store(&space, recurrence.room, places)
            },
        )?;
        Ok(space.into_inner().map_err(|_| OutOfRoom)?.start)
    }
}

impl<V: Value> RowMemory<V> {
    fn new(room: &Room) -> Self {
        let (sub_hand, writer, lists) = Default::default();
        Self { sub_hand, buffer: RowBuffer::new(room), writer, lists, reservation: room.reserve() }
    }

    /// Computes the sub-hand's row, and gives the writer the parts that a row of its size keeps.
    fn write_row<S: Simd>(&mut self, recurrence: &Recurrence<S, V>, request: RowRequest) -> Result<(), OutOfRoom> {
        let Self { sub_hand, buffer, writer, lists: [sums, products, all], reservation } = self;
        if let [tile] = **sub_hand {
            let tile = Some(recurrence.index.tile(tile)).filter(|_| recurrence.sign == Sign::Positive);
            let tile = tile.filter(|tile| (1..=request.cap).contains(tile)).map(V::of);
            writer.push(Some(SumsAndProducts { sums: tile.as_slice(), products: tile.as_slice() }), None);
            return Ok(());
        }
        let is_exact = request.kind == RowKind::Exact;
        let by_last_step = is_exact && keeps_sums_and_products(sub_hand.len(), recurrence.bounds.hand_size);
        let is_full = sub_hand.len() > TINY;
        for (steps, list, is_kept) in [
            (request.steps.sums(), &mut *sums, by_last_step),
            (request.steps.products(), &mut *products, by_last_step),
            (request.steps, &mut *all, is_full),
        ] {
            list.clear();
            if is_kept {
                recurrence.compute_row(buffer, sub_hand, RowRequest { steps, ..request })?;
            }
            if is_kept && is_exact {
                // The large values are about to be copied twice: to the list, and to the writer.
                reservation.raise_to(writer.bytes() + 2 * buffer.row().1.large.len() * size_of::<V>())?;
                buffer.list_values(recurrence.simd, list);
            }
        }
        assert!(is_full || sums.len().max(products.len()) <= LINE, "three tiles have at most 16 values in each list");
        let list_and_bitmap = is_full.then(|| (&all[..], buffer.row().0.bytes()));
        writer.push(by_last_step.then_some(SumsAndProducts { sums, products }), list_and_bitmap);
        Ok(())
    }
}
