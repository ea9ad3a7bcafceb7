//! Who does something to Whosent itself, as its own records name them.

use whosent_evidence::Person;

/// An actor carries no rights. Whoever passes one in has checked those already.
#[derive(Clone, Debug, PartialEq)]
pub enum Actor {
    Account(Person),
    /// Whoever runs a command on the data folder.
    Operator,
    /// Whosent itself, on a schedule or on what a provider said.
    Whosent,
}

impl Actor {
    pub fn person(&self) -> Option<Person> {
        match self {
            Self::Account(person) => Some(person.clone()),
            Self::Operator | Self::Whosent => None,
        }
    }

    /// The start of a record's sentence.
    pub(crate) fn in_words(&self) -> &'static str {
        match self {
            Self::Account(_) => "The account holder",
            Self::Operator => "Someone at the command line",
            Self::Whosent => "Whosent",
        }
    }
}
