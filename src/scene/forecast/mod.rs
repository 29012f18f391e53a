//! Fetches what a compaction would read, from the disk or from the transcript's copies, and runs the forecast.

mod listings;
mod slots;
mod unlogged;

use std::ops::Range;
use std::rc::Rc;

use super::{Scene, Sources};
use crate::chars;
use crate::compact::files::{self, Candidate};
use crate::compact::ongoing::{self, ListedTask, Plan};
use crate::compact::skills::{self, Invoked};
use crate::compact::{self, Ask, Forecast, FromDisk, Restoration};
use crate::piece::Piece;
use crate::session::{Event, Stretch};
use crate::workspace::Frontmatter;

impl Scene {
    /// What a compaction now would do.
    pub fn forecast(&self, ask: &Ask) -> Forecast {
        let (stretch, rules) = (&self.stretch, self.rules());
        let summarized = ask.span.summarized(&stretch.events, &rules.survival);
        let mut candidates = files::candidates(&stretch.events, &summarized);
        // The scene's own events hold the unlogged plan and skills already, and carried files take only spare slots.
        if candidates.len() < rules.survival.files.slots {
            self.inherited(stretch).add_files_to(&mut candidates);
        }
        let mut restoration = self.restore(stretch, &stretch.events, candidates, self.sources);
        restoration.due = self.due_task_list().into_iter().chain(self.due_listing().into_iter().map(Rc::new)).collect();
        restoration.due.extend(self.hook_record());
        compact::forecast(&self.window, ask, summarized, restoration, self.on_disk().as_ref(), rules)
    }

    pub(super) fn on_disk(&self) -> Option<FromDisk> {
        let workspace = &self.workspace;
        (self.sources == Sources::Disk).then(|| FromDisk {
            pieces: [workspace.start_files(), Vec::from_iter(workspace.output_style()), self.next_entries()].concat(),
            hooks: workspace.hooks_after_compaction(),
            skills: self.skills_on_disk(),
        })
    }

    /// What the compaction of an earlier window restored.
    pub(super) fn restoration(&self, stretch: &Stretch, summarized: &Range<usize>, sources: Sources) -> Restoration {
        let inherited = self.inherited(stretch);
        let mut candidates = files::candidates(&stretch.events, summarized);
        inherited.add_files_to(&mut candidates);
        self.restore(stretch, &[&inherited.events[..], &stretch.events].concat(), candidates, sources)
    }

    /// `events` are those of `stretch`, after any that it inherits.
    fn restore(
        &self,
        stretch: &Stretch,
        events: &[Event],
        mut candidates: Vec<Candidate>,
        sources: Sources,
    ) -> Restoration {
        let plan = self.plan_file(events, &candidates, sources);
        candidates.retain(|candidate| plan.path.as_ref() != Some(&candidate.path));
        let mut skills = skills::reinjected(events, self.rules());
        for skill in skills.iter_mut().filter(|_| sources == Sources::Disk) {
            skill.cut_line = self.line_of_cut(skill);
        }
        Restoration {
            files: self.slots(candidates, stretch, sources),
            skills,
            plan,
            plan_mode: ongoing::plan_mode(events),
            tasks: ongoing::running(events),
            due: Vec::new(),
        }
    }

    /// The plan as its file reads now.
    fn plan_file(&self, events: &[Event], candidates: &[Candidate], sources: Sources) -> Plan {
        let logged = Plan::of(events);
        let Some(path) = &logged.path else { return logged };
        let text = match sources {
            Sources::Disk => self.workspace.reader.text(path),
            Sources::Transcript => {
                let written = candidates.iter().find(|candidate| candidate.path == *path);
                written.and_then(|written| self.content(written, sources)).map(|copy| copy.text).or(logged.text)
            }
        };
        Plan { text, path: logged.path }
    }

    /// The reminder of the task list, if the session has tasks and one is due with the prompt after a compaction.
    fn due_task_list(&self) -> Option<Rc<Piece>> {
        let (session, reader) =
            (self.session.as_ref().filter(|_| self.sources == Sources::Disk)?, &self.workspace.reader);
        let saved = reader.children(&self.workspace.machine.config()?.join("tasks").join(&session.about.id));
        let saved = saved.iter().filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        let tasks: Vec<ListedTask> = saved.filter_map(|path| serde_json::from_value(reader.json(path)?).ok()).collect();
        // The reply that this compaction keeps will count once more.
        let due = self.rules().survival.task_list_after - 1;
        let is_due = !tasks.is_empty() && session.transcript.records_since_tasks(session.end, due) >= due;
        is_due.then(|| ongoing::task_list(&tasks, self.rules()))
    }

    /// The line of a skill's file in which its cut falls, if the file still reads as it did.
    fn line_of_cut(&self, skill: &Invoked) -> Option<usize> {
        let (cut, file) = (skill.cut?, self.workspace.reader.text(skill.path.as_ref()?)?);
        let body = Frontmatter::parse(&file, &self.rules().loading.frontmatter).end;
        let lead = skill.text.find("\n\n")? + 2;
        let lines = chars::line_at(&skill.text[lead..], cut.checked_sub(lead)?);
        let is_same = skill.text[lead..].lines().nth(lines - 1) == file[body..].lines().nth(lines - 1);
        is_same.then(|| chars::line_at(&file, body) + lines - 1)
    }
}
