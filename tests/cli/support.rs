//! A scratch folder in which tests run the binary as from a shell.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sensemill");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A path in the data folder, `$SENSEMILL_DATA`. Without it the test says that it skips, which CI does not allow.
pub fn data(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("SENSEMILL_DATA").map_or_else(|| "../shared/data".into(), PathBuf::from);
    let path = repository("").join(folder).join(path);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "CI needs {}", path.display());
        // Past the test harness, which would swallow `eprintln!`.
        std::io::stderr().write_all(format!("skipped: {} is absent\n", path.display()).as_bytes()).unwrap();
    }
    path.exists().then_some(path)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Makes a file or folder from elsewhere appear under a name without blanks.
    pub fn link(&self, name: &str, target: &Path) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The files below a folder, sorted, by their names in the sandbox.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}/{}", entry.file_name().display());
            files.extend(if entry.path().is_dir() { self.files(&name) } else { vec![name] });
        }
        files.sort();
        files
    }

    /// `sensemill` with arguments that are split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a shell command line, in which `$SENSEMILL` is the binary.
    pub fn shell(&self, line: &str) -> Output {
        Command::new("sh")
            .args(["-c", line])
            .env("SENSEMILL", BINARY)
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "sensemill {arguments}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that must exit with status 1.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "sensemill {arguments}\n{stderr}");
        stderr
    }

    /// The object that a command prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// The JSON lines that a command prints.
    #[track_caller]
    pub fn json_lines(&self, arguments: &str) -> Vec<Value> {
        self.ok(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The bytes of the model that `build` makes from nothing with these arguments.
    #[track_caller]
    pub fn fresh_model(&self, arguments: &str) -> Vec<u8> {
        let folder = tempfile::Builder::new().prefix(".fresh").tempdir_in(self.0.path()).unwrap();
        let name = folder.path().file_name().unwrap().display();
        self.ok(&format!("build {arguments} --out {name}/model --work {name}/work"));
        self.read(&format!("{name}/model"))
    }
}
