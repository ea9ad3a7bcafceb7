//! The register of data subject requests.

mod request;

use leptos::prelude::*;
pub use request::RequestPage;
use serde::{Deserialize, Serialize};

use crate::{
    Problem, Visit,
    components::{PageHeading, Refusal, ServerForm, choice_field, date_field, field, follow, loaded},
    words::label,
};

const KINDS: [(&str, &str); 4] = [
    ("access", "Access (Article 15)"),
    ("correction", "Correction (Article 16)"),
    ("erasure", "Erasure (Article 17)"),
    ("restriction", "Restriction (Article 18)"),
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    number: u64,
    kind: String,
    /// `None` once an erasure is closed.
    person: Option<String>,
    owner: String,
    /// These two are days.
    received: String,
    due: String,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum State {
    Open { days_left: i64 },
    Overdue,
    Answered { was_late: bool },
    Refused,
}

#[cfg(feature = "ssr")]
impl Listed {
    fn of(number: u64, request: &whosent_ledger::SubjectRequest, now: whosent_evidence::Timestamp) -> Self {
        let due = request.due();
        let state = match request.closed {
            Some(_) if request.refusal.is_some() => State::Refused,
            Some(closed) => State::Answered { was_late: closed > due },
            None if request.is_overdue(now) => State::Overdue,
            None => State::Open { days_left: (due.utc() - now.utc()).num_days() },
        };
        Self {
            number,
            kind: request.kind.to_string(),
            person: request.person.as_ref().map(ToString::to_string),
            owner: request.owner.clone(),
            received: request.received.utc().date_naive().to_string(),
            due: due.utc().date_naive().to_string(),
            state,
        }
    }
}

impl State {
    fn is_closed(self) -> bool {
        matches!(self, Self::Answered { .. } | Self::Refused)
    }

    fn badge(self) -> AnyView {
        const SOON: i64 = 7;
        let (class, text) = match self {
            Self::Open { days_left: 0 } => ("badge warn", "Due today".into()),
            Self::Open { days_left } => {
                let class = if days_left <= SOON { "badge warn" } else { "badge" };
                (class, format!("{} left", crate::words::counted(days_left.unsigned_abs(), "day")))
            }
            Self::Overdue => ("badge bad", "Overdue".into()),
            Self::Answered { was_late: false } => ("badge good", "Answered".into()),
            Self::Answered { was_late: true } => ("badge warn", "Answered late".into()),
            Self::Refused => ("badge", "Refused".into()),
        };
        view! { <span class=class>{text}</span> }.into_any()
    }
}

#[server(endpoint = "subject-requests")]
async fn load_requests() -> Result<Vec<Listed>, Problem> {
    crate::server::respond(|request| async move {
        let all = request.ledger().subject_requests(&request.viewer().await?).await?;
        Ok(all.iter().map(|(number, one)| Listed::of(*number, one, request.ledger().now())).collect())
    })
    .await
}

#[server(endpoint = "register-request")]
async fn register_request(
    kind: Option<String>,
    subject: Option<String>,
    issuer: Option<String>,
    system: Option<String>,
    received: Option<String>,
) -> Result<String, Problem> {
    use whosent_ledger::{NewRequest, PersonQuery};
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let new = NewRequest {
            kind: kind.unwrap_or_default().parse().map_err(|_| Problem::new(400, "choose what the person asks for"))?,
            person: PersonQuery { subject: subject.unwrap_or_default(), issuer: crate::server::filled(issuer) },
            system: crate::server::filled(system),
            // A date of receipt is a day of the calendar, whatever the reader's zone.
            received: whosent_ledger::parse_time(&received.unwrap_or_default(), chrono_tz::UTC)?,
            owner: None,
        };
        let number = request.ledger().register_request(&by, new).await?;
        Ok(request.continue_at(&format!("/requests/{number}")))
    })
    .await
}

#[component]
pub fn RequestsPage() -> impl IntoView {
    let register = ServerAction::<RegisterRequest>::new();
    follow(register.value());
    let draw = move |mut all: Vec<Listed>| {
        all.sort_by_key(|one| (one.state.is_closed(), (!one.state.is_closed()).then(|| one.due.clone())));
        let readable =
            Visit::current().logs.into_iter().filter(|(name, _)| !name.starts_with('_') && !name.contains('~'));
        let systems = [(String::new(), "Every system that you govern".into())].into_iter().chain(readable);
        let fields = vec![
            choice_field("kind", "They ask for", KINDS.map(|(value, text)| (value.into(), text.into())).into(), ""),
            field("subject", "Their id or e-mail address", "customer-77"),
            field("issuer", "Issuer, if the id is shared", ""),
            choice_field("system", "In", systems.collect(), ""),
            date_field("received", "Received on"),
        ];
        view! {
            <PageHeading title="Data subject requests" />
            {list(all)}
            <ServerForm action=register class="card stack">
                <h2>"Enter a request"</h2>
                <p class="muted">"You have one month from the day that it arrived. The register is encrypted, and the log's records of it do not say who asked."</p>
                <div class="fields">{fields}</div>
                <Refusal of=register.value() />
                <div><button class="primary">"Enter the request"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(|| (), |()| load_requests(), draw)
}

fn list(all: Vec<Listed>) -> AnyView {
    if all.is_empty() {
        return view! { <section class="card empty"><h2>"No request has been entered"</h2></section> }.into_any();
    }
    let headings = ["Request", "Person", "Received", "Answer by", "Owner", "State"]
        .map(|text| view! { <th scope="col">{text}</th> });
    let row = |one: Listed| {
        view! {
            <tr>
                <td><a href=format!("/requests/{}", one.number)>{format!("{} #{}", label(&one.kind), one.number)}</a></td>
                <td>{one.person.unwrap_or_else(|| "Erased".into())}</td>
                <td>{one.received}</td>
                <td>{one.due}</td>
                <td>{one.owner}</td>
                <td>{one.state.badge()}</td>
            </tr>
        }
    };
    view! {
        <section class="card flush"><div class="scroll"><table>
            <thead><tr>{Vec::from(headings)}</tr></thead>
            <tbody>{all.into_iter().map(row).collect_view()}</tbody>
        </table></div></section>
    }
    .into_any()
}
