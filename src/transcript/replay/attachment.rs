//! One attachment's fields, and the text that was sent for it.

use serde_json::Value;

use crate::piece::{Form, Piece};
use crate::spec::transcript::TRANSCRIPT;
use crate::text::json;
use crate::tokens::Tokens;
use crate::transcript::record::Record;

pub(crate) struct Attachment {
    pub fields: Value,
    /// Its text as sent, where the client logs that.
    pub rendered: Option<String>,
    /// Whether it reached the model. Some only record what the client knows.
    pub is_sent: bool,
}

impl Attachment {
    pub(crate) fn new(mut record: Record) -> Option<Self> {
        let fields = record.attachment.take()?;
        let never_renders = record
            .version
            .is_none_or(|version| version < TRANSCRIPT.rendered_since);
        let rendered = rendered(record);
        Some(Self {
            fields,
            is_sent: never_renders || rendered.is_some(),
            rendered,
        })
    }

    pub(crate) fn type_name(&self) -> &str {
        self.text("type")
    }

    pub(crate) fn text(&self, key: &str) -> &str {
        json::text(&self.fields[key])
    }

    pub(crate) fn list(&self, key: &str) -> &[Value] {
        json::list(&self.fields[key])
    }

    /// Gives `piece` the text as sent, or else `content` and the size of the client's wording
    /// around it.
    pub(crate) fn fill(
        &self,
        piece: Piece,
        content: Option<String>,
        wrapper_tokens: Tokens,
    ) -> Piece {
        match &self.rendered {
            Some(rendered) => piece.with_text(rendered),
            None => Piece {
                text: content,
                ..piece
            }
            .add_overhead(wrapper_tokens),
        }
    }
}

/// The text that a newer client logs as sent. In a system message it goes without its tags.
fn rendered(record: Record) -> Option<String> {
    let parts: Vec<_> = record
        .rendered?
        .into_iter()
        .map(|part| part.content.into_text())
        .collect();
    let all = Some(parts.join("\n")).filter(|all| !all.is_empty())?;
    let is_bare = record.rendered_role.as_deref() == Some("system");
    Some(if is_bare {
        all.replace("<system-reminder>\n", "")
            .replace("\n</system-reminder>", "")
    } else {
        all
    })
}

/// Marks a piece as truncated if its text bears one of the client's notices of a cut.
pub(crate) fn with_form_of_text(piece: Piece) -> Piece {
    let is_cut = TRANSCRIPT
        .cut_marks
        .iter()
        .any(|mark| piece.text().contains(mark));
    piece.with_form(if is_cut { Form::Truncated } else { Form::Full })
}
