//! An operation's parameters as arguments.

use std::collections::HashSet;

use schemarouter_core::{Location, ParameterSpec, Schema, Tree};
use schemarouter_http::{Placement, header::HeaderName};

use super::Importer;
use crate::{
    model::{Flaw, Operation, Parameter},
    send::{is_authority_header, is_protocol_header},
    wire::{Encoding, Wire, split_path_key, variables},
};

impl<'a> Importer<'a> {
    pub(super) fn parameters(
        &mut self,
        operation: &Operation<'a>,
        wire: &mut Wire,
    ) -> Vec<ParameterSpec> {
        let (path, query) = split_path_key(operation.path);
        let templated: HashSet<&str> = variables(path).chain(variables(query)).collect();
        let mut kept: Vec<&Parameter<'a>> = operation
            .parameters
            .iter()
            .filter(|one| self.is_argument(one, &templated))
            .collect();
        // Where two have one name, the path's keeps it.
        kept.sort_by_key(|parameter| parameter.location != Location::Path);
        let mut specs: Vec<ParameterSpec> = Vec::new();
        let in_path = kept.iter().filter(|one| one.location == Location::Path);
        let declared: HashSet<&str> = in_path.map(|one| one.name).collect();
        let mut taken = HashSet::new();
        for name in variables(path) {
            if !declared.contains(name) && taken.insert(name.to_owned()) {
                self.flaws.push(Flaw::at(
                    &operation.place,
                    format!("`{{{name}}}` in the path is not declared, so it takes any text"),
                ));
                let schema = Schema::from_tree(&Tree::object([("type", "string".into())]));
                specs.push(ParameterSpec {
                    name: name.to_owned(),
                    location: Location::Path,
                    required: true,
                    schema,
                    ..ParameterSpec::default()
                });
            }
        }
        for parameter in kept {
            let (mut name, mut encoding) = (parameter.name.to_owned(), parameter.encoding.clone());
            while !taken.insert(name.clone()) {
                name = format!("{}.{name}", parameter.location);
                encoding.name = Some(parameter.name.to_owned());
            }
            if encoding != Encoding::default() {
                wire.parameters.insert(name.clone(), encoding);
            }
            specs.push(ParameterSpec {
                name,
                location: parameter.location,
                required: parameter.required,
                description: parameter
                    .place
                    .node
                    .at("description")
                    .text()
                    .trim()
                    .to_owned(),
                schema: Schema::from_tree(&self.schema_with_example(parameter)),
                ..ParameterSpec::default()
            });
        }
        specs
    }

    /// A parameter may keep its examples beside its schema.
    fn schema_with_example(&mut self, parameter: &Parameter<'a>) -> Tree<'a> {
        let mut schema = self.bundler.tree(&parameter.schema);
        let node = parameter.place.node;
        let named = node
            .at("examples")
            .members()
            .map(|(_, example)| example.at("value"));
        let example = node
            .get("example")
            .into_iter()
            .chain(named)
            .find(|example| !example.text().is_empty());
        if let (Tree::Object(keywords), Some(example)) = (&mut schema, example) {
            keywords.insert("examples", Tree::Array(vec![example.clone()]));
        }
        schema
    }

    fn is_argument(&mut self, parameter: &Parameter<'a>, templated: &HashSet<&str>) -> bool {
        let name = parameter.name;
        let is_reserved =
            self.reserved
                .iter()
                .any(|placement| match (placement, parameter.location) {
                    (Placement::Header(reserved), Location::Header) => {
                        reserved.eq_ignore_ascii_case(name)
                    }
                    (Placement::Query(reserved), Location::Query)
                    | (Placement::Cookie(reserved), Location::Cookie) => reserved == name,
                    _ => false,
                });
        match parameter.location {
            _ if is_reserved => {}
            Location::Header if is_protocol_header(name) => {}
            Location::Header if is_authority_header(name) => {
                let message = format!(
                    "the header `{name}` carries authority, so no argument sets it; `--header-env \
                     {name}=VARIABLE` does"
                );
                if self
                    .notes
                    .iter()
                    .all(|note| note.endpoint.is_some() || note.message != message)
                {
                    self.notes
                        .push(Flaw::at(&parameter.place, message).degrades(None));
                }
            }
            Location::Header if name.parse::<HeaderName>().is_err() => {
                self.flaws.push(Flaw::at(
                    &parameter.place,
                    format!("{name:?} cannot name a header, and is left out"),
                ));
            }
            Location::Path if !templated.contains(name) => {
                self.flaws.push(Flaw::at(
                    &parameter.place,
                    format!("the path has no `{{{name}}}`, so that parameter is left out"),
                ));
            }
            _ => return true,
        }
        false
    }
}
