//! Small labelled values. A grade looks the same wherever it stands.

use leptos::prelude::*;
use whosent_analysis::Record;
use whosent_evidence::{Attribution, Authorisation, Timestamp};

use crate::{time::Local, words::label};

#[component]
pub fn AttributionBadge(grade: Attribution) -> impl IntoView {
    let text = if grade == Attribution::None { "No person".into() } else { label(grade.into()) };
    view! { <span class=format!("grade {grade}") title=grade.meaning()>{text}</span> }
}

#[component]
pub fn AuthorisationBadge(grade: Authorisation) -> impl IntoView {
    let (class, text) = match grade {
        Authorisation::Authorised => ("badge good", "Authorised"),
        Authorisation::Unauthorised => ("badge bad", "Unauthorised"),
        Authorisation::Unknown => ("badge", "Not judged"),
    };
    view! { <span class=class title=grade.meaning()>{text}</span> }
}

/// Nothing, for a record that is no action and has no outcome.
pub fn outcome_badge(record: &Record) -> Option<AnyView> {
    let is_action = record.header.is_action() && record.facts.is_some();
    (is_action || record.outcome().is_some()).then(|| badge_of_outcome(record.outcome()))
}

pub fn badge_of_outcome(outcome: Option<&str>) -> AnyView {
    let (class, text) = match outcome {
        Some("success") => ("badge", "Success".into()),
        Some(other) => ("badge warn", label(other)),
        None => ("badge unknown", "Outcome unknown".into()),
    };
    view! { <span class=class>{text}</span> }.into_any()
}

#[component]
pub fn Time(time: Timestamp) -> impl IntoView {
    let local = Local::of(time);
    view! {
        <time datetime=time.brief() title=time.brief()>
            {format!("{} ", local.date_and_time())}
            <span class="zone">{local.zone()}</span>
        </time>
    }
}
