//! Accepts connections, drops those that stall, and lets the others finish when the server stops.

use std::{
    pin::{Pin, pin},
    time::Duration,
};

use axum::{Router, extract::ConnectInfo};
use futures::TryFutureExt;
use hyper::{
    Request,
    server::conn::{http1, http2},
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpListener,
    sync::watch,
    time::{sleep, timeout},
};

use super::unread_body;

/// For a request's headers, and between two requests. A proxy must give up an idle connection first, or a request
/// could cross its closing, and common ones keep it for up to two minutes.
const HEADER_TIMEOUT: Duration = Duration::from_secs(130);
/// How long requests get to finish after `stop`.
const GRACE: Duration = Duration::from_secs(10);
const HTTP2_START: &[u8; 3] = b"PRI";
/// Accepting fails while the process has no descriptor to spare.
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(200);

pub async fn serve(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    serve_with(HEADER_TIMEOUT, listener, routes, stop).await;
}

async fn serve_with(idle_timeout: Duration, listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    let (stopping, watching) = watch::channel(());
    let mut stop = pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((mut stream, client)) = accepted else {
            sleep(AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let routes = TowerToHyperService::new(routes.clone());
        let mut watching = watching.clone();
        let answer = service_fn(move |mut request: Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(client));
            let (request, reusable) = unread_body::watch(request);
            routes.call(request).map_ok(move |response| reusable.tell(response))
        });
        tokio::spawn(async move {
            // gRPC speaks HTTP/2 from its first byte.
            let mut start = [0; HTTP2_START.len()];
            let has_spoken = tokio::select! {
                peeked = timeout(idle_timeout, stream.peek(&mut start)) => matches!(peeked, Ok(Ok(1..))),
                _ = watching.changed() => false,
            };
            if !has_spoken {
                return;
            }

            if start == *HTTP2_START {
                let mut builder = http2::Builder::new(TokioExecutor::new());
                builder.timer(TokioTimer::new()).keep_alive_interval(idle_timeout);
                until_stopped(
                    builder.serve_connection(TokioIo::new(stream), answer),
                    watching,
                    http2::Connection::graceful_shutdown,
                )
                .await;
            } else {
                let mut builder = http1::Builder::new();
                builder.timer(TokioTimer::new()).header_read_timeout(idle_timeout);
                let connection = builder.serve_connection(TokioIo::new(&mut stream), answer);
                until_stopped(connection, watching, http1::Connection::graceful_shutdown).await;
                unread_body::linger(stream).await;
            }
        });
    }
    drop((listener, watching));
    stopping.send_replace(());
    let _ = timeout(GRACE, stopping.closed()).await;
}

async fn until_stopped<C: Future>(connection: C, mut watching: watch::Receiver<()>, wind_down: fn(Pin<&mut C>)) {
    let mut connection = pin!(connection);
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = watching.changed() => wind_down(connection.as_mut()),
    }
    connection.await;
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpStream,
    };

    use super::*;

    #[tokio::test]
    async fn a_client_that_stalls_in_its_headers_is_dropped() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        client.write_all(b"POST /v1/ev").await.unwrap();
        tokio::spawn(serve_with(Duration::from_millis(50), listener, Router::new(), std::future::pending()));
        assert!(timeout(Duration::from_secs(60), client.read_to_end(&mut Vec::new())).await.is_ok());
    }
}
