//! Upstreams that speak MCP on standard input and output, with answers that look like HTTP's.
//!
//! No process serves two callers: each session has its own, and so has each chain of person and agents without one.

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use serde_json::json;
use whosent_evidence::Hash;
use whosent_identity::{Credential, Upstream};
use whosent_log::locked;

use super::{
    Request,
    process::{Events, Process},
    request::SESSION_HEADER,
};
use crate::{
    reply::{Failure, Reply},
    sandbox::Sandbox,
};

const MAX_PROCESSES: usize = 64;
const MAX_PER_OWNER: usize = 16;

pub struct Processes {
    all: Arc<Mutex<HashMap<Hash, Owned>>>,
    sandbox: Sandbox,
}

struct Owned {
    /// A person, or an agent that acts for nobody.
    owner: String,
    process: Arc<Process>,
}

impl Processes {
    pub fn new(sandbox: Sandbox) -> Self {
        Self { all: Arc::default(), sandbox }
    }

    pub(super) async fn send(
        &self,
        upstream: &Upstream,
        (owner, caller): (&str, &str),
        request: &Request,
    ) -> Result<Reply, Failure> {
        let named = request.session();
        let begun = (request.rpc_method() == Some("initialize")).then(whosent_identity::random_id).transpose()?;
        let confinement = (upstream.is_unsandboxed, &upstream.roots_within);
        let identity = json!([caller, confinement, upstream.credential, begun.as_deref().or(named)]);
        let key = Hash::of(&[identity.to_string().as_bytes()]);
        let found = locked(&self.all).get(&key).map(|owned| Arc::clone(&owned.process));
        let events = match (found, &request.method) {
            (_, &Method::GET) if named.is_none() => return Ok(empty(StatusCode::METHOD_NOT_ALLOWED)),
            (_, &Method::DELETE) => {
                return Ok(empty(locked(&self.all).remove(&key).map_or(StatusCode::NOT_FOUND, |_| StatusCode::OK)));
            }
            (Some(process), &Method::GET) => Some(process.listen()),
            (Some(process), _) => process.send(request).await?,
            (None, _) if named.is_some() && begun.is_none() => return Ok(empty(StatusCode::NOT_FOUND)),
            (None, _) => self.start(key, owner, upstream)?.send(request).await?,
        };
        let mut reply = events.map_or_else(|| empty(StatusCode::ACCEPTED), |events| streamed(events, upstream));
        reply.headers.extend(begun.and_then(|id| Some((HeaderName::from_static(SESSION_HEADER), id.parse().ok()?))));
        Ok(reply)
    }

    fn start(&self, key: Hash, owner: &str, upstream: &Upstream) -> Result<Arc<Process>, Failure> {
        let mut all = locked(&self.all);
        if let Some(started_meanwhile) = all.get(&key) {
            return Ok(Arc::clone(&started_meanwhile.process));
        }
        make_room(&mut all, owner)?;
        let registry = Arc::downgrade(&self.all);
        let forget = move |ended: &Weak<Process>| {
            let is_another = |process: &Arc<Process>| !Weak::ptr_eq(&Arc::downgrade(process), ended);
            registry.upgrade().inspect(|all| locked(all).retain(|_, owned| is_another(&owned.process)));
        };
        let process = Process::start(upstream, &self.sandbox, forget);
        let process = process.map_err(|cause| Failure::error(format!("the command cannot start: {cause:#}")))?;
        all.insert(key, Owned { owner: owner.into(), process: Arc::clone(&process) });
        Ok(process)
    }
}

/// Clients seldom end their sessions, and begin a new one when theirs is gone. Whoever has the most gives one up.
fn make_room(all: &mut HashMap<Hash, Owned>, owner: &str) -> Result<(), Failure> {
    let count = |owner: &str| all.values().filter(|owned| owned.owner == owner).count();
    let is_at_quota = count(owner) >= MAX_PER_OWNER;
    if is_at_quota || all.len() >= MAX_PROCESSES {
        let candidates = all.iter().filter(|(_, owned)| !is_at_quota || owned.owner == owner);
        let idle = candidates
            .filter_map(|(key, owned)| Some(((Reverse(count(&owned.owner)), owned.process.idle_since()?), *key)));
        let busy = if is_at_quota {
            "all 16 of the caller's processes are busy"
        } else {
            "all 64 of the gateway's processes are busy"
        };
        let (_, key) = idle.min_by_key(|(rank, _)| *rank).ok_or_else(|| Failure::error(busy))?;
        all.remove(&key);
    }
    Ok(())
}

fn streamed(events: Events, upstream: &Upstream) -> Reply {
    let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"))]);
    let credential = if let Credential::Stored { value, .. } = &upstream.credential { value } else { "" };
    Reply::new(StatusCode::OK, headers, events.map(|event| Ok(event.0)).boxed(), credential)
}

fn empty(status: StatusCode) -> Reply {
    Reply::new(status, HeaderMap::new(), stream::empty().boxed(), "")
}
