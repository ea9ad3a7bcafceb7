//! Numbers and names as a report writes them.

pub use whosent_document::numbers::{counted, number, share};
use whosent_document::{Block, Cell, Column, Line, Tone};

pub fn name(text: &str) -> String {
    shortened(text, 80)
}

pub fn shortened(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// `tool_call` as `Tool call`.
pub fn label(word: &str) -> String {
    let mut letters = word.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// This sign is mirrored between right-to-left names, where an arrow would point back up the chain.
pub fn chain_in_words(agents: &[String]) -> String {
    agents.iter().map(|agent| name(agent)).collect::<Vec<_>>().join(" › ")
}

/// A title that starts with `#` is of a column of numbers.
pub fn table(columns: &[(&str, u8)], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
    let column = |&(title, width): &(&str, u8)| Column {
        title: title.trim_start_matches('#').into(),
        width,
        is_number: title.starts_with('#'),
    };
    Block::Table(columns.iter().map(column).collect(), rows.into_iter().collect())
}

pub fn figure(count: u64) -> Cell {
    Tone::Plain.cell(number(count))
}

pub fn record(index: u64) -> Line {
    Tone::Code.line(index.to_string()).to_record(index)
}

/// Says that a list is cut, if it is.
pub fn cut_note(shown: usize, count: u64, what: &str) -> Option<Block> {
    let text =
        format!("The first {} of {} {what} are listed. The CSV has every record.", number(shown as u64), number(count));
    ((shown as u64) < count).then(|| Tone::Quiet.paragraph(text))
}
