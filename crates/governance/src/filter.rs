//! What a reader asks for. Pages, the API and exports all read it from the same names.

use std::{fmt, str::FromStr};

use chrono_tz::Tz;
use strum::VariantArray;
use whosent_evidence::{Attribution, Authorisation, Gap, Kind, Outcome, Period, Timestamp};
use whosent_log::{Error, search::Words};
use whosent_store::{
    records::lists::Position,
    search::{Conditions, searchable},
    tallies::{Facet, Tallied},
};

use crate::{
    persons::PersonQuery,
    time::{parse_end, parse_time},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// By the time at which records occurred.
    pub period: Period,
    /// They are sought in the parts that the reader may read.
    pub words: Option<Words>,
    /// A subject, an e-mail address or a pseudonym. It finds what was done in their name, and what is about them.
    pub person: Option<String>,
    /// Likewise, and it finds only what is about them.
    pub about: Option<String>,
    /// Chooses among people who share a subject.
    pub issuer: Option<String>,
    /// Anywhere in the chain.
    pub agent: Option<String>,
    pub tool: Option<String>,
    pub session: Option<String>,
    /// As it is shown, masks included.
    pub resource: Option<String>,
    pub trace: Option<String>,
    /// The record of a token that they rely on.
    pub token: Option<u64>,
    /// Empty for every kind.
    pub kinds: Vec<Kind>,
    /// Empty for any outcome, or none.
    pub outcomes: Vec<Outcome>,
    /// Empty for records with a hole and without.
    pub gaps: Vec<Gap>,
    pub attribution: Option<Attribution>,
    pub authorisation: Option<Authorisation>,
}

/// The place after which the next page starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor(pub(crate) Position);

