//! What forms have answered. It stands above the page, so that it outlasts the form and the page's next drawing.

use std::sync::Arc;

use leptos::{html::Div, prelude::*};
use leptos_router::hooks::use_location;

use super::refusal::bring_into_view;

#[derive(Clone)]
pub struct Notice {
    /// Of a secret: what it opens. A later notice about the same takes its place, since that secret is then dead.
    about: Option<String>,
    draw: Arc<dyn Fn() -> AnyView + Send + Sync>,
}

#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Vec<Notice>>);

impl Notice {
    pub fn new(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> Self {
        Self { about: None, draw: Arc::new(draw) }
    }

    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(move || view! { <p class="notice" role="status">{text.clone()}</p> }.into_any())
    }

    /// `text` says what the secret is, and whose.
    pub fn secret(about: String, text: String, secret: String) -> Self {
        let draw = move || {
            view! {
                <div class="secret" role="status">
                    <p>{text.clone()}" Copy it now: it is not shown again."</p>
                    <code>{secret.clone()}</code>
                </div>
            }
            .into_any()
        };
        Self::new(draw).about(about)
    }

    /// It takes the place of the secret that is about the same.
    pub fn about(self, about: String) -> Self {
        Self { about: Some(about), ..self }
    }
}

impl Notices {
    pub(super) fn current() -> Self {
        use_context().unwrap_or_default()
    }

    /// Secrets stay until the page is left. Of the rest, only the newest does.
    pub(super) fn add(self, notice: Notice) {
        self.0.try_update(|all| {
            all.retain(|earlier| earlier.about.is_some() && earlier.about != notice.about);
            all.insert(0, notice);
        });
    }

    pub fn shown(self) -> AnyView {
        let location = use_location();
        Effect::watch(move || location.pathname.get(), move |_, _, _| self.0.write().clear(), false);
        let keep_secrets =
            move |_: &String, _: Option<&String>, _| self.0.write().retain(|notice| notice.about.is_some());
        Effect::watch(move || location.search.get(), keep_secrets, false);
        let element = NodeRef::<Div>::new();
        let show_newest = move || {
            let newest = element.get_untracked().and_then(|all| all.first_element_child());
            newest.iter().for_each(bring_into_view);
        };
        Effect::watch(move || self.0.track(), move |(), _, _| request_animation_frame(show_newest), false);
        let all = move || Vec::from_iter(self.0.read().iter().map(|notice| (notice.draw)()));
        view! { <div class="stack notices" node_ref=element>{all}</div> }.into_any()
    }
}
