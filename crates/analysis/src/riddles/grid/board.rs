//! Sets of cells as bits: the cell at `row` and `column` is bit `8 * row + column`.

use super::puzzle::COLUMNS;

/// A set of cells.
pub(super) type Board = u64;

/// The cells whose clue cannot be met.
pub(super) struct Conflict(pub Board);

/// The cells of each row, then of each column.
pub(super) fn lines(rows: usize) -> Vec<Board> {
    let first_column: Board = (0..rows).map(|row| 1 << (8 * row)).sum();
    (0..rows).map(row).chain((0..COLUMNS).map(|column| first_column << column)).collect()
}

pub(super) fn row(row: usize) -> Board {
    0b11_1111 << (8 * row)
}

/// The places of the bits that are set, ascending.
pub(super) fn members(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let least = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        least
    })
}

/// Whether at most one bit is set.
pub(super) fn is_settled(bits: u64) -> bool {
    bits & bits.wrapping_sub(1) == 0
}
