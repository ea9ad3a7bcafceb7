//! Loads a page's data, and says so while it waits or is refused.
//!
//! Leptos's resource and transition are some 20 kB of WASM for each type that they hold, so they hold one: [`Payload`].

use std::{any::Any, fmt::Debug, pin::Pin, sync::Arc};

use leptos::{either::Either, prelude::*};
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

use super::form::{Changes, Drafts, refusal};
use crate::{Problem, links, words::sentence};

type Fetching = Pin<Box<dyn Future<Output = Result<Payload, Problem>> + Send>>;

#[derive(Clone)]
struct Request {
    /// What is asked for. It is loaded again when this changes.
    key: String,
    send: Arc<dyn Fn() -> Fetching + Send + Sync>,
}

/// The server has both. A browser has the text for the page that it was sent, and the value for any later one.
#[derive(Clone, Serialize, Deserialize)]
struct Payload {
    #[serde(skip)]
    value: Option<Arc<dyn Any + Send + Sync>>,
    text: Box<RawValue>,
}

/// Draws what `load` returns, and again whenever `input` changes or a form has changed something. The old view stays
/// until the new one is ready.
pub fn loaded<Input, Data, Loading>(
    input: impl Fn() -> Input + Send + Sync + 'static,
    load: impl Fn(Input) -> Loading + Copy + Send + Sync + 'static,
    draw: impl Fn(Data) -> AnyView + Send + Sync + 'static,
) -> AnyView
where
    Input: Debug + Clone + Send + Sync + 'static,
    Data: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
    Loading: Future<Output = Result<Data, Problem>> + Send + 'static,
{
    let changes = Changes::current();
    let request = move || {
        let input = input();
        let key = format!("{input:?} {}", changes.count());
        let send = move || -> Fetching {
            let loading = load(input.clone());
            Box::pin(async move { loading.await.map(Payload::of) })
        };
        Request { key, send: Arc::new(send) }
    };
    transition(Box::new(request), Arc::new(move |payload: Payload| payload.open().map(&draw)))
}

fn transition(
    request: Box<dyn Fn() -> Request + Send + Sync>,
    draw: Arc<dyn Fn(Payload) -> Result<AnyView, Problem> + Send + Sync>,
) -> AnyView {
    let resource = Resource::new(request, |request| (request.send)());
    let path = use_location().pathname;
    let last_drawn = StoredValue::new(None::<(String, Payload)>);
    let drawings = StoredValue::new(0_usize);
    let redraw = move |answer: Result<Payload, Problem>| {
        let earlier =
            last_drawn.get_value().filter(|(drawn_at, _)| *drawn_at == path.get()).map(|(_, payload)| payload);
        // A mistake in a filter, or a server that is away, must not take the page and its forms.
        let (answer, problem) = match (answer, earlier) {
            (Err(problem), Some(earlier)) if matches!(problem.status, 400 | 429 | 503) => (Ok(earlier), Some(problem)),
            (answer, _) => (answer, None),
        };
        last_drawn.set_value(answer.clone().ok().map(|payload| (path.get(), payload)));
        drawings.update_value(|count| *count += 1);
        if !cfg!(feature = "ssr") && drawings.get_value() > 1 {
            let drafts = Drafts::of_page(problem.is_some());
            Effect::new(move || untrack(|| drafts.restore()));
        }
        let page = (problem.map(unchanged), answer.and_then(&*draw).unwrap_or_else(refused_page)).into_any();
        // Leptos would reuse the elements by their place, and leave what was typed or chosen in another thing's form.
        if drawings.get_value().is_multiple_of(2) { Either::Left(page) } else { Either::Right(page) }
    };
    let drawn = move || resource.get().map(|answer| untrack(|| redraw(answer)));
    view! { <Transition fallback=|| view! { <p class="loading" role="status">"Loading…"</p> }>{drawn}</Transition> }
        .into_any()
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Payload {
    fn of<Data: Serialize + Send + Sync + 'static>(data: Data) -> Self {
        let text = if cfg!(feature = "ssr") { to_raw_value(&data).ok() } else { None };
        Self { value: Some(Arc::new(data)), text: text.unwrap_or_default() }
    }

    fn open<Data: DeserializeOwned + Clone + Send + Sync + 'static>(self) -> Result<Data, Problem> {
        let held = self.value.and_then(|value| value.downcast().ok()).map(Arc::unwrap_or_clone);
        let data = held.or_else(|| serde_json::from_slice(self.text.get().as_bytes()).ok());
        data.ok_or_else(|| Problem::new(500, "the page's data cannot be read"))
    }
}

fn unchanged(problem: Problem) -> AnyView {
    refusal(&Problem::new(
        problem.status,
        format!("{} The page still shows what it did before", sentence(&problem.detail)),
    ))
}

fn refused_page(problem: Problem) -> AnyView {
    let location = use_location();
    let path = location.pathname.get();
    let query = location.search.get();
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
