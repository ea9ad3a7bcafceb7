//! Runs an upstream that speaks MCP on standard input and output, and makes its answers look like HTTP's.
//!
//! No process serves two callers: each session has its own, and so has each chain of person and agents without one.

use std::{
    collections::{BTreeMap, HashMap},
    process::Stdio,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::mpsc,
};
use whosent_evidence::Hash;
use whosent_ledger::{Credential, Target, Upstream};

use super::{Request, event_of};
use crate::gateway::call::{Failure, Passage, Reply};

const SESSION_HEADER: &str = "mcp-session-id";
const MAX_PROCESSES: usize = 64;
const MAX_LINE_BYTES: u64 = 32 << 20;
const MESSAGES_IN_FLIGHT: usize = 64;
const IDLE: Duration = Duration::from_secs(10 * 60);
/// All else is kept from the command, the database's URL above all.
const INHERITED: [&str; 6] = ["PATH", "HOME", "USER", "LANG", "TMPDIR", "SYSTEMROOT"];

#[derive(Default)]
pub struct Processes(Arc<Mutex<HashMap<Hash, Arc<Process>>>>);

/// The program is killed when this is dropped.
struct Process {
    _child: Child,
    input: mpsc::Sender<Value>,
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
    messages: mpsc::Sender<Value>,
}

/// Tells the process when nobody waits for an answer any more.
struct Awaited(Weak<Process>, u64);

impl Processes {
    pub(super) async fn send(&self, passage: &Passage, request: &Request) -> Result<Reply, Failure> {
        let named = request.headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok());
        let begun = (request.message["method"] == "initialize").then(whosent_identity::random_id).transpose()?;
        let key = key_of(passage, begun.as_deref().or(named));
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
        let mut reply = process.send(request.message.clone()).await?;
        reply
            .headers
            .extend(begun.and_then(|id| Some((SESSION_HEADER.parse::<http::HeaderName>().ok()?, id.parse().ok()?))));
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
        let (child, stdin, stdout) =
            spawn(upstream).map_err(|cause| Failure::error(format!("the command cannot start: {cause}")))?;
        let (input, lines) = mpsc::channel(MESSAGES_IN_FLIGHT);
        let state = Mutex::new(State { waiting: BTreeMap::new(), requests: 0, used: Instant::now() });
        let process = Arc::new(Process { _child: child, input, state });
        let (registry, weak) = (Arc::clone(&self.0), Arc::downgrade(&process));
        tokio::spawn(async move {
            tokio::select! {
                _ = write(stdin, lines) => {}
                _ = read(stdout, &weak) => {}
                () = until_idle(&weak) => {}
            }
            locked(&registry).retain(|_, process| !Weak::ptr_eq(&Arc::downgrade(process), &weak));
        });
        all.insert(key, Arc::clone(&process));
        Ok(process)
    }
}

impl Process {
    async fn send(self: Arc<Self>, mut message: Value) -> Result<Reply, Failure> {
        let mut reply = empty(StatusCode::ACCEPTED);
        if message.get("method").is_some() && message.get("id").is_some() {
            let (messages, mut received) = mpsc::channel(MESSAGES_IN_FLIGHT);
            let progress_token = message["params"]["_meta"]["progressToken"].clone();
            let awaited = Awaited(
                Arc::downgrade(&self),
                self.expect(Waiting { id: message["id"].take(), progress_token, messages }),
            );
            message["id"] = awaited.1.into();
            let body = stream::poll_fn(move |context| {
                let _until_dropped = &awaited;
                received.poll_recv(context)
            });
            let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"))]);
            reply = Reply { status: StatusCode::OK, headers, body: body.map(|message| Ok(event_of(&message))).boxed() };
        } else if message["method"] == "notifications/cancelled" {
            let mut state = locked(&self.state);
            let cancelled =
                state.waiting.extract_if(.., |_, waiting| waiting.id == message["params"]["requestId"]).next();
            message = cancellation(cancelled.map_or(0, |(number, _)| number));
        }
        self.input.send(message).await.map_err(|_| Failure::error("the command has ended"))?;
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

    /// Who is to have a message from the process. One that names no request goes with the newest.
    fn recipient_of(&self, message: &mut Value) -> Option<mpsc::Sender<Value>> {
        let mut state = locked(&self.state);
        if message.get("method").is_none() {
            let answered = state.waiting.remove(&message.get("id")?.as_u64()?)?;
            (message["id"], state.used) = (answered.id, Instant::now());
            return Some(answered.messages);
        }
        let token = &message["params"]["progressToken"];
        let mut waiting = state.waiting.values().rev();
        waiting
            .find(|waiting| token.is_null() || waiting.progress_token == *token)
            .map(|waiting| waiting.messages.clone())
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

fn key_of(passage: &Passage, session: Option<&str>) -> Hash {
    let mandate = &passage.caller.mandate;
    let person = mandate.person().map(whosent_evidence::Person::identity);
    Hash::of(&[json!([passage.upstream, person, mandate.agents(), session]).to_string().as_bytes()])
}

fn spawn(upstream: &Upstream) -> std::io::Result<(Child, ChildStdin, ChildStdout)> {
    let words = if let Target::Command(words) = &upstream.target { words.split_first() } else { None };
    let (program, arguments) = words.ok_or(std::io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    if let Credential::Stored { name, value } = &upstream.credential {
        command.env(name, value);
    }
    // What it writes to standard error may hold content, which the server's log must not.
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
    Ok((child, stdin, stdout))
}

async fn write(mut stdin: ChildStdin, mut messages: mpsc::Receiver<Value>) -> std::io::Result<()> {
    while let Some(message) = messages.recv().await {
        stdin.write_all(format!("{message}\n").as_bytes()).await?;
    }
    Ok(())
}

/// Ends with the output, or at a line that is too long.
async fn read(stdout: ChildStdout, process: &Weak<Process>) -> std::io::Result<()> {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while (&mut stdout).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? > 0 && line.ends_with(b"\n") {
        let mut message: Value = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(recipient) = process.upgrade().and_then(|process| process.recipient_of(&mut message)) {
            let _ = recipient.send(message).await;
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

fn cancellation(number: u64) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}})
}

fn empty(status: StatusCode) -> Reply {
    Reply { status, headers: HeaderMap::new(), body: stream::empty().boxed() }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
