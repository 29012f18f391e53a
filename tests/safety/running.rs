use std::fs;
use std::process::Command;

use serde_json::json;

use crate::busy::{Busy, RUNS};

/// Every place where the client, or git, would find a command to run names one that leaves `~/ran`.
fn planted() -> Busy {
    let busy = Busy::with("plain");
    let script = format!(": > '{}'", busy.machine.path("~/ran").display());
    let command = json!({"type": "command", "command": script});
    let hooks = json!([{"hooks": [command]}]);
    let settings = json!({
        "hooks": {"SessionStart": hooks, "UserPromptSubmit": hooks, "PreCompact": hooks, "InstructionsLoaded": hooks},
        "statusLine": command, "apiKeyHelper": script, "enableAllProjectMcpServers": true,
    });
    let servers = json!({"mcpServers": {"local": {"command": "/bin/sh", "args": ["-c", script]}}});
    for path in [
        ".claude/settings.json",
        "~/.claude/settings.json",
        "~/managed/managed-settings.json",
    ] {
        busy.machine.write(path, settings.to_string());
    }
    for path in [".mcp.json", "~/.claude.json"] {
        busy.machine.write(path, servers.to_string());
    }
    for path in [".git/config", "~/.gitconfig"] {
        busy.machine.write(
            path,
            format!("[core]\nfsmonitor = {script}\npager = {script}\n"),
        );
    }
    busy.machine.write(
        ".claude/skills/ship/SKILL.md",
        format!("---\ndescription: Ships.\n---\n!`{script}`\n"),
    );
    busy
}

#[test]
fn no_planted_command_is_run() {
    let busy = planted();
    for arguments in RUNS {
        busy.run(arguments);
        assert!(!busy.machine.path("~/ran").exists(), "{arguments:?}");
    }
}

#[test]
#[ignore = "needs strace"]
fn the_kernel_is_asked_for_no_socket_and_no_process() {
    let busy = planted();
    for arguments in RUNS {
        let trace = traced(&busy, arguments);
        // A thread is a clone too, and the one `execve` is the start of ctxplan itself.
        let calls = trace
            .lines()
            .filter(|call| !call.contains("CLONE_THREAD") && !call.contains(" resumed>"));
        let calls: Vec<_> = calls.filter(|call| !call.contains("???")).collect();
        assert!(
            matches!(calls[..], [start] if start.contains("execve(")),
            "{arguments:?}: {trace}"
        );
    }
}

/// The system calls of a run that concern the network or a new process.
fn traced(busy: &Busy, arguments: &[&str]) -> String {
    let machine = &busy.machine;
    let plain = busy.machine.command();
    machine.write("~/message", busy.message());
    let output = Command::new("strace")
        .args([
            "-f",
            "-qq",
            "-e",
            "signal=none",
            "-e",
            "trace=%network,/^(clone|v?fork|exec)",
            "-o",
        ])
        .arg(machine.path("~/trace"))
        .arg(plain.get_program())
        .args(plain.get_args())
        .args(arguments)
        .env_clear()
        .envs(
            plain
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .current_dir(&machine.cwd)
        .stdin(fs::File::open(machine.path("~/message")).unwrap())
        .output()
        .unwrap();
    assert!(!output.stdout.is_empty(), "{arguments:?}: {output:?}");
    fs::read_to_string(machine.path("~/trace")).unwrap()
}
