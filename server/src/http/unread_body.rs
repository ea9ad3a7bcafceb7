//! Ends an HTTP/1 connection whose request was answered before its body had been read, such as with 413 or 429.

use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use http::{HeaderValue, Request, Response, Version, header::CONNECTION};
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use tokio::{
    io::{self, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

const LINGER: Duration = Duration::from_secs(5);

/// Whether a request's connection can take another request.
#[derive(Clone)]
pub struct Reusable(Arc<AtomicBool>);

pub struct WatchedBody {
    body: Incoming,
    reusable: Reusable,
}

pub fn watch(request: Request<Incoming>) -> (Request<WatchedBody>, Reusable) {
    let reusable = Reusable(Arc::new((request.version() > Version::HTTP_11 || request.is_end_stream()).into()));
    (request.map(|body| WatchedBody { body, reusable: reusable.clone() }), reusable)
}

/// Closing while the client still sends would reset the connection, and the client would lose the answer.
pub async fn linger(mut stream: TcpStream) {
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, io::copy(&mut stream, &mut io::sink())).await;
}

impl Reusable {
    /// hyper would close the connection without saying so, and the client's next request on it would fail.
    pub fn tell<B>(&self, mut response: Response<B>) -> Response<B> {
        if !self.0.load(Ordering::Relaxed) {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if frame.is_none() || self.body.is_end_stream() {
            self.reusable.0.store(true, Ordering::Relaxed);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
