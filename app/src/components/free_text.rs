//! The button that opens a session's free text, in a system that shows it only on record.

use leptos::prelude::*;
use whosent_evidence::{Absence, PartName, PartState, Record};

use super::{Icon, Refusal, ServerForm, Shape, hidden};
use crate::Problem;

pub enum TextOf {
    Session(String),
    Record(u64),
}

#[server(endpoint = "open-text")]
pub async fn open_text(system: String, session: Option<String>, index: Option<u64>) -> Result<(), Problem> {
    use whosent_ledger::TextOf;
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let what = session.map(TextOf::Session).or(index.map(TextOf::Record));
        let what = what.ok_or_else(|| Problem::new(400, "name a session or a record"))?;
        Ok(request.ledger().open_text(&by, &system, what).await?)
    })
    .await
}

pub fn is_unopened(record: &Record) -> bool {
    record.part(PartName::Summary) == Some(PartState::Absent(Absence::Unopened))
}

pub fn text_opener(system: &str, of: TextOf, open: ServerAction<OpenText>) -> AnyView {
    let target = match of {
        TextOf::Session(id) => hidden("session", id),
        TextOf::Record(index) => hidden("index", index),
    };
    let fields = vec![hidden("system", system), target];
    view! {
        <ServerForm action=open class="notice opener">
            {fields}
            <Icon shape=Shape::Lock />
            <span>"Free text can hold personal data that no rule masks, so it is closed. Opening it for an hour is recorded, and the people concerned can see that it happened."</span>
            <button disabled=open.pending()>"Open the text"</button>
        </ServerForm>
        <Refusal of=open.value() />
    }
    .into_any()
}
