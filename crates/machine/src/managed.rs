//! The hooks that an administrator sets for a whole machine, and that its users cannot switch off.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::settings::{Product, group};

const REQUIRED: &str = "--required";

/// The text of Claude Code's managed settings, or of Codex's requirements.
pub fn settings_for(product: &Product, program: &Path, url: &str) -> Result<String> {
    let command = shlex::try_join([&*program.to_string_lossy(), "hook", REQUIRED, url])?;
    let mut hooks: Map<String, Value> =
        product.events().map(|event| (event.into(), json!([group(event, &command)]))).collect();
    if !product.needs_trust {
        return Ok(serde_json::to_string_pretty(&json!({"hooks": hooks}))?);
    }
    let folder = if cfg!(windows) { "windows_managed_dir" } else { "managed_dir" };
    hooks.insert(folder.into(), json!(program.parent()));
    Ok(toml::to_string(&json!({"features": {"hooks": true}, "hooks": hooks}))?)
}

/// The file on this machine that has those hooks, if there is one.
pub fn file_of(product: &Product) -> Option<PathBuf> {
    let has_hooks =
        |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains(&format!(" hook {REQUIRED} ")));
    candidates(product).into_iter().find(has_hooks)
}

pub fn is_managed_command(words: &[String]) -> bool {
    matches!(words, [_, hook, flag, _] if hook == "hook" && flag == REQUIRED)
}

fn candidates(product: &Product) -> Vec<PathBuf> {
    if product.needs_trust {
        return vec![
            Path::new(if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" })
                .join("requirements.toml"),
        ];
    }
    let folder = Path::new(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    });
    let added =
        fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten().map(|entry| entry.path());
    added
        .filter(|file| file.extension().is_some_and(|end| end == "json"))
        .chain([folder.join("managed-settings.json")])
        .collect()
}
