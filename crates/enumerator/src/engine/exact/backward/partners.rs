//! The other operand of a binary step, given its result and one operand.

use super::estimates::Sought;
use super::levels;
use super::row::StoredRow;
use super::store::Store;
use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::{Grammar, PowerForm};
use crate::engine::exact::sub_hands::{Split, SubHand};
use crate::operators::{Domain, Fraction, Number, Operands, Operator};

/// A last binary step that gives the value sought, provided that the split's other side makes `partner`.
#[derive(Clone, Debug)]
pub struct Way {
    pub operator: Operator,
    pub known_is_left: bool,
    pub form: PowerForm,
    /// One side, which is nearly always the smaller, and a value in its row.
    pub known: (SubHand, Number),
    /// The other side and the value that it must make.
    pub partner: (SubHand, Number),
    /// The cost of the known value and of the step.
    pub cost: Cost,
}

/// Which ways to find.
#[derive(Clone, Copy)]
pub struct WayRequest<'a> {
    pub sub: SubHand,
    pub value: &'a Number,
    /// The value's estimate, where rows have theirs.
    pub sought: Option<&'a Sought>,
    /// A way must leave the whole expression cheaper than this.
    pub bound: Cost,
    /// Where any partner would do, as in `0 * x`, a side of more tiles than this offers only the sum of its tiles.
    pub most_partner_tiles: u32,
}

/// Finds the partners of one split's known values.
pub struct PartnerFinder<'a> {
    grammar: &'a Grammar,
    request: WayRequest<'a>,
    split: Split,
    /// The larger side's row, if it is stored, and the greatest height of its values.
    large: (Option<&'a StoredRow>, u64),
    /// The values that a partner may have.
    domain: Domain,
    /// What the step costs whatever its operator, and the least that a partner can.
    step: Cost,
    least: Cost,
    pub ways: &'a mut Vec<Way>,
    /// The ways for which many partners would do.
    pub with_many: Vec<Way>,
    pub work: u64,
}

impl<'a> PartnerFinder<'a> {
    #[inline(always)]
    pub fn new(store: &'a Store, request: WayRequest<'a>, split: Split, ways: &'a mut Vec<Way>) -> Self {
        let (grammar, tiles) = (store.grammar(), levels::size(split.large));
        Self {
            grammar,
            request,
            split,
            large: (store.row(split.large), store.ceiling(split.large)),
            domain: if tiles == 1 { grammar.domain.of_tiles() } else { grammar.domain },
            step: Cost::step(0, request.value),
            least: Cost { weight: Operator::Add.weight() * (tiles - 1), peak: 0 },
            ways,
            with_many: Vec::new(),
            work: 0,
        }
    }

    #[inline(always)]
    pub fn try_move(&mut self, (known, known_cost): &(Number, Cost), operator: Operator, known_is_left: bool) {
        let (value, split) = (self.request.value, self.split);
        let cost = known_cost.plus(Cost { weight: self.step.weight + operator.weight(), ..self.step });
        if cost.plus(self.least) >= self.request.bound {
            return;
        }
        self.work += 1;
        let way = |partner| Way {
            operator,
            known_is_left,
            form: PowerForm::PLAIN,
            known: (split.small, known.clone()),
            partner: (split.large, partner),
            cost,
        };
        match operator.inverse(known_is_left) {
            None => self.try_power(way(0.into())),
            Some(_) if known.sign() == 0 && matches!(operator, Operator::Mul | Operator::Div) => {
                let gives_zero = value.sign() == 0 && (known_is_left || operator.commutes());
                self.with_many.extend(gives_zero.then(|| way(0.into())));
            }
            Some((inverse, known_first)) => {
                if let Some(partner) = Grammar::apply(inverse, known, known_first, value, self.domain)
                    && self.may_make(&partner, cost)
                {
                    self.ways.push(way(partner));
                }
            }
        }
    }

    /// Whether the larger side may make `partner`, cheaply enough for a way that costs `spent`.
    #[inline(always)]
    fn may_make(&self, partner: &Number, spent: Cost) -> bool {
        let bound = self.request.bound;
        match self.large {
            (_, ceiling) if partner.height() > ceiling => false,
            (Some(row), _) => match row.values.cost(partner) {
                Some(cost) => cost.plus(spent) < bound,
                None => row.weight < bound.after(spent).weight,
            },
            (None, _) => true,
        }
    }

    /// Pushes a way by a power or a root, in each form and with each partner that gives the value.
    #[inline(never)]
    fn try_power(&mut self, way: Way) {
        let (grammar, value, known) = (self.grammar, self.request.value, &way.known.1);
        let (Some(operand), Some(result)) = (known.radical(), value.radical()) else { return };
        let most_roots = if way.operator == Operator::Pow { grammar.most_roots_to(value) } else { 0 };
        for &is_negated in grammar.negations() {
            for roots in 0..=most_roots {
                let form = PowerForm { is_negated, roots };
                let cost = Cost { weight: way.cost.weight + form.weight(), ..way.cost };
                if cost.plus(self.least) >= self.request.bound {
                    break;
                }
                self.work += 1;
                let scale = Fraction::reduced(if is_negated { -1 } else { 1 }, 1 << roots).expect("it is not zero");
                let Operands::Few(partners) =
                    way.operator.undo_power((operand, way.known_is_left), scale, result, self.domain)
                else {
                    self.with_many.extend((form == PowerForm::PLAIN).then(|| way.clone()));
                    continue;
                };
                for partner in partners.into_iter().flatten() {
                    let (left, right) = if way.known_is_left { (known, &partner) } else { (&partner, known) };
                    if self.domain.has(&partner)
                        && self.may_make(&partner, cost)
                        && grammar
                            .power(way.operator, left, right, is_negated)
                            .is_some_and(|power| (power.0, &power.1) == (form, value))
                    {
                        self.ways.push(Way { form, cost, partner: (way.partner.0, partner), ..way.clone() });
                    }
                }
            }
        }
    }
}
