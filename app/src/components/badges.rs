//! Small labelled values. A grade looks the same wherever it stands.

use leptos::prelude::*;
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
        Authorisation::Unknown => ("badge", "No directive"),
    };
    view! { <span class=class title=grade.meaning()>{text}</span> }
}

#[component]
pub fn OutcomeBadge(outcome: String) -> impl IntoView {
    view! { <span class=if outcome == "success" { "badge" } else { "badge warn" }>{label(&outcome)}</span> }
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
