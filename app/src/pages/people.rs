//! A person's requests: finds them across their aliases, exports their records, and erases them.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp, figures::Identity};

use crate::{
    Problem, Visit,
    components::{
        Erase, Icon, PageHeading, QueryForm, Shape, Time, erase_form, erasure_preview, erasure_receipt, hidden, loaded,
    },
    links::Place,
    time::Local,
    words::{counted, sentence},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    system: String,
    identities: Vec<Identity>,
    records: u64,
    period: Period,
    /// Each grant that their guarded parts were read under: its request, its last read, how many records, and why.
    openings: Vec<(u64, Timestamp, u64, String)>,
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
                openings: one
                    .openings
                    .into_iter()
                    .map(|read| (read.request, read.time, read.records, read.reason))
                    .collect(),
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
            view! { <section class="card empty"><h2>"No agent acted for this subject"</h2><p>"A subject is matched whole, and by case, in the systems that you govern. Full names, and people who are only mentioned in a text, were not searched: Whosent may still hold something about them."</p></section> }
        });
        view! {
            <PageHeading title="A person's requests" />
            <QueryForm path="/people".into() class="card inline">
                <label><span>"Subject: the id or address that their records carry"</span><input name="subject" value=typed required placeholder="ada@example.com" /></label>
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

fn card(
    Found { system, identities, records, period, openings }: Found,
    subject: &str,
    erase: ServerAction<Erase>,
) -> AnyView {
    let place = Place::of(&system).with("person", subject);
    let span = period
        .from
        .zip(period.to)
        .map(|(first, last)| format!(", from {} to {}", Local::of(first).long(), Local::of(last).long()));
    let identity = |(subject, issuer): &Identity| {
        view! { <li><code>{subject.clone()}</code><span class="muted">{issuer.as_ref().map(|issuer| format!(" at {issuer}"))}</span></li> }
    };
    let csv = place.with("zone", Visit::zone()).with("format", "csv").api("export");
    let read = |(request, time, records, reason): (u64, Timestamp, u64, String)| {
        view! {
            <li><Time time=time />{format!(": {}, under ", counted(records, "record"))}<a href=place.record(request)>{format!("request #{request}")}</a>". "{sentence(&reason)}</li>
        }
    };
    let unread = openings
        .is_empty()
        .then(|| view! { <p class="muted">"Never. What roles read of the masked parts is not recorded."</p> });
    let reads: Vec<_> = openings.into_iter().map(read).collect();
    let question = format!(
        "Erase {subject} and their aliases from {system}? Records of exports and holds that name them lose their text too, so save those first. This cannot be undone."
    );
    let has_several = identities.iter().filter(|(own, issuer)| own == subject && issuer.is_some()).count() > 1;
    let target = || {
        let issuer = has_several.then(|| crate::components::field("issuer", "Issuer, unless these are linked", ""));
        view! { {hidden("subject", subject)}{issuer} }.into_any()
    };
    let preview = erasure_preview(system.clone(), target());
    let form = erase_form(system.clone(), target(), "Erase this person", question, erase);
    view! {
        <section class="card stack">
            <div class="card-heading"><h2>{Visit::title_of(&system)}</h2><a class="button" rel="external" href=csv title="The export is recorded in the log"><Icon shape=Shape::Download />"CSV"</a></div>
            <ul class="plain">{identities.iter().map(identity).collect_view()}</ul>
            <p><a href=place.records()>{counted(records, "record")}</a>{span}"."</p>
            <p class="muted">"The CSV holds what auditors read of their own records. It leaves out the detail, which needs a grant, and others' mentions of them. Read it for others' names before you send it."</p>
            <h3>"When their guarded data was read"</h3>
            {unread}
            <ul class="plain">{reads}</ul>
            <p><a href=Place::of(&system).with("kind", "export").records()>"This system's exports"</a>" may have held their records too."</p>
            <h3>"Erasure"</h3>
            <p class="muted">"Erasing keeps the masked facts, ends their directives and keys, and also removes others' parts that mention them."</p>
            {preview}
            {form}
        </section>
    }
    .into_any()
}
