//! The names and subjects of known persons, and the search for them.

mod address;
mod given_names;
mod ordinary;
mod search;
mod short_forms;
mod vocabulary;
mod words;

use std::ops::Range;

pub use address::find_address;
pub(crate) use given_names::is_given_name;
pub use ordinary::is_ordinary;
use rustc_hash::FxHashSet;
pub use vocabulary::Vocabulary;
use words::{Sequence, Umlauts, Word};
pub use words::{push_plain, words_of};

use crate::{
    marker::{self, Finding},
    text::{count_digits, has_digit, is_unspaced_script},
    view::Layers,
};

/// A shorter name would be found all over.
const MIN_BYTES: usize = 3;
/// A shorter number is a count or a record's id far more often than it is that person.
const MIN_NUMBER_BYTES: usize = 7;
/// The search looks no further ahead than this, which keeps it linear.
const MAX_WORDS: usize = 128;

/// Finds whole names and subjects, in any letter case and in their other spellings.
///
/// The set holds hashes of words, not the names. Inserting takes time in proportion to the name, whatever the size
/// of the set.
///
/// A name is also found with `ü` as `ue` or `u`, without its accents, with the family name first, with hyphens, dots
/// or underscores between its words, and escaped for a URL, JSON or HTML. An address or an id is found only whole.
///
/// Masking also takes short forms, such as `J. Beck`. These could be another person's, so [`find`](Self::find) and
/// [`is_in`](Self::is_in) do not.
#[derive(Clone, Default)]
pub struct Names {
    /// The hash of each spelling, together with its [`Form`].
    spellings: FxHashSet<u64>,
    /// Short hashes of the spellings' first words, which let the search stop early.
    prefixes: FxHashSet<u32>,
    /// The most words that a spelling has.
    longest: usize,
}

/// What a text must be like to match a spelling.
#[derive(Clone, Copy)]
enum Form {
    /// The words, with any separator that names have.
    Name,
    /// The same, but capitalised unless spaces stand between the words.
    Capitalised,
    /// The words, with exactly their signs between them.
    Id,
    /// The same, also as a piece of a file's name or the like.
    OwnId,
    /// A part of a name, which must be capitalised and counts only for masking.
    Short,
}

/// Whether a search takes the short forms of a name, and a name with a middle name that is not known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    WholeNames,
    ShortForms,
}

impl Names {
    /// Adds a name or subject. Use this for the persons of the record in hand.
    pub fn insert(&mut self, name_or_subject: &str) {
        self.add(name_or_subject, Some(if is_id(name_or_subject) { Form::OwnId } else { Form::Name }));
    }

    /// Adds a name or subject, but never finds one that could as well be an ordinary word or identifier. Use this for
    /// persons from other records, so that nobody can blank a word there by taking it as their name.
    ///
    /// Addresses and ids with a digit count. A name counts if it is capitalised or starts with a common given name,
    /// and if it is not made of everyday computing words. Where such a name is one word, or is written without spaces,
    /// the text must be capitalised too, unless the name starts with a common given name.
    pub fn insert_distinct(&mut self, name_or_subject: &str) {
        self.add(name_or_subject, distinct_form(name_or_subject.trim()));
    }

