//! From a graph to a list of instructions: dead code is dropped, what is the same for a whole batch is
//! marked, and registers are reused by the linear scan of Poletto and Sarkar, "Linear Scan Register
//! Allocation" (1999).

use super::graph::{Id, Node, Uniform, Varying};
use crate::error::Result;

/// Where a node's values are kept while a batch is shaded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Register {
    pub index: usize,
    /// Whether all fragments have the same value, which is then worked out for only the first eight.
    pub is_uniform: bool,
}

pub(crate) struct Instruction {
    pub node: Node,
    pub arguments: [Register; 6],
    pub result: Register,
}

/// One component of a varying that a shader has changed, and what holds the new value.
#[derive(Clone, Copy)]
pub(crate) struct Output<T> {
    pub varying: Varying,
    pub component: usize,
    pub value: T,
}

/// A set of varyings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Varyings(u32);

impl Varyings {
    #[inline(always)]
    pub fn has(self, varying: Varying) -> bool {
        self.0 >> varying as u32 & 1 == 1
    }

    #[inline(always)]
    pub fn has_any<const N: usize>(self, varyings: [Varying; N]) -> bool {
        self.0 & Self::of(varyings).0 != 0
    }

    #[inline(always)]
    pub fn has_other_than<const N: usize>(self, varyings: [Varying; N]) -> bool {
        self.0 & !Self::of(varyings).0 != 0
    }

    #[inline(always)]
    fn of<const N: usize>(varyings: [Varying; N]) -> Self {
        Self(varyings.into_iter().fold(0, |bits, varying| bits | 1 << varying as u32))
    }

    fn add(&mut self, varying: Varying) {
        self.0 |= 1 << varying as u32;
    }
}

#[derive(Default)]
pub(crate) struct Program {
    pub main: Vec<Instruction>,
    /// What depends on a light. It runs after the main part, once for each light.
    pub per_light: Vec<Instruction>,
    pub outputs: Vec<Output<Register>>,
    pub registers: usize,
    /// What it reads or writes.
    pub uses: Varyings,
    pub writes: Varyings,
    /// What it reads a derivative of.
    pub differentiates: Varyings,
    pub reads_time: bool,
}

impl Program {
    pub(super) fn new(nodes: &[Node], outputs: &[Output<Id>]) -> Result<Self> {
        let rates = rates(nodes);
        let is_per_light = |id: Id| rates[id] == Rate::PerLight;
        if outputs.iter().any(|it| is_per_light(it.value) && it.varying != Varying::Radiance) {
            return Err("a value of one light is used outside the closure of `lighting`".into());
        }
        let mut last_uses = last_uses(nodes, outputs, &rates);
        let mut order = Vec::from_iter((0..nodes.len()).filter(|&id| last_uses[id].is_some()));
        order.sort_by_key(|&id| is_per_light(id));

        // Linear scan allocation: a register is free again once its last reader has run.
        let mut program = Self::default();
        let mut free = Vec::new();
        let mut registers = vec![Register::default(); nodes.len()];
        for id in order {
            let index = free.pop().unwrap_or(program.registers);
            program.registers = program.registers.max(index + 1);
            registers[id] = Register { index, is_uniform: rates[id] == Rate::Uniform };
            let mut arguments = [Register::default(); 6];
            for (register, &argument) in arguments.iter_mut().zip(nodes[id].arguments()) {
                *register = registers[argument];
                if last_uses[argument].take_if(|last| *last == id).is_some() {
                    free.push(register.index);
                }
            }
            program.note(nodes[id]);
            let part = if is_per_light(id) { &mut program.per_light } else { &mut program.main };
            part.push(Instruction { node: nodes[id], arguments, result: registers[id] });
        }
        for &Output { varying, component, value } in outputs {
            program.outputs.push(Output { varying, component, value: registers[value] });
            program.uses.add(varying);
            program.writes.add(varying);
        }
        Ok(program)
    }

    fn note(&mut self, node: Node) {
        match node {
            Node::Input(varying, _) => self.uses.add(varying),
            Node::Derivative(varying, ..) => {
                self.uses.add(varying);
                self.differentiates.add(varying);
            }
            Node::Uniform(Uniform::Time) => self.reads_time = true,
            _ => {}
        }
    }
}

/// How often a node's value changes, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rate {
    Uniform,
    PerFragment,
    PerLight,
}

/// Each node's rate. Its arguments come before it.
fn rates(nodes: &[Node]) -> Vec<Rate> {
    let mut rates: Vec<Rate> = Vec::new();
    for node in nodes {
        let own = match node {
            Node::Constant(_) | Node::Uniform(_) | Node::Operation(..) => Rate::Uniform,
            Node::Input(
                Varying::LightDirection | Varying::LightColor | Varying::LightStrength,
                _,
            ) => Rate::PerLight,
            _ => Rate::PerFragment,
        };
        let rate = node.arguments().iter().map(|&id| rates[id]).fold(own, Rate::max);
        rates.push(rate);
    }
    rates
}

/// The last node that reads each one; `None` if it is dead. Outputs are kept to the end, and so is all
/// that the lights take from the main part.
fn last_uses(nodes: &[Node], outputs: &[Output<Id>], rates: &[Rate]) -> Vec<Option<Id>> {
    let is_per_light = |id: Id| rates[id] == Rate::PerLight;
    let mut last_uses = vec![None; nodes.len()];
    for output in outputs {
        last_uses[output.value] = Some(Id::MAX);
    }
    for id in (0..nodes.len()).rev() {
        if last_uses[id].is_none() {
            continue;
        }
        for &argument in nodes[id].arguments() {
            let until = if is_per_light(id) == is_per_light(argument) { id } else { Id::MAX };
            last_uses[argument] = last_uses[argument].max(Some(until));
        }
    }
    last_uses
}
