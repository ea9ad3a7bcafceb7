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

/// For a request's headers, and between two requests.
const HEADER_PATIENCE: Duration = Duration::from_secs(20);
/// How long requests get to finish after `stop`.
const GRACE: Duration = Duration::from_secs(10);
/// Accepting fails while the process has no descriptor to spare.
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(200);

pub async fn serve(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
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
            .header_read_timeout(HEADER_PATIENCE)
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
