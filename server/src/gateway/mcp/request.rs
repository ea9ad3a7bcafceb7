//! Reads an MCP request strictly enough that the upstream can find no other call in it than the recorded one.

use axum::body::Bytes;
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, Method};
use serde_json::Value;

use crate::{
    gateway::{call::Call, strict_json},
    http::Refusal,
};

/// The first revision without sessions, in which closing the stream cancels a call.
const STATELESS_REVISION: &str = "2026-07-28";
pub const SESSION_HEADER: &str = "mcp-session-id";
const MAX_ID_BYTES: usize = 256;
const MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
/// What a request is judged by. Go's JSON reader, for one, would take `Name` for `name`.
const JUDGED_PARAMS: [&str; 3] = ["name", "arguments", "uri"];
/// These act on nothing, and pass unrecorded. Any other method is recorded as a call, even one that is not known.
const HOUSEKEEPING: [&str; 20] = [
    "initialize",
    "ping",
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/subscribe",
    "resources/unsubscribe",
    "subscriptions/listen",
    "completion/complete",
    "logging/setLevel",
    "tasks/get",
    "tasks/list",
    "tasks/result",
    "tasks/cancel",
    "notifications/initialized",
    "notifications/cancelled",
    "notifications/progress",
    "notifications/roots/list_changed",
];

pub struct Request {
    pub method: Method,
    /// Those that belong to the protocol. No credential or cookie is among them.
    pub headers: HeaderMap,
    pub body: Bytes,
    /// `null` for a GET or a DELETE.
    pub message: Value,
    pub call: Option<Call>,
}

impl Request {
    pub fn read(method: Method, headers: &HeaderMap, body: Bytes) -> Result<Self, Refusal> {
        let headers = protocol_headers(headers, &["accept", "last-event-id"]);
        if method != Method::POST {
            return Ok(Self { method, headers, body: Bytes::new(), message: Value::Null, call: None });
        }
        let message = strict_json(&body, "the body")?;
        require_plain(&message).map_err(|problem| Refusal::new(400, problem))?;
        let call = call_in(&message).map_err(|problem| Refusal::new(400, problem))?;
        // The name goes into the scope of the tool's token, where a space would start another.
        call.iter().try_for_each(|call| whosent_ledger::checked_tool(&call.tool).map(drop))?;
        Ok(Self { method, headers, body, message, call })
    }

    /// A header that tells another story than the body. An upstream may route by the one and run the other.
    pub fn mismatched_header(&self) -> Option<&'static str> {
        let params = &self.message["params"];
        let name = if self.message["method"] == "resources/read" { &params["uri"] } else { &params["name"] };
        let differs = |header: &str, said: &Value| {
            self.headers
                .get_all(header)
                .iter()
                .any(|value| value.to_str().ok().and_then(decoded).as_deref() != said.as_str())
        };
        let named = self.call.as_ref().map(|_| ("Mcp-Name", name));
        [("Mcp-Method", &self.message["method"])]
            .into_iter()
            .chain(named)
            .find(|(header, said)| differs(header, said))
            .map(|(header, _)| header)
    }

    pub fn session(&self) -> Option<&str> {
        self.headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok())
    }

    /// The id of the request that this one cancels.
    pub fn cancelled_id(&self) -> Option<&Value> {
        (self.message["method"] == "notifications/cancelled").then(|| &self.message["params"]["requestId"])
    }

    pub fn expects_answer(&self) -> bool {
        self.message.get("method").is_some() && self.message.get("id").is_some()
    }

    pub fn is_stateless(&self) -> bool {
        self.headers
            .get("mcp-protocol-version")
            .is_some_and(|revision| revision.as_bytes() >= STATELESS_REVISION.as_bytes())
    }

    /// Whether its answer is a stream of notices that has no end of its own.
    pub fn is_subscription(&self) -> bool {
        self.method == Method::GET || self.message["method"] == "subscriptions/listen"
    }
}

/// Those that start with `Mcp-`, and `others`.
pub fn protocol_headers(all: &HeaderMap, others: &[&str]) -> HeaderMap {
    let kept = all.iter().filter(|(name, _)| name.as_str().starts_with("mcp-") || others.contains(&name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn require_plain(message: &Value) -> Result<(), String> {
    let members = message.as_object().ok_or("the body must be one JSON-RPC message, not a batch")?;
    let mut params = message["params"].as_object().into_iter().flat_map(|params| params.keys());
    let looks_judged = |name: &&String| {
        JUDGED_PARAMS.iter().any(|judged| name != judged && name.to_lowercase().to_uppercase() == judged.to_uppercase())
    };
    let stray = members.keys().find(|name| !MEMBERS.contains(&name.as_str())).or(params.find(looks_judged));
    stray.map_or(Ok(()), |name| Err(format!("the member \"{name:.40}\" does not belong in this message")))
}

fn call_in(message: &Value) -> Result<Option<Call>, &'static str> {
    let params = &message["params"];
    let text = |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
    // With no method, it is the client's answer to a request of the server's.
    let Some(method) = message.get("method") else { return Ok(None) };
    // The agent's own ids help to join its other reports of the call. They never say whose call it is.
    let stated =
        |keys: &[&str]| keys.iter().find_map(|key| text(&params["_meta"][key])).filter(|id| id.len() <= MAX_ID_BYTES);
    let (id, session) = (stated(&["claudecode/toolUseId", "callId"]), stated(&["sessionId"]));
    Ok(match text(method).ok_or("the method must be a name")? {
        method if HOUSEKEEPING.contains(&method.as_str()) => None,
        method if method == "tools/call" => {
            let tool = text(&params["name"]).ok_or("a tool call must name its tool")?;
            Some(Call { tool, id, session, resource: None, arguments: params.get("arguments").cloned() })
        }
        method => {
            let resource = text(&params[if method == "prompts/get" { "name" } else { "uri" }]);
            Some(Call { tool: method, resource, arguments: message.get("params").cloned(), ..Call::default() })
        }
    })
}

fn decoded(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.into()),
    }
}
