//! The HTTP API, with one route for each command of the catalogue, and the server that it shares with the console.

use crate::{
    listener,
    listener::{Connection, EvictionRank},
    metrics,
};
use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Path, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, any, get, on},
};
use budgets::{
    HOOK_MAX_BODY_BYTES, HTTP_MAX_BODY_BYTES, HTTP_MAX_BUFFERED_BYTES, HTTP_MAX_CONNECTIONS, HTTP_REQUEST_SECONDS,
    HTTP_UNMETERED_BYTES, HTTP_WORKERS,
};
use contract::{API_PREFIX, Access, CATALOGUE, Command, RefusalKind};
use hyper::service::{Service, service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use mailda_base::error::{Error, Result, forbidden};
use mailda_commands::Node;
use mailda_console::Console;
use mailda_services::hooks::Credentials;
use mailda_web::{
    pool::Pool,
    uploads::Uploads,
    web::{WholeBody, fields, json_items, read_body, require_few, status_of},
};
use serde_json::json;
use std::sync::Arc;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
};

pub(crate) fn router(node: &Node) -> Result<Router> {
    let pool = Pool::new(node, HTTP_WORKERS.size())?;
    let uploads = Uploads::new(HTTP_MAX_BUFFERED_BYTES, HTTP_UNMETERED_BYTES);
    // A worker of its own, so that a busy Node is not taken for a dead one.
    let health = Pool::new(node, 1)?;
    let openapi = Bytes::from(contract::openapi().to_string());
    let mut router = Router::new()
        .route(
            "/healthz",
            get(|| async move { respond(health.run(Node::ping).await.map(|()| json!({"ok": true}).to_string())) }),
        )
        .route(
            &format!("{API_PREFIX}openapi.json"),
            get(|| async move { ([(header::CONTENT_TYPE, "application/json")], openapi) }),
        )
        .route("/metrics", get(metrics))
        .route("/mcp", axum::routing::post(agent))
        .route("/hooks/{connector}/{hook}", axum::routing::post(hook))
        .route("/api/{*unknown}", any(|| async { respond(Err(no_such_command())) }));
    for command in CATALOGUE {
        let methods =
            if command.access == Access::Read { MethodFilter::POST.or(MethodFilter::GET) } else { MethodFilter::POST };
        let handler =
            move |State((pool, uploads)), request| async move { respond(call(command, pool, uploads, request).await) };
        router = router.route(&format!("{API_PREFIX}{}", command.name), on(methods, handler));
    }
    let console = Console {
        pool: pool.clone(),
        sign_in_pool: Pool::new(node, 1)?,
        provider_pool: Pool::new(node, 1)?,
        uploads: uploads.clone(),
        rating_requests: Default::default(),
    };
    Ok(router.fallback(|request| console.handle(request)).with_state((pool, uploads)))
}

pub(crate) async fn listen(socket: TcpListener, router: Router, stopping: watch::Receiver<bool>) {
    listener::accept(socket, HTTP_MAX_CONNECTIONS, stopping, |stream, connection| {
        let served = serve(stream, router.clone(), connection.clone());
        async move { _ = connection.unless_evicted(served).await }
    })
    .await;
}

async fn serve(stream: TcpStream, router: Router, connection: Connection) {
    let router = TowerToHyperService::new(router);
    let marked = connection.clone();
    let service = service_fn(move |request| {
        marked.mark(EvictionRank::Active);
        router.call(request)
    });
    let mut server = hyper::server::conn::http1::Builder::new();
    server
        .timer(TokioTimer::new())
        .header_read_timeout(HTTP_REQUEST_SECONDS.duration())
        .max_buf_size(HTTP_UNMETERED_BYTES.size());
    let mut served = std::pin::pin!(server.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = served.as_mut() => {}
        () = connection.stopping() => {
            served.as_mut().graceful_shutdown();
            _ = served.await;
        }
    }
}

fn no_such_command() -> Error {
    let fix = format!("{API_PREFIX}openapi.json lists the commands.");
    RefusalKind::NotFound
        .refusal("E_NO_SUCH_COMMAND", "there is no such command", "Each command has one exact path.", fix)
        .into()
}

fn bearer(headers: &HeaderMap) -> String {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.into())
        .unwrap_or_default()
}

