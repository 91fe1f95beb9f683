//! The step that starts a process or a case and waits for it.

use esteira_expr::{Expression, Reach};

use super::Kind;
use super::mapping::{self, Mapping};
use crate::call::Invocation;
use crate::evaluate::identifier;
use crate::job::Stage;
use crate::read::{Element, Reader};
use crate::run::{Path, Run};
use crate::variables::storable;
use crate::{Detached, Errand, Failure, ModelKind, ModelName, TokenId, Variables};

#[derive(Debug)]
pub(crate) struct CallActivity {
    kind: ModelKind,
    target: Expression,
    /// The target is `key:version`.
    is_by_id: bool,
    business_key: Option<Expression>,
    inherits_business_key: bool,
    inherits_variables: bool,
    /// Names the variable that gets the called instance's id.
    id_variable: Option<Expression>,
    inputs: Vec<Mapping>,
    outputs: Vec<Mapping>,
    outputs_are_local: bool,
}

pub(crate) fn read<'x>(reader: &mut Reader<'x>, at: Element<'x>, kind: ModelKind, target: &str) -> Option<Kind> {
    let mut name = |setting| reader.setting(at, setting).and_then(|text| reader.checked(at, text, identifier));
    let (business_key, id_variable) = (name("businessKey"), name("idVariableName"));
    Some(Kind::Call(Box::new(CallActivity {
        kind,
        business_key,
        id_variable,
        is_by_id: reader.setting(at, "calledElementType") == Some("id"),
        inherits_business_key: reader.flag(at, "inheritBusinessKey"),
        inherits_variables: reader.flag(at, "inheritVariables"),
        outputs_are_local: reader.flag(at, "useLocalScopeForOutParameters"),
        inputs: mapping::read_all(reader, at, "in"),
        outputs: mapping::read_all(reader, at, "out"),
        target: reader.checked(at, target, identifier)?,
    })))
}

impl CallActivity {
    pub(crate) fn enter<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (invocation, id_variable) = self.prepare(run, &mut path)?;
        let instance = run.call(path, invocation)?;
        let activity = run.state.tokens.parent(instance);
        let id = id_variable.map(|name| (name, instance.instance_id(run.context.instance_id).into()));
        run.receive(activity, id.into_iter().collect())
    }

    /// Has the service start the instance, and waits only for that.
    pub(crate) fn detach<'a>(&self, run: &mut Run<'a>, mut path: Path<'a>) -> Result<(), Failure> {
        let (invocation, id_variable) = self.prepare(run, &mut path)?;
        let (version, _) = run.callee(path.node, &invocation)?;
        let Invocation { name, business_key, variables, .. } = invocation;
        variables.values().try_for_each(storable).map_err(|error| Failure::at(&path.node.id, error.code, error))?;
        let detached = Detached { key: name.key, version, business_key, variables, id_variable };
        run.defer(path, Stage::Errand(Errand::Start(detached.into())))
    }

    /// With the name of the variable that gets the instance's id.
    fn prepare<'a>(&self, run: &mut Run<'a>, path: &mut Path<'a>) -> Result<(Invocation, Option<String>), Failure> {
        let name = run.parsed(path, Some(&self.target), |text| self.model_name(text))?;
        let name = name.ok_or_else(|| Failure::at(&path.node.id, "invalid_value", "a chave chamada ficou vazia"))?;
        let caller = run.state.tokens.instance_of(path.scope);
        let inherited_key = run.business_key(caller).filter(|_| self.inherits_business_key).map(str::to_owned);
        let business_key = run.parsed(path, self.business_key.as_ref(), identifier)?.or(inherited_key);
        let mut variables = if self.inherits_variables { run.copy_all_variables(path)? } else { Variables::new() };
        variables.extend(mapping::apply(run, path, &self.inputs)?);
        let id_variable = run.parsed(path, self.id_variable.as_ref(), identifier)?;
        Ok((Invocation { name, kind: self.kind, business_key, variables }, id_variable))
    }

    fn model_name(&self, text: &str) -> Result<ModelName, String> {
        let text = identifier(text)?;
        if !self.is_by_id {
            return Ok(ModelName { key: text.into(), version: None });
        }
        let parts = text.rsplit_once(':').and_then(|(key, version)| Some((key.into(), version.parse().ok()?)));
        let (key, version) = parts.ok_or_else(|| format!("'{text}' não é um id de definição como chave:1"))?;
        Ok(ModelName { key, version: Some(version) })
    }
}

/// A called instance is completing: its caller takes the outputs.
pub(crate) fn take_outputs(run: &mut Run, instance: TokenId) -> Result<(), Failure> {
    let activity = run.state.tokens.parent(instance);
    let node = run.node_at(activity)?;
    let Kind::Call(call) = &node.kind else { return Ok(()) };
    let outputs = mapping::apply(run, &mut Path::new(node, instance), &call.outputs)?;
    let reach = if call.outputs_are_local { Reach::Local } else { Reach::Nearest };
    run.at_rest(activity, |run, path| {
        outputs.into_iter().try_for_each(|(name, value)| run.set_variable(path, &name, value, reach))
    })
}
