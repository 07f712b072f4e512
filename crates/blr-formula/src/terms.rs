//! Multiplying out the right side of a formula into a list of terms.

use std::{collections::BTreeMap, ops::Range};

use blr_core::MAX_COEFFICIENTS;
use foldhash::{HashMap, HashSet};

use crate::{
    error::Fault,
    factor::{Factor, varying},
    names::Names,
    syntax::{Argument, COMPARISON, Form, Node, precedence},
    value::Value,
};

/// The most factors that multiplying out may handle. Products that mostly repeat each other take
/// time without growing, and this stops them in a fraction of a second.
const MOST_WORK: usize = 10_000_000;

const BARE_CONDITION: &str = "a condition goes in `I()`, as in `I(x > 3)`";

/// A sum of products of factors, in the order of the formula.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Each distinct factor of the terms.
    pub factors: Vec<Factor>,
    /// Each term, as places in `factors`.
    pub products: Vec<Vec<usize>>,
    /// Whether there is an intercept.
    pub intercept: bool,
    /// The values that are added with a coefficient of 1.
    pub offsets: Vec<Value>,
}

impl Terms {
    pub(crate) fn of(node: &Node, names: &mut dyn Names) -> Result<Self, Fault> {
        let mut expander =
            Expander { names, factors: Vec::new(), ids: HashMap::default(), work: 0 };
        let Sum { products, intercept, offsets, .. } = expander.sum(node)?;
        let (intercept, offsets) = (intercept.unwrap_or(true), offsets.into_values().collect());
        let mut terms = Self { factors: expander.factors, products, intercept, offsets };
        terms.renumber();
        if terms.coefficients(|factor| factor.width(1)) > MAX_COEFFICIENTS {
            return Err(too_large(&node.span));
        }
        Ok(terms)
    }

    /// Puts the terms in the order of R's `lm`: single factors, then products by their degree.
    pub fn sort_by_degree(&mut self) {
        self.products.sort_by_key(Vec::len);
        self.renumber();
    }

    /// Lists the factors as the terms first use them. Those that were only removed are dropped, so
    /// that their columns are never read.
    fn renumber(&mut self) {
        let (all, mut places) = (std::mem::take(&mut self.factors), HashMap::default());
        for id in self.products.iter_mut().flatten() {
            *id = *places.entry(*id).or_insert_with(|| {
                self.factors.push(all[*id].clone());
                self.factors.len() - 1
            });
        }
    }

    /// Returns the value of each factor, and the offsets.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.factors.iter().map(|factor| &factor.value).chain(&self.offsets)
    }

    /// Returns the number of coefficients, given the number of columns of each factor.
    pub fn coefficients(&self, width: impl Fn(&Factor) -> usize) -> usize {
        let widths: Vec<usize> = self.factors.iter().map(width).collect();
        let columns = |product: &Vec<usize>| {
            product.iter().fold(1_usize, |columns, &id| columns.saturating_mul(widths[id]))
        };
        self.products.iter().map(columns).fold(usize::from(self.intercept), usize::saturating_add)
    }

    /// Returns the text of each term, with the intercept or its absence first and offsets last.
    pub fn texts(&self) -> Vec<String> {
        let factors: Vec<String> = self.factors.iter().map(Factor::to_string).collect();
        let text = |product: &Vec<usize>| {
            product.iter().map(|&id| factors[id].as_str()).collect::<Vec<_>>().join(":")
        };
        let intercept = u8::from(self.intercept).to_string();
        let offsets = self.offsets.iter().map(|offset| format!("offset({offset})"));
        std::iter::once(intercept).chain(self.products.iter().map(text)).chain(offsets).collect()
    }
}

fn too_large(span: &Range<usize>) -> Fault {
    Fault::new(span, "this multiplies out to more than the limit of 10,000 coefficients")
}

#[derive(Clone, Default)]
struct Sum {
    products: Vec<Vec<usize>>,
    /// The products with their factors sorted, since `a:b` is `b:a`.
    keys: HashSet<Vec<usize>>,
    /// What `0`, `1` or `- 1` last said.
    intercept: Option<bool>,
    /// By their text, since one that is repeated counts once.
    offsets: BTreeMap<String, Value>,
}

fn key(product: &[usize]) -> Vec<usize> {
    let mut key = product.to_vec();
    key.sort_unstable();
    key
}

struct Expander<'a> {
    names: &'a mut dyn Names,
    factors: Vec<Factor>,
    ids: HashMap<String, usize>,
    work: usize,
}

