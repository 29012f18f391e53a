//! The size of the window and the threshold of auto-compaction.

use ctxplan::internals::{Layer, Level, Limits, ObservedSizes, Overrides, Settings, Spec};
use serde_json::{Value, json};

use crate::USER_SETTINGS;
use crate::support::Machine;

const VERSIONS: [&str; 3] = ["2.1.240", "2.1.296", "2.1.358"];

/// The window, and the threshold if there is one, in thousands.
type Sizes = (i64, Option<i64>);

const SMALL: Sizes = (200, Some(167));
const SMALL_UNBUFFERED: Sizes = (200, None);
const LARGE: Sizes = (1000, Some(967));
const LARGE_UNBUFFERED: Sizes = (1000, None);
const PART_OF_LARGE: Sizes = (400, Some(367));

/// `files` are settings, highest first.
fn sizes(version: &str, model: &str, files: &[Value], known: ObservedSizes) -> Sizes {
    let mut settings = Settings::default();
    let layer = |values: &Value| Layer {
        level: Level::User,
        path: "settings.json".into(),
        values: values.clone(),
    };
    settings.layers = files.iter().map(layer).collect();
    let limits = Limits::new(
        &Spec::new(version.parse().unwrap(), Some(model)).model,
        &settings,
        &Overrides::default(),
        known,
    );
    (
        limits.window / 1000,
        limits.auto_compact_at.map(|size| size / 1000),
    )
}

fn newest(model: &str, files: &[Value]) -> Sizes {
    sizes("2.1.358", model, files, ObservedSizes::default())
}

#[test]
fn each_alias_follows_the_client() {
    let rows = [
        ("default", ["opus-5", "opus-5-5", "opus-5-6"]),
        ("opus", ["opus-5", "opus-5-5", "opus-5-6"]),
        ("sonnet", ["sonnet-5", "sonnet-5-5", "sonnet-5-6"]),
        ("opusplan", ["sonnet-5", "sonnet-5-5", "sonnet-5-6"]),
        ("haiku", ["haiku-4-5", "haiku-5-5", "haiku-5-5"]),
        ("fable", ["fable-5", "fable-5-1", "fable-5-2"]),
        ("best", ["opus-5", "fable-5-1", "opus-5-6"]),
    ];
    for (alias, names) in rows {
        assert_eq!(
            VERSIONS.map(|version| Spec::new(version.parse().unwrap(), Some(alias)).model.name),
            names
        );
    }
}

#[test]
fn each_model_has_its_window_behind_a_gateway() {
    let gateway = [json!({"env": {"ANTHROPIC_BASE_URL": "https://gateway.example"}})];
    let rows = [
        ("haiku-4-5 sonnet-4-5 opus-4-5", [SMALL_UNBUFFERED; 3]),
        ("sonnet-4-6 opus-4-6", [SMALL; 3]),
        (
            "sonnet-4-5[1m] sonnet-4-6[1m] opus-4-6[1m] other[1m]",
            [LARGE_UNBUFFERED; 3],
        ),
        (
            "opus-4-7 fable-5 fable-5-1",
            [SMALL_UNBUFFERED, LARGE, PART_OF_LARGE],
        ),
        (
            "opus-4-8 opus-5 opus-5-5 sonnet-5 sonnet-5-5 haiku-5-5",
            [SMALL, LARGE, PART_OF_LARGE],
        ),
        ("opus-5-6", [SMALL, SMALL, PART_OF_LARGE]),
        ("default opus[1m]", [LARGE_UNBUFFERED, LARGE, PART_OF_LARGE]),
        ("sonnet[1m]", [(967, Some(934)), LARGE, PART_OF_LARGE]),
        ("other", [SMALL, SMALL, LARGE]),
    ];
    for (models, expected) in rows {
        for model in models.split(' ') {
            assert_eq!(
                VERSIONS.map(|version| sizes(version, model, &gateway, ObservedSizes::default())),
                expected,
                "{model}"
            );
        }
    }
}

