//! The reader's own roles, preferences, e-mails, password and API tokens.

use leptos::prelude::*;
use whosent_analysis::Topic;

use crate::{
    Visit,
    api::account::{
        Account, AddToken, ChangePassword, ChooseMail, MailChoice, RevokeToken, SetPreferences, TestMail, Token,
        load_account,
    },
    api::second_factor::ManageSecondFactors,
    components::{Call, Notice, PageHeading, ServerForm, Time, filled_field, leave, loaded, tick, topic_ticks},
    words::sentence,
};

#[component]
pub fn AccountPage() -> impl IntoView {
    let draw = move |account: Account| {
        let roles = account.roles.iter().map(|role| view! { <li>{role.in_words()}</li> });
        view! {
            <PageHeading title="Your account" />
            <div class="columns">
                <section class="card stack">
                    <h2>{Visit::current().account}</h2>
                    {account.roles.is_empty().then(|| view! { <p class="muted">"You have no role at present."</p> })}
                    <ul class="plain">{roles.collect_view()}</ul>
                </section>
                {preferences(account.zones)}
                {account.is_local.then(password)}
                {account.is_local.then(second_factors)}
            </div>
            {account.mail.map(mail)}
            {tokens(account.tokens)}
        }
        .into_any()
    };
    loaded(|| (), |()| load_account(), draw)
}

fn preferences(zones: Vec<String>) -> AnyView {
    let Visit { zone, theme, .. } = Visit::current();
    let zones =
        zones.into_iter().map(|name| view! { <option selected=name == zone>{name.clone()}</option> }).collect_view();
    let themes = [("", "As the device"), ("light", "Light"), ("dark", "Dark")]
        .map(|(value, text)| view! { <option value=value selected=value == theme>{text}</option> });
    view! {
        <ServerForm call={leave::<SetPreferences>()} class="card stack">
            <h2>"In this browser"</h2>
            <label><span>"Time zone"</span><select name="zone">{zones}</select></label>
            <label><span>"Theme"</span><select name="theme">{Vec::from(themes)}</select></label>
            <div><button>"Save"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn mail(MailChoice { has_server, address, topics, trouble }: MailChoice) -> AnyView {
    let save = Call::telling(|_: ChooseMail, ()| Some(Notice::text("Your choice of e-mails is saved.")));
    let test = Call::telling(|_: TestMail, ()| {
        Some(Notice::text("A test is on its way. If it fails, this page says why when you load it again."))
    });
    let warning = match (has_server, &address) {
        (false, _) => Some("Nothing is sent until an admin sets a mail server.".into()),
        (true, None) => Some("Nothing is sent to you until you give an address.".into()),
        (true, Some(_)) => trouble.as_deref().map(sentence),
    };
    let can_test = has_server && address.is_some();
    view! {
        <section class="card stack" aria-label="E-mail">
            <div class="card-heading"><h2>"E-mail"</h2>{can_test.then(|| view! { <ServerForm call=test><button>"Send me a test"</button></ServerForm> })}</div>
            <p class="muted">"You are told only of what your roles let you act on. An e-mail has a link and no content."</p>
            {warning.map(|text: String| view! { <p class="notice warn">{text}</p> })}
            <ServerForm call=save class="stack">
                <div class="fields">{filled_field("address", "Your address", "", address)}</div>
                {topic_ticks("Tell me of", Topic::FOR_PEOPLE, &topics)}
                <div><button>"Keep this choice"</button></div>
            </ServerForm>
        </section>
    }
    .into_any()
}

fn password() -> AnyView {
    let name = Visit::current().account;
    let change = Call::telling(|_: ChangePassword, ()| {
        Some(Notice::text("Your password is changed. Your other sessions have ended."))
    });
    view! {
        <ServerForm call=change class="card stack">
            <h2>"Password"</h2>
            <input hidden readonly autocomplete="username" value=name />
            <label><span>"Present password"</span><input name="old" type="password" required autocomplete="current-password" /></label>
            <label><span>"New password"</span><input name="new" type="password" required autocomplete="new-password" /></label>

            <div><button>"Change the password"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn second_factors() -> AnyView {
    let name = Visit::current().account;
    view! {
        <ServerForm call={leave::<ManageSecondFactors>()} class="card stack">
            <h2>"Second factors"</h2>
            <p class="muted">"With a passkey or an authenticator app, a stolen password is not enough to sign in as you."</p>
            <input hidden readonly autocomplete="username" value=name />
            <label><span>"Confirm with your password"</span><input name="password" type="password" required autocomplete="current-password" /></label>
            <div><button>"See or change them"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn tokens(tokens: Vec<Token>) -> AnyView {
    let row = move |Token { id, writes, created, expires }| {
        let field = id.clone();
        let question = format!("Revoke the token {id}? A script that uses it is refused from now on.");
        let revoke =
            Call::telling(|RevokeToken { id }, ()| Some(Notice::text(format!("The token {id} is revoked.")).about(id)));
        view! {
            <tr>
                <td><code>{id}</code></td>
                <td>{if writes { "Reads and writes" } else { "Only reads" }}</td>
                <td>"Made "<Time time=created /></td>
                <td>"Ends "<Time time=expires /></td>
                <td class="end">
                    <ServerForm call=revoke question=question><input type="hidden" name="id" value=field /><button class="link">"Revoke"</button></ServerForm>
                </td>
            </tr>
        }
    };
    let add = Call::telling(|_: AddToken, (id, token): (String, String)| {
        Some(Notice::secret(id.clone(), format!("This is your new token, {id}."), token))
    });
    view! {
        <section class="card stack">
            <h2>"API tokens"</h2>
            <p class="muted">"A token lets a script read and export with your roles."</p>
            <ServerForm call=add>
                {tick("writes", "Let it also make every change that your roles allow", false)}
                <button>"Make a token"</button>
            </ServerForm>
            {(!tokens.is_empty()).then(|| view! { <table><tbody>{tokens.into_iter().map(row).collect_view()}</tbody></table> })}
        </section>
    }
    .into_any()
}
