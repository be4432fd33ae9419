use bevy::gltf::GltfExtras;
use serde_json::Value;
use thiserror::Error;

/// The custom properties of a glTF node, read as people type them: `1`, `true` and `"True"` are one
/// flag, `"3.5"` is a number, and stray spaces and the case of keys do not count.
#[derive(Clone, Debug, Default)]
pub struct Properties(serde_json::Map<String, Value>);

/// A property whose value is of the wrong kind.
#[derive(Clone, Debug, Error, PartialEq)]
#[error("its `{key}` is {value}, but must be {expected}")]
pub struct PropertyError {
    key: String,
    value: Value,
    expected: String,
}

impl Properties {
    /// Reads a node's extras. Those that are no JSON object belong to other tools, and are ignored.
    pub fn of(extras: Option<&GltfExtras>) -> Self {
        Self(extras.and_then(|extras| serde_json::from_str(&extras.value).ok()).unwrap_or_default())
    }

    /// A name. An empty one counts as absent.
    pub fn text(&self, key: &str) -> Result<Option<String>, PropertyError> {
        self.read(key, "a name", |text| Some(text.to_owned()))
    }

    /// True or false.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, PropertyError> {
        self.read(key, "true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" | "1.0" => Some(true),
            "false" | "no" | "off" | "0" | "0.0" => Some(false),
            _ => None,
        })
    }

    /// A finite number.
    pub fn number(&self, key: &str) -> Result<Option<f32>, PropertyError> {
        self.read(key, "a number such as 3.5", |text| {
            text.parse().ok().filter(|n: &f32| n.is_finite())
        })
    }

    /// One of some words, in any case.
    pub fn choice<T: Copy>(
        &self,
        key: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, PropertyError> {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        self.read(key, &format!("one of {}", words.join(", ")), |text| {
            choices
                .iter()
                .find(|(word, _)| word.eq_ignore_ascii_case(text))
                .map(|&(_, choice)| choice)
        })
    }

    fn read<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, PropertyError> {
        let found = self.0.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(key));
        let Some((_, value)) = found else { return Ok(None) };
        let parsed = match value {
            Value::Null => return Ok(None),
            Value::String(text) if text.trim().is_empty() => return Ok(None),
            Value::String(text) => parse(text.trim()),
            Value::Bool(_) | Value::Number(_) => parse(&value.to_string()),
            // Blender exports a property that points at an object as `{"name": …, "type": …}`.
            _ => value.get("name").and_then(Value::as_str).and_then(|name| parse(name.trim())),
        };
        let error =
            || PropertyError { key: key.into(), value: value.clone(), expected: expected.into() };
        parsed.map(Some).ok_or_else(error)
    }
}
