//! Finds a person across systems and aliases, and restricts or erases them.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use whosent_analysis::figures::Identity;
use whosent_evidence::Timestamp;

use crate::{
    Visit,
    api::people::{PersonMatch, Restrict, Search, find_person},
    components::{
        Icon, PageHeading, QueryForm, ServerForm, Shape, Time, call, date_field, erase_form, erasure_preview, hidden,
        loaded, required_field,
    },
    links::{Place, with_query},
    time::Local,
    words::counted,
};

const LOOKS_LISTED: usize = 10;

#[component]
pub fn PeoplePage() -> impl IntoView {
    let query = use_query_map();
    let asked = move || query.with(|query| (query.get("subject"), query.get("issuer")));
    let draw = move |Search { found, similar }| {
        let (typed, _) = asked();
        let nobody = (found.is_empty() && typed.is_some()).then(|| {
            view! { <section class="card empty"><h2>"No record is this person's"</h2><p>"In the systems that you govern, no agent acted for this subject and no record is about it. Names, and people who are only mentioned in a text, were not searched: Whosent may still hold something about them."</p></section> }
        });
        let is_shared = found.windows(2).any(|pair| pair[0].system == pair[1].system);
        view! {
            <PageHeading title="Find a person" />
            <QueryForm path="/people".into() class="card inline">
                <label><span>"Their id, e-mail address or pseudonym"</span><input name="subject" value=typed required placeholder="ada@example.com" /></label>
                <button class="primary">"Find"</button>
                <span class="muted">"Each look is on record, and the person can see when it was."</span>
            </QueryForm>
            {nobody}
            {(!similar.is_empty()).then(|| others(similar))}
            {is_shared.then(|| view! { <p class="notice warn">"Several people match. Each is listed apart, so check the issuer before you act."</p> })}
            {found.into_iter().map(card).collect_view()}
        }
        .into_any()
    };
    loaded(asked, |(subject, issuer)| find_person(subject, issuer), draw)
}

fn others(similar: Vec<String>) -> AnyView {
    let link = |subject: String| {
        let href = with_query("/people".into(), [("subject".into(), subject.clone())].into_iter());
        view! { " "<a href=href><code>{subject}</code></a> }
    };
    view! { <p class="notice"><span>"These may be the same person, though nothing shows it:"{similar.into_iter().map(link).collect_view()}</span></p> }.into_any()
}

fn card(found: PersonMatch) -> AnyView {
    let (subject, issuer) = found.chosen.clone();
    let place = Place::of(&found.system).with_person("person", &subject, issuer.as_deref());
    let span = found.period.from.zip(found.period.to);
    let span = span.map(|(first, last)| format!(", from {} to {}", Local::of(first).long(), Local::of(last).long()));
    let identity = |(subject, issuer): &Identity| {
        view! { <li><code>{subject.clone()}</code><span class="muted">{issuer.as_ref().map(|issuer| format!(" at {issuer}"))}</span></li> }
    };
    let pseudonym = |pseudonym: &String| {
        view! { <li>"Known to auditors as "<a href=place.affected(pseudonym)><code>{pseudonym.clone()}</code></a></li> }
    };
    let csv = place.with("zone", Visit::zone()).with("format", "csv").api("export");
    let question = format!(
        "Erase {subject} and their aliases from {}? Records of exports and holds that name them lose their text too, so save those first. This cannot be undone.",
        found.system
    );
    let target = || (hidden("subject", &subject), issuer.as_ref().map(|issuer| hidden("issuer", issuer))).into_any();
    view! {
        <section class="card stack">
            <div class="card-heading"><h2>{Visit::title_of(&found.system)}</h2><a class="button" rel="external" href=csv title="The export is recorded in the log"><Icon shape=Shape::Download />"CSV"</a></div>
            {(!found.names.is_empty()).then(|| view! { <p><strong>{found.names.join(" · ")}</strong></p> })}
            <ul class="plain">{found.identities.iter().map(identity).collect_view()}{found.pseudonyms.iter().map(pseudonym).collect_view()}</ul>
            <p><a href=place.records()>{counted(found.records, "record")}</a>{span}"."</p>
            <p class="muted">"The CSV holds what auditors read. For the copy that the person is owed, "<a href="/requests">"enter a request for access"</a>"."</p>
            <h3>"When someone looked at them"</h3>
            {looks(&place, &found.looks)}
            <h3>"Restriction"</h3>
            {restriction(&found, target())}
            <h3>"Erasure"</h3>
            <p class="muted">"Erasing keeps the masked facts, and ends their authorisations and keys. It also takes the parts of others' records that hold their e-mail address. What only matches their name is listed for you to review."</p>
            {erasure_preview(found.system.clone(), target())}
            {erase_form(found.system.clone(), target(), "Erase this person", question)}
        </section>
    }
    .into_any()
}

fn looks(place: &Place, looks: &[(Timestamp, u64, String)]) -> AnyView {
    let item = |(time, index, what): &(Timestamp, u64, String)| view! { <li><a href=place.record(*index)><Time time=*time /></a>{format!(": {what}")}</li> };
    let more = looks.len().checked_sub(LOOKS_LISTED).filter(|&more| more > 0);
    view! {
        {looks.is_empty().then(|| view! { <p class="muted">"Nobody has looked them up before now, or opened their text or detail."</p> })}
        <ul class="plain">{looks.iter().take(LOOKS_LISTED).map(item).collect_view()}</ul>
        <p class="muted">
            {more.map(|more| format!("The letter for an access request also lists the {} before these. ", counted(more as u64, "look")))}
            <a href=Place::of(&place.system).with("kind", "export").records()>"This system's other exports"</a>" may have held their records too."
        </p>
    }
    .into_any()
}

fn restriction(found: &PersonMatch, person: AnyView) -> AnyView {
    if found.is_restricted {
        let holds = Place::of(&found.system).page("holds");
        return view! { <p class="notice warn"><span>"The use of their records is restricted. It is lifted on the "<a href=holds>"Holds"</a>" page. Tell the person before you do."</span></p> }.into_any();
    }
    let fields = vec![
        hidden("system", &found.system),
        person,
        required_field("reason", "Reason for restricting", ""),
        date_field("review", "To be reviewed by"),
    ];
    view! {
        <p class="muted">"A restriction keeps their records, and shows nobody more of them than the masked facts."</p>
        <ServerForm call={call::<Restrict>()} class="inline">{fields}<button>"Restrict"</button></ServerForm>
    }
    .into_any()
}
