//! What the operator declares about a system, and the provisions that follow.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use whosent_evidence::{
    Timestamp,
    law::{ANNEX_POINTS, Declaration, Operator, Provision, dates, day_in_words, older_systems},
};

use super::tabs;
use crate::{
    Problem,
    components::{PageHeading, Refusal, ServerForm, Time, choice_field, hidden, loaded, tick},
    links::Place,
    pages::path_piece,
    words::label,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Register {
    /// Newest first.
    entries: Vec<Entry>,
    may_declare: bool,
    now: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    index: u64,
    time: Timestamp,
    declaration: Declaration,
    purpose: Option<String>,
    overseer: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    purpose: String,
    overseer: String,
    role: String,
    risk: String,
    annex: Option<String>,
    placed: Option<String>,
    waived: Option<String>,
}

#[server(endpoint = "register")]
async fn load_register(system: String) -> Result<Register, Problem> {
    use whosent_evidence::figures::Declared;
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let entry = |Declared { index, time, declaration, purpose, overseer }| Entry {
            index,
            time,
            declaration,
            purpose,
            overseer,
        };
        Ok(Register {
            entries: ledger.declarations(&by, &system).await?.into_iter().map(entry).collect(),
            may_declare: by.governs(&system),
            now: ledger.now(),
        })
    })
    .await
}

#[server(endpoint = "declare")]
async fn declare(system: String, typed: Typed) -> Result<(), Problem> {
    use crate::server::filled;
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let declaration = Declaration {
            operator: typed.role.parse().map_err(|_| Problem::new(400, "choose provider, deployer or both"))?,
            high_risk: typed.risk == "high",
            annex: filled(typed.annex),
            placed: filled(typed.placed).map(|day| whosent_ledger::parse_time(&day, chrono_tz::UTC)).transpose()?,
            two_verifiers_waived: typed.waived.is_some(),
        };
        Ok(request.ledger().declare(&by, &system, declaration, &typed.purpose, &typed.overseer).await?)
    })
    .await
}

#[component]
pub fn RegisterPage() -> impl IntoView {
    let (system, declare) = (path_piece("system"), ServerAction::<Declare>::new());
    let draw = move |Register { entries, may_declare, now }| {
        let (place, newest) = (Place::of(&system()), entries.first());
        let none = newest.is_none().then(|| view! { <p class="muted">"Nothing has been declared. Someone with the compliance role does that here."</p> });
        view! {
            <PageHeading title="Declaration" place=place.clone() />
            {tabs(&place, "report/register")}
            <section class="card stack" aria-label="Declarations">
                <h2>"What the operator declares, the newest first"</h2>
                {none}
                <ul class="cases">{entries.iter().map(|entry| item(&place, entry)).collect_view()}</ul>
            </section>
            {may_declare.then(|| form(&place, newest, declare))}
            {newest.map(|entry| provisions(&entry.declaration, now))}
        }
        .into_any()
    };
    // A refused form keeps what was typed.
    let accepted = Memo::new(move |before: Option<&usize>| {
        if matches!(declare.value().get(), Some(Ok(()))) {
            declare.version().get()
        } else {
            before.copied().unwrap_or(0)
        }
    });
    loaded(move || (system(), accepted.get()), |(system, _)| load_register(system), draw)
}

fn item(place: &Place, Entry { index, time, declaration, purpose, overseer }: &Entry) -> AnyView {
    let text = |text: &Option<String>| text.clone().unwrap_or("Erased".into());
    let placed = declaration.placed.map_or("Not yet".into(), |day| day_in_words(day.utc().date_naive()));
    view! {
        <li>
            <div class="step-heading"><a href=place.record(*index)>{format!("Record #{index}")}</a><Time time={*time} /></div>
            <dl class="facts">
                <dt>"Purpose"</dt><dd>{text(purpose)}</dd>
                <dt>"Role"</dt><dd>{declaration.role_in_words()}</dd>
                <dt>"Risk class"</dt><dd>{declaration.class_in_words()}</dd>
                <dt>"On the market"</dt><dd>{placed}</dd>
                <dt>"Overseen by"</dt><dd>{text(overseer)}</dd>
            </dl>
        </li>
    }
    .into_any()
}

fn provisions(declaration: &Declaration, now: Timestamp) -> AnyView {
    let row = |provision: &Provision| {
        let ((number, requirement), (answer, reason)) =
            (provision.text(), provision.binding(Some(declaration)).in_words(now.utc().date_naive()));
        view! { <tr><th scope="row"><span class="clip">{number}</span></th><td>{requirement}</td><td><strong>{answer}</strong><div class="muted">{reason}</div></td></tr> }
    };
    view! {
        <section class="card stack" aria-label="Provisions">
            <h2>"What follows from that"</h2>
            <p class="muted">{format!("A paraphrase of the EU AI Act as of {}, and not legal advice.", day_in_words(dates::STATED_AS_OF))}</p>
            <table><tbody>{Provision::VARIANTS.iter().map(row).collect_view()}</tbody></table>
            {declaration.high_risk.then(|| view! { <p class="muted">{older_systems()}</p> })}
        </section>
    }
    .into_any()
}

fn form(place: &Place, newest: Option<&Entry>, declare: ServerAction<Declare>) -> AnyView {
    let declared = newest.map(|entry| &entry.declaration);
    let text = |name: &'static str, text: &'static str, value: Option<String>| {
        view! { <label class="wide"><span>{text}</span><input name=name value=value required maxlength="900" /></label> }.into_any()
    };
    let roles = Operator::VARIANTS.iter().map(|role| (role.to_string(), label(&role.to_string()))).collect();
    let risks = vec![("other".into(), "Not high-risk".into()), ("high".into(), "High-risk".into())];
    let points = [(String::new(), "None".into())]
        .into_iter()
        .chain(ANNEX_POINTS.map(|(point, what)| (point.into(), format!("{point}: {what}"))));
    let placed = declared.and_then(|declared| declared.placed).map(|day| day.utc().date_naive().to_string());
    let fields = vec![
        hidden("system", &place.system),
        text("typed[purpose]", "Intended purpose", newest.and_then(|entry| entry.purpose.clone())),
        choice_field("typed[role]", "Your role", roles, &declared.map(|declared| declared.operator.to_string()).unwrap_or_default()),
        choice_field("typed[risk]", "Risk class", risks, if declared.is_some_and(|declared| declared.high_risk) { "high" } else { "other" }),
        choice_field("typed[annex]", "Annex point", points.collect(), declared.and_then(|declared| declared.annex.as_deref()).unwrap_or_default()),
        view! { <label><span>"Placed on the market, if it has been"</span><input type="date" name="typed[placed]" value=placed max="9999-12-31" /></label> }.into_any(),
        text("typed[overseer]", "Who oversees it", newest.and_then(|entry| entry.overseer.clone())),
    ];
    let waived = tick(
        "typed[waived]",
        "Union or national law sets the two verifiers of Article 14(5) aside",
        declared.is_some_and(|declared| declared.two_verifiers_waived),
    );
    view! {
        <ServerForm action=declare class="card stack">
            <h2>"Declare the system"</h2>
            <div class="fields">{fields}</div>
            {waived}
            <Refusal of=declare.value() />
            <div><button class="primary">"Put it on record"</button></div>
        </ServerForm>
    }
    .into_any()
}
