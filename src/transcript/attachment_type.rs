//! The types of attachment that need code: those that change what the client remembers, hold
//! several pieces, or are looked up from outside their window. Any other is a row of `attachments`
//! in `rules/transcript.yaml`.

/// An attachment's `type`, which is the variant's name in snake case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum AttachmentType {
    /// The system prompt and the tools.
    PromptSnapshot,
    Model,
    Environment,

    /// The instruction files of the start.
    Instructions,
    /// A nested CLAUDE.md, one of its imports, or a path rule.
    NestedMemory,
    /// A file that was mentioned, or that a compaction read again.
    File,
    /// A file of which a compaction brought back only the path.
    CompactFileReference,
    /// A file that another program changed.
    EditedTextFile,
    ReadTruncationNotice,

    SkillListing,
    AgentListingDelta,
    DeferredToolsDelta,
    McpInstructionsDelta,
    /// A folder of skills that a read has revealed.
    DynamicSkill,
    /// The skills that a compaction put back.
    InvokedSkills,

    PlanMode,
    PlanModeExit,
    PlanFileReference,
    TaskStatus,
    TaskReminder,
    /// What arrived in mid-turn, such as the user's words.
    QueuedCommand,

    HookSuccess,
    HookAdditionalContext,
    HookSystemMessage,
    /// What a hook printed that ran in the background.
    AsyncHookResponse,

    #[default]
    Other,
}

impl AttachmentType {
    pub(crate) fn new(name: &[u8]) -> Self {
        str::from_utf8(name)
            .ok()
            .and_then(|name| name.parse().ok())
            .unwrap_or_default()
    }
}
