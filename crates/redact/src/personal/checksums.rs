//! The arithmetic that the checks of several numbers share.

pub(super) fn digits(text: &str) -> Vec<u32> {
    text.chars().filter_map(|letter| letter.to_digit(10)).collect()
}

pub(super) fn number(digits: &[u32]) -> u64 {
    digits.iter().fold(0, |number: u64, &digit| number.wrapping_mul(10).wrapping_add(digit.into()))
}

/// The sum of the digits times the weights, which repeat.
pub(super) fn weighted(digits: &[u32], weights: &[u32]) -> u32 {
    digits.iter().zip(weights.iter().cycle()).map(|(digit, weight)| digit * weight).sum()
}

pub(super) fn luhn(digits: &[u32]) -> bool {
    let products = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    products.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

pub(super) fn is_date(day: &[u32], month: &[u32]) -> bool {
    (1..=31).contains(&number(day)) && (1..=12).contains(&number(month))
}

/// For a shape that has no check.
pub(super) fn unchecked(_: &str) -> bool {
    true
}
