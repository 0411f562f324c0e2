//! An endpoint's output as a tree of fields, unfolded on demand because schemas may be cyclic.

use crate::{Endpoint, Error, ErrorCode, FieldPath, FieldSpec, Result, Shape, listed};

/// One output field.
#[derive(Debug, Clone)]
pub struct Field<'a> {
    /// Where it is.
    pub path: FieldPath,
    /// Its value, where the output schema declares it.
    pub shape: Option<Shape<'a>>,
    /// Whether the schema promises it.
    pub required: bool,
    /// What the source and then local configuration add.
    pub specs: Vec<&'a FieldSpec>,
}

impl<'a> Field<'a> {
    /// What it means; empty where nobody has said.
    pub fn description(&self) -> &'a str {
        let stated = self
            .specs
            .iter()
            .rev()
            .map(|spec| spec.description.as_str())
            .find(|text| !text.is_empty());
        stated
            .or(self.shape.as_ref().map(Shape::description))
            .unwrap_or_default()
    }

    /// Other words for it.
    pub fn aliases(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.specs
            .iter()
            .flat_map(|spec| &spec.aliases)
            .map(String::as_str)
    }

    /// The unit of its value.
    pub fn unit(&self) -> Option<&'a str> {
        self.stated(|spec| &spec.unit)
            .or_else(|| self.shape.as_ref()?.unit())
    }

    /// Its own licence.
    pub fn license(&self) -> Option<&'a str> {
        self.stated(|spec| &spec.license)
    }

    /// Its own kind of data.
    pub fn source_type(&self) -> Option<&'a str> {
        self.stated(|spec| &spec.source_type)
    }

    /// Whether it is declared to identify its record.
    pub fn is_identifier(&self) -> bool {
        self.specs.iter().any(|spec| spec.identifier)
    }

    fn stated(&self, fact: impl Fn(&'a FieldSpec) -> &'a Option<String>) -> Option<&'a str> {
        self.specs
            .iter()
            .rev()
            .find_map(|spec| fact(spec).as_deref())
    }
}

impl Endpoint {
    /// The root of the field tree, whose path is empty.
    pub fn root_field(&self) -> Field<'_> {
        Field {
            path: FieldPath::default(),
            shape: self.output(),
            required: true,
            specs: Vec::new(),
        }
    }

    /// The fields directly inside `parent`, sorted by name, without those that are withheld.
    pub fn fields_in<'a>(&'a self, parent: &Field<'a>) -> Vec<Field<'a>> {
        let declared = parent
            .shape
            .as_ref()
            .map(|shape| shape.element().properties())
            .unwrap_or_default();
        let returned = declared
            .into_iter()
            .filter(|property| !property.shape.is_write_only());
        let mut fields: Vec<Field<'a>> = returned
            .map(|property| Field {
                path: parent.path.child(property.name),
                shape: Some(property.shape),
                required: property.required,
                specs: Vec::new(),
            })
            .collect();
        let local = self.rule().into_iter().flat_map(|rule| &rule.fields);
        for spec in self
            .spec()
            .fields
            .iter()
            .chain(local)
            .filter(|spec| parent.path.contains(&spec.path))
        {
            let Some(name) = spec.path.keys().get(parent.path.keys().len()) else {
                continue;
            };
            let place = fields
                .binary_search_by(|field| field.path.name().cmp(name))
                .unwrap_or_else(|place| {
                    let path = parent.path.child(name);
                    fields.insert(
                        place,
                        Field {
                            path,
                            shape: None,
                            required: false,
                            specs: Vec::new(),
                        },
                    );
                    place
                });
            if fields[place].path == spec.path {
                fields[place].specs.push(spec);
            }
        }
        fields.retain(|field| {
            !self
                .withheld()
                .iter()
                .any(|hidden| hidden.contains(&field.path))
        });
        fields
    }

    /// The field at `path`. Any path is accepted below a value whose members are not declared.
    pub fn field(&self, path: &FieldPath) -> Result<Field<'_>> {
        if self.withheld().iter().any(|hidden| hidden.contains(path)) {
            let message = format!(
                "the field `{path}` of `{}` is withheld by local policy",
                self.route()
            );
            return Err(Error::new(ErrorCode::PolicyDenied, message));
        }
        let mut field = self.root_field();
        for key in path.keys() {
            let mut inside = self.fields_in(&field);
            if let Some(place) = inside.iter().position(|field| field.path.name() == key) {
                field = inside.swap_remove(place);
                continue;
            }
            let record = field.shape.as_ref().map(Shape::element);
            let shape = record.as_ref().and_then(Shape::other_members);
            if shape.is_none() && record.is_some_and(|record| !record.is_free_form()) {
                return Err(self.unknown_field(path, key, &field, &inside));
            }
            field = Field {
                path: field.path.child(key),
                shape,
                required: false,
                specs: Vec::new(),
            };
        }
        Ok(field)
    }

    fn unknown_field<'a>(
        &'a self,
        path: &FieldPath,
        key: &str,
        parent: &Field<'a>,
        known: &[Field<'a>],
    ) -> Error {
        let error = Error::new(
            ErrorCode::UnknownField,
            format!("`{}` returns no field `{path}`", self.route()),
        );
        // A path that skips an envelope is as likely as a misspelt one.
        let deeper = || {
            known
                .iter()
                .flat_map(|field| self.fields_in(field))
                .find(|field| field.path.name() == key)
        };
        let near = crate::nearest(key, known.iter().map(|field| field.path.name()));
        let meant = deeper()
            .map(|field| field.path)
            .or(near.map(|name| parent.path.child(&name)));
        error.with_hint(match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "the value there has no fields".to_owned(),
            None => format!(
                "the fields there are {}",
                listed(known.iter().map(|field| &field.path))
            ),
        })
    }
}
