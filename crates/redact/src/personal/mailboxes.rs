//! The name before an address in angle brackets, as mail headers and commits have it.

use super::people::{is_person, name_length};
use crate::{
    marker::{Finding, NAME},
    text::{ahead, line_before},
};

const MAX_NAME_BYTES: usize = 80;
const MAX_ADDRESS_BYTES: usize = 128;

pub(super) fn find(text: &str) -> Vec<Finding> {
    memchr::memmem::find_iter(text.as_bytes(), " <").filter_map(|at| name_before(text, at)).collect()
}

fn name_before(text: &str, bracket: usize) -> Option<Finding> {
    let address = ahead(text, bracket + 2, MAX_ADDRESS_BYTES).split(['>', ' ', '\n']).next()?;
    // Nobody reads the mail of a program that signs commits.
    if !address.contains('@') || address.starts_with("noreply") || address.starts_with("no-reply") {
        return None;
    }
    let end = bracket - usize::from(text[..bracket].ends_with('"'));
    let before = line_before(text, end, MAX_NAME_BYTES);
    let starts = before.match_indices([' ', '"', '\'', '=']).map(|(at, _)| at + 1);
    let mut names = [0].into_iter().chain(starts).map(|start| &before[start..]);
    let name = names.find(|name| name.contains(' ') && name_length(name, 3) == Some(name.len()))?;
    is_person(name).then_some((end - name.len()..end, NAME))
}
