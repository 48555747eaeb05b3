//! Tiled's custom properties as plain data.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{document::Document, node::Node};

pub type Table = serde_json::Map<String, Value>;

/// The classes of the map's project, by name.
#[derive(Default)]
pub struct Classes(pub HashMap<String, Class>);

pub struct Class {
    /// Each as the project declares it, by name.
    pub members: Table,
    pub defaults: Table,
}

/// A map and a project spell this differently.
pub fn class_of_property<'a>(property: Node<'a>) -> &'a str {
    if property.has("propertyType") { property.text("propertyType") } else { property.text("propertytype") }
}

impl Classes {
    pub fn defaults(&self, class: &str) -> Table {
        self.0.get(class).map(|class| class.defaults.clone()).unwrap_or_default()
    }

    /// An unset colour is nothing, and a file is its path from the game's folder. `declaration` has the value's type.
    pub fn value_of(&self, declaration: Node, holder: Node, key: &str, document: &Document) -> Value {
        let value = holder.get(key);
        match declaration.text("type") {
            "bool" => holder.flag(key).into(),
            "int" | "float" | "object" => value.as_number().unwrap_or_default().into(),
            "color" => json!(holder.color(key).map(|color| color.to_number())),
            "file" if !holder.text(key).is_empty() && !holder.text(key).contains("://") => {
                document.resolve(holder.text(key)).into()
            }
            "class" if value.0.is_object() => {
                self.untyped_members(class_of_property(declaration), value, document).into()
            }
            "class" => self.properties(declaration, class_of_property(declaration), document).into(),
            "list" => {
                let items = declaration.list("items").chain(holder.list(key));
                items.map(|item| self.value_of(item, item, "value", document)).collect()
            }
            _ => value.0.clone(),
        }
    }

    /// JSON has a class's members without their types.
    fn untyped_members(&self, class: &str, values: Node, document: &Document) -> Table {
        let mut fields = self.defaults(class);
        for name in values.0.as_object().into_iter().flat_map(Table::keys) {
            let member = self.0.get(class).and_then(|class| class.members.get(name));
            fields.insert(name.clone(), self.value_of(Node(member.unwrap_or(&Value::Null)), values, name, document));
        }
        fields
    }

    /// The defaults of a class, under the node's own properties.
    pub fn properties(&self, node: Node, class: &str, document: &Document) -> Table {
        let mut fields = self.defaults(class);
        // Before version 1.2, JSON had the values by name, and their types beside them.
        for name in node.get("properties").0.as_object().into_iter().flat_map(Table::keys) {
            let declaration = json!({ "type": node.get("propertytypes").text(name) });
            fields.insert(name.clone(), self.value_of(Node(&declaration), node.get("properties"), name, document));
        }
        for property in node.list("properties") {
            fields.insert(property.text("name").into(), self.value_of(property, property, "value", document));
        }
        fields
    }
}

pub fn is_set(properties: &Table, name: &str) -> bool {
    properties.get(name).is_some_and(|value| *value != false && !value.is_null())
}
