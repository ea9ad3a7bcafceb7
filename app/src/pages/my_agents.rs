//! What the reader has authorised, and what agents did in their name. It needs no role.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use whosent_evidence::Timestamp;

use crate::{
    api::my_agents::{Actions, DirectiveRow, Machine, MyAgents, RevokeDirective, load_mine},
    components::{AttributionBadge, PageHeading, RecordTable, ServerForm, Time, call, loaded},
    links::{Place, with_query},
};

#[component]
pub fn MyAgentsPage() -> impl IntoView {
    let query = use_query_map();
    let asked = move || query.with(|query| (query.get("system"), query.get("cursor")));
    let draw = move |MyAgents { directives, machines, actions, openings }| {
        let nothing = actions.is_empty().then(|| {
            view! { <section class="card stack"><h2>"Done in your name"</h2><p class="muted">"Nothing is on record under this sign-in or its aliases. If your agents name you otherwise, even by the same address, ask compliance to link the two under Aliases."</p></section> }
        });
        view! {
            <PageHeading title="My agents" />
            {directed(directives)}
            {(!machines.is_empty()).then(|| connected(machines))}
            {(!openings.is_empty()).then(|| opened(openings))}
            {nothing}
            {actions.into_iter().map(done).collect_view()}
        }
        .into_any()
    };
    loaded(asked, |(system, cursor)| load_mine(system, cursor), draw)
}

fn directed(mut directives: Vec<DirectiveRow>) -> AnyView {
    directives.sort_by_key(|one| !one.is_in_force);
    let list = match directives.is_empty() {
        true => {
            view! { <p class="muted">"None yet. An agent's application sends you here when it needs your consent."</p> }
                .into_any()
        }
        false => view! { <ul class="directives">{directives.into_iter().map(row).collect_view()}</ul> }.into_any(),
    };
    view! { <section class="card stack"><h2>"What you have authorised"</h2>{list}</section> }.into_any()
}

fn row(one: DirectiveRow) -> AnyView {
    let (class, state, word) = match (one.is_in_force, one.is_revoked) {
        (true, _) => ("badge good", "In force", " until "),
        (_, true) => ("badge warn", "Revoked", " on "),
        _ => ("badge", "Ended", " on "),
    };
    let place = one.upstream.map_or(one.system.clone(), |upstream| format!("{upstream} of {}", one.system));
    let question = format!("Revoke what you authorised {} to do? Its calls are refused from now on.", one.agent);
    let button = one.is_in_force.then(|| {
        view! {
            <ServerForm call={call::<RevokeDirective>()} question=question>
                <input type="hidden" name="system" value=one.system />
                <input type="hidden" name="index" value=one.index />
                <button>"Revoke"</button>
            </ServerForm>
        }
    });
    view! {
        <li>
            <div><strong>{one.agent}</strong><div class="muted">{place}</div></div>
            <div>{one.permissions.iter().map(|permission| view! { <div><code>{permission.to_string()}</code></div> }).collect_view()}</div>
            <div><div><span class=class>{state}</span>{word}<Time time=one.end /></div><AttributionBadge grade=one.attribution /></div>
            <div>{button}</div>
        </li>
    }
    .into_any()
}

fn connected(machines: Vec<Machine>) -> AnyView {
    let item = |Machine { system, name, connected, is_revoked }: Machine| {
        let (class, state) = if is_revoked { ("badge bad", "No longer records") } else { ("badge good", "Connected") };
        view! {
            <li>
                <div class="step-heading"><code>{name}</code><span>{format!("in {system}")}</span><span class=class>{state}</span><Time time=connected /></div>
                {is_revoked.then(|| view! { <p>"Its key has ended. Run "<code>"whosent connect"</code>" on that machine to go on."</p> })}
            </li>
        }
    };
    view! { <section class="card stack" aria-label="Machines"><h2>"Your machines"</h2><ul class="cases">{machines.into_iter().map(item).collect_view()}</ul></section> }.into_any()
}

fn opened(openings: Vec<(Timestamp, String)>) -> AnyView {
    let items =
        openings.into_iter().map(|(time, what)| view! { <li><Time time=time /><p>{what}</p></li> }).collect_view();
    view! { <section class="card stack"><h2>"When someone looked at your records"</h2><ul class="cases">{items}</ul></section> }.into_any()
}

fn done(Actions { system, title, records, next }: Actions) -> AnyView {
    let older = next.map(|cursor| {
        let href = with_query("/my-agents".into(), [("system".into(), system.clone()), ("cursor".into(), cursor)].into_iter());
        view! { <nav class="paging" aria-label="Pages"><span class="muted">"Newest first."</span><a class="button" href=href>"Older"</a></nav> }
    });
    view! {
        <section class="card flush">
            <div class="card-heading"><h2>{format!("Done in your name: {title}")}</h2></div>
            <RecordTable place=Place::of(&system) records=records />
            {older}
        </section>
    }
    .into_any()
}
