//! Writes a transcript record by record, one second apart.
//!
//! What it knows of Claude Code is written out here, and not taken from `rules/`, so that a wrong
//! row there fails a test.

use std::fs;
use std::path::PathBuf;

use ctxplan::internals::ClientVersion;
use jiff::SignedDuration;
use serde_json::{Value, json};

/// The size of the system prompt and tools in the usage that a session reports.
const BASE: i64 = 20_000;

/// A transcript in the making. Its usage figures follow its text, as a real one's would.
pub struct Session {
    pub records: Vec<Value>,
    pub id: String,
    pub model: String,
    /// The uuid that the next record takes as its parent.
    pub leaf: Value,
    /// The size of the next request.
    pub tokens: i64,
    /// The seconds since the start.
    pub clock: i64,
    /// The JSON that a hook has printed, and that is still to be logged.
    pub last_hook: Value,
    /// How much of the next request the cache holds. With None, nothing is ever cached.
    pub cached: Option<i64>,
    /// Whether it writes to the one-hour cache.
    pub long_cache: bool,
    projects: PathBuf,
    cwd: PathBuf,
    version: ClientVersion,
}

impl Session {
    pub(super) fn new(projects: PathBuf, cwd: PathBuf, version: &str, model: &str) -> Self {
        Self {
            records: Vec::new(),
            id: "5e551000-0000-4000-8000-000000000001".to_owned(),
            model: model.to_owned(),
            leaf: Value::Null,
            tokens: BASE,
            clock: 0,
            last_hook: Value::Null,
            cached: None,
            long_cache: true,
            projects,
            cwd,
            version: version.parse().unwrap(),
        }
    }

    /// A stand-in for the API's count, which owes nothing to the estimator that is under test. It is
    /// within a twentieth for English such as that of `lines`.
    fn count(&self, text: &str) -> i64 {
        let is_older = self.model.contains("-4-")
            && !["opus-4-7", "opus-4-8"]
                .iter()
                .any(|it| self.model.contains(it));
        text.len().div_ceil(if is_older { 4 } else { 3 }) as i64
    }

    /// A file's text as the Read tool shows it.
    fn numbered(&self, text: &str) -> String {
        let has_tabs = self.version >= "2.1.98".parse().unwrap();
        let lines = (1..).zip(text.split('\n')).map(|(number, line)| {
            let line = line.trim_end_matches('\r');
            if has_tabs {
                format!("{number}\t{line}\n")
            } else {
                format!("{number:>6}→{line}\n")
            }
        });
        lines.collect()
    }

    /// Adds a record to the chain. Its own fields win over the usual ones.
    pub fn add(&mut self, fields: Value) -> &mut Self {
        self.clock += 1;
        let mut record = json!({
            "parentUuid": self.leaf, "uuid": format!("record-{}", self.records.len()), "sessionId": self.id,
            "timestamp": super::start() + SignedDuration::from_secs(self.clock),
            "cwd": self.cwd, "version": self.version, "entrypoint": "cli", "gitBranch": "main",
        });
        record
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        self.leaf = record["uuid"].clone();
        self.raw(record)
    }

    /// Adds a record that is no part of the chain, such as a title.
    pub fn raw(&mut self, record: Value) -> &mut Self {
        self.records.push(record);
        self
    }