impl Filter {
    /// Each name that [`Self::set`] takes, with its words if it takes only some.
    pub fn parameters() -> [(&'static str, Vec<String>); 17] {
        fn words<T: fmt::Display + VariantArray>(groups: &[&str]) -> Vec<String> {
            T::VARIANTS.iter().map(T::to_string).chain(groups.iter().map(|&group| group.into())).collect()
        }
        [
            ("from", Vec::new()),
            ("to", Vec::new()),
            ("q", Vec::new()),
            ("person", Vec::new()),
            ("about", Vec::new()),
            ("issuer", Vec::new()),
            ("agent", Vec::new()),
            ("tool", Vec::new()),
            ("resource", Vec::new()),
            ("session", Vec::new()),
            ("trace", Vec::new()),
            ("token", Vec::new()),
            ("kind", words::<Kind>(&["action"])),
            ("outcome", words::<Outcome>(&["unsuccessful"])),
            ("gap", words::<Gap>(&["any"])),
            ("attribution", words::<Attribution>(&[])),
            ("authorisation", words::<Authorisation>(&[])),
        ]
    }

    /// Sets the filter of that name; an empty value leaves it unset. An unknown name is refused, since ignoring a
    /// mistyped filter would give more than was asked for.
    pub fn set(&mut self, name: &str, value: &str, zone: Tz) -> Result<(), Error> {
        let invalid = |problem: &str| Error::Invalid(format!("{name:.40}: {problem}"));
        let word = value.trim();
        let text = || (!word.is_empty()).then(|| value.to_owned());
        let time = |parse: fn(&str, Tz) -> Result<Timestamp, Error>| {
            text().map(|_| parse(word, zone)).transpose().map_err(|error| invalid(&error.to_string()))
        };
        match name {
            "from" => self.period.from = time(parse_time)?,
            "to" => self.period.to = time(parse_end)?,
            "q" => {
                self.words =
                    text().map(|_| word.parse()).transpose().map_err(|error: Error| invalid(&error.to_string()))?
            }
            "token" => {
                self.token = text()
                    .map(|_| word.parse())
                    .transpose()
                    .map_err(|_| invalid("it is the number of a token's record"))?
            }
            "person" => self.person = text(),
            "about" => self.about = text(),
            "issuer" => self.issuer = text().map(|_| word.into()),
            "agent" => self.agent = text(),
            "tool" => self.tool = text(),
            "session" => self.session = text(),
            "resource" => self.resource = text(),
            "trace" => self.trace = text().map(|_| word.to_ascii_lowercase()),
            "kind" if word == "action" => self.kinds = Kind::ACTIONS.into(),
            "kind" => {
                self.kinds = one_of(word).map_err(|all| invalid(&format!("{all}, action")))?.into_iter().collect()
            }
            "outcome" if word == "unsuccessful" => self.outcomes = Outcome::UNSUCCESSFUL.into(),
            "outcome" => {
                self.outcomes = Vec::from_iter(one_of(word).map_err(|all| invalid(&format!("{all}, unsuccessful")))?)
            }
            "gap" if word == "any" => self.gaps = Gap::VARIANTS.into(),
            "gap" => self.gaps = Vec::from_iter(one_of(word).map_err(|all| invalid(&format!("{all}, any")))?),
            "attribution" => self.attribution = one_of(word).map_err(|all| invalid(&all))?,
            "authorisation" => self.authorisation = one_of(word).map_err(|all| invalid(&all))?,
            _ => {
                let known = Self::parameters().map(|(name, _)| name).join(", ");
                return Err(invalid(&format!("there is no such filter; the filters are {known}")));
            }
        }
        if self.period.is_empty() {
            return Err(Error::Invalid("the period is reversed: \"from\" must lie before \"to\"".into()));
        }
        Ok(())
    }

    /// Each filter that is set, apart from the period, as `name = value`.
    pub fn terms(&self) -> Vec<String> {
        let kinds = match self.kinds.as_slice() {
            kinds if kinds == Kind::ACTIONS => Some("action".into()),
            kinds => either(kinds),
        };
        let named = [
            ("q", self.words.as_ref().map(Words::to_string)),
            ("agent", self.agent.clone()),
            ("gap", either(&self.gaps)),
            ("kind", kinds),
            ("outcome", either(&self.outcomes)),
            ("person", self.person_query().map(|person| person.to_string())),
            ("about", self.about_query().map(|person| person.to_string())),
            ("tool", self.tool.clone()),
            ("session", self.session.clone()),
            ("resource", self.resource.clone()),
            ("trace", self.trace.clone()),
            ("token", self.token.map(|index| index.to_string())),
            ("attribution", self.attribution.map(|grade| grade.to_string())),
            ("authorisation", self.authorisation.map(|grade| grade.to_string())),
        ];
        named.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?))).collect()
    }

    pub fn person_query(&self) -> Option<PersonQuery> {
        self.person.clone().map(|subject| PersonQuery { subject, issuer: self.issuer.clone() })
    }

    pub fn about_query(&self) -> Option<PersonQuery> {
        // With both filters, the issuer is the sender's.
        let issuer = self.issuer.clone().filter(|_| self.person.is_none());
        self.about.clone().map(|subject| PersonQuery { subject, issuer })
    }

    /// The filter's conditions that the tallies know, the likeliest to be rare first. There is at least one.
    pub(crate) fn tallied(&self) -> Vec<Tallied> {
        fn words<T: ToString>(all: impl IntoIterator<Item = T>) -> Vec<String> {
            all.into_iter().map(|word| searchable(&word.to_string())).collect()
        }
        let only_actions = self.kinds == Kind::ACTIONS;
        let mut all = vec![
            (Facet::Authorisation, words(self.authorisation)),
            (Facet::Gap, words(&self.gaps)),
            (Facet::Outcome, words(&self.outcomes)),
            (Facet::Attribution, words(self.attribution)),
            (Facet::Tool, words(&self.tool)),
            (Facet::Agent, words(&self.agent)),
        ];
        all.retain(|(_, values)| !values.is_empty());
        if all.is_empty() || !(only_actions || self.kinds.is_empty()) {
            all.push((Facet::Kind, words(&self.kinds)));
        }
        all.into_iter().map(|(facet, values)| Tallied { facet, values, only_actions }).collect()
    }

    /// Whether an index leads to few enough records to read them all.
    pub(crate) fn is_narrow(&self) -> bool {
        [&self.person, &self.about, &self.session, &self.trace, &self.resource].iter().any(|term| term.is_some())
            || self.token.is_some()
            || self.words.is_some()
    }

    /// The one tally that counts it, if there is one.
    pub(crate) fn tallied_alone(&self, follows_aliases: bool) -> Option<Tallied> {
        let has_no_other =
            [&self.about, &self.issuer, &self.session, &self.trace, &self.resource].iter().all(|term| term.is_none())
                && self.token.is_none()
                && self.words.is_none();
        let [what] = <[Tallied; 1]>::try_from(self.tallied()).ok().filter(|_| has_no_other)?;
        let Some(subject) = &self.person else { return Some(what) };
        let is_person_alone = what.facet == Facet::Kind && (what.only_actions || what.values.is_empty());
        (is_person_alone && !follows_aliases).then(|| Tallied {
            facet: Facet::Person,
            values: vec![searchable(subject)],
            ..what
        })
    }

    /// Everything but the period, the persons and the words, which the reader settles first.
    pub(crate) fn conditions(&self) -> Conditions {
        let Self { agent, tool, session, resource, trace, kinds, outcomes, gaps, attribution, authorisation, .. } =
            self.clone();
        Conditions {
            agent,
            tool,
            session,
            resource,
            trace,
            token: self.token,
            kinds,
            outcomes,
            gaps,
            attribution,
            authorisation,
        }
    }
}

fn either(words: &[impl ToString]) -> Option<String> {
    words.iter().map(ToString::to_string).reduce(|all, word| format!("{all} or {word}"))
}

fn one_of<T: FromStr + fmt::Display + VariantArray>(word: &str) -> Result<Option<T>, String> {
    let all = || T::VARIANTS.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    (!word.is_empty()).then(|| word.parse()).transpose().map_err(|_| format!("it must be one of {}", all()))
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.occurred.micros(), self.0.index)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = || {
            let (occurred, index) = text.split_once('.')?;
            Some(Self(Position {
                occurred: Timestamp::from_micros(occurred.parse().ok()?),
                index: index.parse().ok()?,
            }))
        };
        read().ok_or_else(|| Error::Invalid("cursor: it must be the \"next\" of an earlier page".into()))
    }
}
