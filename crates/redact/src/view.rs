//! A text as a reader sees it: without terminal colours, and with its escapes decoded. The rules search these views,
//! so that none of them has to know about escapes, and their findings are mapped back to the text itself.

use std::ops::Range;

use crate::marker::{self, Finding};

/// JSON inside JSON, or a URL inside a URL, is escaped twice.
const MAX_DECODINGS: usize = 2;
const MAX_COLOUR_BYTES: usize = 40;

/// The length of an escape, and the character that it stands for, if any.
type Escape = (usize, Option<char>);

/// The views of a text, each made from the one before.
pub(crate) struct Layers<'a> {
    original: &'a str,
    views: Vec<View>,
    /// Whether the original has colours or markers, and so is never searched itself.
    is_tidied: bool,
}

struct View {
    text: String,
    /// For each escape, its place in this view and its place in the text before.
    edits: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Layers<'a> {
    pub fn of(original: &'a str) -> Self {
        let tidy =
            View::new(original, |byte| matches!(byte, 0x1b | b'[' | b'^' | b'\\' | 0xc2 | 0xe2 | 0xef), decoration);
        let mut layers = Self { original, is_tidied: tidy.is_some(), views: Vec::from_iter(tidy) };
        for _ in 0..MAX_DECODINGS {
            let text = layers.text(layers.views.len());
            let Some(decoded) = View::new(text, |byte| matches!(byte, b'\\' | b'%' | b'&'), escape) else { break };
            layers.views.push(decoded);
        }
        layers
    }

    /// Searches every view, because what looks like an escape may be none, as in `C:\new` or in a password.
    pub fn find(&self, find: impl Fn(&str) -> Vec<Finding>) -> Vec<Finding> {
        (usize::from(self.is_tidied)..=self.views.len()).flat_map(|depth| self.find_at(depth, &find)).collect()
    }

    /// The views that [`find`](Self::find) searches.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (usize::from(self.is_tidied)..=self.views.len()).map(|depth| self.text(depth))
    }

    /// Searches only the view whose escapes are all decoded.
    pub fn find_decoded(&self, find: impl Fn(&str) -> Vec<Finding>) -> Vec<Finding> {
        self.find_at(self.views.len(), find)
    }

    /// Searches only the view whose escapes are still there.
    pub fn find_undecoded(&self, find: impl Fn(&str) -> Vec<Finding>) -> Vec<Finding> {
        self.find_at(usize::from(self.is_tidied), find)
    }

    fn find_at(&self, depth: usize, find: impl Fn(&str) -> Vec<Finding>) -> Vec<Finding> {
        let mut found = find(self.text(depth));
        found.retain(|(range, _)| !range.is_empty());
        for (range, _) in &mut found {
            *range = self.views[..depth].iter().rfold(range.clone(), |range, view| view.source_of(range));
        }
        found
    }

    fn text(&self, depth: usize) -> &str {
        self.views[..depth].last().map_or(self.original, |view| &view.text)
    }
}

impl View {
    /// Returns `None` if the source has nothing that `read` knows.
    fn new(source: &str, may_start: impl Fn(u8) -> bool, read: fn(&str) -> Option<Escape>) -> Option<Self> {
        let mut view = Self { text: String::new(), edits: Vec::new() };
        let mut done = 0;
        for (at, _) in source.bytes().enumerate().filter(|&(_, byte)| may_start(byte)) {
            let Some((length, letter)) = source.get(at..).filter(|_| at >= done).and_then(read) else { continue };
            view.text.push_str(&source[done..at]);
            let start = view.text.len();
            view.text.extend(letter);
            done = at + length;
            view.edits.push((start..view.text.len(), at..done));
        }
        (done > 0).then(|| Self { text: view.text + &source[done..], edits: view.edits })
    }

