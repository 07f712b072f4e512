//! Bringing the designs of two shards to the same features.

use std::collections::{BTreeMap, BTreeSet};

use blr_formula::literal;
use blr_text::{Message, Remedy, listed, message, named};
use foldhash::{HashMap, HashSet};

use super::{Design, Seen, Variable, layout::Weighting, levels::Spellings, tally::Respelled};
use crate::error::{Error, Result};

impl Design {
    /// Returns what makes names comparable: letter case is ignored, unless it tells columns or
    /// conditions apart.
    pub(super) fn fold(&self) -> fn(&str) -> String {
        let distinct = |fold: fn(&str) -> String| {
            let inputs = self.layout.inputs.iter().map(|input| &input.0);
            let names = self.variables.iter().map(|variable| &variable.name).chain(inputs);
            names.map(|name| fold(name)).collect::<HashSet<_>>().len()
        };
        if distinct(str::to_lowercase) == distinct(str::to_owned) {
            str::to_lowercase
        } else {
            str::to_owned
        }
    }

    /// Returns the entries of `values` that belong to inputs of this design, under its names for them.
    pub(super) fn by_own_names<T: Copy>(
        &self,
        values: &BTreeMap<String, T>,
    ) -> BTreeMap<String, T> {
        let fold = self.fold();
        let values: HashMap<String, T> =
            values.iter().map(|(name, value)| (fold(name), *value)).collect();
        let entry = |(name, _): &(String, usize)| Some((name.clone(), *values.get(&fold(name))?));
        self.layout.inputs.iter().filter_map(entry).collect()
    }

    /// Returns this design and `other`, each with its own anchor, on the levels of both and in
    /// this one's order and spelling. Also returns which levels that respelled.
    pub(crate) fn aligned(&self, other: &Self) -> Result<([Self; 2], Respelled)> {
        self.expect_same_model(other).map_err(Error::Unsuitable)?;
        let fold = self.fold();
        let key = |variable: &Variable| (fold(&variable.name), variable.seen.is_levels());
        let theirs: HashMap<_, &Seen> =
            other.variables.iter().map(|variable| (key(variable), &variable.seen)).collect();
        let seen: Option<Vec<Seen>> =
            self.variables.iter().map(|own| theirs.get(&key(own)).copied().cloned()).collect();
        let mut seen = seen.ok_or_else(|| {
            Error::Unsuitable("the models read different columns; fit them alike".into())
        })?;
        let mut pairs = self.variables.iter().zip(&seen);
        if let Some((own, _)) = pairs.find(|(own, theirs)| own.seen.is_dates() != theirs.is_dates())
        {
            return Err(Error::Unsuitable(message!(
                "{} holds dates in one model and plain numbers in the other; write all alike",
                named(&own.name)
            )));
        }
        let mut respelled = Respelled::new();
        for (source, theirs) in seen.iter_mut().enumerate() {
            let Seen::Levels(levels) = theirs else { continue };
            let own = Spellings::of(self.variables[source].level_names());
            let all = Spellings::of(levels.iter().map(|level| level.0.as_str()));
            for (level, _) in levels.iter_mut().filter(|level| all.is_alone(&level.0)) {
                if let Some(spelling) = own.respelling(level) {
                    let change = [std::mem::replace(level, spelling.to_owned()), level.clone()];
                    respelled.entry(self.variables[source].name.clone()).or_insert(change);
                }
            }
        }
        let mut variables = self.variables.clone();
        Self::observe(&mut variables, &seen, "the merged model")?;
        let anchors = [self.anchor.clone(), self.by_own_names(&other.anchor)];
        let [own, theirs] = anchors.map(|anchor| self.with(variables.clone(), anchor));
        Ok(([own?, theirs?], respelled))
    }

    fn expect_same_model(&self, other: &Self) -> Result<(), Message> {
        let fold = self.fold();
        let (own, theirs) = (&self.layout.parts, &other.layout.parts);
        if fold(&self.target_name()) != fold(&other.target_name()) {
            let (own, theirs) = (self.target_name(), other.target_name());
            return Err(message!("the targets differ, {own} and {theirs}; fit the same formula"));
        }
        let [own_terms, their_terms] = [&own.mean, &theirs.mean].map(|terms| {
            let term = |product: &Vec<usize>| {
                let factors =
                    Vec::from_iter(product.iter().map(|&id| terms.factors[id].to_string()));
                (factors.iter().map(|factor| fold(factor)).collect(), factors.join(":"))
            };
            let intercept = terms.intercept.then(|| (BTreeSet::new(), "(intercept)".to_owned()));
            let offsets = terms.offsets.iter().map(|offset| format!("offset({offset})"));
            let offsets = offsets.map(|text| (BTreeSet::from([fold(&text)]), text));
            let all = terms.products.iter().map(term).chain(intercept).chain(offsets);
            all.collect::<BTreeMap<_, _>>()
        });
        let odd: Vec<&str> = (own_terms.iter().chain(&their_terms))
            .filter(|(key, _)| own_terms.contains_key(*key) != their_terms.contains_key(*key))
            .map(|(_, text)| text.as_str())
            .collect();
        if !odd.is_empty() {
            return Err(message!(
                "only one of the models has {}; fit the same formula, with C() around each column \
                 of categories",
                listed(odd.into_iter())
            ));
        }
        let key =
            |given: &Option<Weighting>| given.as_ref().map(|own| fold(&own.value.to_string()));
        if key(&own.weights) != key(&theirs.weights) || key(&own.counts) != key(&theirs.counts) {
            return Err(message!(
                "the rows are weighted differently; fit with the same {} and {}",
                Remedy::Weights,
                Remedy::Counts
            ));
        }
        let mut scales = self.layout.scales.iter();
        if let Some((name, _)) = scales.find(|(name, own)| other.scaling(name) != Some(**own)) {
            return Err(message!(
                "{name} has another mean or sd in each model; fit the shards with {} and the first \
                 model, or give it center= and scale=",
                Remedy::Like
            ));
        }
        let their_ranges = self.by_own_names(&other.ranges);
        for (name, own) in &self.ranges {
            if let Some(theirs) = their_ranges.get(name).filter(|theirs| *theirs != own) {
                let [own, theirs] = [own, theirs].map(|range| range.map(literal).join(" to "));
                return Err(message!(
                    "the basis on {name} spans {own} in one model and {theirs} in the other; fit \
                     the shards with {} and the first model, or give the term from= and to=",
                    Remedy::Like
                ));
            }
        }
        Ok(())
    }
}
