//! Asking for the guarded parts, the queue of requests, and their whole history.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};

use super::system_and_query;
use crate::{
    api::access::{Access, GrantRow, GrantState, GrantStep, RequestAccess, RequestedExtent, TakeStep, load_access},
    components::{
        Changes, ExtentForm, Icon, PageHeading, RoleLimit, ServerForm, Shape, Time, call, every, loaded,
        required_field, tick,
    },
    links::Place,
    time::Local,
    words::{counted, label, number, sentence},
};

const BETWEEN_POLLS: Duration = Duration::from_secs(3);

#[component]
pub fn AccessPage() -> impl IntoView {
    let asked = system_and_query();

    let draw = move |Access { place, periods, may_request, asked, grants }| {
        watch_states(&place.system, &grants);
        let is_open =
            |grant: &GrantRow| grant.awaits_review || [GrantState::Pending, GrantState::Active].contains(&grant.state);
        let (open, past): (Vec<_>, Vec<_>) = grants.into_iter().partition(is_open);
        view! {
            <PageHeading title="Privileged access" place=place.clone() />
            <RoleLimit periods=periods />
            {may_request.then(|| request(&place, asked))}
            {list("Waiting or in force", open, &place)}
            {list("History", past, &place)}
        }
        .into_any()
    };
    loaded(asked, |(system, query)| load_access(system, Some(query)), draw)
}

/// Loads the page again when a request on it is decided or runs out. A new request does not, since it could slip under
/// the button that an approver is about to press.
fn watch_states(system: &str, grants: &[GrantRow]) {
    let is_open = |grant: &&GrantRow| [GrantState::Pending, GrantState::Active].contains(&grant.state);
    let shown = Vec::from_iter(grants.iter().filter(is_open).map(|grant| (grant.index, grant.state)));
    if shown.is_empty() {
        return;
    }
    let asked = StoredValue::new((system.to_owned(), shown));
    let changes = Changes::current();
    every(BETWEEN_POLLS, move || {
        let (system, shown) = asked.get_value();
        spawn_local(async move {
            let Ok(now) = load_access(system, None).await else { return };
            if !shown.iter().all(|&was| now.grants.iter().any(|grant| (grant.index, grant.state) == was)) {
                changes.note();
            }
        });
    });
}

fn request(place: &Place, asked: Option<RequestedExtent>) -> AnyView {
    let form = asked.map(|asked| request_form(place.system.clone(), asked));
    view! {
        <section class="card stack">
            <h2>"Ask to read the detail and digests"</h2>
            <p class="muted">"First name a session, a person or a period. The next step asks for your reason, and offers to break the glass."</p>
            <ExtentForm place=place.clone() page="access" button="See what is there">{form}</ExtentForm>
        </section>
    }
    .into_any()
}

fn request_form(system: String, asked: RequestedExtent) -> AnyView {
    let RequestedExtent { query, extent, records, details, digests, first_expiry, has_approver } = asked;
    let expiry = first_expiry.map(|time| format!(" The oldest detail is due to go on {}.", Local::of(time).long()));
    let found = format!(
        "Of {extent} ({}), {} and {} can still be read.",
        number(records),
        counted(details, "detail"),
        counted(digests, "digest")
    );
    let durations = [(900, "15 minutes"), (3600, "1 hour"), (4 * 3600, "4 hours"), (24 * 3600, "24 hours")];
    let durations =
        durations.map(|(seconds, text)| view! { <option value=seconds selected=seconds == 3600>{text}</option> });
    let fields = vec![
        required_field("reason", "Reason, which the person can read", ""),
        required_field("ticket", "Ticket", "INC-1234"),
    ];
    view! {
        <p class="notice" class:warn=details + digests == 0 role="status">{found}{expiry}</p>
        {(!has_approver).then(|| view! { <p class="notice warn">"No other account is known to hold the compliance role here, so a request may wait for nobody. In an emergency, break the glass."</p> })}
        <ServerForm call={call::<RequestAccess>()} class="stack">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="query" value=query />
            <div class="fields">{fields}<label><span>"For"</span><select name="seconds">{Vec::from(durations)}</select></label></div>
            {tick("breaks_glass", "Break the glass: up to an hour at once, with no approver. It alerts them, and is reviewed.", false)}
            <div><button class="primary">"Request access"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn list(title: &'static str, grants: Vec<GrantRow>, place: &Place) -> AnyView {
    let none = grants.is_empty().then(|| view! { <p class="muted">"None."</p> });
    let items = grants.into_iter().map(|grant| item(grant, place)).collect_view();
    view! { <section class="card stack" aria-label=title><h2>{title}</h2>{none}<ul class="cases">{items}</ul></section> }.into_any()
}

fn item(grant: GrantRow, place: &Place) -> AnyView {
    let class = match grant.state {
        GrantState::Active => "badge good",
        GrantState::Pending => "badge warn",
        _ => "badge",
    };
    let glass = grant.broke_glass.then(|| match grant.awaits_review {
        true => {
            view! { <span class="badge bad"><Icon shape=Shape::Alert />"Break-glass, not reviewed"</span> }.into_any()
        }
        false => view! { <span class="badge">"Break-glass"</span> }.into_any(),
    });
    let taken = grant.steps.into_iter().map(
        |(step, by, time)| view! { <p class="muted">{format!("{} by {by}, ", label(&step.to_string()))}<Time time=time /></p> },
    );
    let until = grant.until.filter(|_| [GrantState::Active, GrantState::Expired].contains(&grant.state));
    let buttons =
        grant.next_steps.iter().map(|next| step_form(place.system.clone(), grant.index, *next)).collect_view();
    view! {
        <li>
            <div class="step-heading">
                <a href=place.record(grant.index)>{format!("Request #{}", grant.index)}</a>
                <span class=class>{label(&grant.state.to_string())}</span>
                {glass}
                <Time time=grant.requested />
            </div>
            <p>
                <strong>{grant.holder}</strong>{format!(", for {}: ", counted(grant.minutes.into(), "minute"))}
                <a href=grant.records.records()>{grant.extent}</a>
                {(!grant.aliases.is_empty()).then(|| format!(", who is also {}", grant.aliases.join(" and ")))}
                {until.map(|until| view! { ", until "<Time time=until /> })}
            </p>
            <p>{format!("{}: {}", grant.ticket, sentence(&grant.reason))}</p>
            {taken.collect_view()}
            <div class="actions">{buttons}</div>
        </li>
    }
    .into_any()
}

fn step_form(system: String, index: u64, next: GrantStep) -> AnyView {
    let text = match next {
        GrantStep::Approved => "Approve",
        GrantStep::Denied => "Deny",
        GrantStep::Revoked => "Revoke",
        GrantStep::Released => "Release",
        GrantStep::Reviewed => "Mark as reviewed",
    };
    let question = if next == GrantStep::Revoked {
        format!("Revoke request #{index}? Its holder must then ask again.")
    } else {
        String::new()
    };
    let note = (next == GrantStep::Reviewed).then(|| required_field("note", "What you found", ""));
    view! {
        <ServerForm call={call::<TakeStep>()} question=question class="inline">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="index" value=index />
            <input type="hidden" name="step" value=next.to_string() />
            {note}
            <button>{text}</button>
        </ServerForm>
    }
    .into_any()
}
