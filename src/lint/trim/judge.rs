//! Where one section seems to belong, and whether that is sure enough to be written unasked. A
//! wrong move costs more than a missed one, so in doubt a section stays.

use std::ops::Range;

use memchr::memmem;

use super::scope::{Evidence, Scopes};
use super::section::{Makeup, Section, Verb};
use super::start_file::StartFile;
use super::{Home, Method, Move, StayReason, scope, section};
use crate::files::display_path;
use crate::lint::mentions;
use crate::spec::placement::PLACEMENT;
use crate::text::markdown::Block;
use crate::text::{lines, markdown, phrase};
use crate::tokens::Tokens;

#[derive(Clone, Debug)]
pub(super) enum Belongs {
    Start(StayReason),
    Rule(Evidence),
    /// With the reason.
    Skill(String),
}

impl Belongs {
    /// The same place for a part of the section, of which the facts may not hold.
    pub(super) fn guessed(&self) -> Self {
        let reason = "the section around it would go there".to_owned();
        match self {
            Self::Start(_) => self.clone(),
            Self::Skill(_) => Self::Skill(reason),
            Self::Rule(evidence) => Self::Rule(Evidence {
                reason,
                is_by_paths: false,
                ..evidence.clone()
            }),
        }
    }
}

pub(super) fn judge(scopes: &Scopes, file: &StartFile, part: &Section, tokens: Tokens) -> Belongs {
    let sizes = &PLACEMENT.tokens;
    let shares = &PLACEMENT.shares;
    let words = phrase::spaced_words(&part.title);
    let makeup = Makeup::new(file.document, &part.range);
    let commands = makeup.share(makeup.commands);
    // "Writing tools" and "Build output" only sound like commands.
    let lacks_commands = tokens >= sizes.reference && commands < shares.few_commands;
    let usual = part.usually_stays();
    let usual = usual.filter(|reason| *reason != StayReason::Commands || !lacks_commands);
    let forbidding = makeup.share(file.forbidding(&part.range));
    if usual == Some(StayReason::Safety) || forbidding > shares.prohibitions {
        return Belongs::Start(StayReason::Safety);
    }

    let is_commands = commands >= shares.commands;
    let task = PLACEMENT.tasks.find(&words);
    // "Always update the tests" is for whoever changes anything else.
    let is_order =
        PLACEMENT.orders.binding.open(&words) || section::verb(&part.title) == Some(Verb::Habit);
    let named = (!is_commands && !is_order).then(|| scopes.by_heading(&words));
    // A tour of the repository names paths, and is for someone who has read none of them.
    let may_name_paths = !is_commands && usual != Some(StayReason::Orientation);
    let by_paths = may_name_paths.then(|| scopes.by_mentions(file.document, file.dir(), part));
    let (named, by_paths) = (named.flatten(), by_paths.flatten());
    // A rule's title says "rules" as a matter of course.
    let is_a_rule_for_some = file.is_rule()
        && part.range == file.whole.range
        && by_paths.iter().any(|it| scopes.is_narrow(it));
    let stays_below = match usual {
        // A named task outweighs any usual reason to stay, but for commands.
        _ if task.is_some() && usual != Some(StayReason::Commands) => 0,
        Some(StayReason::Conduct | StayReason::Orientation) if named.is_some() => 0,
        Some(StayReason::Conduct) if is_a_rule_for_some => 0,
        // The parts of a long everyday section are judged one by one.
        _ if !part.children.is_empty() => Tokens::MAX,
        Some(StayReason::Orientation) => sizes.orientation,
        _ => sizes.everyday,
    };
    if let Some(reason) = usual.filter(|_| tokens < stays_below) {
        return Belongs::Start(reason);
    }

    if let Some(cue) = task {
        return Belongs::Skill(match makeup.steps {
            steps if steps >= PLACEMENT.steps => format!("it is a task of {steps} steps"),
            _ => format!("its heading names a task (\"{cue}\")"),
        });
    }
    if is_commands {
        return by_makeup(part, &makeup, tokens, StayReason::Commands);
    }
    // The strongest evidence first. The names of functions are too weak to outweigh a heading.
    let by_symbols = || {
        usual
            .is_none()
            .then(|| scopes.by_symbols(&makeup, tokens))?
    };
    let by_code = || scopes.by_code(&makeup).or_else(by_symbols);
    let candidates = match (by_paths, named) {
        (Some(by_paths), Some(named)) => vec![by_paths.widened(named.paths.clone()), named],
        (by_paths, named) => Vec::from_iter(by_paths.or(named).or_else(by_code)),
    };
    match candidates.iter().find(|it| scopes.is_narrow(it)) {
        Some(evidence) => Belongs::Rule(evidence.clone()),
        None if candidates.is_empty() => by_makeup(part, &makeup, tokens, StayReason::NoEvidence),
        None => by_makeup(part, &makeup, tokens, StayReason::AllCode),
    }
}

