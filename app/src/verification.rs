//! Runs the verifier in a Web Worker. A verdict reaches a page from here alone, never from the server.

use js_sys::{Object, Reflect};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{File, MessageEvent, Worker, WorkerOptions, WorkerType};
use whosent_evidence::{
    Period,
    verify::{Check, CheckState, Coverage, Failure, Status, Verdict},
};

use crate::{Visit, components::Watcher};

/// A server that never answers has not proven anything.
const PROOF_TIMEOUT_MS: u32 = 20_000;

#[derive(Clone)]
pub enum Bundle {
    /// Wrapped, so that the server, whose tasks change threads, can hold an empty signal of this type.
    File(SendWrapper<File>),
    /// The proof of one record, exactly as the page shows it.
    Proof(String),
    /// The URL of a bundle with every record's header, and the period whose parts it must hold, if any.
    WholeLog(String, Option<Period>),
    /// The URL of a consistency proof.
    Outline(String),
    /// One of the tamper lab's.
    Specimen(String),
}

/// What the reader obtained from somewhere other than the bundle, each as its text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Given {
    pub key: Option<String>,
    pub issuers: Option<String>,
    pub kept: Vec<String>,
    pub policy: Option<String>,
    pub tsa_roots: Option<String>,
}

#[derive(Clone)]
pub struct Job {
    pub bundle: Bundle,
    pub given: Given,
    /// The system that the page is about. One key signs every log, so a sound bundle may still be the wrong one.
    pub system: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Leaves done, and in all.
    Progress(u64, u64),
    Verdict(Box<Verdict>),
    Error(String),
}

/// Verifies whatever `job` names, and starts again when that changes. `None` while there is no job, and on the server.
pub fn verify(job: impl Fn() -> Option<Job> + 'static) -> ReadSignal<Option<State>> {
    let (state, set_state) = signal(None);
    let script = format!("{}/verify-worker.js", Visit::current().assets);
    let watcher = use_context::<Watcher>();
    Effect::new(move |previous: Option<Option<Running>>| {
        drop(previous);
        let job = job();
        set_state.set(job.as_ref().map(|_| State::Progress(0, 0)));
        let started = Running::start(&script, job?, set_state, watcher);
        started.map_err(|_| set_state.set(Some(State::Error("this browser cannot start the verifier".into())))).ok()
    });
    state
}

/// The worker stops when this is dropped.
struct Running {
    worker: Worker,
    listener: Closure<dyn Fn(JsValue)>,
}

impl Running {
    fn start(
        script: &str,
        job: Job,
        state: WriteSignal<Option<State>>,
        watcher: Option<Watcher>,
    ) -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let system = job.system;
        let whole_log = if let Bundle::WholeLog(_, period) = job.bundle { Some(period) } else { None };
        let watcher = watcher.filter(|_| matches!(job.bundle, Bundle::Proof(_) | Bundle::WholeLog(..)));
        let listener = Closure::new(move |event: JsValue| {
            let text = event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string());
            let mut next = text.and_then(|text| serde_json::from_str(&text).ok());
            if let (Some(State::Verdict(verdict)), Some(system)) = (&mut next, &system) {
                require_system(verdict, system);
                if let Some(period) = whole_log {
                    require_whole_log(verdict, period);
                }
                watcher.inspect(|watcher| watcher.compare(system, verdict));
            }
            state.try_set(next.or(Some(State::Error("the verifier could not be loaded; reload the page".into()))));
        });
        let running = Self { worker: Worker::new_with_options(script, &options)?, listener };
        running.worker.set_onmessage(Some(running.listener.as_ref().unchecked_ref()));
        running.worker.set_onerror(Some(running.listener.as_ref().unchecked_ref()));
        let message = Object::new();
        let set = |name: &str, value: JsValue| Reflect::set(&message, &name.into(), &value);
        let mut given = serde_json::json!(job.given);
        given["acceptSelection"] = matches!(job.bundle, Bundle::Proof(_) | Bundle::Outline(_)).into();
        set("given", given.to_string().into())?;
        match job.bundle {
            Bundle::File(file) => set("file", file.take().into()),
            Bundle::Proof(text) | Bundle::Specimen(text) => set("text", text.into()),
            Bundle::WholeLog(url, _) => set("url", url.into()),
            Bundle::Outline(url) => set("url", url.into()).and(set("timeoutMs", PROOF_TIMEOUT_MS.into())),
        }?;
        running.worker.post_message(&message)?;
        Ok(running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

fn require_system(verdict: &mut Verdict, system: &str) {
    if let Some(log) = verdict.log.as_ref().filter(|log| log.origin.split('/').nth(1) != Some(system)) {
        let message = format!("this is the log {}, not that of {system}", log.origin);
        reject(verdict, Check::Format, message);
    }
}

/// A sound run of one week must not pass for the whole log.
fn require_whole_log(verdict: &mut Verdict, parts_of: Option<Period>) {
    let covered = match &verdict.coverage {
        Some(Coverage::Run { run, .. }) => Some(run.period()),
        Some(Coverage::Selection) => None,
        None => return,
    };
    if verdict.skips > 0 || covered != parts_of {
        reject(verdict, Check::Completeness, "the server sent less of the log than was asked for".into());
    }
}

/// Fails a verdict on a bundle that is not the one that was asked for.
pub fn reject(verdict: &mut Verdict, check: Check, message: String) {
    verdict.failures.push(Failure::whole(check, message));
    verdict.checks.insert(check, CheckState::Failed);
    verdict.ok = false;
    verdict.status = Status::Failed;
}
