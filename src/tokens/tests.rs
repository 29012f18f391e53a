use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::chunks::{Chunk, ChunkKind, LONGEST_RUN};
use super::spelling::SLOTS;
use super::table::CostTable;
use super::{Family, Tokens, chunks, count, count_sampled, spelling, table};

const PROSE: &str =
    "The window holds the prompt, the files that were read, and every reply so far.\n";

fn cuts(text: &str) -> Vec<&str> {
    chunks::split(text).map(|chunk| chunk.text).collect()
}

#[test]
fn empty_text_is_free_and_one_common_word_is_one_token() {
    for family in Family::ALL {
        assert_eq!(
            ["", "the", "\n", "7"].map(|text| count(text, family)),
            [0, 1, 1, 1]
        );
    }
}

#[test]
fn names_are_cut_at_humps_and_numbers_into_threes() {
    assert_eq!(
        cuts("parseHTTPHeader(AType)"),
        ["parse", "HTTP", "Header", "(", "A", "Type", ")"]
    );
    assert_eq!(cuts("v1234567"), ["v", "123", "456", "7"]);
}

#[test]
fn a_lone_space_is_a_chunk_only_beside_a_number_or_white_space() {
    assert_eq!(
        cuts("a = b 1 c\n d  e "),
        [
            "a", "=", "b", " ", "1", " ", "c", "\n", " ", "d", "  ", "e", " "
        ]
    );
}

#[test]
fn rulers_and_other_scripts_are_cut_apart() {
    assert_eq!(cuts("/*-----*/"), ["/*", "-----", "*/"]);
    assert_eq!(
        cuts("  12→größe 漢字──"),
        ["  ", "12", "→", "größe", "漢", "字", "──"]
    );
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = "# Notes\n\n- one thing\n- another\n".repeat(20);
    let saved = format!(
        "\u{feff}{}",
        clean.replace('\n', "\r\n").replace(' ', "\u{a0}")
    );
    for family in Family::ALL {
        assert_eq!(count(&saved, family), count(&clean, family));
    }
}

#[test]
fn short_texts_add_up_to_the_long_one() {
    for family in Family::ALL {
        assert!((count(&PROSE.repeat(100), family) - 100 * count(PROSE, family)).abs() <= 50);
    }
}

#[test]
fn a_sample_is_near_the_whole_and_a_short_text_is_counted_whole() {
    let long = PROSE.repeat(300);
    let whole = count(&long, Family::Claude47);
    assert!((count_sampled(&long, Family::Claude47) - whole).abs() < whole / 10);
    assert_eq!(
        count_sampled(PROSE, Family::Claude47),
        count(PROSE, Family::Claude47)
    );
    assert!(count_sampled(&"漢".repeat(1000), Family::Claude47) >= 950);
}

#[test]
fn rare_text_costs_more_than_common_text() {
    for family in Family::ALL {
        let rare = count("qzxjvkwpfh wvbgkqzjxy jjkqxzvwfp", family);
        assert!(rare > count("understand everything beforehand", family));
        assert!(count("龘靐齉爩", family) > count("人的有不", family));
    }
}

/// `known` is ctok 1.3.0's count for each family.
#[track_caller]
fn assert_within(percent: Tokens, text: &str, known: [Tokens; 2]) {
    for (family, known) in Family::ALL.into_iter().zip(known) {
        let estimate = count(text, family);
        assert!(
            100 * (estimate - known).abs() <= percent * known,
            "{family:?}: {estimate} for {known}"
        );
    }
}

#[test]
fn japanese_and_greek_are_near_their_known_counts() {
    let japanese = "変更をコミットする前に、必ずテストを実行してください。\
                    設定ファイルはリポジトリのルートにあります。\
                    エラーメッセージには原因と次の手順を書き、ログにパスワードを残さないでください。";
    let greek = "Πριν από κάθε αλλαγή, τρέξτε τις δοκιμές. \
                 Το αρχείο ρυθμίσεων βρίσκεται στον αρχικό φάκελο του έργου. \
                 Κάθε μήνυμα σφάλματος πρέπει να αναφέρει την αιτία και το επόμενο βήμα.";
    assert_within(6, japanese, [74, 73]);
    assert_within(6, greek, [117, 117]);
}

