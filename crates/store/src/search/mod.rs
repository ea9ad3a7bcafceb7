//! What a search of the records can ask for, and how text stands in the columns that it goes by.

pub(crate) mod identities;
mod query;
mod selection;

pub use query::{Among, Conditions, Query};
pub(crate) use query::{about_agents, occurred_in};
pub use selection::Selection;

/// Stands around each name in the `agents` column.
const AGENT_SEPARATOR: char = '\u{1f}';

/// A text as the search columns hold it.
pub fn searchable(text: &str) -> String {
    text.replace(['\0', AGENT_SEPARATOR], "\u{fffd}")
}

/// The `agents` column for a chain. One name in this form is found in every chain that has it.
pub(crate) fn agents_column<'a>(agents: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let names: String = agents.into_iter().map(|name| format!("{}{AGENT_SEPARATOR}", searchable(name))).collect();
    (!names.is_empty()).then(|| format!("{AGENT_SEPARATOR}{names}"))
}

pub(crate) fn agents_of(column: &str) -> impl Iterator<Item = &str> {
    column.split(AGENT_SEPARATOR).filter(|name| !name.is_empty())
}
