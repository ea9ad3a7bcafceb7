//! The way to a provider and back. Both pages send the browser on, and show only what went wrong.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::path_piece;
use crate::{
    api::provider::{leave_for_provider, return_from_provider},
    components::loaded,
};

#[component]
pub fn ToProviderPage() -> impl IntoView {
    loaded(issuer_and_query(), |(issuer, query)| leave_for_provider(issuer, Some(query)), way_on)
}

#[component]
pub fn FromProviderPage() -> impl IntoView {
    loaded(issuer_and_query(), |(issuer, query)| return_from_provider(issuer, Some(query)), way_on)
}

fn issuer_and_query() -> impl Fn() -> (String, String) + Copy + Send + Sync {
    let issuer = path_piece("issuer");
    let query = use_location().search;
    move || (issuer(), query.get())
}

fn way_on(url: String) -> AnyView {
    view! { <section class="card empty"><a class="button" rel="external" href=url>"Continue"</a></section> }.into_any()
}
