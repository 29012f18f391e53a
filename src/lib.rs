//! The engine of `ctxplan`: what is in a Claude Code context window, and what will be there after a
//! compaction.
//!
//! The modules are layers, and each imports only from those listed before it in
//! `docs/architecture.md`.

mod briefing;
mod cli;
mod compact;
mod config;
mod files;
mod lint;
mod piece;
mod prose;
mod query;
mod report;
mod session;
mod spec;
mod text;
mod tokens;
mod transcript;
mod window;
mod workspace;

pub use cli::main;

/// What the tests, the fuzz targets, the benchmarks and the token fitter reach for. It is no stable
/// interface.
#[doc(hidden)]
pub mod internals {
    use std::path::Path;
    use std::rc::Rc;

    pub use crate::compact::{CompactRequest, Delivery, Source};
    use crate::files::repository::Repository;
    pub use crate::files::{Disk, Machine, Reader};
    pub use crate::lint::LINTS;
    use crate::lint::{Linter, trim};
    pub use crate::prose::{rank, sentences};
    pub use crate::query::audit::replay::backtest as backtest_replay;
    pub use crate::session::{Options, Session};
    pub use crate::spec::{
        ClientVersion, ESTIMATES, Fate, Kind, Loading, SURVIVAL, Spec, Survival,
    };
    pub use crate::text::format::figure;
    pub use crate::text::paths::dir_name;
    pub use crate::text::secrets;
    pub use crate::transcript::{Metadata, Transcript, TranscriptAt};
    pub use crate::workspace::{
        Document, Layer, Level, Limits, ObservedSizes, Overrides, Scope, Settings,
    };

    /// The text of each file that all of `trim`'s suggestions would write in `dir`.
    pub fn trimmed_texts(dir: &Path) -> anyhow::Result<Vec<String>> {
        let (repository, start) = Repository::around(dir, &[])?;
        let repository = Rc::new(repository);
        let trimmed = trim::Trimmed::new(
            &Linter::new(&repository, &start)?,
            &repository,
            trim::Choice::All,
            false,
        )?;
        Ok(trimmed
            .changes
            .into_iter()
            .map(|change| change.after)
            .collect())
    }

    pub mod shell {
        pub use crate::transcript::shell::{
            name, only_reads, printed_files, shown_files, test_part,
        };
    }

    pub mod tokens {
        pub use crate::tokens::{Family, Tokens, chunks, count, spelling, table};
    }
}
