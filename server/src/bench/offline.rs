//! The two commands that need no server.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::Result;
use serde_json::json;
use whosent_governance::read::access;
use whosent_identity::Viewer;

use super::{
    baselines,
    events::scrambled,
    process::{command, measure},
    results::{Figure, Row, per_second},
    subject::{SYSTEM, Subject},
};

/// With it, lines are 1.8 kB long on average, as in real sessions.
const LINES_PER_RESULT: usize = 14;

/// The benchmark leaves `bundle.jsonl` in the folder. Returns the baseline.
pub async fn verify(subject: &Subject, folder: &Path) -> Result<Figure> {
    let bundle = folder.join("bundle.jsonl");
    measure(subject.command()?.args(["export", "--system", SYSTEM, "--format", "bundle", "-o"]).arg(&bundle)).await?;
    let head = access::reader(&subject.ledger, &Viewer::operator(), SYSTEM).await?.head().clone();
    let (time, memory) = measure(subject.command()?.arg("verify").arg(&bundle).args(["--key", &head.key])).await?;
    let bare = Figure::Rate(baselines::batch_verify(head.checkpoint.size)?);
    Row::new("`whosent verify`", Figure::Rate(per_second(head.checkpoint.size, time))).beside(bare).print()?;
    Row::new("Its peak memory, beside the bundle's size", Figure::Bytes(memory))
        .beside(Figure::Bytes(Some(fs::metadata(bundle)?.len())))
        .print()?;
    Ok(bare)
}

pub async fn inspect(folder: &Path, bytes: u64) -> Result<()> {
    let transcript = folder.join("transcript.jsonl");
    let bytes = write_transcript(&transcript, bytes)?;
    let bare = Figure::Throughput(per_second(bytes, baselines::json_pass(&transcript)?));
    let (time, memory) = measure(command(folder, None)?.arg("inspect").arg(&transcript)).await?;
    Row::new("`whosent inspect`", Figure::Throughput(per_second(bytes, time))).beside(bare).print()?;
    Row::new("Its peak memory, beside the transcript's size", Figure::Bytes(memory))
        .beside(Figure::Bytes(Some(bytes)))
        .print()
}

/// One session of Claude Code, in which a command is run again and again. Returns its size.
fn write_transcript(path: &Path, at_least: u64) -> Result<u64> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut written = 0;
    let output =
        "test invoices::matches_each_order_to_the_goods_received_note ... ok (\"0.01s\")\n".repeat(LINES_PER_RESULT);
    let uuid = |line: u64| format!("{:016x}-4000-8000-{line:012x}", scrambled(line));
    for number in 0.. {
        let call = format!("toolu_{:024x}", scrambled(number / 2));
        let mut line = match number % 2 {
            0 => json!({"type": "assistant", "requestId": format!("req_{number:024}"), "message": {
                "id": format!("msg_{number:024}"), "type": "message", "role": "assistant", "model": "model-1", "stop_reason": "tool_use",
                "content": [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "make test", "description": "Run the tests"}}],
                "usage": {"input_tokens": 4, "cache_creation_input_tokens": 412, "cache_read_input_tokens": 18_250, "output_tokens": 96},
            }}),
            _ => {
                json!({"type": "user", "toolUseResult": {"stdout": output, "stderr": "", "interrupted": false}, "message": {
                    "role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": false}],
                }})
            }
        };
        for (name, value) in [
            ("uuid", json!(uuid(number))),
            ("parentUuid", json!(number.checked_sub(1).map(uuid))),
            ("sessionId", json!(uuid(u64::MAX))),
            ("timestamp", json!("2026-01-01T09:30:00.000Z")),
            ("isSidechain", json!(false)),
            ("userType", json!("external")),
            ("cwd", json!("/srv/invoices")),
            ("version", json!("2.1.0")),
        ] {
            line[name] = value;
        }
        let text = format!("{line}\n");
        file.write_all(text.as_bytes())?;
        written += text.len() as u64;
        if written >= at_least && number % 2 == 1 {
            break;
        }
    }
    // Otherwise the disk would still be busy with it while the work is timed.
    file.into_inner()?.sync_all()?;
    Ok(written)
}
