//! Puzzles that wait for their turn. All but the first and the last few thousand wait in a temporary file.

use super::puzzle::Puzzle;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// About 300 kB of puzzles.
const BLOCK_PUZZLES: usize = 2048;

/// First in, first out: `front`, then the blocks in the file, then `back`.
#[derive(Default)]
pub(super) struct Queue {
    front: VecDeque<Puzzle>,
    file: Option<File>,
    /// Where each block starts in the file, and its bytes.
    blocks: VecDeque<(u64, usize)>,
    back: VecDeque<Puzzle>,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.front.len() + self.blocks.len() * BLOCK_PUZZLES + self.back.len()
    }

    pub fn push(&mut self, puzzle: Puzzle) -> io::Result<()> {
        self.back.push_back(puzzle);
        if self.back.len() == BLOCK_PUZZLES {
            let file = match &mut self.file {
                Some(file) => file,
                None => self.file.insert(tempfile::tempfile()?),
            };
            let json = serde_json::to_vec(&std::mem::take(&mut self.back))?;
            self.blocks.push_back((file.seek(SeekFrom::End(0))?, json.len()));
            file.write_all(&json)?;
        }
        Ok(())
    }

    pub fn pop(&mut self) -> io::Result<Option<Puzzle>> {
        if self.front.is_empty()
            && let (Some(file), Some((start, bytes))) = (&mut self.file, self.blocks.pop_front())
        {
            let mut json = vec![0; bytes];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut json)?;
            self.front = serde_json::from_slice(&json)?;
        }
        Ok(self.front.pop_front().or_else(|| self.back.pop_front()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn puzzles_leave_in_the_order_in_which_they_came() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut queue, mut plain) = (Queue::default(), VecDeque::new());
        for target in 0..60_000 {
            if random.random_bool(if target / 15_000 % 2 == 0 { 0.8 } else { 0.15 }) {
                plain.push_back(Puzzle { nums: vec![1, target], target, solved: None, round_and_level: None });
                queue.push(plain[plain.len() - 1].clone()).unwrap();
            } else {
                assert_eq!(queue.pop().unwrap(), plain.pop_front());
            }
            assert_eq!(queue.len(), plain.len());
        }
        assert!(queue.file.is_some());
    }
}
