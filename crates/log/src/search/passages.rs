//! The texts of a record that a search goes by.

use whosent_analysis::Record;
use whosent_evidence::{Facts, Kind};
use whosent_redact::{push_plain, words_of};

/// A word with more inner words than this is a hash or a key, whose pieces nobody seeks.
const MAX_INNER_WORDS: usize = 5;

#[derive(Default)]
pub struct Passages {
    ids: Vec<Passage>,
    resources: Vec<Passage>,
    /// The names of its tools, agents and the like, and the sentence of one of Whosent's own records.
    other_facts: Vec<Passage>,
    pub(super) sender: Vec<Passage>,
    /// That of the sender's address. Many share it, so it names nobody.
    domain: Vec<Passage>,
    pub(super) affected: Vec<Passage>,
    /// What a source wrote, which a system can keep closed.
    free_text: Vec<Passage>,
}

/// The words of a term must stand together, so the index looks for all of them in one field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Ids,
    Resources,
    OtherFacts,
    Persons,
    FreeText,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Ids, Self::Resources, Self::OtherFacts, Self::Persons, Self::FreeText];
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
        let facts = || record.facts.iter();
        Self {
            ids: facts().flat_map(ids_in).map(Passage::of).collect(),
            resources: facts().flat_map(resources_in).map(Passage::of).collect(),
            other_facts: facts().flat_map(names_in).chain(sentence).map(Passage::of).collect(),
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
        Self { sender: Vec::new(), domain: Vec::new(), affected: Vec::new(), ..self }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (Field, &Passage)> {
        let fields = [
            (Field::Ids, &self.ids),
            (Field::Resources, &self.resources),
            (Field::OtherFacts, &self.other_facts),
            (Field::Persons, &self.sender),
            (Field::Persons, &self.domain),
            (Field::Persons, &self.affected),
            (Field::FreeText, &self.free_text),
        ];
        fields.into_iter().flat_map(|(field, passages)| passages.iter().map(move |passage| (field, passage)))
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

fn ids_in(Facts { id, call_id, session, .. }: &Facts) -> impl Iterator<Item = &str> {
    [id, call_id, session].into_iter().flatten().map(String::as_str)
}

fn resources_in(Facts { resource, resources, .. }: &Facts) -> impl Iterator<Item = &str> {
    resource.iter().chain(resources).map(String::as_str)
}

fn names_in(Facts { source, recipient, tool, upstream, model, agents, .. }: &Facts) -> impl Iterator<Item = &str> {
    [source, recipient, tool, upstream, model].into_iter().flatten().chain(agents).map(String::as_str)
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
