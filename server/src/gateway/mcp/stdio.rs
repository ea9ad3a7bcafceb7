//! Runs an upstream that speaks MCP on standard input and output, and makes its answers look like HTTP's.
//!
//! No process serves two callers: each session has its own, and so has each chain of person and agents without one.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, Weak},
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::mpsc,
};
use whosent_evidence::Hash;
use whosent_ledger::Upstream;

use super::{INTERNAL_ERROR, Request, command::Running, events::Event, locked, request::SESSION_HEADER, rpc_error};
use crate::gateway::call::{Failure, Passage, Reply};

const MAX_PROCESSES: usize = 64;
const MAX_LINE_BYTES: u64 = 32 << 20;
const MESSAGES_IN_FLIGHT: usize = 64;
const ENDED: &str = "the upstream's command has ended; run it by hand to see why";
const IDLE: Duration = Duration::from_secs(10 * 60);

/// A message whose members stay as they were written, so that no number is rounded. Only its id is ever changed.
type Message = BTreeMap<String, Box<RawValue>>;

#[derive(Default)]
pub struct Processes(Arc<Mutex<HashMap<Hash, Arc<Process>>>>);

struct Process {
    _running: Running,
    input: mpsc::Sender<String>,
    state: Mutex<State>,
}

struct State {
    /// By the id that the process was given. Clients without a session may all choose the same.
    waiting: BTreeMap<u64, Waiting>,
    requests: u64,
    used: Instant,
}

struct Waiting {
    id: Value,
    progress_token: Value,
    messages: mpsc::Sender<String>,
}

/// Tells the process when nobody waits for an answer any more.
struct Awaited(Weak<Process>, u64);

impl Processes {
    pub(super) async fn send(&self, passage: &Passage, request: &Request) -> Result<Reply, Failure> {
        let named = request.session();
        let begun = (request.message["method"] == "initialize").then(whosent_identity::random_id).transpose()?;
        let key = passage.key_of(begun.as_deref().or(named).into());
        let found = locked(&self.0).get(&key).cloned();
        let process = match (found, &request.method) {
            (_, &Method::GET) => return Ok(empty(StatusCode::METHOD_NOT_ALLOWED)),
            (_, &Method::DELETE) => {
                return Ok(empty(locked(&self.0).remove(&key).map_or(StatusCode::NOT_FOUND, |_| StatusCode::OK)));
            }
            (Some(process), _) => process,
            (None, _) if named.is_some() && begun.is_none() => return Ok(empty(StatusCode::NOT_FOUND)),
            (None, _) => self.start(key, &passage.upstream)?,
        };
        let mut reply = process.send(request).await?;
        reply.headers.extend(begun.and_then(|id| Some((HeaderName::from_static(SESSION_HEADER), id.parse().ok()?))));
        Ok(reply)
    }

    fn start(&self, key: Hash, upstream: &Upstream) -> Result<Arc<Process>, Failure> {
        let mut all = locked(&self.0);
        if let Some(started_meanwhile) = all.get(&key) {
            return Ok(Arc::clone(started_meanwhile));
        }
        if all.len() >= MAX_PROCESSES {
            // Clients seldom end their sessions, and begin a new one when theirs is gone.
            let idle = all
                .iter()
                .filter_map(|(key, process)| Some((process.idle_since()?, *key)))
                .min_by_key(|(since, _)| *since);
            all.remove(&idle.ok_or_else(|| Failure::error("all 64 of the gateway's processes are busy"))?.1);
        }
        let (running, stdin, stdout) =
            Running::start(upstream).map_err(|cause| Failure::error(format!("the command cannot start: {cause}")))?;
        let (input, lines) = mpsc::channel(MESSAGES_IN_FLIGHT);
        let state = Mutex::new(State { waiting: BTreeMap::new(), requests: 0, used: Instant::now() });
        let process = Arc::new(Process { _running: running, input, state });
        let (registry, weak) = (Arc::clone(&self.0), Arc::downgrade(&process));
        tokio::spawn(async move {
            tokio::select! {
                _ = write(stdin, lines) => {}
                _ = read(stdout, &weak) => {}
                () = until_idle(&weak) => {}
            }
            weak.upgrade().inspect(|process| process.fail_all());
            locked(&registry).retain(|_, process| !Weak::ptr_eq(&Arc::downgrade(process), &weak));
        });
        all.insert(key, Arc::clone(&process));
        Ok(process)
    }
}

