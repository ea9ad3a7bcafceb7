//! The texts of a record that a search goes by.

use whosent_analysis::Record;
use whosent_evidence::{Facts, Kind};
use whosent_redact::{push_plain, words_of};

/// A word with more inner words than this is a hash or a key, whose pieces nobody seeks.
const MAX_INNER_WORDS: usize = 5;

#[derive(Default)]
pub struct Passages {
    /// Its ids, tools, resources and agents, and the sentence of one of Whosent's own records.
    pub(super) facts: Vec<Passage>,
    pub(super) sender: Vec<Passage>,
    /// That of the sender's address. Many share it, so it names nobody.
    domain: Vec<Passage>,
    pub(super) affected: Vec<Passage>,
    /// What a source wrote, which a system can keep closed.
    pub(super) free_text: Vec<Passage>,
}

/// One text as its words, in lower case, without accents, and each followed by one space.
pub(super) struct Passage {
    pub text: String,
    /// Where a match can begin: at each word, and at the inner words of `issueRefund` or `case4711`.
    pub starts: Vec<usize>,
}

impl Passages {
    /// From the parts that the record was read with.
    pub fn of(record: &Record) -> Self {
        let summary = record.summary.iter().map(|summary| summary.text.as_str());
        let is_sourced = record.header.known_kind().is_some_and(Kind::is_sourced);
        let (free_text, sentence): (Vec<&str>, Vec<&str>) = summary.partition(|_| is_sourced);
        let sender = record.person.iter().flat_map(|person| [Some(&person.subject), person.name.as_ref()]).flatten();
        Self {
            facts: record.facts.iter().flat_map(texts_in).chain(sentence).map(Passage::of).collect(),
            affected: record.about.iter().map(|pseudonym| Passage::of(pseudonym)).collect(),
            free_text: free_text.into_iter().map(Passage::of).collect(),
            ..Self::of_names(sender)
        }
    }

    /// As those of a record whose sender goes by these names.
    pub fn of_names<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut passages = Self::default();
        for name in names {
            let mut whole = Passage::of(name);
            if let Some((own, domain)) = name.split_once('@') {
                whole.starts.truncate(Passage::of(own).starts.len());
                passages.domain.push(Passage::of(domain));
            }
            passages.sender.push(whole);
        }
        passages
    }

    pub fn without_persons(self) -> Self {
        Self { facts: self.facts, free_text: self.free_text, ..Self::default() }
    }

    pub(super) fn but_free_text(&self) -> impl Iterator<Item = &Passage> {
        self.facts.iter().chain(&self.sender).chain(&self.domain).chain(&self.affected)
    }
}

impl Passage {
    pub fn of(text: &str) -> Self {
        let mut passage = Self { text: String::new(), starts: Vec::new() };
        for word in words_of(text) {
            let inner = inner_starts(word);
            let mut from = 0;
            for to in inner.into_iter().chain([word.len()]) {
                passage.starts.push(passage.text.len());
                push_plain(&word[from..to], &mut passage.text);
                from = to;
            }
            passage.text.push(' ');
        }
        passage
    }

    /// The text from each start on.
    pub fn tails(&self) -> impl Iterator<Item = &str> {
        self.starts.iter().map(|&start| &self.text[start..])
    }
}

fn texts_in(facts: &Facts) -> impl Iterator<Item = &str> {
    let Facts { source, id, call_id, session, recipient, tool, upstream, resource, model, agents, resources, .. } =
        facts;
    let single = [source, id, call_id, session, recipient, tool, upstream, resource, model];
    single.into_iter().flatten().chain(agents).chain(resources).map(String::as_str)
}

fn inner_starts(word: &str) -> Vec<usize> {
    let begins_word = |before: char, letter: char| {
        (before.is_lowercase() && letter.is_uppercase())
            || (before.is_alphabetic() && letter.is_numeric())
            || (before.is_numeric() && letter.is_alphabetic())
    };
    let pairs = word.chars().zip(word.char_indices().skip(1));
    let starts =
        Vec::from_iter(pairs.filter(|&(before, (_, letter))| begins_word(before, letter)).map(|(_, (at, _))| at));
    if starts.len() > MAX_INNER_WORDS { Vec::new() } else { starts }
}
