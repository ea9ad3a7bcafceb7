//! What a system keeps about people, for a DPIA or a notice to staff.

use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::inventory::load_inventory,
    components::{Icon, PageHeading, Shape, document, loaded},
    links::Place,
};

#[component]
pub fn InventoryPage() -> impl IntoView {
    let system = path_piece("system");
    let draw = move |blocks| {
        let place = Place::of(&system());
        let pdf = place.api("data-inventory");
        view! {
            <PageHeading title="Data inventory" place=place.clone()>
                <a class="button" rel="external" href=pdf><Icon shape=Shape::Download />"PDF"</a>
            </PageHeading>
            {document(&place, blocks)}
        }
        .into_any()
    };
    loaded(system, load_inventory, draw)
}
