//! The register of data subject requests.

mod request;

use leptos::prelude::*;
pub use request::RequestPage;

use crate::{
    Visit,
    api::requests::{RegisterRequest, RequestRow, RequestState, load_requests},
    components::{PageHeading, ServerForm, choice_field, date_field, field, leave, loaded, required_field},
    words::label,
};

const KINDS: [(&str, &str); 4] = [
    ("access", "Access (Article 15)"),
    ("correction", "Correction (Article 16)"),
    ("erasure", "Erasure (Article 17)"),
    ("restriction", "Restriction (Article 18)"),
];

impl RequestState {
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

#[component]
pub fn RequestsPage() -> impl IntoView {
    let draw = move |mut all: Vec<RequestRow>| {
        all.sort_by_key(|one| (one.state.is_closed(), (!one.state.is_closed()).then(|| one.due.clone())));
        let readable =
            Visit::current().logs.into_iter().filter(|(name, _)| !name.starts_with('_') && !name.contains('~'));
        let systems = [(String::new(), "Every system that you govern".into())].into_iter().chain(readable);
        let fields = vec![
            choice_field("kind", "They ask for", KINDS.map(|(value, text)| (value.into(), text.into())).into(), ""),
            required_field("subject", "Their id or e-mail address", "customer-77"),
            field("issuer", "Issuer, if the id is shared", ""),
            match Visit::current().has_more_logs {
                true => field("system", "In one system only", "Every system that you govern"),
                false => choice_field("system", "In", systems.collect(), ""),
            },
            date_field("received", "Received on"),
        ];
        view! {
            <PageHeading title="Data subject requests" />
            {list(all)}
            <ServerForm call={leave::<RegisterRequest>()} class="card stack">
                <h2>"Enter a request"</h2>
                <p class="muted">"You have one month from the day that it arrived. The register is encrypted, and the log's records of it do not say who asked."</p>
                <div class="fields">{fields}</div>
                <div><button class="primary">"Enter the request"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(|| (), |()| load_requests(), draw)
}

fn list(all: Vec<RequestRow>) -> AnyView {
    if all.is_empty() {
        return view! { <section class="card empty"><h2>"No request has been entered"</h2></section> }.into_any();
    }
    let headings = ["Request", "Person", "Received", "Answer by", "Owner", "State"]
        .map(|text| view! { <th scope="col">{text}</th> });
    let row = |one: RequestRow| {
        view! {
            <tr>
                <td><a href=format!("/requests/{}", one.number)>{format!("{} #{}", label(&one.kind.to_string()), one.number)}</a></td>
                <td data-label="Person">{one.person.unwrap_or_else(|| "Erased".into())}</td>
                <td data-label="Received" class="date">{one.received}</td>
                <td data-label="Answer by" class="date">{one.due}</td>
                <td data-label="Owner">{one.owner}</td>
                <td>{one.state.badge()}</td>
            </tr>
        }
    };
    view! {
        <section class="card flush"><div class="scroll"><table class="cards-on-phone">
            <thead><tr>{Vec::from(headings)}</tr></thead>
            <tbody>{all.into_iter().map(row).collect_view()}</tbody>
        </table></div></section>
    }
    .into_any()
}
