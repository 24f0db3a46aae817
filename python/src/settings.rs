//! Keyword arguments as the library's settings.

use pyo3::prelude::*;
use shardpath::settings::SettingError;
use shardpath::{Error, OutputFormat, Settings};
use shardpath_runner::settings::SettingValue;

use crate::faults::exception;

/// What `_options.encode` makes of the keyword arguments.
pub(crate) struct Keywords(pub(crate) Settings);

impl FromPyObject<'_, '_> for Keywords {
    type Error = PyErr;

    fn extract(encoded: Borrowed<PyAny>) -> PyResult<Self> {
        let named = serde_json::from_str(encoded.extract()?).map_err(|error| error.to_string());
        let settings = named.and_then(|named| Settings::from_named(named).map_err(describe));
        settings.map(Self).map_err(|message| exception(Error::Usage(message)))
    }
}

/// All messages spell options as the command does.
fn describe(error: SettingError) -> String {
    let option = |name: String| format!("--{}", name.replace('_', "-"));
    match error {
        SettingError::Unknown { name, similar } => {
            let hint = similar.map(|similar| format!("; did you mean {}?", option(similar)));
            format!("there is no option {}{}", option(name), hint.unwrap_or_default())
        }
        SettingError::Invalid { name, value, reason } => {
            format!("invalid value {value} for {}: {reason}", option(name))
        }
    }
}

/// The value of `output_format`.
#[derive(Clone, Copy)]
pub(crate) struct FormatName(pub(crate) Option<OutputFormat>);

impl FromPyObject<'_, '_> for FormatName {
    type Error = PyErr;

    fn extract(name: Borrowed<PyAny>) -> PyResult<Self> {
        let parse = |value: String| {
            OutputFormat::parse(&value).map_err(|reason| {
                let invalid = SettingError::Invalid { name: "output_format".into(), value: value.into(), reason };
                exception(Error::Usage(describe(invalid)))
            })
        };
        name.extract::<Option<String>>()?.map(parse).transpose().map(Self)
    }
}
