//! Takes a function call as OpenAI's or Anthropic's API returns it, and answers with the result that that API expects.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use whosent_evidence::Outcome;
use whosent_service::http::ApiError;

use super::{
    call::{Call, Recorded},
    context::{Denied, ProxyContext},
    reply::{Failure, Reply},
    strict_json,
};

const MAX_NAME_BYTES: usize = 128;

pub struct Request {
    pub call: Call,
    style: Style,
    /// As the model wrote them, so that no large number is rounded on the way.
    arguments: String,
}

#[derive(Clone, Copy, Deserialize)]
enum Style {
    #[serde(rename = "function")]
    ChatCompletions,
    #[serde(rename = "function_call")]
    Responses,
    #[serde(rename = "tool_use")]
    Messages,
}

#[derive(Deserialize)]
struct Sent {
    #[serde(rename = "type")]
    style: Style,
    id: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    arguments: Option<String>,
    input: Option<Box<RawValue>>,
    function: Option<Function>,
}

#[derive(Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<String>,
}

impl Request {
    pub fn read(body: &[u8]) -> Result<Self, ApiError> {
        let invalid = |problem: &str| ApiError::new(400, problem);
        strict_json(body, "the body")?;
        let sent: Sent =
            serde_json::from_slice(body).map_err(|problem| invalid(&format!("not a function call: {problem}")))?;
        let (tool, arguments) = match (sent.style, sent.function) {
            (Style::ChatCompletions, function) => function.map(|one| (one.name, one.arguments)).unwrap_or_default(),
            (Style::Responses, _) => (sent.name, sent.arguments),
            (Style::Messages, _) => (sent.name, sent.input.map(|input| input.get().to_owned())),
        };
        // The name becomes a piece of the upstream's path.
        let is_plain = |name: &String| {
            (1..=MAX_NAME_BYTES).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let tool =
            tool.filter(is_plain).ok_or_else(|| invalid("a function's name has 1 to 128 letters, digits, - and _"))?;
        let arguments = arguments.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}".into());
        let parsed = Some(strict_json(arguments.as_bytes(), "the text of the arguments")?).filter(Value::is_object);
        let parsed = parsed.ok_or_else(|| invalid("the arguments must be a JSON object"))?;
        let call = Call { tool, id: sent.call_id.or(sent.id), session: None, resource: None, arguments: Some(parsed) };
        Ok(Self { call, style: sent.style, arguments })
    }
}

pub async fn forward(context: ProxyContext, request: Request) -> Result<Response, ApiError> {
    // In a task of its own, so that the outcome is recorded even if the agent hangs up.
    let run = tokio::spawn(async move {
        let recorded =
            context.record(request.call.clone()).await?.map_err(|Denied(reason)| ApiError::new(403, reason))?;
        let answered = tokio::time::timeout(context.timeout(), post(&context, &request, &recorded)).await;
        match answered.unwrap_or_else(|_| Err(Failure::timed_out(&context.upstream))) {
            Ok((outcome, content)) => {
                context.finish(&recorded, Some(outcome), None, Some(content.as_str().into())).await;
                Ok(Json(request.style.result(request.call.id, content, outcome)).into_response())
            }
            Err(failure) => {
                context.fail(&recorded, &failure).await;
                Err(failure.into())
            }
        }
    });
    run.await.map_err(|cause| whosent_log::Error::Internal(cause.to_string()))?
}

async fn post(context: &ProxyContext, request: &Request, recorded: &Recorded) -> Result<(Outcome, String), Failure> {
    let base = context.upstream.url().unwrap_or_default();
    let (path, query) = base.split_at(base.find(['?', '#']).unwrap_or(base.len()));
    let url = format!("{}/{}{query}", path.trim_end_matches('/'), request.call.tool);
    let post = context.state.authority.http()?.post(url).header(CONTENT_TYPE, "application/json");
    let reply = Reply::to(post.body(request.arguments.clone()), context.credential(Some(recorded)).await?).await?;
    let outcome = if reply.status.is_success() { Outcome::Success } else { Outcome::Error };
    Ok((outcome, String::from_utf8_lossy(&reply.whole().await?).into_owned()))
}

impl Style {
    fn result(self, id: Option<String>, content: String, outcome: Outcome) -> Value {
        match self {
            Self::ChatCompletions => json!({"role": "tool", "tool_call_id": id, "content": content}),
            Self::Responses => json!({"type": "function_call_output", "call_id": id, "output": content}),
            Self::Messages => {
                json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": outcome != Outcome::Success})
            }
        }
    }
}
