//! Tells the formats apart, by content alone.

use serde::Serialize;
use serde_json::Value;
use strum::{IntoStaticStr, VariantArray};

use crate::{
    api::request_and_response, claude_code, codex, copilot_cli, crumb, gemini_cli, json::text_at, opencode, otlp,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[strum(serialize = "Claude Code")]
    ClaudeCode,
    Codex,
    #[strum(serialize = "Gemini CLI")]
    GeminiCli,
    #[strum(serialize = "Copilot CLI")]
    CopilotCli,
    #[strum(serialize = "OpenCode")]
    Opencode,
    #[strum(serialize = "OpenAI Responses")]
    OpenaiResponses,
    #[strum(serialize = "Chat Completions")]
    ChatCompletions,
    #[strum(serialize = "Anthropic Messages")]
    AnthropicMessages,
    Gemini,
    #[strum(serialize = "OTLP")]
    Otlp,
    Crumb,
}

impl Format {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn is_an_api_log(self) -> bool {
        matches!(self, Self::OpenaiResponses | Self::ChatCompletions | Self::AnthropicMessages | Self::Gemini)
    }

    pub(crate) fn of(line: &Value) -> Option<Self> {
        match line {
            _ if claude_code::recognises(line) => Some(Self::ClaudeCode),
            _ if codex::recognises(line) => Some(Self::Codex),
            _ if gemini_cli::recognises(line) => Some(Self::GeminiCli),
            _ if copilot_cli::recognises(line) => Some(Self::CopilotCli),
            _ if opencode::recognises(line) => Some(Self::Opencode),
            _ if otlp::recognises(line) => Some(Self::Otlp),
            _ if crumb::recognises(line) => Some(Self::Crumb),
            _ => Self::of_exchange(line),
        }
    }

    pub(crate) fn of_exchange(line: &Value) -> Option<Self> {
        let (_, response) = request_and_response(line);
        match text_at(response, "/object") {
            Some("response" | "response.compaction") => Some(Self::OpenaiResponses),
            Some("chat.completion") => Some(Self::ChatCompletions),
            Some("interaction") => Some(Self::Gemini),
            _ if response["choices"][0]["message"].is_object() => Some(Self::ChatCompletions),
            _ if response["type"] == "message" && response.get("stop_reason").is_some() => {
                Some(Self::AnthropicMessages)
            }
            _ => response["candidates"].is_array().then_some(Self::Gemini),
        }
    }
}