#[test]
fn scripts_that_no_sample_has_are_roughly_right() {
    // Gujarati takes about a token for each letter, and Cherokee one for each byte.
    let gujarati = "દરેક ફેરફાર પહેલાં પરીક્ષણો ચલાવો. ભૂલના સંદેશમાં તેનું કારણ અને આગળનું પગલું લખો.";
    let cherokee = "ᎠᎡᎢᎣᎤᎥ ᎦᎨᎩᎪᎫᎬ ᎭᎮᎯᎰᎱᎲ ᎳᎴᎵᎶᎷᎸ";
    assert_within(20, gujarati, [70, 70]);
    assert_within(20, cherokee, [84, 80]);
}

#[test]
fn a_table_gives_listed_costs_and_spells_the_rest() {
    let listed = Chunk {
        kind: ChunkKind::Lower,
        text: "listed",
        opens: true,
        closes: true,
    };
    let mut weights = vec![[0.0; 2]; SLOTS];
    let mut last_slot = 0;
    spelling::features(
        &Chunk {
            text: "spelled",
            ..listed
        },
        |feature| last_slot = feature.slot,
    );
    weights[last_slot] = [4.0, 8.0];
    let bytes = table::encode(&weights, &[(listed, [2.0, 3.0])]);
    let counts = |text| Family::ALL.map(|family| CostTable::new(&bytes).count(text, family));
    assert_eq!(
        [
            counts("listed"),
            counts("spelled"),
            counts("listed spelled")
        ],
        [[2, 3], [5, 9], [7, 12]]
    );
}

#[test]
fn a_megabyte_of_one_thing_costs_in_proportion() {
    for unit in [" ", "\n", "x", "X", "aB", "é", "7", "-", "+-", "龘"] {
        let [small, large] = [1 << 14, 1 << 20]
            .map(|bytes| count(&unit.repeat(bytes / unit.len()), Family::Claude47));
        assert!(
            small > 0 && (63 * small..=65 * small).contains(&large),
            "{unit:?}: {small} and {large}"
        );
    }
}

/// Text of every class of character, with long repeats.
fn awkward_text() -> impl Strategy<Value = String> {
    let repeated = (
        "[ \t\r\na-cA-C0-9=:\u{1b}é─漢\u{a0}]{1,3}|\\PC",
        prop_oneof![3 => Just(1), 1 => 1..200_usize],
    );
    prop::collection::vec(repeated.prop_map(|(unit, times)| unit.repeat(times)), 0..20)
        .prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn chunks_hold_everything_but_lone_spaces(text in awkward_text()) {
        let mut rest = text.as_str();
        for chunk in cuts(&text) {
            let after_space = || rest.strip_prefix(' ')?.strip_prefix(chunk);
            let after = rest.strip_prefix(chunk).or_else(after_space);
            rest = after.unwrap();
        }
        prop_assert_eq!(rest, "");
    }

    /// Work is a look-ahead of bounded length for each chunk and a weight for each feature, so this
    /// bounds the time.
    #[test]
    fn work_is_linear_in_the_text(text in awkward_text()) {
        let mut work = 0;
        for chunk in chunks::split(&text) {
            use ChunkKind::{Accented, Lower, Title, Upper};
            let is_word = matches!(chunk.kind, Lower | Title | Upper | Accented);
            prop_assert!(!chunk.text.is_empty());
            prop_assert!(is_word || chunk.text.chars().count() <= LONGEST_RUN);
            spelling::features(&chunk, |_| work += 1);
        }
        prop_assert!(work <= 7 * text.len());
    }

    #[test]
    fn lines_add_up_to_within_rounding(first in awkward_text(), second in awkward_text()) {
let first = format!("{first}\n");
let second = format!("x{second}");
        for family in Family::ALL {
            let apart = count(&first, family) + count(&second, family);
            let together = count(&format!("{first}{second}"), family);
            prop_assert!((together - apart).abs() <= 1);
        }
    }
}
