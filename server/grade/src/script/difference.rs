//! Finds where a failed run parts from the model's.

use std::{collections::BTreeMap, sync::Arc};

use labcade_shared::Name;

use super::{
    Expr, Interpreter, Trace,
    eval::{Binding, Scope},
    expr::{Function, Node},
};

/// A shorter difference is only a program that answers a key a little later than the model does.
const LASTING_TICKS: usize = 7;

/// Returns the first tick on which the runs differ in something that `measure` depends on.
pub fn first_difference(run: &Interpreter<'_>, measure: &Arc<Expr>, model: &Trace) -> usize {
    let (ours, theirs) = (&run.scope, run.scope.fresh());
    let last = run.trace().now().min(model.now());
    let first_of = |reading: &Arc<Expr>| {
        let differs =
            |tick| ours.on(run.trace(), tick).eval(reading) != theirs.on(model, tick).eval(reading);
        let lasts = |&tick: &usize| (tick..(tick + LASTING_TICKS).min(last + 1)).all(differs);
        (ours.began()..=last).find(lasts)
    };
    readings(measure, ours).iter().filter_map(first_of).min().unwrap_or(last)
}

/// Lists the parts of an expression that read a scene, following names to their expressions.
fn readings(measure: &Arc<Expr>, scope: &Scope) -> Vec<Arc<Expr>> {
    let mut seen = BTreeMap::<Name, Arc<Expr>>::new();
    let mut unseen = vec![measure];
    while let Some(expr) = unseen.pop() {
        if seen.insert(expr.text.clone(), expr.clone()).is_some() {
            continue;
        }
        match &expr.node {
            Node::Name(name) => match scope.binding(name) {
                Some(Binding::Defined(origin)) => unseen.push(origin),
                Some(Binding::Measured(_, origin)) => unseen.extend(origin),
                None => {}
            },
            _ => unseen.extend(expr.parts()),
        }
    }
    let is_reading = |expr: &Arc<Expr>| match &expr.node {
        Node::Field(..) | Node::Call(Function::Tile | Function::Tiles | Function::Each, _) => true,
        Node::Name(name) => {
            ["phase", "level", "banner", "score", "scores"].contains(&name.as_str())
        }
        _ => false,
    };
    seen.into_values().filter(is_reading).collect()
}
