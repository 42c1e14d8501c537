//! A store on S3, or on a server that speaks its protocol and honours conditional writes.

use std::error::Error as _;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::multipart::MultipartStore;
use object_store::path::Path;
use object_store::{
    ClientConfigKey, Error as S3Error, ObjectStore, ObjectStoreExt, PutMode, PutPayload, UpdateVersion,
};
use sensemill_core::{Error, Result};
use sensemill_disk::interrupt;

use crate::backend::{Backend, MAX_SMALL_FILE, PART_BYTES, Seen};
use crate::retry::Patience;

/// Set to 1, this lets the client ask the instance, container or pod for its role's keys.
const USE_ROLE: &str = "SENSEMILL_AWS_ROLE";
const PARTS_IN_FLIGHT: usize = 4;
/// S3's limit for one upload.
const MAX_PARTS: usize = 10_000;

pub(crate) struct S3 {
    client: AmazonS3,
    bucket: String,
    prefix: Path,
    /// A server that refuses a request may quote it, and a message must not.
    secrets: Vec<String>,
    patience: Patience,
    runtime: tokio::runtime::Runtime,
}

impl S3 {
    /// Opens `BUCKET/PREFIX` with the settings in the `AWS_` variables. It sends no request.
    pub(crate) fn open(location: &str) -> Result<Self> {
        let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
        if bucket.is_empty()
            || !bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
        {
            return Err(Error::refused("an S3 store is s3://BUCKET/PREFIX; keys go in the AWS_ variables"));
        }
        let builder = with_keys(with_transport(AmazonS3Builder::from_env().with_bucket_name(bucket))?)?;
        let secrets =
            [Key::SecretAccessKey, Key::Token, Key::AccessKeyId].map(|key| builder.get_config_value(&key));
        // An error means that the process has chosen its cryptography already.
        #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, which S3 does not require")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(Self {
            client: builder.build().map_err(Error::refused)?,
            bucket: bucket.into(),
            prefix: Path::parse(prefix).map_err(Error::refused)?,
            secrets: secrets.into_iter().flatten().filter(|secret| !secret.is_empty()).collect(),
            patience: Patience::from_env()?,
            runtime: tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(Error::refused)?,
        })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(name.split('/').map(Into::into)).collect()
    }

    fn cannot(&self, action: &'static str, name: &str, error: &S3Error) -> Error {
        let mut cause = error.to_string();
        // The first cause, such as a refused connection, is not in the message.
        let first =
            std::iter::successors(error.source(), |&cause| cause.source()).last().map(ToString::to_string);
        cause.extend(first.filter(|first| !cause.contains(first)).map(|first| format!(": {first}")));
        let cause = self.secrets.iter().fold(cause, |cause, secret| cause.replace(secret, "***"));
        let path = format!("s3://{}/{}", self.bucket, self.path(name)).into();
        Error::Io { action, path, cause: std::io::Error::other(cause) }
    }

    /// `None` where the file does not exist, but an error where the bucket does not.
    fn unless_absent<T>(
        &self,
        action: &'static str,
        name: &str,
        result: Result<T, S3Error>,
    ) -> Result<Option<T>> {
        match result {
            Err(error @ S3Error::NotFound { .. }) if !error.to_string().contains("NoSuchBucket") => Ok(None),
            result => result.map(Some).map_err(|error| self.cannot(action, name, &error)),
        }
    }

    /// Sends a request, and waits out an outage.
    fn send<T, F: Future<Output = Result<T, S3Error>>>(
        &self,
        request: impl Fn() -> F,
    ) -> Result<Result<T, S3Error>> {
        self.runtime.block_on(self.patience.send(request))
    }

    fn upload_in_parts(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let cannot = |error| self.cannot("write", name, &error);
        let path = &self.path(name);
        let id = &self.send(|| self.client.create_multipart(path))?.map_err(cannot)?;
        let put = |(number, part): (usize, &[u8])| {
            let part = PutPayload::from(part.to_vec());
            async move {
                interrupt::check()?;
                self.patience
                    .send(|| self.client.put_part(path, id, number, part.clone()))
                    .await?
                    .map_err(cannot)
            }
        };
        let parts = bytes.chunks(PART_BYTES.max(bytes.len().div_ceil(MAX_PARTS))).enumerate();
        let parts = self
            .runtime
            .block_on(stream::iter(parts).map(put).buffered(PARTS_IN_FLIGHT).try_collect::<Vec<_>>());
        let outcome = parts.and_then(|parts| {
            let completed = self.send(|| self.client.complete_multipart(path, id, parts.clone()))?;
            // An attempt whose reply was lost may have completed it.
            match completed {
                Err(S3Error::NotFound { .. }) if self.send(|| self.client.head(path))?.is_ok() => Ok(()),
                completed => completed.map(drop).map_err(cannot),
            }
        });
        if outcome.is_err() {
            // Parts that cannot be given up now are left to the bucket's lifecycle rule.
            let _ = self.runtime.block_on(self.client.abort_multipart(path, id));
        }
        outcome
    }
}