    /// Where the text holds a name or subject. The ranges are in order and do not overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        marker::merged(find(&Layers::of(text), &[self], Extent::WholeNames))
            .into_iter()
            .map(|(range, _)| range)
            .collect()
    }

    /// Whether the text holds a name or subject.
    pub fn is_in(&self, text: &str) -> bool {
        !find(&Layers::of(text), &[self], Extent::WholeNames).is_empty()
    }

    fn add(&mut self, name: &str, form: Option<Form>) {
        let name = name.trim();
        let Some(form) = form.filter(|_| is_long_enough(name)) else { return };
        // A text is searched in its views, so the name must be read as they are.
        for view in Layers::of(name).texts() {
            match form {
                Form::Id | Form::OwnId => self.add_spelling(view, &words::split(view, Umlauts::Plain), form),
                _ => self.add_name(view, form),
            }
        }
    }

    fn add_name(&mut self, name: &str, form: Form) {
        for name in with_and_without_department(name) {
            for umlauts in Umlauts::of(name) {
                let words = words::split(name, *umlauts);
                orders(name, &words).for_each(|order| self.add_spelling(name, &order, form));
                for short in short_forms::of(name) {
                    self.add_spelling(&short, &words::split(&short, *umlauts), Form::Short);
                }
            }
        }
    }

    fn add_spelling(&mut self, name: &str, words: &[Word], form: Form) {
        let words = &words[..words.len().min(MAX_WORDS)];
        let mut sequence = Sequence::default();
        for (index, word) in words.iter().enumerate() {
            let gap = index.checked_sub(1).and_then(|previous| name.get(words[previous].end..word.start));
            sequence.push(gap.unwrap_or_default(), word);
            self.prefixes.extend(sequence.prefix());
        }
        self.spellings.insert(sequence.key(form));
        self.longest = self.longest.max(words.len());
    }
}

impl<S: AsRef<str>> Extend<S> for Names {
    fn extend<I: IntoIterator<Item = S>>(&mut self, names: I) {
        names.into_iter().for_each(|name| self.insert(name.as_ref()));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        all.extend(names);
        all
    }
}

pub(crate) fn find(layers: &Layers<'_>, sets: &[&Names], extent: Extent) -> Vec<Finding> {
    if sets.iter().all(|names| names.spellings.is_empty()) {
        return Vec::new();
    }
    layers.find(|text| search::find(text, sets, extent).into_iter().map(|range| (range, marker::NAME)).collect())
}

fn is_long_enough(name: &str) -> bool {
    name.len() >= if name.contains(char::is_alphabetic) { MIN_BYTES } else { MIN_NUMBER_BYTES }
}

/// A directory may add a department in brackets.
fn with_and_without_department(name: &str) -> impl Iterator<Item = &str> {
    let short = name.split_once(" (").map(|(short, _)| short).filter(|short| short.contains(' '));
    [name].into_iter().chain(short)
}

/// The words as they stand, and with the family name first. That may start after any space.
fn orders(name: &str, words: &[Word]) -> impl Iterator<Item = Vec<Word>> {
    let is_after_space = |&at: &usize| name[words[at - 1].end..words[at].start].contains(' ');
    let starts = [0].into_iter().chain((1..words.len()).filter(is_after_space).take(3));
    starts.map(|at| [&words[at..], &words[..at]].concat())
}

/// Whether it has signs that no person's name has.
fn is_id(name: &str) -> bool {
    let name = name.split(" (").next().unwrap_or(name).trim();
    has_digit(name) || name.contains(|sign: char| sign.is_ascii_punctuation() && !"-._,'".contains(sign))
}

fn distinct_form(name: &str) -> Option<Form> {
    let is_address = name.contains('@') && !name.contains(' ');
    let mut words = name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).peekable();
    let first = words.peek().copied();
    let is_ordinary = first.is_some() && words.all(is_ordinary);
    let is_capitalised = |word: &str| word.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase());
    if is_id(name) {
        // `user-4711` is somebody, but `python3` and `sha256` are not.
        let is_numbered = has_digit(name) && (!is_ordinary || (name.len() > 8 && count_digits(name) > 3));
        let is_command = name.contains(' ') && !is_capitalised(name);
        (is_address || (!is_command && (is_numbered || (is_capitalised(name) && !is_ordinary)))).then_some(Form::Id)
    } else if is_ordinary {
        None
    } else if first.is_some_and(is_given_name) || name.starts_with(is_unspaced_script) {
        (name.chars().count() > 1).then_some(Form::Name)
    } else {
        let last = name.rsplit(' ').next().unwrap_or(name);
        // As in `Jeanne d'Arc` and `Omar al-Farsi`.
        let has_particle = is_capitalised(name) && last.contains(['\'', '-']) && !last.starts_with('-');
        (is_capitalised(last) || has_particle).then_some(Form::Capitalised)
    }
}
