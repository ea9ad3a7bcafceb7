//! The ids of sessions and requests differ on the gateway's two sides. Each is the other, sealed for one caller.
//!
//! So an agent cannot name another's session. And no two requests reach an upstream under one id, where an answer could
//! be taken for another call's, or be replayed to another caller.

use http::HeaderMap;
use serde_json::{Value, json};
use whosent_log::{Error, tickets};

use super::{Message, Request, request::SESSION_HEADER};
use crate::context::ProxyContext;

/// Puts the upstream's id in place of the agent's. `None` if the session is not this caller's.
pub fn open_session(context: &ProxyContext, request: &mut Request) -> Option<()> {
    let Some(shown) = request.headers.remove(SESSION_HEADER) else {
        // Without a session, nothing says whose stream an event's id belongs to.
        request.headers.remove("last-event-id");
        return Some(());
    };
    let id = tickets::unseal_for(&context.state.ledger, &holder(context), shown.to_str().ok()?)?;
    request.headers.insert(SESSION_HEADER, id.parse().ok()?);
    request.shown_session = Some(shown);
    Some(())
}

/// The other way round, for the headers of the answer to `request`.
pub fn seal_session(context: &ProxyContext, request: &Request, headers: &mut HeaderMap) {
    let Some(id) = headers.remove(SESSION_HEADER) else { return };
    let sealed = match id.to_str().ok() {
        id if id == request.session() => request.shown_session.clone(),
        id => id.and_then(|id| tickets::seal_for(&context.state.ledger, &holder(context), id).ok()?.parse().ok()),
    };
    sealed.into_iter().for_each(|sealed| _ = headers.insert(SESSION_HEADER, sealed));
}

/// A request of the later revision keeps its id, to which the notices of a subscription refer. Only its own stream can
/// answer it.
pub fn seal_request(context: &ProxyContext, request: &mut Request) -> Result<(), Error> {
    if !request.expects_answer() || (request.is_stateless() && request.session().is_none()) {
        return Ok(());
    }
    let id =
        Value::from(tickets::seal_for(&context.state.ledger, &asker(context, request), &request.id().to_string())?);
    let mut message = Message::read(&request.body).unwrap_or_default();
    message.set("id", &id);
    request.body = message.to_line().into();
    request.own_id = Some(id);
    Ok(())
}

/// The agent's id for what the upstream answers under `id`. `None` if that was not asked in the session of `request`.
pub fn open_request(context: &ProxyContext, request: &Request, id: &Value) -> Option<Value> {
    serde_json::from_str(&tickets::unseal_for(&context.state.ledger, &asker(context, request), id.as_str()?)?).ok()
}

fn asker(context: &ProxyContext, request: &Request) -> String {
    context.key_of(json!(["request", request.session()]))
}

fn holder(context: &ProxyContext) -> String {
    context.key_of("session".into())
}
