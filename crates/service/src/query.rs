use chrono_tz::Tz;
use whosent_evidence::Period;
use whosent_governance::{Extent, Extras, Filter, Recipient, parse_zone};
use whosent_log::Error;
use whosent_report::Language;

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

    /// Whether it has `text=include`.
    pub fn wants_text(&self) -> Result<bool, Error> {
        self.includes("text")
    }

    pub fn extras(&self) -> Result<Extras, Error> {
        let recipient = Recipient::typed(self.value("authority"), self.value("case"), self.value("article"))?;
        Ok(Extras { text: self.wants_text()?, names: self.includes("names")?, recipient })
    }

    pub fn language(&self) -> Result<Option<Language>, Error> {
        self.value("lang").map(str::parse).transpose().map_err(|problem| Error::Invalid(format!("lang: {problem}")))
    }

    fn includes(&self, name: &str) -> Result<bool, Error> {
        match self.value(name) {
            None => Ok(false),
            Some("include") => Ok(true),
            Some(_) => Err(Error::Invalid(format!("{name}: its only value is include"))),
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<u32>, Error> {
        self.value(name)
            .map(|text| text.parse().map_err(|_| Error::Invalid(format!("{name}: it must be a number"))))
            .transpose()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.pairs.iter().filter(move |(set, _)| set == name).map(|(_, value)| value.as_str())
    }

    /// `None` if it has no filter.
    pub fn extent(&self) -> Result<Option<Extent>, Error> {
        // A grant or a hold on a person covers both what they sent and what is about them.
        let mut filter = self.filter.clone();
        filter.person = filter.person.or_else(|| filter.about.take());
        let Filter { session, period, .. } = filter.clone();
        let named = [
            filter.person_query().map(Extent::Person),
            session.map(Extent::Session),
            (period != Period::ALL).then_some(Extent::Period(period)),
        ];
        let extent = named.into_iter().flatten().next();
        let is_all = extent.as_ref().map(Extent::filter).unwrap_or_default() == filter;
        is_all
            .then_some(extent)
            .ok_or_else(|| Error::Invalid("choose just one: a session, a person or a period".into()))
    }

    /// Each name with its value, in the order of the query string.
    pub fn pairs(&self) -> &[(String, String)] {
        &self.pairs
    }
}
