//! One module for each command's question. Each takes a session and gives its answer as data, which
//! `report` words.

pub(crate) mod audit;
pub(crate) mod bar;
pub(crate) mod bill;
pub(crate) mod compact;
pub(crate) mod context;
pub(crate) mod count;
pub(crate) mod handoff;
mod header;
pub(crate) mod hook;
pub(crate) mod plan;
pub(crate) mod recall;
pub(crate) mod status;
pub(crate) mod timeline;
pub(crate) mod verify;
pub(crate) mod why;

pub(crate) use self::header::{Header, Note, SessionLabel};
