//! Which server function a form calls, and what follows its success.

use std::{pin::Pin, sync::Arc};

use leptos::{ev::SubmitEvent, form::FromFormData, prelude::*, server_fn::ServerFn};
use serde::de::DeserializeOwned;

use super::Notice;
use crate::Problem;

pub(super) type Sending = Pin<Box<dyn Future<Output = Result<Option<Notice>, Problem>>>>;

/// It holds no type of a server function, so that the WASM has the code of a form once.
#[derive(Clone)]
pub struct Call {
    pub(super) url: &'static str,
    pub(super) after: After,
    pub(super) send: Arc<dyn Fn(&SubmitEvent) -> Sending + Send + Sync>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum After {
    /// The form is emptied, and the page loads its data again.
    Reload,
    /// Nothing has changed, so the form keeps its text.
    Stay,
    /// Another page is loading.
    Leave,
}

/// Counts the changes that this tab has made. Every page loads its data again after one.
#[derive(Clone, Copy, Default)]
pub struct Changes(RwSignal<usize>);

pub trait FormFunction: ServerFn<Error = Problem> + DeserializeOwned + Clone + 'static {}

impl<Function: ServerFn<Error = Problem> + DeserializeOwned + Clone + 'static> FormFunction for Function {}

/// For a form whose effect the page itself shows.
pub fn call<Function: FormFunction>() -> Call {
    Call::telling(|_: Function, _| None)
}

/// Loads the page that the answer names. It is a fresh load, since the [`Visit`](crate::Visit) may have changed.
pub fn leave<Function: FormFunction<Output = String>>() -> Call {
    let follow = |_: Function, next: String| {
        let _ = window().location().set_href(&next);
        None
    };
    Call { after: After::Leave, ..Call::telling(follow) }
}

impl Call {
    /// `tell` is given what was sent and what came back.
    pub fn telling<Function: FormFunction>(
        tell: impl Fn(Function, Function::Output) -> Option<Notice> + Clone + Send + Sync + 'static,
    ) -> Self {
        let send = move |event: &SubmitEvent| -> Sending {
            let fields = Function::from_event(event).map_err(|error| Problem::unreadable_form(&error.to_string()));
            let tell = tell.clone();
            Box::pin(async move {
                let fields = fields?;
                fields.clone().run_on_client().await.map(|answer| tell(fields, answer))
            })
        };
        Self { url: Function::url(), after: After::Reload, send: Arc::new(send) }
    }

    /// For a form that only asks. `take` is given the answer.
    pub fn asking<Function: FormFunction>(take: impl Fn(Function::Output) + Clone + Send + Sync + 'static) -> Self {
        let tell = move |_: Function, answer| {
            take(answer);
            None
        };
        Self { after: After::Stay, ..Self::telling(tell) }
    }
}

impl Changes {
    pub fn current() -> Self {
        use_context().unwrap_or_default()
    }

    pub fn count(self) -> usize {
        self.0.get()
    }

    pub fn note(self) {
        self.0.try_update(|count| *count += 1);
    }
}