impl Process {
    async fn send(self: Arc<Self>, request: &Request) -> Result<Reply, Failure> {
        let (mut reply, mut id) = (empty(StatusCode::ACCEPTED), None);
        if request.cancelled_id().is_some() {
            // The call's own task has been told, and tells the process under the id that it knows.
            return Ok(reply);
        } else if request.expects_answer() {
            let (messages, mut received) = mpsc::channel(MESSAGES_IN_FLIGHT);
            let progress_token = request.message["params"]["_meta"]["progressToken"].clone();
            let number = self.expect(Waiting { id: request.message["id"].clone(), progress_token, messages });
            let awaited = Awaited(Arc::downgrade(&self), number);
            let body = stream::poll_fn(move |context| {
                let _until_dropped = &awaited;
                received.poll_recv(context)
            });
            let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"))]);
            reply = Reply { status: StatusCode::OK, headers, body: body.map(|line| Ok(Event::of(line).0)).boxed() };
            id = Some(number.into());
        }
        let line = serde_json::from_slice(&request.body).and_then(|message| line_of(message, id));
        let line = line.map_err(|problem| Failure::error(problem.to_string()))?;
        self.input.send(line).await.map_err(|_| Failure::error(ENDED))?;
        Ok(reply)
    }

    /// Returns the id under which the process is to answer.
    fn expect(&self, waiting: Waiting) -> u64 {
        let mut state = locked(&self.state);
        (state.requests, state.used) = (state.requests + 1, Instant::now());
        let number = state.requests;
        state.waiting.insert(number, waiting);
        number
    }

    /// Who is to have a message from the process, and under which id. One that names no request goes with the newest.
    fn recipient_of(&self, message: &Message) -> Option<(mpsc::Sender<String>, Option<Value>)> {
        let member = |name: &str| message.get(name).and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
        let mut state = locked(&self.state);
        if !message.contains_key("method") {
            let answered = state.waiting.remove(&member("id")?.as_u64()?)?;
            state.used = Instant::now();
            return Some((answered.messages, Some(answered.id)));
        }
        let token = &member("params").unwrap_or_default()["progressToken"];
        let waiting = state.waiting.values().rfind(|waiting| token.is_null() || waiting.progress_token == *token)?;
        Some((waiting.messages.clone(), None))
    }

    fn fail_all(&self) {
        for waiting in std::mem::take(&mut locked(&self.state).waiting).into_values() {
            let _ = waiting.messages.try_send(rpc_error(&waiting.id, INTERNAL_ERROR, ENDED).to_string());
        }
    }

    fn idle_since(&self) -> Option<Instant> {
        let state = locked(&self.state);
        state.waiting.is_empty().then_some(state.used)
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(process) =
            self.0.upgrade().filter(|process| locked(&process.state).waiting.remove(&self.1).is_some())
        {
            let _ = process.input.try_send(cancellation(self.1));
        }
    }
}

/// In JSON, a line break can only be white space.
fn line_of(mut message: Message, id: Option<Value>) -> serde_json::Result<String> {
    message.extend(id.as_ref().map(to_raw_value).transpose()?.map(|id| ("id".into(), id)));
    Ok(serde_json::to_string(&message)?.replace(['\n', '\r'], " "))
}

async fn write(mut stdin: ChildStdin, mut messages: mpsc::Receiver<String>) -> std::io::Result<()> {
    while let Some(message) = messages.recv().await {
        stdin.write_all(format!("{message}\n").as_bytes()).await?;
    }
    Ok(())
}

/// Ends with the output, or at a line that is too long.
async fn read(stdout: ChildStdout, process: &Weak<Process>) -> std::io::Result<()> {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while (&mut stdout).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? > 0 && line.ends_with(b"\n") {
        let message: Message = serde_json::from_slice(&line).unwrap_or_default();
        if let Some((recipient, id)) = process.upgrade().and_then(|process| process.recipient_of(&message)) {
            let _ = recipient.send(line_of(message, id)?).await;
        }
        line.clear();
    }
    Ok(())
}

async fn until_idle(process: &Weak<Process>) {
    while process.upgrade().is_some_and(|process| process.idle_since().is_none_or(|since| since.elapsed() < IDLE)) {
        tokio::time::sleep(IDLE / 10).await;
    }
}

fn cancellation(number: u64) -> String {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}).to_string()
}

fn empty(status: StatusCode) -> Reply {
    Reply { status, headers: HeaderMap::new(), body: stream::empty().boxed() }
}