impl Expander<'_> {
    fn sum(&mut self, node: &Node) -> Result<Sum, Fault> {
        let (span, mut sum) = (&node.span, Sum::default());
        match &node.form {
            Form::Number(number) if [0.0, 1.0].contains(number) => {
                sum.intercept = Some(*number == 1.0);
            }
            Form::Dot => {
                for found in self.names.others() {
                    self.push_factor(&mut sum, Factor::column(found.name, found.is_text), span)?;
                }
            }
            Form::Negative(_) => self.join(&mut sum, "+", node)?,
            Form::Call(name, given) if name == "offset" => {
                let [Argument { name: None, value }] = given.as_slice() else {
                    return Err(Fault::new(span, "`offset` takes one value, as in `offset(x)`"));
                };
                let offset = varying(value, self.names)?;
                sum.offsets.insert(offset.to_string(), offset);
            }
            Form::Not(_) => return Err(Fault::new(span, BARE_CONDITION)),
            Form::Chain(_, rest) if rest[0].0 == "%in%" || precedence(rest[0].0) <= COMPARISON => {
                return Err(Fault::new(span, BARE_CONDITION));
            }
            Form::Chain(first, rest) => {
                sum = if matches!(rest[0].0, "+" | "-") {
                    self.sum(first)?
                } else {
                    self.operand(first)?
                };
                for (operator, operand) in rest {
                    self.join(&mut sum, operator, operand)?;
                }
            }
            Form::Power(base, exponent) => {
                let base = self.operand(base)?;
                let order = match exponent.form {
                    Form::Number(order) if order.fract() == 0.0 && order >= 1.0 => order as usize,
                    _ => 0,
                };
                if order == 0 || (base.products.len() == 1 && !has_dot(node)) {
                    let message = "for a power write `I(x^2)`; outside `I()`, `(a + b)^2` means \
                                   `a + b + a:b`";
                    return Err(Fault::new(span, message));
                }
                sum = base.clone();
                for _ in 1..order.min(base.products.len()) {
                    let crossed = self.cross(&sum, &base, span)?;
                    self.add(&mut sum, crossed, span)?;
                }
            }
            _ => {
                for factor in Factor::of(node, self.names)? {
                    self.push_factor(&mut sum, factor, span)?;
                }
            }
        }
        Ok(sum)
    }

    /// Returns terms that are about to be multiplied.
    fn operand(&mut self, node: &Node) -> Result<Sum, Fault> {
        let sum = self.sum(node)?;
        if !sum.offsets.is_empty() {
            let message = "an offset has no coefficient to interact; multiply inside `offset()`";
            return Err(Fault::new(&node.span, message));
        }
        if sum.intercept.is_some() || matches!(node.form, Form::Negative(_)) {
            let message = "only terms can be multiplied here; put arithmetic in `I()`";
            return Err(Fault::new(&node.span, message));
        }
        Ok(sum)
    }

    fn join(&mut self, sum: &mut Sum, operator: &str, node: &Node) -> Result<(), Fault> {
        let span = &node.span;
        match (operator, &node.form) {
            ("+", Form::Negative(negated)) => self.join(sum, "-", negated)?,
            ("+", _) => {
                let other = self.sum(node)?;
                self.add(sum, other, span)?;
            }
            ("-", _) => {
                let other = self.sum(node)?;
                if !other.offsets.is_empty() {
                    return Err(Fault::new(span, "to subtract a value, write `+ offset(-x)`"));
                }
                sum.intercept = other.intercept.map(|intercept| !intercept).or(sum.intercept);
                self.spend(sum.products.iter().map(Vec::len).sum(), span)?;
                sum.products.retain(|product| !other.keys.contains(&key(product)));
                sum.keys.retain(|key| !other.keys.contains(key));
            }
            (":", _) => {
                let other = self.operand(node)?;
                *sum = self.cross(sum, &other, span)?;
            }
            ("*", _) => {
                let other = self.operand(node)?;
                let crossed = self.cross(sum, &other, span)?;
                self.add(sum, other, span)?;
                self.add(sum, crossed, span)?;
            }
            _ => {
                let message = "for a ratio write `I(a / b)`; for `b` within `a` write `a + a:b`";
                return Err(Fault::new(span, message));
            }
        }
        Ok(())
    }

    fn add(&mut self, sum: &mut Sum, other: Sum, span: &Range<usize>) -> Result<(), Fault> {
        sum.intercept = other.intercept.or(sum.intercept);
        sum.offsets.extend(other.offsets);
        other.products.into_iter().try_for_each(|product| self.push(sum, product, span))
    }

    fn cross(&mut self, left: &Sum, right: &Sum, span: &Range<usize>) -> Result<Sum, Fault> {
        let mut crossed = Sum::default();
        for left in &left.products {
            for right in &right.products {
                self.spend(left.len() * right.len(), span)?;
                let new = right.iter().filter(|id| !left.contains(id));
                self.push(&mut crossed, left.iter().chain(new).copied().collect(), span)?;
            }
        }
        Ok(crossed)
    }

    fn push_factor(
        &mut self,
        sum: &mut Sum,
        factor: Factor,
        span: &Range<usize>,
    ) -> Result<(), Fault> {
        let id = *self.ids.entry(factor.to_string()).or_insert(self.factors.len());
        if id == self.factors.len() {
            self.factors.push(factor);
        } else if let Some(reference) = factor.reference
            && *self.factors[id].reference.get_or_insert_with(|| reference.clone()) != reference
        {
            return Err(Fault::new(span, "this column already has another `ref`"));
        }
        self.push(sum, vec![id], span)
    }

    fn push(
        &mut self,
        sum: &mut Sum,
        product: Vec<usize>,
        span: &Range<usize>,
    ) -> Result<(), Fault> {
        // A term costs about as much to make as ten of its factors to compare.
        self.spend(10 + product.len(), span)?;
        if sum.keys.insert(key(&product)) {
            sum.products.push(product);
        }
        // Some terms may yet be removed, so the exact limit waits for the whole formula.
        if sum.products.len() > 2 * MAX_COEFFICIENTS { Err(too_large(span)) } else { Ok(()) }
    }

    fn spend(&mut self, work: usize, span: &Range<usize>) -> Result<(), Fault> {
        self.work += work;
        if self.work > MOST_WORK { Err(too_large(span)) } else { Ok(()) }
    }
}

/// Tells whether the number of terms under a power depends on the table.
fn has_dot(node: &Node) -> bool {
    match &node.form {
        Form::Dot => true,
        Form::Power(base, _) => has_dot(base),
        Form::Chain(first, rest) => has_dot(first) || rest.iter().any(|(_, node)| has_dot(node)),
        _ => false,
    }
}