/// A skill, or else the start for the given reason.
fn by_makeup(part: &Section, makeup: &Makeup, tokens: Tokens, otherwise: StayReason) -> Belongs {
    let sizes = &PLACEMENT.tokens;
    let is_mostly = |bytes| makeup.share(bytes) >= PLACEMENT.shares.reference;
    // Commands are needed in most sessions, so it takes more of them to move.
    let min_reference = match otherwise {
        StayReason::Commands => sizes.long,
        _ => sizes.reference,
    };
    let min_subject = match makeup.reference {
        0 => sizes.everyday,
        _ => sizes.long,
    };
    let is_steps =
        makeup.steps >= PLACEMENT.steps && is_mostly(makeup.step_bytes + makeup.reference);
    if is_steps && tokens >= sizes.reference {
        Belongs::Skill(format!("it is a procedure of {} steps", makeup.steps))
    } else if is_mostly(makeup.reference) && tokens >= min_reference {
        Belongs::Skill("it is mostly tables and code to look up".to_owned())
    } else if part.children.is_empty() && tokens >= min_subject {
        Belongs::Skill("it is a long reference on one subject".to_owned())
    } else {
        Belongs::Start(otherwise)
    }
}

/// A suggestion, with the section that it moves.
pub(super) struct Suggestion<'s> {
    pub file: &'s StartFile<'s>,
    pub part: &'s Section,
    pub found: &'s Move,
    /// Whether a rule's patterns come from the paths that the section names.
    pub is_by_paths: bool,
}

