//! Secrets that stand below their name: in a block scalar, a list, a table's column or a Kubernetes Secret's data.

use std::ops::Range;

use super::{
    judge::{Syntax, is_literal, is_secret, is_unusual},
    labels::{Label, Strength},
    value::Value,
};
use crate::{
    columns,
    lazy::Pattern,
    shell::{is_noise, is_program},
    text::ahead,
};

/// From a name to the start of the next line, if only a colon and a block's sign are left on its own.
static OPENING: Pattern =
    Pattern::new(r#"^ ["']? \ * [:=] \ * (?: [|>][+-]? | [\x5c(] | <<-?[A-Z]+ )? \ * (?: \r?\n ){1,2}"#);

static SECRET_KIND: Pattern = Pattern::new(r"\b kind:\ *Secret \b");
static DATA: Pattern = Pattern::new(r"(?m) ^ (\ *) (?: data|stringData ): \ *\r?\n");
static ENTRY: Pattern = Pattern::new(r"^ (\ +) [\w.-]+ :\ +");

/// The strings of a list that starts at `at`, as far as they are secrets.
pub(super) fn list_items(text: &str, mut at: usize, label: &Label<'_>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    loop {
        at = text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
        let item = Value::at(text, at).filter(|item| ["\"", "'"].contains(&item.quote));
        let Some(item) = item.filter(|item| is_secret(label, item, Syntax::Tight) && is_unusual(item.text)) else {
            return found;
        };
        found.push(item.range());
        at = item.end() + 1;
    }
}

/// The lines that hold nothing but the value. A shell would run them, so each must be unlike any command.
pub(super) fn lines_below(text: &str, name_end: usize, label: &Label<'_>) -> Vec<Range<usize>> {
    let rest = ahead(text, name_end, 40);
    let opening = rest.contains('\n').then(|| OPENING.length(rest)).flatten();
    let Some(mut at) = opening.map(|length| name_end + length) else { return Vec::new() };
    let is_block_scalar = text[name_end..at].contains(['|', '>']);
    let mut found = Vec::new();
    while let Some(value) = Value::at(text, after_margin(text, at)) {
        let is_alone = !value.quote.is_empty() || value.ends_line();
        let is_unlike_command =
            is_noise(value.text) || is_encoded(value.text) || is_block_scalar && is_indented_password(text, &value);
        if !is_alone || !is_unlike_command || !is_secret(label, &value, Syntax::Line) {
            break;
        }
        found.push(value.range());
        let Some(line_end) = ahead(value.after, 0, 4).find('\n') else { break };
        at = value.end() + line_end + 1;
    }
    found
}

/// The cells under a caption such as `password`.
pub(super) fn table_cells(text: &str) -> Vec<Range<usize>> {
    let is_secret_column = |caption: &str| Label::new(caption).is_some_and(|label| label.strength == Strength::Certain);
    let cells = columns::cells(text, |caption| is_secret_column(caption).then_some(()));
    // A shell would run a row, so the cell must be unlike any command.
    let is_secret = |cell: &str| is_unusual(cell) && is_literal(cell) && is_noise(cell);
    cells.into_iter().map(|cell| cell.range).filter(|cell| is_secret(&text[cell.clone()])).collect()
}

/// The values in the manifests of Kubernetes Secrets, whatever their names.
pub(super) fn manifest_data(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut offset = 0;
    for document in text.split_inclusive("\n---") {
        if document.contains("Secret") && SECRET_KIND.is_match(document) {
            for groups in DATA.regex().captures_iter(document) {
                found.extend(entries(text, offset + groups.get_match().end(), groups[1].len()));
            }
        }
        offset += document.len();
    }
    found
}

fn entries(text: &str, mut at: usize, parent_indent: usize) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for line in text[at..].split_inclusive('\n') {
        let Some(entry) = ENTRY.regex().captures(line).filter(|entry| entry[1].len() > parent_indent) else { break };
        let value = Value::at(text, at + entry.get_match().end());
        found.extend(value.filter(|value| is_literal(value.text)).map(|value| value.range()));
        at += line.len();
    }
    found
}

/// Skips the indent, a diff's sign and a file viewer's line number.
fn after_margin(text: &str, at: usize) -> usize {
    let rest = text[at..].trim_start_matches([' ', '\t']);
    let numbered = rest.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix(['→', '\t']);
    let rest = numbered.or(rest.strip_prefix("+ ")).unwrap_or(rest);
    text.len() - rest.trim_start_matches([' ', '\t']).len()
}

fn is_encoded(word: &str) -> bool {
    word.len() >= 32 && super::private_keys::is_key_line(word)
}

/// A password such as `hunter22` in a block scalar. It mixes letters and digits, as few programs' names do.
fn is_indented_password(text: &str, value: &Value<'_>) -> bool {
    let is_plain = value.text.chars().all(|letter| letter.is_alphanumeric() || "!@#".contains(letter));
    let is_program = is_program(value.text.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    text[..value.start].ends_with("  ") && is_plain && is_unusual(value.text) && !is_program
}
