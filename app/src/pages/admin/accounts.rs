//! Accounts and their roles.

use leptos::prelude::*;

use super::options;
use crate::{
    Visit,
    api::{
        admin::accounts::{Account, AddRole, DeleteAccount, EndAccess, RemoveRole, ResetAccount, SignInState},
        approvals::ProposalOutcome,
    },
    components::{Call, Notice, ServerForm, call, hidden},
    pages::approvals::invitation_of,
    role::HeldRole,
    words::label,
};

pub fn draw(accounts: Vec<Account>, systems: &[String]) -> AnyView {
    let roles = ["auditor", "responder", "compliance", "admin", "member"];
    let roles = roles.map(|role| view! { <option value=role>{label(role)}</option> });
    let systems = options(systems);
    let add = Call::telling(|sent: AddRole, outcome: ProposalOutcome| outcome.notice(sent.name.trim()));
    let date = |name: &'static str, text: &'static str| {
        view! { <label><span>{text}</span><input type="date" name=name min="2000-01-01" max="9999-12-31" /></label> }
    };
    view! {
        <section class="card stack">
            <h2>"Accounts"</h2>
            <table class="cards-on-phone">
                <thead><tr><th scope="col">"Account"</th><th scope="col">"Roles"</th><td></td></tr></thead>
                <tbody>{accounts.into_iter().map(row).collect_view()}</tbody>
            </table>
            <ServerForm call=add class="inline">
                <label><span>"Account, new or present"</span><input name="name" required placeholder="ada@example.com" /></label>
                <label><span>"Role"</span><select name="role">{Vec::from(roles)}</select></label>
                <label><span>"In"</span><select name="system"><option value="">"Every system"</option>{systems}</select></label>
                {date("from", "Records from")}
                {date("to", "Records up to")}
                {date("until", "Role ends")}
                <button>"Give the role"</button>
            </ServerForm>
            <p class="muted">{format!("Dates are optional. Each means the start of that day in {}.", Visit::zone())}</p>
        </section>
    }
    .into_any()
}

fn row(account: Account) -> AnyView {
    let name = &account.name;
    let is_other = Visit::current().account.as_ref() != Some(name);
    let state = match account.state {
        SignInState::Password => None,
        SignInState::Provider => Some(("badge", "At a provider")),
        SignInState::Invited => Some(("badge", "Invited")),
        SignInState::Ended => Some(("badge warn", "Cannot sign in")),
    };
    view! {
        <tr>
            <th scope="row">{name.clone()}" "{state.map(|(class, state)| view! { <span class=class>{state}</span> })}</th>
            <td>{Vec::from_iter(account.roles.iter().map(|held| role(name, held, is_other)))}</td>
            <td class="end">{is_other.then(|| steps(&account))}</td>
        </tr>
    }
    .into_any()
}

fn role(name: &str, held: &HeldRole, is_other: bool) -> AnyView {
    let words = held.in_words();
    let question = format!("Take this role from {name}? {words}.");
    let marks = [(held.has_ended, "badge warn", "Ended"), (held.is_mapped, "badge", "From the provider")];
    let marks = marks.map(|(applies, class, text)| applies.then(|| view! { <span class=class>{text}</span> }));
    let mut fields = held.hidden_fields();
    fields.push(hidden("name", name));
    // The next sign-in would give a mapped role back.
    let button = (is_other && !held.is_mapped).then(|| view! { <button class="link">"Remove"</button> });
    let has_ended = held.has_ended;
    view! {
        <ServerForm call={call::<RemoveRole>()} class="item" question=question>
            <span class:muted=has_ended>{words}</span>{Vec::from(marks)}{fields}{button}
        </ServerForm>
    }
    .into_any()
}

fn steps(Account { name, state, roles }: &Account) -> Vec<AnyView> {
    let step = |call: Call, text: &'static str, question: String| {
        let field = hidden("name", name);
        view! { <ServerForm call=call question=question>{field}<button class="link">{text}</button></ServerForm> }
            .into_any()
    };
    let void = |name: String, text: &str| Some(Notice::text(format!("{text} {name}.")).about(invitation_of(&name)));
    let reset = Call::telling(|ResetAccount { name }, outcome: ProposalOutcome| outcome.notice(&name));
    let end = Call::telling(move |EndAccess { name }, ()| void(name, "You have ended the access of"));
    let delete = Call::telling(move |DeleteAccount { name }, ()| void(name, "You have deleted the account"));
    let is_unused = roles.is_empty() && matches!(state, SignInState::Invited | SignInState::Ended);
    let steps = [
        (*state != SignInState::Provider)
            .then(|| step(reset, "Invite again", format!("End the password, sessions and tokens of {name}?"))),
        (*state != SignInState::Ended).then(|| {
            step(end, "End access", format!("End the password, sessions, tokens and authorisations of {name}?"))
        }),
        is_unused.then(|| step(delete, "Delete", format!("Delete the account {name}?"))),
    ];
    steps.into_iter().flatten().collect()
}
