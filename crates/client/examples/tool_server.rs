//! A tool server for function calls that only Whosent's gateway can reach.
//!
//! Set `WHOSENT_ISSUER` to Whosent's URL and `WHOSENT_JWKS` to the text of its `/oauth/jwks`. Add the URL that this
//! prints with `whosent upstream add NAME --system SYSTEM --functions URL`.

use std::env;

use anyhow::{Context, Result};
use axum::{Extension, Json, Router, http::StatusCode, routing::post};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use whosent_client::{Caller, RequireToken};

#[tokio::main]
async fn main() -> Result<()> {
    let whosent = env::var("WHOSENT_ISSUER").context("WHOSENT_ISSUER")?;
    let keys = env::var("WHOSENT_JWKS").context("WHOSENT_JWKS")?.parse()?;
    let listener = TcpListener::bind(format!("127.0.0.1:{}", env::var("PORT").unwrap_or("0".into()))).await?;
    let url = format!("http://{}", listener.local_addr()?);
    println!("{url}");
    let tools = Router::new().route("/read_record", post(read_record)).layer(RequireToken::new(&whosent, keys, &url));
    Ok(axum::serve(listener, tools).await?)
}

async fn read_record(
    Extension(caller): Extension<Caller>,
    Json(arguments): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    if !caller.is_calling("read_record") {
        return Err(StatusCode::FORBIDDEN);
    }
    let person = caller.person().map(|person| &person.subject);
    Ok(Json(json!({"id": arguments["id"], "person": person, "agents": caller.agents()})))
}
