//! The first page: every log that the reader may open.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use whosent_evidence::{Period, Timestamp};

use crate::{
    Problem, Visit,
    components::{PageHeading, Time, loaded},
    links::Place,
    time::period_in_words,
    words::{number, sentence},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    name: String,
    title: String,
    size: u64,
    last_recorded: Timestamp,
    periods: Vec<Period>,
    /// The declared role and risk class, its leading article, and whether that binds. `None` for Whosent's own log.
    declared: Option<[String; 3]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    systems: Vec<Listed>,
    /// Whether the reader is to add the first system.
    is_new: bool,
    /// How many requests the reader may approve.
    approvals: usize,
    /// Those that would give roles, and that the reader's provider did not send.
    missing_claims: Vec<String>,
}

#[server(endpoint = "systems")]
async fn load_systems() -> Result<Start, Problem> {
    crate::server::respond(|request| async move {
        let (ledger, by, mut listed) = (request.ledger(), request.viewer().await?, Vec::new());
        let mut readers = ledger.readers(&by).await?;
        readers.sort_by_key(|reader| whosent_ledger::is_admin_log(&reader.head().name));
        for reader in &readers {
            let head = reader.head();
            let declared =
                ledger.declarations(&by, &head.name).await?.into_iter().next().map(|declared| declared.declaration);
            let english = whosent_report::Language::default();
            let class = declared.as_ref().map_or("Not declared".into(), |declared| {
                format!("{}. {}", english.role(declared), english.risk_class(declared))
            });
            let (article, binding) = english.headline(declared.as_ref(), ledger.now().utc().date_naive());
            let binding = binding.into_iter().next().map(|answer| answer.text).unwrap_or_default();
            listed.push(Listed {
                name: head.name.clone(),
                title: head.title.clone(),
                size: head.checkpoint.size,
                last_recorded: head.last_recorded,
                periods: reader.periods().into(),
                declared: (!whosent_ledger::is_admin_log(&head.name)).then_some([class, article, binding]),
            });
        }
        let is_approver = by.roles().iter().any(|held| held.role == whosent_ledger::Role::Compliance);
        let awaited = if is_approver { ledger.awaited_approvals(&by).await? } else { Vec::new() };
        Ok(Start {
            systems: listed,
            is_new: by.administers(None) && ledger.administered_systems(&by).await?.is_empty(),
            approvals: awaited.iter().filter(|one| one.may_decide).count(),
            missing_claims: ledger.missing_claims(&by).await?,
        })
    })
    .await
}

#[component]
pub fn SystemsPage() -> impl IntoView {
    let draw = |Start { systems, is_new, approvals, missing_claims }| {
        view! {
            <PageHeading title="Systems" />
            {omitted_groups()}
            {(approvals > 0).then(|| view! {
                <p class="notice"><a href="/approvals">{format!("Requests that wait for your approval: {approvals}")}</a></p>
            })}
            {is_new.then(super::setup::first_system)}
            {(Visit::current().administers && systems.iter().all(|system| system.declared.is_none()) && !is_new).then(|| view! {
                <p class="notice">
                    <span>
                        "The admin role reads no system's records. Systems, ingest keys and accounts are under "
                        <a href="/admin">"Administration"</a>"."
                    </span>
                </p>
            })}
            {systems.is_empty().then(|| view! {
                <section class="card empty">
                    <h2>"No system is open to you"</h2>
                    <p>"Your account has no role that reads records, or that role has ended. An admin can give you one."</p>
                    {missing_claims.into_iter().map(|claim| view! {
                        <p>"Roles here depend on the claim "<code>{claim}</code>", which your provider did not send."</p>
                    }).collect_view()}
                    <a class="button" href="/my-agents">"See what agents did in your name"</a>
                </section>
            })}
            <div class="systems">{systems.into_iter().map(card).collect_view()}</div>
        }
        .into_any()
    };
    loaded(|| (), |()| load_systems(), draw)
}

fn omitted_groups() -> Option<AnyView> {
    let text = "Your provider left your groups out of the sign-in, as Entra does for someone in more than 200, so roles \
        that depend on a group are missing. An admin can map app roles instead, or give you the role here.";
    let is_omitted = use_query_map().with_untracked(|query| query.get_str("groups") == Some("omitted"));
    is_omitted.then(|| view! { <p class="notice warn" role="alert">{text}</p> }.into_any())
}

fn card(system: Listed) -> AnyView {
    let covered = system.periods.into_iter().map(period_in_words).collect::<Vec<_>>().join(" and ");
    let href = Place::of(&system.name).overview();
    view! {
        <a class="card" href=href>
            <h2>{system.title}</h2>
            <code class="muted">{system.name}</code>
            <dl class="facts">
                <dt>"Records in the log"</dt><dd>{number(system.size)}</dd>
                <dt>"Last written"</dt><dd><Time time=system.last_recorded /></dd>
                {system.declared.map(|[class, article, binding]| view! { <dt>"Declared as"</dt><dd>{class}</dd><dt>{article}</dt><dd>{binding}</dd> })}
                <dt>"You may read"</dt><dd>{sentence(&format!("records {covered}"))}</dd>
            </dl>
        </a>
    }
    .into_any()
}
