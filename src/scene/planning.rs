//! Fetches what the planner rests on: the prompts, other forecasts, and the session's earlier windows.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use super::{Error, Scene, Session, Setup, Sources};
use crate::compact::{Ask, Span};
use crate::piece::Piece;
use crate::plan::advice::History;
use crate::plan::cache::Cache;
use crate::plan::handoff::{Facts, Note};
use crate::plan::pause::Pause;
use crate::plan::position::{self, Position};
use crate::plan::record::Record;
use crate::plan::timeline::{Timeline, traces_of};
use crate::plan::{Plan, turns};
use crate::rules::Model;
use crate::rules::planning::Planning;
use crate::session::history::Deed;
use crate::session::{Prompt, hook};
use crate::workspace::{Known, Limits};

impl Scene {
    /// All that the user has typed in the session.
    pub fn prompts(&self) -> &[Prompt] {
        self.session
            .as_ref()
            .map_or(&[], |session| session.prompts.get_or_init(|| session.transcript.prompts(session.end)))
    }

    /// All that was said and done in the session.
    pub fn history(&self) -> History<'_> {
        let deeds =
            self.session.as_ref().map(|session| session.deeds.get_or_init(|| session.transcript.deeds(session.end)));
        History { prompts: self.prompts(), deeds: deeds.map_or(&[], Vec::as_slice), cwd: &self.workspace.project.cwd }
    }

    /// What `ctxplan hook` will add after the next compaction, if it is installed or has run in this window.
    pub(super) fn hook_record(&self) -> Option<Rc<Piece>> {
        let is_installed = self.sources == Sources::Disk && !self.workspace.ctxplan_hooks().is_empty();
        // A plugin that `--plugin-dir` loaded shows only by what it printed.
        if !is_installed && !self.stretch.pieces().any(|piece| hook::is_record(piece)) {
            return None;
        }
        Some(Rc::new(hook::piece(&Record::new(self.prompts(), false)?.text)))
    }

    /// The moves that are open now. `written` gives the text of a hand-off note, which a cleared window starts with.
    pub fn plan(&self, cache: Cache, pause: Option<Pause>, written: impl Fn(&Note) -> String) -> Plan {
        let (workspace, rules, session) = (&self.workspace, self.rules(), self.session.as_ref());
        let note = session.map(|session| written(&self.note(session)));
        let forecast = |span| self.forecast(&Ask { span, ..Ask::default() });
        let part = turns::best_part(&self.stretch, &self.window).map(|span| (span, forecast(span)));
        let other = position::other_model(&rules.model).map(|alias| (alias, Model::new(rules.version, Some(alias))));
        let limits = |model| Limits::new(model, &workspace.settings, Known::default());
        let position = Position {
            stretch: &self.stretch,
            window: &self.window,
            rules,
            limits: workspace.limits,
            history: self.history(),
            whole: &forecast(Span::All),
            part: part.as_ref().map(|(span, forecast)| (*span, forecast)),
            may_compact: !workspace.settings.is_on("DISABLE_COMPACT"),
            note: note.map_or(0, |note| rules.count(&note)),
            other: other.as_ref().map(|(alias, model)| (*alias, model, limits(model))),
        };
        Plan::new(&position, cache, pause)
    }

    /// The hand-off note.
    pub fn note(&self, session: &Session) -> Note {
        let logged = self.window.items.iter().filter(|item| item.kind.is_start_file());
        let start_files = match self.sources {
            Sources::Disk => self.workspace.start_files(),
            Sources::Transcript => logged.map(|item| Piece::clone(item)).collect(),
        };
        let outcome = &|deed: &Deed| session.transcript.outcome(deed);
        Facts {
            about: &session.about,
            history: self.history(),
            stretch: &self.stretch,
            start_files: &start_files,
            outcome,
        }
        .note()
    }

    /// Builds each window of the session in turn, so that only one earlier scene is ever in memory.
    pub fn timeline(&self, setup: &Setup) -> Result<Timeline, Error> {
        let Some(session) = &self.session else { return Ok(Timeline::new(&[])) };
        let (transcript, workspace, prompts) = (&session.transcript, &self.workspace, self.prompts());
        let mut line = Timeline::new(prompts);
        for past in transcript.compactions(session.end) {
            let then =
                Self::of(setup, Rc::clone(&workspace.reader), Rc::clone(transcript), past.position, self.sources)?;
            line.add_window(&then.stretch, &then.window, prompts);
        }
        line.add_window(&self.stretch, &self.window, prompts);
        line.add_traces(traces_of(self.history().deeds, is_link));
        let mut kept = Planning::of(self.rules().version).checkpoints;
        kept.days = workspace.settings.get(&["cleanupPeriodDays"]).and_then(|days| days.as_i64()).unwrap_or(kept.days);
        line.mark_checkpoints(kept, session.about.last_active, workspace.machine.now);
        Ok(line)
    }
}

fn is_link(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| {
        #[cfg(unix)]
        if file.is_file() && std::os::unix::fs::MetadataExt::nlink(&file) > 1 {
            return true;
        }
        file.is_symlink()
    })
}
