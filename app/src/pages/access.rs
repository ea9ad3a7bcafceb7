//! Asking for the guarded parts, the queue of requests, and their whole history.

use std::time::Duration;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};

use super::system_and_query;
use crate::{
    Problem,
    components::{ExtentForm, Icon, PageHeading, Refusal, RoleLimit, ServerForm, Shape, Time, field, loaded, tick},
    links::Place,
    time::Local,
    words::{counted, label, number, sentence},
};

const BETWEEN_POLLS: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    place: Place,
    periods: Vec<Period>,
    may_request: bool,
    asked: Option<Asked>,
    grants: Vec<Listed>,
}

/// What the records that the responder has chosen still hold.
#[derive(Clone, Serialize, Deserialize)]
struct Asked {
    query: String,
    extent: String,
    records: u64,
    details: u64,
    digests: u64,
    first_expiry: Option<Timestamp>,
    has_approver: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Listed {
    index: u64,
    holder: String,
    extent: String,
    aliases: Vec<String>,
    records: Place,
    reason: String,
    ticket: String,
    minutes: u32,
    requested: Timestamp,
    until: Option<Timestamp>,
    state: String,
    broke_glass: bool,
    awaits_review: bool,
    steps: Vec<(String, String, Timestamp)>,
    next_steps: Vec<String>,
}

#[server(endpoint = "access")]
async fn load_access(system: String, query: Option<String>) -> Result<Access, Problem> {
    use crate::server::{Query, place_of};
    crate::server::respond(|request| async move {
        let (ledger, by, text) = (request.ledger(), request.viewer().await?, query.unwrap_or_default());
        let grants = ledger.grants(&by, &system).await?.into_iter().map(|(index, grant)| Listed {
            index,
            state: grant.state(ledger.now()).to_string(),
            aliases: grant.aliases(),
            awaits_review: grant.awaits_review(),
            next_steps: grant.next_steps(&by, &system, ledger.now()).iter().map(ToString::to_string).collect(),
            steps: grant.steps.into_iter().map(|(step, by, time)| (step.to_string(), by, time)).collect(),
            holder: grant.holder,
            extent: grant.request.extent.to_string(),
            records: place_of(&system, &grant.request.extent),
            reason: grant.request.reason,
            ticket: grant.request.ticket,
            minutes: grant.request.seconds.div_ceil(60),
            requested: grant.requested,
            until: grant.until,
            broke_glass: grant.request.breaks_glass,
        });
        let (query, may_request) = (Query::parse(&text, request.zone(), &[])?, by.responds_in(&system));
        let periods = ledger.reader(&by, &system).await?.periods().into();
        let mut access =
            Access { place: query.place(&system), periods, may_request, asked: None, grants: grants.collect() };
        if let Some(extent) = query.extent()?.filter(|_| may_request) {
            let whosent_ledger::Remaining { records, details, digests, first_expiry } =
                ledger.remaining(&by, &system, &extent).await?;
            let has_approver = ledger.has_approver(&by, &system).await?;
            access.asked = Some(Asked {
                query: text,
                extent: extent.to_string(),
                records,
                details,
                digests,
                first_expiry,
                has_approver,
            });
        }
        Ok(access)
    })
    .await
}

#[server(endpoint = "request-access")]
async fn request_access(
    system: String,
    query: String,
    reason: Option<String>,
    ticket: Option<String>,
    seconds: u32,
    breaks_glass: Option<String>,
) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let extent = crate::server::Query::parse(&query, request.zone(), &[])?
            .extent()?
            .unwrap_or(whosent_ledger::Extent::SYSTEM);
        let (reason, ticket) = (reason.unwrap_or_default(), ticket.unwrap_or_default());
        let asked =
            whosent_ledger::AccessRequest { extent, reason, ticket, seconds, breaks_glass: breaks_glass.is_some() };
        Ok(request.ledger().request_access(&by, &system, asked).await.map(drop)?)
    })
    .await
}

#[server(endpoint = "take-grant-step")]
async fn take_step(system: String, index: u64, step: String, note: Option<String>) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (by, note) = (request.viewer().await?, crate::server::filled(note));
        let step = step.parse().map_err(|_| Problem::new(400, "there is no such step"))?;
        Ok(request.ledger().take_grant_step(&by, &system, index, step, note.as_deref()).await?)
    })
    .await
}

