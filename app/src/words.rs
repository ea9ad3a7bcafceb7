//! Numbers and names in plain words.

use whosent_document::text::capitalised;
pub use whosent_document::{
    numbers::{counted, number, share},
    text::sentence,
};
use whosent_evidence::{Author, PartName, Route};
use whosent_tokens::directive::Breach;

/// A command that posts an event with the ingest key in `$KEY`.
pub fn first_event(address: &str) -> String {
    let event = r#"{"kind":"tool_call","person":{"subject":"ada@example.com"},"agents":["my-agent"],"tool":"search"}"#;
    format!("curl {address}/v1/events -H \"Authorization: Bearer $KEY\" \\\n  -d '{event}'")
}

/// `tool_call` as `Tool call`. What the format calls a directive is an authorisation on screen.
pub fn label(word: &str) -> String {
    capitalised(&if word == "directive" { "authorisation".into() } else { word.replace('_', " ") })
}

pub fn breach(breach: Breach) -> String {
    breach.meaning().replace("directive", "authorisation")
}

/// A record's kind. A text that is not the person's is named by who wrote it.
pub fn kind(word: &str, author: Option<Author>) -> String {
    match author.filter(|_| word == "context") {
        Some(Author::Agent) => "Text from an agent".into(),
        Some(Author::Harness) => "Text from the harness".into(),
        Some(Author::Unknown) => "Text of unknown origin".into(),
        None => label(word),
    }
}

pub fn route(route: Route) -> &'static str {
    match route {
        Route::Hook => "by a hook",
        Route::Transcript => "from a transcript",
        Route::Logs => "from logs",
        Route::Traces => "from traces",
    }
}

pub fn contents(name: PartName) -> &'static str {
    match name {
        PartName::Facts => "Agents, tool, outcome and grades",
        PartName::Person => "Who the person is",
        PartName::About => "Pseudonyms of the people whom it affects",
        PartName::Summary => "The readable text",
        PartName::Proof => "Authorisation and tokens",
        PartName::Digest => "A hash of the arguments or result",
        PartName::Detail => "Fuller text, arguments and results",
        PartName::Transport => "The message's ciphertext",
    }
}
