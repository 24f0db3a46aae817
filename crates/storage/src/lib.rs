//! Where files are read and written.

mod claims;
mod draft;
mod error;
mod file_text;
mod folders;
mod pages;
mod paths;
mod spooled;
mod stamp;
mod temporary;
mod watch;

pub use self::claims::Claims;
pub use self::draft::{Draft, move_into_place};
pub use self::error::{InputError, OutputError, output_name, refusal};
pub use self::file_text::FileText;
pub use self::folders::NewFolders;
pub use self::pages::Pages;
pub use self::paths::{file_id, is_standard, split_sheet};
pub use self::spooled::SpooledFile;
pub use self::stamp::{FileStamp, PathStamp, changed};
pub use self::temporary::Handle;
pub use self::watch::FileWatch;
