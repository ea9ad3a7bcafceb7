//! An admin's changes that wait for someone with the compliance role.

use leptos::prelude::*;

use crate::{
    Problem,
    api::approvals::{Approve, PendingApproval, ProposalOutcome, Reject, load_approvals},
    components::{FormError, PageHeading, ServerForm, ShownOnce, Time, ask_first, hidden, loaded},
    words::sentence,
};

#[component]
pub fn ApprovalsPage() -> impl IntoView {
    let approve = ServerAction::<Approve>::new();
    let reject = ServerAction::<Reject>::new();
    let draw = move |all: Vec<PendingApproval>| {
        view! {
            <PageHeading title="Approvals" />
            <p class="muted">"An admin's change that would let someone read records waits here until another person with the compliance role approves it."</p>
            <ShownOnce what="Give this link to the account's holder yourself, and not to an admin. It sets their password, once." of=approve.value() />
            <FormError of=reject.value() />
            {all.is_empty().then(|| view! { <section class="card empty"><h2>"Nothing is waiting for approval"</h2></section> })}
            {all.into_iter().map(|one| card(one, approve, reject)).collect_view()}
        }
        .into_any()
    };
    loaded(move || approve.version().get() + reject.version().get(), |_| load_approvals(), draw)
}

/// The link that a form has just made, or who must approve first. `what` says what the link does.
pub fn outcome(what: &'static str, of: MappedSignal<Option<Result<ProposalOutcome, Problem>>>) -> AnyView {
    let shown = move || {
        let ProposalOutcome { link, approvers } = of.get()?.ok()?;
        let secret = link.map(|link| {
            view! { <div class="secret" role="status"><p>{what}" Copy it now: it is not shown again."</p><code>{link}</code></div> }
        });
        let waiting = (!approvers.is_empty()).then(|| {
            let text = format!("Nothing has changed yet. {} must first approve it under ", in_words(&approvers));
            view! { <p class="notice" role="status"><span>{text}<a href="/approvals">"Approvals"</a>"."</span></p> }
        });
        Some(view! { {secret} {waiting} })
    };
    view! { <FormError of=of /> {shown} }.into_any()
}

fn card(awaited: PendingApproval, approve: ServerAction<Approve>, reject: ServerAction<Reject>) -> AnyView {
    let PendingApproval { index, requester, expires, deed, details, approvers, may_decide } = awaited;
    let title = format!("Request {index}: {deed}");
    // The list moves up after each decision, so a second click could land on another request.
    let question = format!("Approve the request to {deed}?");
    let approvers = if approvers.is_empty() { "Nobody is left".into() } else { approvers.join(", ") };
    view! {
        <section class="card stack settings" aria-label=format!("Request {index}")>
            <h2>{title}</h2>
            <div>{details.iter().map(|line| view! { <div>{sentence(line)}</div> }).collect_view()}</div>
            <dl class="facts">
                <dt>"Asked for by"</dt><dd>{requester}</dd>
                <dt>"May be approved by"</dt><dd>{approvers}</dd>
                <dt>"Lapses"</dt><dd><Time time=expires /></dd>
            </dl>
            <div class="actions">
                {may_decide.then(|| view! { <ServerForm action=approve>{hidden("index", index)}<button class="primary" on:click=ask_first(question)>"Approve"</button></ServerForm> })}
                <ServerForm action=reject>
                    {hidden("index", index)}
                    <button>{if may_decide { "Deny" } else { "Withdraw" }}</button>
                </ServerForm>
            </div>
        </section>
    }
    .into_any()
}

fn in_words(approvers: &[String]) -> String {
    match approvers {
        [one] => format!("The account {one}"),
        several => format!("One of the accounts {}", several.join(", ")),
    }
}
