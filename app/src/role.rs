use leptos::prelude::AnyView;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};

use crate::{
    components::hidden,
    time::{Local, period_in_words},
    words::label,
};

/// A role as pages show it.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeldRole {
    pub role: String,
    pub system: Option<String>,
    period: Period,
    until: Option<Timestamp>,
    pub has_ended: bool,
    /// Whether a provider's claims give it.
    pub is_mapped: bool,
}

impl HeldRole {
    /// They tell it from the account's other roles.
    pub fn hidden_fields(&self) -> Vec<AnyView> {
        let times = [("from", self.period.from), ("to", self.period.to), ("until", self.until)];
        let mut fields = Vec::from_iter(times.into_iter().filter_map(|(name, time)| Some(hidden(name, time?))));
        fields.extend([hidden("role", &self.role), hidden("system", self.system.as_deref().unwrap_or_default())]);
        fields
    }

    pub fn in_words(&self) -> String {
        let held = format!("{} of {}", label(&self.role), self.system.as_deref().unwrap_or("every system"));
        let records = (self.period != Period::ALL).then(|| format!("for records {}", period_in_words(self.period)));
        let until = self.until.map(|until| format!("until {}", Local::of(until).long()));
        [Some(held), records, until].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

#[cfg(feature = "ssr")]
impl From<&whosent_identity::HeldRole> for HeldRole {
    fn from(held: &whosent_identity::HeldRole) -> Self {
        Self {
            role: held.role.to_string(),
            system: held.system.clone(),
            period: held.period,
            until: held.until,
            has_ended: false,
            is_mapped: false,
        }
    }
}
