//! A form that calls a server function. Before the page is live, it is posted as plain HTML.

use leptos::{ev::SubmitEvent, form::FromFormData, html::Form, prelude::*, server_fn::ServerFn};
use serde::de::DeserializeOwned;

use crate::Problem;

/// The form is not sent again while an answer is awaited.
#[component]
pub fn ServerForm<Function>(
    action: ServerAction<Function>,
    #[prop(optional)] class: &'static str,
    /// Whether its fields are emptied after a success.
    #[prop(optional)]
    resets: bool,
    children: Children,
) -> impl IntoView
where
    Function:
        ServerFn<Error = Problem, Output: Send + Sync + 'static> + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let send = move |event: &SubmitEvent| match Function::from_event(event) {
        Ok(_) if action.pending().get_untracked() => {}
        Ok(fields) => drop(action.dispatch(fields)),
        Err(error) => action.value().set(Some(Err(Problem::new(400, error.to_string())))),
    };
    let has_succeeded = move || action.value().with(|answer| matches!(answer, Some(Ok(_))));
    form((Function::url(), class), Box::new(send), resets.then(|| Box::new(has_succeeded) as _), children)
}

/// Changes with each success and with no refusal. A page that loads anew by it keeps what was typed in a refused form.
pub fn successes<Function>(action: ServerAction<Function>) -> Memo<usize>
where
    Function: ServerFn<Error = Problem, Output: Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    Memo::new(move |before: Option<&usize>| match action.value().with(|answer| matches!(answer, Some(Ok(_)))) {
        true => action.version().get(),
        false => before.copied().unwrap_or(0),
    })
}

/// Apart from the function's type, so that the WASM holds it once.
fn form(
    (url, class): (&'static str, &'static str),
    send: Box<dyn Fn(&SubmitEvent)>,
    has_succeeded: Option<Box<dyn Fn() -> bool>>,
    children: Children,
) -> AnyView {
    let sent = StoredValue::new(false);
    let element = NodeRef::<Form>::new();
    if let Some(has_succeeded) = has_succeeded {
        // Several forms can share an action, and only the one that was sent is emptied.
        Effect::new(move || {
            if has_succeeded()
                && sent.get_value()
                && let Some(form) = element.get_untracked()
            {
                form.reset();
            }
            sent.set_value(false);
        });
    }
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        sent.set_value(true);
        send(&event);
    };
    view! { <form method="post" action=url class=class node_ref=element on:submit=submit>{children()}</form> }
        .into_any()
}
