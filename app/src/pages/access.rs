//! Asking for the guarded parts, the queue of requests, and their whole history.

use std::time::Duration;

use leptos::prelude::*;

use super::system_and_query;
use crate::{
    api::access::{Access, GrantRow, GrantState, GrantStep, RequestAccess, RequestedExtent, TakeStep, load_access},
    components::{ExtentForm, FormError, Icon, PageHeading, RoleLimit, ServerForm, Shape, Time, field, loaded, tick},
    links::Place,
    time::Local,
    words::{counted, label, number, sentence},
};

const BETWEEN_POLLS: Duration = Duration::from_secs(3);

#[component]
pub fn AccessPage() -> impl IntoView {
    let ask = ServerAction::<RequestAccess>::new();
    let step = ServerAction::<TakeStep>::new();
    let asked = system_and_query();
    let is_waiting = StoredValue::new(false);
    let polls = poll_while(is_waiting);
    let draw = move |Access { place, periods, may_request, asked, grants }| {
        let any_offers = |step: GrantStep| {
            grants.iter().any(|grant| grant.state == GrantState::Pending && grant.next_steps.contains(&step))
        };
        // Not for an approver, since a new request could then slip under the button that they are about to press.
        is_waiting.set_value(any_offers(GrantStep::Released) && !any_offers(GrantStep::Approved));
        let is_open =
            |grant: &GrantRow| grant.awaits_review || [GrantState::Pending, GrantState::Active].contains(&grant.state);
        let (open, past): (Vec<_>, Vec<_>) = grants.into_iter().partition(is_open);
        view! {
            <PageHeading title="Privileged access" place=place.clone() />
            <RoleLimit periods=periods />
            {may_request.then(|| request(&place, asked, ask))}
            <FormError of=step.value() />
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

fn request(place: &Place, asked: Option<RequestedExtent>, ask: ServerAction<RequestAccess>) -> AnyView {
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

fn request_form(system: String, asked: RequestedExtent, ask: ServerAction<RequestAccess>) -> AnyView {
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
    let fields = vec![field("reason", "Reason, which the person can read", ""), field("ticket", "Ticket", "INC-1234")];
    view! {
        <p class="notice" class:warn=details + digests == 0 role="status">{found}{expiry}</p>
        {(!has_approver).then(|| view! { <p class="notice warn">"No other account is known to hold the compliance role here, so a request may wait for nobody. In an emergency, break the glass."</p> })}
        <ServerForm action=ask class="stack">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="query" value=query />
            <div class="fields">{fields}<label><span>"For"</span><select name="seconds">{Vec::from(durations)}</select></label></div>
            {tick("breaks_glass", "Break the glass: up to an hour at once, with no approver. It alerts them, and is reviewed.", false)}
            <FormError of=ask.value() />
            <div><button class="primary" disabled=ask.pending()>"Request access"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn list(title: &'static str, grants: Vec<GrantRow>, place: &Place, step: ServerAction<TakeStep>) -> AnyView {
    let none = grants.is_empty().then(|| view! { <p class="muted">"None."</p> });
    let items = grants.into_iter().map(|grant| item(grant, place, step)).collect_view();
    view! { <section class="card stack" aria-label=title><h2>{title}</h2>{none}<ul class="cases">{items}</ul></section> }.into_any()
}

fn item(grant: GrantRow, place: &Place, step: ServerAction<TakeStep>) -> AnyView {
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
        grant.next_steps.iter().map(|next| step_form(place.system.clone(), grant.index, *next, step)).collect_view();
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

fn step_form(system: String, index: u64, next: GrantStep, step: ServerAction<TakeStep>) -> AnyView {
    let text = match next {
        GrantStep::Approved => "Approve",
        GrantStep::Denied => "Deny",
        GrantStep::Revoked => "Revoke",
        GrantStep::Released => "Release",
        GrantStep::Reviewed => "Mark as reviewed",
    };
    let note = (next == GrantStep::Reviewed).then(|| field("note", "What you found", ""));
    view! {
        <ServerForm action=step class="inline">
            <input type="hidden" name="system" value=system />
            <input type="hidden" name="index" value=index />
            <input type="hidden" name="step" value=next.to_string() />
            {note}
            <button>{text}</button>
        </ServerForm>
    }
    .into_any()
}
