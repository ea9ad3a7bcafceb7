//! One running command: which of its messages goes to which of the agent's requests.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
    time::{Duration, Instant},
};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::{mpsc, watch},
};
use whosent_identity::Upstream;
use whosent_log::locked;

use super::{INTERNAL_ERROR, Message, Request, cancellation, command::Running, roots, rpc_error};
use crate::{events::Event, reply::Failure, sandbox::Sandbox};

const MAX_LINE_BYTES: u64 = 32 << 20;
const MESSAGES_IN_FLIGHT: usize = 64;
const MAX_UNDELIVERED: usize = 16;
const ENDED: &str = "the upstream's command has ended; run it by hand to see why";
const IDLE: Duration = Duration::from_secs(10 * 60);
/// A command narrows what it touches by the client's roots, so a call waits for them. MCP has no word for "I will not
/// ask" or "I have applied them", so those two waits are fixed.
const TIME_TO_ASK: Duration = Duration::from_secs(1);
const TIME_TO_NAME: Duration = Duration::from_secs(5);
const TIME_TO_APPLY: Duration = Duration::from_millis(250);

pub type Events = BoxStream<'static, Event>;

pub struct Process {
    _running: Running,
    input: mpsc::Sender<String>,
    state: Mutex<State>,
    roots: watch::Sender<Roots>,
    folders: Vec<PathBuf>,
}

#[derive(Clone)]
enum Roots {
    /// With the id of the command's request.
    Asked(Value),
    SettledAt(Instant),
}

struct State {
    /// By the id that the process was given. Clients without a session may all choose the same.
    waiting: BTreeMap<u64, Waiting>,
    /// The stream that the client keeps open for what belongs to no request.
    listener: Option<mpsc::Sender<Event>>,
    /// The process's own requests that came while no stream was open.
    undelivered: Vec<Event>,
    has_roots: bool,
    requests: u64,
    used: Instant,
}

struct Waiting {
    id: Value,
    progress_token: Value,
    messages: mpsc::Sender<Event>,
}

/// Tells the process when nobody waits for an answer any more.
struct Awaited(Weak<Process>, u64);

impl Process {
    pub fn start(
        upstream: &Upstream,
        sandbox: &Sandbox,
        on_end: impl FnOnce(&Weak<Self>) + Send + 'static,
    ) -> anyhow::Result<Arc<Self>> {
        let (running, stdin, stdout) = Running::start(upstream, sandbox)?;
        let (input, lines) = mpsc::channel(MESSAGES_IN_FLIGHT);
        let now = Instant::now();
        let state = State {
            waiting: BTreeMap::new(),
            listener: None,
            undelivered: Vec::new(),
            has_roots: false,
            requests: 0,
            used: now,
        };
        let process = Arc::new(Self {
            _running: running,
            input,
            state: state.into(),
            roots: watch::Sender::new(Roots::SettledAt(now)),
            folders: roots::folders_of(upstream),
        });
        let weak = Arc::downgrade(&process);
        tokio::spawn(async move {
            tokio::select! {
                _ = write(stdin, lines) => {}
                _ = read(stdout, &weak) => {}
                () = until_idle(&weak) => {}
            }
            weak.upgrade().inspect(|process| process.fail_all());
            on_end(&weak);
        });
        Ok(process)
    }

    /// Returns the messages up to the answer, unless the request expects none.
    pub async fn send(self: Arc<Self>, request: &Request) -> Result<Option<Events>, Failure> {
        let mut message =
            Message::read(&request.body).ok_or_else(|| Failure::error("the request is no JSON object"))?;
        roots::confine(&mut message, &self.folders);
        self.follow_roots(request, &message);
        if !request.expects_answer() {
            return self.write(&message).await.map(|()| None);
        }
        let (number, received) = self.expect(request);
        let awaited = Awaited(Arc::downgrade(&self), number);
        message.set("id", &number);
        let is_listing = request.rpc_method().is_some_and(|method| method.ends_with("/list"));
        if is_listing || self.roots.borrow().are_settled() {
            self.write(&message).await?;
        } else {
            // The request for roots may reach the client only on this very stream.
            tokio::spawn(self.write_after_roots(message, number));
        }
        let until_dropped = move |_: &Event| {
            let _kept = &awaited;
        };
        Ok(Some(received.inspect(until_dropped).boxed()))
    }

    /// The new stream takes the place of an earlier one.
    pub fn listen(&self) -> Events {
        let mut state = locked(&self.state);
        let (messages, received) = state.open_stream();
        state.listener = Some(messages);
        received
    }

    pub fn idle_since(&self) -> Option<Instant> {
        let state = locked(&self.state);
        state.waiting.is_empty().then_some(state.used)
    }

    /// Also returns the id under which the process is to answer.
    fn expect(&self, request: &Request) -> (u64, Events) {
        let mut state = locked(&self.state);
        state.requests += 1;
        state.used = Instant::now();
        let number = state.requests;
        let (messages, received) = state.open_stream();
        let progress_token = request.params()["_meta"]["progressToken"].clone();
        state.waiting.insert(number, Waiting { id: request.sent_id().clone(), progress_token, messages });
        (number, received)
    }

