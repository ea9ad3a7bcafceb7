//! What the organisation declares about a system, and the provisions that follow.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_document::Block;
use whosent_evidence::{Circumstance, Operator, Timestamp};

use super::tabs;
use crate::{
    api::report::register::{DeclarationDefaults, Declare, Register, load_register},
    components::{PageHeading, ServerForm, Time, blocks, call, choice_field, hidden, loaded, tick},
    links::Place,
    pages::path_piece,
    words::label,
};

#[component]
pub fn RegisterPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |register: Register| {
        let place = Place::of(&system());
        let newest = register.entries.first().map_or(0, |(index, ..)| *index);
        let none = register.entries.is_empty().then(|| view! { <p class="muted">"Nothing has been declared. Someone with the compliance role does that here."</p> });
        let item = |(index, time, pairs): (u64, Timestamp, Block)| {
            view! {
                <li><div class="step-heading"><a href=place.record(index)>{format!("Record #{index}")}</a><Time time=time /></div>{blocks(&place, vec![pairs])}</li>
            }
        };
        let items: Vec<_> = register.entries.into_iter().map(item).collect();
        let provisions = (!register.provisions.is_empty()).then(|| view! {
            <section class="card stack document" aria-label="Provisions"><h2>"What follows from the declaration"</h2>{blocks(&place, register.provisions)}</section>
        });
        view! {
            <PageHeading title="Declaration" place=place.clone() />
            {tabs(&place, "report/register")}
            {provisions}
            {register.form.map(|filled| form(&place, filled, newest))}
            <section class="card stack" aria-label="Declarations">
                <h2>"What the organisation has declared, the newest first"</h2>
                {none}
                <ul class="cases">{items}</ul>
            </section>
        }
        .into_any()
    };
    loaded(system, load_register, draw)
}

fn form(
    place: &Place,
    DeclarationDefaults { declaration: declared, description, points, circumstances }: DeclarationDefaults,
    newest: u64,
) -> AnyView {
    let text = |name: &str, text: &'static str, value: Option<String>, is_required: bool| {
        view! { <label class:wide=is_required><span>{text}</span><input name=format!("typed[description][{name}]") value=value required=is_required maxlength="900" /></label> }.into_any()
    };
    let day = |name: &'static str, text: &'static str, value: Option<Timestamp>| {
        let value = value.map(|day| day.utc().date_naive().to_string());
        view! { <label><span>{text}</span><input type="date" name=name value=value max="9999-12-31" /></label> }
            .into_any()
    };
    let roles = Operator::VARIANTS.iter().map(|role| (role.to_string(), label(&role.to_string()))).collect();
    let risks = vec![("other".into(), "Not high-risk".into()), ("high".into(), "High-risk".into())];
    let points = [(String::new(), "None".into())].into_iter().chain(points).collect();
    let hours = declared.hours.as_ref().map(ToString::to_string);
    let fields = vec![
        hidden("system", &place.system), hidden("version", newest),
        text("purpose", "Intended purpose", description.purpose, true),
        text("entity", "Your legal entity", description.entity, false),
        choice_field("typed[role]", "Your role", roles, &declared.operator.to_string()),
        text("provider", "The system's provider", description.provider, false),
        text("version", "The system's version", description.version, false),
        choice_field("typed[risk]", "Risk class", risks, if declared.high_risk { "high" } else { "other" }),
        choice_field("typed[annex]", "Annex point", points, declared.annex.as_deref().unwrap_or_default()),
        day("typed[placed]", "Placed on the market, if it has been", declared.placed),
        day("typed[changed]", "Significant change in its design, if any", declared.changed),
        text("overseer", "Who oversees it", description.overseer, true),
        view! { <label class="wide"><span>"Expected hours, if it is not always in use"</span><input name="typed[hours]" value=hours placeholder="Mon-Fri 08:00-18:00 Europe/Berlin" /></label> }.into_any(),
    ];
    let circumstance = |(one, meaning): (Circumstance, String)| {
        view! { <label class="tick"><input type="checkbox" name=format!("typed[circumstances][{one}]") checked=declared.has(one) />{meaning}</label> }
    };
    let circumstances: Vec<_> = circumstances.into_iter().map(circumstance).collect();
    let waived = tick(
        "typed[waived]",
        "Union or national law sets the two verifiers of Article 14(5) aside",
        declared.two_verifiers_waived,
    );
    view! {
        <ServerForm call={call::<Declare>()} class="card stack">
            <h2>"Declare the system"</h2>
            <div class="fields">{fields}</div>
            {circumstances}
            {waived}
            <p class="muted">"A high-risk system keeps the arguments and results of its calls for six months, encrypted and behind a grant. To keep less, change its policy and give a reason."</p>
            <div><button class="primary">"Put it on record"</button></div>
        </ServerForm>
    }
    .into_any()
}
