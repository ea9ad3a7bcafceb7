//! What a system keeps about people, for a DPIA or a notice to staff.

use leptos::prelude::*;
use whosent_document::Block;

use super::path_piece;
use crate::{
    Problem,
    components::{Icon, PageHeading, Shape, document, loaded},
    links::Place,
};

#[server(endpoint = "data-inventory")]
async fn load_inventory(system: String) -> Result<Vec<Block>, Problem> {
    crate::server::respond(|request| async move {
        let inventory = request.ledger().inventory(&request.viewer().await?, &system).await?;
        Ok(crate::server::inventory_document(&inventory).blocks)
    })
    .await
}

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
