//! Numbers as pages and plots write them.

use itertools::Itertools;

/// A number with commas between its thousands. Four digits go without, so that a target reads as it is written.
pub fn grouped(number: &str) -> String {
    let start = usize::from(number.starts_with('-'));
    let end = number[start..].find(|c: char| !c.is_ascii_digit()).map_or(number.len(), |length| start + length);
    if end - start <= 4 {
        return number.into();
    }
    let groups = number.as_bytes()[start..end].rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}{}", &number[..start], groups.format(","), &number[end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped_from_five_digits() {
        let numbers = ["1944", "13243", "-1234567", "123456.7891", "NaN"].map(grouped);
        assert_eq!(numbers, ["1944", "13,243", "-1,234,567", "123,456.7891", "NaN"]);
    }
}
