//! A person's requests: finds them across their aliases, exports their records, and erases them.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, figures::Identity};

use crate::{
    Problem, Visit,
    components::{Erase, ExportLinks, PageHeading, QueryForm, erase_form, erasure_receipt, loaded},
    links::Place,
    time::Local,
    words::counted,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    system: String,
    identities: Vec<Identity>,
    records: u64,
    period: Period,
}

#[server(endpoint = "find-person")]
async fn find_person(subject: Option<String>) -> Result<Vec<Found>, Problem> {
    crate::server::respond(|request| async move {
        let found =
            request.ledger().find_person(&request.viewer().await?, &subject.unwrap_or_default()).await?.into_iter();
        Ok(found
            .map(|one| Found {
                system: one.system,
                identities: Vec::from_iter(one.identities),
                records: one.records,
                period: one.period,
            })
            .collect())
    })
    .await
}

#[component]
pub fn PeoplePage() -> impl IntoView {
    let (query, erase) = (use_query_map(), ServerAction::<Erase>::new());
    let subject = move || query.with(|query| query.get("subject")).map(|subject| subject.trim().to_owned());
    let draw = move |found: Vec<Found>| {
        let (asked, typed) = (subject().unwrap_or_default(), subject());
        let nobody = (found.is_empty() && !asked.is_empty()).then(|| {
            view! { <section class="card empty"><h2>"No record names this person"</h2><p>"A subject is matched whole, and by case, in the systems that you govern."</p></section> }
        });
        view! {
            <PageHeading title="A person's requests" />
            <QueryForm path="/people".into() class="card inline">
                <label><span>"Subject, or that of an alias"</span><input name="subject" value=typed required placeholder="ada@example.com" /></label>
                <button class="primary">"Find"</button>
            </QueryForm>
            {erasure_receipt(erase)}
            {nobody}
            {found.into_iter().map(|found| card(found, &asked, erase)).collect_view()}
        }
        .into_any()
    };
    loaded(move || (subject(), erase.version().get()), |(subject, _)| find_person(subject), draw)
}

fn card(Found { system, identities, records, period }: Found, subject: &str, erase: ServerAction<Erase>) -> AnyView {
    let place = Place::of(&system).with("person", subject);
    let span = period
        .from
        .zip(period.to)
        .map(|(first, last)| format!(", from {} to {}", Local::of(first).long(), Local::of(last).long()));
    let identity = |(subject, issuer): &Identity| {
        view! { <li><code>{subject.clone()}</code><span class="muted">{issuer.as_ref().map(|issuer| format!(" at {issuer}"))}</span></li> }
    };
    let question = format!("Erase {subject} and their aliases from {system}? This cannot be undone.");
    let has_several = identities.iter().filter(|(own, issuer)| own == subject && issuer.is_some()).count() > 1;
    let issuer = has_several.then(|| crate::components::field("issuer", "Issuer, unless these are linked", ""));
    let target = view! { <input type="hidden" name="subject" value=subject.to_owned() />{issuer} }.into_any();
    view! {
        <section class="card stack">
            <div class="card-heading"><h2>{Visit::title_of(&system)}</h2><ExportLinks place=place.clone() /></div>
            <ul class="plain">{identities.iter().map(identity).collect_view()}</ul>
            <p><a href=place.records()>{counted(records, "record")}</a>{span}"."</p>
            <p class="muted">"An export holds what auditors read, in which others are masked as far as they are detected. The detail needs a grant. Erasing keeps the masked facts, ends their directives and keys, and also removes others' parts that mention them."</p>
            {erase_form(system, target, "Erase this person", question, erase)}
        </section>
    }
    .into_any()
}
