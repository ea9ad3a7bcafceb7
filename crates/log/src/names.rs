//! What the name of a system or a setting, and the subject of a person, may look like.

use whosent_analysis::figures::Identity;

use crate::Error;

const MAX_NAME_BYTES: usize = 64;
const MAX_SUBJECT_BYTES: usize = 254;

/// The name of a system, a source or a setting. It stands in URLs, file names and a log's origin.
pub fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str, Error> {
    let fits = name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    fits.then_some(name).ok_or_else(|| {
        Error::Invalid(format!(
            "the {what}'s name has up to {MAX_NAME_BYTES} letters from a to z, digits, hyphens, underscores and dots, \
             and starts with a letter or digit"
        ))
    })
}

/// A person's subject, an account's name or a title.
pub fn checked_subject(text: &str) -> Result<&str, Error> {
    let text = text.trim();
    let fits = (1..=MAX_SUBJECT_BYTES).contains(&text.len()) && !text.contains(char::is_control);
    fits.then_some(text).ok_or_else(|| Error::Invalid(format!("a name is one line of 1 to {MAX_SUBJECT_BYTES} bytes")))
}

pub fn is_address(subject: &str) -> bool {
    let has_domain = |(name, domain): (&str, &str)| !name.is_empty() && domain.contains('.') && !domain.contains('@');
    subject.split_once('@').is_some_and(has_domain) && !subject.contains(char::is_whitespace)
}

/// A plain number with no issuer. An employee's and a customer's can be the same by chance, and so can two systems'.
pub fn is_bare_number((subject, issuer): &Identity) -> bool {
    issuer.is_none() && is_number(subject)
}

pub fn is_number(subject: &str) -> bool {
    !subject.is_empty() && subject.bytes().all(|byte| byte.is_ascii_digit())
}

/// An address is the same in any letter case. Any other subject is not, since providers' ids can differ by case alone.
pub fn folded(subject: &str) -> String {
    if is_address(subject) { subject.to_lowercase() } else { subject.into() }
}