#[component]
pub fn AccessPage() -> impl IntoView {
    let (ask, step, asked) =
        (ServerAction::<RequestAccess>::new(), ServerAction::<TakeStep>::new(), system_and_query());
    let is_waiting = StoredValue::new(false);
    let polls = poll_while(is_waiting);
    let draw = move |Access { place, periods, may_request, asked, grants }| {
        let any_offers = |step: &str| {
            grants.iter().any(|grant| grant.state == "pending" && grant.next_steps.iter().any(|next| next == step))
        };
        // Not for an approver, since a new request could then slip under the button that they are about to press.
        is_waiting.set_value(any_offers("released") && !any_offers("approved"));
        let is_open = |grant: &Listed| grant.awaits_review || ["pending", "active"].contains(&grant.state.as_str());
        let (open, past): (Vec<_>, Vec<_>) = grants.into_iter().partition(is_open);
        view! {
            <PageHeading title="Privileged access" place=place.clone() />
            <RoleLimit periods=periods />
            {may_request.then(|| request(&place, asked, ask))}
            <Refusal of=step.value() />
            {list("Waiting or in force", open, &place, step)}
            {list("History", past, &place, step)}
        }
        .into_any()
    };
    let input = move || (asked(), ask.version().get() + step.version().get() + polls.get());
    loaded(input, |((system, query), _)| load_access(system, Some(query)), draw)
}

/// Counts up, so that the page loads again and a responder sees the decision without reloading.
fn poll_while(is_waiting: StoredValue<bool>) -> RwSignal<usize> {
    let polls = RwSignal::new(0);
    Effect::new(move || {
        let timer = set_interval_with_handle(
            move || {
                if is_waiting.get_value() {
                    *polls.write() += 1
                }
            },
            BETWEEN_POLLS,
        );
        let timer = timer.ok();
        on_cleanup(move || timer.iter().for_each(IntervalHandle::clear));
    });
    polls
}

fn request(place: &Place, asked: Option<Asked>, ask: ServerAction<RequestAccess>) -> AnyView {
    view! {
        <section class="card stack">
            <h2>"Ask to read the detail and digests"</h2>
            <p class="muted">"First name a session, a person or a period. The next step asks for your reason, and offers to break the glass."</p>
            <ExtentForm place=place.clone() page="access" button="See what is there" />
            {asked.map(|asked| request_form(place.system.clone(), asked, ask))}
        </section>
    }
    .into_any()
}

fn request_form(system: String, asked: Asked, ask: ServerAction<RequestAccess>) -> AnyView {
    let Asked { query, extent, records, details, digests, first_expiry, has_approver } = asked;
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
    let fields = vec![field("reason", "Reason, which the person can read", ""), field("ticket", "Ticket", "INC-1234")];
    view! {
        <p class="notice" class:warn=details + digests == 0 role="status">{found}{expiry}</p>
        {(!has_approver).then(|| view! { <p class="notice warn">"No other account is known to hold the compliance role here, so a request may wait for nobody. In an emergency, break the glass."</p> })}
        <ServerForm action=ask class="stack">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="query" value=query />
            <div class="fields">{fields}<label><span>"For"</span><select name="seconds">{Vec::from(durations)}</select></label></div>
            {tick("breaks_glass", "Break the glass: up to an hour at once, with no approver. It alerts them, and is reviewed.", false)}
            <Refusal of=ask.value() />
            <div><button class="primary" disabled=ask.pending()>"Request access"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn list(title: &'static str, grants: Vec<Listed>, place: &Place, step: ServerAction<TakeStep>) -> AnyView {
    let none = grants.is_empty().then(|| view! { <p class="muted">"None."</p> });
    let items = grants.into_iter().map(|grant| item(grant, place, step)).collect_view();
    view! { <section class="card stack" aria-label=title><h2>{title}</h2>{none}<ul class="cases">{items}</ul></section> }.into_any()
}

fn item(grant: Listed, place: &Place, step: ServerAction<TakeStep>) -> AnyView {
    let class = match grant.state.as_str() {
        "active" => "badge good",
        "pending" => "badge warn",
        _ => "badge",
    };
    let glass = grant.broke_glass.then(|| match grant.awaits_review {
        true => {
            view! { <span class="badge bad"><Icon shape=Shape::Alert />"Break-glass, not reviewed"</span> }.into_any()
        }
        false => view! { <span class="badge">"Break-glass"</span> }.into_any(),
    });
    let taken = grant.steps.into_iter().map(
        |(step, by, time)| view! { <p class="muted">{format!("{} by {by}, ", label(&step))}<Time time=time /></p> },
    );
    let until = grant.until.filter(|_| ["active", "expired"].contains(&grant.state.as_str()));
    let buttons = grant
        .next_steps
        .iter()
        .map(|next| step_form(place.system.clone(), grant.index, next.clone(), step))
        .collect_view();
    view! {
        <li>
            <div class="step-heading">
                <a href=place.record(grant.index)>{format!("Request #{}", grant.index)}</a>
                <span class=class>{label(&grant.state)}</span>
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

fn step_form(system: String, index: u64, next: String, step: ServerAction<TakeStep>) -> AnyView {
    let text = match next.as_str() {
        "approved" => "Approve",
        "denied" => "Deny",
        "revoked" => "Revoke",
        "released" => "Release",
        _ => "Mark as reviewed",
    };
    let note = (next == "reviewed").then(|| field("note", "What you found", ""));
    view! {
        <ServerForm action=step class="inline">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="index" value=index />
            <input type="hidden" name="step" value=next />
            {note}
            <button>{text}</button>
        </ServerForm>
    }
    .into_any()
}
