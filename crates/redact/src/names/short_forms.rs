//! The ways in which people shorten a name.

use super::is_ordinary;
use crate::text::is_spaced;

const MAX_NAME_BYTES: usize = 120;
/// A shorter name without its spaces could be any identifier.
const MIN_JOINED_BYTES: usize = 8;

/// For `Anna Maria Roth-Beck`: `A Roth-Beck`, `Anna Roth-Beck`, `Anna Roth`, `Anna Beck`, `Roth-Beck` and
/// `AnnaMariaRothBeck`. A single given or family name is none of them, since too many are also words.
pub(super) fn of(name: &str) -> Vec<String> {
    let Some((given, family)) = given_and_family(name).filter(|_| name.len() <= MAX_NAME_BYTES) else {
        return Vec::new();
    };
    let Some(initial) = given.chars().next().filter(|&initial| is_spaced(initial)) else { return Vec::new() };
    if family.chars().count() < 3 || family.split('-').any(is_ordinary) {
        return Vec::new();
    }
    let mut forms = vec![format!("{initial} {family}")];
    if name.split_whitespace().count() > 2 {
        forms.push(format!("{given} {family}"));
    }
    if let Some((first, second)) = family.split_once('-').filter(|(first, second)| first.len().min(second.len()) > 2) {
        forms.extend([family.to_owned(), format!("{given} {first}"), format!("{given} {second}")]);
    }
    forms.extend(Some(name.replace([' ', '-', ',', '.', '\''], "")).filter(|joined| joined.len() >= MIN_JOINED_BYTES));
    forms
}

/// The first given name and the last family name, also where a directory writes `Beck, Anna`.
fn given_and_family(name: &str) -> Option<(&str, &str)> {
    let (given, family) = name.split_once(", ").map(|(family, given)| (given, family)).or(name.split_once(' '))?;
    Some((given.split(' ').next()?, family.rsplit(' ').next()?))
}
