//! Named paths: groups of csvpaths, each kept as one text.

use serde_json::{Map, Value};
use shardpath_compiler::Language;
use shardpath_compiler::csvpath::syntax::SEPARATOR;
use shardpath_engine::{CompileOptions, Compiled, Error, MAX_NESTING, Rules, decode, language_of};

use super::definition::{self, GroupDefinition};
use super::group::{GROUP_FILE, split};
use super::manifest::{GroupEntry, GroupLoad, GroupStoreEntry, tolerantly};
use super::names::{check_identities, check_name, stem};
use super::reference::{CSVPATHS, Reference};
use super::stored::{MANIFEST, StoredFile, StoredFolder, list, retry};
use super::time::UtcTime;
use super::{ForeignRules, Group, GroupMember, Location, Project, author, new_uuid, refuse, template};

/// A project's store of csvpaths.
pub struct NamedPaths<'p> {
    project: &'p Project,
    store: Location,
}

/// How csvpaths are loaded into a group.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions<'o> {
    /// Whether they follow the group's csvpaths, and do not replace them.
    pub append: bool,
    /// The template for the group's runs. Without it the group keeps any that it has.
    pub template: Option<&'o str>,
}

/// What is to become a group.
#[derive(Default)]
struct PendingGroup<'l> {
    name: &'l str,
    texts: Vec<String>,
    /// The rules that the only text stands in for.
    foreign: Option<ForeignRules>,
    source: Option<&'l str>,
    /// For the definition.
    files: Option<Vec<String>>,
    settings: Map<String, Value>,
}

fn texts_of(name: &str, text: &str) -> Result<Vec<String>, Error> {
    Ok(split(name, text)?.into_iter().map(|member| member.text).collect())
}

fn texts_in(files: &[Location]) -> Result<Vec<String>, Error> {
    let texts = files.iter().map(|file| texts_of(file.as_str(), &decode(&Rules::read(file)?, file.as_str())?));
    Ok(texts.collect::<Result<Vec<_>, _>>()?.concat())
}

impl<'p> NamedPaths<'p> {
    pub(super) fn new(project: &'p Project) -> Self {
        Self { project, store: project.locate(&project.config.csvpaths) }
    }

    /// Loads csvpaths that are given as text.
    pub fn add_texts(&self, name: &str, texts: &[impl AsRef<str>], options: &LoadOptions) -> Result<Group, Error> {
        let texts = texts.iter().enumerate().map(|(place, text)| texts_of(&format!("{name}#{place}"), text.as_ref()));
        self.load(
            PendingGroup { name, texts: texts.collect::<Result<Vec<_>, _>>()?.concat(), ..PendingGroup::default() },
            options,
        )
    }

    /// Loads a rules file, in the language that its extension or, for JSON and YAML, its content tells.
    pub fn add_file(&self, name: &str, path: &str, options: &LoadOptions) -> Result<Group, Error> {
        let file = self.project.locate(path);
        let language = match Language::of_extension(&file.extension()) {
            Some(language) => language,
            None => language_of(path.as_ref(), &decode(&Rules::read(&file)?, path)?, MAX_NESTING)?,
        };
        self.add_file_in(language, name, path, options)
    }

    /// Loads a rules file in this language.
    pub fn add_file_in(
        &self,
        language: Language,
        name: &str,
        path: &str,
        options: &LoadOptions,
    ) -> Result<Group, Error> {
        let (file, pending) = (self.project.locate(path), PendingGroup { name, source: Some(path), ..<_>::default() });
        if language == Language::CsvPath {
            return self.load(PendingGroup { texts: texts_in(&[file])?, ..pending }, options);
        }
        let text = decode(&Rules::read(&file)?, path)?;
        let rules = Rules::compile(path, &text, language, &CompileOptions::default())?;
        let is_schema = matches!(language, Language::TableSchema | Language::JsonSchema);
        if is_schema && rules.units().iter().any(|unit| unit.program.needs_bindings) {
            let reason = "a group keeps one file of rules, so it cannot be a data package or refer to other files";
            return Err(Error::refusal(path, reason));
        }
        let foreign = ForeignRules::new(language, text, &file, &self.home(name)?);
        self.load(PendingGroup { texts: vec![foreign.stand_in()], foreign: Some(foreign), ..pending }, options)
    }

    /// Loads the rules files of a folder in the order of their names: as one group or, without a name, as a group each.
    pub fn add_folder(&self, name: Option<&str>, folder: &str, options: &LoadOptions) -> Result<Vec<Group>, Error> {
        let files =
            self.project.locate(folder).files(&self.project.config.list("extensions", "csvpath_files"), false)?;
        let parts: Vec<&[Location]> =
            files.chunk_by(|a, b| name.is_some() || stem(a.name()) == stem(b.name())).collect();
        let loads = parts.into_iter().map(|files| {
            let (name, source) = name.map_or((stem(files[0].name()), files[0].as_str()), |name| (name, folder));
            Ok(PendingGroup { name, texts: texts_in(files)?, source: Some(source), ..PendingGroup::default() })
        });
        self.load_all(loads, options)
    }

