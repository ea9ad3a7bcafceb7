//! The people who share a subject that was asked for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Namesake {
    pub subject: String,
    pub issuer: Option<String>,
}

#[cfg(feature = "ssr")]
impl Namesake {
    /// Empty unless the filter matches several people.
    pub async fn all(
        reader: &whosent_governance::Reader,
        filter: &whosent_governance::Filter,
    ) -> Result<Vec<Self>, crate::Problem> {
        let people = reader.people(filter).await?;
        let choices = people.iter().filter(|_| people.len() > 1).map(whosent_governance::KnownPerson::by_subject);
        Ok(choices.map(|choice| Self { subject: choice.subject, issuer: choice.issuer }).collect())
    }
}