fn with_transport(mut builder: AmazonS3Builder) -> Result<AmazonS3Builder> {
    let endpoint = builder.get_config_value(&Key::S3Endpoint).or(builder.get_config_value(&Key::Endpoint));
    if let Some(endpoint) = endpoint {
        let url = reqwest::Url::parse(&endpoint).ok().filter(|url| url.has_host() && !endpoint.contains('@'));
        let url = url
            .ok_or_else(|| Error::refused("AWS_ENDPOINT_URL must be like https://HOST:PORT, with no keys"))?;
        builder = builder.with_allow_http(url.scheme() == "http");
    }
    if std::env::var_os("AWS_TIMEOUT").is_none() {
        builder = builder.with_config(Key::Client(ClientConfigKey::Timeout), "2m");
    }
    Ok(builder.with_retry(Patience::own_retries()))
}

/// Left without keys, object_store would ask a metadata address for some. It does so only if the user says.
fn with_keys(builder: AmazonS3Builder) -> Result<AmazonS3Builder> {
    let is_on =
        |name| std::env::var(name).is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
    if builder.get_config_value(&Key::AccessKeyId).is_some() || is_on(USE_ROLE) {
        Ok(builder)
    } else if is_on("AWS_SKIP_SIGNATURE") {
        Ok(builder.with_access_key_id("").with_secret_access_key(""))
    } else {
        Err(Error::refused(format_args!(
            "S3 needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or {USE_ROLE}=1 to use this \
             machine's role, or AWS_SKIP_SIGNATURE=true for a public bucket"
        )))
    }
}

impl Backend for S3 {
    fn read(&self, name: &str) -> Result<Option<Seen>> {
        let path = self.path(name);
        let read = self.send(|| async {
            let file = self.client.get(&path).await?;
            if file.meta.size > MAX_SMALL_FILE {
                return Err(S3Error::NotSupported { source: "the file is too large".into() });
            }
            Ok(Seen { e_tag: file.meta.e_tag.clone(), bytes: file.bytes().await?.into() })
        })?;
        self.unless_absent("read", name, read)
    }

    fn stream(&self, name: &str, each: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<bool> {
        let path = &self.path(name);
        let Some(file) = self.unless_absent("read", name, self.send(|| self.client.head(path))?)? else {
            return Ok(false);
        };
        let size = file.size;
        let get = |start| {
            self.patience
                .send(move || self.client.get_range(path, start..size.min(start + PART_BYTES as u64)))
        };
        self.runtime.block_on(async {
            let mut parts = stream::iter((0..size).step_by(PART_BYTES)).map(get).buffered(PARTS_IN_FLIGHT);
            while let Some(part) = parts.next().await {
                let Some(part) = self.unless_absent("read", name, part?)? else { return Ok(false) };
                each(&part)?;
            }
            Ok(true)
        })
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if bytes.len() > PART_BYTES {
            return self.upload_in_parts(name, bytes);
        }
        let path = self.path(name);
        let written = self.send(|| self.client.put(&path, bytes.to_vec().into()))?;
        written.map(drop).map_err(|error| self.cannot("write", name, &error))
    }

    fn replace(&self, name: &str, seen: Option<&Seen>, bytes: &[u8]) -> Result<bool> {
        let update =
            |seen: &Seen| PutMode::Update(UpdateVersion { e_tag: seen.e_tag.clone(), version: None });
        let condition = || seen.map_or(PutMode::Create, update).into();
        let path = self.path(name);
        match self.send(|| self.client.put_opts(&path, bytes.to_vec().into(), condition()))? {
            Ok(_) => Ok(true),
            Err(S3Error::Precondition { .. } | S3Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(self.cannot("write", name, &error)),
        }
    }

    fn folders(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.path(folder);
        let listed = self.send(|| self.client.list_with_delimiter(Some(&path)))?;
        let folders = listed.map_err(|error| self.cannot("list", folder, &error))?.common_prefixes;
        Ok(folders.iter().filter_map(Path::filename).map(Into::into).collect())
    }

    fn remove(&self, folder: &str, files: &[&str]) -> Result<()> {
        files.iter().map(|file| format!("{folder}/{file}")).try_for_each(|name| {
            let path = self.path(&name);
            self.unless_absent("remove", &name, self.send(|| self.client.delete(&path))?).map(drop)
        })
    }
}
