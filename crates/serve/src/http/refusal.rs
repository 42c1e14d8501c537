//! Responses, and errors as JSON with their cause.

use std::fmt::Display;

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use sensemill_core::Error;
use serde_json::{Value, json};

pub(super) type Body = UnsyncBoxBody<Bytes, Error>;
pub(super) type Response = hyper::Response<Body>;

pub(super) const JSON: &str = "application/json";

pub(super) fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub(super) fn response(media_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

pub(super) fn json_response(value: &Value) -> Response {
    response(JSON, whole(format!("{value}\n")))
}

/// Why a request gets no answers.
pub(super) struct Refusal {
    status: StatusCode,
    cause: String,
    allowed: Option<&'static str>,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, cause: impl Display) -> Self {
        Self { status, cause: cause.to_string(), allowed: None }
    }

    pub(super) fn bad_request(cause: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub(super) fn wrong_method(allowed: &'static str) -> Self {
        let cause = format!("this path takes {allowed}");
        Self { allowed: Some(allowed), ..Self::new(StatusCode::METHOD_NOT_ALLOWED, cause) }
    }

    pub(super) fn into_response(self) -> Response {
        let mut response = json_response(&json!({ "error": self.cause }));
        *response.status_mut() = self.status;
        response
            .headers_mut()
            .extend(self.allowed.map(|methods| (header::ALLOW, HeaderValue::from_static(methods))));
        response
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(_) => Self::bad_request(error),
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}