    async fn write(&self, message: &Message) -> Result<(), Failure> {
        self.input.send(message.to_line()).await.map_err(|_| Failure::error(ENDED))
    }

    fn follow_roots(&self, request: &Request, message: &Message) {
        let mut state = locked(&self.state);
        let roots = self.roots.borrow().clone();
        let pause = match (request.rpc_method(), roots) {
            (Some("initialize"), _) => return state.has_roots = request.params()["capabilities"]["roots"].is_object(),
            (Some("notifications/initialized" | "notifications/roots/list_changed"), Roots::SettledAt(_))
                if state.has_roots =>
            {
                TIME_TO_ASK
            }
            (None, Roots::Asked(id)) if message.answers(&id) => TIME_TO_APPLY,
            _ => return,
        };
        self.roots.send_replace(Roots::SettledAt(Instant::now() + pause));
    }

    async fn write_after_roots(self: Arc<Self>, message: Message, number: u64) {
        let mut roots = self.roots.subscribe();
        let limit = Instant::now() + TIME_TO_NAME;
        while Instant::now() < limit && !roots.borrow().are_settled() {
            let until = if let Roots::SettledAt(time) = *roots.borrow_and_update() { time } else { limit };
            let _ = tokio::time::timeout_at(until.into(), roots.changed()).await;
        }
        if !roots.borrow().are_settled() {
            let waiting = locked(&self.state).waiting.remove(&number);
            waiting.inspect(|waiting| waiting.fail("the client has not answered the upstream's request for its roots"));
        } else if locked(&self.state).waiting.contains_key(&number) {
            let _ = self.write(&message).await;
        }
    }

    /// Who is to have a message from the process, and as which event. One that names no request goes with the newest.
    fn address(&self, mut message: Message) -> Option<(mpsc::Sender<Event>, Event)> {
        let mut state = locked(&self.state);
        if !message.has("method") {
            let answered = state.waiting.remove(&message.get("id")?)?;
            state.used = Instant::now();
            message.set("id", &answered.id);
            return Some((answered.messages, Event::of(message.to_line())));
        }
        if let Some(id) = message.id().filter(|_| message.is("method", "roots/list")) {
            self.roots.send_replace(Roots::Asked(id));
        }
        let token: Value = message.inner("params").get("progressToken").unwrap_or_default();
        let waiting = state.waiting.values().rfind(|waiting| token.is_null() || waiting.progress_token == token);
        let listener = state.listener.as_ref().filter(|listener| !listener.is_closed());
        let recipient = waiting.map(|waiting| &waiting.messages).or(listener).cloned();
        if recipient.is_none() && message.has("id") && state.undelivered.len() < MAX_UNDELIVERED {
            state.undelivered.push(Event::stray(&message.to_line()));
        }
        let line = message.to_line();
        Some((recipient?, if state.waiting.len() > 1 { Event::stray(&line) } else { Event::of(line) }))
    }

    fn fail_all(&self) {
        let mut state = locked(&self.state);
        state.listener = None;
        std::mem::take(&mut state.waiting).values().for_each(|waiting| waiting.fail(ENDED));
    }
}

impl State {
    /// The stream starts with what could not be delivered before.
    fn open_stream(&mut self) -> (mpsc::Sender<Event>, Events) {
        let (messages, mut received) = mpsc::channel(MESSAGES_IN_FLIGHT);
        let later = stream::poll_fn(move |context| received.poll_recv(context));
        (messages, stream::iter(std::mem::take(&mut self.undelivered)).chain(later).boxed())
    }
}

impl Roots {
    fn are_settled(&self) -> bool {
        matches!(self, Self::SettledAt(time) if *time <= Instant::now())
    }
}

impl Waiting {
    fn fail(&self, reason: &str) {
        let _ = self.messages.try_send(Event::of(rpc_error(&self.id, INTERNAL_ERROR, reason)));
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(process) =
            self.0.upgrade().filter(|process| locked(&process.state).waiting.remove(&self.1).is_some())
        {
            let _ = process.input.try_send(cancellation(&self.1.into()).to_string());
        }
    }
}

async fn write(mut stdin: ChildStdin, mut messages: mpsc::Receiver<String>) -> std::io::Result<()> {
    while let Some(message) = messages.recv().await {
        stdin.write_all(format!("{message}\n").as_bytes()).await?;
    }
    Ok(())
}

/// Ends with the output, or at a line that is too long.
async fn read(stdout: ChildStdout, process: &Weak<Process>) -> std::io::Result<()> {
    let mut stdout = BufReader::new(stdout);
    let mut line = Vec::new();
    while (&mut stdout).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? > 0 && line.ends_with(b"\n") {
        if let Some((recipient, event)) = process.upgrade().and_then(|process| process.address(Message::read(&line)?)) {
            let _ = recipient.send(event).await;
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
