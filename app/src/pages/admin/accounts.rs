//! Accounts and their roles.

use leptos::prelude::*;

use super::options;
use crate::{
    Visit,
    api::admin::accounts::{Account, AddRole, EndAccess, RemoveRole, ResetAccount},
    components::{FormError, ServerForm, ask_first},
    pages::approvals::outcome,
    role::HeldRole,
    words::label,
};

#[derive(Clone, Copy)]
pub struct Forms {
    add_role: ServerAction<AddRole>,
    remove_role: ServerAction<RemoveRole>,
    reset: ServerAction<ResetAccount>,
    end: ServerAction<EndAccess>,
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
            <FormError of=forms.remove_role.value() />
            <FormError of=forms.end.value() />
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
        let name = account.name.clone();
        let words = held.in_words();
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
    let name = account.name.clone();
    let question = format!("End the password, sessions and tokens of {}?", account.name);
    let reset = view! {
        <ServerForm action=forms.reset>
            <input type="hidden" name="name" value=name />
            <button class="link" on:click=ask_first(question)>"Invite again"</button>
        </ServerForm>
    };
    let name = account.name.clone();
    let question = format!("End the password, sessions, tokens and directives of {}?", account.name);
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
