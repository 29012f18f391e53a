//! Any command can be asked each question, and a part that writes is never overlooked.
#![no_main]

use ctxplan::internals::shell;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|command: &str| {
    shell::name(command);
    shell::printed_files(command);
    shell::shown_files(command);
    if let Some(part) = shell::test_part(command) {
        assert!(command.is_char_boundary(part.start));
    }
    // A here-document that is left open would take in the next line.
    if shell::only_reads(command) && !command.contains("<<") {
        assert!(!shell::only_reads(&format!("{command} \nrm notes")));
    }
});
