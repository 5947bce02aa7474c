//! A map from values to slots. Those of a stretch of integers are found with no hashing.

use super::value::Value;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// The longest stretch. A longer one would leave the cache, and would be mostly empty.
const MOST_IN_STRETCH: usize = 1 << 16;

#[derive(Debug)]
pub struct ValueTable<V, Slot> {
    blank: Slot,
    /// The first integer of the stretch, and how many it has.
    first: i64,
    stretch: usize,
    /// The stretch's slots, and then those of `others`.
    pub slots: Vec<Slot>,
    others: Vec<(V, usize)>,
    places: FxHashMap<V, u32>,
}

impl<V: Value, Slot: Copy> ValueTable<V, Slot> {
    /// A table in which each slot starts as `blank`.
    pub fn new(blank: Slot) -> Self {
        Self { blank, first: 0, stretch: 0, slots: Vec::new(), others: Vec::new(), places: FxHashMap::default() }
    }

    /// Empties it, and gives it a stretch of about `len` integers from `first` on.
    pub fn reset(&mut self, first: i64, len: u64) {
        if self.slots.capacity() > 2 * MOST_IN_STRETCH {
            *self = Self::new(self.blank);
        }
        (self.first, self.stretch) = (first, len.min(MOST_IN_STRETCH as u64) as usize);
        self.slots.clear();
        self.slots.resize(self.stretch, self.blank);
        self.others.clear();
        self.places.clear();
    }

    /// The place of the value's slot.
    #[inline(always)]
    pub fn place(&mut self, value: V) -> usize {
        match value.integer().map(|integer| integer.wrapping_sub(self.first) as u64) {
            Some(place) if place < self.stretch as u64 => place as usize,
            _ => self.other_place(value),
        }
    }

    /// Adds items to their values' slots, until one has a value outside the stretch. Returns that one.
    #[inline(always)]
    pub fn fill_stretch<T>(
        &mut self,
        items: &mut impl Iterator<Item = (V, T)>,
        add: impl Fn(&mut Slot, T),
    ) -> Option<(V, T)> {
        let (first, slots) = (self.first, &mut self.slots[..self.stretch]);
        for (value, item) in items {
            match value
                .integer()
                .and_then(|integer| slots.get_mut(usize::try_from(integer.wrapping_sub(first) as u64).ok()?))
            {
                Some(slot) => add(slot, item),
                None => return Some((value, item)),
            }
        }
        None
    }

    #[inline(never)]
    fn other_place(&mut self, value: V) -> usize {
        match self.places.entry(value) {
            Entry::Occupied(known) => *known.get() as usize,
            Entry::Vacant(new) => {
                self.others.push((new.key().clone(), self.slots.len()));
                new.insert(self.slots.len() as u32);
                self.slots.push(self.blank);
                self.slots.len() - 1
            }
        }
    }

    /// The memory that it takes if it has `more` values, at the moment of growing.
    pub fn bytes_with(&self, more: usize) -> usize {
        3 * (self.slots.len() + more) * size_of::<Slot>() + 6 * (self.others.len() + more) * size_of::<(V, usize)>()
    }

    /// Every slot with its value, blank ones too. They are ascending if all are integers from the stretch's first on.
    #[inline(always)]
    pub fn entries(&mut self) -> impl Iterator<Item = (V, &Slot)> {
        self.others.sort_unstable_by_key(|(value, place)| value.integer().ok_or(*place));
        let in_stretch = self.slots[..self.stretch].iter().zip(self.first..).map(|(slot, value)| (value.into(), slot));
        in_stretch.chain(self.others.iter().map(|(value, place)| (value.clone(), &self.slots[*place])))
    }
}