    /// Loads the groups of a JSON file, which maps each name to a list of rules files; or only the one that is named.
    pub fn add_json(&self, name: Option<&str>, path: &str, options: &LoadOptions) -> Result<Vec<Group>, Error> {
        let file = self.project.locate(path);
        let whole: Value = file.expect_json()?;
        let groups = whole.as_object().into_iter().flatten();
        let groups: Vec<_> =
            groups.filter(|(key, _)| *key != "_config" && name.is_none_or(|name| name == *key)).collect();
        if groups.is_empty() {
            let name = name.unwrap_or("GROUP");
            return Err(file.fault(format!(r#"it has no list of rules files such as {{"{name}": ["a.csvpath"]}}"#)));
        }
        let loads = groups.into_iter().map(|(name, files)| {
            let files: Vec<String> = serde_json::from_value(files.clone())
                .map_err(|_| file.fault(format!("{name:?} must be a list of the paths of rules files")))?;
            let texts = texts_in(&files.iter().map(|file| self.project.locate(file)).collect::<Vec<_>>())?;
            let settings = definition::settings(&whole, name).as_object().cloned().unwrap_or_default();
            Ok(PendingGroup { name, texts, source: Some(path), files: Some(files), settings, foreign: None })
        });
        self.load_all(loads, options)
    }

    /// Loads whichever a path is: a folder, a `.json` file of groups, or a rules file.
    pub fn add(&self, name: Option<&str>, path: &str, options: &LoadOptions) -> Result<Vec<Group>, Error> {
        let source = self.project.locate(path);
        match &*source.extension() {
            _ if source.is_folder() => self.add_folder(name, path, options),
            "json" if lists_groups(&source) => self.add_json(name, path, options),
            _ => Ok(vec![self.add_file(name.unwrap_or(stem(source.name())), path, options)?]),
        }
    }

    /// The names, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let homes = self.store.entries()?.into_iter().filter(|home| home.join(GROUP_FILE).exists());
        Ok(homes.map(|home| home.name().to_owned()).collect())
    }

    /// A group, or the part of it that `GROUP#ID` or a reference picks. None if there is no such group.
    pub fn find(&self, name_or_reference: &str) -> Result<Option<Group>, Error> {
        let reference = Reference::parse(name_or_reference, CSVPATHS)?;
        let home = self.store.join(reference.name);
        let file = home.join(GROUP_FILE);
        let Some(text) = file.exists().then(|| file.read_text()).transpose()? else { return Ok(None) };
        let mut group = Group::new(&home, text)?;
        reference.selector.map(|selector| group.narrow(selector)).transpose().map_err(|why| reference.dead_end(why))?;
        Ok(Some(group))
    }

    /// As [`find`](Self::find), but an unknown group is an error.
    pub fn get(&self, name_or_reference: &str) -> Result<Group, Error> {
        let name = Reference::parse(name_or_reference, CSVPATHS)?.name;
        let unknown = || Error::NotFound(format!("there is no group named {name:?} in {}", self.store));
        self.find(name_or_reference)?.ok_or_else(unknown)
    }

    /// The template for a group's runs.
    pub fn template(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(GroupDefinition::read(&self.home(name)?)?.template.filter(|template| !template.is_empty()))
    }

    /// Sets the template for a group's runs. An empty one takes it away.
    pub fn set_template(&self, name: &str, template: &str) -> Result<(), Error> {
        template::check(template, template::RUN)?;
        let home = self.home(name)?;
        let _lock = self.get(name).and_then(|_| self.store.lock_store())?;
        definition::update(&home, None, &Map::from_iter([("template".to_owned(), template.into())]))
    }

    /// Deletes a group, and tells whether there was one. Its runs stay.
    pub fn remove(&self, name: &str) -> Result<bool, Error> {
        self.store.discard(&self.home(name)?, GROUP_FILE)
    }

    /// The UUID of this text of a group. A text that was edited by hand gets its entry in the manifest now.
    pub(super) fn uuid_of(&self, group: &Group) -> Result<String, Error> {
        let home = group.file.parent();
        let of_text = loads(&home)?.into_iter().rfind(|load| load.fingerprint == group.fingerprint);
        if let Some(uuid) = of_text.and_then(|load| load.uuid) {
            return Ok(uuid);
        }
        let _lock = self.store.lock_store()?;
        self.record(&Group::new(&home, group.text.clone())?, None, None)
    }

    /// The folder that this text of a group was loaded from, if that is known.
    pub(super) fn source_folder(&self, group: &Group) -> Option<Location> {
        let load = loads(&group.file.parent()).ok()?.into_iter().rfind(|load| load.fingerprint == group.fingerprint)?;
        Some(self.project.locate(&load.source_path?))
            .map(|source| if source.is_folder() { source } else { source.parent() })
    }

    fn home(&self, name: &str) -> Result<Location, Error> {
        check_name("group", name)?;
        self.store.within(name)
    }

    /// Loads none unless all can be read.
    fn load_all<'l>(
        &self,
        loads: impl Iterator<Item = Result<PendingGroup<'l>, Error>>,
        options: &LoadOptions,
    ) -> Result<Vec<Group>, Error> {
        let loads: Vec<PendingGroup> = loads.collect::<Result<_, _>>()?;
        loads.iter().try_for_each(|load| check_name("group", load.name))?;
        loads.into_iter().map(|load| self.load(load, options)).collect()
    }

    fn load(
        &self,
        PendingGroup { name, texts, foreign, source, files, mut settings }: PendingGroup,
        options: &LoadOptions,
    ) -> Result<Group, Error> {
        let home = self.home(name)?;
        if texts.is_empty() {
            return refuse(format!("no csvpath is given for the group {name}"));
        }
        settings.extend(options.template.map(|template| ("template".to_owned(), template.into())));
        let template = settings.get("template").and_then(Value::as_str);
        template::check(template.unwrap_or_default(), template::RUN)?;

        self.project.establish(&self.store)?;
        let _lock = self.store.lock_store()?;
        let file = home.join(GROUP_FILE);
        let group = retry(&file, || {
            let unchanged = file.unchanged()?;
            let kept = if options.append { self.find(name)? } else { None };
            if kept.as_ref().is_some_and(|kept| kept.foreign.is_some() || foreign.is_some()) {
                return refuse(format!("the group {name} cannot be added to: only csvpaths can share a group"));
            }
            if let Some(ForeignRules { file, text, .. }) = &foreign {
                home.make_folder().and_then(|()| file.write(text.as_bytes()))?;
            }
            let texts = kept.iter().flat_map(|kept| &kept.members).map(|member| &member.text).chain(&texts);
            let group = Group::new(&home, texts.map(|text| format!("\n\n{SEPARATOR}\n\n{text}")).collect())?;
            let identities: Vec<String> = group.members.iter().map(GroupMember::id).collect();
            check_identities(name, identities.iter().map(String::as_str))?;
            home.make_folder()?;
            definition::update(&home, files.as_deref(), &settings)?;
            home.join("README.md").write_once(format!("# {name}\n").as_bytes())?;
            Ok(file.write_if(group.text.as_bytes(), &unchanged)?.map(|()| group))
        })?;
        self.record(&group, source, template)?;
        Ok(group)
    }

    /// Adds to the manifests, under the store's lock, unless the last entry is of this text. Gives the entry's UUID.
    fn record(&self, group: &Group, source: Option<&str>, template: Option<&str>) -> Result<String, Error> {
        let home = group.file.parent();
        let last = loads(&home)?.pop().filter(|last| last.fingerprint == group.fingerprint);
        if let Some(uuid) = last.and_then(|last| last.uuid) {
            return Ok(uuid);
        }
        let (uuid, manifest, [username, hostname]) = (new_uuid(), &home.join(MANIFEST), author());
        let load = &GroupLoad {
            named_paths_name: group.name.clone(),
            named_paths_home: home.to_string(),
            group_file_path: group.file.to_string(),
            fingerprint: group.fingerprint.clone(),
            time: UtcTime::now().iso(),
            uuid: Some(uuid.clone()),
            username,
            hostname,
            source_path: source.map(str::to_owned),
        };
        if self.project.config.listens("default") {
            let of_store = &self.store.join(MANIFEST);
            list::append(of_store, &[GroupStoreEntry { load, paths_manifest: manifest, manifest_path: of_store }])?;
        }
        let archive = self.project.locate(&self.project.config.archive);
        let entry = GroupEntry {
            load,
            archive_name: archive.name(),
            named_paths: group.members.iter().map(|member| member.text.as_str()).collect(),
            named_paths_identities: group.members.iter().map(GroupMember::id).collect(),
            named_paths_count: group.members.len(),
            template,
            manifest_path: manifest,
        };
        list::append(manifest, &[entry]).map(|()| uuid)
    }
}

/// Whether a JSON file is meant to list groups, and does not hold rules. Those have objects in a list, and it has paths.
fn lists_groups(file: &Location) -> bool {
    let Ok(Some(Value::Object(members))) = file.read_json() else { return true };
    !members.values().filter_map(Value::as_array).flatten().any(Value::is_object)
}

/// What the manifest of the group in this folder says, oldest first.
fn loads(home: &Location) -> Result<Vec<GroupLoad>, Error> {
    let entries: Vec<Value> = home.join(MANIFEST).read_json()?.unwrap_or_default();
    Ok(entries.into_iter().map(tolerantly).collect())
}
