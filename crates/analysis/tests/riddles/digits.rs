use itertools::iproduct;
use reachmap_analysis::riddles::digits::LeadingZero::{self, Allow, Forbid};
use reachmap_analysis::riddles::digits::Rules;

/// Every multiple within one digit of `number`, by trying each change.
fn plain_repairs(number: u64, modulus: u64, base: u64, leading_zero: LeadingZero) -> impl Iterator<Item = u64> {
    let places = std::iter::successors(Some(1), move |place| Some(place * base).filter(|&next| next <= number));
    places.flat_map(move |place| {
        let least = u64::from(leading_zero == Forbid && place * base > number);
        let rest = number - number / place % base * place;
        (least..base).map(move |digit| rest + digit * place).filter(move |changed| changed % modulus == 0)
    })
}

fn value(written: &str, base: u64) -> u64 {
    match base {
        ..=36 => u64::from_str_radix(written, base as u32).unwrap(),
        _ => written.split(':').fold(0, |value, digit| value * base + digit.parse::<u64>().unwrap()),
    }
}

/// Asks for one term more than lie below `bound`, which must then be past it or not exist.
fn assert_terms_below(bound: u64, modulus: u64, base: u64, leading_zero: LeadingZero) {
    let has_none = |&number: &u64| plain_repairs(number, modulus, base, leading_zero).next().is_none();
    let expected: Vec<u64> = (1..bound).filter(has_none).collect();
    let terms = Rules::new(modulus, base as u32, leading_zero).unwrap().first_terms(expected.len() + 1).unwrap();
    let width = |written: &str| if base > 36 { written.split(':').count() } else { written.len() } as u32;
    let short = terms.numbers.iter().filter(|number| width(number) <= bound.ilog(base) + 1);
    let below: Vec<u64> = short.map(|number| value(number, base)).filter(|&number| number < bound).collect();
    assert_eq!(below, expected, "modulus {modulus}, base {base}, {leading_zero}");
}

#[test]
fn the_terms_for_eleven_are_those_that_a_scan_finds_below_ten_million() {
    std::thread::scope(|scope| {
        for leading_zero in [Allow, Forbid] {
            scope.spawn(move || assert_terms_below(10_000_000, 11, 10, leading_zero));
        }
    });
}

#[test]
fn the_terms_are_those_that_a_scan_finds_in_any_base_and_modulus() {
    for (base, leading_zero) in iproduct!([2, 3, 4, 6, 10, 16, 60], [Allow, Forbid]) {
        for modulus in (1..=26).chain([61, 64, 97, 121, 300, 1_000_003, u64::MAX]) {
            assert_terms_below(4000, modulus, base, leading_zero);
        }
    }
}

#[test]
fn repairs_are_every_multiple_within_one_digit_in_order() {
    for (number, modulus, leading_zero) in iproduct!((1..200_000).step_by(1237), [1, 4, 7, 11, 97], [Allow, Forbid]) {
        let mut expected: Vec<u64> = plain_repairs(number, modulus, 10, leading_zero).collect();
        expected.sort();
        expected.dedup();
        let repairs = Rules::new(modulus, 10, leading_zero).unwrap().repairs(&number.to_string()).unwrap();
        assert_eq!(repairs.iter().map(|repair| value(repair, 10)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn long_terms_have_no_repair() {
    for (modulus, base) in [(11, 10), (3, 2), (17, 16), (37, 36), (61, 60)] {
        let rules = Rules::new(modulus, base, Forbid).unwrap();
        let terms = rules.first_terms(200).unwrap();
        assert!(!terms.is_exhausted);
        assert!(terms.numbers.iter().all(|number| rules.repairs(number).unwrap().is_empty()));
    }
}

#[test]
fn a_list_that_ends_says_so() {
    let all = |modulus, leading_zero| {
        let terms = Rules::new(modulus, 10, leading_zero).unwrap().first_terms(50).unwrap();
        (terms.numbers.join(" "), terms.is_exhausted)
    };
    assert_eq!(all(7, Allow), (String::new(), true));
    assert_eq!(all(10, Allow), (String::new(), true));
    assert_eq!(all(10, Forbid), ("1 2 3 4 5 6 7 8 9".to_owned(), true));
}

#[test]
fn grouping_changes_nothing_and_other_text_is_refused() {
    let rules = Rules::new(11, 10, Allow).unwrap();
    for grouped in ["999-867-5309", "(999) 867 5309", "999.867.5309", "9,998,675,309", "+9998675309"] {
        assert_eq!(rules.repairs(grouped).unwrap(), rules.repairs("9998675309").unwrap());
    }
    for bad in ["", "-", "-545", "54.5", "12a", "1e9"] {
        assert!(rules.repairs(bad).unwrap_err().to_string().contains("digits from 0 to 9"), "{bad}");
    }
}
