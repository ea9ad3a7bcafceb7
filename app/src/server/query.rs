use chrono_tz::Tz;
use whosent_ledger::{Error, Filter, parse_zone};

use crate::links::Place;

/// A query string, as pages and the API both read it.
pub struct Query {
    pub filter: Filter,
    /// For times that name no zone themselves.
    pub zone: Tz,
    pairs: Vec<(String, String)>,
}

impl Query {
    /// Every name must be `zone`, a filter, or one of the route's `own`.
    pub fn parse(text: &str, zone: Tz, own: &[&str]) -> Result<Self, Error> {
        let mut pairs: Vec<(String, String)> =
            serde_urlencoded::from_str(text).map_err(|error| Error::Invalid(error.to_string()))?;
        pairs.retain(|(_, value)| !value.trim().is_empty());
        let mut query = Self { filter: Filter::default(), zone, pairs };
        query.zone = query.value("zone").map_or(Ok(zone), parse_zone)?;
        for (name, value) in query.pairs.iter().filter(|(name, _)| name != "zone" && !own.contains(&name.as_str())) {
            query.filter.set(name, value, query.zone)?;
            if query.values(name).any(|other| other != value) {
                return Err(Error::Invalid(format!("{name}: a filter takes one value")));
            }
        }
        Ok(query)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs.iter().filter(move |(set, _)| set == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn place(&self, system: &str) -> Place {
        let terms = self.pairs.iter().filter(|(name, _)| !["from", "to", "zone", "cursor"].contains(&name.as_str()));
        terms.fold(Place::of(system).during(self.filter.period), |place, (name, value)| place.with(name, value))
    }
}
