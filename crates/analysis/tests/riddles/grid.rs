use itertools::Itertools;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use reachmap_analysis::riddles::grid::{Card, DEFAULT_STEPS, Ending, Grid, Puzzle, deck};

/// The rules, stated plainly. Categories are numbered as in `CATEGORIES`.
struct Game {
    ranks: &'static str,
    ace_value: u64,
    ranking: [usize; 6],
    ace_low: bool,
}

const CATEGORIES: [&str; 6] = ["three-of-a-kind", "straight-flush", "flush", "straight", "pair", "high-card"];
const USUAL: Game = Game { ranks: "AKQJT98765432", ace_value: 1, ranking: [0, 1, 2, 3, 4, 5], ace_low: false };

/// A line's product, its four suit counts and its winner.
type Facts = [u64; 6];
type Clues = [Option<u64>; 6];

impl Game {
    /// A hand's ranks as places from the top.
    fn places(&self, hand: &[Card]) -> [usize; 3] {
        [0, 1, 2].map(|at| self.ranks.find(hand[at].rank).unwrap())
    }

    fn is_in_order(&self, hand: &[Card]) -> bool {
        let [a, b, c] = self.places(hand);
        a == b || a < b && b < c
    }

    fn weakness(&self, hand: &[Card]) -> (usize, [usize; 3]) {
        let [a, b, c] = self.places(hand);
        let flush = hand.iter().map(|card| card.suit).all_equal();
        let straight =
            [b, c] == [a + 1, a + 2] || self.ace_low && [a, b + 2, c + 1] == [0, self.ranks.len(), self.ranks.len()];
        let category = [a == c && a == b, straight && flush, flush, straight, a == b, true].iter().position(|&is| is);
        (self.ranking.iter().position(|&listed| Some(listed) == category).unwrap(), [a, b, c])
    }

    fn facts(&self, line: &[Card], is_row: bool) -> Facts {
        let value = |card: &Card| {
            if card.rank == 'A' { self.ace_value } else { "Q.23456789TJ.K".find(card.rank).unwrap() as u64 }
        };
        let count = |suit| line.iter().filter(|card| card.suit == suit).count() as u64;
        let winner =
            if is_row { (self.weakness(&line[..3]).cmp(&self.weakness(&line[3..])) as i8 + 1) as u64 } else { 0 };
        [line.iter().map(value).product(), count(0), count(1), count(2), count(3), winner]
    }

    fn all_facts(&self, cards: &[Card]) -> Vec<Facts> {
        let columns = (0..6).map(|column| self.facts(&cards[column..].iter().copied().step_by(6).collect_vec(), false));
        cards.chunks(6).map(|row| self.facts(row, true)).chain(columns).collect()
    }

    /// Every way to finish `cards` from `pack`, checking each hand and row as it is completed.
    fn fill(&self, cards: &mut Vec<Card>, pack: &[Card], clues: &[Clues], found: &mut Vec<Grid>) {
        let dealt = cards.len();
        if dealt > 0 && dealt.is_multiple_of(3) && !self.is_in_order(&cards[dealt - 3..])
            || dealt > 0
                && dealt.is_multiple_of(6)
                && !meets(&self.facts(&cards[dealt - 6..], true), &clues[dealt / 6 - 1])
        {
            return;
        }
        if dealt == 6 * (clues.len() - 6) {
            let fits = self.all_facts(cards).iter().zip(clues).all(|(facts, clues)| meets(facts, clues));
            return found.extend(fits.then(|| Grid(cards.as_chunks().0.to_vec())));
        }
        for card in pack {
            if !cards.contains(card) {
                cards.push(*card);
                self.fill(cards, pack, clues, found);
                cards.pop();
            }
        }
    }

    /// A shuffled deck with each hand in order.
    fn deal(&self, random: &mut ChaCha8Rng) -> Vec<Card> {
        let mut cards = deck().into_iter().filter(|card| self.ranks.contains(card.rank)).collect_vec();
        cards.shuffle(random);
        for hand in cards.chunks_exact_mut(3) {
            while !self.is_in_order(hand) {
                hand.shuffle(random);
            }
        }
        cards
    }

