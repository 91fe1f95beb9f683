use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Copy, PartialEq)]
pub enum FieldType {
    Text,
    Number,
    Money,
    Date,
    DateTime,
    Boolean,
    Choice,
    Choices,
    Email,
    Cpf,
    Cnpj,
    File,
    Table,
    Heading,
}

const LENGTHS: &[&str] = &["minLength", "maxLength"];
const RANGE: &[&str] = &["min", "max"];
const OPTIONS: &[&str] = &["options"];

/// Each with its name in a schema, its label, and the settings that it takes.
const TYPES: [(&str, FieldType, &str, &[&str]); 16] = [
    ("text", FieldType::Text, "Texto", LENGTHS),
    ("textarea", FieldType::Text, "Texto longo", LENGTHS),
    ("number", FieldType::Number, "Número", RANGE),
    ("money", FieldType::Money, "Valor monetário", RANGE),
    ("date", FieldType::Date, "Data", RANGE),
    ("datetime", FieldType::DateTime, "Data e hora", RANGE),
    ("boolean", FieldType::Boolean, "Sim ou não", &[]),
    ("select", FieldType::Choice, "Lista de opções", OPTIONS),
    ("multiselect", FieldType::Choices, "Várias opções", &["options", "minLength", "maxLength"]),
    ("radio", FieldType::Choice, "Opção única", OPTIONS),
    ("email", FieldType::Email, "E-mail", LENGTHS),
    ("cpf", FieldType::Cpf, "CPF", &[]),
    ("cnpj", FieldType::Cnpj, "CNPJ", &[]),
    ("file", FieldType::File, "Arquivo", &[]),
    ("table", FieldType::Table, "Tabela", &["columns", "minLength", "maxLength"]),
    ("heading", FieldType::Heading, "Título", &[]),
];

impl FieldType {
    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().find(|(known, ..)| *known == name).map(|(_, kind, ..)| *kind)
    }

    pub fn names() -> String {
        TYPES.map(|(name, ..)| name).join(", ")
    }

    /// What its value has to be. It completes "deve ser …".
    pub fn expects(self) -> &'static str {
        match self {
            Self::Text => "um texto",
            Self::Number => "um número",
            Self::Money => "um número com até duas casas decimais",
            Self::Date => "uma data como 2027-01-31",
            Self::DateTime => "uma data e hora como 2027-01-31T14:30:00-03:00",
            Self::Boolean => "true ou false",
            Self::Choice => "uma das opções",
            Self::Choices => "uma lista de opções",
            Self::Email => "um endereço de e-mail",
            Self::Cpf => "um CPF válido",
            Self::Cnpj => "um CNPJ válido",
            Self::File => "um arquivo enviado, ou uma lista deles",
            Self::Table => "uma lista de objetos",
            Self::Heading => "omitido, pois só é exibido",
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct FieldTypeView {
    #[serde(rename = "type")]
    name: &'static str,
    label: &'static str,
    /// What its value has to be.
    value: &'static str,
    /// The members that it takes besides `key`, `type`, `label`, `required` and `visibleWhen`.
    #[schema(value_type = Vec<String>)]
    settings: &'static [&'static str],
}

pub fn field_types() -> Vec<FieldTypeView> {
    TYPES.map(|(name, kind, label, settings)| FieldTypeView { name, label, value: kind.expects(), settings }).into()
}
