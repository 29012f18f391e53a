//! Fetches what the planner rests on: the prompts, other forecasts, and the session's earlier windows.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use super::{Error, Scene, Session, Setup, Sources};
use crate::compact::{Ask, Span};
use crate::piece::Piece;
use crate::plan::cache::Cache;
use crate::plan::handoff::{Note, Record};
use crate::plan::pause::Pause;
use crate::plan::position::{self, Position};
use crate::plan::timeline::{Timeline, traces_of};
use crate::plan::{Plan, turns};
use crate::rules::Model;
use crate::rules::planning::Planning;
use crate::session::Prompt;
use crate::session::history::Deed;
use crate::workspace::{Known, Limits};

impl Scene {
    /// All that the user has typed in the session.
    pub fn prompts(&self) -> Vec<Prompt> {
        self.session.iter().flat_map(|session| session.transcript.prompts(session.end)).collect()
    }

    /// The moves that are open now. `written` gives the text of a hand-off note, which a cleared window starts with.
    pub fn plan(&self, cache: Cache, pause: Option<Pause>, written: impl Fn(&Note) -> String) -> Plan {
        let (workspace, rules, session) = (&self.workspace, self.rules(), self.session.as_ref());
        let prompts = self.prompts();
        let deeds = session.map(|session| session.transcript.deeds(session.end)).unwrap_or_default();
        let note = session.map(|session| written(&self.note(session, &prompts, &deeds)));
        let forecast = |span| self.forecast(&Ask { span, ..Ask::default() });
        let part = turns::best_part(&self.stretch, &self.window).map(|span| (span, forecast(span)));
        let other = position::other_model(&rules.model).map(|alias| (alias, Model::new(rules.version, Some(alias))));
        let limits = |model| Limits::new(model, &workspace.settings, Known::default());
        let position = Position {
            stretch: &self.stretch,
            window: &self.window,
            rules,
            limits: workspace.limits,
            prompts: &prompts,
            cwd: &workspace.project.cwd,
            whole: &forecast(Span::All),
            part: part.as_ref().map(|(span, forecast)| (*span, forecast)),
            may_compact: !workspace.settings.is_on("DISABLE_COMPACT"),
            note: note.map_or(0, |note| rules.count(&note)),
            other: other.as_ref().map(|(alias, model)| (*alias, model, limits(model))),
        };
        Plan::new(&position, cache, pause, &deeds)
    }

    /// The hand-off note.
    pub fn note(&self, session: &Session, prompts: &[Prompt], deeds: &[Deed]) -> Note {
        let logged = self.window.items.iter().filter(|item| item.kind.is_start_file());
        let start_files = match self.sources {
            Sources::Disk => self.workspace.start_files(),
            Sources::Transcript => logged.map(|item| Piece::clone(item)).collect(),
        };
        let (about, stretch, cwd) = (&session.about, &self.stretch, &self.workspace.project.cwd);
        Record { about, prompts, deeds, stretch, start_files: &start_files, cwd }.note()
    }

    /// Builds each window of the session in turn, so that only one earlier scene is ever in memory.
    pub fn timeline(&self, setup: &Setup) -> Result<Timeline, Error> {
        let Some(session) = &self.session else { return Ok(Timeline::new(&[])) };
        let (transcript, workspace, prompts) = (&session.transcript, &self.workspace, self.prompts());
        let mut line = Timeline::new(&prompts);
        for past in transcript.compactions(session.end) {
            let then =
                Self::of(setup, Rc::clone(&workspace.reader), Rc::clone(transcript), past.position, self.sources)?;
            line.add_window(&then.stretch, &then.window, &prompts);
        }
        line.add_window(&self.stretch, &self.window, &prompts);
        line.add_traces(traces_of(&transcript.deeds(session.end), is_link));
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
