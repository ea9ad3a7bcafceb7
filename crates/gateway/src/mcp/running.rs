//! The requests under way on this server, so that another request can cancel them or give them more time.

use std::sync::{Arc, Mutex, Weak};

use serde_json::Value;
use tokio::{
    sync::Notify,
    time::{Instant, sleep_until},
};
use whosent_log::locked;

use super::message::comparable;

#[derive(Default)]
pub struct Running(Mutex<Vec<Weak<Handle>>>);

pub struct Handle {
    /// Of its caller and session.
    place: String,
    id: Value,
    cancelled: Notify,
    deadline: Mutex<Instant>,
}

impl Running {
    pub fn add(&self, handle: &Arc<Handle>) {
        let mut all = locked(&self.0);
        all.retain(|handle| handle.strong_count() > 0);
        all.push(Arc::downgrade(handle));
    }

    /// Returns whether there was such a request.
    pub fn cancel(&self, place: &str, id: &Value) -> bool {
        let newest = self.in_place(place).into_iter().rfind(|handle| handle.id == comparable(id));
        newest.inspect(|handle| handle.cancelled.notify_one()).is_some()
    }

    pub fn extend(&self, place: &str, deadline: Instant) {
        self.in_place(place).iter().for_each(|handle| handle.set_deadline(deadline));
    }

    fn in_place(&self, place: &str) -> Vec<Arc<Handle>> {
        locked(&self.0).iter().filter_map(Weak::upgrade).filter(|handle| handle.place == place).collect()
    }
}

impl Handle {
    pub fn new(place: String, id: &Value, deadline: Instant) -> Self {
        Self { place, id: comparable(id), cancelled: Notify::new(), deadline: deadline.into() }
    }

    pub fn set_deadline(&self, deadline: Instant) {
        *locked(&self.deadline) = deadline;
    }

    pub async fn until_cancelled(&self) {
        self.cancelled.notified().await;
    }

    pub async fn until_late(&self) {
        let deadline = || *locked(&self.deadline);
        while Instant::now() < deadline() {
            sleep_until(deadline()).await;
        }
    }
}
