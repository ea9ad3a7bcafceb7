//! An admin's changes that wait for someone with the compliance role.

use leptos::prelude::*;

use crate::{
    api::approvals::{Approve, PendingApproval, ProposalOutcome, Reject, load_approvals},
    components::{Call, Notice, PageHeading, ServerForm, Time, call, hidden, loaded},
    words::sentence,
};

#[component]
pub fn ApprovalsPage() -> impl IntoView {
    let draw = move |all: Vec<PendingApproval>| {
        view! {
            <PageHeading title="Approvals" />
            <p class="muted">"An admin's change that would let someone read records waits here until another person with the compliance role approves it."</p>
            {all.is_empty().then(|| view! { <section class="card empty"><h2>"Nothing is waiting for approval"</h2></section> })}
            {all.into_iter().map(card).collect_view()}
        }
        .into_any()
    };
    loaded(|| (), |()| load_approvals(), draw)
}

impl ProposalOutcome {
    /// The link that a form has just made for that account, or who must approve first.
    pub fn notice(self, account: &str) -> Option<Notice> {
        if let Some(link) = self.link {
            let text = format!("This link lets {account} choose a password, once.");
            return Some(Notice::secret(invitation_of(account), text, link));
        }
        let text = format!("Nothing has changed yet. {} must first approve it under ", in_words(&self.approvers));
        let draw = move || {
            view! { <p class="notice" role="status"><span>{text.clone()}<a href="/approvals">"Approvals"</a>"."</span></p> }.into_any()
        };
        (!self.approvers.is_empty()).then(|| Notice::new(draw))
    }
}

/// What the notice of that account's invitation is about.
pub fn invitation_of(account: &str) -> String {
    format!("invitation of {}", account.to_lowercase())
}

fn card(awaited: PendingApproval) -> AnyView {
    let PendingApproval { index, requester, expires, deed, details, approvers, may_decide } = awaited;
    let title = format!("Request {index}: {deed}");
    let asked = title.clone();
    let approve = Call::telling(move |_: Approve, link: Option<(String, String)>| {
        let (name, link) = link?;
        let text = format!(
            "{asked} is approved. Give this link to {name} yourself, and not to an admin. It sets their password, once."
        );
        Some(Notice::secret(invitation_of(&name), text, link))
    });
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
                {may_decide.then(|| view! { <ServerForm call=approve question=question>{hidden("index", index)}<button class="primary">"Approve"</button></ServerForm> })}
                <ServerForm call={call::<Reject>()}>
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