    /// The facts of `cards`, each given with the chance for its kind of line.
    fn clues(&self, cards: &[Card], in_rows: f64, in_columns: f64, random: &mut ChaCha8Rng) -> Vec<Clues> {
        let chances = (0..).map(|line| if line < cards.len() / 6 { in_rows } else { in_columns });
        let facts = self.all_facts(cards).into_iter().zip(chances);
        facts.map(|(facts, chance)| facts.map(|fact| random.random_bool(chance).then_some(fact))).collect()
    }

    fn puzzle(&self, clues: &[Clues], undealt: &[Card]) -> Puzzle {
        let Self { ranks, ace_value, ranking, ace_low } = self;
        let (undealt, ranking) = (undealt.iter().map(Card::to_string).collect_vec(), ranking.map(|at| CATEGORIES[at]));
        let mut text = format!(
            "undealt = {undealt:?}\n[rules]\nranks_high_to_low = '{ranks}'\nvalues.A = {ace_value}\n\
             categories_high_to_low = {ranking:?}\nace_low_straight = {ace_low}\n"
        );
        for (line, clues) in clues.iter().enumerate().map(|(line, given)| (line + 6 < clues.len(), given)) {
            text += if line { "[[rows]]\n" } else { "[[columns]]\n" };
            for (key, clue) in ["product", "suits.C", "suits.D", "suits.H", "suits.S"].iter().zip(clues) {
                text.extend(clue.map(|clue| format!("{key} = {clue}\n")));
            }
            text.extend(
                clues[5]
                    .filter(|_| line)
                    .map(|winner| format!("winner = '{}'\n", ["P1", "split", "P2"][winner as usize])),
            );
        }
        Puzzle::parse(&text).unwrap()
    }
}

fn meets(facts: &Facts, clues: &Clues) -> bool {
    facts.iter().zip(clues).all(|(&fact, clue)| clue.is_none_or(|clue| clue == fact))
}

#[test]
fn the_solutions_are_those_of_a_plain_search_under_any_rules() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for case in 0..60 {
        let ranks = ["AQ432", "AKQJT98765432", "Q86A", "AK32"][case % 4];
        let mut game = Game { ranks, ace_value: [1, 0, 4][case % 3], ace_low: case % 5 < 2, ..USUAL };
        game.ranking.shuffle(&mut random);
        let (cells, spare, in_rows) = if case % 7 < 5 { (6, 2, 0.5) } else { (12, 0, 0.8) };
        let cards = game.deal(&mut random);
        let mut clues = game.clues(&cards[..cells], in_rows, 0.3, &mut random);
        if case % 6 == 0 {
            clues[0][5] = Some(random.random_range(0..3));
        }
        let (pack, undealt) = cards.split_at(cells + spare);
        let mut expected = Vec::new();
        game.fill(&mut Vec::new(), pack, &clues, &mut expected);
        expected.sort();
        let solutions = game.puzzle(&clues, undealt).solve(usize::MAX, DEFAULT_STEPS);
        assert_eq!((solutions.grids, solutions.ending), (expected, Ending::Complete), "case {case}");
    }
}

#[test]
fn a_planted_grid_is_found_and_every_solution_meets_every_clue() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for (rows, chance) in (1..=6).map(|rows| (rows, 1.0)).chain([(8, 0.0), (8, 0.2), (8, 0.5)]).cycle().take(36) {
        let cards = USUAL.deal(&mut random);
        let (planted, undealt) = cards.split_at(6 * rows);
        let clues = USUAL.clues(planted, chance, chance, &mut random);
        let solutions = USUAL.puzzle(&clues, undealt).solve(if chance == 1.0 { 100_000 } else { 20 }, DEFAULT_STEPS);
        assert_eq!(solutions.ending, if chance == 1.0 { Ending::Complete } else { Ending::Limit });
        assert!(chance < 1.0 || solutions.grids.iter().any(|grid| grid.0.as_flattened() == planted));
        for cards in solutions.grids.iter().map(|grid| grid.0.as_flattened()) {
            assert!(cards.iter().chain(undealt).all_unique() && cards.chunks(3).all(|hand| USUAL.is_in_order(hand)));
            assert!(USUAL.all_facts(cards).iter().zip(&clues).all(|(facts, clues)| meets(facts, clues)));
        }
    }
}

