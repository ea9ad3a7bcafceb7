//! How long a system keeps each part and what it redacts, and every earlier version of that.

mod editor;

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use whosent_evidence::{PartName, Timestamp};

use super::path_piece;
use crate::{
    Problem,
    components::{PageHeading, Time, loaded},
    links::Place,
    words::{contents, label, sentence},
};

/// A policy as its form holds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    /// By part.
    terms: BTreeMap<String, String>,
    high_risk: Option<String>,
    keeps_arguments: Option<String>,
    secret_patterns: Option<String>,
    secret_fields: Option<String>,
    personal_patterns: Option<String>,
    personal_fields: Option<String>,
    about_arguments: Option<String>,
    about_attributes: Option<String>,
    about_resources: Option<String>,
    /// Empty for the default.
    text_access: Option<String>,
    other_ground: Option<String>,
    other_term: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Policies {
    current: Typed,
    may_edit: bool,
    /// Each version's record, author, time and reason.
    history: Vec<(u64, String, Timestamp, Option<String>)>,
}

#[server(endpoint = "policy")]
async fn load_policies(system: String) -> Result<Policies, Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let versions = request.ledger().policies(&by, &system).await?;
        Ok(Policies {
            current: Typed::of(&versions.first().map(|(_, version)| version.policy.clone()).unwrap_or_default()),
            may_edit: by.governs(&system),
            history: versions
                .into_iter()
                .map(|(index, version)| (index, version.by, version.time, version.reason))
                .collect(),
        })
    })
    .await
}

#[cfg(feature = "ssr")]
impl Typed {
    fn of(policy: &whosent_ledger::Policy) -> Self {
        let (rules, lines) = (&policy.rules, |rules: &[String]| Some(rules.join("\n")));
        Self {
            terms: PartName::VARIANTS.iter().map(|&part| (part.to_string(), policy.term(part).to_string())).collect(),
            high_risk: policy.is_high_risk.then(String::new),
            keeps_arguments: policy.keeps_arguments.then(String::new),
            secret_patterns: lines(&rules.secret_patterns),
            secret_fields: lines(&rules.secret_fields),
            personal_patterns: lines(&rules.personal_patterns),
            personal_fields: lines(&rules.personal_fields),
            about_arguments: lines(&policy.about.arguments),
            about_attributes: lines(&policy.about.attributes),
            about_resources: lines(&policy.about.resources),
            text_access: policy.text_access.map(|access| access.to_string()),
            other_ground: policy.other_duty.as_ref().map(|duty| duty.ground.clone()),
            other_term: policy.other_duty.as_ref().map(|duty| duty.term.to_string()),
        }
    }

    fn read(self) -> Result<whosent_ledger::Policy, Problem> {
        let lines = |field: Option<String>| {
            field
                .iter()
                .flat_map(|text| text.lines())
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(Into::into)
                .collect()
        };
        let mut policy = whosent_ledger::Policy::default();
        (policy.is_high_risk, policy.keeps_arguments) = (self.high_risk.is_some(), self.keeps_arguments.is_some());
        policy.rules = whosent_ledger::Rules {
            secret_patterns: lines(self.secret_patterns),
            secret_fields: lines(self.secret_fields),
            personal_patterns: lines(self.personal_patterns),
            personal_fields: lines(self.personal_fields),
        };
        policy.about = whosent_ledger::AboutRules {
            arguments: lines(self.about_arguments),
            attributes: lines(self.about_attributes),
            resources: lines(self.about_resources),
        };
        let text_access = crate::server::filled(self.text_access).map(|word| word.parse()).transpose();
        policy.text_access = text_access.map_err(|_| Problem::new(400, "choose how free text is read"))?;
        policy.other_duty = match [self.other_ground, self.other_term].map(crate::server::filled) {
            [Some(ground), Some(term)] => Some(whosent_ledger::OtherDuty {
                ground,
                term: term.parse().map_err(|problem| Problem::new(400, problem))?,
            }),
            [None, None] => None,
            _ => return Err(Problem::new(400, "give both the other ground for keeping records and its period")),
        };
        PartName::VARIANTS.iter().try_fold(policy, |policy, &part| {
            let term = self.terms.get(part.as_str()).map_or("", String::as_str).parse();
            Ok(policy.with_term(part, term.map_err(|problem| Problem::new(400, format!("{part}: {problem}")))?))
        })
    }
}

#[component]
pub fn PolicyPage() -> impl IntoView {
    let (system, saves) = (path_piece("system"), RwSignal::new(0));
    let draw = move |Policies { current, may_edit, history }| {
        let place = Place::of(&system());
        view! {
            <PageHeading title="Retention and redaction" place=place.clone() />
            {if may_edit { editor::editor(place.system.clone(), current, saves) } else { shown(&current) }}
            {versions(&place, history)}
        }
        .into_any()
    };
    loaded(move || (system(), saves.get()), |(system, _)| load_policies(system), draw)
}

fn shown(policy: &Typed) -> AnyView {
    let risk = match policy.high_risk {
        Some(_) => {
            "The system is marked as high-risk. Once that duty binds it, an erasure waits until a record is six months old."
        }
        None => "The system is not marked as high-risk.",
    };
    view! {
        <section class="card stack">
            <h2>"How long each part is kept"</h2>
            {terms(policy, |_, term| term.into_any())}
            <p>{risk}</p>
            {policy.other_ground.as_ref().zip(policy.other_term.as_ref()).map(|(ground, term)| view! { <p>{format!("An erasure waits for {term}, under {ground}.")}</p> })}
            {redaction()}
        </section>
    }
    .into_any()
}

fn terms(policy: &Typed, cell: fn(PartName, String) -> AnyView) -> AnyView {
    let row = |&part: &PartName| {
        let readers = match part {
            PartName::Digest | PartName::Detail => "A responder with a grant",
            PartName::Transport => "Its recipient agent",
            _ => "Auditors, responders, compliance",
        };
        let term = cell(part, policy.terms.get(part.as_str()).cloned().unwrap_or_default());
        view! { <tr><th scope="row">{label(part.as_str())}</th><td>{contents(part)}</td><td>{readers}</td><td>{term}</td></tr> }
    };
    let headings =
        ["Part", "Holds", "Read by", "Kept, from its recording"].map(|text| view! { <th scope="col">{text}</th> });
    view! { <div class="scroll"><table class="terms"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{PartName::VARIANTS.iter().map(row).collect_view()}</tbody></table></div> }
        .into_any()
}

fn redaction() -> AnyView {
    let text = "Secrets of known shapes are stored nowhere. Personal data of known shapes, values under telling field names and \
        the names of persons on record are masked in facts and summaries, and kept in the detail. No rule finds every name.";
    view! { <p class="muted">{text}</p> }.into_any()
}

fn versions(place: &Place, history: Vec<(u64, String, Timestamp, Option<String>)>) -> AnyView {
    let none = history.is_empty().then(|| view! { <p class="muted">"The defaults have never been changed."</p> });
    let item = |(index, by, time, reason): (u64, String, Timestamp, Option<String>)| {
        view! {
            <li>
                <div class="step-heading"><a href=place.record(index)>{format!("Policy #{index}")}</a><strong>{by}</strong><Time time=time /></div>
                {reason.map(|reason| view! { <p>{sentence(&reason)}</p> })}
            </li>
        }
    };
    view! {
        <section class="card stack">
            <div class="card-heading"><h2>"Versions"</h2><a href=place.with("kind", "removal").records()>"What has been removed"</a></div>
            {none}
            <ul class="cases">{history.into_iter().map(item).collect_view()}</ul>
        </section>
    }
    .into_any()
}