    /// The last record, to change.
    pub fn last(&mut self) -> &mut Value {
        self.records.last_mut().unwrap()
    }

    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.tokens += self.count(prompt);
        self.add(json!({"type": "user", "message": {"role": "user", "content": prompt}}))
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.respond(json!([{"type": "text", "text": text}]), self.count(text))
    }

    /// One response of `output` tokens.
    pub fn respond(&mut self, blocks: Value, output: i64) -> &mut Self {
        let mut usage = json!({"input_tokens": self.tokens, "output_tokens": output});
        if let Some(cached) = &mut self.cached {
            let written = self.tokens - *cached;
            let lifetime = if self.long_cache {
                "ephemeral_1h_input_tokens"
            } else {
                "ephemeral_5m_input_tokens"
            };
            usage = json!({"input_tokens": 0, "cache_read_input_tokens": cached, "cache_creation_input_tokens": written,
        "cache_creation": {lifetime: written}, "output_tokens": output});
            *cached = self.tokens;
        }
        let id = format!("response-{}-{}", self.id, self.records.len());
        self.tokens += output;
        let message = json!({"id": id, "model": self.model, "content": blocks, "stop_reason": "end_turn", "usage": usage});
        self.add(json!({"type": "assistant", "message": message}))
    }

    /// A call and its result. `logged` is the `toolUseResult`.
    pub fn call(&mut self, tool: &str, input: Value, result: &str, logged: Value) -> &mut Self {
        let id = format!("call_{}", self.records.len());
        let output = 40 + self.count(&input.to_string());
        self.respond(
            json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]),
            output,
        );
        self.tokens += self.count(result);
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": result}]);
        self.add(json!({"type": "user", "message": {"role": "user", "content": content}, "toolUseResult": logged}))
    }

    /// Reads a file as it is on disk now.
    pub fn read(&mut self, path: &str) -> &mut Self {
        let path = self.cwd.join(path);
        let text = fs::read_to_string(&path).unwrap();
        let shown = self.numbered(&text);
        let lines = text.split('\n').count();
        let file =
            json!({"filePath": path, "content": text, "numLines": lines, "totalLines": lines});
        self.call(
            "Read",
            json!({"file_path": path}),
            &shown,
            json!({"type": "text", "file": file}),
        )
    }

    /// Logs a write, and leaves the disk alone.
    pub fn write(&mut self, path: &str, text: &str) -> &mut Self {
        let path = self.cwd.join(path);
        self.call(
            "Write",
            json!({"file_path": path, "content": text}),
            "Written.",
            json!({"filePath": path, "content": text}),
        )
    }

    pub fn bash(&mut self, command: &str, output: &str) -> &mut Self {
        self.call(
            "Bash",
            json!({"command": command}),
            output,
            json!({"stdout": output}),
        )
    }

    /// Invokes a skill of the project that expands to `body`.
    pub fn skill(&mut self, name: &str, body: &str) -> &mut Self {
        self.call(
            "Skill",
            json!({"skill": name}),
            "Launched.",
            json!({"commandName": name}),
        );
        let call = self.last()["message"]["content"][0]["tool_use_id"].clone();
        let folder = self.cwd.join(".claude/skills").join(name);
        let text = format!(
            "Base directory for this skill: {}\n\n{body}",
            folder.display()
        );
        self.tokens += self.count(&text);
        let message = json!({"role": "user", "content": [{"type": "text", "text": text}]});
        self.add(
            json!({"type": "user", "isMeta": true, "sourceToolUseID": call, "message": message}),
        )
    }

    /// An attachment that reaches the model as `sent`.
    pub fn attach(&mut self, attachment: Value, sent: &str) -> &mut Self {
        self.tokens += self.count(sent);
        self.add(json!({"type": "attachment", "attachment": attachment}));
        if self.version >= "2.1.296".parse().unwrap() {
            self.last()["rendered"] = json!([{"content": sent}]);
        }
        self
    }

    /// A nested CLAUDE.md or path rule loads, with this text.
    pub fn load(&mut self, path: &str, text: &str) -> &mut Self {
        let path = self.cwd.join(path);
        self.attach(json!({"type": "nested_memory", "path": path, "content": {"path": path, "content": text}}), text)
    }

    /// A boundary and its summary. Clients that keep the last response keep the last record.
    pub fn compact(&mut self, summary: &str) -> &mut Self {
        let mut metadata = json!({"trigger": "manual", "preTokens": self.tokens});
        if self.version >= "2.1.219".parse().unwrap() {
            let anchor = format!("record-{}", self.records.len() + 1);
            metadata["preservedMessages"] = json!({"anchorUuid": anchor, "uuids": [self.leaf]});
        }
        self.tokens = BASE + self.count(summary);
        self.add(
            json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "logicalParentUuid": self.leaf,
                "compactMetadata": metadata}),
        );
        self.add(json!({"type": "user", "isCompactSummary": true, "message": {"role": "user", "content": summary}}))
    }

    /// A plugin's compaction, which has no summary. The client writes `row`, which the plugin made,
    /// and then each record from the prompt that starts with `kept_from` again.
    pub fn compact_by_plugin(&mut self, row: Option<&str>, kept_from: Option<&str>) -> &mut Self {
        let kept = kept_from.map_or(Vec::new(), |prompt| {
            self.records[self.place_of(prompt)..].to_vec()
        });
        self.add(
            json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "logicalParentUuid": self.leaf,
                "compactMetadata": {"trigger": "manual", "preTokens": self.tokens}}),
        );
        self.tokens = BASE;
        if let Some(row) = row {
            self.say(row).last()["rowSource"] = json!("hook");
        }
        for mut copy in kept {
            let original = copy.as_object_mut().unwrap().remove("uuid").unwrap();
            if self.version >= "2.1.358".parse().unwrap() {
                copy["copyOf"] = original;
            }
            // The copy of a result goes on naming the old call.
            if copy["toolUseResult"].is_null() {
                copy["parentUuid"] = self.leaf.clone();
            }
            if copy["type"] == "assistant" {
                copy["message"]["usage"] = json!({"input_tokens": 0, "output_tokens": 0});
            }
            self.add(copy);
        }
        self
    }

    /// "Summarize from here" or "Summarize up to here", at the prompt that starts with `prompt`.
    /// `direction` is `from` or `up_to`.
    pub fn summarize(&mut self, direction: &str, prompt: &str, summary: &str) -> &mut Self {
        let (before, after) = self.records.split_at(self.place_of(prompt));
        let kept = if direction == "from" { before } else { after };
        let uuids: Vec<_> = kept.iter().map(|record| record["uuid"].clone()).collect();
        let anchor = self.records.len() + usize::from(direction != "from");
        let parent = if direction == "from" {
            uuids.last()
        } else {
            before.last().map(|record| &record["uuid"])
        };
        let metadata = json!({"trigger": "manual", "preTokens": self.tokens,
        "preservedMessages": {"anchorUuid": format!("record-{anchor}"), "uuids": uuids}});
        self.add(
            json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null,
        "logicalParentUuid": parent, "compactMetadata": metadata}),
        );
        self.add(json!({"type": "user", "isCompactSummary": true, "summarizeMetadata": {"direction": direction},
        "message": {"role": "user", "content": summary}}))
    }

    /// "Restore conversation" to just before the prompt that starts with `prompt`.
    pub fn rewind(&mut self, prompt: &str) -> &mut Self {
        self.leaf = self.records[self.place_of(prompt)]["parentUuid"].clone();
        self
    }

    fn place_of(&self, prompt: &str) -> usize {
        let is_it = |record: &Value| {
            record["message"]["content"]
                .as_str()
                .is_some_and(|text| text.starts_with(prompt))
        };
        self.records.iter().position(is_it).unwrap()
    }

    /// Logs the message and the context that the last hook printed.
    pub fn log_hook(&mut self, event: &str) -> &mut Self {
        let printed = self.last_hook.take();
        if let Some(message) = printed["systemMessage"].as_str() {
            let attachment =
                json!({"type": "hook_system_message", "hookEvent": event, "content": message});
            self.add(json!({"type": "attachment", "attachment": attachment}));
        }
        if let Some(context) = printed["hookSpecificOutput"]["additionalContext"].as_str() {
            self.attach(json!({"type": "hook_additional_context", "hookEvent": event, "content": [context]}), context);
        }
        self
    }

    /// The client exits.
    pub fn exit(&mut self) -> &mut Self {
        self.raw(json!({"type": "cost-state"}))
    }

    pub fn text(&self) -> String {
        self.records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect()
    }

    /// Writes the transcript where the client would.
    pub fn save(&self) -> PathBuf {
        let folder = self.projects.join(ctxplan::internals::dir_name(&self.cwd));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join(format!("{}.jsonl", self.id));
        fs::write(&path, self.text()).unwrap();
        path
    }
}
