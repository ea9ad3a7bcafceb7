//! The app's URLs. Times in them carry their zone, so a link shows everyone the same records.

use serde::{Deserialize, Serialize};
use whosent_evidence::Period;

/// A system, and the filters in force on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub system: String,
    pub period: Period,
    terms: Vec<(String, String)>,
}

impl Place {
    pub fn of(system: &str) -> Self {
        Self { system: system.into(), period: Period::ALL, terms: Vec::new() }
    }

    pub fn in_system(&self, system: &str) -> Self {
        Self { system: system.into(), ..self.clone() }
    }

    pub fn during(&self, period: Period) -> Self {
        Self { period, ..self.clone() }
    }

    /// For a name that can have several values.
    pub fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.terms.push((name.into(), value.to_string()));
        self
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut place = self.clone();
        place.terms.push((name.into(), value.to_string()));
        place
    }

    pub fn without(mut self, name: &str) -> Self {
        self.terms.retain(|(set, _)| set != name);
        self
    }

    /// The search for the same, in its system or with an empty one in all.
    pub fn search(&self) -> String {
        let place = if self.system.is_empty() { self.clone() } else { self.with("system", &self.system) };
        place.url("/search".into())
    }

    /// `name` is the filter `person` or `about`.
    pub fn with_person(&self, name: &str, subject: &str, issuer: Option<&str>) -> Self {
        let mut place = self.clone();
        place.terms.retain(|(set, _)| set != name && set != "issuer");
        issuer.into_iter().fold(place.with(name, subject), |place, issuer| place.with("issuer", issuer))
    }

    /// The page of what the system did about that person.
    pub fn affected(&self, pseudonym: &str) -> String {
        Self::of(&self.system).with("about", pseudonym).page("affected")
    }

    pub fn term(&self, name: &str) -> Option<&str> {
        self.terms.iter().find(|(set, _)| set == name).map(|(_, value)| value.as_str())
    }

    pub fn has_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn is_filtered(&self) -> bool {
        self.has_terms() || self.period != Period::ALL
    }

    pub fn overview(&self) -> String {
        self.url(format!("/systems/{}", self.system))
    }

    pub fn records(&self) -> String {
        self.page("records")
    }

    pub fn page(&self, name: &str) -> String {
        self.url(format!("/systems/{}/{name}", self.system))
    }

    /// The page of that `person`, `agent` or `session`.
    pub fn about(&self, what: &str, name: &str) -> String {
        Self::of(&self.system).with(what, name).page(what)
    }

    /// The session's page, at that record.
    pub fn step(&self, session: &str, index: u64) -> String {
        format!("{}#r{index}", Self::of(&self.system).with("session", session).with("at", index).page("session"))
    }

    pub fn record(&self, index: u64) -> String {
        format!("/systems/{}/records/{index}", self.system)
    }

    pub fn finding(&self, index: u64) -> String {
        format!("/systems/{}/findings/{index}", self.system)
    }

    pub fn incident(&self, index: u64) -> String {
        format!("/systems/{}/incidents/{index}", self.system)
    }

    pub fn prepared_report(&self, index: u64) -> String {
        format!("/systems/{}/report/prepared/{index}", self.system)
    }

    pub fn verify(&self) -> String {
        format!("/systems/{}/verify", self.system)
    }

    pub fn api(&self, route: &str) -> String {
        self.url(format!("/v1/systems/{}/{route}", self.system))
    }

    fn url(&self, path: String) -> String {
        let ends = [("from", self.period.from), ("to", self.period.to)];
        let period = ends.into_iter().filter_map(|(name, end)| Some((name.to_owned(), end?.brief())));
        with_query(path, period.chain(self.terms.clone()))
    }
}

pub fn with_query(path: String, pairs: impl Iterator<Item = (String, String)>) -> String {
    match serde_urlencoded::to_string(pairs.collect::<Vec<_>>()).unwrap_or_default() {
        query if query.is_empty() => path,
        query => format!("{path}?{query}"),
    }
}

/// The first value of that name in a query string.
pub fn value_in(query: &str, name: &str) -> Option<String> {
    let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
    pairs.into_iter().find(|(own, _)| own == name).map(|(_, value)| value)
}

/// The sign-in page, which then leads on to `next`.
pub fn sign_in(next: &str) -> String {
    leading_to("/sign-in", next)
}

/// Likewise, the page that follows the password.
#[cfg(feature = "ssr")]
pub fn second_factor(next: &str) -> String {
    leading_to("/second-factor", next)
}

fn leading_to(path: &str, next: &str) -> String {
    with_query(path.into(), (next != "/").then(|| ("next".to_owned(), next.to_owned())).into_iter())
}

/// The system that the page at that path belongs to.
pub fn system_in(path: &str) -> Option<&str> {
    path.strip_prefix("/systems/")?.split('/').next()
}
