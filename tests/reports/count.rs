use crate::support::{Machine, lines};

fn counts(machine: &Machine, arguments: &[&str]) -> Vec<(String, i64)> {
    let files = machine.json(&[&["count"], arguments].concat())["files"].take();
    let counted = |file: &serde_json::Value| {
        Some((
            file["path"].as_str()?.replace('\\', "/"),
            file["tokens"].as_i64()?,
        ))
    };
    files
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(counted)
        .collect()
}

#[test]
fn files_keep_their_order_and_folders_leave_out_what_git_ignores() {
    let machine = Machine::with(&[
        ("z.md", "z"),
        ("docs/.a.md", "a"),
        ("docs/out/b.md", "b"),
        (".gitignore", "out\n"),
    ]);
    machine.write("docs/blob.bin", [0, 1, 2]);
    let paths: Vec<_> = counts(&machine, &["z.md", "docs"])
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    assert_eq!(paths, ["z.md", "docs/.a.md"]);
}

#[test]
fn the_model_chooses_the_tokenizer() {
    let machine = Machine::with(&[("a.md", &lines(100))]);
    let [old, new] = ["claude-sonnet-4-6", "opus"]
        .map(|model| counts(&machine, &["--model", model, "a.md"])[0].1);
    assert!(new > old * 11 / 10, "{old} {new}");
}

#[test]
fn text_counts_the_same_however_it_is_saved_or_given() {
    let text = lines(40);
    let machine = Machine::with(&[]);
    let utf16: Vec<_> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    machine
        .write("plain", &text)
        .write("dos", format!("\u{feff}{}", text.replace('\n', "\r\n")))
        .write("wide", utf16);
    let piped: i64 = machine
        .run_with_input(&["count"], &text)
        .stdout
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        counts(&machine, &["plain", "dos", "wide"])
            .iter()
            .map(|file| file.1)
            .collect::<Vec<_>>(),
        [piped; 3]
    );
}

#[test]
fn an_image_counts_by_its_size() {
    let machine = Machine::with(&[]);
    let png = |side: u32| {
        [
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
            &side.to_be_bytes()[..],
            &side.to_be_bytes(),
        ]
        .concat()
    };
    machine
        .write("small.png", png(281))
        .write("large.png", png(4000));
    let tokens = |model| {
        counts(&machine, &["--model", model, "small.png", "large.png"])
            .into_iter()
            .map(|file| file.1)
    };
    assert!(tokens("claude-opus-4-6").eq([121, 1568]) && tokens("claude-opus-5").eq([121, 4784]));
}

#[test]
fn a_missing_file_is_named_and_the_rest_is_counted() {
    let output = Machine::with(&[("a.md", "text")]).run(&["count", "gone.md", "a.md"]);
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("gone.md") && output.stdout.contains("a.md"));
}
