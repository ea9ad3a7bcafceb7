//! What a page says when a form is refused, when it shows a secret, and when a role hides something.

use leptos::prelude::*;
use whosent_evidence::Period;

use super::{Icon, Shape};
use crate::{Problem, time::period_in_words, words::sentence};

/// Why a form was refused, if it was.
#[component]
pub fn FormError<T: Send + Sync + 'static>(of: MappedSignal<Option<Result<T, Problem>>>) -> impl IntoView {
    move || {
        let detail = of.with(|answer| Some(sentence(&answer.as_ref()?.as_ref().err()?.detail)));
        detail.map(|detail| view! { <p class="notice bad" role="alert"><Icon shape=Shape::Alert />{detail}</p> })
    }
}

/// The secret that a form has just made.
#[component]
pub fn ShownOnce(what: &'static str, of: MappedSignal<Option<Result<Option<String>, Problem>>>) -> impl IntoView {
    let secret = move || {
        of.get().and_then(Result::ok).flatten().map(|secret| {
            view! {
                <div class="secret" role="status">
                    <p>{what}" Copy it now: it is not shown again."</p>
                    <code>{secret}</code>
                </div>
            }
        })
    };
    view! { <FormError of=of /> {secret} }
}

/// Says so if the reader's roles cover only some periods.
#[component]
pub fn RoleLimit(periods: Vec<Period>) -> impl IntoView {
    (periods != [Period::ALL]).then(|| {
        let covered = periods.into_iter().map(period_in_words).collect::<Vec<_>>().join(" and ");
        view! {
            <p class="notice">
                <Icon shape=Shape::Lock />
                {format!("Your role covers records {covered}. Lists, figures, CSV and PDF hold only those.")}
            </p>
        }
    })
}
