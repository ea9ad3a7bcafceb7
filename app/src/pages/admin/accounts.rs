//! Accounts and their roles.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::options;
use crate::{
    Problem, Visit,
    components::{Refusal, ServerForm, ask_first},
    pages::approvals::{Proposed, outcome},
    role::HeldRole,
    words::label,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    name: String,
    has_password: bool,
    is_local: bool,
    roles: Vec<HeldRole>,
}

#[derive(Clone, Copy)]
pub struct Forms {
    add_role: ServerAction<AddRole>,
    remove_role: ServerAction<RemoveRole>,
    reset: ServerAction<ResetAccount>,
    end: ServerAction<EndAccess>,
}

#[cfg(feature = "ssr")]
pub async fn list(ledger: &whosent_ledger::Ledger, by: &whosent_ledger::Viewer) -> Result<Vec<Account>, Problem> {
    let accounts = ledger.accounts(by).await?.into_iter().map(|account| Account {
        name: account.name,
        has_password: account.has_password,
        is_local: account.issuer.is_none(),
        roles: account.roles.iter().map(HeldRole::from).collect(),
    });
    Ok(accounts.collect())
}

#[cfg(feature = "ssr")]
fn parse_role(word: &str) -> Result<whosent_ledger::Role, Problem> {
    word.parse().map_err(|_| Problem::new(400, "a role is auditor, responder, compliance, admin or member"))
}

#[server(endpoint = "add-role")]
async fn add_role(
    name: String,
    role: String,
    system: Option<String>,
    from: Option<String>,
    to: Option<String>,
    until: Option<String>,
) -> Result<Proposed, Problem> {
    crate::server::respond(|request| async move {
        use crate::server::filled;
        let time = |field| filled(field).map(|text| whosent_ledger::parse_time(&text, request.zone())).transpose();
        let period = whosent_evidence::Period { from: time(from)?, to: time(to)? };
        let held =
            whosent_ledger::HeldRole { role: parse_role(&role)?, system: filled(system), period, until: time(until)? };
        let proposed = request.ledger().propose_role(&request.viewer().await?, &name, &held).await?;
        Ok(Proposed::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[server(endpoint = "remove-role")]
async fn remove_role(name: String, role: String, system: Option<String>) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let (by, system) = (request.viewer().await?, crate::server::filled(system));
        Ok(request.ledger().remove_role(&by, &name, parse_role(&role)?, system.as_deref()).await?)
    })
    .await
}

#[server(endpoint = "reset-account")]
async fn reset_account(name: String) -> Result<Proposed, Problem> {
    crate::server::respond(|request| async move {
        let proposed = request.ledger().propose_reset(&request.viewer().await?, &name).await?;
        Ok(Proposed::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[server(endpoint = "end-access")]
async fn end_access(name: String) -> Result<(), Problem> {
    crate::server::respond(
        |request| async move { Ok(request.ledger().end_access(&request.viewer().await?, &name).await?) },
    )
    .await
}

impl Forms {
    pub fn new() -> Self {
        Self {
            add_role: ServerAction::new(),
            remove_role: ServerAction::new(),
            reset: ServerAction::new(),
            end: ServerAction::new(),
        }
    }

    pub fn changes(self) -> usize {
        self.add_role.version().get()
            + self.remove_role.version().get()
            + self.reset.version().get()
            + self.end.version().get()
    }
}

pub fn draw(accounts: Vec<Account>, systems: &[String], forms: Forms) -> AnyView {
    let roles = ["auditor", "responder", "compliance", "admin", "member"];
    let roles = roles.map(|role| view! { <option value=role>{label(role)}</option> });
    let systems = options(systems);
    let date = |name: &'static str, text: &'static str| {
        view! { <label><span>{text}</span><input type="date" name=name max="9999-12-31" /></label> }
    };
    view! {
        <section class="card stack">
            <h2>"Accounts"</h2>
            <table>
                <thead><tr><th scope="col">"Account"</th><th scope="col">"Roles"</th><td></td></tr></thead>
                <tbody>{accounts.into_iter().map(|account| row(account, forms)).collect_view()}</tbody>
            </table>
            <Refusal of=forms.remove_role.value() />
            <Refusal of=forms.end.value() />
            {outcome("This link lets the holder choose a new password, once.", forms.reset.value())}
            <ServerForm action=forms.add_role class="inline">
                <label><span>"Account, new or present"</span><input name="name" required placeholder="ada@example.com" /></label>
                <label><span>"Role"</span><select name="role">{Vec::from(roles)}</select></label>
                <label><span>"In"</span><select name="system"><option value="">"Every system"</option>{systems}</select></label>
                {date("from", "Records from")}
                {date("to", "Records up to")}
                {date("until", "Role ends")}
                <button>"Give the role"</button>
            </ServerForm>
            <p class="muted">{format!("Dates are optional. Each means the start of that day in {}.", Visit::zone())}</p>
            {outcome("This link lets the new holder choose a password, once.", forms.add_role.value())}
        </section>
    }
    .into_any()
}

fn row(account: Account, forms: Forms) -> AnyView {
    let is_other = Visit::current().account.as_ref() != Some(&account.name);
    let role = |held: HeldRole| {
        let (name, words) = (account.name.clone(), held.in_words());
        view! {
            <ServerForm action=forms.remove_role class="item">
                <span>{words}</span>
                <input type="hidden" name="name" value=name />
                <input type="hidden" name="role" value=held.role />
                <input type="hidden" name="system" value=held.system />
                {is_other.then(|| view! { <button class="link">"Remove"</button> })}
            </ServerForm>
        }
    };
    let (name, question) =
        (account.name.clone(), format!("End the password, sessions and tokens of {}?", account.name));
    let reset = view! {
        <ServerForm action=forms.reset>
            <input type="hidden" name="name" value=name />
            <button class="link" on:click=ask_first(question)>"Invite again"</button>
        </ServerForm>
    };
    let (name, question) =
        (account.name.clone(), format!("End the password, sessions, tokens and directives of {}?", account.name));
    let end = view! {
        <ServerForm action=forms.end>
            <input type="hidden" name="name" value=name />
            <button class="link" on:click=ask_first(question)>"End access"</button>
        </ServerForm>
    };
    let state =
        if account.is_local { (!account.has_password).then_some("No password yet") } else { Some("At a provider") };
    view! {
        <tr>
            <th scope="row">{account.name.clone()}" "{state.map(|state| view! { <span class="badge">{state}</span> })}</th>
            <td>{account.roles.iter().cloned().map(role).collect_view()}</td>
            <td class="end">{(is_other && account.is_local).then_some(reset)}{is_other.then_some(end)}</td>
        </tr>
    }
    .into_any()
}
