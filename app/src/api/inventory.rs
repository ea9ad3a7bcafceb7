//! What a system keeps about people, for a DPIA or a notice to staff.

use leptos::server;
use whosent_document::Block;
#[cfg(feature = "ssr")]
use whosent_governance::inventory;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[server(endpoint = "data-inventory")]
pub async fn load_inventory(system: String) -> Result<Vec<Block>, Problem> {
    respond(|request| async move {
        let inventory = inventory::of_system(request.ledger(), &request.viewer().await?, &system).await?;
        Ok(whosent_service::inventory::inventory_document(&inventory).blocks)
    })
    .await
}
