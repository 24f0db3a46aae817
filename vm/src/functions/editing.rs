//! Changing the headers. Each kernel gives back the very same headers if nothing changes, which keeps a batch whole.

use crate::line::Line;
use crate::{Context, Headers, Value};

kernel! {
    /// The headers, with `name` at their end unless they have it.
    pub fn with_header(headers: &Value<'a>, name: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        let name = context.text_of(name);
        let Some(old) = headers.as_object::<Headers>().filter(|old| old.find_exactly(name).is_none()) else {
            return headers.clone();
        };
        Value::object(Headers::new(old.names().iter().cloned().chain([name.to_owned()]).collect()))
    }

    /// The headers that the line's cells name.
    pub fn headers_from_line(line: Line<'_, 'a>, headers: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        let names: Vec<String> = line.cells().map(|cell| Headers::clean(context.text_of(&cell))).collect();
        match headers.as_object::<Headers>() {
            Some(old) if old.names() == names => headers.clone(),
            _ => Value::object(Headers::new(names)),
        }
    }
}