#[test]
fn a_search_shared_among_threads_misses_nothing_and_does_not_depend_on_them() {
    // Ten cards of different ranks make 120 first hands, each with 35 second hands.
    let (_, undealt): (Vec<_>, Vec<_>) =
        deck().into_iter().partition(|card| card.suit == 0 && !"AKQ".contains(card.rank));
    let puzzle = USUAL.puzzle(&[[None; 6]; 7], &undealt);
    let on = |threads, limit| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| puzzle.solve(limit, DEFAULT_STEPS))
    };
    assert_eq!((on(2, 4200).grids.len(), on(2, 4200).ending), (4200, Ending::Complete));
    assert_eq!(on(1, 4199).ending, Ending::Limit);
    assert_eq!(on(1, 3000).grids, on(3, 3000).grids);
    assert_eq!(puzzle.solve(4200, 100).ending, Ending::OutOfSteps);
}

#[test]
fn a_generated_puzzle_reads_back_with_its_one_solution() {
    for (rows, seed) in (1..=8).zip(0..) {
        let (puzzle, grid) = Puzzle::generate(rows, seed).unwrap();
        let clues = USUAL.all_facts(grid.0.as_flattened()).into_iter().map(|facts| facts.map(Some)).collect_vec();
        let text = puzzle.to_toml(&grid);
        assert_eq!(Puzzle::parse(&text).unwrap(), puzzle);
        for puzzle in [&puzzle, &USUAL.puzzle(&clues, puzzle.undealt())] {
            assert_eq!(puzzle.solve(5, DEFAULT_STEPS).grids, std::slice::from_ref(&grid));
        }
        assert_ne!(Puzzle::generate(rows, seed + 1).unwrap().1, grid);
    }
}

#[test]
fn a_contradiction_among_few_clues_is_proved() {
    let open_rows = |count| "[[rows]]\n".repeat(count);
    let contradictions = [
        format!("{}[[rows]]\nproduct = 17", open_rows(7)),
        format!("{}[[rows]]\nsuits = {{ C = 4, D = 3 }}", open_rows(7)),
        format!("{}{}", open_rows(5), "[[rows]]\nsuits.C = 5\n".repeat(3)),
        format!("{}{}", open_rows(3), "[[rows]]\nproduct = 0\n".repeat(5)),
        format!("{}[[rows]]\nproduct = 28561\nsuits.C = 6", open_rows(7)),
        format!("{}[[rows]]\nwinner = 'split'\nsuits = {{ C = 5, D = 1 }}", open_rows(7)),
        format!("{}[[rows]]\nsuits.C = 6\n{}[[columns]]\nsuits.C = 0", open_rows(7), "[[columns]]\n".repeat(5)),
        format!("undealt = ['2C', '3C', '4C', '5C', '6C']\n{}", open_rows(8)),
    ];
    for text in contradictions {
        let solutions = Puzzle::parse(&text).unwrap().solve(1, 2_000_000);
        assert_eq!((solutions.grids.len(), solutions.ending), (0, Ending::Complete), "{text}");
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    let cases = [
        ("[[rows]]\nprodcut = 4", "line 2: unknown field `prodcut`"),
        ("[[rows]]\n\nwinner = 'P3'", "line 3: `P3` is not a winner"),
        ("[[rows]]\nsuits = { X = 1 }", "line 2: `X` is not a suit"),
        ("[[rows]]\nproduct = -4", "line 2: "),
        ("undealt = [\n'2C',\n'1X']\n[[rows]]", "line 3: `1X` is not a card"),
        ("undealt = ['TC', '10c']\n[[rows]]", "line 1: TC is undealt twice"),
        ("[[rows]]\n[[columns]]", "line 2: there are 1 columns"),
        ("[[rows]]\n[[rows]]\nlabel = 'A'", "line 2: the label `A` is used twice"),
        ("[[rows]]\n[rules]\ncategories_high_to_low = ['pair']", "line 3: list each of the six"),
        (&"[[rows]]\n".repeat(9), "line 9: there are 9 rows"),
    ];
    for (text, start) in cases {
        let message = Puzzle::parse(text).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
