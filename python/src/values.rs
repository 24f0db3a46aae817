//! The values of variables, to Python and back.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDateTime, PyDelta, PyDict, PyFloat, PyList, PyString, PyTuple, PyTzInfo};
use pyo3::{IntoPyObjectExt, intern};
use shardpath::Value;
use shardpath_scalar::date::{Date, DateTime};
use shardpath_scalar::number::Integer;
use shardpath_vm::{List, Table};

/// As deep as rules can nest stacks and tables. It also ends a list that holds itself.
const DEEPEST: usize = 128;

pub(crate) fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::None | Value::Object(_) => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Big(number) => (&**number).into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Date(date) => Ok(PyDate::new(py, date.year().into(), date.month() as u8, date.day() as u8)?.into_any()),
        Value::DateTime(DateTime { civil, offset }) => {
            let zone = offset.map(|seconds| PyTzInfo::fixed_offset(py, PyDelta::new(py, 0, seconds, 0, true)?));
            let [month, day, hour, minute, second] =
                [civil.month(), civil.day(), civil.hour(), civil.minute(), civil.second()].map(|field| field as u8);
            let (year, micros, zone) =
                (civil.year().into(), civil.subsec_nanosecond() as u32 / 1000, zone.transpose()?);
            Ok(PyDateTime::new(py, year, month, day, hour, minute, second, micros, zone.as_ref())?.into_any())
        }
        Value::List(list) => {
            list.items().iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Table(table) => {
            let entries = PyDict::new(py);
            for (key, item) in table.iter() {
                entries.set_item(hashable(to_python(py, &key)?)?, to_python(py, item)?)?;
            }
            Ok(entries.into_any())
        }
    }
}

/// Rules may use a stack or a table as a key, which Python cannot.
fn hashable(key: Bound<PyAny>) -> PyResult<Bound<PyAny>> {
    Ok(if key.hash().is_ok() { key } else { key.str()?.into_any() })
}

pub(crate) fn from_python(object: &Bound<PyAny>) -> PyResult<Value<'static>> {
    nested(object, 0)
}

fn nested(object: &Bound<PyAny>, depth: usize) -> PyResult<Value<'static>> {
    if depth > DEEPEST {
        return Err(PyValueError::new_err(format!("a variable may have at most {DEEPEST} levels of lists and dicts")));
    }
    Ok(if object.is_none() {
        Value::None
    } else if let Ok(truth) = object.cast::<PyBool>() {
        truth.is_true().into()
    } else if let Ok(text) = object.cast::<PyString>() {
        text.to_str()?.to_owned().into()
    } else if let Ok(number) = object.cast::<PyFloat>() {
        number.value().into()
    } else if object.is_instance_of::<PyDateTime>() {
        moment(object)?.into()
    } else if object.is_instance_of::<PyDate>() {
        day(object)?.into()
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        object.try_iter()?.map(|item| nested(&item?, depth + 1)).collect::<PyResult<List>>()?.into()
    } else if let Ok(entries) = object.cast::<PyDict>() {
        let mut table = Table::default();
        for (key, item) in entries.copy()? {
            table.insert(&nested(&key, depth + 1)?, nested(&item, depth + 1)?);
        }
        table.into()
    } else if let Ok(number) = object.extract().map(Integer::Small).or_else(|_| object.extract().map(Integer::Big)) {
        number.into()
    } else {
        let kinds = "None, a bool, an int, a float, text, a date, a datetime, or a list, tuple or dict of these";
        return Err(PyTypeError::new_err(format!("a variable holds {kinds}, not {}", object.get_type().name()?)));
    })
}

fn day(date: &Bound<PyAny>) -> PyResult<Date> {
    let field = |name| date.getattr(name)?.extract::<i8>();
    Date::new(date.getattr("year")?.extract()?, field("month")?, field("day")?)
        .map_err(|error| PyValueError::new_err(error.to_string()))
}

fn moment(time: &Bound<PyAny>) -> PyResult<DateTime> {
    let field = |name| time.getattr(name)?.extract::<i8>();
    let nanos = time.getattr("microsecond")?.extract::<i32>()? * 1000;
    let civil = day(time)?.at(field("hour")?, field("minute")?, field("second")?, nanos);
    let offset = Some(time.call_method0(intern!(time.py(), "utcoffset"))?).filter(|offset| !offset.is_none());
    let seconds = offset.map(|offset| offset.call_method0("total_seconds")?.extract::<f64>()).transpose()?;
    Ok(DateTime { civil, offset: seconds.map(|seconds| seconds as i32) })
}
