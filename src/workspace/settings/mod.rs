//! Claude Code's settings files, in their order of precedence, over the environment.
//!
//! The rest of the program asks through `keys.rs`, which alone knows the names of keys and
//! variables.

mod guards;
mod keys;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(crate) use self::keys::{
    AUTO_CONTINUE_KEY, CLEANUP_KEY, CacheSetting, INSTRUCTION_FILES_KEY, SKILL_OVERRIDES_KEY,
    WINDOW_KEY, WINDOW_VARIABLE, WORKFLOWS_KEY,
};
use crate::files::{Machine, Project, Reader, WarningKind};
use crate::spec::NAMES;
use crate::spec::loading::{SETTINGS, Shape, Shapes};
use crate::text::{format, json};

/// Who a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Managed,
    /// The user's own file in a project.
    Local,
    Project,
    User,
}

/// One settings file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub level: Level,
    pub path: PathBuf,
    pub values: Value,
}

/// The merged view of every settings file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Highest first.
    pub layers: Vec<Layer>,
    variables: BTreeMap<String, String>,
}

impl Settings {
    pub fn load(reader: &Reader, machine: &Machine, project: &Project) -> Self {
        let user = machine.config().map(|dir| dir.join(&NAMES.settings));
        let mut files = Vec::new();
        if let Some(dir) = &machine.managed {
            files.extend(
                managed_files(reader, dir)
                    .into_iter()
                    .map(|path| (Level::Managed, path)),
            );
        }
        // In the home folder, the project's file is the user's.
        files.extend(
            Self::of_project(project)
                .into_iter()
                .filter(|(_, path)| Some(path) != user.as_ref()),
        );
        files.extend(user.map(|path| (Level::User, path)));

        let mut layers = Vec::new();
        for (level, path) in files {
            let Some(values) = reader.json(&path) else {
                continue;
            };
            match Self::shape_error(&values) {
                Some(cause) if level != Level::Managed => {
                    reader.warn(&path, WarningKind::SettingsIgnored(cause))
                }
                _ => layers.push(Layer {
                    level,
                    path,
                    values,
                }),
            }
        }
        Self {
            layers,
            variables: machine.variables.clone(),
        }
    }

    /// Where a project's own settings may be, highest first.
    pub fn of_project(project: &Project) -> Vec<(Level, PathBuf)> {
        let mut local = vec![&*project.cwd, project.identity()];
        local.dedup();
        let local = local.into_iter().map(|dir| {
            (
                Level::Local,
                dir.join(&NAMES.config_dir).join(&NAMES.local_settings),
            )
        });
        local
            .chain([(
                Level::Project,
                project.cwd.join(&NAMES.config_dir).join(&NAMES.settings),
            )])
            .collect()
    }

    /// Why the client refuses a file with these values, if it does.
    pub fn shape_error(values: &Value) -> Option<String> {
        if !values.is_object() {
            return Some("it is not a JSON object".to_owned());
        }
        shape_error_among(&SETTINGS.shapes, values).or_else(|| guards::error(values))
    }

    /// The value at a path of keys in each file that has it, highest first.
    fn all<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s Value)> {
        self.layers
            .iter()
            .filter_map(|layer| Some((layer, keys.iter().try_fold(&layer.values, Value::get)?)))
    }

    /// The value that wins.
    fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.all(keys).next().map(|(_, value)| value)
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.as_str()
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.get(&[key])?.as_bool()
    }

    /// The strings of a list, which merges across files.
    fn list<'s>(&'s self, keys: &[&str]) -> impl Iterator<Item = (&'s Layer, &'s str)> {
        self.all(keys)
            .flat_map(|(layer, list)| json::strings(list).map(move |entry| (layer, entry)))
    }

    /// A variable, from an `env` block or else the environment.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let set = self.get(&["env", name]).map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        });
        set.or_else(|| self.variables.get(name).cloned())
            .filter(|value| !value.is_empty())
    }

    /// A variable that is on or off.
    fn switch(&self, name: &str) -> Option<bool> {
        match self.variable(name)?.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// A variable that holds a positive number, which may end in `k` or `m`.
    fn number(&self, name: &str) -> Option<f64> {
        let number = format::parse_number(&self.variable(name)?).filter(|number| *number > 0.0)?;
        Some(number.min(u32::MAX.into()))
    }
}

/// The managed settings, highest first: the drop-in files from the last by name, then the main one.
fn managed_files(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let mut files = reader.children(&dir.join("managed-settings.d"));
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    });
    files.reverse();
    files.push(dir.join("managed-settings.json"));
    files
}

fn shape_error_among(shapes: &Shapes, values: &Value) -> Option<String> {
    let value = |key: &str| key.split('.').try_fold(values, Value::get);
    let mut keys = shapes
        .iter()
        .flat_map(|(shape, keys)| keys.iter().map(move |key| (*shape, key)));
    let (shape, key) =
        keys.find(|(shape, key)| value(key).is_some_and(|value| !has_shape(value, *shape)))?;
    Some(format!("`{key}` is not {shape}"))
}

fn has_shape(value: &Value, shape: Shape) -> bool {
    let each_value =
        |test: fn(&Value) -> bool| value.as_object().is_some_and(|map| map.values().all(test));
    match shape {
        Shape::Flag => value.is_boolean(),
        Shape::Text => value.is_string(),
        Shape::Number => value.is_number(),
        Shape::Positive => value.as_f64().is_some_and(|number| number > 0.0),
        Shape::Url => value.as_str().is_some_and(is_url),
        Shape::NamedTexts => each_value(Value::is_string),
        Shape::Count => value
            .as_f64()
            .is_some_and(|count| count > 0.0 && count.fract() == 0.0),
        Shape::Share => value
            .as_f64()
            .is_some_and(|share| share > 0.0 && share <= 1.0),
        Shape::List => value.is_array(),
        Shape::Texts => value
            .as_array()
            .is_some_and(|items| items.iter().all(Value::is_string)),
        Shape::Object => value.is_object(),
        Shape::Switches => each_value(|switch| !switch.is_string() && !switch.is_number()),
        Shape::Overrides => {
            each_value(|choice| SETTINGS.skill_overrides.iter().any(|known| choice == known))
        }
    }
}

/// As the client takes it, any text with a scheme, so `localhost:80` too. After `//` the host and
/// port must be in order.
fn is_url(text: &str) -> bool {
    let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(char::is_alphabetic) && !scheme.contains(['/', ' '])
    });
    has_scheme && (!text.contains("://") || gix::url::parse(text).is_ok())
}
