//! Who is on a system's records: those who sent its agents, and those whom the agents' work affects.

pub(crate) mod identify;
pub mod lookups;
pub(crate) mod marks;

use std::{collections::BTreeSet, fmt};

pub(crate) use identify::{brought_up_to_date, identify, identify_one, identities_of, own_selection, similar_subjects};
use serde::{Deserialize, Serialize};
use whosent_analysis::figures::Identity;
use whosent_log::Error;
use whosent_store::search::Selection;

/// As an issuer, it chooses the identity that names none.
pub const NO_ISSUER: &str = "none";

/// A person as someone typed them: a subject, an e-mail address or a pseudonym.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredQuery")]
pub struct PersonQuery {
    pub subject: String,
    /// Chooses among people who share the subject.
    pub issuer: Option<String>,
}

/// The first release stored a subject alone.
#[derive(Deserialize)]
#[serde(untagged)]
enum StoredQuery {
    Subject(String),
    Whole { subject: String, issuer: Option<String> },
}

/// One human, under all the identities that are known to be theirs.
#[derive(Clone, Debug)]
pub struct KnownPerson {
    pub identities: BTreeSet<Identity>,
    pub pseudonyms: BTreeSet<String>,
    /// Those of the identities that matched what was typed.
    matched: BTreeSet<Identity>,
    /// Whether they are known as someone who sends agents, and not only as an affected person.
    is_sender: bool,
    /// Whether what was typed matches someone else too.
    pub is_ambiguous: bool,
}

impl KnownPerson {
    /// How Whosent's own records name them. Auditors read those, so an affected person goes by their pseudonym.
    pub fn label(&self) -> PersonQuery {
        match self.pseudonyms.first().filter(|_| !self.is_sender) {
            Some(pseudonym) => pseudonym.as_str().into(),
            None => self.by_subject(),
        }
    }

    /// What finds this person and no other, in any system.
    pub fn by_subject(&self) -> PersonQuery {
        // An identity with an issuer says more than one without.
        let identity = self.matched.iter().max_by_key(|(_, issuer)| issuer.is_some());
        // Where a sender has the same number, only the pseudonym tells the two apart.
        let identity = identity.filter(|_| !(self.is_ambiguous && self.identities.is_empty()));
        let Some((subject, issuer)) = identity.cloned() else {
            return self.pseudonyms.first().map_or("", String::as_str).into();
        };
        PersonQuery { subject, issuer: self.is_ambiguous.then(|| issuer.unwrap_or_else(|| NO_ISSUER.into())) }
    }

    pub(crate) fn is_nobody(&self) -> bool {
        self.identities.is_empty() && self.pseudonyms.is_empty()
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection { subject: None, identities: self.identities.clone(), pseudonyms: self.pseudonyms.clone() }
    }

    /// Without what they did as a sender. `None` if no record is about them.
    pub(crate) fn only_as_affected(self) -> Option<Self> {
        (!self.pseudonyms.is_empty()).then(|| Self { identities: BTreeSet::new(), is_sender: false, ..self })
    }

    fn is_at(&self, issuer: &str) -> bool {
        self.matched.iter().any(|(_, own)| own.as_deref().unwrap_or(NO_ISSUER) == issuer)
    }
}

/// Those of the people that the issuer leaves.
fn at_issuer(mut people: Vec<KnownPerson>, issuer: Option<&str>) -> Vec<KnownPerson> {
    // Records that name no issuer contradict none.
    let names_no_issuer =
        |person: &KnownPerson| !person.is_ambiguous && person.matched.iter().all(|(_, own)| own.is_none());
    people.retain(|person| issuer.is_none_or(|issuer| person.is_at(issuer) || names_no_issuer(person)));
    if issuer.is_some() && people.iter().any(|person| !person.identities.is_empty()) {
        people.retain(|person| !person.identities.is_empty());
    }
    people
}

/// The choice refuses to choose among several.
pub(crate) fn only_one(mut people: Vec<KnownPerson>) -> Result<Option<KnownPerson>, Error> {
    if people.len() < 2 {
        return Ok(people.pop());
    }
    let choices: Vec<PersonQuery> = people.iter().map(KnownPerson::by_subject).collect();
    let issuers: BTreeSet<&str> = choices.iter().filter_map(|choice| choice.issuer.as_deref()).collect();
    Err(Error::Invalid(match issuers.len() == choices.len() {
        true => format!(
            "that subject is on record at {}; name one issuer, or link them as aliases",
            Vec::from_iter(issuers).join(" and ")
        ),
        false => format!(
            "several people match; name one of them: {}",
            choices.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        ),
    }))
}

impl From<&str> for PersonQuery {
    fn from(subject: &str) -> Self {
        Self { subject: subject.into(), issuer: None }
    }
}

impl From<StoredQuery> for PersonQuery {
    fn from(stored: StoredQuery) -> Self {
        match stored {
            StoredQuery::Subject(subject) => Self { subject, issuer: None },
            StoredQuery::Whole { subject, issuer } => Self { subject, issuer },
        }
    }
}

impl fmt::Display for PersonQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.subject)?;
        self.issuer.iter().try_for_each(|issuer| write!(f, " at {issuer}"))
    }
}
