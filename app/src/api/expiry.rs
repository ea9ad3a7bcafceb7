//! When the parts that a system has now will expire.

use leptos::server;
use serde::{Deserialize, Serialize};

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct Timeline {
    /// From this one on, each as its name and its year.
    pub months: Vec<(String, i32)>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub part: String,
    /// What it holds.
    pub contents: String,
    pub term: String,
    /// How many go in each of the months.
    pub counts: Vec<u64>,
    pub later: u64,
    pub held: u64,
    /// The first day on which any goes, and the last.
    pub span: Option<(String, String)>,
}

#[server(endpoint = "expiry")]
pub async fn load_timeline(system: String) -> Result<Timeline, Problem> {
    use chrono::{Datelike, Months, NaiveDate};
    use whosent_governance::expiry_timeline::{Expiring, timeline};
    const MONTHS: u32 = 25;
    respond(|request| async move {
        let parts = timeline(request.ledger(), &request.viewer().await?, &system).await?;
        let today = request.ledger().now().utc().date_naive();
        let months = Vec::from_iter((0..MONTHS).filter_map(|ahead| today.checked_add_months(Months::new(ahead))));
        let row = |Expiring { part, term, by_day, held }| {
            let in_month = |month: &NaiveDate| {
                by_day
                    .iter()
                    .filter(|(day, _)| (day.year(), day.month()) == (month.year(), month.month()))
                    .map(|(_, count)| count)
                    .sum()
            };
            let counts: Vec<u64> = months.iter().map(in_month).collect();
            let in_words = |day: &NaiveDate| day.format("%-d %b %Y").to_string();
            let span = by_day.keys().next().map(in_words).zip(by_day.keys().next_back().map(in_words));
            Row {
                part: part.to_string(),
                contents: crate::words::contents(part).into(),
                term,
                later: by_day.values().sum::<u64>() - counts.iter().sum::<u64>(),
                counts,
                held,
                span,
            }
        };
        Ok(Timeline {
            rows: parts.into_iter().map(row).collect(),
            months: months.iter().map(|month| (month.format("%b").to_string(), month.year())).collect(),
        })
    })
    .await
}
