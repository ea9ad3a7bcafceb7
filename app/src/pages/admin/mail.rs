//! The server through which e-mail is sent.

use leptos::prelude::*;

use super::{heading, setting::list};
use crate::{
    api::admin::mail::{Mail, PutMailServer, load_mail},
    components::{Call, Notice, ServerForm, filled_field, hidden, loaded, secret_field},
};

#[component]
pub fn MailPage() -> impl IntoView {
    loaded(|| (), |()| load_mail(), draw)
}

fn draw(Mail { row, from, user, version }: Mail) -> AnyView {
    let save = Call::telling(|_: PutMailServer, ()| {
        Some(Notice::text("The mail server is saved. You can send yourself a test from your account's page."))
    });
    let title = if row.is_some() { "Change the mail server" } else { "Set the mail server" };
    let fields = vec![
        filled_field("url", "URL", "smtp://mail.example.com:587", row.as_ref().map(|row| row.place.clone())),
        filled_field("from", "Sender's address", "whosent@example.com", from),
        filled_field("user", "User, if it asks for one", "", user.clone()),
        secret_field("password", if user.is_some() { "Password, or nothing to keep it" } else { "Password" }),
    ];
    view! {
        {heading()}
        <section class="card stack"><h2>"Mail server"</h2>{list("mail server", Vec::from_iter(row), None)}</section>
        <ServerForm call=save class="card stack">
            <h2>{title}</h2>
            <p class="muted">"Staff are then told by e-mail of what concerns them, with a link and no content. Each chooses what they get on their account's page. The connection is always encrypted, unless the server is on this machine."</p>
            {version.map(|version| hidden("version", version))}
            <div class="fields">{fields}</div>
            <div><button>"Save the mail server"</button></div>
        </ServerForm>
    }
    .into_any()
}
