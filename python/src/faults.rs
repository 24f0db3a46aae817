//! The library's errors as the exceptions of `shardpath.exceptions`.

use std::io::ErrorKind;

use pyo3::{PyErr, import_exception};
use shardpath::Error;

import_exception!(shardpath.exceptions, RulesError);
import_exception!(shardpath.exceptions, InputError);
import_exception!(shardpath.exceptions, InputNotFoundError);
import_exception!(shardpath.exceptions, OutputError);
import_exception!(shardpath.exceptions, UsageError);
import_exception!(shardpath.exceptions, InternalError);

pub(crate) fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::Rules(shardpath::RulesError { name, text, mistakes }) => {
            let mistakes = mistakes.into_iter().map(|mistake| {
                let ((line, column), snippet) = (mistake.position(&text), mistake.render(&text, &name, false));
                (mistake.code, mistake.message, line, column, mistake.help, snippet)
            });
            RulesError::new_err((message, mistakes.collect::<Vec<_>>()))
        }
        Error::Input(input) if input.cause.kind() == ErrorKind::NotFound => InputNotFoundError::new_err(message),
        Error::Input(_) | Error::Outage(_) | Error::Memory(_) => InputError::new_err(message),
        Error::Output(_) => OutputError::new_err(message),
        Error::Internal(_) => InternalError::new_err(message),
        _ => UsageError::new_err(message),
    }
}
