//! What the reader has authorised, and what agents did in their name. It needs no role.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Attribution, Record, Timestamp, directive::Permission};

use crate::{
    Problem,
    components::{AttributionBadge, PageHeading, RecordTable, Refusal, ServerForm, Time, loaded},
    links::{Place, with_query},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Mine {
    directives: Vec<Directed>,
    actions: Vec<Actions>,
    /// When someone looked at them, and for what. Newest first.
    openings: Vec<(Timestamp, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Directed {
    system: String,
    index: u64,
    agent: String,
    upstream: Option<String>,
    permissions: Vec<Permission>,
    attribution: Attribution,
    is_in_force: bool,
    is_revoked: bool,
    end: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Actions {
    system: String,
    title: String,
    records: Vec<Record>,
    next: Option<String>,
}

/// `cursor` is a place in the list of `system`.
#[server(endpoint = "my-agents")]
async fn load_mine(system: Option<String>, cursor: Option<String>) -> Result<Mine, Problem> {
    const PAGE: u64 = 25;
    crate::server::respond(|request| async move {
        let (ledger, viewer) = (request.ledger(), request.viewer().await?);
        let directives = ledger.own_directives(&viewer).await?.into_iter().map(|given| Directed {
            is_in_force: given.is_in_force(ledger.now()),
            is_revoked: given.revoked.is_some(),
            end: given.revoked.unwrap_or(given.directive.until),
            system: given.system,
            index: given.index,
            agent: given.directive.agent,
            upstream: given.directive.upstream,
            permissions: given.directive.permissions,
            attribution: given.attribution,
        });
        let openings = ledger.own_openings(&viewer).await?.into_iter().map(|one| {
            let how = if one.broke_glass { "in an emergency, before approval" } else { "with approval" };
            (
                one.time,
                format!(
                    "The detail of {} in {} was read, {how}. Reason: {}.",
                    crate::words::counted(one.records, "record"),
                    one.system,
                    one.reason
                ),
            )
        });
        let lookups = ledger.own_lookups(&viewer).await?.into_iter();
        let lookups = lookups.map(|one| (one.time, format!("In {}: {}.", one.system, one.purpose.told_to_person())));
        let mut mine =
            Mine { directives: directives.collect(), actions: Vec::new(), openings: openings.chain(lookups).collect() };
        mine.openings.sort_by(|one, other| other.cmp(one));
        for own in ledger.own_actions(&viewer).await? {
            let (name, title) = own.system();
            let after = cursor.as_deref().filter(|_| system.as_deref() == Some(name)).map(str::parse).transpose()?;
            let page = own.list(after, PAGE).await?;
            let records = page.records.into_iter().map(whosent_ledger::Readable::into_record).collect();
            mine.actions.push(Actions {
                system: name.into(),
                title: title.into(),
                records,
                next: page.next.map(|next| next.to_string()),
            });
        }
        Ok(mine)
    })
    .await
}

#[server(endpoint = "revoke-directive")]
async fn revoke_directive(system: String, index: u64) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        Ok(request.ledger().revoke_directive(&request.viewer().await?, &system, index).await?)
    })
    .await
}

#[component]
pub fn MyAgentsPage() -> impl IntoView {
    let (revoke, query) = (ServerAction::<RevokeDirective>::new(), use_query_map());
    let asked = move || (query.with(|query| (query.get("system"), query.get("cursor"))), revoke.version().get());
    let draw = move |Mine { directives, actions, openings }| {
        let nothing = actions.is_empty().then(|| {
            view! { <section class="card stack"><h2>"Done in your name"</h2><p class="muted">"Nothing is on record under this sign-in or its aliases. If your agents name you otherwise, even by the same address, ask compliance to link the two under Aliases."</p></section> }
        });
        view! {
            <PageHeading title="My agents" />
            {directed(directives, revoke)}
            {(!openings.is_empty()).then(|| opened(openings))}
            {nothing}
            {actions.into_iter().map(done).collect_view()}
        }
        .into_any()
    };
    loaded(asked, |((system, cursor), _)| load_mine(system, cursor), draw)
}

fn directed(mut directives: Vec<Directed>, revoke: ServerAction<RevokeDirective>) -> AnyView {
    directives.sort_by_key(|one| !one.is_in_force);
    let list = match directives.is_empty() {
        true => {
            view! { <p class="muted">"None yet. An agent's application sends you here when it needs your consent."</p> }
                .into_any()
        }
        false => {
            view! { <ul class="directives">{directives.into_iter().map(|one| row(one, revoke)).collect_view()}</ul> }
                .into_any()
        }
    };
    view! { <section class="card stack"><h2>"What you have authorised"</h2><Refusal of=revoke.value() />{list}</section> }.into_any()
}

fn row(one: Directed, revoke: ServerAction<RevokeDirective>) -> AnyView {
    let (class, state, word) = match (one.is_in_force, one.is_revoked) {
        (true, _) => ("badge good", "In force", " until "),
        (_, true) => ("badge warn", "Revoked", " on "),
        _ => ("badge", "Ended", " on "),
    };
    let place = one.upstream.map_or(one.system.clone(), |upstream| format!("{upstream} of {}", one.system));
    let button = one.is_in_force.then(|| {
        view! {
            <ServerForm action=revoke>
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
