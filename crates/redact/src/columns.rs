//! Reads tables whose first line names their columns: CSV, and what Markdown and database clients print.

use std::ops::Range;

const DELIMITERS: [char; 4] = ['|', '\t', ';', ','];
const MAX_CAPTION_BYTES: usize = 40;

/// A cell without its padding and quotes, and what its column holds.
pub(crate) struct Cell<Kind> {
    pub range: Range<usize>,
    pub kind: Kind,
}

struct Table<Kind> {
    delimiter: char,
    columns: Vec<Option<Kind>>,
}

/// The cells under each caption that `classify` knows. A table ends at the first line with another number of cells.
pub(crate) fn cells<Kind: Copy>(text: &str, classify: impl Fn(&str) -> Option<Kind>) -> Vec<Cell<Kind>> {
    let mut found = Vec::new();
    let mut table: Option<Table<Kind>> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let is_rule = line.contains("--") && line.bytes().all(|byte| b"-+|:= \r\n".contains(&byte));
        if !is_rule {
            match table.as_ref().and_then(|table| table.row(line, start)) {
                Some(row) => found.extend(row),
                None if line.ends_with('\n') => table = Table::under(line, &classify),
                None => {}
            }
        }
        start += line.len();
    }
    found
}

impl<Kind: Copy> Table<Kind> {
    fn under(header: &str, classify: impl Fn(&str) -> Option<Kind>) -> Option<Self> {
        let is_caption_sign = |sign: char| sign.is_alphanumeric() || " _-\"\r\n".contains(sign);
        let delimiter = header.chars().find(|&sign| !is_caption_sign(sign)).filter(|sign| DELIMITERS.contains(sign))?;
        let is_caption =
            |caption: &str| caption.trim().len() <= MAX_CAPTION_BYTES && caption.chars().all(is_caption_sign);
        // A list in code or prose has a space after each comma.
        if header.contains(", ") || !header.split(delimiter).all(is_caption) {
            return None;
        }
        let columns: Vec<_> =
            header.split(delimiter).map(|caption| classify(caption.trim().trim_matches('"'))).collect();
        columns.iter().any(Option::is_some).then_some(Self { delimiter, columns })
    }

    fn row(&self, line: &str, mut start: usize) -> Option<Vec<Cell<Kind>>> {
        let mut is_quoted = false;
        let is_delimiter = |sign: char| {
            is_quoted ^= sign == '"';
            sign == self.delimiter && !is_quoted
        };
        let pieces: Vec<&str> = line.split(is_delimiter).collect();
        if pieces.len() != self.columns.len() {
            return None;
        }
        let mut row = Vec::new();
        for (piece, kind) in pieces.into_iter().zip(&self.columns) {
            let content = piece.trim_start_matches([' ', '"']);
            let from = start + piece.len() - content.len();
            let range = from..from + content.trim_end_matches([' ', '"', '\r', '\n']).len();
            row.extend(kind.map(|kind| Cell { range, kind }));
            start += piece.len() + 1;
        }
        Some(row)
    }
}
