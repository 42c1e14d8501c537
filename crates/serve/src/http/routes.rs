//! What each path does.

use std::net::IpAddr;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode};
use serde_json::json;
use tokio::sync::Semaphore;

use super::answers::Answers;
use super::piece::Job;
use super::query::Query;
use super::records;
use super::refusal::{Refusal, Response, json_response, response, whole};
use crate::listener::STALL;
use crate::service::{LARGE_REQUEST, Service};

const PAGE: &str = concat!(
    include_str!("page/index.html"),
    "<style>",
    include_str!("page/style.css"),
    "</style><script>",
    include_str!("page/script.js"),
    "</script>"
);
const PAGE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                           img-src data:; connect-src 'self'; form-action 'none'; frame-ancestors 'none'";

pub(super) struct Routes {
    pub(super) service: Arc<Service>,
    /// The names that a request may call the server besides those of loopback, or `None` for any.
    pub(super) hosts: Option<Vec<String>>,
    /// Records take several times the memory of their JSON, so only so many large bodies are read into them.
    pub(super) large_requests: Arc<Semaphore>,
}

impl Routes {
    pub(super) async fn respond(&self, request: Request<Incoming>) -> Result<Response, Refusal> {
        self.check_host(&request)?;
        let (head, body) = request.into_parts();
        let body = self.receive(body, head.headers.contains_key(header::EXPECT)).await?;
        let query = head.uri.query().unwrap_or_default();
        let is_get = matches!(head.method, Method::GET | Method::HEAD);
        match head.uri.path() {
            "/v1/disambiguate" if head.method == Method::POST => self.disambiguate(query, body).await,
            "/v1/disambiguate" => Err(Refusal::wrong_method("POST")),
            "/" | "/health" | "/v1/health" | "/v1/concept" if !is_get => Err(Refusal::wrong_method("GET")),
            "/" => Ok(page()),
            "/health" | "/v1/health" => Ok(self.health()),
            "/v1/concept" => self.concept(query),
            _ => Err(Refusal::new(
                StatusCode::NOT_FOUND,
                "no such path: there are POST /v1/disambiguate, and GET /v1/concept, /health and /",
            )),
        }
    }

    /// Another site's page can point its own name at loopback, and would then be allowed to read the answers.
    fn check_host(&self, request: &Request<Incoming>) -> Result<(), Refusal> {
        let Some(hosts) = &self.hosts else { return Ok(()) };
        let is_own = |given: &HeaderValue| {
            Authority::try_from(given.as_bytes()).is_ok_and(|authority| {
                let host = authority.host().trim_matches(['[', ']']);
                let mut names = hosts.iter().map(String::as_str).chain(["localhost"]);
                host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
                    || names.any(|name| name.eq_ignore_ascii_case(host))
            })
        };
        match request.headers().get_all(header::HOST).iter().all(is_own) {
            true => Ok(()),
            false => Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "the Host header names another machine: behind a proxy, give its name with --allow-host",
            )),
        }
    }

    /// A body that is too long is still read to its end, since closing with it unread would destroy the response.
    async fn receive(&self, mut body: Incoming, awaits_leave: bool) -> Result<Vec<u8>, Refusal> {
        let limit = self.service.limits.request_bytes;
        let too_long = || {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is over the {limit} bytes of --max-request"),
            )
        };
        let announced = body.size_hint().lower() as usize;
        if awaits_leave && announced > limit {
            return Err(too_long());
        }
        let mut bytes = Vec::new();
        let mut length = 0;
        let reading = async {
            while let Some(frame) = body.frame().await {
                let data = frame?.into_data().unwrap_or_default();
                length += data.len();
                if length.max(announced) <= limit {
                    bytes.extend_from_slice(&data);
                }
            }
            Ok::<_, hyper::Error>(())
        };
        let outcome = tokio::time::timeout(STALL, reading).await;
        if length > LARGE_REQUEST {
            self.service.note_freed_memory();
        }
        match outcome {
            _ if length.max(announced) > limit => Err(too_long()),
            Ok(Ok(())) => Ok(bytes),
            Ok(Err(cause)) => Err(Refusal::bad_request(cause)),
            Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, format!("the body took over {STALL:?}"))),
        }
    }

    async fn disambiguate(&self, query: &str, body: Vec<u8>) -> Result<Response, Refusal> {
        let served = self.service.current();
        let query = Query::parse(query, served.disambiguator().options()).map_err(Refusal::bad_request)?;
        let model = served.name.sha256.as_deref().and_then(|sum| HeaderValue::from_str(sum).ok());
        let is_large = body.len() > LARGE_REQUEST;
        let _turn = if is_large { self.large_requests.clone().acquire_owned().await.ok() } else { None };
        let is_quick = !is_large && query.method.is_none();
        let prepare = move || {
            let pool = served.pool(query.method)?;
            let records = records::read(&body, pool.disambiguator()).map_err(Refusal::bad_request)?;
            Ok::<_, Refusal>((pool, records))
        };
        let fault = |cause| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, cause);
        let (pool, records) = if is_quick {
            prepare()?
        } else {
            tokio::task::spawn_blocking(prepare).await.map_err(fault)??
        };
        let answers =
            Answers::body(Job { service: self.service.clone(), pool, query, _turn }, records).await?;
        let mut response = response(query.media_type(), answers);
        if let Some(model) = model {
            response.headers_mut().insert("sensemill-model", model);
        }
        Ok(response)
    }

    fn health(&self) -> Response {
        let served = self.service.current();
        let options = served.disambiguator().options();
        json_response(&json!({
            "status": "ok",
            "version": served.name.version,
            "sha256": served.name.sha256,
            "method": served.disambiguator().method().to_string(),
            "citations": options.model.as_ref().map(|model| model.summary().totals.citations),
            "vocabulary": options.vocabulary.as_ref().map(|vocabulary| vocabulary.hash()),
        }))
    }

    fn concept(&self, query: &str) -> Result<Response, Refusal> {
        let id = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "id");
        let (_, id) =
            id.ok_or_else(|| Refusal::bad_request("give the concept's id, as in /v1/concept?id=C0009443"))?;
        let served = self.service.current();
        let unknown = |cause| Refusal::new(StatusCode::NOT_FOUND, cause);
        let vocabulary = served.disambiguator().options().vocabulary.as_ref();
        let vocabulary = vocabulary.ok_or_else(|| unknown("the server has no vocabulary"))?;
        let concept =
            vocabulary.concept(&id)?.ok_or_else(|| unknown("the vocabulary has no such concept"))?;
        Ok(json_response(&json!({
            "cui": concept.cui,
            "name": concept.name,
            "types": Vec::from_iter(concept.types()),
            "names": Vec::from_iter(concept.names()),
            "definitions": Vec::from_iter(concept.definitions()),
            "parents": Vec::from_iter(concept.parents()),
            "other_ids": Vec::from_iter(concept.other_ids()),
        })))
    }
}

fn page() -> Response {
    let mut page = response("text/html; charset=utf-8", whole(PAGE));
    page.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(PAGE_POLICY));
    page
}