#[test]
fn variables_move_the_window_and_the_threshold() {
    let rows = [
        (
            "opus",
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
            "500k",
            (500, Some(467)),
        ),
        (
            "opus",
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
            "5",
            (100, Some(67)),
        ),
        (
            "opus",
            "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
            "50",
            (1000, Some(490)),
        ),
        ("sonnet-4-6", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "99", SMALL),
        (
            "sonnet-4-6",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
            "8000",
            (200, Some(179)),
        ),
        ("opus", "DISABLE_AUTO_COMPACT", "1", LARGE_UNBUFFERED),
        ("opus", "DISABLE_COMPACT", "true", LARGE_UNBUFFERED),
        ("opus", "CLAUDE_CODE_DISABLE_1M_CONTEXT", "1", SMALL),
        (
            "other",
            "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
            "128000",
            (128, Some(95)),
        ),
        (
            "opus",
            "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
            "128000",
            PART_OF_LARGE,
        ),
    ];
    for (model, name, value, expected) in rows {
        assert_eq!(
            newest(model, &[json!({"env": {name: value}})]),
            expected,
            "{name}={value}"
        );
    }
}

#[test]
fn the_setting_holds_between_its_least_and_the_models_window() {
    let set = |window: i64| [json!({"autoCompactWindow": window})];
    assert_eq!(newest("opus", &set(50_000)), PART_OF_LARGE);
    assert_eq!(newest("opus", &set(2_000_000)), LARGE);
    assert_eq!(newest("haiku-4-5", &set(150_000)), (150, Some(117)));
}

#[test]
fn a_models_own_key_wins_only_within_its_file() {
    for id in ["opus", "claude-opus-5-6"] {
        let both = json!({"autoCompactWindow": 300_000, "modelSettings": {id: {"autoCompactWindow": 200_000}}});
        assert_eq!(newest("opus", std::slice::from_ref(&both)), SMALL);
        assert_eq!(
            newest("opus", &[json!({"autoCompactWindow": 1_000_000}), both]),
            LARGE
        );
    }
}

#[test]
fn what_a_session_proves_outranks_the_table() {
    let proven = |model, largest_request, compacted_at| {
        sizes(
            "2.1.358",
            model,
            &[],
            ObservedSizes {
                largest_request,
                compacted_at,
                ..ObservedSizes::default()
            },
        )
    };
    assert_eq!(proven("sonnet-4-6", 300_000, None), LARGE_UNBUFFERED);
    assert_eq!(proven("opus", 600_000, None), LARGE);
    assert_eq!(proven("opus", 160_000, Some(170_000)), (400, Some(170)));
    assert_eq!(proven("opus", 405_000, Some(410_000)), PART_OF_LARGE);
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_setting_and_an_alias_can_be_pinned() {
    let limit = |machine: &Machine, flags: &[&str]| {
        machine.window(&[&["--fresh"], flags].concat()).0["limit"].clone()
    };
    let machine = Machine::with(&[(USER_SETTINGS, r#"{"model": "claude-sonnet-4-6[1m]"}"#)]);
    assert_eq!(limit(&machine, &[]), 1_000_000);
    let machine = machine
        .set("ANTHROPIC_MODEL", "haiku")
        .set("ANTHROPIC_DEFAULT_HAIKU_MODEL", "claude-haiku-4-5");
    assert_eq!(limit(&machine, &[]), 200_000);
    assert_eq!(limit(&machine, &["--model", "opus"]), 400_000);
}

#[test]
fn a_window_may_have_a_point_and_one_in_quotes_is_ignored_with_a_warning() {
    assert_eq!(
        newest("opus", &[json!({"autoCompactWindow": 200_000.0})]),
        SMALL
    );
    let machine = Machine::with(&[(USER_SETTINGS, r#"{"autoCompactWindow": "200000"}"#)]);
    machine.assert_warns(&[], "settings.json", "ignores `autoCompactWindow`");
}