impl Suggestion<'_> {
    /// The gravest first.
    pub(super) fn doubts(&self) -> Vec<String> {
        let (file, part, found) = (self.file, self.part, self.found);
        let steps = self.steps();
        let mut doubts = Vec::new();
        match &found.home {
            Home::Rule { paths } if self.is_by_paths => {
                let other = self.uncovered(paths);
                doubts.extend(other.map(|other| format!("it also names {other}")));
                if self.has_code() {
                    doubts.push("its code may be needed where the rule doesn't load".to_owned());
                }
            }
            Home::Skill { .. } if !steps.is_empty() => {}
            _ => doubts.push("its place is a guess".to_owned()),
        }

        let own = section::orders(file.document, found.range.clone(), &steps).next();
        // The search for its name reads the whole file, so it is made only where it would decide.
        if let Some(at) = own.or_else(|| doubts.is_empty().then(|| self.binding_order())?) {
            doubts.push(format!("line {} may be an order", file.source.line_at(at)));
        }

        let is_cut = found.method == Method::Cut;
        let mut around = file.whole.around(found.range.start);
        let is_opening = is_cut && around.all(|it| it.range != part.range);
        // An import is such a request, and so is frontmatter that speaks of loading.
        let is_wanted = (file.loaded.import.is_some() && !file.is_main()) || file.has_scope();
        let is_emptied = is_cut && !file.is_main() && part.range == file.whole.range;
        let signs = [
            (self.is_everyday(), "its heading suggests everyday work"),
            (is_opening, "it is only the opening of its section"),
            (
                is_wanted,
                "someone has asked for its file to be always loaded",
            ),
            (is_emptied, "its file would hold only a link"),
        ];
        for (holds, doubt) in signs {
            doubts.extend(holds.then(|| doubt.to_owned()));
        }
        let mut pairs = file.pairs.iter();
        let pair = pairs.find(|pair| pair.range.contains(&found.range.start));
        doubts.extend(pair.map(|pair| format!("it stands within `{}`", pair.name)));
        doubts
    }

    /// An order elsewhere that binds the section: one that heads it, as "Always do the following"
    /// does, or one that names it.
    fn binding_order(&self) -> Option<usize> {
        let Self { file, part, .. } = self;
        let raw = &file.document.raw;
        let mut around = file.whole.around(part.range.start);
        let heading =
            around.find_map(|it| file.order_in_lead(it).filter(|at| *at < part.range.start));
        heading.or_else(|| {
            let anchor = format!("#{}", markdown::anchor(&part.title));
            let names = [&part.title, &anchor].into_iter();
            let mut named = names.flat_map(|name| memmem::find_iter(raw.as_bytes(), name));
            named.find_map(|at| {
                let line = lines::line_around(raw, raw.floor_char_boundary(at));
                // Its own text and the headings of its namesakes don't count.
                let is_elsewhere = !part.range.contains(&at) && !raw[line.clone()].starts_with('#');
                is_elsewhere.then(|| section::orders(file.document, line, &[]).next())?
            })
        })
    }

    fn is_everyday(&self) -> bool {
        let Self { file, part, .. } = *self;
        let parents = || file.parents(part.range.start);
        // The parts of an architecture may well be about one folder each.
        let mut reasons = parents().filter_map(Section::usually_stays);
        let usually_stays =
            part.usually_stays().is_some() || reasons.any(|it| it != StayReason::Orientation);
        let mut around = parents().chain([part]);
        around.any(|it| it.is_headed(&PLACEMENT.occasions))
            || (usually_stays && !part.is_headed(&PLACEMENT.rare_tasks))
    }

    /// The steps of the numbered procedure that a new skill would be. None if it is anything else,
    /// such as a numbered list of rules, or steps for no task that a description could name.
    fn steps(&self) -> Vec<Range<usize>> {
        let Self { file, found, .. } = self;
        if !found.home.is_skill() || found.method != Method::Cut {
            return Vec::new();
        }
        let outline = file.document.outline();
        let is_part = |block: &Block| block.is_step || outline.is_in_code_block(block.range.start);
        let blocks = outline.blocks_in(&found.range);
        let runs = blocks.chunk_by(|one, next| is_part(one) && is_part(next));
        // A block of code between two steps doesn't end their run.
        let longest = runs.map(|run| run.iter().filter(|block| block.is_step).count());
        let bytes = blocks.iter().filter(|block| is_part(block));
        let bytes: usize = bytes.map(|block| block.range.len()).sum();

        let steps = blocks.iter().filter(|block| block.is_step);
        let steps: Vec<_> = steps.map(|block| block.range.clone()).collect();
        let texts = steps.iter().map(|step| &file.document.raw[step.clone()]);
        let verbs = texts.filter_map(|text| section::verb(lines::unmarked(text)));
        // Steps that mostly don't act are a numbered list of rules.
        let is_procedure = longest.max() >= Some(PLACEMENT.steps)
            && bytes as f64 >= found.sent().len() as f64 * PLACEMENT.shares.steps
            && verbs.filter(|verb| *verb == Verb::Action).count() * 2 > steps.len()
            && (self.part.is_headed(&PLACEMENT.tasks)
                || self.part.is_headed(&PLACEMENT.rare_tasks));
        if is_procedure { steps } else { Vec::new() }
    }

    /// Something that the section names, and for which the rule would not load.
    fn uncovered(&self, patterns: &[String]) -> Option<String> {
        let (input, file, range) = (self.file.input, self.file, &self.found.range);
        let is_matched = scope::matcher(input, patterns);
        for path in mentions::named(&input.paths, file.document, file.dir(), range).concat() {
            // A folder is covered if a file in it would be.
            if !(is_matched(&path)
                || (input.reader().is_dir(&path) && is_matched(&path.join("any"))))
            {
                return Some(display_path(&path));
            }
        }
        // Such as `*.sql` and `.env`, which name files without a path.
        let other_files = file.document.codes_in(range).find(|code| {
            (code.starts_with('*') || code.starts_with('.') && !code.contains('/'))
                && !code.contains('(')
                && !patterns.iter().any(|it| it.ends_with(code))
        });
        other_files.map(|code| format!("`{code}`"))
    }

    /// A command is run with no file read, and an example of a call is for the callers.
    fn has_code(&self) -> bool {
        let (document, range) = (self.file.document, &self.found.range);
        let blocks = document.outline().code_blocks_in(range).iter();
        let mut tags = blocks.map(|block| markdown::code_tag(&document.raw[block.clone()]));
        tags.any(|tag| !PLACEMENT.prose_tags.has(tag))
            || document
                .codes_in(range)
                .any(|code| code.contains(['(', ' ']))
            || Makeup::new(document, range).commands > 0
    }
}
