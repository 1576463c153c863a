//! The one error type, and warnings.

use std::fmt::{self, Display};
use std::io;
#[cfg(not(target_family = "wasm"))]
use std::io::Write;

/// The result of anything in the engine that can fail.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Tells the user, on standard error, of something that is wrong but does not stop the game.
pub(crate) fn warn(problem: impl Display) {
    #[cfg(target_family = "wasm")]
    crate::page::warn(&Error::new(problem).line);
    // A closed pipe is no reason to stop, and `eprintln!` would panic.
    #[cfg(not(target_family = "wasm"))]
    let _ = writeln!(io::stderr(), "warning: {}", Error::new(problem));
}

/// Like [`warn`], only the first time that this line of code is reached.
macro_rules! warn_once {
    ($($message:tt)*) => {{
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| $crate::error::warn(format_args!($($message)*)));
    }};
}
pub(crate) use warn_once;

/// One line that names the place and the cause: `level.json: line 15: entity 12: no mesh named "cueb"`.
#[derive(Clone, Eq)]
pub struct Error {
    line: String,
    is_not_found: bool,
}

impl Error {
    /// An error with this cause. `?` converts the standard library's common errors and hecs's, and any
    /// other converts with `.map_err(Error::new)`.
    pub fn new(cause: impl Display) -> Self {
        let mut line = String::new();
        for letter in cause.to_string().trim_end().chars() {
            if letter.is_control() {
                line.extend(letter.escape_default());
            } else {
                line.push(letter);
            }
        }
        Self { line, is_not_found: false }
    }

    /// Puts the place where it happened in front of the cause.
    #[must_use]
    pub fn at(self, place: impl Display) -> Self {
        Self { is_not_found: self.is_not_found, ..Self::new(format_args!("{place}: {self}")) }
    }

    /// Whether a file was not there. This tells a game that was never saved from a damaged save.
    pub fn is_not_found(&self) -> bool {
        self.is_not_found
    }
}

/// Errors are equal if they read the same.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.line == other.line
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.line)
    }
}

/// The same line as `Display`, because this is what `fn main() -> cubelet::Result` prints.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // What `main` prints goes nowhere in a browser.
        #[cfg(target_family = "wasm")]
        crate::page::note_error(&self.line);
        out.write_str(&self.line)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self { is_not_found: cause.kind() == io::ErrorKind::NotFound, ..Self::new(cause) }
    }
}

macro_rules! convert_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(cause: $source) -> Self {
                Self::new(cause)
            }
        }
    )*};
}

convert_from!(&str, String, hecs::ComponentError, hecs::NoSuchEntity, hecs::QueryOneError);
convert_from!(
    std::array::TryFromSliceError,
    std::char::CharTryFromError,
    std::char::ParseCharError,
    std::env::VarError,
    std::fmt::Error,
    std::net::AddrParseError,
    std::num::ParseFloatError,
    std::num::ParseIntError,
    std::num::TryFromIntError,
    std::path::StripPrefixError,
    std::str::ParseBoolError,
    std::str::Utf8Error,
    std::string::FromUtf8Error,
    std::sync::mpsc::RecvError,
    std::time::SystemTimeError,
    std::time::TryFromFloatSecsError,
    Box<dyn std::error::Error>,
    Box<dyn std::error::Error + Send + Sync>
);
