//! Runs the real binary in a scratch home, on small projects and transcripts that each test writes
//! for itself.
#![allow(
    clippy::unwrap_used,
    reason = "a test that can't set itself up should stop there"
)]

mod session;

use std::fs::{self, File};
use std::io::Write;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
pub use session::Session;
use tempfile::TempDir;

/// When every made-up session starts, and the time that every run assumes.
pub const START: &str = "2026-11-10T12:00:00Z";
pub const NOW: &str = "2026-11-10T12:30:00Z";

/// A made-up machine. Paths are relative to its project, `~/app`, unless they start with `~/`.
pub struct Machine {
    _scratch: TempDir,
    pub home: PathBuf,
    pub cwd: PathBuf,
    variables: Vec<(String, String)>,
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    /// A machine with these files. The managed folder is `~/managed`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let home = dunce::canonicalize(scratch.path()).unwrap();
        Self::at(scratch, home, files)
    }

    /// The same in a folder below `parent`, whose spelling is kept.
    pub fn below(parent: &Path, files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new_in(parent).unwrap();
        let home = scratch.path().to_owned();
        Self::at(scratch, home, files)
    }

    fn at(scratch: TempDir, home: PathBuf, files: &[(&str, &str)]) -> Self {
        let machine = Self {
            _scratch: scratch,
            cwd: home.join("app"),
            home,
            variables: Vec::new(),
        };
        fs::create_dir_all(machine.path(".git")).unwrap();
        for (path, text) in files {
            machine.write(path, text);
        }
        machine
    }

    /// A machine with the plugin `kit` installed in `~/kit`, and enabled.
    pub fn with_kit(files: &[(&str, &str)]) -> Self {
        let machine = Self::with(files);
        let installed =
            serde_json::json!({"plugins": {"kit@shop": [{"installPath": machine.path("~/kit")}]}});
        machine.write(
            "~/.claude/plugins/installed_plugins.json",
            installed.to_string(),
        );
        machine.write(
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"kit@shop": true}}"#,
        );
        machine
    }

    /// A path with this system's separators.
    pub fn path(&self, path: &str) -> PathBuf {
        let (base, rest) = match path.strip_prefix("~/") {
            Some(rest) => (self.home.clone(), rest),
            None => (self.home.join("app"), path),
        };
        base.join(rest.replace('/', MAIN_SEPARATOR_STR))
    }

    /// Whether `claude.md` opens as `CLAUDE.md` on its disk, as is usual on macOS and Windows.
    pub fn ignores_case(&self) -> bool {
        self.path("~/APP").exists()
    }

    /// Writes a file as it was a day before the session.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self.touch(path, -86_400)
    }

    /// Sets a file's mtime, in seconds from the session's start.
    pub fn touch(&self, path: &str, seconds: i64) -> &Self {
        let time =
            std::time::UNIX_EPOCH + Duration::from_secs((start().as_second() + seconds) as u64);
        File::options()
            .write(true)
            .open(self.path(path))
            .unwrap()
            .set_modified(time)
            .unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    /// Works in another folder from now on.
    pub fn cd(mut self, folder: &str) -> Self {
        self.cwd = self.path(folder);
        fs::create_dir_all(&self.cwd).unwrap();
        self
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Starts a transcript in the working folder.
    pub fn session(&self, version: &str, model: &str) -> Session {
        Session::new(
            self.home.join(".claude/projects"),
            self.cwd.clone(),
            version,
            model,
        )
    }

    /// The binary, with nothing of the real environment.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ctxplan"));
        command.env_clear().args(["--now", NOW]);
        // Wine can't start a program in a folder on a share.
        if self.cwd.to_string_lossy().starts_with(r"\\") {
            command.arg("-C").arg(&self.cwd);
        } else {
            command.current_dir(&self.cwd);
        }
        command
            .env("HOME", &self.home)
            .env("USERPROFILE", &self.home)
            .env("TZ", "UTC");
        command
            .env("CTXPLAN_MANAGED_DIR", self.home.join("managed"))
            .envs(self.variables.iter().cloned());
        command
    }

    /// The commands that the help lists.
    pub fn commands(&self) -> Vec<String> {
        let help = self.print(&["--help"]);
        let names = help
            .lines()
            .take_while(|line| *line != "Options:")
            .filter_map(|line| line.strip_prefix("  ctxplan ")?.split(' ').next());
        let names: Vec<_> = names
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect();
        assert!(names.len() > 10);
        names
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = self.command();
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that needs no input may have exited already.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// What a run prints, which must succeed.
    pub fn print(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status, 0, "{arguments:?}: {}", output.stderr);
        output.stdout
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.print(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// The window of `context` with these flags.
    pub fn window(&self, flags: &[&str]) -> Window {
        Window::new(self.json(&[&["context", "--text"], flags].concat())["window"].take())
    }

    /// The present and the next window of `compact` with these flags.
    pub fn forecast(&self, flags: &[&str]) -> (Window, Window) {
        let mut report = self.json(&[&["compact", "--text"], flags].concat());
        (
            Window::new(report["window"].take()),
            Window::new(report["next"].take()),
        )
    }
}

/// A window from the JSON, whose items are known to add up.
pub struct Window(pub Value);

impl Window {
    fn new(json: Value) -> Self {
        let window = Self(json);
        assert_eq!(
            window
                .items()
                .map(|item| item["tokens"].as_i64().unwrap())
                .sum::<i64>(),
            window.tokens()
        );
        window
    }

    pub fn tokens(&self) -> i64 {
        self.0["tokens"].as_i64().unwrap()
    }

    pub fn items(&self) -> impl Iterator<Item = &Value> {
        self.0["items"].as_array().unwrap().iter()
    }

    pub fn category(&self, name: &str) -> i64 {
        self.items()
            .filter(|item| item["category"] == name)
            .map(|item| item["tokens"].as_i64().unwrap())
            .sum()
    }

    /// The first item whose text holds `phrase`.
    pub fn item(&self, phrase: &str) -> &Value {
        let holds = |item: &&Value| {
            item["text"]
                .as_str()
                .is_some_and(|text| text.contains(phrase))
        };
        self.items()
            .find(holds)
            .unwrap_or_else(|| panic!("no item holds {phrase:?}"))
    }

    /// Tests plant words such as `%root`. These are the ones that are sent, without `%`, sorted,
    /// once for each time.
    pub fn marks(&self) -> Vec<&str> {
        let after_signs = self
            .items()
            .filter_map(|item| item["text"].as_str())
            .flat_map(|text| text.split('%').skip(1));
        let words = after_signs.filter_map(|rest| {
            rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                .next()
        });
        let mut marks: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        marks.sort_unstable();
        marks
    }

    /// The names of the files that are only a path, sorted.
    pub fn references(&self) -> Vec<&str> {
        let paths = self
            .items()
            .filter(|item| item["form"] == "reference")
            .filter_map(|item| item["path"].as_str());
        let mut names: Vec<_> = paths
            .filter_map(|path| path.rsplit(['/', '\\']).next())
            .collect();
        names.sort_unstable();
        names
    }
}

pub fn start() -> Timestamp {
    START.parse().unwrap()
}

/// `count` numbered lines of prose, of about 60 characters each: 21 tokens, or 16 up to 4.6.
pub fn lines(count: usize) -> String {
    (1..=count)
        .map(|line| format!("Line {line} of this text is an ordinary sentence about parcels.\n"))
        .collect()
}
