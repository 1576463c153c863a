//! Finding, reading and writing files. No other module touches the file system.

#[cfg(target_family = "wasm")]
mod browser;
mod read;
mod source;
mod watch;
#[cfg(not(target_family = "wasm"))]
mod write;

#[cfg(target_family = "wasm")]
pub(crate) use browser::{
    Editable, check_writable, in_data_folder, is_at_risk, open_to_append, open_to_edit, remove,
    replace,
};
pub(crate) use read::{find_in_any_case, read, read_within, real_path, utf8};
#[cfg(test)]
pub(crate) use source::Metadata;
pub(crate) use source::{Disk, FileSource, set_source, source};
pub(crate) use watch::Watch;
#[cfg(not(target_family = "wasm"))]
pub(crate) use write::{
    Editable, check_writable, exit_discarding_partial_files, in_data_folder, is_at_risk,
    open_to_append, open_to_edit, remove, replace,
};
