//! Sound JSON text as the schema validator reads it. No tree is built: an array or an object is taken apart when the
//! validator comes to it, and forgotten when it moves on.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json as Representation, Node, NodeIdentity, Object};
use serde_json::{Number, Value};

use crate::Error;
use crate::json_schema::to_serde;
use shardpath_scalar::json::{self, Json, Scanned, Scanner};

pub(crate) struct InPlace;

impl Representation for InPlace {
    type Node<'t> = Instance<'t>;
    type PreparedKey = String;
    type StringBuffer = ();

    // A look-up is itself a pass over the members.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;

    fn prepare_key(key: &str) -> String {
        key.into()
    }

    fn with_string_node<T>(_: &mut (), string: &str, visit: impl FnOnce(Instance) -> T) -> T {
        visit(Instance::new(&Value::from(string).to_string()))
    }
}

/// One value.
#[derive(Clone)]
pub(crate) struct Instance<'t> {
    text: &'t str,
    items: OnceCell<Items<'t>>,
    members: OnceCell<Members<'t>>,
}

#[derive(Clone)]
pub(crate) struct Items<'t>(Rc<Vec<&'t str>>);

#[derive(Clone)]
pub(crate) struct Members<'t>(Rc<Vec<(Cow<'t, str>, &'t str)>>);

impl<'t> Instance<'t> {
    /// Checks a document, and that all of its numbers are finite.
    pub fn of_document(text: &'t str, nesting_limit: usize) -> Result<Self, Error> {
        fn check(scanner: &mut Scanner, room: usize, numbers: &mut Result<(), Error>) -> Scanned {
            let start = scanner.at;
            match scanner.peek() {
                Some(b'[' | b'{') => scanner.container(room, |scanner, _, room| check(scanner, room, numbers)),
                Some(b'"') => scanner.skip_value(room),
                _ => scanner.skip_value(room).map(|()| {
                    if let Err(error) = to_serde(&Json::scalar(&scanner.text[start..scanner.at])) {
                        *numbers = Err(error);
                    }
                }),
            }
        }
        let mut numbers = Ok(());
        Scanner::whole(text, nesting_limit, |scanner| check(scanner, nesting_limit, &mut numbers))?;
        numbers.map(|()| Self::new(text.trim_ascii()))
    }

    fn new(text: &'t str) -> Self {
        Self { text, items: OnceCell::new(), members: OnceCell::new() }
    }

    fn parts<T>(&self, part: impl Fn(Option<&'t str>, &'t str) -> T) -> Vec<T> {
        const USUAL_MOST: usize = 20;
        let mut parts = Vec::with_capacity(USUAL_MOST.min(self.text.len() / 2));
        // The text has been checked.
        _ = json::outline(self.text, usize::MAX, |key, value| parts.push(part(key, &self.text[value])));
        parts
    }
}

impl<'t> Node<'t, InPlace> for Instance<'t> {
    type Object = Members<'t>;
    type Array = Items<'t>;
    type Number = Number;

    fn as_object(&self) -> Option<Members<'t>> {
        let members = || self.parts(|key, value| (key.map(json::string).unwrap_or_default(), value));
        let read = || Members(json::merge_repeats(members()).into());
        self.text.starts_with('{').then(|| self.members.get_or_init(read).clone())
    }

    fn as_array(&self) -> Option<Items<'t>> {
        self.text.starts_with('[').then(|| self.items.get_or_init(|| Items(self.parts(|_, item| item).into())).clone())
    }

    fn as_string(&self) -> Option<Cow<'t, str>> {
        self.is_string().then(|| json::string(self.text))
    }

    fn as_number(&self) -> Option<Number> {
        self.is_number().then(|| to_serde(&Json::scalar(self.text)))?.ok()?.as_number().cloned()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.text.parse().ok()
    }

    fn is_null(&self) -> bool {
        self.text == "null"
    }

    fn is_number(&self) -> bool {
        self.json_type() == JsonType::Number
    }

    fn json_type(&self) -> JsonType {
        match self.text.as_bytes()[0] {
            b'{' => JsonType::Object,
            b'[' => JsonType::Array,
            b'"' => JsonType::String,
            b't' | b'f' => JsonType::Boolean,
            b'n' => JsonType::Null,
            _ => JsonType::Number,
        }
    }

    fn to_value(&self) -> Cow<'t, Value> {
        let value = json::parse(self.text, usize::MAX).map_err(Error::from).and_then(|value| to_serde(&value));
        Cow::Owned(value.unwrap_or_default())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.text.as_ptr().addr()))
    }
}

impl<'t> Object<'t, InPlace> for Members<'t> {
    type Node = Instance<'t>;
    type MemberName = Cow<'t, str>;
    type MembersIter = Box<dyn Iterator<Item = (Cow<'t, str>, Instance<'t>)> + 't>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<Instance<'t>> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| Instance::new(value))
    }

    fn members(&self) -> Self::MembersIter {
        let members = self.0.clone();
        Box::new((0..members.len()).map(move |place| (members[place].0.clone(), Instance::new(members[place].1))))
    }
}

impl<'t> Array<'t, InPlace> for Items<'t> {
    type Node = Instance<'t>;
    type ElementsIter = Box<dyn Iterator<Item = Instance<'t>> + 't>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        let items = self.0.clone();
        Box::new((0..items.len()).map(move |place| Instance::new(items[place])))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_validates_as_its_tree_does() {
        let schemas = [
            json!({"type": "integer", "minimum": 2}),
            json!({"type": ["null", "boolean", "string"], "maxLength": 1}),
            json!({"items": {"type": "number"}, "uniqueItems": true, "minItems": 1}),
            json!({"required": ["a"], "properties": {"a": {"const": 2}}, "additionalProperties": false}),
            json!({"propertyNames": {"pattern": "^a"}, "maxProperties": 1}),
            json!({"enum": [true, [1, 1], "é"]}),
            json!({"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}}]}),
            json!({"properties": {"a": true}, "unevaluatedProperties": false}),
        ];
        let documents = r#"2| 2.0 |1.5|18446744073709551615|null|true|"\u00e9"|"ab"|[]|[1, 1.0]|[[1], [[2, "x"]]]|{}
            |{"a": 1, "\u0061": 2}|{"a": 2, "b\"": 1}|{"a": {"a": 2}}"#;
        for (schema, text) in schemas.iter().flat_map(|schema| documents.split('|').map(move |text| (schema, text))) {
            let verdict = |error: jsonschema::ValidationError| format!("{}: {error}", error.instance_path());
            let tree: Value = serde_json::from_str(text).unwrap();
            let in_place = jsonschema::options_for::<InPlace>().build(schema).unwrap();
            assert_eq!(
                in_place.validate(Instance::of_document(text, 9).unwrap()).map_err(verdict),
                jsonschema::validator_for(schema).unwrap().validate(&tree).map_err(verdict),
                "{schema} {text}"
            );
        }
    }

    #[test]
    fn a_number_must_be_finite_even_where_no_keyword_looks() {
        for text in ["[NaN]", r#"{"a": [-Infinity]}"#, "1e999"] {
            assert!(Instance::of_document(text, 9).is_err_and(|error| error.message.contains("NaN")), "{text}");
        }
    }
}
