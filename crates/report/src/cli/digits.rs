//! `reachmap digits`.

use super::Answer;
use super::print::{self, Origin, OutputFlags};
use polars::df;
use reachmap_analysis::riddles::digits::{LeadingZero, Rules};

/// Make a number a multiple of 11 by changing one digit, or list the numbers that cannot be
#[derive(clap::Args)]
#[command(after_help = "Examples:
  reachmap digits 999-867-5309
  reachmap digits --first 18
  reachmap digits --first 20 --leading-zero forbid
  reachmap digits c0ffee --base 16 --modulus 17

Exit status: 1 if NUMBER has no repair.")]
pub struct DigitsArgs {
    /// The number to repair; above base 36, write its digits between colons, as in 12:59:3
    #[arg(required_unless_present = "first", conflicts_with = "first")]
    number: Option<String>,
    /// List the first N numbers that have no repair
    #[arg(long, value_name = "N")]
    first: Option<usize>,
    /// What a repair must be a multiple of
    #[arg(long, default_value_t = 11)]
    modulus: u64,
    /// The base in which numbers are written
    #[arg(long, default_value_t = 10)]
    base: u32,
    /// Whether the first digit may become 0
    #[arg(long, value_name = "allow|forbid", default_value_t = LeadingZero::Allow)]
    leading_zero: LeadingZero,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: DigitsArgs) -> anyhow::Result<Answer> {
    let rules = Rules::new(args.modulus, args.base, args.leading_zero)?;
    let mut printer = args.output.open(&Origin::new(rules))?;
    let (numbers, remark) = if let Some(number) = &args.number {
        let repairs = rules.repairs(number)?;
        let remark =
            repairs.is_empty().then(|| format!("no change of one digit makes {number} a multiple of {}", args.modulus));
        (repairs, remark)
    } else {
        let terms = rules.first_terms(args.first.unwrap_or_default())?;
        let remark = terms.is_exhausted.then(|| match terms.numbers.len() {
            0 => "the list is empty: every number has a repair".to_owned(),
            count => format!("the list is finite: it ends after {count}, and every larger number has a repair"),
        });
        (terms.numbers, remark)
    };
    let answer = Answer::from(args.number.is_none() || !numbers.is_empty());
    printer.push(&df!("number" => numbers)?)?;
    printer.finish()?;
    remark.into_iter().for_each(print::note);
    Ok(answer)
}
