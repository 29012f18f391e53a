//! The size of the blocks that are not text: images, documents and the definitions that a tool
//! search loads.

use base64::Engine;
use serde::Deserialize;

use crate::spec::ESTIMATES;
use crate::spec::models::Model;
use crate::tokens::Tokens;
use crate::transcript::record::{Block, BlockKind};

/// The tokens of the blocks that are not text, and whether that figure is only a guess.
pub(crate) fn tokens(model: &Model, blocks: &[Block]) -> (Tokens, bool) {
    let sizes = blocks.iter().map(|block| match block.kind {
        BlockKind::Image => {
            let tokens = image_start(block).and_then(|start| model.count_image(&start));
            (tokens.unwrap_or(model.framing.max_image), tokens.is_none())
        }
        BlockKind::Document => (ESTIMATES.unlogged_document, true),
        BlockKind::ToolReference => (ESTIMATES.unlogged_schema, true),
        _ => (0, false),
    });
    sizes.fold((0, false), |(sum, any), (tokens, guessed)| {
        (sum + tokens, any || guessed)
    })
}

fn image_start(block: &Block) -> Option<Vec<u8>> {
    /// Enough of the encoded image to hold its header, past a photo's metadata.
    const HEADER_CHARS: usize = 1 << 17;
    #[derive(Deserialize)]
    struct ImageSource<'l> {
        #[serde(borrow)]
        data: std::borrow::Cow<'l, str>,
    }
    let data = serde_json::from_str::<ImageSource>(block.source.as_ref()?.get())
        .ok()?
        .data;
    base64::engine::general_purpose::STANDARD
        .decode(data.get(..HEADER_CHARS).unwrap_or(&data))
        .ok()
}
