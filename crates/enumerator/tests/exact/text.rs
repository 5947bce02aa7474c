use reachmap_enumerator::expression::Expression::{self, Tile};
use reachmap_enumerator::operators::{Domain, Fault, Literal, Operator::*};

#[test]
fn brackets_stand_only_where_the_tree_needs_them() {
    let (one, two) = (Expression::unary, Expression::binary);
    let cases = [
        (two(Sub, two(Sub, Tile(9), Tile(2)), two(Add, Tile(3), Tile(1))), "9-2-(3+1)"),
        (two(Add, two(Mul, Tile(2), Tile(3)), two(Div, Tile(8), Tile(4))), "2*3+8/4"),
        (two(Pow, two(Pow, Tile(2), Tile(3)), two(Pow, Tile(1), Tile(4))), "(2^3)^1^4"),
        (one(Neg, two(Pow, one(Neg, Tile(2)), one(Neg, Tile(1)))), "-(-2)^-1"),
        (one(Factorial, one(Factorial, Tile(3))), "(3!)!"),
        (one(Percent, one(DoubleFactorial, two(Add, Tile(3), Tile(1)))), "(3+1)!!%"),
        (two(Root, two(Add, Tile(1), Tile(2)), one(Sqrt, Tile(64))), "root(1+2,sqrt(64))"),
    ];
    for (expression, text) in cases {
        assert_eq!(expression.to_string(), text);
    }
}

#[test]
fn literals_read_as_decimals() {
    let read = |whole, fixed, recurring| {
        Literal::new(whole, fixed, recurring)
            .map(|literal| format!("{literal} {}", literal.value(Domain::UNBOUNDED).unwrap()))
    };
    assert_eq!(read(&[4], &[4], &[]).unwrap(), "4.4 22/5");
    assert_eq!(read(&[], &[1], &[6]).unwrap(), ".1(6) 1/6");
    assert_eq!(read(&[], &[], &[9]).unwrap(), ".(9) 1");
    assert_eq!(read(&[0], &[4], &[]), None);
}

#[test]
fn a_step_without_a_value_names_its_fault() {
    let two = |operator: reachmap_enumerator::operators::Operator, a: i64, b: i64| {
        operator.binary(&a.into(), &b.into(), Domain::UNBOUNDED)
    };
    assert_eq!(two(Pow, 0, 0), Err(Fault::Undefined));
    assert_eq!(two(Div, 1, 0), Err(Fault::DivisionByZero));
    assert_eq!(two(Root, 2, 2), Err(Fault::Irrational));
    assert_eq!(two(Root, 2, -4), Err(Fault::Undefined));
    assert_eq!(two(Root, 3, -8), Ok((-2).into()));
    assert_eq!(two(Pow, 9, 387_420_489), Err(Fault::OverCap));
    assert_eq!(two(Mul, i64::MAX, -2).unwrap().to_string(), "-18446744073709551614");
}