    /// Colours at either end of the range stay outside it.
    fn source_of(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |at: usize, edits_before: usize| match self.edits[..edits_before].last() {
            Some((here, source)) => source.end + at.saturating_sub(here.end),
            None => at,
        };
        let start = shifted(range.start, self.edits.partition_point(|(here, _)| here.end <= range.start));
        let end = shifted(range.end, self.edits.partition_point(|(here, _)| here.start < range.end));
        start..end
    }
}

/// A colour, a marker, or a space or hyphen of a typographic kind.
fn decoration(text: &str) -> Option<Escape> {
    match text.chars().next()? {
        '[' => marker::at_start(text).map(|marker| (marker.len(), Some(marker::PLACEHOLDER))),
        '\x1b' | '^' | '\\' => colour(text).map(|length| (length, None)),
        letter => {
            let plain = plain(letter);
            (plain != Some(letter)).then_some((letter.len_utf8(), plain))
        }
    }
}

fn plain(letter: char) -> Option<char> {
    match letter {
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => Some(' '),
        '\u{2010}'..='\u{2013}' => Some('-'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => None,
        _ => Some(letter),
    }
}

/// The length of a terminal's control sequence, whether its escape character is itself or written out.
fn colour(text: &str) -> Option<usize> {
    const STARTS: [&str; 9] =
        ["\x1b[", "^[[", r"\u001b[", r"\u001B[", r"\\u001b[", r"\x1b[", r"\x1B[", r"\033[", r"\e["];
    if text.starts_with("\x1b(B") {
        return Some(3);
    }
    let start = STARTS.iter().find(|start| text.starts_with(**start))?.len();
    let rest = &text.as_bytes()[start..];
    let last = rest.iter().take(MAX_COLOUR_BYTES).position(|byte| !matches!(byte, b'0'..=b'9' | b';' | b':' | b'?'))?;
    // A shell would run the word after a semicolon, so no sequence may end with the first letter of one.
    let is_sequence = b"mKGHJhl".contains(&rest[last]) && !rest[..last].ends_with(b";");
    is_sequence.then_some(start + last + 1)
}

/// An escape of JSON, of a URL or of HTML.
fn escape(text: &str) -> Option<Escape> {
    let (length, letter) = match text.as_bytes() {
        [b'\\', b'n', ..] => (2, '\n'),
        [b'\\', b'r', ..] => (2, '\r'),
        [b'\\', b't', ..] => (2, '\t'),
        [b'\\', letter @ (b'"' | b'\'' | b'\\' | b'/'), ..] => (2, char::from(*letter)),
        [b'\\', b'u', ..] => utf16_escape(text)?,
        [b'\\', b'x', ..] => utf8_escape(text, r"\x")?,
        [b'%', ..] => utf8_escape(text, "%")?,
        _ => entity(text)?,
    };
    Some((length, plain(letter)))
}

fn hex(text: &str, prefix: &str, digits: usize) -> Option<u16> {
    let digits = text.strip_prefix(prefix)?.get(..digits)?;
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn utf16_escape(text: &str) -> Option<(usize, char)> {
    let units = (0..2).map_while(|index| hex(text.get(index * 6..)?, r"\u", 4));
    let letter = char::decode_utf16(units).next()?.ok()?;
    Some((letter.len_utf16() * 6, letter))
}

fn utf8_escape(text: &str, prefix: &str) -> Option<(usize, char)> {
    let step = prefix.len() + 2;
    let mut bytes = [0; 4];
    for index in 0..bytes.len() {
        bytes[index] = u8::try_from(hex(text.get(index * step..)?, prefix, 2)?).ok()?;
        if let Ok(decoded) = str::from_utf8(&bytes[..=index]) {
            return Some(((index + 1) * step, decoded.chars().next()?));
        }
    }
    None
}

/// Only the entities that stand around a value. A shell reads `&` and `;` as operators, and these end a value too.
fn entity(text: &str) -> Option<(usize, char)> {
    const ENTITIES: [(&str, char); 5] = [("&quot;", '"'), ("&#34;", '"'), ("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>')];
    ENTITIES.iter().find(|(name, _)| text.starts_with(name)).map(|&(name, letter)| (name.len(), letter))
}
