//! Accepts connections, drops those that stall, and lets the others finish when the server stops.

use std::{pin::pin, time::Duration};

use axum::{Router, extract::ConnectInfo};
use hyper::{
    Request,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpListener,
    sync::watch,
    time::{sleep, timeout},
};

/// For a request's headers, and between two requests. A proxy must give up an idle connection first, or a request
/// could cross its closing, and common ones keep it for up to two minutes.
const HEADER_PATIENCE: Duration = Duration::from_secs(130);
/// How long requests get to finish after `stop`.
const GRACE: Duration = Duration::from_secs(10);
/// Accepting fails while the process has no descriptor to spare.
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(200);

pub async fn serve(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    serve_with(HEADER_PATIENCE, listener, routes, stop).await;
}

async fn serve_with(patience: Duration, listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    let ((stopping, watching), mut stop) = (watch::channel(()), pin!(stop));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((stream, client)) = accepted else {
            sleep(AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let (routes, mut watching) = (TowerToHyperService::new(routes.clone()), watching.clone());
        let answer = service_fn(move |mut request: Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ConnectInfo(client));
            routes.call(request)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .serve_connection(TokioIo::new(stream), answer);
        tokio::spawn(async move {
            let mut connection = pin!(connection);
            tokio::select! {
                _ = connection.as_mut() => return,
                _ = watching.changed() => connection.as_mut().graceful_shutdown(),
            }
            let _ = connection.await;
        });
    }
    drop((listener, watching));
    stopping.send_replace(());
    let _ = timeout(GRACE, stopping.closed()).await;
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
