//! Reads an MCP request strictly enough that the upstream can find no other call in it than the recorded one.

use axum::body::Bytes;
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderValue, Method};
use serde_json::Value;
use whosent_service::http::ApiError;

use crate::{call::Call, strict_json};

/// The first revision without sessions, in which closing the stream cancels a call.
pub const STATELESS_REVISION: &str = "2026-07-28";
pub const SESSION_HEADER: &str = "mcp-session-id";
pub const REVISION_HEADER: &str = "mcp-protocol-version";
const MAX_ID_BYTES: usize = 256;
const MEMBERS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
/// What a request is judged by. Go's JSON reader, for one, would take `Name` for `name`.
const JUDGED_PARAMS: [&str; 10] = [
    "name",
    "arguments",
    "uri",
    "inputResponses",
    "requestState",
    "taskId",
    "requestId",
    "ref",
    "notifications",
    "_meta",
];
/// These begin no action. Any other method is recorded as a call, even one that is not known.
const HOUSEKEEPING: [&str; 22] = [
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
    "tasks/update",
    "tasks/cancel",
    "notifications/initialized",
    "notifications/cancelled",
    "notifications/progress",
    "notifications/tasks/status",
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
    /// The session's id as the agent knows it, once the header has the upstream's.
    pub shown_session: Option<HeaderValue>,
    /// The id in `body`, if the gateway has put one of its own there.
    pub own_id: Option<Value>,
}

impl Request {
    pub fn read(method: Method, headers: &HeaderMap, body: Bytes) -> Result<Self, ApiError> {
        let headers = protocol_headers(headers, &["accept", "last-event-id"]);
        if method != Method::POST {
            return Ok(Self {
                method,
                headers,
                body: Bytes::new(),
                message: Value::Null,
                call: None,
                shown_session: None,
                own_id: None,
            });
        }
        let message = strict_json(&body, "the body")?;
        require_plain(&message).map_err(|problem| ApiError::new(400, problem))?;
        let call = call_in(&message).map_err(|problem| ApiError::new(400, problem))?;
        // The name goes into the scope of the tool's token, where a space would start another.
        call.iter().try_for_each(|call| whosent_identity::checked_tool(&call.tool).map(drop))?;
        Ok(Self { method, headers, body, message, call, shown_session: None, own_id: None })
    }

    /// One that the gateway itself sends.
    pub fn own(headers: HeaderMap, message: Value) -> Self {
        let body = message.to_string().into();
        Self { method: Method::POST, headers, body, message, call: None, shown_session: None, own_id: None }
    }

    /// A message of the gateway's in the same session.
    pub fn in_its_place(&self, message: Value) -> Self {
        let kept = self
            .headers
            .iter()
            .filter(|(name, _)| [SESSION_HEADER, REVISION_HEADER, "accept"].contains(&name.as_str()));
        let headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        Self { shown_session: self.shown_session.clone(), ..Self::own(headers, message) }
    }

    pub fn rpc_method(&self) -> Option<&str> {
        self.message["method"].as_str()
    }

    pub fn id(&self) -> &Value {
        &self.message["id"]
    }

    /// The id under which the upstream answers.
    pub fn sent_id(&self) -> &Value {
        self.own_id.as_ref().unwrap_or(self.id())
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    /// A header that tells another story than the body. An upstream may route by the one and run the other.
    pub fn mismatched_header(&self) -> Option<&'static str> {
        let named_by = match self.rpc_method() {
            Some("resources/read") => Some("uri"),
            Some(method) if method.starts_with("tasks/") => Some("taskId"),
            _ => self.call.as_ref().map(|_| "name"),
        };
        let differs = |header: &str, said: &Value| {
            self.headers
                .get_all(header)
                .iter()
                .any(|value| value.to_str().ok().and_then(decoded).as_deref() != said.as_str())
        };
        let named = named_by.map(|member| ("Mcp-Name", &self.params()[member]));
        [("Mcp-Method", &self.message["method"])]
            .into_iter()
            .chain(named)
            .find(|(header, said)| differs(header, said))
            .map(|(header, _)| header)
    }

    pub fn session(&self) -> Option<&str> {
        self.headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok())
    }

    pub fn expects_answer(&self) -> bool {
        self.message.get("method").is_some() && self.message.get("id").is_some()
    }

    pub fn is_stateless(&self) -> bool {
        self.headers.get(REVISION_HEADER).is_some_and(|revision| revision.as_bytes() >= STATELESS_REVISION.as_bytes())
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

/// In any letter case.
pub fn is_spelled(name: &str, wanted: &str) -> bool {
    name.to_lowercase().to_uppercase() == wanted.to_uppercase()
}

fn require_plain(message: &Value) -> Result<(), String> {
    let members = message.as_object().ok_or("the body must be one JSON-RPC message, not a batch")?;
    // Some servers take a request that they cannot read for an answer, which would then pass unrecorded.
    let sorts = ["method", "result", "error"].iter().filter(|name| members.contains_key(**name)).count();
    if sorts != 1 || !(message["params"].is_object() || message["params"].is_null()) {
        return Err("a message has one of method, result and error, and its params are an object".into());
    }
    let mut params = message["params"].as_object().into_iter().flat_map(|params| params.keys());
    let looks_judged = |name: &&String| JUDGED_PARAMS.iter().any(|judged| name != judged && is_spelled(name, judged));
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
    let id = stated(&["claudecode/toolUseId", "callId"]);
    let session = stated(&["sessionId"]);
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
