//! Legal holds, and the erasures that wait for one to end.

use leptos::prelude::*;
use whosent_evidence::{Period, Timestamp};

use super::system_and_query;
use crate::{
    api::holds::{HoldRow, Holds, PlaceHold, ReviewHold, load_holds},
    components::{ExtentForm, PageHeading, RoleLimit, ServerForm, Time, call, date_field, loaded, required_field},
    links::Place,
    words::{counted, sentence},
};

#[component]
pub fn HoldsPage() -> impl IntoView {
    let asked = system_and_query();
    let draw = move |Holds { place, periods, query, chosen, may_review, mut holds, erasures }| {
        holds.sort_by_key(|hold| hold.released.is_some());
        let in_force = holds.iter().filter(|hold| hold.released.is_none());
        let in_force = Vec::from_iter(in_force.map(|hold| format!("hold #{}", hold.index)));
        let none = if periods == [Period::ALL] { "None." } else { "None was placed in the period of your role." };
        let none = holds.is_empty().then(|| view! { <p class="muted">{none}</p> });
        let items = holds.into_iter().map(|hold| item(hold, &place, may_review)).collect_view();
        view! {
            <PageHeading title="Legal holds" place=place.clone() />
            <RoleLimit periods=periods />
            <section class="card stack" aria-label="Holds">
                <h2>"Holds"</h2>
                <p class="muted">"Nothing that a hold covers expires or is erased until the hold is released. A restriction also withholds the content of what it covers."</p>
                {none}
                <ul class="cases">{items}</ul>
            </section>
            {(!erasures.is_empty()).then(|| queue(&place, erasures, &in_force))}
            {chosen.map(|chosen| form(&place, query, chosen))}
        }
        .into_any()
    };
    loaded(asked, |(system, query)| load_holds(system, Some(query)), draw)
}

fn item(hold: HoldRow, place: &Place, may_review: bool) -> AnyView {
    let (class, state, word, time) = match hold.released {
        Some(time) => ("badge", "Released", "Released on ", time),
        None if hold.is_overdue => ("badge bad", "In force, review overdue", "To be reviewed by ", hold.review),
        None => ("badge good", "In force", "To be reviewed by ", hold.review),
    };
    let which = || {
        view! { <input type="hidden" name="system" value=place.system.clone() /><input type="hidden" name="index" value=hold.index /> }.into_any()
    };
    let forms = (may_review && hold.released.is_none()).then(|| {
        let kept = which();
        let released = which();
        let question = match hold.is_restriction {
            true => "Lift this restriction? The person must be told first. Their records can then be read, expire or be erased.",
            false => "Release this hold? What it kept can then expire or be erased.",
        };
        view! {
            <div class="actions">
                <ServerForm call={call::<ReviewHold>()} class="inline">{kept}{date_field("review", "Next review")}<button>"Keep it"</button></ServerForm>
                <ServerForm call={call::<ReviewHold>()} question=question class="inline">{released}<button>"Release"</button></ServerForm>
            </div>
        }
    });
    view! {
        <li>
            <div class="step-heading">
                <a href=place.record(hold.index)>{format!("{} #{}", if hold.is_restriction { "Restriction" } else { "Hold" }, hold.index)}</a>
                <span class=class>{state}</span>
                <Time time=hold.placed />
            </div>
            <p><strong>{hold.by}</strong>", on "<a href=hold.records.records()>{hold.extent}</a>". "{sentence(&hold.reason)}</p>
            <p class="muted">{word}<Time time=time /></p>
            {forms}
        </li>
    }
    .into_any()
}

fn queue(place: &Place, erasures: Vec<(u64, Timestamp, Vec<String>)>, in_force: &[String]) -> AnyView {
    let if_free = match in_force {
        [] => "Nothing keeps it any more. The next retention run, within six hours, carries it out.".into(),
        holds => format!(
            "What kept it has ended. The next retention run, within six hours, carries out as much as these do not cover: {}.",
            holds.join(", ")
        ),
    };
    let item = |(index, time, grounds): (u64, Timestamp, Vec<String>)| {
        view! {
            <li>
                <div class="step-heading"><a href=place.record(index)>{format!("Request #{index}")}</a><Time time=time /></div>
                {grounds.is_empty().then(|| view! { <p>{if_free.clone()}</p> })}
                {grounds.iter().map(|ground| view! { <p>{format!("Kept by {ground}.")}</p> }).collect_view()}
            </li>
        }
    };
    view! { <section class="card stack"><h2>"Erasures that are queued"</h2><ul class="cases">{erasures.into_iter().map(item).collect_view()}</ul></section> }
        .into_any()
}

fn form(place: &Place, query: String, (extent, records): (String, u64)) -> AnyView {
    let system = place.system.clone();
    view! {
        <section class="card stack">
            <h2>"Place a hold"</h2>
            <ExtentForm place=place.clone() page="holds" button="Choose">
            <p class="notice" role="status">{format!("It would cover {extent}: {} now, and any that follow.", counted(records, "record"))}</p>
            <ServerForm call={call::<PlaceHold>()} class="inline">
                <input type="hidden" name="system" value=system />
                <input type="hidden" name="query" value=query />
                {required_field("reason", "Reason", "")}
                {date_field("review", "To be reviewed by")}
                <button class="primary">"Place the hold"</button>
            </ServerForm>
            </ExtentForm>
        </section>
    }
    .into_any()
}
