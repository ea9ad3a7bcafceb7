//! What a page says while it waits, when it is refused, and when it shows a secret.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use serde::{Serialize, de::DeserializeOwned};
use whosent_evidence::Period;

use super::{Icon, Shape};
use crate::{Problem, links, time::period_in_words, words::sentence};

/// Draws what `load` returns, and again whenever `input` changes. The old view stays until the new one is ready.
pub fn loaded<Input, Data, Loading>(
    input: impl Fn() -> Input + Send + Sync + 'static,
    load: impl Fn(Input) -> Loading + Send + Sync + 'static,
    draw: impl Fn(Data) -> AnyView + Copy + Send + Sync + 'static,
) -> AnyView
where
    Input: PartialEq + Clone + Send + Sync + 'static,
    Data: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    Loading: Future<Output = Result<Data, Problem>> + Send + 'static,
{
    let resource = Resource::new(input, load);
    let drawn = move || resource.get().map(|answer| untrack(|| answer.map_or_else(refused_page, draw)));
    view! { <Transition fallback=|| view! { <p class="loading" role="status">"Loading…"</p> }>{drawn}</Transition> }
        .into_any()
}

fn refused_page(problem: Problem) -> AnyView {
    let location = use_location();
    let (path, query) = (location.pathname.get(), location.search.get());
    let here = if query.is_empty() { path.clone() } else { format!("{path}?{query}") };
    let (title, href, way_on) = match problem.status {
        400 => ("That request cannot be answered", path, "Start again without filters"),
        401 => ("Your session has ended", links::sign_in(&here), "Sign in"),
        403 => ("You do not have access to this", "/".into(), "Go to the first page"),
        422 => ("That request cannot be answered", "/".into(), "Go to the first page"),
        502 => ("The provider does not answer", "/sign-in".into(), "Sign in another way"),
        404 => ("Not found", "/".into(), "Go to the first page"),
        _ => ("Something went wrong", here, "Try again"),
    };
    view! {
        <Title text=title />
        <section class="card empty" role="alert">
            <h1>{title}</h1>
            <p>{(problem.status != 401).then(|| sentence(&problem.detail))}</p>
            <a class="button" rel="external" href=href>{way_on}</a>
        </section>
    }
    .into_any()
}

/// Why a form was refused, if it was.
#[component]
pub fn Refusal<T: Send + Sync + 'static>(of: MappedSignal<Option<Result<T, Problem>>>) -> impl IntoView {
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
    view! { <Refusal of=of /> {secret} }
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