async fn metrics(State((pool, _)): State<(Arc<Pool>, Uploads)>, headers: HeaderMap) -> Response {
    match pool.run(move |node| node.bearer(&bearer(&headers))?.acting(node).metrics()).await {
        Ok(all) => ([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], metrics::text(&all)).into_response(),
        Err(error) => respond(Err(error)),
    }
}

/// The caller is known before their body is read.
async fn admit(pool: &Arc<Pool>, uploads: &Uploads, headers: &HeaderMap, body: Body) -> Result<(String, WholeBody)> {
    let token = bearer(headers);
    let token = pool.run(move |node| node.bearer(&token).map(|_| token)).await?;
    Ok((token, read_body(body, HTTP_MAX_BODY_BYTES, uploads).await?))
}

async fn hook(
    State((pool, uploads)): State<(Arc<Pool>, Uploads)>,
    Path(names): Path<(String, String)>,
    request: Request,
) -> Response {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let credentials = Credentials {
        bearer: bearer(&head.headers),
        id: header("webhook-id").or_else(|| header("idempotency-key")).unwrap_or_default(),
        timestamp: header("webhook-timestamp").unwrap_or_default(),
        signature: header("webhook-signature").unwrap_or_default(),
    };
    let call = Arc::new((names.0, names.1, credentials));
    let taken = async {
        let early = call.clone();
        pool.run(move |node| node.admit_hook_call(&early.0, &early.1, &early.2)).await?;
        let body = read_body(body, HOOK_MAX_BODY_BYTES, &uploads).await?;
        pool.run(move |node| node.take_hook_call(&call.0, &call.1, &call.2, body.bytes())).await
    };
    respond(taken.await.map(|taken| json!(taken).to_string()))
}

/// MCP's Streamable HTTP, with no sessions and no streams.
async fn agent(State((pool, uploads)): State<(Arc<Pool>, Uploads)>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    if head.headers.contains_key(header::ORIGIN) {
        return respond(Err(forbidden(
            "E_FOREIGN_ORIGIN",
            "the request came from a web page",
            "No page is a client of this.",
            "Call it from a program.",
        )));
    }
    let header = |name| head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let headers = mailda_mcp::Headers {
        version: header("mcp-protocol-version"),
        method: header("mcp-method"),
        name: header("mcp-name"),
    };
    let answer = async {
        let (token, body) = admit(&pool, &uploads, &head.headers, body).await?;
        let answer = move |node: &Node| {
            Ok(mailda_mcp::Server { access: Some((node, &token)) }.answer(body.bytes(), Some(&headers)))
        };
        pool.run(answer).await
    };
    match answer.await {
        Ok(Some(mailda_mcp::Answer { status, body })) => {
            (StatusCode::from_u16(status).unwrap_or_default(), respond(Ok(body.to_string()))).into_response()
        }
        Ok(None) => StatusCode::ACCEPTED.into_response(),
        Err(error) => respond(Err(error)),
    }
}

async fn call(command: &'static Command, pool: Arc<Pool>, uploads: Uploads, request: Request) -> Result<String> {
    let (head, body) = request.into_parts();
    let (token, body) = admit(&pool, &uploads, &head.headers, body).await?;
    let response = pool.run(move |node| {
        let query = head.uri.query().unwrap_or_default();
        let body = body.bytes();
        let request = match head.method {
            Method::POST if !query.is_empty() => {
                return Err(command.bad_request("a POST takes its parameters in its body").into());
            }
            Method::POST if !body.is_empty() => {
                require_few(json_items(body))?;
                serde_json::from_slice(body)
                    .map_err(|error| command.bad_request(&format!("it is not JSON: {error}")))?
            }
            _ => command.request_from_text(fields(query.as_bytes()))?,
        };
        // Again, since the token may have been revoked while the body arrived.
        node.bearer(&token)?.acting(node).call_json(command, request)
    });
    let response = response.await;
    if command.access == Access::Write {
        tracing::info!(command = command.name, done = response.is_ok(), "command called");
    }
    response
}

fn respond(outcome: Result<String>) -> Response {
    let (status, body) = outcome.map_err(status_of).map_or_else(
        |(status, refusal)| (status, json!({"error": refusal}).to_string()),
        |body| (StatusCode::OK, body),
    );
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let mut response = (status, headers, body).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
