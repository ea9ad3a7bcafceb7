//! A text as a reader sees it: without terminal colours, and with its escapes decoded. The rules search these views,
//! so that none of them has to know about escapes, and their findings are mapped back to the text itself.

use std::ops::Range;

use crate::{
    escapes::{self, Escape},
    marker::Finding,
};

/// JSON inside JSON, or a URL inside a URL, is escaped twice.
const MAX_DECODINGS: usize = 2;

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
        let tidy = View::new(original, escapes::may_start_decoration, escapes::decoration);
        let mut layers = Self { original, is_tidied: tidy.is_some(), views: Vec::from_iter(tidy) };
        for _ in 0..MAX_DECODINGS {
            let text = layers.text(layers.views.len());
            let Some(decoded) = View::new(text, escapes::may_start_escape, escapes::escape) else { break };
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
